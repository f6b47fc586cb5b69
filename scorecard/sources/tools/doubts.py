"""What a tool's file leaves open about its trials: finding it across runs, and acting on the plan's answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from scorecard.sources.tools import remarks
from scorecard.sources.tools.run import Doubt, Run, Trial
from scorecard.sources.tools.success import success_of
from scorecard.study import questions
from scorecard.study.answers import Answers
from scorecard.study.notice import Kind


def doubt_reruns(runs: Sequence[Run]) -> None:
    """A run of only the cases that had failed, as promptfoo's --filter-failing makes, and no file records."""
    alike, in_file = defaultdict(list), defaultdict(list)
    for run in runs:
        alike[run.candidate, run.task].append(run)
        in_file[run.file].append(run)
    for first, second in (pair for group in alike.values() for pair in permutations(group, 2)):
        is_a_retry = first.lineage and first.lineage == second.lineage
        if not second.cases < first.cases or is_a_retry or not first.records.isdisjoint(second.records):
            continue
        own, (failed, errored, wrong) = _failures([first])[0], _failures(in_file[first.file])
        if (second.cases <= own < first.cases) or second.cases in (failed, errored, wrong):
            for trial in second.trials:
                trial.doubts[questions.RERUN] = Doubt()


def _failures(runs: Sequence[Run]) -> tuple[set[str], set[str], set[str]]:
    """The cases that anyone failed: in any way, by an error, and by a wrong answer."""
    failed = [trial for run in runs for trial in run.trials if success_of(trial, run) != 1]
    errored, wrong = ({trial.case for trial in failed if bool(trial.error) is each} for each in (True, False))
    return errored | wrong, errored, wrong


def doubt_unlike_grading(runs: Sequence[Run]) -> None:
    """Where two candidates were not graded alike on a case."""
    graded: dict[tuple[str, str, bool], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def marks(run: Run, trial: Trial) -> Iterator[tuple[tuple[str, str, bool], str]]:
        for is_version, mark in ((False, trial.grader), (True, run.task_version)):
            yield from [((run.tool, trial.case, is_version), mark)] if mark else []

    for run in runs:
        for key, mark in (each for trial in run.trials for each in marks(run, trial)):
            graded[key][run.candidate].add(mark)
    differing = {key for key, own in graded.items() if len(set(map(frozenset, own.values()))) > 1}
    example = min((case for _, case, _ in differing), default="")
    for run in runs if differing else ():
        for trial in (trial for trial in run.trials if any(key in differing for key, _ in marks(run, trial))):
            if trial.scores:
                trial.doubts[questions.UNLIKE_GRADING] = Doubt(tuple(trial.scores), example)


def apply_answers(runs: Sequence[Run], answers: Answers, *kinds: Kind) -> None:
    """To those doubts, or to all. One that is answered is gone."""
    for run in runs:
        kept = []
        for trial in run.trials:
            given = {kind: answers.to(kind) for kind in trial.doubts if kind in kinds or not kinds}
            for kind, answer in given.items():
                if answer:
                    _apply(trial, answer, trial.doubts.pop(kind))
            if given.get(questions.STOPPED) == "leave-out":
                run.skipped.append(remarks.CANCELLED)
            elif given.get(questions.RERUN) == "leave-out":
                run.skipped.append(remarks.RERUN)
            else:
                kept.append(trial)
        run.trials = kept


def _apply(trial: Trial, answer: str, doubt: Doubt) -> None:
    if answer == "unknown":
        trial.scores |= dict.fromkeys(doubt.scores)
    elif answer == "original":
        trial.scores |= doubt.original
    elif answer == "separate":
        trial.case, trial.repeat = doubt.own_case, "1"
    elif answer == "stopped":
        trial.is_stopped = True
    elif answer == "errors":
        trial.error = "Another model answered."


def turn_log_likelihoods(runs: Sequence[Run], answers: Answers) -> None:
    for run in runs:
        for name in (name for name, sense in run.senses.items() if sense == "log_likelihood"):
            if answers.to(questions.LOG_LIKELIHOOD, name) == "loss":
                run.senses[name] = "lower"
                for trial in (trial for trial in run.trials if name in trial.scores):
                    trial.scores[name] = (score := trial.scores[name]) and -score
