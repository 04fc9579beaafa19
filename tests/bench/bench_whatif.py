"""Replays: their speed, and the climate kernel of datasets/ moved from one system to another."""

import json
import os
import shutil
import subprocess
from itertools import product
from pathlib import Path
from statistics import mean, median, stdev

from harness import MEDEA, ROOT, WORK, helper, made_trace, measure, report

FOLDER = WORK / "whatif"
PROTOCOLS = ("blocking", "sendrecv", "nonblocking", "collective")
NODES, RUNS_PER_CALIBRATION = 16, 3
# Steps of uneven work, after which each rank sends to the next few.
EXCHANGE = """#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int rank, ranks, partners = atoi(argv[1]), bytes = atoi(argv[2]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int sent[64] = {0}, received[64] = {0}, places[64];
    for (int i = 0; i < ranks; i++)
        places[i] = i * bytes;
    for (int distance = 1; distance <= partners; distance++)
        sent[(rank + distance) % ranks] = received[(rank + ranks - distance) % ranks] = bytes;
    char *out = calloc(ranks, bytes), *in = calloc(ranks, bytes);
    unsigned seed = rank + 1;
    for (int step = 0; step < 30; step++) {
        smpi_execute(1e-4 * (1 + atof(argv[3]) * rand_r(&seed) / RAND_MAX));
        MPI_Alltoallv(out, sent, places, MPI_CHAR, in, received, places, MPI_CHAR, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
"""
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=FOLDER, check=True, capture_output=True, text=True).stdout


def replay(trace: str | Path, *options: str) -> dict[str, float]:
    return dict(json.loads(run(MEDEA, "whatif", trace, *options, "--json"))["summary"])


def launcher(system: str, ranks: int) -> list[str]:
    if system in ("memory", "tcp"):
        btl = ["self,vader"] if system == "memory" else ["self,tcp", "--mca", "btl_tcp_if_include", "lo"]
        return ["mpirun", "-n", str(ranks), "--mca", "pml", "ob1", "--mca", "btl", *btl]
    platform = str(ROOT / "datasets/networks" / f"{system}.xml")
    settings = ["--cfg=smpi/host-speed:1Gf", "--cfg=smpi/coll-selector:ompi"]
    settings.append("--cfg=smpi/simulate-computation:no")
    return ["smpirun", "-np", str(ranks), "-platform", platform, *settings]


def simulate(name: str, words: list[str], *command: str) -> str:
    tracing = ("precision:9", "smpi/computing:yes", "smpi/display-sizes:yes")
    run(*words, "-trace", "-trace-file", name, *(f"--cfg=tracing/{word}" for word in tracing), *command)
    return name


def record(system: str, protocol: str, ranks: int, number: int) -> str:
    name = f"{system}-{protocol}-{ranks}-{number}"
    words = launcher(system, ranks)
    if words[0] == "smpirun":
        return simulate(name, words, "./smpicc.out", protocol, "1024", "12")
    run(MEDEA, "record", "-o", name, "--", *words, "./mpicc.out", protocol, "128", "4000")
    return name


def hardware(system: str, number: int) -> Path:
    return FOLDER / f"{system}-{number // RUNS_PER_CALIBRATION}.json"


def calibrate(system: str, ranks: int, number: int) -> None:
    path = hardware(system, number)
    run(MEDEA, "calibrate", "-o", path, "--", *launcher(system, ranks))
    # Both systems have the same processors, so a difference in their rates is noise.
    path.write_text(json.dumps({**json.loads(path.read_text()), "compute_rate": 1e9}))


def moved(trace: str, old: str, new: str, number: int = 0) -> float:
    return replay(trace, "--machine", str(hardware(new, number)), "--measured-on", str(hardware(old, number)))["seconds"]


def report_errors(what: str, errors: dict[str, float]) -> None:
    detail = ", ".join(f"{case} {error:+.1f}" for case, error in errors.items())
    report(f"{what}: mean error, %", mean(map(abs, errors.values())), detail, at_most=10)


def bench_systems(compiler: str, systems: tuple[str, str], counts: tuple[int, ...], runs: int) -> None:
    if not shutil.which(compiler):
        print(f"{compiler} is not there; skipped")
        return
    source = ROOT / "datasets/climate/shallow.c"
    headers = ROOT / ("tests/bench/simulated" if compiler == "smpicc" else "record/include")
    run(compiler, "-O2", "-I", headers, source, "-o", f"{compiler}.out", "-lm")
    cases = [(protocol, ranks) for ranks in counts for protocol in PROTOCOLS]
    traces: dict[tuple[str, tuple[str, int]], list[str]] = {}
    for number in range(runs):  # in turns, as the machine's speed drifts
        for system in systems if number % RUNS_PER_CALIBRATION == 0 else ():
            calibrate(system, max(counts), number)
        for case, system in product(cases, systems):
            traces.setdefault((system, case), []).append(record(system, *case, number))
    measured = {key: [replay(trace)["measured"] for trace in each] for key, each in traces.items()}
    for old, new in (systems, systems[::-1]):
        errors = {}
        for case in cases:
            predicted = median(moved(trace, old, new, number) for number, trace in enumerate(traces[old, case]))
            errors[f"{case[0]} on {case[1]}"] = 100 * (predicted / median(measured[new, case]) - 1)
        report_errors(f"{old} to {new}", errors)
    if runs > 1:
        spread = mean(100 * stdev(times) / mean(times) for times in measured.values())
        report("  standard deviation of equal runs, %", spread)


def bench_exchanges(systems: tuple[str, str]) -> None:
    """MPI_Alltoallv by its partners, its bytes for each, and how uneven the work before it is."""
    (FOLDER / "exchange.c").write_text(EXCHANGE)
    run("smpicc", "-O2", "exchange.c", "-o", "exchange")
    cases = ["/".join(words) for words in product(("1", "4", "15"), ("64", "4000", "100000"), ("0", "1"))]
    traces = {
        (system, case): simulate(f"{system}-{number}", launcher(system, NODES), "./exchange", *case.split("/"))
        for system in systems
        for number, case in enumerate(cases)
    }
    for old, new in (systems, systems[::-1]):
        ratios = {case: moved(traces[old, case], old, new) / replay(traces[new, case])["measured"] for case in cases}
        report_errors(f"MPI_Alltoallv, {old} to {new}", {case: 100 * (ratio - 1) for case, ratio in ratios.items()})


def bench_speed() -> None:
    trace = made_trace(12_000_000, 64)
    floor = measure([helper("read_otf2"), trace / "traces.otf2"])
    run(MEDEA, "import", trace, "--run", "solver")
    ours = measure([MEDEA, "whatif", "solver", "--latency", "1us", "--db", FOLDER / "medea.db"])
    detail = f"{ours.seconds:.2f} s, {floor.seconds:.2f} s, {ours.megabytes:.0f} MB"
    report("replay of 12 M events / a bare one-thread read loop", ours.seconds / floor.seconds, detail, 4)
    same = replay("solver")
    report("with nothing changed: error, %", 100 * abs(same["seconds"] / same["measured"] - 1), at_most=1)


shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir()
bench_speed()
bench_systems("smpicc", ("infiniband", "ethernet"), (4, NODES), runs=1)
if shutil.which("smpicc"):
    bench_exchanges(("infiniband", "ethernet"))
bench_systems("mpicc", ("memory", "tcp"), (2,), runs=15)
shutil.rmtree(FOLDER)
