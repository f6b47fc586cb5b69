"""Which way scores run, for tools whose files do not say so."""

from collections.abc import Iterable

from scorecard.readers.cells.directions import direction_of
from scorecard.readers.tools.run import Direction, Trial


def senses_by_name(names: Iterable[str]) -> dict[str, Direction]:
    """Of those that are not plainly better when higher."""
    return {name: said or "unknown" for name in names if (said := direction_of(name)) != "higher"}


def scores_given(trials: Iterable[Trial]) -> set[str]:
    """Not one whose grader always failed: another run may show which way that runs."""
    return {name for trial in trials for name, score in trial.scores.items() if score is not None}
