"""Fitting distributions beside SciPy, its growth with the rows, and the fidelity of models."""

import json
import subprocess
from pathlib import Path

import numpy as np
from harness import MEDEA, SHARED, WORK, Measurement, measure, python, report
from scipy import stats

FAMILIES = "exponential,gamma,weibull,lognormal,loglogistic"
SCIPY = """
import pandas
from scipy import stats
x = pandas.read_csv({path!r})["x"].to_numpy()
for family in stats.expon, stats.gamma, stats.weibull_min, stats.lognorm, stats.fisk:
    print(family.logpdf(x, *family.fit(x, floc=0)).sum())
"""


def sample(rows: int) -> Path:
    path = WORK / f"fit-{rows}.csv"
    if not path.exists():
        values = np.random.default_rng(1).weibull(0.8, rows) * 300
        path.write_text("x\n" + "".join(f"{value:.9g}\n" for value in values.tolist()))
    return path


def fit(rows: int) -> Measurement:
    return measure([MEDEA, "fit", sample(rows), "--family", FAMILIES, "--json"])


def bench_speed() -> None:
    ours, larger = fit(1_000_000), fit(10_000_000)
    peer = measure(python(SCIPY.format(path=str(sample(1_000_000)))), repeats=1)
    report(
        "five families on 1M values: times as fast as SciPy",
        peer.seconds / ours.seconds,
        f"{ours.seconds:.2f} s against {peer.seconds:.1f} s",
        at_least=10,
    )
    logliks = {row["family"]: row["loglik"] for row in json.loads(ours.output)["fits"]}
    pairs = zip(FAMILIES.split(","), peer.output.split())
    shortfall = max(float(theirs) - logliks[family] for family, theirs in pairs)
    report("  the most by which SciPy's log-likelihood is higher", shortfall, at_most=0.01)
    report(
        "fit: time for ten times the rows",
        larger.seconds / ours.seconds,
        f"{larger.seconds:.2f} s for 10M",
        at_most=12,
    )
    report(
        "fit: memory over the data as doubles, 10M values",
        larger.megabytes / (8e7 / 2**20),
        f"{larger.megabytes:.0f} MB",
        at_most=3,
    )
    everything = measure([MEDEA, "fit", sample(1_000_000)])
    report("all families and mixtures on 1M values: seconds", everything.seconds)


def run_times_and_processors(log: Path) -> np.ndarray:
    jobs = np.loadtxt(log, comments=";", usecols=(3, 4), encoding="latin-1")
    return jobs[(jobs >= 0).all(axis=1)]


def bench_model(log: Path) -> None:
    model, drawn = WORK / "model.json", WORK / "drawn.swf"
    made = measure([MEDEA, "model", log, "-o", model], repeats=1)
    subprocess.run([MEDEA, "synth", model, "-o", drawn], check=True, capture_output=True)
    real, synthetic = run_times_and_processors(log), run_times_and_processors(drawn)
    name = log.name.split("-")[0]
    for index, column in enumerate(("run time", "processors")):
        distance = stats.ks_2samp(real[:, index], synthetic[:, index], method="asymp").statistic
        report(f"model of {name}: KS distance of {column}", distance, at_most=0.05)
    report(
        f"model of {name}: error of their rank correlation",
        abs(stats.spearmanr(real)[0] - stats.spearmanr(synthetic)[0]),
        f"{model.stat().st_size / 1024:.0f} KiB, made in {made.seconds:.2f} s",
        at_most=0.1,
    )


bench_speed()
for real_log in sorted(SHARED.glob("public/swf/*.swf*")):
    bench_model(real_log)
