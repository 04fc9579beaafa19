-- The hottest source lines of the run ?1, whose metric ?2 is time. A region's own time is divided
-- among its lines by their samples.
WITH own AS (
    SELECT c.region_id, total(p.exclusive) AS seconds
    FROM medea_profile p JOIN medea_callpaths c ON c.run_id = p.run_id AND c.id = p.callpath_id
    WHERE p.run_id = ?1 AND p.iteration = -1 AND p.metric_id = ?2 GROUP BY c.region_id
), lines AS (
    SELECT region_id, file, line, total(samples) AS samples,
           total(samples) / sum(total(samples)) OVER (PARTITION BY region_id) AS part
    FROM medea_line_samples WHERE run_id = ?1 GROUP BY region_id, file, line
)
SELECT l.file, l.line, g.name AS region, l.part * o.seconds AS seconds,
       l.part * o.seconds / (SELECT total(seconds) FROM own) AS share,
       CAST(l.samples AS INTEGER) AS samples
FROM lines l JOIN own o USING (region_id)
JOIN medea_regions g ON g.run_id = ?1 AND g.id = l.region_id
WHERE o.seconds > 0 AND l.file IS NOT NULL AND l.samples > 0 ORDER BY 4 DESC, 1, 2 LIMIT 100
