"""Comparing many stored runs, and how often the gate trips on generated ones."""

import random
import shutil
import subprocess

from harness import MEDEA, WORK, made_trace, measure, report

TRIALS = 200
REPETITIONS = 5
NOISE = 0.03
ALLOWED = 5


def many_runs() -> None:
    store = WORK / "compare.db"
    store.unlink(missing_ok=True)
    trace = made_trace(50_000, 8)
    script = "".join(f"import {trace} --run run{i}\n" for i in range(100))
    subprocess.run([MEDEA, "--db", store], input=script, text=True, check=True, capture_output=True)
    few, all_ = (
        measure([MEDEA, "compare", "--db", store, "--json", *(f"run{i}" for i in range(count))], 5)
        for count in (10, 100)
    )
    detail = f"{all_.seconds:.3f} s and {few.seconds:.3f} s"
    report("compare 100 stored runs / 10", all_.seconds / few.seconds, detail, at_most=15)


def trip_rate(slowdown: float, generator: random.Random) -> float:
    folder = WORK / "gate"
    trips = 0
    for _ in range(TRIALS):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for side, factor in (("main", 1.0), ("branch", 1 + slowdown)):
            for i in range(REPETITIONS):
                microseconds = 1e6 * factor * generator.lognormvariate(0, NOISE)
                event = f'[{{"name":"solve","ph":"X","ts":0,"dur":{microseconds},"pid":1,"tid":1}}]'
                (folder / f"{side}-{i}.json").write_text(event)
        command = [MEDEA, "compare", "main-*", "branch-*", "--fail-above", str(ALLOWED)]
        status = subprocess.run(command, cwd=folder, capture_output=True).returncode
        assert status in (0, 3)
        trips += status == 3
    return 100 * trips / TRIALS


many_runs()
seeded = random.Random(1)
setting = f"{TRIALS} trials, {REPETITIONS} runs a side, {NOISE:.0%} noise, gate at {ALLOWED}%"
report("gate trips on noise alone (%)", trip_rate(0, seeded), setting)
report("gate trips on a 10% slowdown (%)", trip_rate(0.1, seeded), setting)
report("gate trips on a 20% slowdown (%)", trip_rate(0.2, seeded), setting)
