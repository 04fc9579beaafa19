"""What sampling costs, and how right it is, beside perf and LAMMPS's own timers."""

import json
import os
import re
import shutil
import statistics
from pathlib import Path

from harness import MEDEA, WORK, helper, measure, report

RATE = 181  # the default
OUTPUT = WORK / "sampled"
WATCHER = helper("interruptions")
MELT = Path("/usr/share/lammps/examples/melt/in.melt")

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_btl="self,vader"
)


def remove_output() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)


def recorded(*command: str | Path, rate: int = RATE) -> str:
    words = [MEDEA, "record", "-o", OUTPUT, "--sample", str(rate), "--", *command]
    return measure(words, 1, remove_output).output


def printed(output: str, label: str) -> float:
    return float(re.findall(rf"{label} +([0-9.]+)", output)[0])


def cost() -> None:
    """A sample's cost includes the kernel's interrupt and its delivery of the signal."""
    added = [
        printed(recorded(WATCHER, "0.5"), "lost_ns")
        - printed(recorded(WATCHER, "0.5", rate=0), "lost_ns")
        for _ in range(7)
    ]
    sample_ns = statistics.median(added) / RATE
    detail = f"{sample_ns / 1000:.1f} us a sample"
    percent = sample_ns * RATE / 1e7
    report(f"cost of a sample x {RATE} Hz, % of CPU time", percent, detail, at_most=1)


def memory() -> None:
    timed = ["/usr/bin/time", "-o", "/dev/stdout", "-f", "peak_kb %M", WATCHER]
    short, long = (printed(recorded(*timed, s, rate=10000), "peak_kb") for s in ("0.4", "4"))
    detail = f"{long:.0f} KB and {short:.0f} KB"
    report("peak memory after 40,000 samples / after 4,000", long / short, detail, at_most=1.1)


def melt(steps: int) -> list[str | Path]:
    script = WORK / "in.sampled"
    script.write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", MELT.read_text()))
    return ["lmp", "-in", script, "-log", "none"]


def accuracy() -> None:
    """Long enough for several hundred samples in the lesser of the two timers."""
    output = recorded("mpirun.openmpi", "-n", "2", *melt(10000))
    regions = json.loads(measure([MEDEA, "profile", OUTPUT, "--json"], 1).output)["regions"]
    for timer, function in (("Pair", "::PairLJCut::compute"), ("Neigh", "::Neighbor::build")):
        own = 2 * printed(output, rf"{timer} +\| [0-9.]+ +\|")
        sampled = sum(row["inclusive"] for row in regions if row["region"].endswith(function))
        detail = f"{sampled:.3f} s and {own:.3f} s"
        report(f"LAMMPS: % off its own timer {timer}", 100 * abs(sampled / own - 1), detail, 5)


def size() -> None:
    command = melt(1500)
    recorded(*command)
    ours = sum(file.stat().st_size for file in OUTPUT.rglob("*") if file.is_file())
    data = WORK / "perf.data"
    perf = ["perf", "record", "-q", "-F", str(RATE), "--call-graph", "dwarf", "-o", data]
    measure([*perf, *command], 1, lambda: data.unlink(missing_ok=True))
    detail = f"{ours / 1e6:.2f} MB and {data.stat().st_size / 1e6:.1f} MB"
    ratio = ours / data.stat().st_size
    report("size of the recording / perf's with DWARF stacks", ratio, detail, 0.05)
    data.unlink()


cost()
memory()
accuracy()
size()
remove_output()
