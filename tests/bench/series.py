"""Series whose changes are known. Every second generator and real series was kept unseen while the
method was designed."""

import json
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from statistics import mean
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

Noise = Callable[[Generator, int], np.ndarray]
Kind = TypeVar("Kind")


def arma(random: Generator, count: int, ar: list[float], ma: float = 0) -> np.ndarray:
    """Of variance 1 in the long run."""
    poles = [1, *(-a for a in ar)]
    size = np.linalg.norm(lfilter([1, ma], poles, np.eye(1, 300)[0]))
    return lfilter([1, ma], poles, random.normal(size=count + 300))[300:] / size


def slowest(count: int) -> float:
    """A correlation at which the series still has about ten independent values."""
    return min(max(1 - 20 / count, 0.3), 0.95)


NOISES: dict[str, Noise] = {
    "normal": lambda r, n: r.normal(size=n),
    "uniform": lambda r, n: r.random(n),
    "lognormal": lambda r, n: r.lognormal(size=n),
    "exponential": lambda r, n: r.exponential(size=n),
    "Pareto": lambda r, n: r.pareto(1.5, n),
    "Student's t": lambda r, n: r.standard_t(2.5, n),
    "Poisson": lambda r, n: r.poisson(r.uniform(0.3, 5), n),
    "a clock's ticks": lambda r, n: np.round(r.random() + r.normal(size=n) * 0.4),
    "AR(1)": lambda r, n: arma(r, n, [r.uniform(0.2, slowest(n))]),
    "AR(2)": lambda r, n: arma(r, n, [0.6 * slowest(n), 0.3 * slowest(n)]),
    "slow AR(1)": lambda r, n: arma(r, n, [slowest(n)]),
    "MA(1)": lambda r, n: arma(r, n, [], r.uniform(-0.8, 0.9)),
    "AR(1) under jitter": lambda r, n: arma(r, n, [slowest(n)]) + r.normal(size=n),
    "AR(1) with outliers": lambda r, n: arma(r, n, [0.5]) + 8 * (r.random(n) < 0.02),
    "skewed AR(1)": lambda r, n: np.exp(arma(r, n, [min(slowest(n), 0.7)]) * 0.7),
    "squared AR(1)": lambda r, n: arma(r, n, [min(slowest(n), 0.8)]) ** 2,
    "rare events": lambda r, n: r.random(n) < 0.1,
    "two modes": lambda r, n: 5 * (r.random(n) < 0.3) + r.normal(size=n),
}

# The signal, of the positions from 0 to 1, its changes, and the noise.
PLANTED: dict[str, tuple[Callable[[np.ndarray], np.ndarray], list[float], Noise]] = {
    "step of 2": (lambda t: 2 * (t >= 0.6), [0.6], NOISES["normal"]),
    "early step of 3": (lambda t: -3 * (t >= 0.15), [0.15], NOISES["normal"]),
    "step of 4 in AR(0.5)": (lambda t: 4 * (t >= 0.4), [0.4], lambda r, n: arma(r, n, [0.5])),
    "step of 3 in AR(0.3)": (lambda t: 3 * (t >= 0.7), [0.7], lambda r, n: arma(r, n, [0.3])),
    "step of 4 in AR(0.7)": (lambda t: 4 * (t >= 0.5), [0.5], lambda r, n: arma(r, n, [0.7])),
    "step of 5 in AR(0.8)": (lambda t: 5 * (t >= 0.3), [0.3], lambda r, n: arma(r, n, [0.8])),
    "step in a long tail": (lambda t: 2 * (t >= 0.5), [0.5], NOISES["lognormal"]),
    "step among outliers": (lambda t: 3 * (t >= 0.35), [0.35], NOISES["Student's t"]),
    "up and back": (lambda t: 4 * (abs(t - 0.5) < 0.2), [0.3, 0.7], NOISES["normal"]),
    "large and small": (lambda t: 20 * (t >= 0.3) + 4 * (t >= 0.7), [0.3, 0.7], NOISES["normal"]),
    "stairs": (lambda t: 6 * np.floor(4 * t), [0.25, 0.5, 0.75], NOISES["normal"]),
    "step on a slope": (lambda t: 10 * t + 6 * (t >= 0.6), [0.6], NOISES["normal"]),
    "start of a trend": (lambda t: 40 * np.maximum(t - 0.5, 0), [0.5], NOISES["normal"]),
    "end of a trend": (lambda t: 60 * np.minimum(t, 0.4), [0.4], NOISES["normal"]),
}


