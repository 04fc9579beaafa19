"""Online profiles of MPI programs, beside what medea derives from their traces."""

import unittest

from profiles import Profile, profile
from recording import mpirun, shell


class Ranks(unittest.TestCase):
    def test_calls_messages_and_bytes_are_those_of_a_trace(self):
        shell(f"medea record -o traced -- {mpirun(3, 'collectives')}")
        run, traced = profile("profiled", mpirun(3, "collectives")), Profile("traced")
        self.assertEqual(set(run.counts().items()), set(traced.counts().items()))
        self.assertEqual(run.facts["ranks"], "3")

    def test_an_aborted_job_keeps_what_its_rank_had_counted(self):
        run = profile("aborted", f"{mpirun(2, 'ring')} abort", status=5)
        self.assertEqual(run.totals("bytes_sent", 1), {"MPI_Sendrecv_replace": 80})
        self.assertEqual(run.totals("messages_received", 1), {"MPI_Sendrecv_replace": 20})
        self.assertIn("ended before MPI_Finalize", run.warnings)


unittest.main()
