"""The `trials` of a plan, from a survey of the files and the columns chosen in them."""

from collections.abc import Iterator, Sequence

from scorecard.base import units
from scorecard.base.columns import (
    CACHED_INPUT_TOKENS,
    FILE_NAME,
    INPUT_DIGEST,
    INPUT_TOKENS,
    LATENCY,
    NEVER_ZERO,
    SUCCESS,
)
from scorecard.base.errors import refusal
from scorecard.base.wording import printable, quoted, series
from scorecard.importing import vocabulary
from scorecard.importing.choices import ColumnChoices
from scorecard.importing.guess import guess
from scorecard.importing.profile import shares
from scorecard.importing.survey import Survey, TableGroup
from scorecard.plan.models.answers import NO_ANSWERS, Answers
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.models.validation import Written
from scorecard.readers.cells.errors import is_error
from scorecard.readers.formats import file_stem

_LOAD_TEST = "all requests"


def guessed_sources(
    found: Survey, success: Sequence[str], answers: Answers = NO_ANSWERS
) -> tuple[list[Written], list[str]]:
    """The sources, and what was assumed to make them."""
    sources, notes = export_sources(found, success), list(found.notes)
    for group in found.groups:
        titles = {title.casefold() for title in group.header}
        choices = guess(
            group, found.groups, [name for name in success if not found.exports or name.casefold() in titles], answers
        )
        if choices.success_options:
            options = series([quoted(title) for title in choices.success_options], most=30)
            message = f"several columns could say what success is. Choose one. The options are {options}."
            raise refusal(printable(next(iter(group.tables))), message, "Name it with --success.")
        sources += table_sources(group, choices)
        notes += [described(group, choices), *choices.doubts]
    return sources, notes


def export_sources(found: Survey, success: Sequence[str]) -> list[Written]:
    if not found.exports:
        return []
    return [{"path": _one_or_list(found.exports)} | ({"success": _one_or_list(success)} if success else {})]


def table_sources(group: TableGroup, choices: ColumnChoices) -> list[Written]:
    ids = {"candidate": choices.candidate, "case": choices.case, "trial": choices.trial}
    columns = {role: _one_or_list(titles) for role, titles in ids.items() if titles}
    columns |= {"error": choices.error} if choices.error else {}
    columns |= {"input": choices.input} if choices.input not in (None, INPUT_DIGEST) else {}
    source: Written = {"sheet": group.sheet} if group.sheet else {}
    source |= {"columns": columns} | ({} if choices.case else {"case": _LOAD_TEST})
    if choices.one_for_each_candidate:
        columns.pop("candidate", None)
        return [
            {
                "path": _one_or_list(list(group.tables)),
                "candidate": title,
                **source,
                "values": {SUCCESS: {"column": title} | _success(group, title, choices)},
            }
            for title in choices.one_for_each_candidate
        ]
    if values := dict(_values(group, choices)):
        source["values"] = values
    if choices.candidate == [FILE_NAME] and any(name != file_stem(path) for path, name in group.names.items()):
        del columns["candidate"]
        return [{"path": path, "candidate": name, **source} for path, name in group.names.items()]
    return [{"path": _one_or_list(list(group.tables)), **source}]


def _one_or_list(names: Sequence[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def _is_load_test(group: TableGroup, choices: ColumnChoices) -> bool:
    """With no cases and no grades, a request that did not fail is a success."""
    graded = any(profile.is_verdict and title not in choices.taken for title, profile in group.profiles.items())
    return bool(choices.error) and not (choices.case or graded) and SUCCESS not in choices.measures


def _values(group: TableGroup, choices: ColumnChoices) -> Iterator[tuple[str, Written]]:
    for name, title in choices.measures.items():
        value: Written = {} if title == name else {"column": title}
        if name == SUCCESS:
            value |= _success(group, title, choices)
        may_be_all_cached = name == INPUT_TOKENS and CACHED_INPUT_TOKENS in choices.measures
        if name in NEVER_ZERO and choices.zero_is_unknown and not may_be_all_cached and (found := zeros(group, title)):
            value["map"] = dict.fromkeys(found, UNKNOWN)
        if name == INPUT_TOKENS and choices.written_to_cache:
            value["plus"] = choices.written_to_cache
        if name == INPUT_TOKENS and choices.input_includes_cached and CACHED_INPUT_TOKENS in choices.measures:
            value["minus"] = choices.measures[CACHED_INPUT_TOKENS]
        if name == LATENCY and choices.latency_unit not in (None, "ms"):
            value["multiply"] = float(units.MILLISECONDS[str(choices.latency_unit)])
        if value:
            yield name, value
    if _is_load_test(group, choices):
        fine = sorted({cell.casefold() for cell in group.cells[choices.error].unique() if not is_error(cell)} | {""})
        yield SUCCESS, {"column": choices.error, "map": dict.fromkeys(fine, 1), "otherwise": 0}


def zeros(group: TableGroup, title: str) -> list[str]:
    """How the column spells 0."""
    cells = group.cells[title].drop_duplicates()
    return sorted(cells[cells.str.fullmatch(r"[^\w.,]*0([.,]0*)?[^0-9]*")])


def _success(group: TableGroup, title: str, choices: ColumnChoices) -> Written:
    profile, empty = group.profiles[title], {"": 0} if choices.empty_fails else {}
    if choices.successes is not None:
        return {"map": dict.fromkeys(choices.successes, 1) | empty, "otherwise": 0}
    if not profile.is_verdict:
        return {"map": _full_marks(group, title) | empty, "otherwise": 0}
    grades = {grade: vocabulary.GRADES[grade.casefold()] for grade in profile.grades} | empty
    return {"map": grades} if grades else {}


def _full_marks(group: TableGroup, title: str) -> dict[str, int]:
    """The spellings of 1 in a column that also gives partial credit."""
    found = shares(group.cells[title].unique())
    if found is None:
        message = (
            "it is neither pass or fail, nor a score from 0 to 1. Say which of its values mean success, in the "
            "dashboard's editor or with values in a plan."
        )
        raise refusal(f"Column {printable(title)}", message)
    return {text: 1 for text, share in sorted(found.items()) if share == 1} or {"1": 1}


def described(group: TableGroup, choices: ColumnChoices) -> str:
    values = dict(_values(group, choices))
    own_name = "the sheet's name" if group.sheet in group.names.values() else "the file's name"

    def titles(columns: Sequence[str]) -> str:
        return " with ".join(own_name if column == FILE_NAME else quoted(column) for column in columns)

    parts = [f"the candidate is {titles(choices.candidate)}"]
    parts.append(
        f"the case is {titles(choices.case)}" if choices.case else "no column is the case, so all rows are one"
    )
    parts += [f"the trial is {titles(choices.trial)}"] if choices.trial else []
    parts += [f"the error is {titles([choices.error])}"] if choices.error else []
    for name, title in choices.measures.items():
        how = f" in {choices.latency_unit}" if name == LATENCY and choices.latency_unit != "ms" else ""
        how += ", without partial credit" if name == SUCCESS and not group.profiles[title].is_verdict else ""
        how += ", where 0 means unknown" if UNKNOWN in values.get(name, {}).get("map", {}).values() else ""
        how += "".join(
            f" {key} {quoted(values[name][key])}" for key in ("plus", "minus") if key in values.get(name, {})
        )
        parts += [f"{name} is {quoted(title)}{how}"] if title != name or how else []
    return f"Assumed for {series([table.name for table in group.tables.values()], most=3)}: {'; '.join(parts)}."
