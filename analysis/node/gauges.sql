-- What the monitors' own metrics say of a node's resources, for the run ?1. A gauge is saturated
-- from its `ceiling` on, and two of its values differ if they are `step` apart.
WITH readings AS MATERIALIZED (
    SELECT host, time, max(interval) AS interval,
           iif(entity IN ('all', 'total cpu usage', 'procs', 'paging'), NULL, entity) AS entity,
           max(iif(metric IN ('%idle', 'id', 'idl'), value, NULL)) AS idle,
           max(iif(metric IN ('%iowait', 'wa', 'wai'), value, NULL)) AS io_wait,
           max(iif(metric IN ('%steal', 'st', 'stl'), value, NULL)) AS steal,
           max(iif(metric IN ('runq-sz', 'r', 'run'), value, NULL)) AS runnable,
           max(iif(metric = '%wait', value, NULL)) AS ready,
           sum(iif(metric IN ('pswpin/s', 'pswpout/s'), 4 * value, iif(metric IN ('si', 'so'), value, NULL))) AS swapped,
           sum(iif(metric IN ('bi', 'bo', 'pgpgin/s', 'pgpgout/s'), value, NULL)) AS transferred,
           max(iif(metric = 'kbavail', value, NULL)) AS available,
           max(iif(metric = 'kbmemused', value, NULL)) AS used,
           max(iif(metric = '%memused', value, NULL)) AS used_percent,
           max(iif(metric = '%util', value, NULL)) AS disk,
           max(iif(metric = '%ifutil', value, NULL)) AS network,
           max(iif(metric = 'utilization.gpu', value, NULL)) AS gpu,
           max(iif(metric = 'memory.used', value, NULL)) AS gpu_used,
           max(iif(metric = 'memory.total', value, NULL)) AS gpu_total,
           max(iif(metric IN ('task-clock', 'cpu-clock'), value, NULL)) AS cpu_ms,
           max(iif(metric IN ('page-faults', 'faults'), value / interval, iif(metric = 'fault/s', value, NULL))) AS faults,
           max(iif(metric = 'context-switches', value / interval, iif(metric IN ('cswch/s', 'cs'), value, NULL))) AS switches,
           max(iif(metric IN ('instructions', 'instructions:u'), value, NULL)) AS instructions,
           max(iif(metric IN ('cycles', 'cycles:u'), value, NULL)) AS cycles
    FROM samples WHERE run = ?1 AND time IS NOT NULL AND value IS NOT NULL GROUP BY 1, 4, 2
), gauges (rank, resource, measure, unit, ceiling, step) AS (VALUES
    (1, 'memory', 'swapping', 'KiB/s', 1000, 1000),
    (2, 'memory', 'memory in use', '%', 95, 10),
    (3, 'disk', 'disk use', '%', 90, 15),
    (4, 'disk', 'CPU time waiting for I/O', '%', 20, 10),
    (5, 'network', 'network use', '%', 90, 15),
    (6, 'CPU', 'CPU time taken by other virtual machines', '%', 10, 5),
    (7, 'CPU', 'CPU use', '%', 90, 15),
    (8, 'CPU', 'time ready without a core', '%', 20, 10),
    (9, 'GPU memory', 'GPU memory in use', '%', 95, 10),
    (10, 'GPU', 'GPU use', '%', 90, 15),
    (11, 'CPU', 'runnable threads', '', NULL, 1),
    (12, 'CPU', 'cores in use', '', NULL, 0.3),
    (13, 'disk', 'disk traffic', 'KiB/s', NULL, 10000),
    (14, 'memory', 'page faults', '/s', NULL, 20000),
    (15, 'CPU', 'context switches', '/s', NULL, 10000),
    (16, 'CPU', 'instructions per cycle', '', NULL, 0.2)
)
SELECT rank, host, entity, resource, measure, unit, ceiling, step, time, interval,
       CASE rank
           WHEN 1 THEN swapped
           WHEN 2 THEN 100 - available * used_percent / used
           WHEN 3 THEN disk
           WHEN 4 THEN iif(entity IS NULL, io_wait, NULL)
           WHEN 5 THEN network
           WHEN 6 THEN iif(entity IS NULL, steal, NULL)
           WHEN 7 THEN 100 - idle - ifnull(io_wait, 0) - ifnull(steal, 0)
           WHEN 8 THEN ready
           WHEN 9 THEN 100 * gpu_used / gpu_total
           WHEN 10 THEN gpu
           WHEN 11 THEN runnable
           WHEN 12 THEN cpu_ms / 1000 / interval
           WHEN 13 THEN transferred
           WHEN 14 THEN faults
           WHEN 15 THEN switches
           ELSE instructions / cycles
       END AS value
FROM readings, gauges WHERE value IS NOT NULL ORDER BY rank, host, entity, time
