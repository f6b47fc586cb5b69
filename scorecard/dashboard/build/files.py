"""Step 2: the result files, what their columns hold, and a preview of the trials."""

import json

import pandas as pd
import streamlit as st

from scorecard.base import limits
from scorecard.base.columns import KEYS, SUCCESS
from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import count, printable, series
from scorecard.dashboard import show
from scorecard.dashboard.build import columns, questions, state
from scorecard.dashboard.build.state import ReadResults, remembered
from scorecard.dashboard.build.widgets import ask, ask_number, is_choice_still_there
from scorecard.document.blocks import Finding
from scorecard.importing.draft import Draft
from scorecard.importing.imported import ImportedResults, import_sources
from scorecard.importing.offers import TITLES, MetricOffer, grouping_columns, other_offers, slice_columns, usual_offers
from scorecard.importing.sources import export_sources
from scorecard.importing.survey import SheetNeededError, Survey, survey
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.plan.models.validation import Written

_PREVIEW_ROWS = 8
_MOST_FILES_TO_LIST = 50
_MOST_CASES_TO_OFFER = 20_000


def step(draft: Draft) -> ReadResults | None:
    """None while something is still to be answered."""
    build = state.current()
    _uploads(build)
    if not build.files or build.namesakes or not (found := _survey(build)):
        return None
    sources = _export_sources(found)
    for number in range(len(found.groups)):
        mapped = columns.sources_of(number, found)
        sources = None if sources is None or mapped is None else sources + mapped
    if sources is None:
        return None
    whole = _imported("whole", sources, found, draft)
    if whole.questions:
        if not questions.settle(whole.questions, draft):
            return None
        whole = _imported("answered", sources, found, draft)
    report = st.container()
    more, left_out = st.columns(2)
    with left_out, st.expander("Leave out cases"):
        exclude = _exclusions(whole)
    if exclude is None or not is_choice_still_there("excluded", whole.trials["case"].cat.categories, "case"):
        return None
    draft.sources = [source | {"exclude": exclude} for source in sources] if exclude else sources
    imported = _imported("rest", list(draft.sources), found, draft) if exclude else whole
    draft.ran_the_same, draft.answers = imported.ran_the_same, imported.plan_answers
    with report:
        _report(imported)
    with more, st.expander("More metrics"):
        offers = remembered("offers", imported, lambda: other_offers(imported))
        read = ReadResults(imported, _more_metrics(draft, offers))
    if not is_choice_still_there("more", offers, "metric"):
        return None
    measured = remembered("measured", imported, lambda: usual_offers(imported, {}))
    has_success = "task_success" in measured and remembered(
        "graded", imported, lambda: is_pass_or_fail(imported.values[SUCCESS])
    )
    with st.expander("Slices, related cases and must-pass cases"):
        _about_cases(draft, imported, has_success=has_success)
    if not _are_cases_still_there(imported, has_success=has_success):
        return None
    # A cost may yet come from prices.
    if absent := [TITLES[name] for name in draft.unmeasured(measured) if name != "avg_cost_usd"]:
        fix = "Choose its column if there is one, or go back and remove the gate."
        show.finding(
            Finding(f"Step 1 has a gate that these files do not measure: {series(absent)}.", fix), "caution", small=True
        )
        return None
    return read


def _uploads(build: state.BuildState) -> None:
    title = "Results from promptfoo, Inspect or lm-eval, or a table (CSV, Excel, Parquet, JSON). Zip a folder."
    if arrived := show.dropped_files(title, "results"):
        with st.spinner("Reading the files", show_time=True):
            build.add(arrived)
        st.rerun()
    if build.refused:
        show.refusal("That file was not added.", build.refused)
    if build.files:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.note(f"{count(len(build.files), 'file')}: {series([printable(name) for name in build.files])}")
            with st.popover("Remove"):
                st.button(
                    "Remove all files, and what was entered for them", on_click=build.remove, args=(list(build.files),)
                )
                for name in list(build.files)[:_MOST_FILES_TO_LIST] if len(build.files) > 1 else ():
                    st.button(show.label(printable(name)), key=f"remove {name}", on_click=build.remove, args=([name],))
    if build.namesakes:
        names = series([printable(name) for name in build.namesakes])
        show.finding(Finding(f"There is another file called {names} already."), "caution", small=True)
        with st.container(horizontal=True):
            st.button("Replace it: this one is corrected", on_click=build.settle_namesakes, kwargs={"replace": True})
            st.button("Keep both: these are other trials", on_click=build.settle_namesakes, kwargs={"replace": False})


def _survey(build: state.BuildState) -> Survey | None:
    try:
        return remembered("survey", None, lambda: survey(build.files, build.unpacked))
    except SheetNeededError as error:
        if len(error.sheets) < 2:
            raise
        hint = "With several, each sheet can be a candidate."
        sheets = ask(st.multiselect, "Which sheets hold the trials?", "sheets", [], options=error.sheets, help=hint)
    return remembered("sheets", tuple(sheets), lambda: survey(build.files, build.unpacked, sheets)) if sheets else None


