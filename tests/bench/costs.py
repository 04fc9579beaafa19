"""Costs that no formula of `scaling` has. The interval was designed on the seen ones and on the real
series. The unseen ones were first run after that."""

import math
import random
from collections.abc import Callable, Iterator

# Of p, which is measured from 1 to 16 here and predicted at 64, and two numbers from 0 to 1.
Shape = Callable[[float, float, float], float]
PairShape = Callable[[float, float, float, float], float]

SEEN: dict[str, Shape] = {
    "any power": lambda p, a, b: 3 * b + p ** (0.2 + 2.5 * a),
    "two odd powers": lambda p, a, b: p ** (0.3 + a) + 0.2 * b * p ** (1.4 + a),
    "saturation": lambda p, a, b: b + 10 * p / (p + 2 + 30 * a),
    "contention": lambda p, a, b: (1 + 0.1 * a * p + 0.002 * b * p * p) / p,
    "p / log p": lambda p, a, b: b + p ** (1 + a) / math.log(2 + p),
    "log log": lambda p, a, b: 3 * b + p ** round(2 * a) * math.log(math.log(4 + 4 * p)),
    "out of the cache": lambda p, a, b: p * (1 + b / (1 + ((2 + 14 * a) / p) ** 2)),
    "a queue": lambda p, a, b: b + p / (1 - p / (100 + 400 * a)),
    "three terms": lambda p, a, b: 20 / p + a * math.log2(2 * p) + 0.1 * b * p,
    "a soft maximum": lambda p, a, b: math.hypot(1 + 10 * a, p ** (0.5 + b)),
    "stretched exponential": lambda p, a, b: b + math.exp((0.5 + a) * p**0.3),
    "odd strong scaling": lambda p, a, b: 0.1 * b + p ** -(0.55 + 0.4 * a),
    "the slowest of many": lambda p, a, b: 1 + (0.1 + a) * math.log(4 * p) ** (0.4 + 0.3 * b),
    "a rising exponent": lambda p, a, b: p ** (0.5 + a + 0.05 * b * math.log(p)),
    "Amdahl's speedup": lambda p, a, b: 4 * p / (1 + (0.002 + 0.05 * a) * (4 * p - 1)),
    "Gunther's throughput": lambda p, a, b: p / (1 + 0.1 * a * (p - 1) + 0.001 * b * p * (p - 1)),
    "a cache that fills": lambda p, a, b: p * (1 + (0.2 + b) * max(0, 1 - (2 + 8 * a) / p)),
    "a cache that begins to fit": lambda p, a, b: 0.02 + (1 + b / (1 + (p / (2 + 10 * a)) ** 3)) / p,
    "a root and a logarithm": lambda p, a, b: math.sqrt(p + 4 * a) + (0.2 + 2 * b) * math.log(1 + p),
    "the root of p log p": lambda p, a, b: 2 * b + math.sqrt(p * math.log(2 + 8 * a + p)),
    "an exponential approach": lambda p, a, b: 0.2 + b - math.expm1(-p / (3 + 30 * a)),
    "a link that saturates": lambda p, a, b: 0.1 * b + 1 / math.tanh(p / (4 + 30 * a)),
    "a real exponent": lambda p, a, b: (p + 2 * b) ** (0.3 + 2.2 * a),
    "a real exponent and a logarithm": lambda p, a, b: 2 * b + p ** (0.1 + 1.5 * a) * math.log(4 * p),
    "volume, surface and tree": lambda p, a, b: 10 / p + 3 * a * p ** (-2 / 3) + 0.2 * b * math.log2(4 * p),
    "three rising terms": lambda p, a, b: 5 * math.sqrt(p) + 2 * a * p + 0.05 * b * p * p,
    "whole blocks": lambda p, a, b: 2 * b + math.ceil((300 + 2000 * a) / (4 * p)),
    "a tree of whole levels": lambda p, a, b: 1 + 5 * b + math.ceil(math.log(4 * p, 2.2 + 2 * a)) * p**0.5,
    "the fullest bin": lambda p, a, b: 1 / p + (0.05 + 0.4 * a) * math.sqrt(math.log(4 * p) / p),
    "a harmonic sum": lambda p, a, b: b + sum(k ** -(0.6 + 0.8 * a) for k in range(1, round(4 * p) + 1)),
}

