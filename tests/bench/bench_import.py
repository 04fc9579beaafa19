"""Importing a trace of over 10 million events, against the OTF2 library's bare read loop."""

from harness import MEDEA, WORK, helper, in_turns, made_trace, measure, report

trace = made_trace(12_000_000, 64)
store = WORK / "import.db"
archive_bytes = sum(file.stat().st_size for file in trace.rglob("*") if file.is_file())


def forget() -> None:
    store.unlink(missing_ok=True)


floor, alone, ours = in_turns(
    lambda: measure([helper("read_otf2"), trace / "traces.otf2"], 1),
    lambda: measure([MEDEA, "import", trace, "--db", store, "--threads", "1"], 1, forget),
    lambda: measure([MEDEA, "import", trace, "--db", store], 1, forget),
)
store_bytes, records = store.stat().st_size, int(floor.output)
forget()

report(
    f"import of {records / 1e6:.0f} M events / a bare one-thread read loop",
    ours.seconds / floor.seconds,
    f"{ours.seconds:.2f} s, {floor.seconds:.2f} s",
    at_most=1.5,
)
report("the same on one thread", alone.seconds / floor.seconds, f"{alone.seconds:.2f} s")
report("import's peak memory, MB", ours.megabytes, at_most=200)
report(
    "size of the store / size of the archive",
    store_bytes / archive_bytes,
    f"{store_bytes / records:.2f} bytes an event",
    at_most=0.4,
)
