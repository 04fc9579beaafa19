"""Windows and files in traces as Score-P writes them, with exact answers. Times are milliseconds.
Rank 0 is the early one."""

import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import otf2
from otf2.enums import (
    CollectiveOp,
    GroupType,
    IoAccessMode,
    IoCreationFlag,
    IoOperationFlag,
    IoOperationMode,
    IoParadigmClass,
    IoParadigmFlag,
    IoStatusFlag,
    LockType,
    Paradigm,
    RmaSyncLevel,
)
from recording import medea

NO_RANK = 2**32 - 1
WHOLLY = RmaSyncLevel.PROCESS | RmaSyncLevel.MEMORY


class Job:
    """Three ranks with one window and one file. A record is an event's name and its arguments."""

    def __init__(self, trace: Any) -> None:
        self.known = known = trace.definitions
        node = known.system_tree_node("node")
        processes = [known.location_group(f"rank {i}", system_tree_parent=node) for i in range(3)]
        self.locations = [known.location("Master thread", group=each) for each in processes]
        self.writers = [trace.event_writer_from_location(each) for each in self.locations]
        known.group("", GroupType.COMM_LOCATIONS, Paradigm.MPI, members=self.locations)
        world = known.comm("MPI_COMM_WORLD", self.group(0, 1, 2))
        self.window = known.rma_win("MPI window", world)
        paradigm = known.io_paradigm(
            "MPI-IO", "MPI I/O", IoParadigmClass.PARALLEL, IoParadigmFlag.NONE
        )
        self.file = known.io_handle("", known.io_regular_file("out", node), paradigm, comm=world)

    def group(self, *ranks: int) -> Any:
        members = [self.locations[rank] for rank in ranks]
        return self.known.group("", GroupType.COMM_GROUP, Paradigm.MPI, members=members)

    def call(
        self, rank: int, name: str, enter: int, leave: int, *last: tuple, first: tuple = ()
    ) -> None:
        writer = self.writers[rank]
        region = self.known.region(f"MPI_{name}", paradigm=Paradigm.MPI)
        writer.enter(enter, region)
        for time, record in [(enter, first), *((leave, each) for each in last)]:
            if record:
                getattr(writer, record[0])(time, *record[1:])
        writer.leave(leave, region)

    def together(self, name: str, enter: int, late: int, *last: tuple, first: tuple = ()) -> None:
        for rank in range(3):
            self.call(rank, name, late if rank else enter, late, *last, first=first)

    def on_window(self, name: str, enter: int, late: int, operation: CollectiveOp) -> None:
        end = ("rma_collective_end", operation, WHOLLY, self.window, NO_RANK, 0, 0)
        self.together(name, enter, late, end, first=("rma_collective_begin",))

    def sync(self, level: RmaSyncLevel, rank: int) -> tuple:
        return ("rma_group_sync", level, self.window, self.group(rank))

    def lock(self, rank: int, time: int, target: int, kind: LockType) -> None:
        name = "Win_lock_all" if target == NO_RANK else "Win_lock"
        self.call(rank, name, time, time, first=("rma_request_lock", self.window, target, 0, kind))

    def put(self, rank: int, time: int, target: int, number: int) -> None:
        self.call(rank, "Put", time, time, first=("rma_put", self.window, target, 8, number))

    def flush(self, rank: int, enter: int, leave: int, number: int) -> None:
        steps = ("rma_op_complete_non_blocking", "rma_op_complete_remote")
        self.call(rank, "Win_flush", enter, leave, *((s, self.window, number) for s in steps))

    def unlock(self, rank: int, time: int, target: int) -> None:
        name = "Win_unlock_all" if target == NO_RANK else "Win_unlock"
        self.call(rank, name, time, time, ("rma_release_lock", self.window, target, 0))