UNSEEN: dict[str, Shape] = {
    "Amdahl with a lock": lambda p, a, b: 0.01 + 0.1 * a + 1 / p + 0.003 * b * p ** (0.6 + 0.6 * a),
    "Gustafson's speedup": lambda p, a, b: (1 + (0.5 + 0.5 * a) * (4 * p - 1)) / (1 + 0.1 * b * math.log(4 * p)),
    "Gunther's latency": lambda p, a, b: 1 + 0.02 * a * (4 * p - 1) + 0.0002 * b * 4 * p * (4 * p - 1),
    "two levels of cache": lambda p, a, b: p * (3 + a * math.tanh(math.log(p / 3)) + b * math.tanh(math.log(p / 12))),
    "misses by a power law": lambda p, a, b: p * (1 + 2 * b * (1 - (1 + p / (1 + 9 * a)) ** -0.5)),
    "a root times a logarithm's root": lambda p, a, b: 3 * b + p ** (0.5 + a / 2) * math.log(3 + p) ** 0.5,
    "a logarithm of a sum": lambda p, a, b: b + math.log(2 + p + a * p * p),
    "distinct keys": lambda p, a, b: b + (20 + 80 * a) * (1 - (1 - 1 / (20 + 80 * a)) ** p),
    "an arc tangent": lambda p, a, b: 0.3 * b + math.atan(p / (3 + 25 * a)),
    "Strassen and sums": lambda p, a, b: p**2.807 + (1 + 20 * a) * p * p + 50 * b,
    "a falling real exponent": lambda p, a, b: 0.05 * b + (p + b) ** -(0.4 + 0.9 * a),
    "start, copy and sort": lambda p, a, b: 1 + 20 * a + 3 * p + b * p * math.log2(4 * p),
    "work, halo and gather": lambda p, a, b: 30 / p + 5 * a / math.sqrt(p) + 0.03 * b * p,
    "whole pages": lambda p, a, b: 3 * b + math.ceil(p * (1.3 + 4 * a)) ** 1.2,
    "whole nodes": lambda p, a, b: 2 + b * math.log2(4 * p) + math.sqrt(math.ceil(4 * p / (3 + 9 * a))),
    "a factorial's logarithm": lambda p, a, b: 5 * b + math.lgamma(2 + (1 + 4 * a) * p),
}

# The same with a second parameter n, which has the same range and target.
SEEN_PAIRS: dict[str, PairShape] = {
    "real exponents": lambda p, n, a, b: 0.5 + n ** (1 + a) / p ** (0.6 + 0.4 * b),
    "a halo": lambda p, n, a, b: (math.cbrt(50 * n / p) + 0.5 + 2 * a) ** 3 + b * math.log2(4 * p),
    "a share that leaves the cache": lambda p, n, a, b: n / p * (1 + b * n / (n + (1 + 4 * a) * p)),
    "a sample sort": lambda p, n, a, b: n / p * math.log2(100 * n / p) + 0.1 * a * p + b * math.sqrt(n),
    "shared bandwidth": lambda p, n, a, b: b + n ** (1 + b / 2) * math.hypot(1 / p, 0.02 + 0.2 * a),
}

UNSEEN_PAIRS: dict[str, PairShape] = {
    "Amdahl by size": lambda p, n, a, b: n ** (1 + b) * (1 / p + 0.1 * a / math.sqrt(1 + n)),
    "a tree code": lambda p, n, a, b: n * math.log(20 * n) / p ** (0.8 + 0.2 * a) + b * (n / p) ** 0.7,
    "whole rows": lambda p, n, a, b: 1 + 5 * b + n * math.ceil((20 + 80 * a) * n / p),
    "a crowded network": lambda p, n, a, b: 2 * b + n * (1 + p / (p + 4 + 30 * a)),
    "more steps when larger": lambda p, n, a, b: n ** (0.2 + 0.3 * a) * (n / p + 0.1 * b * math.log(1 + p)),
}


def costs(shapes: dict[str, Callable[..., float]], count: int) -> Iterator[Callable[..., float]]:
    """`count` functions of each shape, of parameters from 4 on."""
    for number, shape in enumerate(shapes.values()):
        draw = random.Random(number)
        for _ in range(count):
            a, b = draw.random(), draw.random()
            yield lambda *at, shape=shape, a=a, b=b: shape(*(x / 4 for x in at), a, b)
