"""Numbers that may stand for no measurement: below 0, a duration or a cost of 0, and a timeout without its duration."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import codes_of
from scorecard.base.columns import CACHED_INPUT_TOKENS, COST, ERRORED, INPUT_TOKENS, TOTAL_TOKENS
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice, NoticeKind
from scorecard.base.precision import Flags
from scorecard.base.quantity import QuantityKind, kind_called
from scorecard.metrics.metric import Metric
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells import titles
from scorecard.readers.cells.errors import is_timeout
from scorecard.readers.cells.number_spelling import plain_numbers
from scorecard.readers.cells.texts import converted
from scorecard.readers.table import title_stem
from scorecard.study.trials.source_part import SourcePart
from scorecard.study.trials.tokens import largest_count

_NEVER_NO_TOKENS = (*titles.TOKENS[INPUT_TOKENS], *titles.TOKENS[TOTAL_TOKENS])


class MeasuredValues(NamedTuple):
    """The values that are measurements, and what was said or asked about the rest."""

    values: pd.DataFrame  # without what the plan says was not recorded
    notices: list[Notice]
    timeouts: dict[str, Flags]  # for each column of durations, the timeouts that have none


def only_measured(
    amounts: Mapping[str, QuantityKind],
    parts: Sequence[SourcePart],
    trials: pd.DataFrame,
    values: pd.DataFrame,
    answers: Answers,
    priced: Collection[str] = (),
) -> MeasuredValues:
    found = MeasuredValues(values.copy(deep=False), [], {})
    for column, kind in amounts.items():
        if column not in values:
            continue
        if kind == "duration":
            _settle_timeouts(column, trials, answers, found)
        numbers = values[column].to_numpy()
        if not (numbers <= 0).any():
            continue
        is_open = ~trials[ERRORED].to_numpy() & ~_is_vouched_for(column, parts)
        if column == COST:
            is_open &= ~trials["candidate"].isin(priced).to_numpy()
        for question, subject, rows in _questions(column, kind, parts, trials, numbers, is_open):
            answer = answers.to(question, subject)
            if not rows.any() or answer not in (None, "unknown"):
                continue
            said, who = notes.READ_AS_UNKNOWN if answer else question, _whose(trials, rows)
            found.notices.append(Notice(said, who, columns=(column,), title=column, count=int(rows.sum())))
            if answer:
                found.values[column] = found.values[column].mask(rows)
    return found


def amounts_of(metrics: Iterable[Metric]) -> dict[str, QuantityKind]:
    """The columns of time, money and tokens, where too low a number flatters."""
    found: dict[str, QuantityKind] = {}
    for metric in metrics:
        column, quantity = metric.written.column, metric.quantity
        if metric.better == "lower" and not metric.reaches_below_zero:
            is_tokens = quantity.unit == "tokens" or title_stem(column) in titles.ABOUT_TOKENS
            found |= {column: quantity.kind} if quantity.is_amount or is_tokens else {}
        elif metric.per and (kind := kind_called(metric.per)) in ("duration", "money"):
            found[metric.per] = kind
    return found


def _is_vouched_for(column: str, parts: Sequence[SourcePart]) -> Flags:
    """A source's map has said what the cells are that it covers."""

    def is_covered(part: SourcePart) -> Flags:
        value, title = part.source.values.get(column), part.source.column_of(column)
        if part.is_checked or not (value and value.map) or value.otherwise is not None:
            return np.full(len(part.trials), part.is_checked or bool(value and value.map))
        zeros = [key for key in value.map if plain_numbers(pd.Index([key], dtype="str")).iloc[0] == 0]
        cells = converted(part.table.cells[title].loc[part.trials.index], lambda cell: cell.strip().casefold())
        return np.asarray(cells.isin(value.map) | (bool(zeros) & (part.values[column] == 0)))

    return np.concatenate(list(map(is_covered, parts)))


def _questions(
    column: str,
    kind: QuantityKind,
    parts: Sequence[SourcePart],
    trials: pd.DataFrame,
    numbers: NDArray[np.float64],
    is_open: Flags,
) -> Iterator[tuple[NoticeKind, str, Flags]]:
    yield questions.NEGATIVE, column, is_open & (numbers < 0)
    is_zero = is_open & (numbers == 0)
    if kind == "duration":
        yield questions.ZERO, column, is_zero
    elif kind != "money" and title_stem(column) in _NEVER_NO_TOKENS:
        yield (
            questions.ZERO,
            column,
            is_zero & (largest_count(parts, titles.TOKENS[CACHED_INPUT_TOKENS]).to_numpy() == 0),
        )
    elif kind == "money" and is_zero.any():
        owners = codes_of(trials["candidate"])
        is_doubtful = is_zero & (
            np.isin(owners, np.unique(owners[numbers > 0])) | (largest_count(parts).to_numpy() > 0)
        )
        for owner in np.unique(owners[is_doubtful]):
            yield questions.ZERO_COST, trials["candidate"].cat.categories[owner], is_doubtful & (owners == owner)


def _whose(trials: pd.DataFrame, rows: Flags) -> tuple[str, ...]:
    return tuple(sorted(trials["candidate"][rows].unique()))


def _settle_timeouts(column: str, trials: pd.DataFrame, answers: Answers, found: MeasuredValues) -> None:
    errors, answer = trials["error"], answers.to(questions.TIMEOUT, column)
    if answer == "ordinary" or not (timeouts := list(filter(is_timeout, errors.cat.categories))):
        return
    rows = (errors.isin(timeouts) & ~(found.values[column] > 0)).to_numpy()
    if answer:
        found.values[column] = found.values[column].mask(rows, float(answer))
    elif rows.any():
        found.timeouts[column] = rows
