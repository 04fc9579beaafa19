"""The budget's true overhead, a profile probe beside uftrace's, and memory over iterations."""

import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from json import loads
from pathlib import Path

from harness import BUILD, MEDEA, ROOT, WORK, measure, report

Command = Sequence[str | Path]

FOLDER = WORK / "probes"
OUTPUT = FOLDER / "run"
PROFILE: Command = [MEDEA, "record", "--profile", "-o", OUTPUT, "--"]
STEPS, CALLS = 50, 1_000_000
ARGUMENTS = [str(STEPS), str(CALLS)]


def remove_output() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)


def printed(command: Command, label: str) -> float:
    return float(re.findall(rf"{label} ([0-9.]+)", measure(command, 1, remove_output).output)[0])


def in_turns(commands: Sequence[Command], label: str, rounds: int) -> list[list[float]]:
    """Each command's figures. They alternate, so that a change of load touches all alike."""
    runs = [[printed(command, label) for command in commands] for _ in range(rounds)]
    return [list(column) for column in zip(*runs)]


def true_overhead(what: str, command: Command, pairs: int, **target: float) -> None:
    """By the program's own timer, against a build without `medea cc` that runs alone."""
    plain, ours = in_turns([[FOLDER / "plain", *ARGUMENTS], command], "seconds", pairs)
    slower = [100 * (b / a - 1) for a, b in zip(plain, ours)]
    low, middle, high = statistics.quantiles(slower, n=4)
    report(what, middle, f"quartiles {low:.1f} and {high:.1f} of {pairs} pairs", **target)


def shell(line: str) -> str:
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = subprocess.run(line, shell=True, cwd=FOLDER, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{line} failed:\n{done.stderr}")
    return done.stdout + done.stderr


def budget() -> None:
    shutil.copy(ROOT / "tests/record/programs/tiny.c", FOLDER / "app.c")
    (FOLDER / "Makefile").write_text("CC = medea cc\nCFLAGS = -O2\napp: app.o\n")
    shell("cc -O2 app.c -o plain && make && cp app full")
    full: Command = [FOLDER / "full", *ARGUMENTS]
    true_overhead("a tiny function with all probes, % slower", [*PROFILE, *full], 3, at_least=100)
    true_overhead("  the same program without the recorder", full, 11)
    switching: Command = [MEDEA, "record", "--budget", "3", "-o", OUTPUT, "--", *full]
    true_overhead("  with --budget 3 and no rebuild", switching, 11)
    remove_output()
    said = shell(f"medea record -o run --budget 3 --build make -- ./app {' '.join(ARGUMENTS)}")
    regions = loads(shell("medea profile run --json --quiet"))["regions"]
    visits = {row["region"]: row["visits"] for row in regions}
    known = {"main": 1, "solve": STEPS, "sweep": 2 * STEPS, "now": 2, "detail": 2}
    true_overhead("  with --budget 3 --build", [*PROFILE, FOLDER / "app", *ARGUMENTS], 31, at_most=3)
    report("    rounds", len(re.findall(r"round \d+:", said)), at_most=3)
    wrong = sum(visits.get(name) != count for name, count in known.items())
    report("    kept functions whose visits are not exact", wrong, f"of {len(known)}", at_most=0)


def probe_pair() -> None:
    plain: Command = [BUILD / "tests/record/overhead"]
    peer: Command = ["uftrace", "record", "--no-libcall", "--no-event", "-d", OUTPUT, *plain]
    alone, ours, theirs = map(min, in_turns([plain, [*PROFILE, *plain], peer], "call_ns", 9))
    detail = f"{ours - alone:.0f} ns; uftrace {theirs - alone:.0f} ns"
    report("a profile's pair of probes / uftrace's", (ours - alone) / (theirs - alone), detail, 0.25)


def memory() -> None:
    """The peak of the measured process itself, with its addresses fixed so that pages do not vary."""
    timed: Command = ["setarch", "-R", "/usr/bin/time", "-o", "/dev/stdout", "-f", "peak_kb %M"]
    steps: Command = [*PROFILE, *timed, BUILD / "tests/record/steps-cc"]
    commands = [[*steps, str(count), "marked"] for count in (1_000_000, 1_000)]
    many, few = map(statistics.median, in_turns(commands, "peak_kb", 3))
    detail = f"{many:.0f} and {few:.0f} KB"
    report("the program's memory, a million iterations / a thousand", many / few, detail, at_most=1)


shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir()
budget()
probe_pair()
memory()
shutil.rmtree(FOLDER)
