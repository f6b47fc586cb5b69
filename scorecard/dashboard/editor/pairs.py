"""In step 2, the columns of a table whose rows each compare two candidates."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from scorecard.base.wording import quoted
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form
from scorecard.importing.guessing.layouts.pairs import PairChoices, pair_source, unread_cells, unread_figures
from scorecard.importing.survey import TableGroup
from scorecard.plan.models.pairs import Verdict
from scorecard.plan.models.validation import Written
from scorecard.workspace.drafts.draft import Path

_PREVIEW_ROWS = 6
_MOST_CELLS_TO_ASK_ABOUT = 6
_TITLES = {"a": "First candidate", "b": "Second candidate", "verdict": "Who won", "human": "Who won, by people"}
_MEANINGS: dict[Verdict, str] = {"a": "The first won", "b": "The second won", "tie": "A tie", "unknown": "No verdict"}


def as_before(group: TableGroup, sources: list[Written]) -> PairChoices | None:
    """What the saved plan says outranks a guess."""
    for source in (each for each in sources if "pairs" in each):
        named = {key: title for key, title in source["pairs"].items() if key in _TITLES}
        case = source.get("columns", {}).get("case", [])
        case = [case] if isinstance(case, str) else case
        if {*named.values(), *case} <= set(group.header):
            meanings, names = source["pairs"].get("map", {}), source["pairs"].get("names") or []
            return PairChoices(**named, case=case, meanings=meanings, names=names)
    return None


def sources_of(form: Form, group: TableGroup, first: PairChoices, path: Callable[..., Path]) -> list[Written] | None:
    """None while something is still to be answered."""
    choices, preview = replace(first, meanings=dict(first.meanings)), st.container()
    for place, (key, title) in zip(st.columns(len(_TITLES)), _TITLES.items(), strict=True):
        with place:
            setattr(choices, key, form.one(title, path(title), group.header, getattr(first, key), placeholder="none"))
    if first.names:  # each name goes with its column of answers
        name_of = dict(zip((first.a, first.b), first.names, strict=True))
        are_answers = choices.a in name_of or choices.b in name_of
        choices.names = [name_of.get(title, str(title)) for title in (choices.a, choices.b)] if are_answers else []
    if_empty = "none: each comparison stands alone"
    choices.case = form.several("Question", path("Question of a pair"), group.header, first.case, placeholder=if_empty)
    holds = dict.fromkeys(choices.case, "Question") | {title: _TITLES[key] for key, title in choices.named.items()}
    with preview:
        rows = group.cells[group.header].head(_PREVIEW_ROWS).astype("str")
        titles = {title: f"{what} ← {title}" for title, what in holds.items()}
        show.rows(rows.rename(columns=titles), "The first comparisons, with what each column holds")
    if not (choices.a and choices.b and choices.verdict):
        form.hold("Choose the columns of the two candidates, and the one that says who won.")
        return None
    if len(set(choices.named.values())) < len(choices.named):
        form.hold("Choose a different column for each.")
        return None
    for note in unread_figures(group, choices):
        show.note(note)
    cells = form.material.remembered(f"verdicts {path('')}", choices.named, lambda: unread_cells(group, choices))
    for cell in cells[:_MOST_CELLS_TO_ASK_ABOUT]:  # a question below takes care of any that are left
        title = f"{choices.verdict} says {quoted(cell)} in some rows. What does that mean?"
        where, before = path(choices.verdict, cell), choices.meanings.pop(cell, None)
        if said := form.one(title, where, list(_MEANINGS), before, format_func=_MEANINGS.get, placeholder="Choose"):
            choices.meanings[cell] = said
    return [pair_source(group, choices)]
