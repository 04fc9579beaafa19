"""MPI and OpenMP together, on datasets/heat-hybrid: recorded now, and as first recorded."""

import unittest
from collections import Counter

from recording import SOURCES, Trace, medea, mpirun, record

DATASET = SOURCES.parents[2] / "datasets/heat-hybrid"


def halos(ranks, steps):
    pairs = [(r, r + 1) for r in range(ranks - 1)] + [(r + 1, r) for r in range(ranks - 1)]
    return Counter({(*pair, 0, 8192): steps for pair in pairs})


class Hybrid(unittest.TestCase):
    def test_each_thread_of_each_rank_is_recorded(self):
        trace = record("heat", f"env OMP_NUM_THREADS=2 {mpirun(2, 'heat')} 8")
        self.assertEqual(trace.messages(), halos(2, 8))
        regions = Counter((visit.rank, visit.thread) for visit in trace.named("!$omp parallel"))
        self.assertEqual(regions, {(rank, thread): 8 for rank in (0, 1) for thread in (0, 1)})
        self.assertRegex(trace.properties, r"ranks=2\nthreads=2\nsteps=8")
        summary = medea("check heat")["summary"]
        for key in (
            "clock_violations",
            "unmatched_sends",
            "unmatched_receives",
            "unbalanced_visits",
        ):
            self.assertEqual(summary[key], 0, key)

    def test_the_first_format_is_still_read(self):
        self.assertEqual(Trace(DATASET).messages(), halos(4, 80))
        result = medea(f"components '{DATASET}'")
        self.assertEqual(result["warnings"], [])
        loops = [row for row in result["components"] if row["region"] == "!$omp for @heat.c:57"]
        loops.sort(key=lambda row: row["location"])
        self.assertEqual([row["visits"] for row in loops], [80] * 8)
        for row, asleep in zip(loops, [2.2, 0.88] + [0.64] * 6):
            self.assertTrue(asleep <= row["execution"] <= asleep + 0.1, row)


unittest.main()
