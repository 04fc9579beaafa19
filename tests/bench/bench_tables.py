"""Tables, job logs and time series, beside pandas, sqlite3 and SQLite's batched inserts."""

import time
from collections.abc import Iterator

import numpy
from harness import MEDEA, in_turns, measure, python, report
from line_formats import STORE, bench_lines, generated, remove_store

ROWS, COLUMNS = 2_000_000, 10


def numbers() -> Iterator[str]:
    random = numpy.random.default_rng(1)
    row = ",".join(["%.6f"] * COLUMNS) + "\n"
    yield ",".join(f"x{i}" for i in range(COLUMNS)) + "\n"
    for _ in range(ROWS // 10_000):
        yield row * 10_000 % tuple(random.lognormal(1, 1.5, 10_000 * COLUMNS).tolist())


def clock(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(1_700_000_000 + second))


def swf() -> Iterator[str]:
    yield "; MaxProcs: 1024\n"
    for job in range(1, 500_001):
        run, cpus = job * 7919 % 86400, 1 << job % 9
        yield (
            f"{job:7} {job * 60:9} {job * 31 % 9000:6} {run:6} {cpus:4} {run // 2:6}    -1 "
            f"{cpus:4}  86400    -1  1 {job % 400:3} {job % 40:3}  -1 {job % 4:2} -1 -1 -1\n"
        )


def sacct() -> Iterator[str]:
    yield "JobID|JobName|User|Partition|Submit|Start|Elapsed|AllocCPUS|TotalCPU|ReqMem|MaxRSS|State\n"
    for job in range(1, 200_001):
        usage = f"{clock(job * 60 + 9)}|01:{job % 60:02}:07|{1 << job % 7}|41:{job % 60:02}.250"
        yield f"{job}|solve{job % 99}|user{job % 400}|main|{clock(job * 60)}|{usage}|8G||COMPLETED\n"
        yield f"{job}.batch|batch|||{clock(job * 60 + 9)}|{usage}||{job}K|COMPLETED\n"


def sadf() -> Iterator[str]:
    yield "# hostname;interval;timestamp;CPU;%user;%nice;%system;%iowait;%steal;%idle\n"
    for line in range(200_000):
        stamp, user = clock(line // 16).replace("T", " "), line * 37 % 9000 / 100
        yield f"node01;1;{stamp} UTC;{line % 16};{user:.2f};0.00;3.25;0.50;0.00;{96.25 - user:.2f}\n"


def perf_stat() -> Iterator[str]:
    for line in range(600_000):
        event = ("cycles", "instructions", "branches")[line % 3]
        yield f"{line // 48 + 1:16.9f},CPU{line // 3 % 16},{line * 7919},,{event},1000123456,100.00,,\n"


def bench_csv() -> None:
    path = generated("numbers.csv", numbers)
    ours = measure([MEDEA, "describe", path, "--columns", "x0"])
    pandas = measure(python(f"import pandas; pandas.read_csv('{path}')"))
    detail = f"{ours.seconds:.2f} s, pandas {pandas.seconds:.2f} s"
    report("2M x 10 CSV: load time / pandas.read_csv", ours.seconds / pandas.seconds, detail, 1)
    detail = f"{ours.megabytes:.0f} MB, pandas {pandas.megabytes:.0f} MB"
    report("2M x 10 CSV: peak memory / its doubles", ours.megabytes * 2**17 / ROWS / COLUMNS, detail)

    create = f"CREATE TABLE t({','.join(f'x{i} REAL' for i in range(COLUMNS))})"
    load = f".import --csv --skip 1 {path} t"
    ours, peer = in_turns(
        lambda: measure([MEDEA, "import", path, "--db", STORE], 1, remove_store),
        lambda: measure(["sqlite3", STORE, create, load], 1, remove_store),
        rounds=3,
    )
    detail = f"{ours.seconds:.2f} s, sqlite3 {peer.seconds:.2f} s"
    report("2M x 10 CSV: import speed / sqlite3 .import", peer.seconds / ours.seconds, detail, None, 3)


bench_csv()
bench_lines("swf", swf, "jobs")
bench_lines("sacct", sacct, "jobs")
bench_lines("sadf", sadf, "samples")
bench_lines("perf-stat", perf_stat, "samples")
remove_store()
