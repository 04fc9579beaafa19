"""`dynamics`: its score on annotated series, its false alarms, what it finds, and its speed."""

import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from harness import MEDEA, SHARED, WORK, made_trace, measure, report
from series import annotated, arma, is_found, lifelike, planted, scores, short_and_correlated, steady, variants

random = np.random.default_rng(1)


def dynamics(source: Path, *options: str) -> dict[str, Any]:
    command = [MEDEA, "dynamics", source, "--json", "--quiet", "--threads", "1", *options]
    return json.loads(subprocess.run(command, check=True, capture_output=True, cwd=WORK).stdout)


def written(name: str, values: np.ndarray) -> Path:
    """A CSV file with a column for each row of `values`."""
    columns = np.atleast_2d(values)
    header = ",".join(f"x{i}" for i in range(len(columns)))
    np.savetxt(WORK / f"{name}.csv", columns.T, "%.6g", ",", header=header, comments="")
    return WORK / f"{name}.csv"


def answers(inputs: list[np.ndarray]) -> list[dict[str, Any]]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(dynamics, [written(f"series-{i}", x) for i, x in enumerate(inputs)]))


def score_turing_series(folder: Path) -> None:
    expected = json.loads((folder / "expected.json").read_text())
    annotations = json.loads((folder / "annotations.json").read_text())

    def score(name: str, changes: list[int]) -> tuple[float, float]:
        count = len((folder / f"{name}.csv").read_text().splitlines()) - 1
        return scores(list(annotations[name].values()), changes, count)

    for check in expected["scorer_checks"]:
        wanted = check["f1"], check["cover"]
        assert np.allclose(score(check["series"], check["predicted"]), wanted)
    names = expected["real_series"]
    found = [dynamics(folder / f"{name}.csv", "--columns", "value")["changes"] for name in names]
    f1, cover = np.mean([score(n, [c["index"] for c in f]) for n, f in zip(names, found)], axis=0)
    published = expected["published_default_scores_on_real_series"].values()
    for what, key, value, target in ("F1", "f1", f1, 0.73), ("cover", "cover", cover, 0.68):
        best = f"best published default {max(method[key] for method in published)}"
        report(f"{what} on {len(names)} real Turing series", value, best, at_least=target)


def normal(count: int) -> np.ndarray:
    return random.normal(size=count)


def changes_in(inputs: list[np.ndarray]) -> list[list[int]]:
    return [[change["index"] for change in answer["changes"]] for answer in answers(inputs)]


def score_variants(folder: Path) -> None:
    names = json.loads((folder / "expected.json").read_text())["real_series"][1::2]
    cases = [case for name in names for case in variants(*annotated(folder, name))]
    found = changes_in([values for values, _ in cases])
    f1, cover = np.mean([scores(m, f, len(x)) for (x, m), f in zip(cases, found)], axis=0)
    report(f"F1 on {len(cases)} variants of {len(names)} of them", f1, f"cover {cover:.3f}")


def score_lifelike_series() -> None:
    cases = [case for _, some in lifelike(True, 14) for case in some]
    found = changes_in([values for values, _ in cases])
    f1, cover = np.mean([scores([m], f, len(x)) for (x, m), f in zip(cases, found)], axis=0)
    report(f"F1 on {len(cases)} lifelike series", f1, f"cover {cover:.3f}")


def count_false_alarms() -> None:
    shares = {name: 100 * mean(map(bool, changes_in(cases))) for name, cases in steady(True, 120)}
    detail = f"the worst kind {max(shares.values()):.1f}"
    report("steady series with a change, %", mean(shares.values()), detail, at_most=5)
    shares = {name: 100 * mean(map(bool, changes_in(x))) for name, x in short_and_correlated(True, 400)}
    worst = max(shares, key=shares.__getitem__)
    detail = f"{worst}; mean {mean(shares.values()):.1f}"
    report("the same of short correlated ones, at worst", shares[worst], detail, at_most=8)
    draw = np.random.default_rng(7)
    for count in (40, 80):
        logs = [draw.uniform(0.5, 1.5) * arma(draw, count, [draw.uniform(0.4, 0.85)]) for _ in range(400)]
        share = mean(map(bool, changes_in([np.exp(values) for values in logs])))
        report(f"  of lognormal ones of {count} values", 100 * share, "of 400", at_most=8)
    found = answers([np.exp(normal(300 * 200).reshape(300, 200) / 2) for _ in range(40)])
    share = mean(bool(answer["changes"]) for answer in found)
    report("sets of 300 steady series with any change, %", 100 * share, "of 40", at_most=5)