def _export_sources(found: Survey) -> list[Written] | None:
    if len(found.success_options) < 2:
        return export_sources(found, [])
    usual = "The tool's own verdict, or each task's only score" if found.has_verdict else "Choose a score"
    hint = "These files have several scores. Only full marks count. Where tasks differ, choose one for each."
    chosen = ask(
        st.multiselect,
        "What counts as success?",
        "scores",
        [],
        options=found.success_options,
        placeholder=usual,
        select_all=False,
    )
    show.note(hint)
    return export_sources(found, chosen) if chosen or found.has_verdict else None


def _imported(name: str, sources: list[Written], found: Survey, draft: Draft) -> ImportedResults:
    said = dict(draft.answers), dict(draft.exchange_rates)
    return remembered(
        name, json.dumps([sources, *said]), lambda: import_sources(sources, state.current().files, found.notes, *said)
    )


def _report(imported: ImportedResults) -> None:
    notes = list(imported.notes)
    if not imported.ran_the_same:
        notes.append("The candidates did not all run the same trials, so they will be compared on their common cases.")
    if imported.comparisons:
        notes.append("The tool's own success figures differ from these trials. The result will say by how much.")
    show.finding(Finding(imported.headline), small=True, items=notes)
    show.rows(remembered("preview", imported, lambda: _preview(imported)), "The first trials, as they were read")


def _preview(imported: ImportedResults) -> pd.DataFrame:
    trials = imported.trials
    first = (
        trials.groupby("candidate", observed=True)
        .head(max(1, _PREVIEW_ROWS // len(imported.candidates)))
        .index[:_PREVIEW_ROWS]
    )
    known = [name for name in imported.values.columns if imported.values[name].notna().any()]
    parts = [trials.loc[first, KEYS].astype("str"), imported.values.loc[first, known]]
    return pd.concat([*parts, trials.loc[first, "error"].astype("str")], axis="columns")


def _exclusions(imported: ImportedResults) -> dict[str, str] | None:
    cases = list(imported.trials["case"].cat.categories[:_MOST_CASES_TO_OFFER])
    chosen = ask(st.multiselect, "Cases to leave out, for every candidate", "excluded", [], options=cases)
    reason = ask(st.text_input, "Why? The result will say so.", "reason", "", max_chars=500).strip()
    if chosen and not reason:
        show.finding(Finding("Give a reason for leaving them out."), "caution", small=True)
        return None
    return dict.fromkeys(chosen, reason)


def _grouping_columns(imported: ImportedResults) -> dict[str, int]:
    return remembered("groups", imported, lambda: grouping_columns(imported))


def _about_cases(draft: Draft, imported: ImportedResults, *, has_success: bool) -> None:
    options = slice_columns(groups := _grouping_columns(imported))
    draft.slices = ask(
        st.multiselect,
        "Show each metric by",
        "slices",
        [],
        options=options,
        max_selections=limits.SLICE_COLUMNS,
        placeholder="Choose columns" if options else "No column sorts the cases into groups",
    )
    draft.cluster = ask(
        st.selectbox,
        "Cases are related if they have the same",
        "cluster",
        options=list(groups),
        index=None,
        placeholder="They are unrelated",
        help="Ten questions about one document say less than ten about different ones. Confidence allows for that.",
    )
    if draft.cluster:
        size, too_few = groups[draft.cluster], f" It takes {FEWEST_UNITS} to say whether a lead is more than chance."
        show.note(f"That makes {count(size, 'cluster')} of related cases.{too_few if size < FEWEST_UNITS else ''}")
    cases = list(imported.trials["case"].cat.categories[:_MOST_CASES_TO_OFFER]) if has_success else []
    if chosen := ask(st.multiselect, "Cases in which no trial may fail", "must pass", [], options=cases):
        draft.requirements["must_pass"] = {"cases": chosen}


def _are_cases_still_there(imported: ImportedResults, *, has_success: bool) -> bool:
    cases = imported.trials["case"].cat.categories[: None if has_success else 0]
    groups = _grouping_columns(imported)
    return (
        is_choice_still_there("must pass", cases, "must-pass case")
        and is_choice_still_there("slices", slice_columns(groups), "slice")
        and is_choice_still_there("cluster", groups, "cluster")
    )


def _more_metrics(draft: Draft, offers: dict[str, MetricOffer]) -> dict[str, MetricOffer]:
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
                limit = ask_number(title, f"{side} {name}", placeholder="no gate")
            draft.declared[name] |= {} if limit is None else {side: limit}
    return {name: offers[name] for name in chosen}
