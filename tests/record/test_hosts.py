"""`record` and `medea-mpi` on two hosts whose clocks are hours apart."""

import random
import unittest
from collections import Counter
from pathlib import Path

import otf2
from hosts import Cluster
from recording import BUILD, SOURCES, VARIANT, Trace, medea, program, shell

DATASETS = SOURCES.parents[2] / "datasets"


def own_lines(errors):
    """Launchers add notices of their own."""
    return [line for line in errors.splitlines() if line.startswith("medea")]


def write_badly_timed(folder, drift, jitter_ns, ranks=6):
    """A ring and a barrier in each step. Every clock has an offset, and perhaps more faults."""
    chance = random.Random(1)
    with otf2.writer.open(folder, timer_resolution=10**9) as trace:
        define, mpi = trace.definitions, otf2.Paradigm.MPI
        node = define.system_tree_node("node")
        groups = [define.location_group(f"rank {r}", system_tree_parent=node) for r in range(ranks)]
        writers = [trace.event_writer("thread", group=group) for group in groups]
        members = list(define.locations)
        define.group("all", otf2.GroupType.COMM_LOCATIONS, mpi, members=members)
        world = define.comm("world", define.group("", otf2.GroupType.COMM_GROUP, mpi, members=members))
        exchange, barrier = (define.region(f"MPI_{name}") for name in ("Sendrecv", "Barrier"))
        latest = [0] * ranks

        def read(rank, time):
            seen = time * (1 + drift * rank) + 3e6 * rank + chance.random() * jitter_ns
            latest[rank] = max(latest[rank], int(seen))
            return latest[rank]

        now = 0
        for _ in range(100):
            sent = [now + chance.randrange(10**6) for _ in range(ranks)]
            now = max(sent) + 4000
            for rank, writer in enumerate(writers):
                writer.enter(read(rank, sent[rank]), exchange)
                writer.mpi_send(latest[rank], (rank + 1) % ranks, world, 0, 8)
                received = read(rank, max(sent[rank], sent[rank - 1]) + 2000)
                writer.mpi_recv(received, (rank - 1) % ranks, world, 0, 8)
                writer.leave(received, exchange)
                writer.enter(received, barrier)
                writer.mpi_collective_end(read(rank, now), otf2.CollectiveOp.BARRIER, world, 0, 0, 0)
                writer.leave(latest[rank], barrier)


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
        self.assertEqual(own_lines(done.stderr), [])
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
        write_badly_timed("drifting", 1e-3, 0)
        write_badly_timed("jumping", 1e-3, 20000)
        Path("script").write_text(
            f"import {DATASETS}/heat-hybrid {DATASETS}/lammps-half-unbalanced drifting jumping\n"
            "check jumping --json\n"
            "waits heat-hybrid --json\nefficiency heat-hybrid --json\n"
            "waits lammps-half-unbalanced --json\n"
        )
        launch = self.cluster.mpirun(VARIANT, 2)
        many = self.run_line(
            f"{launch} env MEDEA_PARTS_ABOVE=0 {BUILD}/medea-mpi script script --db many.db"
        )
        one = shell("medea script script --db one.db")
        self.assertIn("late_sender", one.stdout)
        self.assertEqual(many.stdout.replace("many.db", "one.db"), one.stdout)
        self.assertEqual(own_lines(many.stderr), own_lines(one.stderr))
        self.assertRegex(one.stderr, "drifts of up to [^\n]* per second, since")
        self.assertIn("jumps forward", one.stderr)
        self.assertIn('"remaining_violations":0', one.stdout)
        self.assertEqual(len(list(Path("many.db-parts").glob("*/*"))), 4 * 3)


unittest.main()
