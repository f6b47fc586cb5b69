"""What people are asked to label, the study with their labels, and whether it asks for more."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.errors import refusal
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
_USUAL_TOPS = (5, 10, 100)


def to_label(study: Study) -> list[Metric]:
    """The metrics whose judge people could check, the weightiest first."""
    plan, weights = study.plan, next(iter(study.rules.scenarios.values()))
    found = (each for each in study.judged_metrics if plan and can_be_checked(plan, each.name))
    return sorted(found, key=lambda each: -weights.get(each.name, 0))


def usual_ends(study: Study, metric: Metric) -> tuple[int, int]:
    """The lowest and the highest grade. A scoring scale may leave out some, and a lenient judge may never give them."""
    if metric.quantity.kind == "share":
        return 0, 1 if metric.quantity.is_fraction else 100
    values = scores_and_labels(study, metric)
    low, high = (end([*(metric.scale or ()), *values.dropna().agg(["min", "max"]).dropna(), 1]) for end in (min, max))
    top = math.ceil(high) if metric.scale else next((top for top in _USUAL_TOPS if high <= top), math.ceil(high))
    return math.floor(min(low, 0) if top > _MOST_STEPS else low), top


def task_for(study: Study, metric: Metric, guidance: str, ends: tuple[int, int]) -> Labelling:
    """People grade on the judge's scale: pass or fail, its whole grades, or else five steps."""
    (low, high), labels = ends, labels_of(study, metric)
    given = pd.Series(labels, dtype=float).dropna()
    is_verdict = is_pass_or_fail(study.values[metric.column]) or (len(given) > 0 and is_pass_or_fail(given))
    steps = high - low if 1 < high - low <= _MOST_STEPS or (ends == (0, 1) and is_verdict) else _USUAL_STEPS
    task = Labelling(
        metric=metric.name,
        column=metric.checked_by or column_for_new_labels(metric.written.column),
        grades=[significant(grade / metric.factor) for grade in np.linspace(low, high, steps + 1)],
        guidance=guidance.strip(),
    )
    if low >= high or not fits(task, study):
        raise refusal("The grades", "they must run upward, and take in every score that the judge gave.")
    return task


def fits(task: Labelling, study: Study) -> bool:
    """Whether a later version still has the metric, with those labels or none, and with scores on that scale."""
    metric = next((each for each in to_label(study) if each.name == task.metric), None)
    if metric is None or (metric.checked_by or column_for_new_labels(metric.written.column)) != task.column:
        return False
    return bool(study.values[metric.written.column].dropna().between(task.grades[0], task.grades[-1]).all())


def with_the_labels(base: Study, past: Past, labels: KeptLabels) -> Revision:
    """They were drawn at random and given blind, so they are no rule that someone chose by its result."""
    plan, files, data = written_form(base), trial_files(base), labels.data
    plan["metrics"][labels.task.metric]["checked_by"] = labels.column
    paths = [each for each in plan.pop("labels", []) if not each.startswith(labels.stem)]
    if data is not None:
        paths, files[labels.name] = [*paths, labels.name], data
    plan |= {"labels": paths} if paths else {}
    files = {name: own for name, own in files.items() if name in paths or not name.startswith(labels.stem)}
    return revised(base, plan, past._replace(has_shown_ranking=False), files=files)


def are_in_use(study: Study, labels: KeptLabels) -> bool:
    """Whether that version has every label that was given."""
    data, file = labels.data, study.beside.opened.get(labels.name)
    return data is None or file == File(labels.name, data).input


def look_at(base: Study, labels: KeptLabels, author: Author, labelled: int, cases: int) -> Look:
    study = with_the_labels(base, Past(), labels).study
    # Nobody can sign the labels before they are all there.
    study = replace(study, signings=tuple(each for each in study.signings if each.file != labels.name))
    advice = advice_on_labels(uncertainty_of(author.judge(study)), labels.task.metric, labelled, cases)
    return Look(study=digest_of(base), **advice._asdict())
