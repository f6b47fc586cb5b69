"""What a tool's file leaves open about its trials: finding it across runs, and acting on the plan's answers."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import permutations

from scorecard.base.notices import questions, remarks
from scorecard.base.notices.notice import NoticeKind
from scorecard.plan.models.answers import Answers
from scorecard.readers.tools.run import Run, Trial, TrialQuestion
from scorecard.readers.tools.success import success_of


def doubt_reruns(runs: Sequence[Run]) -> None:
    """A run of only the cases that had failed, as promptfoo's --filter-failing makes, and no file records."""
    alike, in_file = defaultdict(list), defaultdict(list)
    for run in runs:
        alike[run.candidate, run.task].append(run)
        in_file[run.file].append(run)
    for first, second in (pair for group in alike.values() for pair in permutations(group, 2)):
        is_a_retry = first.lineage and first.lineage == second.lineage
        if not (again := _run_again(first, second)) or is_a_retry or not first.records.isdisjoint(second.records):
            continue
        own, (failed, errored, wrong) = _failures([first])[0], _failures(in_file[first.file])
        if (again <= own < first.cases) or again in (failed, errored, wrong):
            for trial in (trial for trial in second.trials if trial.case in again):
                trial.questions[questions.RERUN] = TrialQuestion()


def _run_again(first: Run, second: Run) -> set[str]:
    """The cases that the second picked from the first. Only without their times is the smaller taken for the later."""
    is_dated = first.started and second.started and first.started != second.started
    is_later = first.started < second.started if is_dated else second.cases < first.cases
    return first.cases & second.cases if is_later and not first.cases <= second.cases else set()


def _failures(runs: Sequence[Run]) -> tuple[set[str], set[str], set[str]]:
    """The cases that anyone failed: in any way, by an error, and by a wrong answer."""
    failed = [trial for run in runs for trial in run.trials if success_of(trial, run) != 1]
    errored, wrong = ({trial.case for trial in failed if bool(trial.error) is each} for each in (True, False))
    return errored | wrong, errored, wrong


def doubt_unlike_grading(runs: Sequence[Run]) -> None:
    """Where two candidates were not graded alike on a case."""
    unlike = _differing(runs, lambda run, _: run.task_version)
    # The R package vitals names a scorer by the source of its call, which may spell one grader in several ways.
    unlike += _differing(runs, lambda _, trial: re.sub(r"(?<=\w)\(.*?\)(?= \(#|$)", "", trial.grader))
    example = min((trial.case for trial in unlike), default="")
    for trial in (trial for trial in unlike if trial.scores):
        trial.questions[questions.UNLIKE_GRADING] = TrialQuestion(tuple(trial.scores), example)
    for trial in () if unlike else _differing(runs, lambda _, trial: trial.grader):
        trial.remarks.append(remarks.GRADER_CALLED_OTHERWISE)


def _differing(runs: Sequence[Run], mark_of: Callable[[Run, Trial], str]) -> list[Trial]:
    marked = [(run, trial, mark) for run in runs for trial in run.trials if (mark := mark_of(run, trial))]
    marks: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run, trial, mark in marked:
        marks[run.tool, trial.case][run.candidate].add(mark)
    differing = {key for key, own in marks.items() if len(set(map(frozenset, own.values()))) > 1}
    return [trial for run, trial, _ in marked if (run.tool, trial.case) in differing]


def apply_answers(runs: Sequence[Run], answers: Answers, *kinds: NoticeKind) -> None:
    """To those questions, or to all. One that is answered is gone."""
    for run in runs:
        kept = []
        for trial in run.trials:
            given = {kind: answers.to(kind) for kind in trial.questions if kind in kinds or not kinds}
            for kind, answer in given.items():
                if answer:
                    _apply(trial, answer, trial.questions.pop(kind))
            if given.get(questions.STOPPED) == "leave-out":
                run.skipped.append(remarks.CANCELLED)
            elif given.get(questions.RERUN) == "leave-out":
                run.skipped.append(remarks.RERUN)
            else:
                kept.append(trial)
        run.trials = kept
        # With that answer, a file without an empty one has no errors.
        run.records_errors |= run.shows_errors_as_empty and answers.to(questions.EMPTY_ANSWER) == "failed"


def _apply(trial: Trial, answer: str, doubt: TrialQuestion) -> None:
    if answer == "unknown":
        trial.scores |= dict.fromkeys(doubt.scores)
    elif answer == "original":
        trial.scores |= doubt.original
    elif answer == "edited":
        trial.judged = trial.judged.difference(doubt.scores)
    elif answer == "count":
        for name, amount in doubt.usage.items():
            setattr(trial, name, amount)
    elif answer == "separate":
        trial.case, trial.repeat = doubt.own_case, "1"
    elif answer == "stopped":
        trial.is_stopped = True
    elif answer == "failed":
        trial.error, trial.scores = doubt.text or "The answer is empty.", {}
    elif answer == "errors":
        trial.error = "Another model answered."


def turn_log_likelihoods(runs: Sequence[Run], answers: Answers) -> None:
    for run in runs:
        for name in (name for name, sense in run.senses.items() if sense == "log_likelihood"):
            if answers.to(questions.LOG_LIKELIHOOD, name) == "loss":
                run.senses[name] = "lower"
                for trial in (trial for trial in run.trials if name in trial.scores):
                    trial.scores[name] = (score := trial.scores[name]) and -score
