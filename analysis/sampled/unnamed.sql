-- The programs and libraries of the run ?1 whose functions go by their offsets, as in "pw.x+0x4a0",
-- with their share of the metric ?2.
SELECT substr(g.name, 1, instr(g.name, '+0x') - 1) AS module,
       total(p.exclusive) / (SELECT total(exclusive) FROM medea_profile
                             WHERE run_id = ?1 AND iteration = -1 AND metric_id = ?2) AS share
FROM medea_profile p
CROSS JOIN medea_callpaths c ON c.run_id = ?1 AND c.id = p.callpath_id
CROSS JOIN medea_regions g ON g.run_id = ?1 AND g.id = c.region_id
WHERE p.run_id = ?1 AND p.iteration = -1 AND p.metric_id = ?2 AND g.paradigm = 'sampling'
    AND instr(g.name, '+0x')
GROUP BY 1 HAVING share > 0 ORDER BY 2 DESC, 1
