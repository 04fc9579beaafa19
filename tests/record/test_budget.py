"""`medea record --budget` on programs/tiny.c. The budget is wide, since only choices are tested."""

import os
import shutil
import unittest
from pathlib import Path

from profiles import Profile, profile
from recording import BUILD, SOURCES, VARIANT, Trace, shell

os.environ["MEDEA_CC"] = VARIANT
os.environ.pop("MEDEA_FILTER", None)
shutil.copy(SOURCES / "tiny.c", "app.c")
Path("Makefile").write_text("CC = medea cc\nCFLAGS = -O1\napp: app.o\n")
KEPT = {"main": 1, "solve": 20, "sweep": 40}


def of(run, names):
    return {name: run.totals().get(name) for name in names}


class Budget(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert shell("make && cp app full").returncode == 0

    def test_rounds_rebuild_an_up_to_date_program_without_the_tiny_function(self):
        run = profile("total", "./app", "--budget 10 --build make")
        self.assertEqual(of(run, [*KEPT, "tiny"]), KEPT | {"tiny": None})
        self.assertEqual(run.series("sweep"), dict.fromkeys(range(20), 2))
        self.assertIn("dropped tiny: 2000000 visits added", run.err)
        self.assertEqual(sorted(os.listdir("total")), ["profile.bursts", "selection.filter"])
        self.assertNotIn("tiny", profile("rebuilt", "./app").totals())
        reused = profile("reused", "./full", "--profile --filter total/selection.filter")
        self.assertEqual(of(reused, [*KEPT, "tiny"]), KEPT | {"tiny": None})

    def test_a_build_that_first_has_nothing_to_do_is_still_made_to_rebuild(self):
        build = "[ other -nt app.c ] || medea cc app.c -o other"
        shell(build)
        profile("lazy", "./other", f"--budget 10 --build '{build}'")
        self.assertNotIn("tiny", profile("lazily-rebuilt", "./other").totals())

    def test_a_tree_without_probes_whose_makefile_remakes_what_it_includes(self):
        """With `make -B` this calls itself without end; here it stops at a depth of 4."""
        Path("my tree").mkdir()
        shutil.copy("app.c", "my tree")
        Path("my tree/Makefile").write_text(
            "ifeq ($(MAKELEVEL),$(DEEPEST))\n$(error too deep)\nendif\n"
            "app: app.o\n.depend: app.c\n\ttouch .depend\n\t$(MAKE) depend\n"
            "depend:\n\techo made >>log\n-include .depend\n"
        )
        make = "MAKELEVEL=0 make -C 'my tree' DEEPEST=4"
        self.assertEqual(shell(f"{make} CC={VARIANT}").returncode, 0)
        run = profile("included", "'my tree/app'", f'--budget 10 --build "{make} CC=medea-cc"')
        self.assertEqual(of(run, [*KEPT, "tiny"]), KEPT | {"tiny": None})
        self.assertEqual(Path("my tree/log").read_text(), "made\n")

    def test_by_region_and_then_a_trace(self):
        done = shell("medea record -o region --budget 10 --build make --strategy region --trace -- ./app")
        self.assertRegex(done.stderr, "dropped tiny: .* to its own time")
        trace = Trace("region")
        self.assertEqual((len(trace.named("sweep")), trace.named("tiny")), (40, []))
        self.assertFalse(Path("region/profile.bursts").exists())

    def test_guided_refines_only_what_takes_the_time(self):
        run = profile("guided", "./app", "--budget 10 --build make --strategy guided")
        wanted = KEPT | {"now": 2, "detail": None, "tiny": None}
        self.assertEqual(of(run, wanted), wanted)
        self.assertRegex(run.err, "(?s)round 1.*looking into solve.*round 2.*looking into sweep")

    def test_without_a_build_probes_switch_off_and_leave_no_partial_count(self):
        run = profile("switched", "./full 20 500000", "--budget 10")
        self.assertEqual(of(run, [*KEPT, "tiny"]), KEPT | {"tiny": None})
        self.assertRegex(run.warnings, "switched themselves off.*tiny")
        self.assertIn("exclude tiny ", Path("switched/selection.filter").read_text())

    def test_hooks_switch_off_too_but_not_the_phase(self):
        hooked = BUILD / "tests/record/functions-cc"
        run = profile("hooks", f"{hooked} 3000000", "--budget 10")
        self.assertEqual(of(run, ["step", "leaf"]), {"step": 3, "leaf": None})

    def test_a_failure_stops_with_its_output_and_keeps_the_last_good_round(self):
        cases = {"build": ("echo broken; exit 9", 9, "broken"), "run": ("touch fail", 4, "")}
        for what, (second, status, output) in cases.items():
            build = f"if [ -e {what}.once ]; then {second}; fi; touch {what}.once"
            done = shell(f"medea record -o {what} --budget 10 --build '{build}' -- ./full")
            Path("fail").unlink(missing_ok=True)
            self.assertEqual(done.returncode, status)
            self.assertRegex(done.stderr, f"(?s){output}.*the {what} failed.*round 1")
            self.assertEqual(Profile(what).totals()["tiny"], 2000000)
            self.assertNotIn("exclude", Path(f"{what}/selection.filter").read_text())

    def test_wrong_usage(self):
        for options in ("--build make", "--budget 0", "--budget 3 --strategy region"):
            self.assertEqual(shell(f"medea record -o no {options} -- true").returncode, 2)


unittest.main()
