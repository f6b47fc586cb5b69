"""The `trials` of a plan, from a survey of the files and the columns chosen in them."""

from collections.abc import Iterator, Sequence

from scorecard.base import units
from scorecard.base.columns import (
    CACHED_INPUT_TOKENS,
    COLUMN_TITLE,
    COST,
    FILE_NAME,
    INPUT_DIGEST,
    INPUT_TOKENS,
    LATENCY,
    NEVER_ZERO,
    RECORD_KEY,
    SUCCESS,
)
from scorecard.base.errors import refusal
from scorecard.base.wording import printable, quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.fractions import check_no_fractions
from scorecard.importing.guessing.guess import guess
from scorecard.importing.guessing.layouts.blocks import StackedGroup, as_guessed, passed_over
from scorecard.importing.guessing.layouts.misreadings import (
    check_models_are_read,
    check_one_run_each,
    check_sheets_or_columns,
)
from scorecard.importing.guessing.layouts.pairs import (
    beside_pairs,
    described_pairs,
    guess_pairs,
    pair_source,
    unread_figures,
    with_its_verdict,
)
from scorecard.importing.guessing.layouts.predictions import check_no_predictions
from scorecard.importing.guessing.layouts.summary import is_in_percent
from scorecard.importing.guessing.layouts.tidy import reshaped
from scorecard.importing.guessing.not_run import cases_not_run
from scorecard.importing.guessing.profile import shares
from scorecard.importing.guessing.text_columns import distinct
from scorecard.importing.survey import Survey, TableGroup
from scorecard.plan.models.answers import NO_ANSWERS, Answers
from scorecard.plan.models.fields import NOT
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.models.validation import Written
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.errors import is_error
from scorecard.readers.formats import file_stem

_LOAD_TEST = "all requests"


def guessed_sources(
    found: Survey, success: Sequence[str], answers: Answers = NO_ANSWERS
) -> tuple[list[Written], list[str]]:
    """The sources, and what was assumed to make them."""
    found = reshaped(found)
    sources, notes = export_sources(found, success), list(found.notes)
    compared = {table: guess_pairs(table) for table in found.groups}
    others = [table for table, pairs in compared.items() if not pairs]
    for table, pairs in compared.items():
        if pairs:
            sources.append(pair_source(table, with_its_verdict(table, pairs, list(success))))
            notes += [described_pairs(table, pairs), *unread_figures(table, pairs)]
            continue
        group = as_guessed(table)
        titles = {title.casefold() for title in group.header}
        is_alone = not found.exports and len(others) == len(found.groups)
        choices = guess(group, others, [name for name in success if is_alone or name.casefold() in titles], answers)
        choices = beside_pairs(group, choices) if len(others) < len(compared) else choices
        if not success:
            check_no_fractions(group, choices)
            check_no_predictions(table, choices)
            check_models_are_read(group, choices)
        check_one_run_each(group, choices)
        check_sheets_or_columns(group, choices, others)
        excluded = cases_not_run(group, choices)
        sources += [each | ({"exclude": excluded} if excluded else {}) for each in table_sources(group, choices)]
        notes += [described(group, choices), *choices.doubts, *passed_over(group, choices)]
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
    source: Written = {key: own for key, own in (("sheet", group.sheet), ("records", group.records)) if own}
    source |= {"columns": columns}
    if choices.is_summary:
        source["summary"] = {"cases": choices.count} if choices.count else {}
        source["summary"] |= {"totals": choices.totals} if choices.count and choices.totals else {}
    elif not choices.case:
        source["case"] = _LOAD_TEST
    if values := dict(_values(group, choices)):
        source["values"] = values
    if choices.left_out:
        source["where"] = {title: {NOT: cells} for title, cells in choices.left_out.items()}
    if isinstance(group, StackedGroup):
        return [_of_a_block(group, choices, source, name) for name in group.blocks]
    if choices.candidate == [FILE_NAME] and any(name != file_stem(path) for path, name in group.names.items()):
        del columns["candidate"]
        return [{"path": path, "candidate": name, **source} for path, name in group.names.items()]
    return [{"path": _one_or_list(list(group.tables)), **source}]


