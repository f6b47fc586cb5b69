"""The import report on tools' files: what was left out or assumed, and where the tool's own summary differs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from scorecard.sources.tools import remarks
from scorecard.sources.tools.run import Remark, Run, Trial
from scorecard.sources.tools.success import success_of
from scorecard.study.columns import SUCCESS
from scorecard.study.wording import clauses, count, quoted, series, whose_trials

_ROUNDING = 1e-4


def tallies(runs: Sequence[Run], columns: Collection[str]) -> Iterator[str]:
    """`columns` are those that will be read."""
    whose: dict[Remark, Counter[str]] = defaultdict(Counter)
    for run in runs:
        for remark in [*run.skipped, *(remark for trial in run.trials for remark in _remarks(trial, run))]:
            whose[remark][run.candidate] += 1
    everyone = len({run.candidate for run in runs})
    for remark, counts in sorted(whose.items()):
        if not remark.about or any(column in columns for column in remark.about):
            evenly = len(counts) == everyone > 1 and len(set(counts.values())) == 1
            who = f"{counts.total() // everyone:,} of each candidate" if evenly else whose_trials(counts)
            yield remark.sentence.format(trials=count(counts.total(), "trial"), who=who)


def _remarks(trial: Trial, run: Run) -> Iterator[Remark]:
    yield from trial.remarks
    if trial.error:
        return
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


def against_counts(run: Run) -> dict[str, str]:
    """Where a run, as its file holds it, differs from what the tool says of it. Keyed by the kind of difference."""
    found, finished = {}, len(run.trials)
    if run.planned and run.planned != finished:
        found["The trials that finished are not those planned: {}."] = (
            f"{finished:,} of {run.planned:,} for {_who(run)}"
        )
    errors = sum(bool(trial.error) for trial in run.trials)
    if run.summary_errors not in (None, errors):
        found[f"{run.tool}'s own count of errors differs: {{}}."] = (
            f"{run.summary_errors} against {errors} here for {_who(run)}"
        )
    return found


def against_figure(run: Run) -> dict[str, str]:
    known = [success for trial in run.trials if (success := success_of(trial, run)) is not None]
    theirs = run.summary.get(run.success or "")
    if not known or theirs is None or abs(theirs - (ours := sum(known) / len(known))) <= _ROUNDING:
        return {}
    kind = f"{run.tool}'s own figure differs from the share of successes: {{}}. {run.summary_method}"
    return {kind: f"{theirs:.2%} against {ours:.2%} here for {_who(run)}"}


def summaries(differences: Sequence[dict[str, str]]) -> Iterator[str]:
    alike = defaultdict(set)
    for found in differences:
        for kind, difference in found.items():
            alike[kind].add(difference)
    for kind, each in alike.items():
        yield kind.format(clauses(sorted(each), most=4))


def unlike_conditions(runs: Sequence[Run]) -> Iterator[str]:
    """Task versions and graders that are not the same for everyone."""
    versions: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    graders: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        if run.task_version:
            versions[run.task][run.task_version].add(run.candidate)
        for trial in run.trials:
            if trial.grader:
                graders[trial.case][trial.grader].add(run.candidate)
    if differing := sorted(task for task, users in versions.items() if len(users) > 1):
        others = f" and {count(len(differing) - 1, 'more task')}" if differing[1:] else ""
        yield (
            f"The task version differs on {quoted(differing[0])}{others}, so the figures may not be comparable: "
            f"{_users(versions[differing[0]], 'version ')}."
        )
    if differing := sorted(case for case, users in graders.items() if len(users) > 1):
        yield (
            f"The grader differs on {count(len(differing), 'case')}, so the figures may not be comparable. "
            f"On {quoted(differing[0])} it is {_users(graders[differing[0]])}."
        )


def _users(users: dict[str, set[str]], prefix: str = "") -> str:
    return clauses(
        [f"{prefix}{what} for {series(sorted(names), most=3)}" for what, names in sorted(users.items())], most=4
    )


def what_success_is(runs: Sequence[Run]) -> Iterator[str]:
    chosen = {
        f"{run.tool}'s verdict" if run.success == run.verdict else f"full marks on {quoted(run.success)}"
        for run in runs
        if run.success
    }
    if chosen:
        yield f"Success is {series(sorted(chosen), last='or')}."
    unscored = {_who(run) for run in runs if not run.success and any(not trial.error for trial in run.trials)}
    if unscored:
        yield f"There is no score from 0 to 1 for {series(sorted(unscored))}, so {SUCCESS} is missing there."
