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
NODES = 16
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


def record(system: str, protocol: str, ranks: int, number: int) -> str:
    name = f"{system}-{protocol}-{ranks}-{number}"
    words = launcher(system, ranks)
    if words[0] == "mpirun":
        run(MEDEA, "record", "-o", name, "--", *words, "./mpicc.out", protocol, "128", "4000")
    else:
        tracing = ("precision:9", "smpi/computing:yes", "smpi/display-sizes:yes")
        words += ["-trace", "-trace-file", name, *(f"--cfg=tracing/{word}" for word in tracing)]
        run(*words, "./smpicc.out", protocol, "1024", "12")
    return name


def bench_systems(compiler: str, systems: tuple[str, str], counts: tuple[int, ...], runs: int) -> None:
    if not shutil.which(compiler):
        print(f"{compiler} is not there; skipped")
        return
    source = ROOT / "datasets/climate/shallow.c"
    headers = ROOT / ("tests/bench/simulated" if compiler == "smpicc" else "record/include")
    run(compiler, "-O2", "-I", headers, source, "-o", f"{compiler}.out", "-lm")
    for system in systems:
        run(MEDEA, "calibrate", "-o", f"{system}.json", "--", *launcher(system, max(counts)))
        # Both systems have the same processors, so a difference in their rates is noise.
        path = FOLDER / f"{system}.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), "compute_rate": 1e9}))
    cases = [(protocol, ranks) for ranks in counts for protocol in PROTOCOLS]
    traces: dict[tuple[str, tuple[str, int]], list[str]] = {}
    for number, case, system in product(range(runs), cases, systems):  # in turns, as the load drifts
        traces.setdefault((system, case), []).append(record(system, *case, number))
    measured = {key: [replay(trace)["measured"] for trace in each] for key, each in traces.items()}
    for old, new in (systems, systems[::-1]):
        errors = []
        for case in cases:
            files = ("--machine", f"{new}.json", "--measured-on", f"{old}.json")
            predicted = median(replay(trace, *files)["seconds"] for trace in traces[old, case])
            errors.append(100 * (predicted / median(measured[new, case]) - 1))
        detail = ", ".join(f"{name} on {ranks} {error:+.1f}" for (name, ranks), error in zip(cases, errors))
        report(f"{old} to {new}: mean error, %", mean(map(abs, errors)), detail, at_most=10)
    if runs > 1:
        spread = mean(100 * stdev(times) / mean(times) for times in measured.values())
        report("  standard deviation of equal runs, %", spread)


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
bench_systems("mpicc", ("memory", "tcp"), (2,), runs=15)
shutil.rmtree(FOLDER)
