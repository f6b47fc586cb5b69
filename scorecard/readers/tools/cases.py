"""The names of cases and repeats, for tools in which a case's id is optional and need not be unique."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from scorecard.base.notices import questions
from scorecard.readers.tools.json_fields import as_id, digest, one_line
from scorecard.readers.tools.run import Run, Trial, TrialQuestion


def name_cases(trials: Sequence[Trial]) -> None:
    """A trial without a case is known by its input. Inputs that share an id get a suffix, and equal ones repeat."""
    asked = defaultdict(set)
    for trial in trials:
        asked[trial.case].add(trial.question)
    seen: Counter[str] = Counter()
    for trial in trials:
        trial.is_known_by_input = not trial.case.strip()
        if trial.is_known_by_input:
            trial.case = _by_input(trial, trial.question)
        elif len(asked[trial.case]) > 1:
            trial.case = f"{as_id(trial.case)} #{trial.question[:8]}"
        trial.case = as_id(trial.case)
        seen[trial.case] += 1
        trial.repeat = str(seen[trial.case])


def _by_input(trial: Trial, question: str) -> str:
    return f"{one_line(trial.input, 60)} #{question[:8]}"


def part_equal_inputs(runs: Sequence[Run]) -> None:
    """One prompt with several references is several cases. What was retrieved may be the candidate's own doing."""
    for alike in _by_case(runs):
        if any(len({trial.expected for trial in own}) > 1 for own in alike):
            _part(alike, lambda trial: trial.expected)
    for alike in _by_case(runs):
        retrieved = {frozenset(trial.retrieved for trial in own) for own in alike}
        if max(map(len, retrieved)) == 1:
            continue
        if len(alike) > 1 and len(retrieved) == 1:  # every candidate was given the same
            _part(alike, lambda trial: trial.retrieved)
            continue
        for trial in (trial for own in alike for trial in own):
            own_case = as_id(_by_input(trial, digest(trial.question, trial.repeat)))
            trial.questions[questions.UNNAMED_CASES] = TrialQuestion(own_case=own_case)


def _by_case(runs: Sequence[Run]) -> list[list[list[Trial]]]:
    """For each case, each run's trials of it."""
    found: dict[str, dict[Run, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for trial in (trial for trial in run.trials if trial.retrieved):
            found[trial.case][run].append(trial)
    return [list(alike.values()) for alike in found.values()]


def _part(alike: list[list[Trial]], mark_of: Callable[[Trial], str]) -> None:
    for own in alike:
        for trial in own:
            trial.case, trial.question = "", digest(trial.question, mark_of(trial))
        name_cases(own)