def _of_a_block(group: StackedGroup, choices: ColumnChoices, source: Written, candidate: str) -> Written:
    """The source of the stacked table, in the titles of one candidate's own columns."""
    block, values = group.blocks[candidate], {}
    numeric = (name for name in block if group.profiles[name].is_numeric and name not in choices.taken)
    figures = {name: name for name in numeric if not vocabulary.measures_nothing(name)}
    read = {name: {"column": held} for name, held in (figures | choices.measures).items()} | source.get("values", {})
    for name, value in read.items():
        named = {key: held for key, held in ({"column": name} | value).items() if key in ("column", "plus", "minus")}
        own = {key: title for key, held in named.items() if (title := group.title_for(candidate, held))}
        if own.get("column") in block.values():  # a shared column describes the case
            values[name] = own | {key: each for key, each in value.items() if key not in named}
    roles = source["columns"] | {"output": next(filter(vocabulary.is_an_answer, block), None)}
    columns = {
        role: group.title_for(candidate, held) if isinstance(held, str) else held
        for role, held in roles.items()
        if role != "candidate"
    }
    mapped = {"columns": {role: title for role, title in columns.items() if title}, "values": values}
    whole = {"path": _one_or_list(list(group.tables)), "candidate": candidate} | source | mapped
    return {key: own for key, own in whole.items() if own}