def find_changes() -> None:
    hits = [
        is_found(truth, found, len(values))
        for _, cases, truth in planted(True, 80)
        for values, found in zip(cases, changes_in(cases))
    ]
    report("series whose planted changes are all found, once, %", 100 * mean(hits))


def find_planted() -> None:
    t = np.arange(500)
    kinds: dict[str, tuple[np.ndarray, str, Callable[[dict[str, Any]], bool]]] = {
        "step of 4 sd, to within 1": (4 * (t >= 313), "step", lambda p: abs(p["from"] - 313) <= 1),
        "trend of 3 sd": (3 * t / 500, "trend", lambda p: p["direction"] == "up"),
        "peak of 10 sd": (10 * (t == 200), "peak", lambda p: p["from"] <= 200 <= p["to"]),
        "wave of 1 sd": (np.sin(t / 6), "periodic", lambda p: abs(p["period"] - 12 * np.pi) < 1),
        "spike of 5 sd every 20": (5 * (t % 20 == 0), "periodic", lambda p: p["period"] == 20),
    }
    for name, (signal, kind, is_right) in kinds.items():
        found = answers([signal + normal(len(t)) for _ in range(100)])
        tables = [answer["properties"] for answer in found]
        hits = sum(any(p["property"] == kind and is_right(p) for p in table) for table in tables)
        report(f"planted {name}: found, %", hits, "of 100", at_least=95)


def time_against_describe(what: str, source: Path, *options: str) -> None:
    floor = measure([MEDEA, "describe", source, *options])
    ours = measure([MEDEA, "dynamics", source])
    detail = f"{ours.seconds:.2f} s, {floor.seconds:.2f} s, {ours.megabytes:.0f} MB"
    report(f"{what} / describe", ours.seconds / floor.seconds, detail, at_most=10)


def time_long_series() -> None:
    t = np.arange(1_000_000)
    eventful = 100 + normal(len(t)) + 5 * (t >= 600_000) + t / 300_000 + 10 * (t % 20 == 0)
    time_against_describe("a million steady values", written("steady", 100 + normal(len(t))))
    time_against_describe("a million with a step, trend and period", written("eventful", eventful))
    time_against_describe("a million of a random walk", written("walk", np.cumsum(normal(len(t)))))
    time_against_describe("a trace of 3 M events", made_trace(3_000_000, 64), "--from", "visit")


def recording(iterations: int) -> Path:
    """A dynamic profile of one region, which takes 60% longer after 60% of the iterations."""
    path = WORK / f"profile-{iterations}.bursts"
    times = 1e6 * (1 + 0.6 * (np.arange(iterations) >= 0.6 * iterations) + normal(iterations) / 20)
    with path.open("w") as file:
        file.write("medea-profile\t1\nlocation\t0\t0\trank 0\tnode\n")
        file.write("region\tstep\tuser\tfunction\t\t0\npath\t-1\t0\n")
        for i, nanoseconds in enumerate(times.astype(int).tolist()):
            file.write(f"iteration\t0\t{i}\n0\t1\t{nanoseconds}\n" + "burst\n" * (i % 250 == 249))
        file.write("burst\nend\n")
    return path


def follow_long_runs() -> None:
    short, long = (
        measure([MEDEA, "dynamics", recording(count), "--follow", "--json"], repeats=1)
        for count in (10_000, 1_000_000)
    )
    changes = {change["index"] for change in json.loads(long.output)["changes"]}
    report(
        "--follow's memory, a million iterations / ten thousand",
        long.megabytes / short.megabytes,
        f"{long.megabytes:.0f} MB, {long.seconds:.1f} s",
        at_most=1.2,
    )
    report("its false changes in that million", len(changes - {600_000}), at_most=0)


if (SHARED / "reference/changepoint").exists():
    score_turing_series(SHARED / "reference/changepoint")
    score_variants(SHARED / "reference/changepoint")
score_lifelike_series()
count_false_alarms()
find_changes()
find_planted()
time_long_series()
follow_long_runs()
