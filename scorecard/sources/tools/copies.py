"""What is a repeat: not a superseded log, not a second export, and not a cached copy of a trial that is here."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scorecard.sources.tools import remarks
from scorecard.sources.tools.candidates import is_copy_without_ids, share_a_record
from scorecard.sources.tools.run import Remark, Run, Trial
from scorecard.study.wording import count


def drop_copies(runs: Sequence[Run]) -> tuple[list[Run], list[str]]:
    """Takes the copies out of each run. Gives the runs that still count, and notes on those that do not."""
    alike: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        alike[run.candidate, run.task].append(run)
    current, notes = [], []
    for group in alike.values():
        group.sort(key=lambda run: (run.created, run.finished, len(run.trials), run.file))
        standing = []
        for position, run in enumerate(group):
            later = next((other for other in reversed(group[position + 1 :]) if _supersedes(other, run)), None)
            if later and (later.created != run.created or not run.finished):
                notes.append(_superseded(run, later))
                run.trials = []
            else:
                standing.append(run)
        # The fullest format first, so that it is the one that stays.
        standing.sort(key=lambda run: (not any(trial.record for trial in run.trials), run.task_settings is None))
        _drop_second_exports(standing)
        _drop_cached_copies(standing)
        _tell_repeats_apart(standing)
        current += standing
    return current, notes


def _supersedes(later: Run, earlier: Run) -> bool:
    # Some writers reuse an id for a whole new run, which is then a true repeat.
    is_retry = not earlier.finished or share_a_record(earlier, later)
    return bool(earlier.lineage) and earlier.lineage == later.lineage and is_retry


def _superseded(run: Run, later: Run) -> str:
    errors = sum(bool(trial.error) for trial in run.trials)
    lost = f"{count(len(run.trials), 'trial')} of {run.candidate}" + (f", {errors} of them errored" if errors else "")
    return f"Left out: {run.file} ({lost}), because {later.file} retried it."


def _drop_second_exports(runs: list[Run]) -> None:
    records: set[str] = set()
    for position, run in enumerate(runs):
        whole = any(is_copy_without_ids(run, other) for other in runs[:position])
        _keep(run, [trial for trial in run.trials if not whole and not _seen(trial.record, records)], remarks.COPIED)


def _drop_cached_copies(runs: list[Run]) -> None:
    answers = {trial.answer for run in runs for trial in run.trials if not trial.cached}
    for run in runs:
        kept = [trial for trial in run.trials if not (trial.cached and _seen(trial.answer, answers))]
        _keep(run, kept, remarks.CACHED_COPY)


def _seen(mark: str, marks: set[str]) -> bool:
    known = mark in marks
    marks.add(mark)
    return known and bool(mark)


def _keep(run: Run, trials: list[Trial], why_not_the_rest: Remark) -> None:
    run.skipped += [why_not_the_rest] * (len(run.trials) - len(trials))
    run.trials = trials


def _tell_repeats_apart(runs: list[Run]) -> None:
    uses = Counter((trial.case, trial.repeat) for run in runs for trial in run.trials)
    if max(uses.values(), default=0) > 1:
        for number, run in enumerate((run for run in runs if run.trials), start=1):
            for trial in run.trials:
                trial.repeat = f"run{number}-{trial.repeat}"
