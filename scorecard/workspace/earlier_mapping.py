"""When a saved study's columns are chosen again, what its plan already says outranks a guess."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from scorecard.base import units
from scorecard.base.columns import COST, FILE_NAME, KEYS, LATENCY, SUCCESS
from scorecard.base.errors import refusal
from scorecard.importing.choices import ColumnChoices
from scorecard.plan.models.validation import Written

_OF_EVERY_SOURCE = ("where", "exclude", "rename")
_UNITS = {float(factor): unit for unit, factor in units.MILLISECONDS.items()}


def _values(source: Written) -> dict[tuple[str, str], Written]:
    """By the name that each makes, and the column that it reads."""
    return {(name, own.get("column", name)): own for name, own in source.get("values", {}).items()}


def as_mapped(guessed: ColumnChoices, header: Sequence[str], old: list[Written]) -> ColumnChoices:
    """The first answers about a table's columns."""
    choices = replace(guessed, measures=dict(guessed.measures))
    for source in old:
        for role, named in source.get("columns", {}).items():
            titles = [named] if isinstance(named, str) else named
            if role in (*KEYS, "error", "input") and set(titles) <= {*header, FILE_NAME}:
                setattr(choices, role, list(titles) if role in KEYS else titles[0])
        for (name, column), value in _values(source).items():
            if name in (SUCCESS, LATENCY, COST) and column in header:
                choices.measures[name] = column
                choices.latency_unit = _UNITS.get(value.get("multiply", 0)) if name == LATENCY else choices.latency_unit
    return choices


def conversions(chosen: Written, untouched: Written, old: list[Written]) -> dict[str, Written]:
    """The plan's own, for each value of that source about which nobody has chosen anything else."""
    own, first = _values(chosen), _values(untouched)
    earlier = {key: value for source in old for key, value in _values(source).items()}
    return {key[0]: earlier[key] for key in own if key in earlier and own[key] == first.get(key)}


def as_before(source: Written, old: list[Written]) -> Written:
    """A source with newly chosen columns, and with what all the old sources said beyond theirs."""

    def shared(key: str) -> Written:
        first, *others = (each.get(key, {}) for each in old or [{}])
        return {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}

    return source | {key: own for key in (*_OF_EVERY_SOURCE, "values") if (own := shared(key) | source.get(key, {}))}


def check_can_be_chosen_again(old: list[Written]) -> None:
    """The page asks once for all the files that have the same titles, which would lose such a difference."""
    for one, other in combinations(old, 2):
        ours, theirs = _values(one), _values(other)
        is_converted_alike = all(ours[key] == theirs[key] for key in ours.keys() & theirs.keys())
        if not is_converted_alike or any(one.get(key) != other.get(key) for key in _OF_EVERY_SOURCE):
            fix = "Change that in the downloaded plan."
            raise refusal("The study's files", f"each is filtered or converted in a way of its own. {fix}")
