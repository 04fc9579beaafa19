"""`predict` at four times the largest measured size, on real programs and on a simulated cluster.

The truth of a real run is its time less what it spent without a core, the least of its repetitions.
$MEDEA_BENCH_RANKS is the number of ranks (default 2), and $MEDEA_BENCH_KEEP=1 reuses recordings.
Arguments choose programs by name, or `simulated`.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

from harness import MEDEA, ROOT, WORK, report

FOLDER = WORK / "predict"
RANKS, REPETITIONS = os.environ.get("MEDEA_BENCH_RANKS", "2"), 3
MPIRUN = ["mpirun", "-n", RANKS, "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
MELT = """units lj
lattice fcc 0.8442
region box block 0 {length} 0 {width} 0 {width}
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run {steps}
"""
COPPER = """units metal
lattice fcc 3.615
region box block 0 {length} 0 {length} 0 8
create_box 1 box
create_atoms 1 box
pair_style eam
pair_coeff 1 1 /usr/share/lammps/potentials/Cu_u3.eam
velocity all create 1600.0 376847
neighbor 1.0 bin
neigh_modify every 1 delay 5 check yes
fix 1 all nve
timestep 0.005
run 30
"""
SILICON = """units metal
lattice diamond 5.431
region box block 0 {length} 0 6 0 6
create_box 1 box
create_atoms 1 box
pair_style sw
pair_coeff * * /usr/share/lammps/potentials/Si.sw Si
mass 1 28.06
velocity all create 1000.0 376847
fix 1 all nve
run 100
"""
INDEX = """CREATE TABLE t AS SELECT value AS id, value * 2654435761 % 1000003 AS k FROM generate_series(1, {rows});
CREATE INDEX by_k ON t(k);
SELECT count(*) FROM t a JOIN t b ON a.id = b.k"""
SUBSEQUENCE = """@old = (0) x ($ARGV[0] + 1);
for $i (1 .. $ARGV[0]) {
    @new = (0);
    for $j (1 .. $ARGV[0]) {
        $new[$j] = $i * 7 % 13 == $j * 5 % 13 ? $old[$j - 1] + 1 : $old[$j] > $new[$j - 1] ? $old[$j] : $new[$j - 1];
    }
    @old = @new;
}"""
SHUFFLED = "srand 1; @keys = map { rand } 1 .. $ARGV[0]; @sorted = sort { $a <=> $b } @keys"
LOOKUP = """places, total = {{}}, 0
for i in range({keys}): places[i * 2654435761 % 4294967291] = i
for i in range({keys}): total += places[i * 2654435761 % 4294967291]"""
TALLY = "{ seen[$1]++ } END { for (word in seen) kinds++; print kinds }"
# A ring that sends 64 n bytes each step, and computes before or after it waits.
HALO = """#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int rank, ranks, n = atoi(argv[2]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *rows = calloc(128, n);
    for (int step = 0; step < 20; step++) {
        MPI_Request requests[2];
        MPI_Irecv(rows, 64 * n, MPI_CHAR, (rank + 1) % ranks, 0, MPI_COMM_WORLD, requests);
        MPI_Isend(rows + 64 * n, 64 * n, MPI_CHAR, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, requests + 1);
        smpi_execute(5e-10 * n * n * (argv[1][0] == 'o'));
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        smpi_execute(5e-10 * n * n * (argv[1][0] != 'o') + 1e-10 * n * n);
    }
    return MPI_Finalize();
}
"""
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", LC_ALL="C")


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=FOLDER, check=True, capture_output=True, text=True).stdout


def medea(*arguments: str) -> dict[str, Any]:
    return dict(json.loads(run(MEDEA, *arguments, "--json")))


def written(name: str, text: Callable[[], str]) -> str:
    if not (FOLDER / name).exists():
        (FOLDER / name).write_text(text())
    return name


def words(count: int) -> str:
    draw = random.Random(count)
    return written(f"words-{count}", lambda: "".join(f"{draw.random():.12f}\n" for _ in range(count)))


def lammps(name: str, script: str, **sizes: int) -> list[str]:
    path = written(f"{name}-{sizes['length']}.in", lambda: script.format(**sizes))
    return [*MPIRUN, "lmp", "-log", "none", "-in", path]


def doubling(first: int) -> tuple[int, ...]:
    return tuple(first << i for i in range(5))


@dataclass(frozen=True)
class Program:
    name: str
    sizes: tuple[int, ...]
    command: Callable[[str, int], list[str]]  # of the executable and the size
    source: str = ""  # in datasets/; without one, it is installed and runs unmodified


PROGRAMS = (
    Program("bratu", (32, 48, 64, 96, 128), lambda x, n: [*MPIRUN, x, str(n)], "bratu/bratu.c"),
    Program("jacobi", (128, 192, 256, 384, 512), lambda x, n: [*MPIRUN, x, "block", str(n), "300"], "jacobi/jacobi.c"),
    Program("climate", (128, 192, 256, 384, 512), lambda x, n: [*MPIRUN, x, "sendrecv", str(n), "200"], "climate/shallow.c"),
    Program("quicksort", doubling(125_000), lambda x, n: [x, str(n), "1"], "quicksort/quicksort.c"),
    Program("lmp-rod", (4, 6, 8, 12, 16), lambda _, n: lammps("rod", MELT, length=n, width=8, steps=150)),
    Program("lmp-cube", (4, 5, 6, 8, 10), lambda _, n: lammps("cube", MELT, length=n, width=n, steps=40)),
    Program("sort", doubling(40_000), lambda x, n: [x, "--parallel=1", "-S", "1G", "-o", "/dev/null", words(n)]),
    Program("gzip", doubling(25_000), lambda x, n: [x, "-kf", words(n)]),
    Program("bzip2", doubling(25_000), lambda x, n: [x, "-kf", words(n)]),
    Program("awk", doubling(25_000), lambda x, n: [x, TALLY, words(n)]),
    Program("perl-table", (150, 200, 300, 400, 600), lambda _, n: ["perl", "-e", SUBSEQUENCE, str(n)]),
    Program("perl-sort", doubling(15_000), lambda _, n: ["perl", "-e", SHUFFLED, str(n)]),
    Program("python3", doubling(40_000), lambda _, n: [sys.executable, "-c", LOOKUP.format(keys=n)]),
    Program("lmp-copper", (6, 8, 10, 12, 16), lambda _, n: lammps("copper", COPPER, length=n)),
    Program("xz", doubling(5_000), lambda x, n: [x, "-kf", "-T1", words(n)]),
    Program("zstd", doubling(40_000), lambda x, n: [x, "-qf", "-9", "--single-thread", words(n)]),
    Program("sqlite3", doubling(25_000), lambda x, n: [x, ":memory:", INDEX.format(rows=n)]),
)
# These played no part in the model's design.
UNSEEN = (
    Program("lmp-silicon", (4, 6, 8, 12, 16), lambda _, n: lammps("silicon", SILICON, length=n)),
    Program("sed", doubling(15_000), lambda x, n: [x, "-nE", r"s/([0-9]{3})([0-9]+)$/\2\1/", words(n)]),
    Program("jq", doubling(7_500), lambda x, n: [x, "-s", "unique | length", words(n)]),
    Program("tsort", doubling(20_000), lambda x, n: [x, words(n)]),
)


def record(folder: str, size: int, command: list[str], *options: str) -> None:
    run(MEDEA, "record", *options, "-o", folder, "--param", f"n={size}", "--", *command)


def measure_program(program: Program) -> None:
    """Small and large runs take turns, so that both meet the machine under the same load."""
    name, plain, target = program.name, program.name, 4 * program.sizes[-1]
    (FOLDER / name).mkdir()
    if program.source:
        plain, counting = f"./{name}/plain", f"./{name}/counting"
        build = ["-O2", "-g", f"-I{ROOT}/record/include", ROOT / "datasets" / program.source, "-lm"]
        run("mpicc", *build, "-o", plain)
        run("env", "MEDEA_CC=mpicc", MEDEA, "cc", *build, "-o", counting)
        for n in program.sizes:
            record(f"{name}/small/counting-{n}", n, program.command(counting, n), "--profile")
    for i in range(REPETITIONS):
        for n in program.sizes:
            record(f"{name}/small/plain-{n}-{i}", n, program.command(plain, n))
        record(f"{name}/large/{i}", target, program.command(plain, target))


def true_seconds(name: str) -> list[float]:
    store = ("--db", f"{name}/large.db")
    (FOLDER / store[1]).unlink(missing_ok=True)
    medea("import", f"{name}/large", *store)
    lost = "SELECT total(descheduled) / count(*) FROM medea_threads t WHERE t.run = runs.name AND cpu_time > seconds / 100"
    query = f"SELECT seconds - ({lost}) AS seconds FROM runs ORDER BY 1"
    return [row["seconds"] for row in medea("sql", query, *store)["rows"]]


@dataclass(frozen=True)
class Outcome:
    """In percent of the truth. The noise is how much longer the slowest repetition took."""

    error: float
    width: float
    noise: float
    is_inside: bool


def judge(name: str, found: dict[str, float], truths: list[float]) -> Outcome:
    truth, low, high = truths[0], found["low"], found["high"]
    error, noise = 100 * (found["seconds"] / truth - 1), 100 * (truths[-1] / truth - 1)
    detail = f"{truth:.3g} s, in {low:.3g} to {high:.3g}?"
    report(f"  {name}: error, %", error, f"{detail} Its repetitions differ by {noise:.0f}%" if noise else detail)
    return Outcome(abs(error), 100 * (high - low) / truth, noise, low <= truth <= high)


def sum_up(what: str, outcomes: list[Outcome]) -> None:
    errors = [outcome.error for outcome in outcomes]
    report(f"{what}: mean error, %", mean(errors), f"median {median(errors):.1f}, worst {max(errors):.1f}", at_most=7)
    report("  intervals that hold the truth, %", 100 * mean(outcome.is_inside for outcome in outcomes), at_least=80)
    report("  their median width, %", median(outcome.width for outcome in outcomes))
    if any(outcome.noise for outcome in outcomes):
        report("  mean difference of equal runs, %", mean(outcome.noise for outcome in outcomes))


def bench_real(what: str, programs: tuple[Program, ...], names: list[str]) -> None:
    outcomes = []
    for program in programs:
        is_there = program.source or shutil.which(program.name.split("-")[0])
        if (names and program.name not in names) or not is_there:
            continue
        if not (FOLDER / "here.json").exists():
            run(MEDEA, "calibrate", "-o", "here.json")
        if not (FOLDER / program.name).exists():
            measure_program(program)
        at = f"n={4 * program.sizes[-1]}"
        found = medea("predict", f"{program.name}/small", "--at", at, "--measured-on", "here.json")
        outcomes.append(judge(program.name, found["summary"], true_seconds(program.name)))
    if outcomes:
        sum_up(f"{len(outcomes)} {what}", outcomes)


def simulator(network: str) -> list[str]:
    settings = ["host-speed:1Gf", "coll-selector:ompi", "simulate-computation:no"]
    platform = str(ROOT / "datasets/networks" / f"{network}.xml")
    return ["smpirun", "-np", "8", "-platform", platform, *(f"--cfg=smpi/{word}" for word in settings)]


def simulate(network: str, name: str, words: list[str], size: int) -> str:
    trace = FOLDER / network / name / f"n={size}" / "trace.paje"
    trace.parent.mkdir(parents=True, exist_ok=True)
    tracing = (f"--cfg=tracing/{word}" for word in ("precision:9", "smpi/computing:yes", "smpi/display-sizes:yes"))
    if not trace.exists():
        run(*simulator(network), "-trace", "-trace-file", trace, *tracing, *(word.format(size) for word in words))
    return str(trace)


def bench_simulated() -> None:
    """From small runs on InfiniBand. The work is fixed, so there is no noise."""
    headers = ROOT / "tests/bench/simulated"
    run("smpicc", "-O2", "-I", headers, ROOT / "datasets/climate/shallow.c", "-o", "climate", "-lm")
    run("smpicc", "-O2", written("halo.c", lambda: HALO), "-o", "halo")
    if not (FOLDER / "ethernet.json").exists():
        run(MEDEA, "calibrate", "-o", "ethernet.json", "--", *simulator("ethernet"))
    programs = {name: ["./climate", name, "{}", "8"] for name in ("blocking", "sendrecv", "nonblocking")}
    programs |= {name: ["./halo", name, "{}"] for name in ("overlapped", "exposed")}
    for network, options in ("infiniband", []), ("ethernet", ["--machine", "ethernet.json"]):
        outcomes = []
        for name, words in programs.items():
            small = [simulate("infiniband", name, words, n) for n in (128, 192, 256, 384, 512)]
            truth = medea("whatif", simulate(network, name, words, 2048))["summary"]["measured"]
            outcomes.append(judge(name, medea("predict", *small, "--at", "n=2048", *options)["summary"], [truth]))
        sum_up(f"8 simulated ranks on {network}", outcomes)


if not os.environ.get("MEDEA_BENCH_KEEP"):
    shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir(exist_ok=True)
bench_real("real programs of the design", PROGRAMS, sys.argv[1:])
bench_real("unseen real programs", UNSEEN, sys.argv[1:])
if shutil.which("smpicc") and (len(sys.argv) == 1 or "simulated" in sys.argv):
    bench_simulated()
