"""Timing the import of a generated text file against the target of all line formats."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import MEDEA, WORK, measure, report

STORE = WORK / "lines.db"


def remove_store() -> None:
    STORE.unlink(missing_ok=True)


def generated(name: str, lines: Callable[[], Iterator[str]]) -> Path:
    path = WORK / name
    if not path.exists():
        draft = path.with_suffix(".part")
        with draft.open("w") as file:
            file.writelines(lines())
        draft.rename(path)
    return path


def insert_rate(columns: int) -> float:
    """Rows a second that SQLite takes, 100 to a statement, with no cost for making them."""
    remove_store()
    database = sqlite3.connect(STORE)
    database.execute(f"CREATE TABLE t({','.join(f'c{i}' for i in range(columns))})")
    row = "(" + ",".join(str(1000.5 + i) for i in range(columns)) + ")"
    start = time.perf_counter()
    with database:
        database.executemany("INSERT INTO t VALUES " + ",".join([row] * 100), [()] * 10_000)
    seconds = time.perf_counter() - start
    database.close()
    return 1_000_000 / seconds


def bench_lines(name: str, lines: Callable[[], Iterator[str]], table: str) -> None:
    """The target is 50 MB/s or half of the insert rate, whichever allows more time."""
    path = generated(f"lines.{name}", lines)
    ours = measure([MEDEA, "import", path, "--db", STORE], before=remove_store)
    database = sqlite3.connect(STORE)
    rows = database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
    columns = len(database.execute(f"SELECT * FROM {table}").description)
    database.close()
    megabytes, floor = path.stat().st_size / 1e6, insert_rate(columns)
    allowed = max(megabytes / 50, rows / (floor / 2))
    detail = (
        f"{megabytes / ours.seconds:.0f} MB/s, {rows / ours.seconds / 1e6:.2f} M rows/s, "
        f"SQLite {floor / 1e6:.2f} M rows/s"
    )
    report(f"{name}: import speed / its target", allowed / ours.seconds, detail, at_least=1)
