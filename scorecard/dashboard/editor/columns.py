"""In step 2, what the columns of a table hold. The guesses are only the first answers."""

import json
from dataclasses import replace
from hashlib import sha256

import streamlit as st

from scorecard.base.columns import (
    CACHED_INPUT_TOKENS,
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
from scorecard.dashboard.editor.form import Form
from scorecard.document.blocks import Finding
from scorecard.importing.choices import ColumnChoices
from scorecard.importing.guess import guess, is_within_input, time_unit
from scorecard.importing.sources import table_sources, zeros
from scorecard.importing.survey import Survey, TableGroup
from scorecard.plan.models.validation import Written
from scorecard.workspace.drafts.draft import Aside, Path
from scorecard.workspace.drafts.earlier_mapping import as_mapped, with_conversions, with_value_called

_MOST_VALUES_TO_OFFER = 30
_IF_EMPTY = {"candidate": "Choose a column", "case": "none: a load test", "trial": "none: each row is one"}


def sources_of(form: Form, number: int, found: Survey) -> list[Written] | None:
    """None while something is still to be answered."""
    group = found.groups[number]
    with st.container(border=True):
        show.text(f"The columns of {series([table.name for table in group.tables.values()], most=3)}")
        show.rows(group.cells[group.header].head(3), f"The first rows of table {number + 1}")
        guessed = form.material.remembered(f"guess {number}", group, lambda: guess(group, found.groups))
        success = form.material.success_column
        old = [with_value_called(each, success, SUCCESS) for each in form.material.earlier_sources]
        first = as_mapped(guessed, group.header, old)
        choices = _Questions(form, group, first).draw()
        if (choices.taken, choices.one_for_each_candidate) == (guessed.taken, []):
            for doubt in guessed.doubts:
                show.note(doubt)
        if question := _open_question(choices):
            form.hold(question)
            return None
        sources = table_sources(group, choices)
        if not old:
            return sources
        if len(sources) == len(untouched := table_sources(group, first)):
            sources = [with_conversions(own, as_first, old) for own, as_first in zip(sources, untouched, strict=True)]
        _say_what_the_plan_settles(form, group)
    has_success = SUCCESS in choices.measures or choices.one_for_each_candidate
    return [with_value_called(each, SUCCESS, success) for each in sources] if has_success else sources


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


def _open_question(choices: ColumnChoices) -> str:
    if choices.one_for_each_candidate:
        return "" if choices.case else "Choose the column of the cases."
    if not choices.candidate:
        return "Choose what says who the candidate is."
    if choices.success_options and SUCCESS not in choices.measures:
        return f"Choose what says success: {series(choices.success_options, last='or')}."
    if choices.successes == []:
        return "Choose the values that mean success."
    return "Choose the unit of the latency." if LATENCY in choices.measures and not choices.latency_unit else ""


class _Questions:
    def __init__(self, form: Form, group: TableGroup, guessed: ColumnChoices) -> None:
        self._form, self._group = form, group
        self._choices = replace(guessed, measures=dict(guessed.measures))

    def draw(self) -> ColumnChoices:
        choices, header = self._choices, self._group.header
        for place, role in zip(st.columns(3), KEYS, strict=True):
            with place:
                chosen = self._several(role.capitalize(), getattr(choices, role), [*header, FILE_NAME], _IF_EMPTY[role])
                setattr(choices, role, chosen)
        if choices.candidate in ([], [FILE_NAME]) and SUCCESS not in choices.measures:
            title = "Or: a column for each candidate, of pass or fail"
            choices.one_for_each_candidate = self._several(title, [], header, "none: a row for each trial")
            if choices.one_for_each_candidate:
                choices.measures, choices.error, choices.input = {}, None, None
                return choices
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
        if any(zeros(self._group, title) for name, title in choices.measures.items() if name in NEVER_ZERO):
            with second:
                choices.zero_is_unknown = self._flag(
                    "A cost or token count of 0 means unknown", choices.zero_is_unknown
                )
        return choices

    def _success(self) -> None:
        if not (title := self._measure(SUCCESS, "Success")):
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
            return "the file's or sheet's name" if option == FILE_NAME else option

        return self._form.several(
            title, self._path(title, of), options, default, format_func=spelled, placeholder=if_empty
        )

    def _one(self, title: str, default: str | None, options: list[str], of: str = "") -> str | None:
        chosen: str | None = self._form.one(title, self._path(title, of), options, default, placeholder="none")
        return chosen

    def _flag(self, title: str, default: bool, of: str = "") -> bool:
        return self._form.flag(title, self._path(title, of), default=default)

    def _path(self, title: str, of: str) -> Path:
        """Other columns are asked about afresh."""
        return (
            Aside.COLUMNS,
            sha256(json.dumps([self._group.header, self._group.sheet]).encode()).hexdigest()[:12],
            title,
            of,
        )