def walk(random: Generator, count: int, smoothness: float = 0) -> np.ndarray:
    values = np.cumsum(arma(random, count, [smoothness]))
    return (values - values.mean()) / values.std()


def season(random: Generator, count: int) -> np.ndarray:
    period = random.choice([4, 7, 12, 12, 23.5])
    turns = 2 * np.pi * (np.arange(count) / period + random.random())
    return np.sin(turns) + random.random() * np.sin(2 * turns)


def outliers(random: Generator, count: int) -> np.ndarray:
    return random.normal(size=count) / 2 + 8 * (random.random(count) < 0.02)


def gaps(random: Generator, count: int) -> np.ndarray:
    return np.where(random.random(count) < 0.05, np.nan, walk(random, count))


# What a real series has beside its main movements; each is about 1 in size.
WIGGLES: dict[str, Noise] = {
    "jitter": NOISES["normal"],
    "a walk": walk,
    "a smooth walk": lambda r, n: walk(r, n, 0.7),
    "a walk under jitter": lambda r, n: walk(r, n) + r.normal(size=n) / 2,
    "seasons on a walk": lambda r, n: season(r, n) + walk(r, n) / 2 + r.normal(size=n) / 5,
    "growing seasons": lambda r, n: (season(r, n) + arma(r, n, [0.5]) / 3) * np.linspace(0.5, 2, n),
    "slow swings": lambda r, n: arma(r, n, [1.5, -0.6]),
    "changing variance": lambda r, n: arma(r, n, [0.5]) * np.exp(walk(r, n) / 2),
    "outliers on a walk": lambda r, n: outliers(r, n) + walk(r, n, 0.5) / 2,
    "a walk with gaps": gaps,
}

# Of the positions from 0 to 1, and two places; and at how many of those it changes.
MOVEMENTS: dict[str, tuple[Callable[[np.ndarray, float, float], np.ndarray], int]] = {
    "growth": (lambda t, a, b: np.exp(a * t), 0),
    "shift": (lambda t, a, b: 1.0 * (t >= a), 1),
    "take-off": (lambda t, a, b: np.maximum(t - a, 0), 1),
    "turn": (lambda t, a, b: -abs(t - a), 1),
    "crash in growth": (lambda t, a, b: t - 0.5 * (t >= a), 1),
    "episode": (lambda t, a, b: 1.0 * (t >= a) - 0.7 * (t >= b), 2),
    "rise and plateau": (lambda t, a, b: np.clip(t, a, b), 2),
    "boom and bust": (lambda t, a, b: np.interp(t, [0, a, b, 1], [0, 1, 0.2, 0.6]), 2),
}


def half(kinds: dict[str, Kind], unseen: bool) -> Iterator[tuple[str, Kind, Generator]]:
    for number, (name, kind) in enumerate(kinds.items()):
        if number % 2 == unseen:
            yield name, kind, np.random.default_rng(number)


