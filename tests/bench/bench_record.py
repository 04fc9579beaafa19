"""What recording adds to a program, beside EZTrace and uftrace."""

import os
import re
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path

from harness import BUILD, MEDEA, WORK, Measurement, measure, report

Command = Sequence[str | Path]

OVERHEAD = BUILD / "tests/record/overhead"
OUTPUT = WORK / "recording"
RECORD: Command = [MEDEA, "record", "-o", OUTPUT, "--"]
MELT = "/usr/share/lammps/examples/melt/in.melt"

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_btl="self,vader"
)


def remove_output() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)


def in_turns(commands: Sequence[Command], rounds: int) -> list[list[Measurement]]:
    """Each command's runs. They alternate, so that a change of load touches all alike."""
    runs = [[measure(command, 1, remove_output) for command in commands] for _ in range(rounds)]
    return [list(column) for column in zip(*runs)]


def printed(run: Measurement, label: str) -> float:
    return float(re.findall(rf"{label} ([0-9.]+)", run.output)[0])


def added_time(what: str, plain: Command, peer: Command, peer_name: str) -> None:
    runs = in_turns([plain, [*RECORD, *plain], peer], 5)
    alone, ours, theirs = (min(printed(run, "call_ns") for run in each) for each in runs)
    detail = f"{ours - alone:.0f} ns; {peer_name} {theirs - alone:.0f} ns"
    report(f"time added to {what} / {peer_name}'s", (ours - alone) / (theirs - alone), detail, 0.4)


def melt() -> None:
    plain = ["mpirun.openmpi", "-n", "2", "lmp", "-in", MELT, "-log", "none"]
    pairs = list(zip(*in_turns([plain, [*RECORD, *plain]], 31)))
    slower = sorted(
        100 * (printed(b, "Loop time of") / printed(a, "Loop time of") - 1) for a, b in pairs
    )
    # Of 31 values, the 10th and the 22nd hold the true median between them with 97% confidence.
    detail = f"97% interval {slower[9]:.1f} to {slower[21]:.1f}"
    report("LAMMPS melt on 2 ranks, % slower by its own timer", slower[15], detail, at_most=2)
    added = statistics.median(b.seconds - a.seconds for a, b in pairs)
    whole = statistics.median(a.seconds for a, _ in pairs)
    detail = f"{1000 * added:.0f} ms on {whole:.2f} s"
    report("  the whole command, with writing the trace, % slower", 100 * added / whole, detail)


def buffers() -> None:
    """The peak of the measured process itself, while it writes over 70 MB of events."""
    timed: Command = ["/usr/bin/time", "-o", "/dev/stdout", "-f", "peak_kb %M", OVERHEAD]
    alone, ours = (printed(runs[0], "peak_kb") for runs in in_turns([timed, [*RECORD, *timed]], 1))
    report("memory added to a thread's process, MB", (ours - alone) / 1024, at_most=32)


ONE_RANK = ["mpirun.openmpi", "-n", "1"]
added_time(
    "an MPI call",
    [*ONE_RANK, OVERHEAD, "mpi"],
    [*ONE_RANK, "eztrace", "-t", "openmpi", "-o", OUTPUT, OVERHEAD, "mpi"],
    "EZTrace",
)
added_time(
    "a function",
    [OVERHEAD],
    ["uftrace", "record", "--no-libcall", "--no-event", "-d", OUTPUT, OVERHEAD],
    "uftrace",
)
melt()
buffers()
remove_output()
