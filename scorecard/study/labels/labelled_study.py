"""A study with its labels in place, and with what is to be said or asked about its judges."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.columns import OUTPUT_TOKENS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice, in_order
from scorecard.base.precision import Floats
from scorecard.base.units import spaced
from scorecard.base.wording import quoted
from scorecard.metrics.metric import Metric, filled
from scorecard.plan.checking import CheckedPlan
from scorecard.plan.models.plan import Plan
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.study.labels.doubts import how_they_differ, is_on_another_scale
from scorecard.study.labels.label_files import LabelFile
from scorecard.study.labels.matching import Matcher, can_be_drawn, mean_by_trial
from scorecard.study.study import Study
from scorecard.study.trial_texts import texts_of, titles_of
from scorecard.study.trials.source_part import SourcePart

_LENGTHS = ("answer_chars", "output_chars", "answer_length", "output_length", "response_length", OUTPUT_TOKENS)
_OF_A_JUDGE = re.compile(r"\b(judge[ds]?|autorater|g ?eval|(llm|model) (rubric|graded?|grader|score|rating))\b")
_NOT_ITS_SCORE = re.compile(r"\b(human|people|expert|manual)s?\b")


def titles_to_keep(plan: Plan) -> list[str]:
    """A label is tied to its answer, and a judge may favour long ones."""
    return [*titles_of(plan, ["output"]), *_LENGTHS] if plan.label_columns else []


def judged_notices(parts: Sequence[SourcePart], metrics: Sequence[Metric]) -> Iterator[Notice]:
    """For each metric whose scores a model gave, by its tool's file or its column's title."""
    for metric in (each for each in metrics if each.quantity.kind in ("share", "grade")):
        column = metric.written.column
        if any(_is_judged(part, part.source.column_of(column)) for part in parts if column in part.values):
            yield Notice(notes.JUDGED, metric=metric.name)


def _is_judged(part: SourcePart, title: str) -> bool:
    if part.source.copy_of:  # it carries the notice
        return False
    if part.table.from_tool:
        return title in part.table.judged
    if pairs := part.source.pairs:  # with people's verdicts beside them, their own section says how good they are
        title = "" if pairs.human else pairs.verdict
    return bool(_OF_A_JUDGE.search(spaced(title))) and not _NOT_ITS_SCORE.search(spaced(title))


def with_labels(
    study: Study, checked: CheckedPlan, parts: Sequence[SourcePart], files: Sequence[LabelFile], problems: Problems
) -> Study:
    if not study.rules.checked_metrics:
        return study
    outputs = texts_of(parts, ["output"]).get("output")
    matcher = Matcher(study, outputs)
    values, notices = {}, []
    for column in checked.plan.label_columns:
        metrics = [each for each in study.rules.checked_metrics if each.checked_by == column]
        matched = matcher.of(column, files, problems)
        given = [study.values[column].dropna(), matched.given]
        labels = mean_by_trial(given, len(study.trials))
        picked = [
            each for each in metrics if checked.plan.answered.to(questions.LABELS_NOT_RANDOM, each.name) == "picked"
        ]
        if picked:
            notices.append(Notice(notes.LABELS_PICKED, metric=picked[0].name, count=int(labels.count())))
        elif not all(part.is_checked for part in parts) or len(matched.given):
            notices += [asked for each in metrics for asked in _questions(study, checked.plan, each, labels)]
        values[column] = mean_by_trial([matched.drawn, *([] if picked else given)], len(study.trials))
        notices += matched.notices
        for metric in metrics:
            _check_range(checked, metric, values[column], problems)
    problems.raise_if_any()
    return replace(
        study,
        values=study.values.assign(**values),
        answer_lengths=_lengths(parts, outputs),
        notices=(*study.notices, *in_order(notices)),
    )


def _questions(study: Study, plan: Plan, metric: Metric, labels: "pd.Series[float]") -> Iterator[Notice]:
    scores = np.asarray(filled(metric, study.values[metric.column]).where(can_be_drawn(study)), dtype=np.float64)
    said = np.asarray(labels * metric.factor, dtype=np.float64)
    is_answer = ~np.isnan(scores)
    about = Notice(questions.LABEL_SCALE, tuple(study.facts), metric.name, title=str(metric.checked_by))
    if not plan.answered.to(about.kind, metric.name) and is_on_another_scale(scores[is_answer], said[is_answer]):
        yield about
    if not plan.answered.to(questions.LABELS_NOT_RANDOM, metric.name) and (
        what := how_they_differ(study.trials, scores, said, study.units, study.case_labels)
    ):
        yield replace(about, kind=questions.LABELS_NOT_RANDOM, text=what)


def _check_range(checked: CheckedPlan, metric: Metric, labels: "pd.Series[float]", problems: Problems) -> None:
    if metric.quantity.is_fraction and len(outside := labels[~labels.between(0, 1)].dropna()):
        problems.add(
            checked.document.place("metrics", metric.name, "checked_by"),
            f"the judge's scores run from 0 to 1, but {quoted(str(metric.checked_by))} holds {outside.max():.12g}. "
            "Put the labels on the judge's scale, or give the metric a scale that has room for both.",
            "A map under the source's values converts them.",
        )


def _lengths(parts: Sequence[SourcePart], outputs: "pd.Series[str] | None") -> Floats | None:
    if outputs is not None:
        return np.asarray(outputs.str.len(), dtype=np.float64)
    if not (title := next((each for each in _LENGTHS if all(each in part.table.cells for part in parts)), None)):
        return None
    # No figure rests on them, so a cell that is no number is only unknown.
    read = (as_numbers(part.table, {title: ValueColumn(title)}, part.trials.index, Problems()) for part in parts)
    return np.concatenate([each.values[title].to_numpy(float) for each in read])
