"""Smooth costs that no formula of `scaling` has. Every second one was kept unseen while the
interval was designed."""

import math
import random
from collections.abc import Callable, Iterator

# Of p, which is measured from 1 to 16 here and predicted at 64, and two numbers from 0 to 1.
SHAPES: dict[str, Callable[[float, float, float], float]] = {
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


def costs(unseen: bool, count: int) -> Iterator[tuple[str, Callable[[int], float]]]:
    """`count` functions of each shape, of p from 4 on."""
    for number, (name, shape) in enumerate(SHAPES.items()):
        draw = random.Random(number)
        for _ in range(count if number % 2 == unseen else 0):
            a, b = draw.random(), draw.random()
            yield name, lambda p, shape=shape, a=a, b=b: shape(p / 4, a, b)
