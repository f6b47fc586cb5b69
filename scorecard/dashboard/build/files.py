"""Step 2: the result files, what their columns hold, and a preview of the trials."""

import json
from dataclasses import replace

import pandas as pd
import streamlit as st

from scorecard.building.draft import Draft
from scorecard.building.guess import Choices, guess, time_unit
from scorecard.building.imports import Imported, import_sources
from scorecard.building.metrics import Offer, other_offers
from scorecard.building.sources import Written, export_sources, table_sources
from scorecard.building.survey import SheetNeededError, Survey, Tables, survey
from scorecard.dashboard import show
from scorecard.dashboard.build import state
from scorecard.dashboard.build.state import Read, ask, remembered
from scorecard.reports.sentences import Finding
from scorecard.study.columns import COST, FILE_NAME, INPUT_TOKENS, KEYS, LATENCY, OUTPUT_TOKENS, SUCCESS
from scorecard.study.wording import count, printable, series

_PREVIEW_ROWS = 8
_MOST_CASES_TO_OFFER = 20_000
_MEASURES = {
    SUCCESS: "Success",
    LATENCY: "Latency",
    COST: "Cost (USD)",
    INPUT_TOKENS: "Input tokens",
    OUTPUT_TOKENS: "Output tokens",
}


def step(draft: Draft) -> Read | None:
    """None while something is still to be answered."""
    build = state.current()
    _uploads(build)
    if not build.files or not (found := _survey(build)):
        return None
    sources = _export_sources(found)
    for number, group in enumerate(found.groups):
        mapped = _table_sources(number, group)
        sources = None if sources is None or mapped is None else sources + mapped
    if sources is None:
        return None
    whole = _imported("whole", sources, found)
    report = st.container()
    more, left_out = st.columns(2)
    with left_out, st.expander("Leave out cases"):
        exclude = _exclusions(whole)
    if exclude is None:
        return None
    draft.sources = [source | {"exclude": exclude} for source in sources] if exclude else sources
    imported = _imported("rest", list(draft.sources), found) if exclude else whole
    draft.ran_the_same = imported.ran_the_same
    with report:
        _report(imported)
    with more, st.expander("More metrics"):
        offers = remembered("offers", json.dumps(draft.sources), lambda: other_offers(imported))
        return Read(imported, _more_metrics(draft, offers))


def _uploads(build: state.State) -> None:
    title = "Results from promptfoo, Inspect or lm-eval, or a table (CSV, Excel, Parquet, JSON). Zip a folder."
    if arrived := show.dropped_files(title, "results"):
        build.add(arrived)
        st.rerun()
    if build.refused:
        show.refusal("That file was not added.", build.refused)
    if build.files:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.note(f"{count(len(build.files), 'file')}: {series([printable(name) for name in build.files])}")
            st.button("Remove the files", on_click=build.remove, args=(list(build.files),))


def _survey(build: state.State) -> Survey | None:
    try:
        return remembered("survey", None, lambda: survey(build.files, build.unpacked))
    except SheetNeededError as error:
        if len(error.sheets) < 2:
            raise
        sheet = ask(st.selectbox, "Which sheet holds the trials?", "sheet", options=error.sheets, index=None)
    return remembered("sheet", sheet, lambda: survey(build.files, build.unpacked, sheet)) if sheet else None


def _export_sources(found: Survey) -> list[Written] | None:
    if len(found.success_options) < 2:
        return export_sources(found, [])
    usual = "The tool's own verdict, or each task's only score" if found.has_verdict else "Choose a score"
    hint = "Only full marks count. Where tasks have different scores, choose one for each."
    chosen = ask(
        st.multiselect,
        "What counts as success?",
        "scores",
        [],
        options=found.success_options,
        placeholder=usual,
        help=hint,
    )
    return export_sources(found, chosen) if chosen or found.has_verdict else None


def _table_sources(number: int, group: Tables) -> list[Written] | None:
    with st.container(border=True):
        show.text(f"The columns of {series([printable(path) for path in group.tables], most=3)}")
        show.rows(group.cells[group.header].head(3))
        guessed = remembered(f"guess {number}", group.sheet, lambda: guess(group))
        choices = _columns(json.dumps(group.header), group, guessed)
        if choices.measures == guessed.measures and choices.error == guessed.error:
            for doubt in guessed.doubts:
                show.note(doubt)
        if not choices.candidate:
            show.finding(Finding("Choose what says who the candidate is."), "caution", small=True)
        elif guessed.success_options and SUCCESS not in choices.measures:
            show.finding(
                Finding(f"Choose what says success: {series(guessed.success_options, last='or')}."),
                "caution",
                small=True,
            )
        elif LATENCY in choices.measures and not choices.latency_unit:
            show.finding(Finding("Choose the unit of the latency."), "caution", small=True)
        else:
            return table_sources(group, choices)
    return None


