"""What is a repeat: not a superseded log, not a second export, and not a cached copy of a trial that is here."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scorecard.base.errors import refusal
from scorecard.base.notices import questions, remarks
from scorecard.base.notices.notes import RETRIED
from scorecard.base.notices.notice import Notice
from scorecard.base.notices.remarks import Remark
from scorecard.base.wording import quoted
from scorecard.readers.tools.candidates import is_copy_without_ids
from scorecard.readers.tools.run import Run, Trial, TrialQuestion
from scorecard.readers.tools.success import success_of


def drop_copies(runs: Sequence[Run]) -> tuple[list[Run], list[Notice]]:
    """Takes the copies out of each run. Gives the runs that still count, and notes on those that do not."""
    alike: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        alike[run.candidate, run.task].append(run)
    current, notes = [], []
    for group in alike.values():
        group.sort(key=lambda run: (run.created, run.finished, len(run.trials), run.file))
        standing = []
        for position, run in enumerate(group):
            retries = [other for other in group[position + 1 :] if _supersedes(other, run)]
            if retries:
                notes += _give_way(run, retries)
            if run.trials or not retries:
                standing.append(run)
        # The fullest format first, so that it is the one that stays.
        standing.sort(key=lambda run: (not any(trial.record for trial in run.trials), run.task_settings is None))
        _drop_second_exports(standing)
        _drop_cached_copies(standing)
        _tell_repeats_apart(standing)
        current += standing
    return current, notes


def _supersedes(later: Run, earlier: Run) -> bool:
    if not earlier.lineage or earlier.lineage != later.lineage:
        return False
    # Some writers reuse an id for a whole new run, which is then a true repeat.
    return not earlier.finished or (later.created != earlier.created and not earlier.records.isdisjoint(later.records))


def _give_way(run: Run, retries: list[Run]) -> list[Notice]:
    """A retry that was itself cut short replaces only the trials that it has."""
    redone = {(trial.case, trial.repeat) for retry in retries for trial in retry.trials}
    is_whole = any(retry.finished for retry in retries)
    lost = [trial for trial in run.trials if is_whole or (trial.case, trial.repeat) in redone]
    run.trials = [trial for trial in run.trials if not is_whole and (trial.case, trial.repeat) not in redone]
    errors = sum(bool(trial.error) for trial in lost)
    about = Notice(RETRIED, (run.candidate,), file=run.file, count=len(lost), number=errors, names=(retries[-1].file,))
    return [about] if lost else []


Firsts = dict[str, tuple[Run, Trial]]


def _drop_second_exports(runs: list[Run]) -> None:
    firsts: Firsts = {}
    for position, run in enumerate(runs):
        whole = any(is_copy_without_ids(run, other) for other in runs[:position])
        kept = [trial for trial in run.trials if not whole and _is_first(trial.record, run, trial, firsts)]
        _keep(run, kept, remarks.COPIED)


def _drop_cached_copies(runs: list[Run]) -> None:
    firsts: Firsts = {trial.answer: (run, trial) for run in runs for trial in run.trials if not trial.cached}
    for run in runs:
        kept = [trial for trial in run.trials if not trial.cached or _is_first(trial.answer, run, trial, firsts)]
        _keep(run, kept, remarks.CACHED_COPY)


def _is_first(mark: str, run: Run, trial: Trial, firsts: Firsts) -> bool:
    """A copy that was graded anew is refused: the files' names would otherwise decide which grade counts."""
    first_run, first = firsts.setdefault(mark, (run, trial)) if mark else (run, trial)
    if first_run is not run and success_of(first, first_run) != success_of(trial, run):
        message = f"case {quoted(trial.case)} is also in {first_run.file}, where the same answer has other scores."
        raise refusal(run.file, f"{message} Keep the file whose scoring counts, and leave out the other.")
    if first_run is not run and first.scores != trial.scores:
        differing = (name for name, score in first.scores.items() if trial.scores.get(name, score) != score)
        if names := tuple(differing):
            first.questions[questions.GRADED_TWICE] = TrialQuestion(names)
    return first is trial


def _keep(run: Run, trials: list[Trial], why_not_the_rest: Remark) -> None:
    run.skipped += [why_not_the_rest] * (len(run.trials) - len(trials))
    run.trials = trials


def _tell_repeats_apart(runs: list[Run]) -> None:
    uses = Counter((trial.case, trial.repeat) for run in runs for trial in run.trials)
    if max(uses.values(), default=0) > 1:
        for number, run in enumerate((run for run in runs if run.trials), start=1):
            for trial in run.trials:
                trial.repeat = f"run{number}-{trial.repeat}"
