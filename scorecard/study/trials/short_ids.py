"""Finding the cases that are known only by their input, and the study in which they go by short ids."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.base.categories import sorted_categories
from scorecard.base.columns import FILE_NAME
from scorecard.base.units import spaced
from scorecard.plan.models.source import Source
from scorecard.readers.cells.texts import as_name, converted
from scorecard.readers.table import Table
from scorecard.study.case_ids import FREE_TEXT, SHORT_ID, short_ids
from scorecard.study.study import Study
from scorecard.study.trials.source_part import SourcePart

_TITLE_OF_A_NAME = re.compile(
    r"((test ?)?(case|fall)|test|cas|caso|用例|scenario)( description)?$|description$"
    r"|.*\b(?!said)(\w*id|name|key|no|nr|number)$"
)
_TITLE_OF_AN_INPUT = re.compile(r"input|question|query|prompt|message|text|instruction|utterance|frage|问题|题目")
_NUMBERED = r"(?i)([a-z]{1,3}|case|question|query|prompt|input|task|item)?[-_ #]?[0-9]{1,6}|" + SHORT_ID
# What somebody said, or what the promptfoo reader makes of a test's variables, as an earlier `import` wrote it.
_NO_NAME = "[?\uff1f]|(?:^|[.,!] )I[ '\u2019]|(?:^| )(?i:my|please) | #[0-9a-f]{8}"


def cases_known_by_input(table: Table, source: Source, cases: "pd.Series[Any]") -> frozenset[str]:
    """`cases` has the case of each of the table's rows."""
    titles, names = source.columns.of("case"), cases.cat.categories
    if source.only_case or source.copy_of:
        return frozenset()
    if table.from_tool and titles == ["case"]:
        return table.input_cases.intersection(names)
    if len(titles) == 1:
        return frozenset(inputs_among(names, titles[0]))
    found: set[str] = set()
    for title in titles:
        cells = converted(table.cells[title], as_name)
        found.update(cases[cells.isin(inputs_among(cells.cat.categories, title))].unique())
    return frozenset(found)


def inputs_among(cells: "pd.Index[str]", title: str) -> "pd.Index[str]":
    words = spaced(title)
    if title == FILE_NAME or _TITLE_OF_A_NAME.match(words):
        spoken = cells[cells.str.contains(_NO_NAME)]
        if len(spoken) <= len(cells) / 2:  # or else the title misleads, and the rest are inputs too
            return spoken
    elif _TITLE_OF_AN_INPUT.search(words):
        return cells[(cells != "") & ~cells.str.fullmatch(_NUMBERED)]
    return cells[cells.str.contains(f"{FREE_TEXT}|{_NO_NAME}")]


def short_ids_in(parts: Sequence[SourcePart]) -> dict[str, str]:
    return short_ids({case for part in parts for case in part.input_cases})


def under_one_name(parts: list[SourcePart]) -> list[SourcePart]:
    """A table that `import` wrote has the short id of a case, where a file beside it has the input."""
    if len(parts) == 1 or not (inputs := {own: name for name, own in short_ids_in(parts).items()}):
        return parts

    def renamed(part: SourcePart) -> SourcePart:
        cases = converted(part.trials["case"], lambda case: inputs.get(case, case))
        return replace(part, trials=part.trials.assign(case=cases))

    return list(map(renamed, parts))


def with_short_ids(study: Study, ids: dict[str, str]) -> Study:
    """But for its coverage, which the caller works out again."""

    def shortened(names: "pd.Series[Any]") -> "pd.Series[Any]":
        return converted(names, lambda name: ids.get(name, name))

    def by_case(labels: "pd.Series[str]") -> "pd.Series[str]":
        return shortened(labels).astype("str").rename(ids).reindex(order)

    cases = sorted_categories(shortened(study.trials["case"]))
    order = cases.cat.categories
    shown = replace(
        study,
        trials=study.trials.assign(case=cases),
        case_labels=pd.DataFrame({title: by_case(labels) for title, labels in study.case_labels.items()}, index=order),
        clusters=None if study.clusters is None else by_case(study.clusters),
        other_case_names=ids,
    )
    return with_own_ids(shown)


def with_own_ids(study: Study) -> Study:
    """In its must-pass cases and its notices, which have each case as the plan calls it."""
    return replace(
        study,
        must_pass=tuple(sorted(set(map(study.case_called, study.must_pass)))),
        notices=tuple(each.renamed({"case": study.case_called}) for each in study.notices),
    )
