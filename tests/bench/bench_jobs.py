"""Job logs: the speed of a replay, whether models queue like their logs, and the benchmark gate.

Models are judged on the public logs, on parts of them under other loads, and on generated logs.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import MEDEA, SHARED, WORK, in_turns, measure, report
from scipy import stats

SUBMIT, RUN, PROCESSORS, LIMIT, USER = 1, 3, 4, 8, 11  # fields of SWF
KTH = SHARED / "public/swf/KTH-SP2-1996-2.1-cln.swf.gz"
SDSC = SHARED / "public/swf/SDSC-BLUE-2000-4.2-cln.swf.gz"
NASA = SHARED / "public/swf/NASA-iPSC-1993-3.1-cln.swf.gz"
SEEDS = range(1, 6)
QUEUE = 100_000

# The first `queue` jobs arrive at once, and the others as fast as the machine can take them.
BACKLOG = """BEGIN {
    print "; MaxProcs: 4096"
    for (job = 1; job <= jobs; job++) {
        run = int(1 + 2000 * rand()); width = int(1 + 1024 * rand() ^ 3)
        time += job > queue ? run * width / 4096 : 0
        printf "%d %d -1 %d %d -1 -1 -1 %d -1 1 %d -1 -1 -1 -1 -1 -1\\n",
               job, time, run, width, run * (1 + 3 * rand()), job % 500
    }
}"""


def ask(*words: str | Path) -> Any:
    done = subprocess.run([MEDEA, *words, "--json"], check=True, capture_output=True)
    return json.loads(done.stdout)


def backlog(jobs: int) -> Path:
    log = WORK / f"backlog-{jobs}.swf"
    if not log.exists():
        with log.open("w") as out:
            settings = ["-v", f"jobs={jobs}", "-v", f"queue={3 * QUEUE}"]
            subprocess.run(["awk", *settings, BACKLOG], stdout=out, check=True)
    return log


def bench_growth() -> None:
    small, large = (
        measure([MEDEA, "whatif", backlog(jobs), "--policy", "easy", "--json"], repeats=1)
        for jobs in (1_000_000, 10_000_000)
    )
    summary = json.loads(large.output)["summary"]
    seconds_per_job = 1000.5 * 256.5 / 4096
    queue = summary["mean_wait"] / seconds_per_job  # Little's law
    report("10 million jobs: mean length of the queue", queue, at_least=QUEUE)
    report(
        "time to replay them over that for a million",
        large.seconds / small.seconds,
        f"{large.seconds:.1f} s, {large.megabytes:.0f} MB",
        at_most=13,
    )


def bench_replay() -> None:
    store = WORK / "jobs.db"
    importing = [MEDEA, "import", SDSC, "--db", store]
    replay, imported = in_turns(
        lambda: measure([MEDEA, "whatif", SDSC, "--policy", "easy"], repeats=1),
        lambda: measure(importing, 1, lambda: store.unlink(missing_ok=True)),
    )
    report(
        "SDSC Blue: time to read and replay over that to import",
        replay.seconds / imported.seconds,
        f"{replay.seconds:.2f} s",
        at_most=2,
    )


def load(log: Path) -> np.ndarray:
    jobs = np.loadtxt(log, comments=";")
    return jobs[(jobs[:, RUN] > 0) & (jobs[:, PROCESSORS] > 0)]


def save(name: str, jobs: np.ndarray, processors: int, pace: float = 1) -> Path:
    jobs = jobs[np.argsort(jobs[:, SUBMIT], kind="stable")]
    jobs[:, SUBMIT] = (jobs[:, SUBMIT] - jobs[0, SUBMIT]) / pace
    log = WORK / f"{name}.swf"
    np.savetxt(log, jobs, fmt="%.0f", header=f"MaxProcs: {processors}", comments="; ")
    return log


def generated(name: str, seed: int, tail: float, wanted_load: float) -> Path:
    """Users who submit bursts of like jobs; the smaller `tail`, the larger some bursts."""
    draw, rows = np.random.default_rng(seed), []
    limits = np.array([600, 1800, 3600, 14400, 43200, 86400, np.inf])
    for user in range(1, 51):
        spell, level, size = np.sort(draw.random(2)), draw.normal(6.5, 1.3), draw.integers(8)
        for _ in range(draw.integers(1, 50)):
            count = 1 + min(int(3 * draw.pareto(tail)), 1000)
            usual = np.exp(draw.normal(level, 0.7))
            burst = -np.ones((count, 18))
            burst[:, SUBMIT] = 1e7 * draw.uniform(*spell) + np.cumsum(draw.exponential(60, count))
            burst[:, LIMIT] = min(limits[np.searchsorted(limits, 2 * usual)], 172800)
            needed = np.ceil(usual * draw.lognormal(0, 0.6, count))
            burst[:, RUN] = np.minimum(needed, burst[:, LIMIT])
            burst[:, PROCESSORS], burst[:, USER] = 2 ** max(0, size - draw.integers(2)), user
            rows.append(burst)
    jobs = np.concatenate(rows)
    own_load = (jobs[:, RUN] * jobs[:, PROCESSORS]).sum() / 256 / np.ptp(jobs[:, SUBMIT])
    return save(name, jobs, 256, wanted_load / own_load)


def logs() -> Iterator[Path]:
    yield generated("bursts-light", 1, 2, 0.4)
    yield generated("bursts-heavy", 2, 2, 0.8)
    yield generated("job-arrays", 3, 1.1, 0.6)
    if SHARED.exists():
        yield from (KTH, SDSC)
        kth, sdsc = load(KTH), load(SDSC)
        yield save("kth-start-faster", kth[2000:10000], 100, 1.2)
        yield save("kth-end-larger", kth[18000:], 140)
        yield save("sdsc-weeks", sdsc[140000:144000], 1152)
        yield save("sdsc-months-slower", sdsc[40000:60000], 1152, 0.7)
        yield save("nasa-faster", load(NASA), 128, 1.5)


def traits(log: Path) -> tuple[np.ndarray, np.ndarray]:
    """The jobs; and EASY's mean wait, that with 20% more processors, autocorrelation and users."""
    jobs = load(log)
    rows = ask("whatif", log, "--policy", "easy", "--processors", "+0%,+20%")["configurations"]
    waits = [row["mean_wait"] for row in rows if row["policy"] == "easy"]
    sizes = np.log(jobs[:, RUN])
    autocorrelation = np.corrcoef(sizes[1:], sizes[:-1])[0, 1]
    return jobs, np.array([*waits, autocorrelation, len(set(jobs[:, USER]))])


