"""Long work says what it is doing, to whoever is listening."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_UNDER_WAY: ContextVar[list[str]] = ContextVar("steps")


@contextmanager
def watched() -> Iterator[list[str]]:
    """The steps that are under way, the innermost last. Another thread may look at them."""
    steps: list[str] = []
    earlier = _UNDER_WAY.set(steps)
    try:
        yield steps
    finally:
        _UNDER_WAY.reset(earlier)


@contextmanager
def step(doing: str) -> Iterator[None]:
    steps = _UNDER_WAY.get([])
    steps.append(doing)
    try:
        yield
    finally:
        steps.pop()
