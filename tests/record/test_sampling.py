"""Samples of programs with known answers, as traces and as online profiles."""

import sys
import unittest

from profiles import rows
from recording import SCRATCH, SOURCES, medea, program, record, shell

SHARES, SIGNALS = program("shares"), program("own_signals")
KNOWN = {"heavy": 0.6, "medium": 0.3, "light": 0.1}
WAYS = {"trace": "", "profile": "--profile"}


def run(folder, command, options=""):
    done = shell(f"medea record -o {folder} {options} -- {command}")
    assert done.returncode == 0, done.stderr
    return done


def regions(folder, options=""):
    return {row["region"]: row for row in medea(f"profile {folder} {options}")["regions"]}


def paths(folder):
    return {row["callpath"]: row for row in medea(f"profile {folder} --by callpath")["callpaths"]}


class Functions(unittest.TestCase):
    def assert_shares(self, folder, points):
        """On a busy machine wall time strays from the CPU time that the shares are of."""
        found = regions(folder)
        [(running, ready)] = rows(folder, "SELECT cpu_time, descheduled FROM medea_threads")
        points += 20 * ready / (running + ready)
        for name, share in KNOWN.items():
            own = found[name]["exclusive"] / found["step"]["inclusive"]
            self.assertAlmostEqual(own, share, delta=points / 100)
            self.assertIsNone(found[name]["visits"])

    def test_each_has_its_share_and_its_callers(self):
        for way, option in WAYS.items():
            run(f"steps-{way}", f"{SHARES} steps,nap 400", f"{option} --sample 4001")
            self.assert_shares(f"steps-{way}", 6)
            found = paths(f"steps-{way}")
            self.assertIn("shares-cc/main/step/light", found)
            self.assertGreater(found["shares-cc/main/nap"]["exclusive"], 0.2)

    def test_the_samples_have_those_shares_however_busy_the_machine_is(self):
        trace = record("counted", f"{SHARES} steps 400", "--sample 4001")
        names = [
            event.calling_context.region.name
            for _, event in trace.sampled
            if type(event).__name__ == "CallingContextSample"
        ]
        for name, share in KNOWN.items():
            self.assertAlmostEqual(names.count(name) / len(names), share, delta=0.05)

    def test_the_cpu_timer_stands_in_where_events_are_not_allowed(self):
        shell(f"{SIGNALS} without-events medea record -o timer -- {SHARES} steps 600")
        self.assert_shares("timer", 15)

    def test_plain_threads_are_sampled_and_a_join_is_no_work(self):
        for way, option in WAYS.items():
            run(f"threads-{way}", f"{SHARES} threads 150", option)
            found = regions(f"threads-{way}")
            self.assertEqual(found["heavy"]["locations"], 2)
            self.assertGreater(found["(blocked)"]["exclusive"], 0.05)
            blocked = paths(f"threads-{way}").get("worker/(blocked)", {"exclusive": 0})
            self.assertLess(blocked["exclusive"], found["heavy"]["exclusive"] / 10)

    def test_debug_information_adds_inlined_functions_and_lines(self):
        source = (SOURCES / "shares.c").read_text().splitlines()
        hot = next(number for number, line in enumerate(source, 1) if "the hot line" in line)
        for way, option in WAYS.items():
            run(f"lines-{way}", f"{program('shares_debug')} steps 150", f"{option} --sample 1000")
            self.assertIn("shares_debug-cc/main/step/heavy/spin", paths(f"lines-{way}"))
            self.assertIn(medea(f"profile lines-{way}")["lines"][0]["line"], (hot - 1, hot))

    def test_the_recording_is_valid_otf2_with_calling_contexts_unless_the_rate_is_0(self):
        trace = record("valid", f"{SHARES} steps,dump 50")
        self.assertIn("CallingContextSample", {type(event).__name__ for _, event in trace.sampled})
        self.assertFalse(trace.of_kind("Enter"))
        trace = record("plain", f"{SHARES} steps 50", "--sample 0")
        self.assertEqual([type(event).__name__ for _, event in trace.events], ["Enter", "Leave"])

    def test_python_functions_are_named(self):
        (SCRATCH / "script.py").write_text(
            "import time\n"
            "class Solver:\n"
            "    def größe(self):\n"
            "        while time.process_time() < 0.2: sum(range(1000))\n"
            "Solver().größe()\n"
        )
        done = run("python", f"{sys.executable} script.py")
        if "cannot be read safely" not in done.stderr:
            self.assertRegex(" ".join(paths("python")), r"script\.py/(Solver\.)?größe")


class Machine(unittest.TestCase):
    def test_files_have_their_calls_and_bytes(self):
        for way, option in WAYS.items():
            run(f"files-{way}", f"{SHARES} steps,dump 50", option)
            moved = {}
            for row in medea(f"profile files-{way}")["files"]:
                self.assertTrue(row["callpath"].startswith("shares-cc/main/dump/"))
                read, written = moved.get(row["file"], (0, 0))
                moved[row["file"]] = (read + row["bytes_read"], written + row["bytes_written"])
            here = SCRATCH.resolve()
            expected = {f"{here}/raw.dat": (1000, 20 << 16), f"{here}/text.dat": (0, 100000)}
            self.assertEqual(moved, expected)
            self.assertEqual(regions(f"files-{way}")["write"]["visits"], 20)

    def test_a_counter_agrees_with_the_kernels_own_count(self):
        for way, option in WAYS.items():
            command = f"medea record -o faults-{way} {option} --counters page-faults"
            done = shell(f"{command} -- {SHARES} touch,steps 30")
            if "not allowed here" in done.stderr:
                self.skipTest("perf_event_open is not allowed")
            counted = medea(f"profile faults-{way} --metric page-faults")["summary"]["total"]
            query = "SELECT page_faults, peak_memory FROM medea_threads"
            [(faults, memory)] = rows(f"faults-{way}", query)
            self.assertAlmostEqual(counted, faults, delta=400)  # those of loading the program
            self.assertAlmostEqual(memory, 20000 * 4096, delta=8e6)

    def test_a_program_that_takes_the_signal_is_told_so(self):
        for mode in ("sigurg", "sigwait"):
            self.assertIn("uses the signal SIGURG", run(mode, f"{SIGNALS} {mode}").stderr)

    def test_an_unknown_counter_is_refused_before_the_run(self):
        done = shell(f"medea record -o none --counters no-such -- {SHARES} steps 1")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("cannot read the counter no-such", done.stderr)


unittest.main()
