"""One pass over the resamples, which gives every figure that the analysis reads."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers
from scorecard.base.columns import ERRORED
from scorecard.base.precision import Floats
from scorecard.confidence.resampling.estimator import Estimator, Progress
from scorecard.confidence.resampling.resamples import RESAMPLES, count_blocks, panel_of
from scorecard.gates.gate import Resampled
from scorecard.measuring.measurer import scores_and_labels
from scorecard.measuring.slices import slice_rows
from scorecard.metrics.ranges.panel import Panel
from scorecard.metrics.ranges.spans import Spans
from scorecard.selection.outcome import Outcome

_PREPARING = 0.25  # its rough share of the work


class _Job(NamedTuple):
    metric: str
    estimator: Estimator
    units: Integers | None  # for a slice, its rows of the counts


def panels_of(outcome: Outcome) -> Iterator[Panel]:
    """The compared candidates together, and then on its own each that ran too few of their cases."""
    study, units = outcome.study, outcome.study.units
    names, too_few = study.trials["candidate"], study.coverage.too_few
    if len(compared := np.flatnonzero(study.coverage.counted & ~names.isin(too_few))):
        yield panel_of(study, compared, units)
    for name in sorted(too_few):
        yield panel_of(study, np.flatnonzero(study.coverage.counted & (names == name)), units)


def resample(outcome: Outcome, panels: list[Panel], progress: Progress) -> dict[str, Resampled]:
    study, has_errors = outcome.study, bool(outcome.study.trials[ERRORED].any())
    spans = {
        name: Spans(metric, scores_and_labels(study, metric), has_errors=has_errors)
        for name, metric in study.rules.metrics.items()
    }
    found: dict[str, Resampled] = {}
    done, whole = 0, sum(len(panel.rows) for panel in panels)
    for panel in panels:
        start, part = done / whole, len(panel.rows) / whole
        found |= _of_panel(outcome, panel, spans, lambda share: progress(start + part * share))  # noqa: B023
        done += len(panel.rows)
    return found


def figure_count(outcome: Outcome) -> int:
    metrics = outcome.rules.metrics.values()
    each = len(metrics) + len(outcome.measurements.slices) * sum(metric.worst_slice is not None for metric in metrics)
    return len(outcome.candidates) * each


def _of_panel(outcome: Outcome, panel: Panel, spans: dict[str, Spans], progress: Progress) -> dict[str, Resampled]:
    jobs = []
    for job in _jobs(outcome, panel, spans):
        jobs.append(job)
        progress(_PREPARING * len(jobs) * len(outcome.candidates) / figure_count(outcome))
    lost, lost_elsewhere = _lost_cases(outcome, panel)
    worse = np.empty((len(lost), RESAMPLES))
    for block, counts in count_blocks(len(panel.units)):
        worse[:, block] = lost @ counts + lost_elsewhere[:, None]
        for done, job in enumerate(jobs, start=1):
            job.estimator.add(block, counts if job.units is None else counts[job.units])
            resampled = (block.start + (block.stop - block.start) * done / len(jobs)) / RESAMPLES
            progress(_PREPARING + (1 - _PREPARING) * resampled)
    estimates = [(job, job.estimator.estimates()) for job in jobs]
    return {
        name: Resampled(
            metrics={job.metric: of[name] for job, of in estimates if job.units is None},
            slices={
                metric: [
                    of[name] for job, of in estimates if job.metric == metric and job.units is not None and name in of
                ]
                for metric in outcome.rules.metrics
            },
            worse_cases=worse[at] if len(lost) else None,
        )
        for at, name in enumerate(panel.candidates)
    }


def _jobs(outcome: Outcome, panel: Panel, spans: dict[str, Spans]) -> Iterator[_Job]:
    study, metrics = outcome.study, outcome.rules.metrics
    for name, metric in metrics.items():
        yield _Job(name, Estimator(study, metric, spans[name], panel, outcome.figures[name]), None)
    gated = [name for name, metric in metrics.items() if metric.worst_slice is not None]
    for each in outcome.measurements.slices if gated else ():
        if each.cases and len(rows := panel.rows[slice_rows(study, each)[panel.rows]]):
            part = panel_of(study, rows, study.units)
            positions = pd.Index(panel.units).get_indexer(pd.Index(part.units))
            for name in gated:
                yield _Job(name, Estimator(study, metrics[name], spans[name], part, each.figures[name]), positions)


def _lost_cases(outcome: Outcome, panel: Panel) -> tuple[Floats, Floats]:
    """For each candidate, the cases that it loses to the incumbent: in each unit, and outside the panel."""
    if outcome.rules.requirements.max_worse_cases is None:
        return np.empty((0, len(panel.units))), np.empty(0)
    cases, pairings = outcome.study.trials["case"].cat.categories[panel.cases], outcome.measurements.against_incumbent
    lost = [pairings[name].lost if name in pairings else [] for name in panel.candidates]
    inside = panel.unit_sums(np.array([cases.isin(own) for own in lost], dtype=float))
    return inside, np.array([len(own) for own in lost]) - inside.sum(axis=1)