def steady(unseen: bool, trials: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    for name, noise, random in half(NOISES, unseen):
        lengths = np.resize([20, 40, 80, 200, 500, 1500], trials)
        yield name, [20.0 + noise(random, length) for length in lengths]


def short_and_correlated(unseen: bool, trials: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    random = np.random.default_rng(100 + unseen)
    for count, memory in product((40, 60, 80), (0.6, 0.75, 0.85)):
        yield f"{count} at {memory}", [20 + arma(random, count, [memory]) for _ in range(trials)]


def planted(unseen: bool, trials: int) -> Iterator[tuple[str, list[np.ndarray], list[float]]]:
    for name, (signal, changes, noise), random in half(PLANTED, unseen):
        lengths = np.resize([40, 80, 200, 500], trials)
        yield name, [20 + signal(np.arange(n) / n) + noise(random, n) for n in lengths], changes


def lifelike(unseen: bool, trials: int) -> Iterator[tuple[str, list[tuple[np.ndarray, list[int]]]]]:
    """Movements that are plain to the eye, under wiggles of 2 to 12% of their range."""
    for name, wiggle, random in half(WIGGLES, unseen):
        cases = []
        for (movement, changes), _ in product(MOVEMENTS.values(), range(trials)):
            count = random.choice([16, 30, 60, 120, 250, 500, 800])
            first = random.uniform(0.2, 0.55)
            places = first, first + random.uniform(0.2, 0.3)
            signal = movement(np.arange(count) / count, *places)
            values = 5 + signal / np.ptp(signal) + random.uniform(0.02, 0.12) * wiggle(random, count)
            cases.append((values, [int(np.ceil(place * count)) for place in places[:changes]]))
        yield name, cases


def is_found(truth: list[float], found: list[int], count: int) -> bool:
    """Each change, once, to within 3 values or 2% of the series."""
    reach = max(3, count / 50)
    return len(found) == len(truth) and all(abs(a * count - b) <= reach for a, b in zip(truth, found))


def annotated(folder: Path, name: str) -> tuple[np.ndarray, list[list[int]]]:
    marks = json.loads((folder / "annotations.json").read_text())[name]
    return np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True)["value"], [*marks.values()]


def variants(values: np.ndarray, marks: list[list[int]]) -> Iterator[tuple[np.ndarray, list[list[int]]]]:
    """The series cut short, thinned out, reversed and made noisier, with its marks moved along."""
    random = np.random.default_rng(len(values))
    for _ in range(24):
        first, last = (random.uniform(0, 0.2, 2) * len(values)).astype(int)
        end = len(values) - last
        stride = max(1, (end - first) // random.choice([20, 50, 120, 1000]))
        part = values[first:end:stride]
        moved = [[-((first - m) // stride) for m in own] for own in marks]
        moved = [[m for m in own if 0 < m < len(part)] for own in moved]
        if random.random() < 0.5:
            part, moved = part[::-1], [sorted(len(part) - m for m in own) for own in moved]
        yield part + random.choice([0, 0, 0.05, 0.15]) * part.std() * random.normal(size=len(part)), moved


def matches(truth: set[int], found: set[int]) -> int:
    unused = set(found)
    for point in sorted(truth):
        near = sorted((abs(point - x), x) for x in unused if abs(point - x) <= 5)
        unused -= {x for _, x in near[:1]}
    return len(found) - len(unused)


def scores(annotations: list[list[int]], changes: list[int], count: int) -> tuple[float, float]:
    """F1 and cover, as van den Burg and Williams (2020) define them."""

    def stretches(points: set[int]) -> list[range]:
        return list(map(range, sorted(points), [*sorted(points)[1:], count]))

    def overlap(a: range, b: range) -> float:
        shared = max(min(a.stop, b.stop) - max(a.start, b.start), 0)
        return shared / (len(a) + len(b) - shared)

    found, truths = {0, *changes}, [{0, *points} for points in annotations]
    precision = matches(set().union(*truths), found) / len(found)
    recall = mean(matches(truth, found) / len(truth) for truth in truths)
    cover = mean(
        sum(len(a) * max(overlap(a, b) for b in stretches(found)) for a in stretches(truth)) / count
        for truth in truths
    )
    return 2 * precision * recall / (precision + recall), cover
