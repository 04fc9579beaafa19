"""The ways of waiting in programs/waits.c. A busy machine changes how late a rank really is, so the
right answer is worked out here, from the times at which the calls began."""

import statistics
import unittest

from recording import medea, mpirun, record

# way: the pattern, the calls in which rank 0 may wait, the partners, and the call that it needs.
SEND = ("late_sender", [1], "Send")
WAYS = {
    "probe": ("Probe", *SEND),
    "probe_other": ("Probe", *SEND),
    "mprobe": ("Mprobe", *SEND),
    "iprobe": ("Iprobe", *SEND),
    "improbe": ("Improbe", *SEND),
    "test": ("Test", *SEND),
    "test_then_wait": ("Test Wait", *SEND),
    "get_status": ("Request_get_status", *SEND),
    "testall": ("Testall", "late_sender", [1, 2], "Send"),
    "testany": ("Testany", "late_sender", [1, 2], "Send"),
    "testsome": ("Testsome", "late_sender", [1, 2], "Send"),
    "test_send": ("Test", "late_receiver", [1], "Recv"),
    "test_barrier": ("Test", "wait_at_barrier", [1, 2], "Ibarrier"),
    "iallreduce": ("Wait", "wait_at_nxn", [1, 2], "Iallreduce"),
    "neighbours": ("Neighbor_allgather", "wait_at_neighbours", [1], "Neighbor_allgather"),
    "ineighbours": ("Wait", "wait_at_neighbours", [1], "Ineighbor_alltoallv"),
    "comm_dup": ("Comm_dup", "wait_at_creation", [1, 2], "Comm_dup"),
    "comm_create_group": ("Comm_create_group", "wait_at_creation", [1], "Comm_create_group"),
    "win_create": ("Win_allocate", "wait_at_creation", [1, 2], "Win_allocate"),
    "fence": ("Win_fence", "wait_at_fence", [1, 2], "Win_fence"),
    "win_start": ("Win_start Put Win_complete", "late_post", [1], "Win_post"),
    "win_wait": ("Win_wait", "early_wait", [1], "Win_complete"),
    "win_test": ("Win_test", "early_wait", [1], "Win_complete"),
    "lock": ("Win_lock Get Win_flush Win_unlock", "window_lock_contention", [1], "Win_unlock"),
    "file_open": ("File_open", "wait_at_file", [1, 2], "File_open"),
    "set_view": ("File_set_view", "wait_at_file", [1, 2], "File_set_view"),
    "write_all": ("File_write_at_all", "wait_at_file", [1, 2], "File_write_at_all"),
    "write_split": (
        "File_write_at_all_begin File_write_at_all_end",
        "wait_at_file",
        [1, 2],
        "File_write_at_all_begin",
    ),
}
MPI_4_WAYS = {
    "large_counts": ("Recv_c", "late_sender", [1], "Send_c"),
    "large_collective": ("Allgatherv_c", "wait_at_nxn", [1, 2], "Allgatherv_c"),
    "isendrecv": ("Wait", "late_sender", [1], "Isendrecv"),
}
# Someone else is late, or rank 0 works meanwhile.
NEAR_MISSES = {
    "probe_ready": WAYS["probe"],
    "test_between_work": WAYS["test"],
    "iallreduce_overlapped": WAYS["iallreduce"],
    "neighbours_far": WAYS["neighbours"],
    "comm_create_outside": WAYS["comm_create_group"],
    "fence_last": WAYS["fence"],
    "win_wait_outside": WAYS["win_wait"],
}
POLLS = ("MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Win_test", "MPI_Request_get_status")


