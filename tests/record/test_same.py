"""The differential test: a program prints the same and ends the same with and without the recorder.

To add a case, add a function to a program in programs/same, and its name to that program's last
line. Each runs under every entry of MODES, so under whatever the recorder does by default.
"""

import itertools
import os
import shutil
import signal
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from recording import SOURCES, Trace, medea, shell

MODES = {"trace": [], "profile": ["--profile", "--sample", "5000"]}
FOLDERS = (f"run{number}" for number in itertools.count())
os.environ.update(OMP_NUM_THREADS="3", KMP_WARNINGS="0")


def build(command, source, name):
    if not shutil.which(command.split()[0]):
        raise unittest.SkipTest(f"no {command.split()[0]}")
    done = shell(f"{command} -g -D_GNU_SOURCE -o {name} '{SOURCES}/same/{source}'")
    assert done.returncode == 0, done.stderr
    return f"./{name}"


def inherit_something():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])


def outcome(command, environment, tries=3):
    """Output, errors without the recorder's own lines, and status. It leads a group of its own."""
    done = subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=60,
        start_new_session=True,
        preexec_fn=inherit_something,
    )
    if "Assertion failure at kmp_taskdeps" in done.stderr and tries > 1:  # a race of libomp 14
        if command[0] == "medea":
            shutil.rmtree(command[3])
        return outcome(command, environment, tries - 1)
    errors = [line for line in done.stderr.splitlines() if not line.startswith("medea record:")]
    return done.stdout, errors, done.returncode


class Same(unittest.TestCase):
    def compare(self, *command, **environment):
        """Returns the folder of the trace."""
        expected = outcome(command, environment)
        dies = command[-1].startswith("die")
        self.assertTrue(dies or (expected[0] and expected[2] == 0), expected)
        folders = {mode: next(FOLDERS) for mode in MODES}
        for mode, options in MODES.items():
            recorder = ["medea", "record", "-o", folders[mode], *options, "--"]
            got = outcome([*recorder, *command], environment)
            self.assertEqual(got, expected, (mode, command, environment))
        return folders["trace"]

    def assert_later_calls_are_in_place(self, folder, caller):
        rows = medea(
            f'sql "SELECT callpath, count(*) AS n FROM visits WHERE region = \'afterwards\''
            f' GROUP BY 1" {folder}'
        )["rows"]
        self.assertEqual([row["n"] for row in rows], [10])
        self.assertRegex(rows[0]["callpath"], rf"main\W+{caller}\W*afterwards$")


class OpenMP(Same):
    def check_constructs(self, program, **environment):
        folder = self.compare(program, "all")
        self.compare(
            program,
            "all",
            OMP_SCHEDULE="dynamic,5",
            OMP_PROC_BIND="close",
            OMP_PLACES="threads",
            **environment,
        )
        return folder

    def test_gcc(self):
        program = build("gcc -O2 -fopenmp", "constructs.c", "by-gcc")
        folder = self.check_constructs(program, OMP_CANCELLATION="true")
        trace = Trace(folder)
        made, done = (
            Counter((e.thread_team, e.creating_thread, e.generation_number) for _, e in events)
            for events in map(trace.of_kind, ("ThreadTaskCreate", "ThreadTaskComplete"))
        )
        self.assertGreater(made.total(), 1000)
        self.assertEqual(made, done)
        account = medea(f"efficiency {folder}")["account"]
        self.assertEqual({row["unknown"] for row in account}, {0})
        threads = medea(f"sql 'SELECT count(*) AS n FROM locations' {self.compare(program, 'nesting')}")
        self.assertEqual(threads["rows"], [{"n": 6}])  # though libgomp starts some twenty

    def test_gcc_on_libomp(self):
        """As in conda, where libgomp.so.1 is a link to it."""
        libomp = shell("clang -print-file-name=libomp.so.5").stdout.strip()
        if not Path(libomp).exists():
            self.skipTest("no libomp")
        Path("conda").mkdir()
        Path("conda/libgomp.so.1").symlink_to(libomp)
        host = build("gcc", "host.c", "conda/host")
        plugin = build("gcc -shared -fPIC -fopenmp -DNAME=sum_up", "plugin.c", "conda/plugin")
        trace = Trace(self.compare(host, plugin, LD_LIBRARY_PATH="conda"))
        self.assertEqual(len(trace.named("!$omp critical")), 200)
        self.assertEqual(len(trace.named("!$omp parallel @plugin.c:7")), 6)

    def test_clang(self):
        """Without cancellation, on which libomp 14 sometimes fails by itself."""
        Trace(self.check_constructs(build("clang -O1 -fopenmp", "constructs.c", "by-clang")))

    def test_gfortran(self):
        program = build("gfortran -O2 -fopenmp", "constructs.f90", "by-gfortran")
        trace = Trace(self.compare(program, OMP_SCHEDULE="guided"))
        for name in "omp_set_lock", "omp_unset_lock", "omp_set_nest_lock", "omp_unset_nest_lock":
            self.assertEqual(len(trace.named(name)), 100, name)


