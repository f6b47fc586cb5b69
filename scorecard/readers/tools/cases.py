"""The names of cases and repeats, for tools in which a case's id is optional and need not be unique."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scorecard.readers.tools.json_fields import as_id, one_line
from scorecard.readers.tools.run import Trial


def name_cases(trials: Sequence[Trial]) -> None:
    """A trial without a case is known by its input. Inputs that share an id get a suffix, and equal ones repeat."""
    asked = defaultdict(set)
    for trial in trials:
        asked[trial.case].add(trial.question)
    seen: Counter[str] = Counter()
    for trial in trials:
        trial.is_known_by_input = not trial.case.strip()
        if trial.is_known_by_input:
            trial.case = f"{one_line(trial.input, 60)} #{trial.question[:8]}"
        elif len(asked[trial.case]) > 1:
            trial.case = f"{as_id(trial.case)} #{trial.question[:8]}"
        trial.case = as_id(trial.case)
        seen[trial.case] += 1
        trial.repeat = str(seen[trial.case])
