"""Online profiles of programs/steps.c, whose counts are known, and beside traces."""

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from profiles import Profile, profile
from recording import medea, program, shell

STEPS = program("steps")


def calls(steps, first=0):
    return {first + step: step % 3 + 1 for step in range(steps)}


class Profiles(unittest.TestCase):
    def test_marked_iterations_span_several_bursts_and_add_up(self):
        run = profile("marked", f"{STEPS} 700 marked", "--profile --param size=3")
        self.assertEqual(os.listdir("marked"), ["profile.bursts"])
        self.assertEqual(run.series("leaf"), calls(700, first=10))
        self.assertEqual(run.totals()["leaf"], 1000 + sum(calls(700).values()) + 1)
        self.assertEqual(run.series("step", "height"), {10 + s: -s for s in range(700)})
        wanted = {"phase": "step", "phase_source": "marked", "compensated": "yes", "size": "3"}
        self.assertEqual({name: run.facts[name] for name in wanted}, wanted)
        self.assertGreater(run.totals("probe_time")["leaf"], 0)

    def test_counts_are_those_of_a_trace(self):
        shell(f"medea record -o traced -- {program('functions')}")
        run = profile("profiled", program("functions"))
        visits = [
            {key: value for key, value in each.counts().items() if key[2] == "visits"}
            for each in (run, Profile("traced"))
        ]
        self.assertEqual(*visits)

    def test_the_main_loop_is_detected_to_its_last_iteration(self):
        run = profile("detected", f"{STEPS} 300")
        self.assertEqual((run.facts["phase"], run.facts["phase_source"]), ("rest", "detected"))
        self.assertEqual(run.series("leaf"), calls(300))
        self.assertGreaterEqual(min(run.series("rest", "time").values()), 0.00099)

    def test_a_rule_names_the_phase(self):
        Path("phase").write_text("exclude *\ninclude leaf\nphase work\n")
        run = profile("named", f"{STEPS} 7", "--profile --filter phase")
        self.assertEqual(run.series("leaf"), calls(7))

    def test_numbers_that_repeat_are_replaced(self):
        run = profile("twice", f"{STEPS} 3 twice")
        self.assertEqual(run.series("leaf"), calls(6))
        self.assertIn("numbered from 0", run.warnings)

    def test_workers_follow_the_iterations_and_do_not_count_idle_time(self):
        run = profile("threads", f"{STEPS} 15 threads")
        self.assertEqual(run.series("leaf", location=1), calls(15, first=10))
        worker, main = (sum(run.totals("time", location).values()) for location in (1, 0))
        self.assertLess(worker, main - 0.25)

    def test_deep_recursion_keeps_its_count_on_few_paths(self):
        run = profile("deep", f"{STEPS} 5000 deep")
        self.assertEqual(run.totals()["descend"], 5001)
        self.assertLess(len(run.counts()), 110)
        self.assertIn("recursion", run.warnings)

    def test_it_can_be_read_while_it_runs_and_after_the_whole_job_is_killed(self):
        line = f"exec medea record --profile -o live -- {STEPS} 9 hang"
        job = subprocess.Popen(["bash", "-c", line], start_new_session=True)
        try:
            deadline = time.monotonic() + 60
            while shell("grep -Pzq '(?s)iteration\t0\t18.*burst' live/profile.bursts").returncode:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
            running = Profile("live")
        finally:
            os.killpg(job.pid, signal.SIGKILL)
            job.wait()
        self.assertEqual(running.series("leaf"), calls(9, first=10))
        self.assertIn("still runs", running.warnings)
        shell("flock live/raw/run true")
        killed = Profile("live")
        self.assertEqual(killed.series("leaf"), calls(9, first=10))
        self.assertIn("ended without calling exit", killed.warnings)

    def test_a_command_without_probes_has_its_time_and_status(self):
        profile("bare", "sh -c 'sleep 0.05; exit 7'", status=7)
        self.assertGreaterEqual(medea("profile bare")["regions"][0]["inclusive"], 0.05)
        self.assertEqual(shell("medea record --profile -o absent -- ./nothing").returncode, 127)
        self.assertFalse(Path("absent").exists())


unittest.main()
