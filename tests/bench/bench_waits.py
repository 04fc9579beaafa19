"""The whole catalogue of patterns on stored traces, against the OTF2 library's bare read loop."""

from harness import MEDEA, WORK, Measurement, helper, made_trace, measure, report

store = WORK / "waits.db"


def search(events: int, ranks: int, *options: str) -> Measurement:
    """Imports a trace and times `waits`, both under a limit of 64 open files."""
    limited = ["prlimit", "--nofile=64", str(MEDEA)]
    store.unlink(missing_ok=True)
    measure([*limited, "import", made_trace(events, ranks), "--run", "t", "--db", store], repeats=1)
    found = measure([*limited, "waits", "t", "--db", store, *options])
    store.unlink()
    return found


floor = measure([helper("read_otf2"), made_trace(12_000_000, 64) / "traces.otf2"])
ours = search(12_000_000, 64)
alone = search(12_000_000, 64, "--threads", "1")
quarter = search(3_000_000, 64, "--threads", "1")
wide = search(12_000_000, 1000)

report(
    f"waits on {int(floor.output) / 1e6:.0f} M events / a bare one-thread read loop",
    ours.seconds / floor.seconds,
    f"{ours.seconds:.2f} s, {floor.seconds:.2f} s",
    at_most=4,
)
report("the same on one thread", alone.seconds / floor.seconds, f"{alone.seconds:.2f} s")
report("waits' peak memory, MB", ours.megabytes, at_most=400)
report("time an event, at 12 M events / at 3 M", alone.seconds / quarter.seconds / 4, at_most=1.25)
report(
    "1,000 ranks with 64 open files / the same read loop",
    wide.seconds / floor.seconds,
    f"{wide.seconds:.2f} s, {wide.megabytes:.0f} MB",
    at_most=4,
)
