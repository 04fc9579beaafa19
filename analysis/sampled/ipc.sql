-- Instructions per cycle in each region of the run ?1, whose metrics ?2 and ?3 count those.
SELECT g.name AS region, total(iif(p.metric_id = ?2, p.exclusive, 0)) AS instructions,
       total(iif(p.metric_id = ?3, p.exclusive, 0)) AS cycles,
       total(iif(p.metric_id = ?2, p.exclusive, 0)) / total(iif(p.metric_id = ?3, p.exclusive, 0)) AS ipc
FROM medea_profile p
CROSS JOIN medea_callpaths c ON c.run_id = ?1 AND c.id = p.callpath_id
CROSS JOIN medea_regions g ON g.run_id = ?1 AND g.id = c.region_id
WHERE p.run_id = ?1 AND p.iteration = -1 AND p.metric_id IN (?2, ?3)
GROUP BY g.id HAVING cycles > 0 ORDER BY cycles DESC, 1
