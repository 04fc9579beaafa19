"""programs/messages.c and programs/collectives.c say what to expect."""

import unittest
from collections import Counter

from recording import line_of, medea, mpirun, record


class Messages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trace = record("messages", mpirun(2, "messages"))

    def test_every_message_has_both_ends_with_its_true_sender_tag_and_size(self):
        both_ways = {tag: 1 for tag in [*range(10, 26), 31, 32, 33, 34]} | {
            30: 3,
            40: 200,
            41: 200,
            42: 200,
        }
        expected = Counter((0, 1, tag, 4 * tag) for tag in (1, 2, 3))
        expected.update(
            {(r, 1 - r, tag, 4 * tag): n for tag, n in both_ways.items() for r in (0, 1)}
        )
        self.assertEqual(self.trace.messages(), expected)

    def test_every_request_ends_once(self):
        def requests(*kinds):
            return Counter((rank, event.request_id) for rank, event in self.trace.of_kind(*kinds))

        self.assertEqual(requests("MpiIsend"), requests("MpiIsendComplete"))
        self.assertEqual(requests("MpiIrecvRequest"), requests("MpiIrecv", "MpiRequestCancelled"))
        self.assertEqual(len(requests("MpiRequestCancelled")), 2)

    def test_a_late_message_shows_at_its_line(self):
        late = self.trace.named("MPI_Recv", 1)[0]
        self.assertEqual(late.site, ("blocking", "messages.c", line_of("messages.c", "/* late */")))
        barrier = self.trace.named("MPI_Barrier", 0)[0]
        self.assertGreaterEqual(late.leave - barrier.leave, 100e6)

    def test_failed_polls_are_one_visit_with_a_count(self):
        self.assertEqual(
            [v.attributes["VISITS"] for v in self.trace.named("MPI_Iprobe")], [5000, 5000]
        )

    def test_a_pause_hides_its_calls(self):
        self.assertEqual(len(self.trace.named("MPI_Sendrecv_replace")), 2)
        self.assertEqual(len(self.trace.of_kind("MeasurementOnOff")), 4)

    def test_the_output_is_the_programs_own(self):
        self.assertEqual((self.trace.out, self.trace.err), ("the third has tag 3\n", ""))

    def test_the_run_is_described(self):
        self.assertRegex(self.trace.properties, r"ranks=2\nthreads=4")
        self.assertRegex(self.trace.properties, r"command=mpirun\S* -n 2 ")
        self.assertRegex(self.trace.properties, r"probe_cost_ns=[1-9]")

    def test_medea_reads_the_same(self):
        rows = medea("components messages")["components"]
        self.assertEqual(
            [row["visits"] for row in rows if row["region"] == "MPI_Iprobe"], [5000, 5000]
        )
        self.assertEqual(
            sum(row["messages_received"] for row in rows), sum(self.trace.messages().values())
        )


class Collectives(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trace = record("collectives", mpirun(3, "collectives"))

    def test_roots_and_bytes(self):
        expected = {  # the root, and what ranks 0, 1 and 2 send and receive
            "Bcast": (1, [0, 60, 0], [20, 20, 20]),
            "Reduce": (1, [20, 20, 20], [0, 60, 0]),
            "Gather": (1, [20, 20, 20], [0, 60, 0]),
            "Scatter": (1, [0, 60, 0], [20, 20, 20]),
            "Gatherv": (1, [4, 8, 12], [0, 24, 0]),
            "Scatterv": (1, [0, 24, 0], [4, 8, 12]),
            "Allreduce": (None, [60] * 3, [60] * 3),
            "Allgather": (None, [60] * 3, [60] * 3),
            "Allgatherv": (None, [12, 24, 36], [24] * 3),
            "Alltoall": (None, [60] * 3, [60] * 3),
            "Alltoallv": (None, [24] * 3, [12, 24, 36]),
            "Alltoallw": (None, [12] * 3, [6, 12, 18]),
            "Reduce_scatter": (None, [24] * 3, [12, 24, 36]),
            "Reduce_scatter_block": (None, [60] * 3, [60] * 3),
            "Scan": (None, [60, 40, 20], [20, 40, 60]),
            "Exscan": (None, [40, 20, 0], [0, 20, 40]),
        }
        for name, (root, sent, received) in expected.items():
            with self.subTest(name):
                ends = [self.trace.named(f"MPI_{name}", rank)[0].events[-1] for rank in range(3)]
                self.assertEqual(
                    {str(end.collective_op) for end in ends}, {f"CollectiveOp.{name.upper()}"}
                )
                self.assertEqual({end.root for end in ends}, {0xFFFFFFFF if root is None else root})
                self.assertEqual([end.size_sent for end in ends], sent)
                self.assertEqual([end.size_received for end in ends], received)

    def test_non_blocking_ones_end_in_the_wait(self):
        ends = self.trace.named("MPI_Waitall", 1)[0].events
        self.assertEqual([(end.size_sent, end.size_received) for end in ends], [(84, 28), (84, 84)])

    def test_ranks_are_resolved_through_their_communicator(self):
        self.assertEqual(self.trace.messages(), Counter([(2, 0, 1, 4), (1, 2, 2, 8)]))
        self.assertLessEqual({"even", "odd"}, {comm.name for comm in self.trace.definitions.comms})

    def test_each_copy_of_a_communicator_is_its_own(self):
        barriers = Counter(
            visit.events[-1].communicator._ref for visit in self.trace.named("MPI_Barrier")
        )
        self.assertEqual(list(barriers.values()), [3, 3])

    def test_files_have_the_bytes_that_were_moved(self):
        moved = [
            event.bytes_result
            for rank, event in self.trace.of_kind("IoOperationComplete")
            if rank == 2
        ]
        self.assertEqual(moved, [40, 12, 8])

    def test_one_sided_calls_are_timed(self):
        self.assertEqual(
            (len(self.trace.named("MPI_Put")), len(self.trace.named("MPI_Win_fence"))), (3, 6)
        )

    def test_calls_inside_mpi_are_not_seen(self):
        self.assertFalse(
            [v.name for v in self.trace.visits if any(n.startswith("MPI_") for n in v.path)]
        )


unittest.main()
