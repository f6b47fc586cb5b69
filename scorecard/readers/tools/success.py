"""What is success: full marks on one score. Among several, the user chooses."""

from collections import defaultdict
from collections.abc import Sequence

from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.plan.models.fields import as_word
from scorecard.readers.tools.run import Run, Trial


def options_of(runs: Sequence[Run]) -> dict[Run, list[str]]:
    """For each run, the scores that could be success without anyone saying so."""
    partial = {
        name
        for run in runs
        for trial in run.trials
        for name, score in trial.scores.items()
        if score not in (0, 1, None)
    }
    partial |= {name for run in runs for name in run.graded or ()}
    return {
        run: [name for name in names if run.graded is None or name not in partial]
        for run, names in _shares_of(runs).items()
    }


def _shares_of(runs: Sequence[Run]) -> dict[Run, list[str]]:
    """For each run, its scores that never leave 0 to 1 in these runs. One whose grader always failed is among them."""
    values: dict[str, set[float]] = defaultdict(set)
    for run in runs:
        for trial in run.trials:
            for name, value in trial.scores.items():
                values[name].update([] if value is None else [value])
    usable = {name for name, seen in values.items() if all(0 <= value <= 1 for value in seen)}
    usable -= {name for run in runs for name, sense in run.senses.items() if sense not in ("higher", "unknown")}
    return {
        run: [name for name in dict.fromkeys(name for trial in run.trials for name in trial.scores) if name in usable]
        for run in runs
    }


def choose_success(runs: Sequence[Run], wanted: Sequence[str], place: str) -> None:
    """Sets each run's `success`: the first wanted score that it has, or else its only option, if 1 is good."""
    options = _shares_of(runs)
    everything = list(dict.fromkeys(name for names in options.values() for name in names))
    for choice in wanted:
        if not any(_matches(choice, names) for names in options.values()):
            cause = f"no score from 0 to 1 is called {quoted(choice)}"
            if any(_matches(choice, [name for name in run.senses if run.senses[name] != "unknown"]) for run in runs):
                cause += ", where 1 is best"
            raise refusal(place, f"{cause}. {_listed(everything)}")
    for run, names in options.items():
        matches = next(filter(None, (_matches(choice, names) for choice in wanted)), [])
        if len(matches) > 1:
            raise refusal(run.file, f"the choice of success fits several scores. {_listed(matches)}")
        run.success = matches[0] if matches else None
    chosen_for = {(run.tool, run.task): run.success for run in runs if run.success}
    unasked = [run for run in runs if not run.success]
    for run, names in options_of(runs).items():
        if run.success or not options[run]:
            continue
        if other := chosen_for.get((run.tool, run.task)):
            message = f"it has no score {quoted(other)}, which is success for other runs of this task."
            fix = "Choose one that all have, or name a second choice."
            raise refusal(run.file, f"{message} {fix} {_listed(options[run])}")
        if not names:
            continue
        if len(names) > 1 and run.verdict not in names:
            message = f"several scores could say what success is. Choose one. {_listed(names)}"
            raise refusal(run.file, message, "Name it with --success, or with success in the plan.")
        run.success = run.verdict if run.verdict in names else names[0]
    _check_alike([run for run in runs if run.graded is not None and run.success and not wanted])
    # A 1 may as well mark a harm. Such a score still counts as a rival above, since it may be what success is.
    unknown = {name for run in runs for name, sense in run.senses.items() if sense == "unknown"}
    for run in unasked:
        run.success = None if run.success in unknown else run.success


def drop_guessed_success(runs: Sequence[Run], wanted: Sequence[str]) -> None:
    """Where neither a plan nor a person has chosen it, a score such as `contains_pii` is no success."""
    unsure = {name for run in runs for name in run.guessed_senses}
    unsure -= {name for choice in wanted for name in _matches(choice, sorted(unsure))}
    guessed = [run for run in runs if run.success in unsure]
    if guessed and any(run.success and run not in guessed for run in runs):  # a plan would read it as success too
        cause = f"nothing says whether 1 is good in its score {quoted(str(guessed[0].success))}."
        fix = "If it is, choose it as success beside the other tasks' scores. If not, leave this file out."
        raise refusal(guessed[0].file, f"{cause} {fix}", "Name each score with --success.")
    for run in guessed:
        run.success = None


def _check_alike(runs: Sequence[Run]) -> None:
    """Two candidates must not each be judged by a score that only it has."""
    firsts: dict[tuple[str, str], Run] = {}
    for run in runs:
        if (first := firsts.setdefault((run.tool, run.task), run)).success != run.success:
            theirs = f"that of {first.file} is {quoted(str(first.success))}"
            message = f"its score of pass or fail is {quoted(str(run.success))}, and {theirs}."
            raise refusal(run.file, f"{message} Say what success is.", "If both are, name each with --success.")


def _matches(choice: str, names: list[str]) -> list[str]:
    """A part of a name will do, such as `vote` for `exact_match,vote`."""
    word = as_word(choice)
    whole = [name for name in names if name == choice] or [name for name in names if as_word(name) == word]
    return whole or [name for name in names if word in map(as_word, (*name.split(",", 1), name.rpartition(".")[2]))]


def _listed(names: list[str]) -> str:
    return f"The options are {series([quoted(name) for name in names], most=30)}." if names else "There is none."


def success_of(trial: Trial, run: Run) -> float | None:
    if trial.error or trial.is_stopped:
        return 0.0
    score = trial.scores.get(run.success or "")
    return None if score is None else float(score == 1)
