"""A study with its labels in place, and with what is to be said or asked about its judges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.categories import codes_of
from scorecard.base.columns import OUTPUT_TOKENS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice, in_order
from scorecard.base.precision import Flags, Floats
from scorecard.base.wording import quoted
from scorecard.metrics.metric import Metric, filled
from scorecard.plan.checking import CheckedPlan
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.plan import Plan
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.study.labels.doubts import how_they_differ, is_on_another_scale
from scorecard.study.labels.drawing import SHOWN, can_be_drawn
from scorecard.study.labels.label_files import LabelFile
from scorecard.study.labels.matching import Matcher, mean_by_trial
from scorecard.study.study import Study
from scorecard.study.trial_texts import texts_of, titles_of
from scorecard.study.trials.source_part import SourcePart

_LENGTHS = ("answer_chars", "output_chars", "answer_length", "output_length", "response_length", OUTPUT_TOKENS)


def titles_to_keep(plan: Plan) -> list[str]:
    """A label is tied to its answer, and a judge may favour long ones."""
    return [*titles_of(plan, SHOWN), *_LENGTHS] if plan.label_columns else []


def with_labels(
    study: Study, checked: CheckedPlan, parts: Sequence[SourcePart], files: Sequence[LabelFile], problems: Problems
) -> Study:
    if not study.rules.checked_metrics:
        return study
    texts, answers = texts_of(parts, SHOWN), checked.plan.answered
    matcher, size = Matcher(study, texts, files), len(study.trials)
    values, origins, notices = {}, {}, []
    for column in checked.plan.label_columns:
        metrics = [each for each in study.rules.checked_metrics if each.checked_by == column]
        picked = [each for each in metrics if answers.to(questions.LABELS_NOT_RANDOM, each.name) == "picked"]
        matched = matcher.of(column, study.values[column], problems, keeps_given=not picked)
        given = matched.given[:0] if picked else matched.given
        values[column], origins[column] = mean_by_trial([given, matched.drawn], size), matched.origins
        notices += matched.notices
        notices += [
            Notice(notes.LABELS_PICKED, metric=each.name, count=matched.given.index.nunique()) for each in picked
        ]
        for metric in metrics:
            _check_range(checked, metric, values[column], problems)
            if files or not all(part.is_checked for part in parts):  # a copy carries its questions
                notices += _questions(study, answers, metric, values[column], matched.origins.is_given)
    problems.raise_if_any()
    return replace(
        study,
        values=study.values.assign(**values),
        label_origins=origins,
        answer_lengths=_lengths(parts, texts.get("output")),
        notices=(*study.notices, *in_order(notices)),
    )


def _questions(
    study: Study, answers: Answers, metric: Metric, labels: "pd.Series[float]", is_given: Flags
) -> Iterator[Notice]:
    """`is_given` marks the labels that Scorecard did not draw."""
    scores = np.asarray(filled(metric, study.values[metric.column]).where(can_be_drawn(study)), dtype=np.float64)
    said, is_answer = np.asarray(labels * metric.factor, dtype=np.float64), ~np.isnan(scores)
    about = Notice(questions.LABEL_SCALE, tuple(study.facts), metric.name, title=str(metric.checked_by))
    answered = scores[is_answer], said[is_answer], codes_of(study.trials["candidate"])[is_answer]
    if not answers.to(about.kind, metric.name) and is_on_another_scale(*answered):
        yield about
    if not answers.to(questions.LABELS_NOT_RANDOM, metric.name) and (
        what := how_they_differ(study.trials, scores, is_given, study.units, study.case_labels)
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