def errors_of_model(log: Path) -> list[float]:
    model, drawn = WORK / "model.json", WORK / "drawn.swf"
    ask("model", log, "-o", model)
    (real, wanted), found, distances = traits(log), [], []
    for seed in SEEDS:
        ask("synth", model, "--seed", str(seed), "-o", drawn)
        jobs, own = traits(drawn)
        found.append(own)
        pairs = [(real[:, field], jobs[:, field]) for field in (RUN, PROCESSORS, LIMIT)]
        distances.append([stats.ks_2samp(*pair, method="asymp").statistic for pair in pairs])
    mean = np.mean(found, axis=0)
    factors = np.maximum(mean[:2] / wanted[:2], wanted[:2] / mean[:2])
    distance = np.mean(distances, axis=0).max()
    return [*factors, abs(mean[2] - wanted[2]), abs(mean[3] / wanted[3] - 1), distance]


def bench_models() -> None:
    errors = {log.name.split(".")[0]: errors_of_model(log) for log in logs()}
    targets = {
        "factor in EASY's mean wait": 1.3,
        "the same with 20% more processors, which is not tuned": None,
        "error of the autocorrelation of log run time": 0.1,
        "relative error of the number of users": 0.3,
        "KS distance of run time, processors or limit": 0.02,
    }
    for index, (what, target) in enumerate(targets.items()):
        worst = max(errors, key=lambda name: errors[name][index])
        median = np.median([own[index] for own in errors.values()])
        detail = f"worst of {len(errors)}: {worst}; median {median:.3g}"
        report(f"models: {what}", errors[worst][index], detail, at_most=target)


def gate_rate(repetitions: int, slowdown: float, trials: int = 400) -> float:
    """How often 100 benchmarks with 3% of noise trip the gate, if the first is so much slower."""
    draw, tripped = np.random.default_rng(repetitions), 0
    files = WORK / "old.json", WORK / "new.json"
    for _ in range(trials):
        for file, first in zip(files, (1, slowdown)):
            times = draw.lognormal(0, 0.03, (100, repetitions))
            times[0] *= first
            results = [{"command": f"b{i}", "times": list(own)} for i, own in enumerate(times)]
            file.write_text(json.dumps({"results": results}))
        done = subprocess.run([MEDEA, "compare", *files, "--fail-above", "0"], capture_output=True)
        tripped += {0: 0, 3: 1}[done.returncode]
    return 100 * tripped / trials


def bench_gate() -> None:
    rates = {repetitions: gate_rate(repetitions, 1) for repetitions in (1, 3, 10)}
    report(
        "gate: % of trials that 100 unchanged benchmarks trip",
        max(rates.values()),
        f"by repetitions: {rates}",
        at_most=5,
    )
    report("gate: % that one tripped by being 10% slower, at 10 runs", gate_rate(10, 1.1, 100))


if __name__ == "__main__":
    if SHARED.exists():
        bench_replay()
    bench_growth()
    bench_models()
    bench_gate()
