"""medea-mpi: two ranks against one, with a thread each, and the memory of a rank among 2, 4 and 8."""

import os
import sqlite3
import sys
import time
from dataclasses import replace
from pathlib import Path

from harness import BUILD, WORK, Measurement, made_trace, measure, report

EVENTS, PROCESSES = 12_000_000, 32
MODEL_EVENTS, MODEL_RANKS = 1e11, 1000
PROGRAM = BUILD / "medea-mpi"
STORE, PEAKS = WORK / "mpi.db", WORK / "mpi-peaks"

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
)


def run(ranks: int, words: list[str | Path], repeats: int) -> Measurement:
    """With the peak memory of the rank that needs most."""

    def prepare() -> None:
        PEAKS.unlink(missing_ok=True)
        if words[0] == "import":
            STORE.unlink(missing_ok=True)

    timed: list[str | Path] = ["/usr/bin/time", "-f", "%M", "-a", "-o", PEAKS, PROGRAM]
    options: list[str | Path] = ["--db", STORE, "--threads", "1", "--json"]
    taken = measure(["mpirun", "-n", str(ranks), *timed, *words, *options], repeats, prepare)
    return replace(taken, megabytes=max(map(int, PEAKS.read_text().split())) / 1024)


def compare(words: list[str | Path], repeats: int = 2) -> Measurement:
    """Reports on 1 to 8 ranks, and returns the run on 2."""
    one, two = run(1, words, repeats), run(2, words, repeats)
    runs = [one, two, run(4, words, 1), run(8, words, 1)]
    if any(other.output != one.output for other in runs):
        sys.exit(f"the results of {words[0]} depend on the number of ranks")
    report(
        f"{words[0]}: speed on 2 ranks / on 1",
        one.seconds / two.seconds,
        f"{one.seconds:.2f} s, {two.seconds:.2f} s",
        at_least=1.6,
    )
    report(
        f"{words[0]}: the largest rank's memory among 8 / alone",
        runs[-1].megabytes / one.megabytes,
        "MB on 1, 2, 4 and 8: " + ", ".join(f"{taken.megabytes:.0f}" for taken in runs),
    )
    return two


def seconds_to_store() -> float:
    """What SQLite takes to write a reference for each of the run's chunks: that is left to rank 0."""
    copy = WORK / "mpi-copy.db"
    copy.unlink(missing_ok=True)
    database = sqlite3.connect(copy)
    database.execute("PRAGMA page_size = 8192")
    database.execute("ATTACH ? AS source", [str(STORE)])
    start = time.perf_counter()
    database.execute(
        "CREATE TABLE blobs AS SELECT run_id, kind, location, sequence, zeroblob(32) FROM source.medea_blobs"
    )
    database.execute("CREATE UNIQUE INDEX by_key ON blobs (run_id, kind, location, sequence)")
    seconds = time.perf_counter() - start
    database.commit()
    database.close()
    copy.unlink()
    return seconds


def extrapolate(name: str, two: Measurement, idle: Measurement) -> None:
    """The cost model of docs/mpi.md, with a rank of one thread on each node."""
    growth = MODEL_EVENTS / MODEL_RANKS / (EVENTS / 2)
    memory = f"{(two.megabytes - idle.megabytes) * growth:.0f} MB a rank" if name != "import" else ""
    report(
        f"model, 10^11 events on 1,000 ranks: {name}'s divided work, s",
        (two.seconds - idle.seconds) * growth,
        memory,
    )


if not PROGRAM.exists():
    print("medea-mpi: skipped, as it was not built")
    sys.exit()
trace = made_trace(EVENTS, PROCESSES, "stencil")
commands: list[list[str | Path]] = [
    ["import", trace, "--run", "t"],
    ["waits", "t"],
    ["efficiency", "t"],
    ["profile", trace],
]
idle = run(2, ["runs"], 2)
report("starting 2 ranks, seconds", idle.seconds, f"{idle.megabytes:.0f} MB each")
for command in commands:
    if len(sys.argv) == 1 or command[0] in sys.argv[1:]:
        on_two = compare(command)
        if command[0] in ("import", "waits", "efficiency"):
            extrapolate(str(command[0]), on_two, idle)
report(
    "model, 10^11 events: rank 0 listing the chunks of the parts, s",
    seconds_to_store() * MODEL_EVENTS / EVENTS,
    f"{STORE.stat().st_size / EVENTS:.2f} bytes an event",
)
