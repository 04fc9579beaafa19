"""The profiles that are lines of text, beside SQLite's batched inserts."""

import random
from collections.abc import Iterator

from line_formats import bench_lines, remove_store


def stacks(count: int) -> list[list[str]]:
    """Walks down a call graph whose functions have a few callees each, outermost first."""
    choose = random.Random(1)
    found = []
    for _ in range(count):
        function, stack = 0, ["main"]
        for _ in range(choose.randint(4, 24)):
            function = (function * 7 + min(int(choose.expovariate(2)), 3) + 1) % 2000
            stack.append(f"solver::Grid<double>::step_{function}")
        found.append(stack)
    return found


def folded() -> Iterator[str]:
    for number, stack in enumerate(sorted(stacks(100_000))):
        yield f"{';'.join(stack)} {number % 97 + 1}\n"


def perf_script() -> Iterator[str]:
    choose = random.Random(2)
    frames = [
        "".join(f"\t    55d0c0a011b9 {name}+0x19 (/opt/bin/solver)\n" for name in reversed(stack))
        for stack in stacks(3000)
    ]
    for sample in range(80_000):
        yield f"solver {4000 + sample % 4} {785 + sample / 4000:.6f}:     250000 cpu-clock:pppH: \n"
        yield choose.choice(frames) + "\n"


def tau() -> Iterator[str]:
    paths = {tuple(stack[:depth]) for stack in stacks(80_000) for depth in range(1, 13)}
    yield f"{len(paths)} templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
    for path in sorted(paths):
        name = " => ".join(f"{function} [{{grid.cpp}} {{10,1}}-{{42,1}}]" for function in path)
        yield f'"{name}" 12 4 1500.25 {10**8 // len(path)} 0 GROUP="TAU_CALLPATH"\n'
    yield "0 aggregates\n"


def extrap_lines() -> Iterator[str]:
    for line in range(500_000):
        point, region, metric = 2 << line % 5, line // 250, line // 25 % 10
        yield (
            f'{{"params": {{"p": {point}}}, "callpath": "main->solve->step_{region}", '
            f'"metric": "counter_{metric}", "value": {line * 0.37:.4f}}}\n'
        )


def extrap_text() -> Iterator[str]:
    yield "PARAMETER p\nPOINTS 2 4 8 16 32\n"
    for series in range(20_000):
        yield f"REGION main->solve->step_{series // 10}\nMETRIC counter_{series % 10}\n"
        for point in range(5):
            yield f"DATA {' '.join(f'{series + point + run * 0.37:.4f}' for run in range(5))}\n"


bench_lines("folded", folded, "medea_profile")
bench_lines("perf-script", perf_script, "medea_profile")
bench_lines("tau", tau, "medea_profile")
bench_lines("extrap-jsonl", extrap_lines, "medea_profile")
bench_lines("extrap-text", extrap_text, "medea_profile")
remove_store()