class Waits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trace = record("ways", mpirun(3, "waits"), "--sample 0")
        medea("import ways --run w")
        cls.result = medea("waits w")
        cls.rows = medea("sql 'SELECT * FROM waits WHERE location = 0'")["rows"]

    def calls(self, way, rank, names):
        names = [f"MPI_{name}" for name in names.split()]
        return [v for v in self.trace.visits if v.rank == rank and way in v.path and v.name in names]

    def found(self, way, pattern, names):
        return sum(
            row["seconds"]
            for row in self.rows
            if row["pattern"] == pattern
            and way in row["callpath"].split("/")
            and row["callpath"].split("/")[-1][4:] in names.split()
        )

    def check(self, way, names, pattern, partners, needed):
        def before(turn):
            came = [self.calls(way, rank, needed)[turn].enter for rank in partners]
            return came, [(v, max(min(max(came), v.leave) - v.enter, 0) / 1e9) for v in own]

        own = self.calls(way, 0, names)
        came, first = before(0)
        most = sum(seconds for _, seconds in before(-1)[1])
        if names in ("Testany", "Testsome"):  # until the first success, polls are for that message
            successes = [v.leave for v in own if any(hasattr(e, "sender") for e in v.events)]
            first = [(v, seconds) for v, seconds in first if v.enter >= successes[0]]
        if own[-1].name.startswith(POLLS):  # the one that succeeds need not count
            first = [(v, seconds) for v, seconds in first if v is not own[-1]]
        elif len(own) > 1 and not own[0].name.startswith(POLLS):  # only one of them was held
            first = [(v, seconds) for v, seconds in first if v.leave >= max(came)]
        found = self.found(way, pattern, names)
        self.assertGreaterEqual(found, sum(seconds for _, seconds in first) - 1e-6)
        self.assertLessEqual(found, most + 1e-6)
        return found

    def test_each_way_waits_until_its_partner_comes(self):
        found = []
        for way, facts in (WAYS | (MPI_4_WAYS if self.trace.named("isendrecv") else {})).items():
            with self.subTest(way):
                found.append(self.check(way, *facts))
        self.assertGreater(statistics.median(found), 0.025)

    def test_near_misses_wait_only_for_their_true_partners(self):
        for way, facts in NEAR_MISSES.items():
            with self.subTest(way):
                self.check(way, *facts)
        self.assertEqual(self.found("iprobe_in_vain", "late_sender", "Iprobe"), 0)
        self.assertEqual(self.found("write_alone", "wait_at_file", "File_write_at"), 0)
        for way in ("lock_shared", "lock_elsewhere"):
            self.assertEqual(self.found(way, "window_lock_contention", WAYS["lock"][0]), 0)

    def test_persistent_collectives_are_matched_in_any_order(self):
        if self.trace.named("persistent"):
            wait = self.calls("persistent", 0, "Wait")[0]
            came = max(self.calls("persistent", rank, "Start")[rank % 2].enter for rank in (1, 2))
            self.assertAlmostEqual(
                self.found("persistent", "wait_at_nxn", "Wait"), max(came - wait.enter, 0) / 1e9, 6
            )

    def test_an_origin_waits_until_its_target_is_back_in_mpi(self) -> None:
        names = "Win_lock Fetch_and_op Win_unlock"
        back = self.calls("passive_target", 1, "Barrier")[0].enter
        held = [v for v in self.calls("passive_target", 0, names) if v.enter < back <= v.leave]
        self.assertAlmostEqual(
            self.found("passive_target", "wait_for_progress", names),
            sum(back - v.enter for v in held) / 1e9,
            4,
        )

    def test_spinning_between_polls_is_no_work(self) -> None:
        shares = []
        for way in ("test", "iprobe", "improbe", "testall", "get_status"):
            polls = self.calls(way, 0, WAYS[way][0])
            inside = sum(v.leave - v.enter for v in polls)
            shares.append(inside / (polls[-1].leave - polls[0].enter))
        self.assertGreater(max(shares), 0.9)

    def test_nothing_is_left_unmatched(self):
        self.trace.messages()
        self.assertEqual(self.result["warnings"], [])

    def test_polls_take_few_records(self):
        polls = self.calls("test", 0, "Test")
        self.assertLess(len(polls), 100)


unittest.main()
