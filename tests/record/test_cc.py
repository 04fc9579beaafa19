"""`medea cc` on programs/shapes.c, whose counts are known, and as part of a build."""

import os
import shutil
import unittest
from pathlib import Path

from profiles import profile
from recording import BUILD, SOURCES, VARIANT, line_of, record, shell

os.environ["MEDEA_CC"] = VARIANT
os.environ.pop("MEDEA_FILTER", None)
STRICT = "-std=c11 -Wall -Wextra -Wpedantic -Werror -Wno-implicit-fallthrough"


def run(line):
    done = shell(line)
    assert done.returncode == 0, done.stderr
    return done


def at(keyword, comment):
    return f"{keyword} @shapes.c:{line_of('shapes.c', f'/* {comment} */')}"


class Shapes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for name in ("shapes.c", "shapes.h"):
            shutil.copy(SOURCES / name, name)
        cls.built = run(f"medea cc {STRICT} -O1 -g -fopenmp -MMD -c shapes.c")
        run("medea cc -fopenmp shapes.o -o shapes -lm")
        cls.measured = profile("all", "./shapes", status=3)
        cls.visits = cls.measured.totals()

    def test_the_program_does_as_before_with_and_without_the_recorder(self):
        plain, alone = shell(f"{BUILD}/tests/record/shapes-cc"), shell("./shapes")
        self.assertEqual((alone.stdout, alone.stderr, alone.returncode), (plain.stdout, "", 3))
        self.assertEqual(self.measured.out, plain.stdout)

    def test_functions_of_headers_and_macros_are_counted(self):
        wanted = {"main": 1, "guarded": 2, "seven": 5, "twice": 101, "choose": 10, "entered": 1}
        self.assertEqual({name: self.visits[name] for name in wanted}, wanted)

    def test_loops_have_their_entries_and_trips_however_they_end(self):
        wanted = {
            "rows": (1, 4),
            "columns": (4, 35),
            "endless": (1, 10),
            "again": (1, 3),
            "empty": (1, 4),
            "escaped": (1, 6),
            "each": (1, 5),
            "before else": (1, 5),
            "shared": (1, 100),
            "collapsed": (2, 42),
            "shared vector": (2, 50),
            "single": (1, 3),
            "vector": (1, 33),
            "unrolled": (1, 9),
        }
        trips = self.measured.totals("trips")
        found = {name: (self.visits[at("loop", name)], trips[at("loop", name)]) for name in wanted}
        self.assertEqual(found, wanted)

    def test_branches_have_their_outcomes(self):
        taken = self.measured.totals("taken")
        names = [at("if", "found"), at("if", "odd"), at("case", "low"), at("case", "high")]
        found = [(self.visits[name], taken[name]) for name in names]
        self.assertEqual(found, [(35, 1), (10, 5), (6, 6), (4, 4)])

    def test_visits_end_at_a_return_goto_or_longjmp(self):
        paths = {path for _, path, _ in self.measured.counts()}
        for path in ("skip", "skip/twice", "land/after_jump"):
            self.assertIn(f"shapes/main/{path}", paths)

    def test_what_is_left_alone_is_listed(self):
        lines = [line_of("shapes.c", comment) for comment in ("jumped into", "Duff")]
        why = "left alone: a loop, because a jump leads into it"
        self.assertEqual(
            self.built.stderr.splitlines(), [f"medea cc: shapes.c:{line}: {why}" for line in lines]
        )

    def test_dependencies_and_debug_lines_are_those_of_the_source(self):
        self.assertEqual(Path("shapes.d").read_text(), "shapes.o: shapes.c shapes.h\n")
        address = run("nm shapes | grep ' T main$'").stdout.split()[0]
        place = run(f"addr2line -i -e shapes {address}").stdout.splitlines()[-1].split()[0]
        first = line_of("shapes.c", "int main")
        self.assertIn(place, [f"{Path.cwd()}/shapes.c:{line}" for line in (first, first + 1)])

    def test_a_trace_has_the_functions_and_loops(self):
        trace = record("traced", "./shapes", status=3)
        self.assertEqual(len(trace.named(at("loop", "columns"))), 4)
        self.assertEqual(trace.named("seven")[0].path[-2:], ("guarded", at("loop", "each")))

    def test_a_selection_removes_probes_and_adds_calls(self):
        Path("few").write_text(f"exclude *\ninclude find\nexclude {at('if', 'found')}\n")
        Path("few").write_text(Path("few").read_text() + "include strtol\ncall strtol\n")
        run(f"MEDEA_CC=false MEDEA_FILTER=few medea cc {VARIANT} -ofew-shapes shapes.c -lm")
        wanted = {"few-shapes": 1, "find": 1, at("loop", "rows"): 1, at("loop", "columns"): 4}
        self.assertEqual(profile("few-run", "./few-shapes", status=3).totals(), wanted | {"strtol": 10})


