"""Errors that the plan may have got wrong: a column of them that it does not read, and words that may mean none."""

from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.metrics.metric import Metric, filled
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells.errors import is_a_failed_test, is_timeout, names_a_failure, sounds_good
from scorecard.study.trials.source_part import SourcePart

_MOST_WORDS = 5  # of one file, the commonest
_EXAMPLE_LENGTH = 80


def error_questions(parts: Sequence[SourcePart], metrics: Sequence[Metric], answers: Answers) -> Iterator[Notice]:
    for part in (part for part in parts if not (part.table.from_tool or part.is_checked)):
        for title, errors in part.unread_errors.items():
            yield from _of_an_unread_column(part, title, errors[(errors != "") & ~part.trials[ERRORED]], metrics)
        yield from doubtful_words(part, [metric.written.column for metric in metrics], answers)


def _of_an_unread_column(
    part: SourcePart, title: str, errors: "pd.Series[str]", metrics: Sequence[Metric]
) -> Iterator[Notice]:
    """Only where taking those rows for errors could change a figure."""
    if errors.empty or _explains_the_failures(part, errors, metrics):
        return
    timed_out = errors.isin(list(filter(is_timeout, errors.unique())))
    values, changes = part.values.loc[errors.index], dict[str, "pd.Series[bool]"]()
    for metric in metrics:
        column = metric.written.column
        own = values[column] if column in values else pd.Series(float("nan"), index=errors.index)
        own = filled(metric, own)
        if metric.better == "higher":
            is_changed = own.notna() & (own != 0)
        else:
            is_changed = own.notna() | (timed_out & (metric.quantity.kind == "duration"))
        if is_changed.any():
            changes[column] = is_changed | changes.get(column, False)
    if changes:
        rows = errors.index[pd.DataFrame(changes).any(axis="columns")]
        example = min(errors.loc[rows].unique())[:_EXAMPLE_LENGTH]
        who, columns = part.candidates_in(rows), tuple(sorted(changes))
        yield Notice(questions.ERROR_COLUMN, who, columns=columns, title=title, text=example, count=len(rows))


def _explains_the_failures(part: SourcePart, errors: "pd.Series[str]", metrics: Sequence[Metric]) -> bool:
    """As the output of tests on generated code does: it has failed assertions, and is filled for just the failures."""
    if not any(map(is_a_failed_test, errors.unique())):
        return False
    scores = part.values.filter(items=[each.written.column for each in metrics if each.better == "higher"])
    return any(own.index[own == 0].equals(errors.index) for _, own in scores[~part.trials[ERRORED]].items())


def doubtful_words(part: SourcePart, columns: list[str], answers: Answers) -> Iterator[Notice]:
    """A word of no known meaning, which sounds good or is all that a candidate has, on trials with values."""
    trials = part.trials
    words = [word for word in trials["error"].cat.categories if word and not names_a_failure(word)]
    if not words or part.table.from_tool or part.is_checked:
        return
    rows = trials[trials["error"].isin(words)]
    has_no_other = ~rows["candidate"].isin(trials["candidate"][~trials[ERRORED]].unique())
    if not (has_no_other.any() or any(map(sounds_good, words))):
        return
    is_usual = has_no_other & rows.duplicated(["candidate", "error"], keep=False)
    values = part.values.loc[rows.index].filter(items=columns)
    has_values = (values.drop(columns=ERRORED, errors="ignore") > 0).any(axis="columns")
    is_doubtful = has_values & (is_usual | rows["error"].isin(list(filter(sounds_good, words))))
    by_word = is_doubtful.groupby(rows["error"].astype("str")).agg(["mean", "size"])
    doubtful = by_word[by_word["mean"] > 0.5].sort_values("size", ascending=False, kind="stable")
    unanswered = [word for word in doubtful.index if not answers.to(questions.ERROR_WORD, word)]
    for word in unanswered[:_MOST_WORDS]:
        own = rows.index[rows["error"] == word]
        yield Notice(questions.ERROR_WORD, part.candidates_in(own), text=word, count=len(own))
