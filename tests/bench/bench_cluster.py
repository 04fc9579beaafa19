"""k-means beside scikit-learn and faiss, its growth with the rows, and its quality."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import classes
import numpy
import pandas
from harness import MEDEA, SHARED, WORK, Measurement, helper, measure, python, report

ROWS, COLUMNS, K = 500_000, 16, 32
SEEDS = 20

SCIKIT_LEARN = """
import pandas, sklearn.cluster
points = pandas.read_csv({path!r}).to_numpy()
print(sklearn.cluster.KMeans({k}, n_init=10, random_state=0).fit(points).inertia_)
"""

# The difference between two trainings leaves out what faiss does only once.
FAISS = f"""
import faiss, numpy, time
points = numpy.random.default_rng(1).random(({ROWS}, {COLUMNS}), dtype="float32")
def train(steps):
    start = time.perf_counter()
    faiss.Kmeans({COLUMNS}, {K}, niter=steps, max_points_per_centroid={ROWS}).train(points)
    return time.perf_counter() - start
train(1)
print((train(21) - train(1)) / 20)
"""


def blobs(rows: int) -> Path:
    """K normal clusters of unequal sizes, some of which overlap."""
    path = WORK / f"blobs-{rows}.csv"
    if not path.exists():
        random = numpy.random.default_rng(1)
        centres = random.uniform(-4, 4, (K, COLUMNS))
        labels = random.choice(K, rows, p=random.dirichlet([4] * K))
        points = centres[labels] + random.normal(size=(rows, COLUMNS))
        table = pandas.DataFrame(points, columns=[f"x{i}" for i in range(COLUMNS)])
        table.to_csv(path.with_suffix(".part"), index=False, float_format="%.4f")
        path.with_suffix(".part").rename(path)
    return path


def cluster(path: Path, *options: str, repeats: int = 3) -> Measurement:
    return measure([MEDEA, "cluster", path, "--scale", "none", "--json", *options], repeats)


def summary(run: Measurement) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(run.output)["summary"]
    return values


def speed() -> None:
    path = blobs(ROWS)
    ours = cluster(path, "--k", str(K))
    peer = measure(python(SCIKIT_LEARN.format(path=str(path), k=K)), repeats=1)
    report(
        "k-means, 500,000 x 16, k = 32: times as fast as scikit-learn",
        peer.seconds / ours.seconds,
        f"{ours.seconds:.2f} s against {peer.seconds:.1f} s for ten starts",
        at_least=15,
    )
    excess = 100 * (summary(ours)["sse"] / float(peer.output) - 1)
    report("  SSE above scikit-learn's, in percent", round(excess, 6) + 0.0, at_most=0)
    report(
        "  memory over the data as doubles",
        ours.megabytes / (ROWS * COLUMNS * 8 / 2**20),
        f"{ours.megabytes:.0f} MB against {peer.megabytes:.0f} MB",
        at_most=3,
    )
    tenth = cluster(blobs(ROWS // 10), "--k", str(K))
    report("  time over that for a tenth of the rows", ours.seconds / tenth.seconds, at_most=12)


def one_iteration() -> None:
    timed = measure([helper("lloyd"), str(ROWS), str(COLUMNS), str(K)], repeats=1)
    seconds, peak = map(float, timed.output.split())
    peer = float(measure(python(FAISS), repeats=1).output)
    report(
        "one Lloyd iteration, no bounds: times as fast as faiss",
        peer / seconds,
        f"{1000 * seconds:.1f} ms in doubles against {1000 * peer:.1f} ms in floats",
    )
    rate = 3 * ROWS * COLUMNS * K / seconds  # a subtraction, a multiplication and an addition
    report(
        "  share of the peak arithmetic rate",
        rate / peak,
        f"{rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s in doubles",
    )


def chosen_k(table: numpy.ndarray, scale: str) -> int:
    path = WORK / "classes.csv"
    pandas.DataFrame(table).add_prefix("column ").to_csv(path, index=False)
    return int(summary(measure([MEDEA, "cluster", path, "--scale", scale, "--json"], 1))["k"])


def quality(folder: Path) -> None:
    sets = json.loads((folder / "expected.json").read_text())["sets"]
    worst, missed, missed_in_noise = 0.0, [], []
    for name, expected in sets.items():
        path = folder / f"{name}.csv"
        columns = ["--columns", ",".join(pandas.read_csv(path).columns.drop("label"))]
        for seed in range(SEEDS):
            options = ["--k", str(expected["true_k"]), "--seed", str(seed)]
            sse = summary(cluster(path, *columns, *options, repeats=1))["sse"]
            worst = max(worst, sse / expected["best_sse"] - 1)
        if summary(cluster(path, *columns, repeats=1))["k"] != expected["true_k"]:
            missed.append(name)
        table = pandas.read_csv(path).drop(columns="label").to_numpy()
        noise = classes.noise(numpy.random.default_rng(1), len(table), 3)
        if chosen_k(numpy.column_stack([table, noise]), "zscore") != expected["true_k"]:
            missed_in_noise.append(name)
    report(
        "reference sets: worst SSE above the best known, in percent",
        100 * worst,
        f"{len(sets)} sets, {SEEDS} seeds each",
        at_most=0.1,
    )
    for what, names in ("", missed), (", beside 3 columns of noise", missed_in_noise):
        detail = f"not {', '.join(names)}" if names else ""
        report(f"  sets whose true k is found{what}", len(sets) - len(names), detail, at_least=11)


def share_right(cases: Iterable[tuple[str, numpy.ndarray, int]], scales: list[str]) -> float:
    right = [chosen_k(table, scales[i % 2]) == k for i, (_, table, k) in enumerate(cases)]
    return 100 * sum(right) / len(right)


def unseen_tables() -> None:
    clouds = share_right(classes.clouds(unseen=True, trials=30), ["zscore", "auto"])
    report("tables without clusters that get k = 1, %", clouds, "of 240", at_least=95)
    awkward = share_right(classes.awkward_clouds(trials=30), ["zscore", "auto"])
    report("  those with zeros, steps or the heaviest tails", awkward, "of 240", at_least=95)
    mixtures = share_right(classes.mixtures(unseen=True, trials=45), ["none", "zscore"])
    report("mixtures that get their true k, %", mixtures, "of 180")


speed()
one_iteration()
unseen_tables()
if (SHARED / "reference/clustering").exists():
    quality(SHARED / "reference/clustering")