def _one_or_list(names: Sequence[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def _is_load_test(group: TableGroup, choices: ColumnChoices) -> bool:
    """With no cases and no grades, a request that did not fail is a success."""
    graded = any(profile.is_verdict for profile in group.profiles_but(choices.taken).values())
    return bool(choices.error) and not (choices.case or graded) and SUCCESS not in choices.measures


def _values(group: TableGroup, choices: ColumnChoices) -> Iterator[tuple[str, Written]]:
    for name, title in choices.measures.items():
        is_plain = title == name and not (name == COST and choices.is_summary)  # where it might be the run's
        value: Written = {} if is_plain else {"column": title}
        if name == SUCCESS:
            value |= _of_a_rate(group, title, choices) if choices.is_summary else _success(group, title, choices)
        may_be_all_cached = name == INPUT_TOKENS and CACHED_INPUT_TOKENS in choices.measures
        if name in NEVER_ZERO and choices.zero_is_unknown and not may_be_all_cached and (found := zeros(group, title)):
            value["map"] = dict.fromkeys(found, UNKNOWN)
        if name == INPUT_TOKENS and choices.written_to_cache:
            value["plus"] = choices.written_to_cache
        if name == INPUT_TOKENS and choices.input_includes_cached and CACHED_INPUT_TOKENS in choices.measures:
            value["minus"] = choices.measures[CACHED_INPUT_TOKENS]
        if name == LATENCY and choices.latency_unit not in (None, "ms"):
            value["multiply"] = float(units.MILLISECONDS[str(choices.latency_unit)])
        if title in choices.meanings:
            value["map"] = value.get("map", {}) | choices.meanings[title]
        if value:
            yield name, value
    for title, profile in group.profiles_but(choices.taken).items():
        are_marks = not any(word.isascii() for word in profile.grades)  # a C may as well be an answer
        is_a_grade = (
            profile.is_verdict and not vocabulary.measures_nothing(title) and (direction_of(title) or are_marks)
        )
        grades = _grades(profile.grades) if is_a_grade else {}
        if words := grades | choices.meanings.get(title, {}):
            yield title, {"map": words}
    if _is_load_test(group, choices):
        fine = sorted({cell.casefold() for cell in group.cells[choices.error].unique() if not is_error(cell)} | {""})
        yield SUCCESS, {"column": choices.error, "map": dict.fromkeys(fine, 1), "otherwise": 0}


def _of_a_rate(group: TableGroup, title: str, choices: ColumnChoices) -> Written:
    return {"multiply": 0.01} if title not in choices.totals and is_in_percent(group, title) else {}


def _grades(words: Sequence[str]) -> dict[str, float | str]:
    return {word: vocabulary.GRADES[word.casefold()] for word in words}


def zeros(group: TableGroup, title: str) -> list[str]:
    """How the column spells 0."""
    cells = distinct(group.cells[title])
    return sorted(cells[cells.str.fullmatch(r"[^\w.,]*0([.,]0*)?[^0-9]*")])


def _success(group: TableGroup, title: str, choices: ColumnChoices) -> Written:
    profile, empty = group.profiles[title], {"": 0} if choices.empty_fails else {}
    if choices.expected:
        return {"equals": choices.expected}
    if choices.successes is not None:
        return {"map": dict.fromkeys(choices.successes, 1) | empty, "otherwise": 0}
    if not profile.is_verdict:
        return {"map": _full_marks(group, title) | empty, "otherwise": 0}
    grades = _grades(profile.grades) | empty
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


def _unplain_failures(success: Written) -> str:
    failures = [word for word, worth in success.get("map", {}).items() if worth == 0]
    words = [quoted(word) for word in failures if word.casefold() in vocabulary.NOT_QUITE_WRONG]
    return f", with {series(words)} as a failure" if words else ""


def column_in_words(title: str) -> str:
    if title == COLUMN_TITLE:
        return f"the title of each column ({title})"
    return f"the key that it stands under ({title})" if title.startswith(RECORD_KEY) else quoted(title)


def described(group: TableGroup, choices: ColumnChoices) -> str:
    values = dict(_values(group, choices))
    own_name = "the sheet's name" if group.sheet in group.names.values() else "the file's name"
    if not group.sheet and any(name != file_stem(path) for path, name in group.names.items()):
        own_name = "the folder's name"

    def titles(columns: Sequence[str]) -> str:
        return " with ".join(own_name if column == FILE_NAME else column_in_words(column) for column in columns)

    parts = [f"the candidate is {titles(choices.candidate)}"]
    if isinstance(group, StackedGroup):
        parts = [f"the candidates are {series([quoted(name) for name in group.blocks])}, each with its own columns"]
    parts += [f"the trials are the records at {quoted(group.records)}"] if group.records else []
    if choices.is_summary:
        parts.append("each row sums up a run" + (f" of {quoted(choices.count)} cases" if choices.count else ""))
        parts += [f"{quoted(title)} is a total" for title in choices.totals]
    else:
        parts.append(
            f"the case is {titles(choices.case)}" if choices.case else "no column is the case, so all rows are one"
        )
    parts += [f"the trial is {titles(choices.trial)}"] if choices.trial else []
    parts += [
        f"the column {quoted(text)} is no candidate" if title == COLUMN_TITLE else f"the row {quoted(text)} is no trial"
        for title, texts in choices.left_out.items()
        for text in texts
    ]
    parts += [f"the error is {titles([choices.error])}"] if choices.error else []
    for name, title in choices.measures.items():
        how = f" in {choices.latency_unit}" if name == LATENCY and choices.latency_unit != "ms" else ""
        how += ", without partial credit" if name == SUCCESS and "otherwise" in values.get(name, {}) else ""
        how += _unplain_failures(values.get(name, {})) if name == SUCCESS else ""
        how += ", where 0 means unknown" if UNKNOWN in values.get(name, {}).get("map", {}).values() else ""
        how += "".join(
            f" {key} {quoted(values[name][key])}" for key in ("plus", "minus", "equals") if key in values.get(name, {})
        )
        parts += [f"{name} is {quoted(title)}{how}"] if title != name or how else []
    return f"Assumed for {series([table.name for table in group.tables.values()], most=3)}: {'; '.join(parts)}."
