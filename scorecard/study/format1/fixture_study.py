"""A format 1 fixture becomes a study. Each check reads what it needs, so that one fault hides no other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.base.categories import sorted_categories
from scorecard.base.columns import ERRORED
from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.places import KeyPath, ParsedFile, dotted
from scorecard.base.wording import quoted
from scorecard.plan.fixture import STRUCTURED_OUTPUT, Fixture, rules_of_fixture
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.fields import as_word, folded, parse_name
from scorecard.plan.models.validation import validate
from scorecard.readers.files import File, Files
from scorecard.readers.tools.json_fields import at, sequence
from scorecard.study.coverage import identical_coverage
from scorecard.study.format1.fixture_trials import FixtureTrials
from scorecard.study.study import Study

_WAY_OUT = "Or use a format 2 plan with coverage: common-cases."


def study_of_fixture(document: ParsedFile, file: File, beside: Files, problems: Problems) -> Study:
    fixture, _ = validate(Fixture, document, at(document.data, "decision", "as_of"), problems)
    _unique_names(document, ("decision", "sensitivity_weights"), "name", str, problems)
    ids = _unique_names(document, ("candidates",), "id", folded, problems)

    candidates = _list_at(document.data, "candidates")
    lists = {position: _list_at(candidate, "trials") for position, candidate in enumerate(candidates)}
    checked = FixtureTrials(document, lists, problems) if any(lists.values()) else None
    if checked is None:
        raise problems.error()
    required = _list_at(document.data, "decision", "required_capabilities")
    if STRUCTURED_OUTPUT in [as_word(word) for word in required if isinstance(word, str)]:
        checked.check_success_has_structure()
    table = checked.table
    if len(ids) < len(candidates) or table["case_id"].isna().any():
        raise problems.error()

    trials = pd.DataFrame(
        {
            "candidate": sorted_categories(table["candidate"].astype("category").cat.rename_categories(ids)),
            "case": sorted_categories(table["case_id"]),
            "trial": table["trial_id"],
            "error": pd.Series("", index=table.index, dtype="category"),
            ERRORED: False,
        }
    )
    try:
        coverage = identical_coverage(trials, document.name, "Run the missing trials.", fix_to_type=_WAY_OUT)
    except ScorecardError as error:
        raise ScorecardError([replace(error.problems[0], place=checked.place_of_the_odd_one())]) from None
    if fixture is None or problems:
        raise problems.error()
    rules = rules_of_fixture(fixture.decision)
    return Study(
        file=file,
        beside=beside,
        plan=None,
        version=fixture.version,
        task=fixture.decision.task,
        as_of=fixture.decision.as_of,
        rules=rules,
        facts={
            candidate.id: Facts.model_construct(**{key: getattr(candidate, key) for key in Facts.model_fields})
            for candidate in sorted(fixture.candidates, key=lambda candidate: candidate.id)
        },
        trials=trials,
        values=table[[metric.column for metric in rules.metrics.values()]],
        coverage=coverage,
        inputs=(file.input,),
        notices=document.notices,
    )


def _list_at(data: Any, *path: str | int) -> list[Any]:
    return sequence(at(data, *path))


def _unique_names(
    document: ParsedFile, path: KeyPath, key: str, compared_as: Callable[[str], str], problems: Problems
) -> dict[int, str]:
    """The valid names in a list of objects, by position. One that is already taken is a fault."""
    names: dict[int, str] = {}
    first_at: dict[str, int] = {}
    for position, entry in enumerate(_list_at(document.data, *path)):
        with suppress(ValueError):  # the model reports a name that is no name
            name = parse_name(at(entry, key))
            first = first_at.setdefault(compared_as(name), position)
            if first == position:
                names[position] = name
                continue
            relation = "is already" if names[first] == name else "is ambiguous: it differs only in letter case from"
            message = f"{quoted(name)} {relation} the {key} of {dotted((*path, first))}. Rename one of them."
            problems.add(document.place(*path, position, key), message)
    return names
