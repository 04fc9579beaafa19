"""`record` and `medea-mpi` on two hosts whose clocks are hours apart."""

import json
import unittest
from collections import Counter
from pathlib import Path

from hosts import Cluster
from recording import BUILD, SOURCES, VARIANT, Trace, medea, program, shell

DATASETS = SOURCES.parents[2] / "datasets"


class Hosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.close)

    def run_line(self, line):
        done = self.cluster.shell(line)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_a_recording_has_all_ranks_on_one_clock(self):
        launch = self.cluster.mpirun(VARIANT, 2)
        done = self.run_line(f"medea record -o ring -- {launch} {program('ring')}")
        self.assertEqual(done.stderr, "")
        trace = Trace("ring")
        hosts = [group.system_tree_parent.name for group in trace.definitions.location_groups]
        self.assertEqual(hosts, ["node1", "node1", "node2", "node2"])
        # The error is at most half a round trip, which on a busy machine is a time slice.
        self.assertEqual(
            trace.messages(slack_ns=20e6), Counter({(r, (r + 1) % 4, 1, 4): 20 for r in range(4)})
        )
        self.assertLess(max(visit.leave for visit in trace.visits), 100e9)
        self.assertEqual(medea("check ring")["summary"]["remaining_violations"], 0)

    @unittest.skipUnless(VARIANT == "openmpi" and (BUILD / "medea-mpi").exists(), "no medea-mpi")
    def test_medea_mpi_gives_what_medea_gives(self):
        Path("script").write_text(
            f"import {DATASETS}/heat-hybrid {DATASETS}/lammps-half-unbalanced\n"
            "waits heat-hybrid --json\nefficiency heat-hybrid --json\n"
            "waits lammps-half-unbalanced --json\n"
        )
        launch = self.cluster.mpirun(VARIANT, 2)
        many = self.run_line(
            f"{launch} env MEDEA_PARTS_ABOVE=0 {BUILD}/medea-mpi script script --db many.db"
        )
        one = shell("medea script script --db one.db")
        self.assertIn("late_sender", one.stdout)
        self.assertEqual(many.stdout, one.stdout)
        self.assertEqual(len(list(Path("many.db-parts").glob("*/*"))), 2 * 3)
        query = "sql 'SELECT * FROM messages' --json --db"
        self.assertEqual(*(json.loads(shell(f"medea {query} {n}.db").stdout) for n in ("one", "many")))


unittest.main()
