"""When a saved study's columns are chosen again, what its plan already says outranks a guess."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from scorecard.base import units
from scorecard.base.columns import COST, FILE_NAME, KEYS, LATENCY, SUCCESS
from scorecard.base.errors import refusal
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.plan.models.fields import NOT
from scorecard.plan.models.validation import Written

_OF_EVERY_SOURCE = ("where", "exclude", "rename")
_UNITS = {float(factor): unit for unit, factor in units.MILLISECONDS.items()}


def _values(source: Written) -> dict[tuple[str, str], Written]:
    """By the name that each makes, and the column that it reads."""
    return {(name, own.get("column", name)): own for name, own in source.get("values", {}).items()}


def _as_list(written: object) -> list[str]:
    return list(map(str, written)) if isinstance(written, list) else [str(written)]


def as_mapped(guessed: ColumnChoices, header: Sequence[str], old: list[Written]) -> ColumnChoices:
    """The first answers about a table's columns."""
    choices = replace(guessed, measures=dict(guessed.measures))
    for source in old:
        for role, named in source.get("columns", {}).items():
            titles = _as_list(named)
            if role in (*KEYS, "error", "input") and set(titles) <= {*header, FILE_NAME}:
                setattr(choices, role, list(titles) if role in KEYS else titles[0])
        filters = source.get("where", {}).items()
        choices.left_out = {
            title: _as_list(own[NOT]) for title, own in filters if isinstance(own, dict) and title in header
        }
        if (summary := source.get("summary")) is not None and summary.get("cases") in (None, *header):
            choices.is_summary, choices.count = True, summary.get("cases")
            choices.totals = [title for title in _as_list(summary.get("totals", [])) if title in header]
        for (name, column), value in _values(source).items():
            if name in (SUCCESS, LATENCY, COST) and column in header:
                choices.measures[name] = column
                choices.expected = value.get("equals") if name == SUCCESS else choices.expected
                choices.latency_unit = _UNITS.get(value.get("multiply", 0)) if name == LATENCY else choices.latency_unit
    return choices


def with_conversions(chosen: Written, untouched: Written, old: list[Written]) -> Written:
    """That source with the plan's own, for each value about which nobody has chosen anything else."""
    own, first = _values(chosen), _values(untouched)
    earlier = {key: value for source in old for key, value in _values(source).items()}
    retained = {key[0]: earlier[key] for key in own if key in earlier and own[key] == first.get(key)}
    return chosen | {"values": chosen["values"] | retained} if retained else chosen


def as_before(source: Written, old: list[Written]) -> Written:
    """A source with newly chosen columns, and with what all the old sources said beyond theirs."""

    def shared(key: str) -> Written:
        first, *others = (each.get(key, {}) for each in old or [{}])
        return {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}

    merged = {key: shared(key) | source.get(key, {}) for key in (*_OF_EVERY_SOURCE, "values")}
    merged["values"] = {} if "pairs" in source else merged["values"]
    # Which rows to leave out has been asked again.
    chosen = source.get("where", {})
    merged["where"] = {
        title: own
        for title, own in merged["where"].items()
        if title in chosen or not isinstance(own, dict) or "pairs" in source
    }
    # A value that only names its own column says nothing, and would count as a change. A summary's cost does.
    merged["values"] = {
        name: own
        for name, own in merged["values"].items()
        if own != {"column": name} or own == shared("values").get(name) or (name == COST and "summary" in source)
    }
    return {key: own for key, own in (source | merged).items() if own != {} or key == "summary"}


def check_can_be_chosen_again(old: list[Written]) -> None:
    """The page asks once for all the files that have the same titles, which would lose such a difference."""
    for one, other in combinations(old, 2):
        ours, theirs = _values(one), _values(other)
        is_converted_alike = all(ours[key] == theirs[key] for key in ours.keys() & theirs.keys())
        if not is_converted_alike or any(one.get(key) != other.get(key) for key in _OF_EVERY_SOURCE):
            fix = "Change that in the downloaded plan."
            raise refusal("The study's files", f"each is filtered or converted in a way of its own. {fix}")


def with_value_called(source: Written, old: str, new: str) -> Written:
    """A plan may have its own name for what the page calls success. Without a value, a column has that name."""
    if old == new:
        return source
    values = dict(source.get("values", {}))
    own = {"column": old} | values.pop(old, {})
    return source | {"values": values | {new: own}}