def _columns(prefix: str, group: Tables, guessed: Choices) -> Choices:
    def one(title: str, name: str, default: str | None, options: list[str]) -> str | None:
        chosen: str | None = ask(
            st.selectbox, title, f"{prefix} {name}", default, options=options, index=None, placeholder="none"
        )
        return chosen

    choices = replace(guessed, measures=dict(guessed.measures))
    if_empty = {"candidate": "Choose a column", "case": "none: a load test", "trial": "none: each row is one"}
    for column, role in zip(st.columns(3), KEYS, strict=True):
        with column:
            chosen = ask(
                st.multiselect,
                role.capitalize(),
                f"{prefix} {role}",
                getattr(guessed, role),
                options=[*group.header, FILE_NAME],
                format_func=lambda title: "the file's name" if title == FILE_NAME else title,
                placeholder=if_empty[role],
            )
            setattr(choices, role, chosen)
    places = [*st.columns(4), *st.columns(4)]
    for place, (name, title) in zip([places[0], places[2], *places[4:7]], _MEASURES.items(), strict=True):
        with place:
            choices.measures.pop(name, None)
            if chosen := one(title, name, guessed.measures.get(name), group.header):
                choices.measures[name] = chosen
    with places[1]:
        choices.error = one("Provider's error", "error", guessed.error, group.header)
    with places[7]:
        choices.input = one("Question, to check the case ids", "input", guessed.input, group.header)
    if latency := choices.measures.get(LATENCY):
        with places[3]:
            choices.latency_unit = one(
                "Unit of latency", f"unit of {latency}", time_unit(group, latency), ["ms", "s", "min", "µs"]
            )
    return choices


def _imported(name: str, sources: list[Written], found: Survey) -> Imported:
    return remembered(name, json.dumps(sources), lambda: import_sources(sources, state.current().files, found.notes))


def _report(imported: Imported) -> None:
    notes = list(imported.notes)
    if not imported.ran_the_same:
        notes.append("The candidates did not all run the same trials, so they will be compared on their common cases.")
    if imported.comparisons:
        notes.append("The tool's own success figures differ from these trials. The result will say by how much.")
    show.finding(Finding(imported.headline), small=True, items=notes)
    trials = imported.trials
    first = (
        trials.groupby("candidate", observed=True)
        .head(max(1, _PREVIEW_ROWS // len(imported.candidates)))
        .index[:_PREVIEW_ROWS]
    )
    known = [name for name in imported.values.columns if imported.values[name].notna().any()]
    show.rows(
        pd.concat(
            [
                trials.loc[first, KEYS].astype("str"),
                imported.values.loc[first, known],
                trials.loc[first, "error"].astype("str"),
            ],
            axis="columns",
        )
    )


def _exclusions(imported: Imported) -> dict[str, str] | None:
    cases = list(imported.trials["case"].cat.categories[:_MOST_CASES_TO_OFFER])
    chosen = ask(st.multiselect, "Cases to leave out, for every candidate", "excluded", [], options=cases)
    reason = ask(st.text_input, "Why? The result will say so.", "reason", "", max_chars=500).strip()
    if chosen and not reason:
        show.finding(Finding("Give a reason for leaving them out."), "caution", small=True)
        return None
    return dict.fromkeys(chosen, reason)


def _more_metrics(draft: Draft, offers: dict[str, Offer]) -> dict[str, Offer]:
    chosen = ask(
        st.multiselect, "Other columns to average and judge by", "more", [], options=list(offers), max_selections=50
    )
    for name in chosen:
        show.text(name)
        way, least, most = st.columns(3)
        with way:
            better = ask(
                st.selectbox, "Better is", f"better {name}", offers[name].metric["better"], options=["higher", "lower"]
            )
        draft.declared[name] = {"better": better}
        for place, side, title in ((least, "min", "At least"), (most, "max", "At most")):
            with place:
                limit = ask(st.number_input, title, f"{side} {name}", value=None, format="%g", placeholder="no gate")
            draft.declared[name] |= {} if limit is None else {side: limit}
    return {name: offers[name] for name in chosen}
