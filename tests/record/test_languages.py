"""Callers in Fortran and C++."""

import unittest
from collections import Counter
from pathlib import Path

from recording import line_of, mpirun, record


class Languages(unittest.TestCase):
    def test_fortran_calls_are_seen_once_and_at_their_own_line(self):
        for name in ("fortran", "fortran08"):
            with self.subTest(name):
                trace = record(name, mpirun(2, name))
                self.assertEqual(trace.out, "3\n")
                self.assertEqual(
                    trace.messages(), Counter([(0, 1, 1, 4), (0, 1, 2, 8), (1, 0, 2, 8)])
                )
                calls = "Init Comm_dup Comm_set_name Send Irecv Isend Waitall Allreduce"
                calls += " Win_create Win_fence Put Win_fence Win_free Finalize"
                self.assertEqual(
                    [v.name[4:] for v in trace.visits if v.rank == 0][1:], calls.split()
                )
                self.assertEqual(trace.named("MPI_Probe")[0].attributes["PROBED_TAG"], 1)
                puts = [(rank, put.remote, put.bytes) for rank, put in trace.of_kind("RmaPut")]
                self.assertEqual(sorted(puts), [(0, 1, 12), (1, 0, 12)])
                site = trace.named("MPI_Send")[0].site
                self.assertEqual(site[1:], ("bindings.F90", line_of("bindings.F90", "! sends")))
                self.assertIn("a copy", [comm.name for comm in trace.definitions.comms])

    def test_cxx_has_readable_names_a_filter_and_exceptions(self):
        Path("filter").write_text("exclude solver::small\n")
        trace = record("templates", mpirun(2, "templates"), "--filter filter")
        method = "solver::Grid<double>::sum(double)"
        self.assertEqual(
            [v.name for v in trace.visits if v.rank == 0][1:],
            [
                "main",
                "MPI_Init",
                "solver::attempt()",
                "solver::fail()",
                method,
                "MPI_Allreduce",
                "MPI_Finalize",
            ],
        )
        reduction = trace.named("MPI_Allreduce")[0]
        self.assertEqual(reduction.path[1:], ("main", method))
        self.assertEqual(
            reduction.site, (method, "templates.cpp", line_of("templates.cpp", "// sums"))
        )
        self.assertEqual([event.value for _, event in trace.of_kind("Metric")], [3, 3])


unittest.main()
