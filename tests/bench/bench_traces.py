"""The speed and memory of importing Chrome, Paraver, Paje and PICL traces."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import MEDEA, ROOT, WORK, Measurement, measure, python, report

RANKS = 16
STORE = WORK / "traces.db"
Maker = Callable[[], Iterator[str]]


def chrome() -> Iterator[str]:
    """Like PyTorch's profiler: an operator, the launch inside it, and the kernel on a stream."""
    yield '{"traceEvents": [\n{"ph": "M", "name": "process_name", "pid": 7, "args": {"name": "train"}}'
    for step, now in ticks(1_700_000_000_000_000):
        for category, name, pid, tid, delay, length in (
            ("cpu_op", f"aten::op_{step % 97}", 7, 7, 0, 60),
            ("cuda_runtime", "cudaLaunchKernel", 7, 7, 5, 20),
            ("kernel", f"elementwise_kernel_{step % 31}", 0, 3, 30, 70),
        ):
            yield (
                f',\n{{"ph": "X", "cat": "{category}", "name": "{name}", "pid": {pid}, '
                f'"tid": {tid}, "ts": {now + delay}.{step % 1000:03}, "dur": {length}.25, '
                f'"args": {{"External id": {step}, "correlation": {step + 9}}}}}'
            )


def paraver() -> Iterator[str]:
    """Like Extrae: a ring of exchanges, with states and two counters."""
    yield f"#Paraver (01/02/2024 at 10:00):0_ns:0:1:{RANKS}({','.join(['1:1'] * RANKS)})\n"
    for _, now in ticks(1_000_000_000):
        counters = f"42000050:{now % 99991}:42000059:{now % 79999}"
        for task in range(1, RANKS + 1):
            me, peer = f"{task}:1:{task}:1", f"1:1:{task % RANKS + 1}:1"
            yield (
                f"1:{me}:{now}:{now + 50}:16\n2:{me}:{now}:50000001:41:{counters}\n"
                f"3:{me}:{now}:{now}:{peer}:{now}:{now + 45}:4096:0\n"
                f"1:{me}:{now + 50}:{now + 100}:1\n2:{me}:{now + 50}:50000001:0:{counters}\n"
            )


def paje() -> Iterator[str]:
    seed = (ROOT / "tests/fuzz/inputs/paje.seed").read_text().splitlines(keepends=True)
    yield from (line for line in seed if line.startswith("%"))
    yield from (f"2 0 r{rank} P 0 rank-{rank}\n" for rank in range(RANKS))
    for step, now in ticks(0):
        for rank in range(RANKS):
            key = f"{rank}_{step}"
            yield (
                f"3 {now / 1e6:.6f} S r{rank} MPI_Sendrecv\n6 {now / 1e6:.6f} L r{rank} {key} 4096\n"
                f"7 {(now + 45) / 1e6:.6f} L r{(rank + 1) % RANKS} {key}\n"
                f"4 {(now + 50) / 1e6:.6f} S r{rank}\n"
            )


def picl() -> Iterator[str]:
    for _, now in ticks(0):
        t = [f"{(now + delay) / 1e6:.6f}" for delay in (0, 10, 20, 50)]
        for rank in range(RANKS):
            yield (
                f"-3 -21 {t[0]} {rank} 0 4 2 4096 1 {(rank + 1) % RANKS} 0\n-4 -21 {t[1]} {rank} 0 0\n"
                f"-3 -52 {t[2]} {rank} 0 1 2 1\n"
                f"-4 -52 {t[3]} {rank} 0 4 2 4096 1 {(rank - 1) % RANKS} 0\n"
            )


def ticks(now: int) -> Iterator[tuple[int, int]]:
    """Numbered steps, 101 to 150 apart."""
    generator = random.Random(1)
    for step in range(10**12):
        yield step, now
        now += generator.randint(101, 150)


def made(name: str, maker: Maker, megabytes: int, ending: str = "") -> Path:
    path = WORK / name
    if not path.exists():
        draft, size = path.with_suffix(".part"), 0
        with draft.open("w") as file:
            for piece in maker():
                size += file.write(piece)
                if size >= megabytes * 10**6:
                    break
            file.write(ending)
        draft.rename(path)
    return path


def imported(path: Path, repeats: int = 3) -> Measurement:
    command = [MEDEA, "import", path, "--db", STORE]
    return measure(command, repeats, before=lambda: STORE.unlink(missing_ok=True))


def insert_rate() -> float:
    """Rows a second that SQLite takes in statements of 100, with no binding to pay for."""
    rows = ",".join(f"({i}, {i * 1000}, {i % 7}, {i % 13})" for i in range(100))
    with sqlite3.connect(":memory:") as store:
        store.execute("CREATE TABLE t (a, b, c, d)")
        start = time.perf_counter()
        store.executemany(f"INSERT INTO t VALUES {rows}", [()] * 10_000)
        return 1e6 / (time.perf_counter() - start)


def main() -> None:
    path = made("chrome-100.json", chrome, 100, "\n]}\n")
    ours = imported(path)
    theirs = measure(python(f"import json; json.load(open({str(path)!r}))"))
    detail = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s"
    report("Chrome, 100 MB: speed over json.load", theirs.seconds / ours.seconds, detail, at_least=1.5)

    huge = made("chrome-1000.json", chrome, 1000, "\n]}\n")
    ours = imported(huge, repeats=1)
    huge.unlink()
    report("Chrome, 1 GB: peak MB", ours.megabytes, f"{ours.seconds:.1f} s", at_most=500)

    floor = insert_rate() / 2
    for name, maker in (("ring.prv", paraver), ("ring.paje", paje), ("ring.trf", picl)):
        path = made(name, maker, 100)
        lines = path.read_bytes().count(b"\n")
        ours = imported(path)
        target = min(50, floor * 100 / lines)
        detail = f"{lines / ours.seconds / 1e6:.1f} M lines/s, {ours.megabytes:.0f} MB"
        report(f"{maker.__name__}, 100 MB: MB/s", 100 / ours.seconds, detail, at_least=round(target))


if __name__ == "__main__":
    main()
