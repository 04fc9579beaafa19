-- The POSIX I/O of the run ?1, whose metric ?2 is time. Each file is a region below the call.
SELECT substr(g.name, 6) AS file, caller.text AS callpath,
       total(iif(p.metric_id = ?2, p.exclusive, 0)) AS seconds,
       total(iif(p.metric_id = ?2, p.exclusive, 0)) /
           (SELECT total(exclusive) FROM medea_profile
            WHERE run_id = ?1 AND iteration = -1 AND metric_id = ?2) AS share,
       CAST(total(iif(m.name = 'visits', p.exclusive, 0)) AS INTEGER) AS calls,
       total(iif(m.name = 'io_bytes_read', p.exclusive, 0)) AS bytes_read,
       total(iif(m.name = 'io_bytes_written', p.exclusive, 0)) AS bytes_written
FROM medea_profile p
CROSS JOIN medea_callpaths c ON c.run_id = ?1 AND c.id = p.callpath_id
CROSS JOIN medea_regions g ON g.run_id = ?1 AND g.id = c.region_id
CROSS JOIN medea_callpaths caller ON caller.run_id = ?1 AND caller.id = c.parent_id
CROSS JOIN medea_metrics m ON m.run_id = ?1 AND m.id = p.metric_id
WHERE p.run_id = ?1 AND p.iteration = -1 AND g.role = 'file_io' AND g.name GLOB 'file *'
GROUP BY c.id ORDER BY 3 DESC, 1, 2
