"""What every benchmark uses: timing whole processes, and printing a ratio beside its target.

`./dev bench [NAME...]` runs each bench_NAME.py with Debian's Python, and MEDEA_BUILD naming the
build folder. Generated inputs are kept in WORK between runs.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MEDEA_BUILD", ROOT / ".build/release")).resolve()
WORK = Path(os.environ.get("MEDEA_BENCH_WORK", ROOT / ".build/bench-data")).resolve()
SHARED = ROOT.parent / "shared/data"
MEDEA = BUILD / "medea"
WORK.mkdir(parents=True, exist_ok=True)


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    output: str


def helper(name: str) -> Path:
    """The program built from tests/bench/NAME.c."""
    return BUILD / "tests" / f"bench_{name}"


def made_trace(events: int, ranks: int, shape: str = "solver") -> Path:
    """The folder of an OTF2 trace of an MPI program (make_trace.c), written on first use."""
    folder = WORK / f"{shape}-{events}-{ranks}"
    if not (folder / "traces.otf2").exists():
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([helper("make_trace"), folder, str(events), str(ranks), shape], check=True)
    return folder


def python(code: str) -> list[str]:
    """A command that runs `code` as a whole process."""
    return [sys.executable, "-c", code]


def measure(
    command: Sequence[str | Path],
    repeats: int = 3,
    before: Callable[[], object] = lambda: None,
) -> Measurement:
    """The quickest of `repeats` runs in WORK, with its peak memory. `before` precedes each."""
    # Peers get the fastest BLAS kernels that the machine has.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    runs = []
    for _ in range(repeats):
        before()
        with tempfile.NamedTemporaryFile("r") as memory:
            timed = ["/usr/bin/time", "-f", "%M", "-o", memory.name, *map(str, command)]
            start = time.perf_counter()
            done = subprocess.run(timed, cwd=WORK, env=environment, capture_output=True, text=True)
            seconds = time.perf_counter() - start
            if done.returncode != 0:
                sys.exit(f"{' '.join(timed[5:])} failed:\n{done.stderr}")
            runs.append(Measurement(seconds, int(memory.read().split()[-1]) / 1024, done.stdout))
    return min(runs, key=lambda run: run.seconds)


def in_turns(*takes: Callable[[], Measurement], rounds: int = 5) -> list[Measurement]:
    """The quickest result of each. They take turns, so that a slow spell hits them all."""
    results = [[take() for take in takes] for _ in range(rounds)]
    return [min(column, key=lambda run: run.seconds) for column in zip(*results)]


def report(
    what: str,
    value: float,
    detail: str = "",
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    """Prints one figure, and whether it meets its target if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{what:<62} {value:>9.3g}  {verdict:<22} {detail}", flush=True)
