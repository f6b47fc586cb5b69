"""In step 2, what the columns of a table hold. The guesses are only the first answers."""

import json
from dataclasses import replace
from functools import partial
from hashlib import sha256

import pandas as pd
import streamlit as st

from scorecard.base.columns import (
    CACHED_INPUT_TOKENS,
    COLUMN_TITLE,
    COST,
    ERRORED,
    FILE_NAME,
    INPUT_TOKENS,
    KEYS,
    LATENCY,
    NEVER_ZERO,
    OUTPUT_TOKENS,
    SUCCESS,
)
from scorecard.base.wording import quoted, series
from scorecard.dashboard import show
from scorecard.dashboard.editor import pairs
from scorecard.dashboard.editor.form import Form
from scorecard.document.blocks import Finding
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.guess import guess, is_within_input, time_unit
from scorecard.importing.guessing.layouts.blocks import (
    StackedGroup,
    guessed_blocks,
    one_column_each,
    passed_over,
    stacked,
)
from scorecard.importing.guessing.layouts.pairs import PairChoices, beside_pairs, guess_pairs
from scorecard.importing.guessing.layouts.predictions import about_predictions
from scorecard.importing.guessing.odd_cells import Cell, rows_to_offer, stray_words
from scorecard.importing.sources import table_sources, zeros
from scorecard.importing.survey import Survey, TableGroup
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.models.validation import Written
from scorecard.readers.cells.directions import direction_of
from scorecard.workspace.drafts.draft import Aside, Path
from scorecard.workspace.drafts.earlier_mapping import as_mapped, with_conversions, with_value_called

_MOST_VALUES_TO_OFFER = 30
_PREVIEW_ROWS = 6
_HOLDS = {SUCCESS: "Success", LATENCY: "Latency", COST: "Cost"}
_OF_A_VERDICT: dict[str, float | str] = {"A failure": 0, "A success": 1, "It was not graded": UNKNOWN}
_OF_A_NUMBER: dict[str, float | str] = {"It was not measured": UNKNOWN, "Zero": 0}
_OF_A_CASE, _OF_THE_RUN = "one case", "the whole run"
_IN_WORDS = {FILE_NAME: "the file's or sheet's name", COLUMN_TITLE: "the title of each column"}
_IF_EMPTY = {"candidate": "Choose a column", "case": "none: a load test", "trial": "none: each row is one"}


def sources_of(form: Form, number: int, found: Survey) -> list[Written] | None:
    """None while something is still to be answered."""
    with st.container(border=True):
        show.text(f"The columns of {series([table.name for table in found.groups[number].tables.values()], most=3)}")
        table = found.groups[number]
        compared = pairs.as_before(table, form.material.earlier_sources) or _guessed_pairs(form, number, found)
        is_offered = compared or _guessed(form, number, table, found).candidate in ([], [FILE_NAME])
        if is_offered and form.flag("Each row compares two candidates", _path(table, "pairs"), default=bool(compared)):
            return pairs.sources_of(form, table, compared or PairChoices(), partial(_path, table))
        preview = st.container()
        group = _with_blocks(form, number, found)
        guessed = _guessed(form, number, group, found)
        success = form.material.success_column
        old = [with_value_called(each, success, SUCCESS) for each in form.material.earlier_sources]
        first = guessed if isinstance(group, StackedGroup) else as_mapped(guessed, group.header, old)
        choices = _Questions(form, group, first).draw()
        with preview:
            show.rows(_preview(group, choices), f"The first rows of table {number + 1}, with what each column holds")
        if choices.taken == guessed.taken:
            for doubt in (*guessed.doubts, *passed_over(group, guessed)):
                show.note(doubt)
        if said := form.material.remembered(f"predictions {number}", table, lambda: about_predictions(table, guessed)):
            show.finding(Finding("These may be predictions, and no grades.", said), "caution", small=True)
        if question := _open_question(group, choices):
            form.hold(question)
            return None
        sources = table_sources(group, choices)
        if not old:
            return sources
        if len(sources) == len(untouched := table_sources(group, first)):
            sources = [with_conversions(own, as_first, old) for own, as_first in zip(sources, untouched, strict=True)]
        _say_what_the_plan_settles(form, group)
    return [with_value_called(each, SUCCESS, success) for each in sources] if SUCCESS in choices.measures else sources


