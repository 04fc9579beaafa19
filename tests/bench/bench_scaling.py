"""Scaling models: errors and coverage at sizes that they never saw, and their speed."""

import itertools
import json
import math
import random
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from typing import Any

from costs import SEEN, SEEN_PAIRS, UNSEEN, UNSEEN_PAIRS, costs
from harness import MEDEA, SHARED, WORK, measure, report

STORE = WORK / "scaling.db"
SIZES, TARGET, REPETITIONS = (4, 8, 16, 32, 64), 256, 5
# p^i log2(p)^j as (i, j)
TERMS = ((0, 1), (0, 2), (0.5, 0), (0.5, 1), (1, 0), (1, 1), (1.5, 0), (2, 0), (2, 1), (3, 0))

Row = dict[str, Any]


def medea(*arguments: str | Path) -> Row:
    command = [MEDEA, *arguments, "--db", STORE, "--json"]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def remove_store() -> None:
    STORE.unlink(missing_ok=True)


def one_term(number: int, constant: float, factor: float) -> Callable[[int], float]:
    power, logs = TERMS[number % len(TERMS)]
    return lambda p: constant + factor * math.pow(p, power) * math.log2(p) ** logs


def synthetic(count: int, noise: float) -> tuple[Path, list[float]]:
    draw = random.Random(count + round(100 * noise))
    functions = [one_term(i, draw.uniform(1, 100), draw.uniform(1, 100)) for i in range(count)]
    return measured_file(functions, noise, draw)


def measured_file(
    functions: list[Callable[..., float]], noise: float, draw: random.Random, names: str = "p"
) -> tuple[Path, list[float]]:
    """A file of the functions with uniform noise, and their true values at the target."""
    points = list(itertools.product(SIZES, repeat=len(names)))
    lines = [f"PARAMETER {name}" for name in names]
    lines += ["POINTS " + " ".join(f"({' '.join(map(str, at))})" for at in points), "METRIC time"]
    for number, function in enumerate(functions):
        lines.append(f"REGION {number}")
        for at in points:
            values = (function(*at) * (1 + draw.uniform(-noise, noise)) for _ in range(REPETITIONS))
            lines.append("DATA " + " ".join(f"{value:.9g}" for value in values))
    path = WORK / "synthetic.txt"
    path.write_text("\n".join(lines) + "\n")
    return path, [function(*[TARGET] * len(names)) for function in functions]


def predicted(path: Path, truths: list[float], names: str = "p") -> list[tuple[Row, float]]:
    at = ",".join(f"{name}={TARGET}" for name in names)
    return [(row, truths[int(row["region"])]) for row in medea("scaling", path, "--at", at)["predictions"]]


def judge(pairs: list[tuple[Row, float]]) -> tuple[list[float], float]:
    """Each prediction's error, and the share of true values inside the intervals, in percent."""
    errors = [100 * abs(row["value"] / truth - 1) for row, truth in pairs]
    return errors, 100 * mean(row["low"] <= truth <= row["high"] for row, truth in pairs)


def width(pairs: list[tuple[Row, float]]) -> str:
    share = median((row["high"] - row["low"]) / truth for row, truth in pairs)
    return f"median width {share:.1%}"


def bench_without_formula(kind: str, shapes: dict[str, Any], names: str, noise: float) -> None:
    pairs = predicted(*measured_file(list(costs(shapes, 40)), noise, random.Random(1), names), names)
    errors, coverage = judge(pairs)
    detail = f"median error {median(errors):.1f}%, {width(pairs)}"
    report(f"{kind}, {noise:.1%} noise: inside the interval, %", coverage, detail, at_least=80)


def bench_synthetic(noise: float, limit: float) -> None:
    pairs = predicted(*synthetic(2000, noise))
    errors, coverage = judge(pairs)
    report(f"{noise:.0%} noise: mean error at 4 times the largest p, %", mean(errors), "", limit)
    report(f"{noise:.0%} noise: true values inside the interval, %", coverage, width(pairs), at_least=85)
    report(f"{noise:.0%} noise: the same", coverage, at_most=95)


def bench_held_out(name: str, parameter: str, other: str, column: str) -> None:
    """Predicts each stored run at the parameter's largest value from the smaller ones."""
    measured = medea(
        "sql",
        f"SELECT a.number AS held, b.number AS other, callpath, avg({column}) AS value FROM profile "
        f"JOIN run_parameters a USING (run) JOIN run_parameters b USING (run) WHERE metric = 'time' "
        f"AND a.name = '{parameter}' AND b.name = '{other}' GROUP BY 1, 2, 3",
    )["rows"]
    largest = max(row["held"] for row in measured)
    paths, totals = [], []
    for level in sorted({row["other"] for row in measured}):
        at, where = f"{parameter}={largest},{other}={level}", f"{parameter} < {largest}"
        result = medea("scaling", "*", "--metric", "time", "--where", where, "--at", at)
        run = [row for row in measured if (row["held"], row["other"]) == (largest, level)]
        truths = {row["callpath"]: row["value"] for row in run if row["value"] > 0}
        paths += [(row, truths[row["callpath"]]) for row in result["predictions"] if row["callpath"] in truths]
        totals += [(row, sum(truths.values())) for row in result["totals"]]
    for what, pairs, average in (("whole program, mean", totals, mean), ("call paths, median", paths, median)):
        if pairs:
            errors, coverage = judge(pairs)
            detail = f"{coverage:.0f}% of {len(pairs)} inside the interval, {width(pairs)}"
            report(f"{name} without {parameter}={largest:g}: {what} error, %", average(errors), detail)


def bench_real(path: Path, first: str, second: str, column: str) -> None:
    """`column` is the one of the profile that has the values which the file states."""
    if not path.exists():
        print(f"{path.name} is not there; skipped")
        return
    remove_store()
    medea("import", path)
    bench_held_out(path.stem, first, second, column)
    bench_held_out(path.stem, second, first, column)


def bench_speed() -> None:
    path, _ = synthetic(10_000, 0.05)
    imported = measure([MEDEA, "import", path, "--db", STORE], before=remove_store)
    modelled = measure([MEDEA, "scaling", "*", "--at", f"p={TARGET}", "--db", STORE, "--json"])
    detail = f"{modelled.seconds:.2f} s, import {imported.seconds:.2f} s"
    report("10,000 series: modelling time / import time", modelled.seconds / imported.seconds, detail, 10)


remove_store()
for level_of_noise, most_error in ((0.02, 0.7), (0.05, 2.2), (0.1, 4.5)):
    bench_synthetic(level_of_noise, most_error)
for level_of_noise in 0.005, 0.02, 0.05:
    bench_without_formula("seen costs", SEEN, "p", level_of_noise)
    bench_without_formula("seen costs of two parameters", SEEN_PAIRS, "pn", level_of_noise)
    bench_without_formula("unseen costs", UNSEEN, "p", level_of_noise)
    bench_without_formula("unseen costs of two parameters", UNSEEN_PAIRS, "pn", level_of_noise)
bench_real(SHARED / "public/cube/lulesh-scaling", "p", "size", "exclusive")
bench_real(SHARED / "public/extrap/relearn_data.txt", "p", "n", "inclusive")
bench_speed()
remove_store()
