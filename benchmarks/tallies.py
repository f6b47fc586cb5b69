"""What the simulations of sizes, rounds and builds share: many seeded studies on all cores, and a table of shares."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

PLAN = {"format": 2, "version": "simulated", "task": "A fictional simulation", "as_of": "2027-01-01"}
Keys = dict[str, Any]


def means(one_study: Callable[[int], Sequence[float]], studies: int) -> list[float]:
    """Of what each seed gives."""
    with ProcessPoolExecutor() as pool:
        return list(np.mean(list(pool.map(one_study, range(studies), chunksize=10)), axis=0))


def print_header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(f'{each:.1%}' if isinstance(each, float) else str(each) for each in cells)} |", flush=True)
