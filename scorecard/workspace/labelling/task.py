"""What people are asked to label, the study with their labels, and whether it asks for more."""

import math

import numpy as np

from scorecard.base.precision import significant
from scorecard.base.quantity import is_pass_or_fail
from scorecard.confidence.more_labels import advice_on_labels
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.measuring.measurer import labels_of, scores_and_labels
from scorecard.metrics.metric import Metric
from scorecard.plan.label_checks import can_be_checked, column_for_new_labels
from scorecard.readers.files import File
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files
from scorecard.workspace.labelling.label_file import KeptLabels
from scorecard.workspace.revising.revision import Past, Revision, revised
from scorecard.workspace.state import Labelling, Look
from scorecard.workspace.versions import Author, digest_of

_MOST_STEPS, _USUAL_STEPS = 10, 4


def to_label(study: Study) -> list[Metric]:
    """The metrics whose judge people could check, the weightiest first."""
    plan, weights = study.plan, next(iter(study.rules.scenarios.values()))
    found = (each for each in study.judged_metrics if plan and can_be_checked(plan, each.name))
    return sorted(found, key=lambda each: -weights.get(each.name, 0))


def task_for(study: Study, metric: Metric, guidance: str) -> Labelling:
    column = metric.checked_by or column_for_new_labels(metric.name)
    return Labelling(metric=metric.name, column=column, grades=_grades(study, metric), guidance=guidance.strip())


def fits(task: Labelling, study: Study) -> bool:
    """Whether a later version still has the metric, with those labels or none, and on that scale."""
    metric = next((each for each in to_label(study) if each.name == task.metric), None)
    if metric is None or metric.checked_by not in (None, task.column):
        return False
    grades = _grades(study, metric)
    return (grades[0], grades[-1]) == (task.grades[0], task.grades[-1])


def _grades(study: Study, metric: Metric) -> list[float]:
    """On the judge's scale: pass or fail, its whole grades, or else five steps."""
    values, labels = scores_and_labels(study, metric).dropna(), labels_of(study, metric)
    said = values[:0] if labels is None else values[len(values) - np.count_nonzero(~np.isnan(labels)) :]
    if metric.quantity.is_fraction:
        ends = [0.0, 1.0]
        if is_pass_or_fail(study.values[metric.column]) or (len(said) and is_pass_or_fail(said)):
            return ends
    else:
        usual = (0.0, 100.0) if metric.quantity.kind == "share" else metric.scale or (1.0,)
        ends = [*usual, *([values.min(), values.max()] if len(values) else [])]
    low, high = math.floor(min(ends)), math.ceil(max(ends))
    steps = high - low if 1 < high - low <= _MOST_STEPS else _USUAL_STEPS
    return [significant(grade / metric.factor) for grade in np.linspace(low, high, steps + 1)]


def with_the_labels(base: Study, past: Past, task: Labelling, labels: KeptLabels) -> Revision:
    """They were drawn at random and given blind, so they are no rule that someone chose by its result."""
    plan, files = written_form(base), trial_files(base)
    plan["metrics"][task.metric]["checked_by"] = task.column
    if (data := labels.data) is not None:
        plan["labels"] = list(dict.fromkeys([*plan.get("labels", []), labels.name]))
        files[labels.name] = data
    return revised(base, plan, past._replace(has_shown_ranking=False), files=files)


def are_in_use(study: Study, labels: KeptLabels) -> bool:
    """Whether that version has every label that was given."""
    data, file = labels.data, study.beside.opened.get(labels.name)
    return data is None or file == File(labels.name, data).input


def look_at(base: Study, task: Labelling, labels: KeptLabels, author: Author, labelled: int, cases: int) -> Look:
    outcome = author.judge(with_the_labels(base, Past(), task, labels).study)
    advice = advice_on_labels(uncertainty_of(outcome), task.metric, labelled, cases)
    return Look(study=digest_of(base), **advice._asdict())