class Process(Same):
    @classmethod
    def setUpClass(cls):
        options = "-O2 -D_FORTIFY_SOURCE=2 -pthread -finstrument-functions -w"
        cls.program = build(f"gcc {options}", "process.c", "process")

    def test_cases(self):
        cases = shell(self.program).stdout.split()
        for case in cases:
            with self.subTest(case):
                folder = self.compare(self.program, case)
                if case.startswith(("jump", "exit")):
                    self.assert_later_calls_are_in_place(folder, case)
                    self.assertEqual(medea(f"check {folder}")["warnings"], [])
                if case.startswith("fork"):
                    self.assertIn("child processes", str(medea(f"check {folder}")["warnings"]))


class Sampling(Same):
    def test_cases(self):
        program = build("gcc -O2 -pthread", "own_signals.c", "sampled")
        for case in shell(program).stdout.split():
            with self.subTest(case):
                self.compare(program, case)
                recorder = [program, "without-events", "medea", "record", "-o", next(FOLDERS), "--"]
                self.assertEqual(
                    outcome([*recorder, program, case], {}), outcome([program, case], {})
                )


class Exceptions(Same):
    def test_out_of_functions(self):
        for compiler in "g++", "clang++":
            program = build(f"{compiler} -finstrument-functions", "exceptions.cpp", "thrower")
            self.assert_later_calls_are_in_place(self.compare(program), "")

    def test_out_of_an_error_handler(self):
        options = "-finstrument-functions -DWITH_MPI -DOMPI_SKIP_MPICXX"
        program = build(f"mpicxx.openmpi {options}", "exceptions.cpp", "handler")
        folder = self.compare(program, OMPI_MCA_ess_singleton_isolated="1")
        self.assert_later_calls_are_in_place(folder, "")
        trace = Trace(folder)
        counts = [len(trace.named(f"MPI_{name}")) for name in ("Send", "Barrier", "Finalize")]
        self.assertEqual(counts, [10, 5, 1])


class Libraries(Same):
    @classmethod
    def setUpClass(cls):
        cls.host = build("gcc", "host.c", "host")

    def test_a_closed_one_keeps_its_names(self):
        first, second = (
            build(f"gcc -shared -fPIC -finstrument-functions -DNAME={name}", "plugin.c", name)
            for name in ("first", "other")
        )
        trace = Trace(self.compare(self.host, "close", first, second, first))
        self.assertEqual([len(trace.named(name)) for name in ("first", "other")], [4, 2])

    def test_the_leak_checker_finds_nothing_of_the_recorder(self):
        host = build("gcc -fsanitize=address -finstrument-functions", "host.c", "checked")
        plugin = build("gcc -shared -fPIC -finstrument-functions -DNAME=f", "plugin.c", "plain")
        self.compare(host, "close", plugin, plugin)

    def test_each_keeps_the_runtime_that_it_brings(self):
        """As Python's wheels do: copies of libgomp under other names, the second one global."""
        libgomp = Path(shell("gcc -print-file-name=libgomp.so.1").stdout.strip()).read_bytes()
        plugins = []
        for name in "libgom1", "libgom2":
            renamed = libgomp.replace(b"libgomp.so.1\0", f"{name}.so.1\0".encode())
            Path(f"{name}.so.1").write_bytes(renamed)
            linked = f"-Wl,--no-as-needed,-rpath,$PWD ./{name}.so.1 -Wl,--as-needed"
            command = f"gcc -O2 -shared -fPIC -fopenmp -DNAME=sum_up {linked}"
            plugins.append(build(command, "plugin.c", f"with-{name}"))
        trace = Trace(self.compare(self.host, *plugins, plugins[0]))
        self.assertEqual(len(trace.named("!$omp critical")), 500)


unittest.main()