def _guessed(form: Form, number: int, group: TableGroup, found: Survey) -> ColumnChoices:
    name = f"guess {number}, stacked" if isinstance(group, StackedGroup) else f"guess {number}"
    others = [each for at, each in enumerate(found.groups) if at == number or not _guessed_pairs(form, at, found)]
    guessed = form.material.remembered(name, group, lambda: guess(group, others))
    return beside_pairs(group, guessed) if len(others) < len(found.groups) else guessed


def _guessed_pairs(form: Form, number: int, found: Survey) -> PairChoices | None:
    group = found.groups[number]
    return form.material.remembered(f"pairs {number}", group, lambda: guess_pairs(group))


def _with_blocks(form: Form, number: int, found: Survey) -> TableGroup:
    """The table or, where each candidate has columns of its own, those below each other."""
    table, remembered = found.groups[number], form.material.remembered
    if blocks := remembered(f"blocks {number}", table, lambda: guessed_blocks(table)):
        title = f"Each candidate has its own columns: {series(list(blocks), most=6)}"
        blocks = blocks if form.flag(title, _path(table, "blocks"), default=True) else {}
    if not blocks and _guessed(form, number, table, found).candidate == [FILE_NAME]:
        title, path = "A column for each candidate, of passes or scores", _path(table, "a column for each")
        chosen = form.several(title, path, table.header, placeholder="none: a row for each trial")
        blocks = one_column_each(table, chosen)
    return remembered(f"stacked {number}", (table, blocks), lambda: stacked(table, blocks)) if blocks else table


def _preview(group: TableGroup, choices: ColumnChoices) -> pd.DataFrame:
    """The first rows of the first candidates, with what each chosen column holds before its title."""
    holds: dict[str | None, str] = {title: _HOLDS.get(name, "Tokens") for name, title in choices.measures.items()}
    holds |= {choices.error: "Error", choices.input: "Question", choices.count: "Number of cases"}
    holds |= {choices.expected: "Right answer", choices.measures[SUCCESS]: "Answer"} if choices.expected else {}
    holds |= {title: role.capitalize() for role in KEYS for title in getattr(choices, role)}
    titles = [*(title for title in [FILE_NAME] if title in holds), *group.header]
    rows = group.cells.groupby(choices.candidate or [FILE_NAME], sort=False).head(2).head(_PREVIEW_ROWS)
    shown = {title: f"{holds[title]} ← {title}" if title in holds else title for title in titles}
    cells = rows[titles].astype("str").replace(r"\.?0{6,}%$", "%", regex=True)  # as a workbook's percentages are read
    return cells.rename(columns=shown | {title: holds.get(title, "") for title in _IN_WORDS})


def _path(group: TableGroup, title: str, of: str = "") -> Path:
    """Other columns are asked about afresh."""
    return Aside.COLUMNS, sha256(json.dumps([group.header, group.sheet]).encode()).hexdigest()[:12], title, of


def _say_what_the_plan_settles(form: Form, group: TableGroup) -> None:
    material = form.material
    made = {name for source in material.earlier_sources for name in source.get("values", {})}
    read = (
        {column for each in material.saved.rules.metrics.values() for column in each.written.columns}
        if material.saved
        else set()
    )
    by_title = sorted(read - made - {material.success_column, LATENCY, COST, ERRORED})
    show.note("The plan's own conversion of a column stays, unless you change the choices about it.")
    if by_title:
        show.note(
            f"Whatever is chosen here, its metrics read these columns by their titles: {series(by_title, most=12)}."
        )
    if absent := [title for title in by_title if title not in group.header]:
        why = Finding(f"This table has no column called {series(absent, last='or')}.", "Those figures will be unknown.")
        show.finding(why, "caution", small=True)


