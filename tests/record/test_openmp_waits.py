"""programs/openmp_waits.c says what to expect. The programs sleep, so they run side by side."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from recording import medea, program, shell

PATTERNS = {
    "taskwait": "omp_taskwait",
    "nested": "omp_taskwait",
    "taskgroup": "omp_taskwait",
    "taskwait_depend": "omp_task_dependence",
    "undeferred": "omp_task_dependence",
    "dependence": "omp_task_dependence",
    "last_task": "omp_last_tasks",
    "detach": "omp_taskwait",
    "ordered": "omp_ordered_wait",
    "doacross": "omp_doacross_wait",
}
SLACK = 0.08  # seconds by which a busy machine may wake a thread late


def record(words):
    done = shell(f"medea record -o '{words}' -- {program('openmp_waits')} {words}")
    if "Assertion failure at kmp_taskdeps" in done.stderr:  # a rare race of libomp 14
        shell(f"rm -r '{words}'")
        done = shell(f"medea record -o '{words}' -- {program('openmp_waits')} {words}")
    assert done.returncode == 0, done.stderr


def seconds(command, table, key):
    return {row[key]: row["seconds"] or 0 for row in medea(command)[table]}


def setUpModule():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(record, [*PATTERNS, *(f"{case} miss" for case in PATTERNS)]))


class Waits(unittest.TestCase):
    def test_each_is_found_and_booked_as_waiting(self):
        for case, pattern in PATTERNS.items():
            with self.subTest(case):
                found = seconds(f"waits {case}", "patterns", "pattern")
                self.assertAlmostEqual(found[pattern], 0.3, delta=SLACK)
                account = medea(f"efficiency {case}")["account"]
                self.assertLess(sum(row["unknown"] + row["overhead"] for row in account), 0.28)

    def test_a_near_miss_has_none(self):
        for case, pattern in PATTERNS.items():
            with self.subTest(case):
                found = seconds(f"waits '{case} miss'", "patterns", "pattern")
                self.assertLess(found.get(pattern, 0), SLACK / 2)

    def test_the_critical_path_and_the_delay_go_to_the_slow_work(self):
        for case in PATTERNS:
            with self.subTest(case):
                result = medea(f"critical-path {case}")
                path = {row["region"]: row["seconds"] for row in result["regions"]}
                self.assertAlmostEqual(path["slow"], 0.3, delta=SLACK)
                self.assertRegex(str(result["delays"][0]), "slow")

    def test_a_replay_gains_what_the_slow_work_is_cut_by(self):
        for case in PATTERNS:
            with self.subTest(case):
                for run, gain in (case, 0.2), (f"{case} miss", 0):
                    summary = medea(f"whatif '{run}' --scale slow=0.333")["summary"]
                    self.assertAlmostEqual(summary["measured"] - summary["seconds"], gain, delta=SLACK / 2)


unittest.main()