class Waits(unittest.TestCase):
    @contextmanager
    def expect(self, **expected: int) -> Iterator[Job]:
        folder = self.id().split(".")[-1]
        with otf2.writer.open(folder, timer_resolution=1000) as trace:
            job = Job(trace)
            job.on_window("Win_create", 0, 0, CollectiveOp.CREATE_HANDLE)
            yield job
            job.on_window("Win_free", 1000, 1000, CollectiveOp.DESTROY_HANDLE)
        result = medea(f"waits {folder}")
        rows = result["patterns"]
        found = {row["pattern"]: round(1000 * row["seconds"], 3) for row in rows if row["seconds"]}
        self.assertEqual(found, expected)
        self.assertEqual(result["warnings"], [])
        account = medea(f"efficiency {folder}")["account"]
        self.assertAlmostEqual(sum(row["waiting"] for row in account), sum(found.values()) / 1000)
        self.assertEqual([row["unknown"] + row["transfer"] for row in account], [0, 0, 0])

    def test_a_fence_and_a_new_window(self) -> None:
        with self.expect(wait_at_fence=30, wait_at_creation=50) as job:
            job.on_window("Win_fence", 10, 40, CollectiveOp.BARRIER)
            job.on_window("Win_allocate", 50, 100, CollectiveOp.CREATE_HANDLE_AND_ALLOCATE)

    def test_epochs_end_only_with_the_test_that_succeeds(self) -> None:
        with self.expect(late_post=20, early_wait=70) as job:
            job.call(0, "Win_start", 10, 30, job.sync(RmaSyncLevel.PROCESS, 1))
            job.put(0, 40, 1, 1)
            job.call(0, "Win_complete", 100, 100, job.sync(WHOLLY, 1))
            job.call(1, "Win_post", 30, 30, job.sync(RmaSyncLevel.PROCESS, 0))
            for time in range(30, 100, 10):
                job.call(1, "Win_test", time, time + 10, job.sync(RmaSyncLevel.NONE, 0))
            job.call(1, "Win_test", 100, 100, job.sync(WHOLLY, 0))

    def test_a_flush_waits_for_the_holder_of_its_lock(self) -> None:
        with self.expect(window_lock_contention=80) as job:
            job.lock(1, 10, 2, LockType.EXCLUSIVE)
            job.unlock(1, 100, 2)
            job.lock(0, 20, 2, LockType.EXCLUSIVE)
            job.put(0, 20, 2, 1)
            job.flush(0, 20, 100, 1)
            job.unlock(0, 110, 2)

    def test_a_flush_waits_for_its_own_target_to_enter_mpi(self) -> None:
        with self.expect(wait_for_progress=90) as job:
            job.lock(0, 10, NO_RANK, LockType.SHARED)
            job.put(0, 10, 1, 1)
            job.put(0, 10, 2, 2)
            job.flush(0, 10, 60, 2)
            job.flush(0, 60, 100, 1)
            job.unlock(0, 100, NO_RANK)
            for rank, time in ((1, 100), (2, 60)):
                job.lock(rank, time, rank, LockType.SHARED)
                job.unlock(rank, time, rank)

    def test_collective_calls_on_a_file(self) -> None:
        def begin(flags: IoOperationFlag, number: int) -> tuple:
            return ("io_operation_begin", job.file, IoOperationMode.WRITE, flags, 8, number)

        def end(number: int) -> tuple:
            return ("io_operation_complete", job.file, 8, number)

        split = IoOperationFlag.COLLECTIVE | IoOperationFlag.NON_BLOCKING
        with self.expect(wait_at_file=10 + 20 + 40 + 80) as job:
            modes = IoAccessMode.WRITE_ONLY, IoCreationFlag.CREATE, IoStatusFlag.NONE
            job.together("File_open", 10, 20, ("io_create_handle", job.file, *modes))
            job.call(0, "File_write", 20, 25, end(1), first=begin(IoOperationFlag.NONE, 1))
            whole = begin(IoOperationFlag.COLLECTIVE, 2)
            job.together("File_write_all", 30, 50, end(2), first=whole)
            for rank, time in enumerate((60, 100, 100)):
                issued = ("io_operation_issued", job.file, 3)
                job.call(rank, "File_iwrite_all", time, time, issued, first=begin(split, 3))
                job.call(rank, "Wait", time, 100, end(3))
            job.together("File_close", 120, 200, ("io_destroy_handle", job.file))


unittest.main()
