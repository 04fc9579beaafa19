"""Whatever happens to the recording, the program runs and ends as it would have."""

import random
import shutil
import unittest
from pathlib import Path

from recording import BUILD, Trace, medea, program, record, shell

FUNCTIONS = program("functions")


def leave_unfinished(folder):
    """The shell kills its parent, which is medea-record."""
    shell(f'medea record -o {folder} -- sh -c "{FUNCTIONS} 50; kill -KILL \\$PPID"')
    assert Path(folder, "raw").exists() and not Path(folder, "traces.otf2").exists()


class Program(unittest.TestCase):
    def test_output_and_status_pass_through(self):
        trace = record("status", f"{FUNCTIONS} 1 42", status=42)
        self.assertEqual((trace.out, trace.err), ("out\n", "err\n"))
        self.assertNotIn("CUT_OFF", trace.properties)

    def test_input_and_arguments_pass_through(self):
        done = shell(
            "echo in | medea record -o words -- sh -c 'cat; printf \"<%s>\" \"$@\"' sh --json '' 'a b'"
        )
        self.assertEqual(done.stdout, "in\n<--json><><a b>")
        self.assertIn("only the command's time was recorded", done.stderr)

    def test_binding_meant_for_the_program_does_not_bind_it_beforehand(self):
        command = "grep Cpus_allowed /proc/self/status"
        self.assertEqual(
            shell(f"OMP_PROC_BIND=true medea record -o bound -- {command}").stdout,
            shell(command).stdout,
        )

    def test_a_crash_loses_no_event(self):
        trace = record("crash", f"{FUNCTIONS} 100 crash", status=-11)
        self.assertEqual(len(trace.named("leaf")), 103)
        self.assertIn("killed by signal 11", " ".join(medea("components crash")["warnings"]))

    def test_running_out_of_room_stops_only_the_recording(self):
        for kilobytes, least in ((3200, 40000), (100, 0)):
            done = shell(
                f"ulimit -f {kilobytes}; medea record -o full{kilobytes} -- {FUNCTIONS} 1000000"
            )
            self.assertEqual((done.returncode, done.stdout), (0, "out\n"))
            result = medea(f"components full{kilobytes}")
            self.assertIn("stopped recording: File too large", " ".join(result["warnings"]))
            self.assertGreaterEqual(sum(row["visits"] or 0 for row in result["components"]), least)

    def test_a_missing_command_leaves_no_folder(self):
        self.assertEqual(shell("medea record -o missing -- ./no-such-program").returncode, 127)
        self.assertFalse(Path("missing").exists())


class Folders(unittest.TestCase):
    def test_one_that_holds_something_is_refused_before_the_run(self):
        Path("taken").mkdir()
        Path("taken/traces.otf2").write_text("mine")
        done = shell(f"medea record -o taken -- {FUNCTIONS}")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("taken exists already", done.stderr)
        self.assertEqual([path.read_text() for path in Path("taken").iterdir()], ["mine"])

    def test_any_name_will_do(self):
        self.assertEqual(shell(f"medea record -o 'new/a b:c*/' -- {FUNCTIONS}").returncode, 0)
        self.assertTrue(Path("new/a b:c*/traces.otf2").exists())

    def test_medea_itself_may_lie_in_one_with_a_space(self):
        Path("my tools").mkdir()
        for name in "medea-record", "libmedea-record.so":
            shutil.copy(BUILD / "record" / name, "my tools")
        for folder in "spaceless", "with space":
            done = shell(f"'my tools/medea-record' -o '{folder}' -- {FUNCTIONS} 5")
            self.assertEqual((done.stdout, done.stderr), ("out\n", "err\n"))
            rows = medea(f"profile '{folder}'")["regions"]
            self.assertIn(("leaf", 8), [(row["region"], row["visits"]) for row in rows])

    def test_unfinished_ones_are_found_in_a_folder_of_runs(self):
        leave_unfinished("series/p=1")
        leave_unfinished("series/p=2")
        self.assertEqual(len(medea("sql 'SELECT name FROM runs' series")["rows"]), 2)
        self.assertEqual(len(Trace("series/p=2").named("leaf")), 53)

    def test_damaged_logs_give_a_trace_or_a_message(self):
        leave_unfinished("whole")
        chance = random.Random(1)
        for trial in range(25):
            shutil.copytree("whole", "damaged")
            logs = sorted(Path("damaged/raw").glob("process-*/*"), key=lambda path: path.name)
            with chance.choice(logs).open("r+b") as log:
                for _ in range(4):
                    log.seek(chance.choice([chance.randrange(96), 4096 + chance.randrange(1600)]))
                    log.write(chance.randbytes(1))
                if trial % 5 == 0:
                    log.truncate(chance.randrange(6000))
            done = shell(
                "medea record --finish damaged && otf2-print -Werror --silent damaged/traces.otf2"
            )
            self.assertTrue(
                done.returncode == 0 or "has format" in done.stderr, (trial, done.stderr)
            )
            shutil.rmtree("damaged")


unittest.main()
