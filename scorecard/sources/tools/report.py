"""The import report on tools' files: what was left out or assumed, and where the tool's own summary differs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from scorecard.sources.tools import remarks
from scorecard.sources.tools.run import Remark, Run, Trial
from scorecard.sources.tools.success import success_of
from scorecard.study import notes
from scorecard.study.notice import Notice
from scorecard.study.wording import quoted, series, whose_trials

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
            who = f"{counts.total() // everyone:,} of each candidate" if evenly else whose_trials(counts)
            yield Notice(remark.kind, count=counts.total(), text=who)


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


def _who(run: Run) -> str:
    return f"{run.candidate} on {run.task}" if run.names_task_in_cases else run.candidate


def against_counts(run: Run) -> dict[Notice, str]:
    """Where a run, as its file holds it, differs from what the tool says of it. Keyed by the kind of difference."""
    found, finished = {}, len(run.trials)
    if run.planned and run.planned != finished:
        found[Notice(notes.NOT_AS_PLANNED)] = f"{finished:,} of {run.planned:,} for {_who(run)}"
    errors = sum(bool(trial.error) for trial in run.trials)
    if run.summary_errors not in (None, errors):
        found[Notice(notes.OTHER_ERROR_COUNT, tool=run.tool)] = (
            f"{run.summary_errors} against {errors} here for {_who(run)}"
        )
    return found


def against_figure(run: Run) -> dict[Notice, str]:
    known = [success for trial in run.trials if (success := success_of(trial, run)) is not None]
    theirs = run.summary.get(run.success or "")
    if not known or theirs is None or abs(theirs - (ours := sum(known) / len(known))) <= _ROUNDING:
        return {}
    kind = Notice(notes.OTHER_FIGURE, tool=run.tool, text=run.summary_method)
    return {kind: f"{theirs:.2%} against {ours:.2%} here for {_who(run)}"}


def summaries(differences: Sequence[dict[Notice, str]]) -> Iterator[Notice]:
    alike = defaultdict(set)
    for found in differences:
        for kind, difference in found.items():
            alike[kind].add(difference)
    return (replace(kind, names=tuple(sorted(each))) for kind, each in alike.items())


def unlike_prompts(runs: Sequence[Run]) -> Iterator[Notice]:
    """It is a part of each candidate's set-up, which its name may not show."""
    users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        users[run.task][run.examples or "0"].add(run.candidate)
    for task in sorted(task for task, each in users.items() if len(each) > 1)[:1]:
        each = (f"{examples} for {series(sorted(names), most=3)}" for examples, names in sorted(users[task].items()))
        yield Notice(notes.OTHER_EXAMPLES, text=task, names=tuple(each))


def what_success_is(runs: Sequence[Run]) -> Iterator[Notice]:
    chosen = {
        f"{run.tool}'s verdict" if run.success == run.verdict else f"full marks on {quoted(run.success)}"
        for run in runs
        if run.success
    }
    if chosen:
        yield Notice(notes.WHAT_SUCCESS_IS, text=series(sorted(chosen), last="or"))
    unscored = {_who(run) for run in runs if not run.success and any(not trial.error for trial in run.trials)}
    if unscored:
        yield Notice(notes.NO_SUCCESS, names=tuple(sorted(unscored)))
