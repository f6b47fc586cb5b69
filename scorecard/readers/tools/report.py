"""The import report on tools' files: what was left out or assumed, and where the tool's own summary differs."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from scorecard.base.columns import SUCCESS
from scorecard.base.notices import notes, remarks
from scorecard.base.notices.notice import Detail, Notice, details_of
from scorecard.base.notices.remarks import Remark
from scorecard.base.wording import series
from scorecard.readers.tools.run import Run, Trial
from scorecard.readers.tools.success import success_of

_ROUNDING = 1e-4


def tallies(runs: Sequence[Run], columns: Collection[str]) -> Iterator[Notice]:
    """`columns` are those that will be read."""
    whose: dict[Remark, Counter[str]] = defaultdict(Counter)
    for run in runs:
        for remark in [*run.skipped, *(remark for trial in run.trials for remark in _remarks(trial, run))]:
            whose[remark][run.candidate] += 1
    everyone = len({run.candidate for run in runs})
    for remark, counts in whose.items():
        if not remark.about or any(column in columns for column in remark.about):
            evenly = len(counts) == everyone > 1 and len(set(counts.values())) == 1
            if evenly:
                yield Notice(remark.kind, count=counts.total(), number=counts.total() // everyone)
            else:
                yield Notice(remark.kind, count=counts.total(), details=details_of(counts))


def _remarks(trial: Trial, run: Run) -> Iterator[Remark]:
    yield from trial.remarks
    if trial.error:
        return
    if trial.is_stopped:
        yield remarks.GUARDED
    if 0 < (trial.scores.get(run.success or "") or 0) < 1:
        yield remarks.PARTIAL
    if trial.cached:
        yield remarks.CACHED
        yield remarks.REPLAYED if trial.latency_ms else remarks.ONLY_TIMED_THE_CACHE
    if trial.cost_usd is None:
        yield remarks.NO_COST
    if trial.tokens.input is None:
        yield remarks.NO_TOKENS


def _about(run: Run, number: float = 0, other: float = 0) -> Detail:
    return Detail(run.candidate, number, other, run.task if run.names_task_in_cases else "")


def against_counts(run: Run) -> dict[Notice, Detail]:
    """Where a run, as its file holds it, differs from what the tool says of it. Keyed by the kind of difference."""
    found, finished = {}, len(run.trials)
    if run.planned and run.planned != finished:
        found[Notice(notes.NOT_AS_PLANNED)] = _about(run, finished, run.planned)
    errors = sum(bool(trial.error) for trial in run.trials)
    if run.summary_errors is not None and run.summary_errors != errors:
        found[Notice(notes.OTHER_ERROR_COUNT, tool=run.tool)] = _about(run, errors, run.summary_errors)
    return found


def against_figure(run: Run) -> dict[Notice, Detail]:
    known = [success for trial in run.trials if (success := success_of(trial, run)) is not None]
    theirs = run.summary.get(run.success or "")
    if not known or theirs is None or abs(theirs - (ours := math.fsum(known) / len(known))) <= _ROUNDING:
        return {}
    return {Notice(notes.OTHER_FIGURE, tool=run.tool, text=run.summary_method): _about(run, ours, theirs)}


def summaries(differences: Sequence[dict[Notice, Detail]]) -> Iterator[Notice]:
    alike = defaultdict(set)
    for found in differences:
        for kind, difference in found.items():
            alike[kind].add(difference)
    return (replace(kind, details=tuple(sorted(each))) for kind, each in alike.items())


def unlike_prompts(runs: Sequence[Run]) -> Iterator[Notice]:
    """It is a part of each candidate's set-up, which its name may not show."""
    on_task: dict[str, set[Detail]] = defaultdict(set)
    for run in runs:
        on_task[run.task].add(Detail(run.candidate, run.examples))
    for task in sorted(task for task, own in on_task.items() if len({each.number for each in own}) > 1)[:1]:
        yield Notice(notes.OTHER_EXAMPLES, text=task, details=tuple(sorted(on_task[task])))


def what_success_is(runs: Sequence[Run], columns: Collection[str]) -> Iterator[Notice]:
    if SUCCESS not in columns and any(run.success in run.guessed_senses for run in runs):
        return  # the plan reads that score itself, and may take it for a harm
    tools = {run.tool for run in runs if run.success and run.success == run.verdict}
    scores = {run.success for run in runs if run.success and run.success != run.verdict}
    if tools or scores:
        yield Notice(notes.WHAT_SUCCESS_IS, tool=series(sorted(tools)), names=tuple(sorted(scores)))
    unscored = {_about(run) for run in runs if not run.success and any(not trial.error for trial in run.trials)}
    if unscored:
        yield Notice(notes.NO_SUCCESS, details=tuple(sorted(unscored)))
