"""programs/openmp.c says what to expect."""

import re
import unittest
from collections import Counter

from recording import SOURCES, VARIANT, medea, program, record


class Constructs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trace = record("openmp", program("openmp"))

    def test_the_output_is_the_programs_own(self):
        self.assertEqual((self.trace.out, self.trace.err), ("100\n", ""))
        self.assertRegex(self.trace.properties, r"ranks=1\nthreads=3")

    def test_all_threads_see_the_same_regions_and_barriers(self):
        shared = Counter(
            v.name for v in self.trace.visits if re.search("parallel|for|barrier", v.name)
        )
        self.assertEqual(list(shared.values()), [3] * len(shared))
        self.assertEqual([name for name in shared if "@openmp.c:" not in name], [])
        self.assertEqual(len(self.trace.named("!$omp parallel")), 12)

    def test_regions_are_named_for_the_line_of_their_directive(self):
        source = (SOURCES / "openmp.c").read_text().splitlines()
        lines = [number for number, text in enumerate(source, 1) if "omp parallel" in text]
        names = {visit.name for visit in self.trace.named("!$omp parallel")}
        self.assertEqual(names, {f"!$omp parallel @openmp.c:{line}" for line in lines})

    def test_threads_wait_for_the_last(self):
        start = self.trace.of_kind("ThreadFork")[0][1].time
        barriers = sorted(self.trace.named("!$omp barrier"), key=lambda visit: visit.enter)
        first = [next(visit for visit in barriers if visit.thread == thread) for thread in range(3)]
        for thread, visit in enumerate(first):
            self.assertGreaterEqual(visit.enter - start, 50e6 * thread)
        self.assertGreaterEqual(min(v.leave for v in first), max(v.enter for v in first))

    def test_workers_leave_a_region_before_its_join(self):
        join = self.trace.of_kind("ThreadJoin")[0][1].time
        self.assertLessEqual(
            max(visit.leave for visit in self.trace.named("!$omp parallel")[:3]), join
        )

    def test_worksharing_is_seen_as_far_as_the_compiler_shows_it(self):
        seen = len(self.trace.named("!$omp for")), len(self.trace.named("!$omp single"))
        self.assertEqual(seen, (6, 0) if VARIANT == "GNU" else (9, 3))
        self.assertEqual("no static loops" in self.trace.properties, VARIANT == "GNU")

    def test_locks_pass_from_one_holder_to_the_next(self):
        for lock in (1, 2):
            events = [
                e
                for _, e in self.trace.of_kind("ThreadAcquireLock", "ThreadReleaseLock")
                if e.lock_id == lock
            ]
            events.sort(key=lambda event: (event.acquisition_order, type(event).__name__))
            self.assertEqual(
                [event.acquisition_order for event in events], sorted([*range(1, 31)] * 2)
            )
            self.assertEqual(
                [event.time for event in events], sorted(event.time for event in events)
            )

    def test_every_task_is_completed(self):
        def tasks(kind):
            return sorted(
                (e.creating_thread, e.generation_number) for _, e in self.trace.of_kind(kind)
            )

        self.assertEqual(len(set(tasks("ThreadTaskCreate"))), 14)
        self.assertEqual(tasks("ThreadTaskCreate"), tasks("ThreadTaskComplete"))

    def test_a_task_is_not_called_by_the_one_that_it_interrupts(self):
        paths = medea("sql 'SELECT DISTINCT callpath FROM visits' openmp")["rows"]
        self.assertEqual(max(row["callpath"].count("!$omp task @") for row in paths), 1)

    def test_medea_finds_nothing_to_repair(self):
        warnings = medea("components openmp")["warnings"]
        self.assertEqual([text for text in warnings if "no static loops" not in text], [])


class Runtimes(unittest.TestCase):
    def test_openmp_can_be_left_alone(self):
        trace = record("alone", program("openmp"), "--no-openmp")
        self.assertEqual((trace.out, len(trace.visits)), ("100\n", 1))

    @unittest.skipUnless(VARIANT == "GNU", "clang needs a library of its own for `target`")
    def test_a_program_with_target_regions_is_recorded(self):
        trace = record("offload", program("offload"))
        self.assertEqual((trace.out, trace.err), ("4950\n", ""))
        self.assertTrue(trace.named("!$omp parallel"))


unittest.main()
