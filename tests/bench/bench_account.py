"""The analyses of a stencil whose events are mostly MPI's, against the OTF2 library's bare read."""

import shutil
from pathlib import Path

from harness import MEDEA, WORK, Measurement, helper, in_turns, made_trace, measure, report

EVENTS, RANKS = 12_000_000, 32
LOADING_EVENTS_PER_STEP = 83
FOLDER = WORK / "account"


def analyze(trace: Path) -> Measurement:
    return measure(
        [MEDEA, "analyze", trace, "-o", FOLDER],
        repeats=1,
        before=lambda: shutil.rmtree(FOLDER, ignore_errors=True),
    )


def stencil() -> None:
    trace = made_trace(EVENTS, RANKS, "stencil")
    floor, tiny, whole, waits = in_turns(
        lambda: measure([helper("read_otf2"), trace / "traces.otf2"], repeats=1),
        lambda: analyze(made_trace(10_000, RANKS, "stencil")),
        lambda: analyze(trace),
        lambda: measure([MEDEA, "waits", trace.name, "--db", FOLDER / "medea.db"], repeats=1),
        rounds=3,
    )
    report(
        "analyze, less its fixed cost / a bare one-thread read",
        (whole.seconds - tiny.seconds) / floor.seconds,
        f"{whole.seconds:.2f} s - {tiny.seconds:.2f} s, {floor.seconds:.2f} s",
        at_most=5,
    )
    report("analyze's peak memory, MB", whole.megabytes, at_most=300)
    report(
        "waits on the stored trace / the same read",
        waits.seconds / floor.seconds,
        f"{waits.seconds:.2f} s, {waits.megabytes:.0f} MB",
        at_most=1.5,
    )


def new_names() -> None:
    few, many = (
        analyze(made_trace(steps * LOADING_EVENTS_PER_STEP * 2, 2, "loading"))
        for steps in (1_000, 10_000)
    )
    report(
        "a new region in each step: time for 10,000 / for 1,000",
        many.seconds / few.seconds,
        f"{many.seconds:.2f} s, {few.seconds:.2f} s",
        at_most=10,
    )
    report(
        "the same for memory",
        many.megabytes / few.megabytes,
        f"{many.megabytes:.0f} MB, {few.megabytes:.0f} MB",
        at_most=10,
    )


stencil()
new_names()
shutil.rmtree(FOLDER)
