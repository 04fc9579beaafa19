"""Costs that no formula of `scaling` has. The interval was designed on SEEN and on the real series;
UNSEEN and UNSEEN_PAIRS were written before that, and first run after it."""

import math
import random
from collections.abc import Callable, Iterator

# Of p, which is measured from 1 to 16 here and predicted at 64, and two numbers from 0 to 1.
Shape = Callable[[float, float, float], float]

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
}

UNSEEN: dict[str, Shape] = {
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

# The same with a second parameter n, which has the same range and target.
UNSEEN_PAIRS: dict[str, Callable[[float, float, float, float], float]] = {
    "real exponents": lambda p, n, a, b: 0.5 + n ** (1 + a) / p ** (0.6 + 0.4 * b),
    "a halo": lambda p, n, a, b: (math.cbrt(50 * n / p) + 0.5 + 2 * a) ** 3 + b * math.log2(4 * p),
    "a share that leaves the cache": lambda p, n, a, b: n / p * (1 + b * n / (n + (1 + 4 * a) * p)),
    "a sample sort": lambda p, n, a, b: n / p * math.log2(100 * n / p) + 0.1 * a * p + b * math.sqrt(n),
    "shared bandwidth": lambda p, n, a, b: b + n ** (1 + b / 2) * math.hypot(1 / p, 0.02 + 0.2 * a),
}


def costs(shapes: dict[str, Callable[..., float]], count: int) -> Iterator[Callable[..., float]]:
    """`count` functions of each shape, of parameters from 4 on."""
    for number, shape in enumerate(shapes.values()):
        draw = random.Random(number)
        for _ in range(count):
            a, b = draw.random(), draw.random()
            yield lambda *at, shape=shape, a=a, b=b: shape(*(x / 4 for x in at), a, b)
