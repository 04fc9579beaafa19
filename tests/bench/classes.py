"""Tables whose number of clusters is known. Every second generator was kept unseen while the choice
of k was designed."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy import stats

Cloud = Callable[[Generator, int, int], np.ndarray]


def correlated(random: Generator, rows: int, columns: int) -> np.ndarray:
    mixing = random.normal(size=(columns + 1, columns))
    return random.normal(size=(rows, columns + 1)) @ (mixing / np.linalg.norm(mixing, axis=0))


def rotated(random: Generator, values: np.ndarray) -> np.ndarray:
    return values @ np.linalg.qr(random.normal(size=(values.shape[1],) * 2))[0]


def mixed(random: Generator, rows: int, columns: int) -> np.ndarray:
    families = [stats.lognorm(1), stats.uniform(), stats.gamma(2), stats.poisson(4), stats.norm()]
    shares = stats.norm.cdf(correlated(random, rows, columns))
    return np.column_stack([families[random.integers(5)].ppf(column) for column in shares.T])


CLOUDS: dict[str, Cloud] = {
    "lognormal": lambda r, n, d: r.lognormal(0, 1, (n, d)),
    "wide lognormal": lambda r, n, d: r.lognormal(0, r.uniform(0.5, 2.5, d), (n, d)),
    "correlated normal": correlated,
    "correlated lognormal": lambda r, n, d: np.exp(correlated(r, n, d)),
    "uniform": lambda r, n, d: r.random((n, d)),
    "rotated box": lambda r, n, d: rotated(r, r.random((n, d)) * r.uniform(1, 4, d)),
    "Pareto": lambda r, n, d: r.pareto(1.5, (n, d)),
    "Weibull": lambda r, n, d: r.weibull(0.6, (n, d)),
    "Poisson": lambda r, n, d: r.poisson(r.uniform(0.5, 8, d), (n, d)),
    "rounded exponential": lambda r, n, d: np.round(r.exponential(0.05, (n, d)), 2),
    "multivariate t": lambda r, n, d: correlated(r, n, d) / np.sqrt(r.chisquare(3, (n, 1))),
    "sums of gammas": lambda r, n, d: np.cumsum(r.gamma(1, 1, (n, d)), axis=1),
    "one size factor": lambda r, n, d: r.lognormal(0, 1, (n, 1)) * r.lognormal(0, 0.2, (n, d)),
    "mixed families": mixed,
    "shares": lambda r, n, d: r.dirichlet([1.5] * (d + 1), n),
    "Laplace": lambda r, n, d: r.laplace(size=(n, d)),
}

# Many equal values, and the heaviest tails. These were written after the design.
AWKWARD: dict[str, Cloud] = {
    "gamma with zeros": lambda r, n, d: r.gamma(1.2, 50, (n, d)) * (r.random((n, d)) < r.uniform(0.3, 0.9)),
    "waits of a queue": lambda r, n, d: np.maximum(np.exp(correlated(r, n, d)) - 1, 0),
    "counts with zeros": lambda r, n, d: r.geometric(0.1, (n, d)) * (r.random((n, d)) < 0.5),
    "rounded up to powers of two": lambda r, n, d: 2 ** np.ceil(4 + 1.5 * correlated(r, n, d)),
    "disk blocks": lambda r, n, d: 512 * r.geometric(0.15, (n, d)),
    "ratings": lambda r, n, d: r.binomial(4, 0.7, (n, d)),
    "log-logistic": lambda r, n, d: np.exp(r.logistic(0, 0.8, (n, d))),
    "t of 1.5 degrees": lambda r, n, d: r.standard_t(1.5, (n, d)),
}

# The spread of one cluster, about 1 in size.
SHAPES: dict[str, Cloud] = {
    "round": lambda r, n, d: r.normal(size=(n, d)),
    "of unequal spread": lambda r, n, d: r.normal(size=(n, d)) * r.uniform(0.3, 1.2),
    "stretched": lambda r, n, d: rotated(r, r.normal(size=(n, d)) * r.uniform(0.4, 1.4, d)),
    "boxes": lambda r, n, d: r.uniform(-1.7, 1.7, (n, d)),
    "long-tailed": lambda r, n, d: r.standard_t(4, (n, d)) / 1.4,
    "skewed": lambda r, n, d: r.gamma(3, 0.58, (n, d)),
    "tight": lambda r, n, d: r.normal(size=(n, d)) * 0.05,
    "in whole numbers": lambda r, n, d: r.normal(size=(n, d)),
}


def half(generators: dict[str, Cloud], unseen: bool) -> Iterator[tuple[str, Cloud, Generator]]:
    for number, (name, generator) in enumerate(generators.items()):
        if number % 2 == unseen:
            yield name, generator, np.random.default_rng(100 + number)


def sized(name: str, cloud: Cloud, random: Generator, trials: int) -> Iterator[tuple[str, np.ndarray, int]]:
    for _ in range(trials):
        rows = random.choice([12, 30, 100, 300, 1000, 2000])
        yield name, cloud(random, rows, random.choice([1, 2, 2, 3, 5, 8, 20])), 1


def clouds(unseen: bool, trials: int) -> Iterator[tuple[str, np.ndarray, int]]:
    for name, cloud, random in half(CLOUDS, unseen):
        yield from sized(name, cloud, random, trials)


def awkward_clouds(trials: int) -> Iterator[tuple[str, np.ndarray, int]]:
    for number, (name, cloud) in enumerate(AWKWARD.items()):
        yield from sized(name, cloud, np.random.default_rng(200 + number), trials)


def mixtures(unseen: bool, trials: int) -> Iterator[tuple[str, np.ndarray, int]]:
    """The nearest two centres are 5 to 10 spreads apart. Every third table has columns of noise."""
    for name, shape, random in half(SHAPES, unseen):
        for trial in range(trials):
            k, columns = random.choice([2, 2, 3, 3, 4, 5, 7, 12]), random.choice([1, 2, 2, 3, 5, 12])
            centres = max(
                (random.normal(size=(k, columns)) for _ in range(20)),
                key=lambda centres: nearest(centres) / centres.std(),
            )
            centres *= random.uniform(5, 10) / nearest(centres)
            sizes = random.choice([20, 60, 200]) * random.uniform(0.5, 2, k)
            table = np.vstack([c + shape(random, int(n), columns) for c, n in zip(centres, sizes)])
            if trial % 3 == 2:
                table = np.column_stack([table, noise(random, len(table), 3) * table.std()])
            yield name, np.round(table) if name == "in whole numbers" else table, k


def nearest(centres: np.ndarray) -> float:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float(distances[distances > 0].min())


def noise(random: Generator, rows: int, columns: int) -> np.ndarray:
    draws = [random.normal, random.uniform, random.lognormal]
    return np.column_stack([draws[column % 3](0, 1, rows) for column in range(columns)])