class Commands(unittest.TestCase):
    def test_errors_and_warnings_are_the_compilers_own(self):
        Path("bad.c").write_text("int f(void)\n{\n    for (;;) return missing;\n}\n")
        Path("odd.c").write_text("int f(void)\n{\n    for (;;) { int unused; }\n}\n")
        for arguments in ("-c bad.c", "-Wall -c odd.c", "-c absent.c", "-E odd.c", "--version"):
            ours, theirs = shell(f"medea cc {arguments}"), shell(f"{VARIANT} {arguments}")
            self.assertEqual(
                (ours.returncode, ours.stdout, ours.stderr),
                (theirs.returncode, theirs.stdout, theirs.stderr),
            )
        self.assertFalse(Path("bad.o").exists())

    def test_the_main_loop_is_told_from_one_that_prepares(self):
        Path("main loop.c").write_text(
            "#include <unistd.h>\nstatic void cell(void) {}\nint main(void) {\n"
            "for (int i = 0; i < 100000; i++) cell();\n"
            "for (int step = 0; step < 40; step++) {\n"
            "for (int i = 0; i < step; i++) cell();\nusleep(5000); } }\n"
        )
        run("medea cc 'main loop.c'")
        measured = profile("loop", "./a.out")
        self.assertEqual(measured.facts["phase"], "loop @main loop.c:5")
        self.assertEqual(measured.series("cell"), {step: step for step in range(1, 40)})

    @unittest.skipUnless(VARIANT == "gcc", "only gcc removes hooks")
    def test_cxx_and_fortran_follow_the_selection(self):
        Path("rules").write_text("exclude *small\n")
        Path("p.cpp").write_text(
            "namespace n { int small(int x) { return x; } int large(int x) { return small(x); } }\n"
            "int main() { return n::large(0); }\n"
        )
        Path("p.f90").write_text(
            "module n\ncontains\nsubroutine small\nend\nsubroutine large\ncall small\nend\nend\n"
            "use n\ncall large\nend\n"
        )
        for compiler, source in (("g++", "p.cpp"), ("gfortran", "p.f90")):
            run(f"MEDEA_FILTER=rules medea cc {compiler} {source} -o hooked")
            names = " ".join(profile(f"by-{compiler}", "./hooked").totals())
            self.assertIn("n::large", names)
            self.assertNotIn("small", names)

    @unittest.skipUnless(VARIANT == "gcc", "only gcc removes hooks")
    def test_cxx_names_that_contain_each_other(self):
        Path("rules").write_text("exclude Domain::x\nexclude Domain::e\nexclude *get<int>*\nexclude main::*\n")
        Path("names.cpp").write_text(
            "#include <vector>\n#define FIELD(name) double &name(int i) { return all[i]; }\n"
            "struct Domain { std::vector<double> all{1, 2}; FIELD(x) FIELD(xd)\n"
            "  FIELD(e)\n  FIELD(elemMass) };\n"
            "template <class T> T get(T value) { return value; }\n"
            "int main() { Domain d; auto less = [&](int i) { return d.x(i) - d.xd(i); };\n"
            "  return get(0) + get(less(0)) + d.e(1) - d.elemMass(1); }\n"
        )
        run("MEDEA_FILTER=rules medea-c++ -g -O2 names.cpp -o names")
        names = {name.split("(")[0] for name in profile("names-run", "./names").totals()}
        self.assertLessEqual({"Domain::xd", "Domain::elemMass", "double get<double>"}, names)
        self.assertFalse({"Domain::x", "Domain::e"} & names)
        self.assertNotIn("unhooked", shell("readelf --debug-dump=rawline names").stdout)

    def test_the_compiler_can_be_one_word(self):
        Path("a b").mkdir()
        Path("a b/one.c").write_text("static int f(void) { return 0; }\nint main(void) { return f(); }\n")
        Path("a b/CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.10)\nproject(one C)\nadd_executable(one one.c)\n"
        )
        run("cmake -S 'a b' -B 'a b/c d' -DCMAKE_C_COMPILER=medea-cc && cmake --build 'a b/c d'")
        self.assertEqual(profile("one-word", "'a b/c d/one'").totals()["f"], 1)


unittest.main()
