"""Ten times the usual size: 100 million events, 10,000 locations, 10 million jobs, 1,000 runs.

Each command runs on an input and on one a tenth of its size, with 64 open files at most. Linear
time gives a ratio of 10. It takes minutes and 4 GB of disk, so it runs only with MEDEA_BENCH_SCALE=1.
Arguments choose among the parts: events, locations, jobs, runs.
"""

import os
import random
import resource
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from harness import MEDEA, WORK, Measurement, made_trace, measure, report

STORE = WORK / "scale.db"
MOST_MEGABYTES = 2000
MOST_GROWTH = 15

TRACE_COMMANDS = {
    "runs": ["runs"],
    "profile": ["profile", "big"],
    "check": ["check", "big"],
    "waits": ["waits", "big"],
    "efficiency": ["efficiency", "big"],
    "critical-path": ["critical-path", "big"],
    "whatif": ["whatif", "big", "--ideal"],
    "report": ["report", "big", "-o", "scale-report"],
    "SQL on visits": ["sql", "SELECT sum(duration) FROM visits WHERE region = 'solve'"],
    "SQL on the profile": ["sql", "SELECT region, sum(exclusive) FROM profile GROUP BY 1"],
    "remove": ["remove", "big"],
}
JOB_COMMANDS = {
    "SQL on jobs": ["sql", "SELECT median(wait_time), stddev(run_time) FROM jobs"],
    "describe": ["describe", "big"],
    "cluster": ["cluster", "big", "--columns", "wait_time,run_time,processors", "--k", "8"],
    "fit": ["fit", "big", "--columns", "run_time"],
    "remove": ["remove", "big"],
}
RUN_COMMANDS = {
    "runs": ["runs"],
    "profile of one": ["profile", "run-7"],
    "waits of one": ["waits", "run-7"],
    "compare": ["compare", "run-*[0-4]", "run-*[5-9]"],
    "SQL on visits": ["sql", "SELECT count(*) FROM visits"],
    "SQL on the profile": ["sql", "SELECT run, sum(exclusive) FROM profile GROUP BY 1"],
    "remove": ["remove", "run-*"],
}


def job_log(count: int) -> Path:
    path = WORK / "scale.swf"
    draw = random.Random(1).randrange
    rests = [
        f"{draw(9000)} {draw(90000)} {1 << draw(9)} -1 -1 {1 << draw(9)} 86400 -1 1 {draw(400)} "
        f"{draw(30)} -1 {draw(4)} -1 -1 -1\n"
        for _ in range(10007)
    ]
    with path.open("w") as file:
        file.writelines(f"{n + 1} {7 * n} {rests[n % len(rests)]}" for n in range(count))
    return path


def many_runs(count: int) -> Path:
    trace, folder = made_trace(10_000, 8), WORK / "scale-runs"
    for number in range(count):
        shutil.copytree(trace, folder / f"run-{number}", copy_function=os.link)
    return folder


def measure_cpu(words: Sequence[str | Path]) -> Measurement:
    """With processor time for seconds: at these sizes, the clock would mostly measure the disk."""
    before = os.times()
    taken = measure([MEDEA, *words, "--db", STORE], repeats=1)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])  # the children's user and system time
    return replace(taken, seconds=max(seconds, 0.01))


def measure_all(path: Path, commands: dict[str, list[str]]) -> dict[str, Measurement]:
    STORE.unlink(missing_ok=True)
    inputs = sorted(path.glob("run-*")) or [path, "--run", "big"]
    steps = {"import": ["import", *inputs], **commands}
    results = {name: measure_cpu(words) for name, words in steps.items()}
    STORE.unlink()
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    return results


def scale(
    what: str, size: int, make: Callable[[int], Path], commands: dict[str, list[str]]
) -> None:
    small = measure_all(make(size // 10), commands)
    large = measure_all(make(size), commands)
    for name, taken in large.items():
        report(
            f"{size:,} {what}: {name}, CPU time / that of a tenth",
            taken.seconds / small[name].seconds,
            f"{taken.seconds:.2f} s, {taken.megabytes:.0f} MB",
            at_most=MOST_GROWTH,
        )
    peak = max(taken.megabytes for taken in large.values())
    target = None if commands is JOB_COMMANDS else MOST_MEGABYTES  # tables are analysed in memory
    report(f"{size:,} {what}: peak memory, MB", peak, at_most=target)


if not os.environ.get("MEDEA_BENCH_SCALE"):
    print("ten times the usual size: skipped; set MEDEA_BENCH_SCALE=1")
    sys.exit()
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
PARTS: list[tuple[str, int, Callable[[int], Path], dict[str, list[str]]]] = [
    ("events", 100_000_000, lambda events: made_trace(events, 64), TRACE_COMMANDS),
    ("locations", 10_000, lambda ranks: made_trace(1000 * ranks, ranks), TRACE_COMMANDS),
    ("jobs", 10_000_000, job_log, JOB_COMMANDS),
    ("runs", 1000, many_runs, RUN_COMMANDS),
]
for part in PARTS:
    if len(sys.argv) == 1 or part[0] in sys.argv[1:]:
        scale(*part)