def _open_question(group: TableGroup, choices: ColumnChoices) -> str:
    if not choices.candidate:
        return "Choose what says who the candidate is."
    if choices.success_options and SUCCESS not in choices.measures:
        return f"Choose what says success: {series(choices.success_options, last='or')}."
    if choices.successes == []:
        return "Choose the values that mean success."
    chosen = choices.measures.values()
    for title, text in stray_words(group, choices):
        if title in chosen and text not in choices.meanings.get(title, {}):
            return f"Say above what {quoted(text)} means under {title}."
    return "Choose the unit of the latency." if LATENCY in choices.measures and not choices.latency_unit else ""


class _Questions:
    def __init__(self, form: Form, group: TableGroup, guessed: ColumnChoices) -> None:
        self._form, self._group = form, group
        self._choices = replace(guessed, measures=dict(guessed.measures))

    def draw(self) -> ColumnChoices:
        choices, header = self._choices, self._group.header
        is_stacked = isinstance(self._group, StackedGroup)
        if choices.is_summary or not (choices.case or is_stacked):
            choices.is_summary = self._flag("Each row sums up one candidate's whole run", choices.is_summary)
        roles = KEYS[:1] if choices.is_summary else KEYS[1:] if is_stacked else KEYS
        for place, role in zip(st.columns(3), roles, strict=False):
            with place:
                chosen = self._several(role.capitalize(), getattr(choices, role), [*header, FILE_NAME], _IF_EMPTY[role])
                setattr(choices, role, chosen)
        if choices.is_summary:
            self._of_a_summary()
        else:
            self._of_trials()
        if any(zeros(self._group, title) for name, title in choices.measures.items() if name in NEVER_ZERO):
            choices.zero_is_unknown = self._flag("A cost or token count of 0 means unknown", choices.zero_is_unknown)
        self._odd_cells()
        return choices

    def _of_a_summary(self) -> None:
        choices, header = self._choices, self._group.header
        choices.case, choices.trial, choices.error, choices.input, choices.expected = [], [], None, None, None
        choices.measures = {name: title for name, title in choices.measures.items() if name in (SUCCESS, COST)}
        first, second, third = st.columns(3)
        with first:
            choices.count = self._one("Number of cases", choices.count, header)
        with second:
            self._measure(SUCCESS, "Success, as a rate or a count")
        with third:
            is_total = self._cost_of_a_summary()
        if choices.count:
            title, none = "Columns that are totals over all the cases", "none: each is a rate or an average"
            cost = choices.measures.get(COST)
            others, usual = ([each for each in titles if each != cost] for titles in (header, choices.totals))
            chosen = [each for each in self._several(title, usual, others, none) if each != cost]
            choices.totals = [*chosen, cost] if cost and is_total else chosen

    def _cost_of_a_summary(self) -> bool:
        """Whether it is the whole run's. Taken for one case's, that would be hundreds of times too high."""
        choices, known = self._choices, self._choices.measures.get(COST)
        if not (title := self._measure(COST, "Cost (USD), of a case or in total")):
            return False
        usual = (_OF_THE_RUN if title in choices.totals else _OF_A_CASE) if title == known else None
        said = self._one("That is the cost of", usual, [_OF_A_CASE, _OF_THE_RUN], of=title)
        if not said or (said == _OF_THE_RUN and not choices.count):
            del choices.measures[COST]
            self._form.hold("Choose the number of cases, to divide it by." if said else "Say what that cost is for.")
        return said == _OF_THE_RUN

    def _odd_cells(self) -> None:
        choices = self._choices
        earlier = [Cell(title, text) for title, texts in choices.left_out.items() for text in texts]
        rows = {f"{cell.title}: {cell.text}": cell for cell in [*earlier, *rows_to_offer(self._group, choices)]}
        title = "Rows to leave out, such as an average"
        chosen = self._several(title, list(rows)[: len(earlier)], list(rows), "none")
        choices.left_out, choices.meanings = {}, {}
        for cell in (rows[each] for each in chosen if each in rows):
            choices.left_out.setdefault(cell.title, []).append(cell.text)
        for cell in stray_words(self._group, choices):
            meanings = _OF_A_VERDICT if self._group.profiles[cell.title].is_verdict else _OF_A_NUMBER
            title = f"{cell.title} says {quoted(cell.text)} in some rows. What does that mean?"
            if said := self._form.one(title, _path(self._group, *cell), list(meanings), placeholder="Choose"):
                choices.meanings.setdefault(cell.title, {})[cell.text] = meanings.get(said, UNKNOWN)

    def _of_trials(self) -> None:
        choices, header = self._choices, self._group.header
        first, second, third = st.columns(3)
        with first:
            self._success()
            choices.error = self._one("Provider's error", choices.error, header)
            choices.input = self._one("Question, to check the case ids", choices.input, header)
        with second:
            known = {choices.measures.get(LATENCY): choices.latency_unit}
            if latency := self._measure(LATENCY, "Latency"):
                units = ["ms", "s", "min", "µs"]
                usual = known.get(latency) or time_unit(self._group, latency)
                choices.latency_unit = self._one("Unit of latency", usual, units, of=latency)
            self._measure(COST, "Cost (USD)")
        with third:
            self._measure(INPUT_TOKENS, "Input tokens")
            self._measure(OUTPUT_TOKENS, "Output tokens")
            if cached := self._measure(CACHED_INPUT_TOKENS, "Cached input tokens"):
                title = "The input tokens include these"
                is_within = is_within_input(self._group, choices.measures)
                choices.input_includes_cached = self._flag(title, is_within, of=cached)

    def _success(self) -> None:
        choices, guessed = self._choices, self._choices.measures.get(SUCCESS)
        title, expected, choices.expected = self._measure(SUCCESS, "Success"), choices.expected, None
        if not title:
            return
        is_plain = (
            self._group.profiles[title].is_verdict and direction_of(title) and not (expected and title == guessed)
        )
        if not is_plain:
            others = [each for each in self._group.header if each != title]
            usual_one = expected if title == guessed else None
            choices.expected = self._one("It is right where it equals", usual_one, others, of=title)
        if choices.expected:
            return
        values = sorted(self._group.cells[title].unique())
        if len(values) <= _MOST_VALUES_TO_OFFER:
            profile = self._group.profiles[title]
            usual = "as they read" if profile.is_verdict else "full marks" if profile.is_numeric else "Choose values"
            chosen = self._several(
                "Values that mean success", [], list(filter(None, values)), usual, of=json.dumps([title, values])
            )
            self._choices.successes = chosen if chosen or not (profile.is_verdict or profile.is_numeric) else None
            if chosen and (others := [value for value in values if value and value not in chosen]):
                listed = series(list(map(quoted, others)), most=_MOST_VALUES_TO_OFFER)
                show.note(f"Failures, unless a question below says otherwise: {listed}.")
        if values[0] == "":
            self._choices.empty_fails = self._flag("An empty cell is a failure", False, of=title)

    def _measure(self, name: str, title: str) -> str | None:
        if chosen := self._one(title, self._choices.measures.pop(name, None), self._group.header):
            self._choices.measures[name] = chosen
        return chosen

    def _several(self, title: str, default: list[str], options: list[str], if_empty: str, of: str = "") -> list[str]:
        def spelled(option: str) -> str:
            return _IN_WORDS.get(option, option)

        return self._form.several(
            title, _path(self._group, title, of), options, default, format_func=spelled, placeholder=if_empty
        )

    def _one(self, title: str, default: str | None, options: list[str], of: str = "") -> str | None:
        chosen: str | None = self._form.one(title, _path(self._group, title, of), options, default, placeholder="none")
        return chosen

    def _flag(self, title: str, default: bool, of: str = "") -> bool:
        return self._form.flag(title, _path(self._group, title, of), default=default)
