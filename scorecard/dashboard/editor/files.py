"""Step 2: the result files, what their columns hold, and a preview of the trials."""

import pandas as pd
import streamlit as st

from scorecard.base.columns import COST, ERRORED, KEYS, LATENCY, STANDARD, WON
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import series
from scorecard.dashboard import show
from scorecard.dashboard.editor import cases, columns, judges, metrics, questions
from scorecard.dashboard.editor.form import Entry, Form
from scorecard.dashboard.kept import uploads, visit
from scorecard.document.blocks import Finding
from scorecard.importing.guessing.layouts.tidy import reshaped
from scorecard.importing.imported import ImportedResults
from scorecard.importing.prompt_names import short_names
from scorecard.importing.sources import export_sources
from scorecard.importing.survey import SheetNeededError, Survey, survey
from scorecard.plan.models.answers import ASK
from scorecard.plan.models.validation import Written
from scorecard.readers.tables.tidy_table import may_name_metrics
from scorecard.workspace import receiving
from scorecard.workspace.drafts import draft
from scorecard.workspace.drafts.draft import Aside
from scorecard.workspace.drafts.earlier_mapping import as_before, check_can_be_chosen_again

_PREVIEW_ROWS = 8
_TITLES = {name: name.replace("_", " ").capitalize() for name in (*STANDARD, ERRORED, WON, "opponent")} | {
    LATENCY: "Latency (ms)",
    COST: "Cost (USD)",
}


def step(form: Form) -> None:
    material = form.material
    if material.reads_files:
        _uploads(form)
        if not _confirm_the_columns(form):
            return
    elif saved := material.saved:
        show.text(f"{saved.study.size}, from {series([each.name for each in saved.study.inputs[1:]])}.")
        with st.container(horizontal=True, vertical_alignment="center"):
            if material.state.waiting:
                show.link("study", "See the files that wait", "They are no part of this study yet.")
            else:
                st.button("Choose the columns again", on_click=uploads.read_anew, args=("join",))
                show.link("study", "Drop new results", "")
    with st.container(border=True):
        metrics.choose(form)
        judges.choose(form)
    with st.container(border=True):
        cases.choose(form)


def _uploads(form: Form) -> None:
    title = "Results from an evaluation tool, or a table (CSV, Excel, Parquet, JSON). Zip a folder."
    if arrived := show.dropped_files(title, "results"):
        try:
            with st.spinner("Keeping the files", show_time=True):
                receiving.add_results(form.material.kept, arrived)
        except ScorecardError as error:
            visit.tell(error)
        st.rerun()
    uploads.listing(form.material.waiting)
    if form.material.saved:
        st.button("Leave its trials as they are", on_click=uploads.read_anew, args=(None,))


def _confirm_the_columns(form: Form) -> bool:
    """It enters the sources as soon as they can be read, and takes them back as soon as they cannot."""
    material, entries, notes = form.material, [], []
    try:
        if material.results.files and not any(each.doubt for each in material.waiting) and (found := _survey(form)):
            found = _as_it_will_be_read(form, found)
            notes, sources = found.notes, _sources(form, found)
            entries = _entries_for(form, sources) if sources else []
    except ScorecardError as error:
        show.refusal("This needs to be put right first.", error)
    before = form.draft.model_copy(deep=True)
    if not entries and material.has_sources:
        visit.change(lambda state: draft.forget_the_sources(state.draft))
    elif any(form.value(path) != value for path, value in entries) or (entries and not material.has_sources):
        form.enter(*entries)
    if visit.here().state.draft != before:
        st.rerun()
    if not entries:
        form.unanswered.append("The files and their columns are still to be settled.")
    elif imported := material.imported:
        _report(imported, notes)
        show.rows(
            material.remembered("preview", imported, lambda: _preview(imported)), "The first trials, as they were read"
        )
        questions.ask(form, imported.questions)
    return bool(entries)


def _survey(form: Form) -> Survey | None:
    material = form.material
    files, unpacked = material.to_ask_about, material.results.unpacked
    if not material.waiting:
        check_can_be_chosen_again(material.earlier_sources)
    found = None
    try:
        found = material.remembered("survey", None, lambda: survey(files, unpacked))
        if not (options := list(dict.fromkeys(found.sheet_options))):
            return found
    except SheetNeededError as error:
        if len(options := error.sheets) < 2:
            raise
    guessed = list(dict.fromkeys(group.sheet for group in found.groups if group.sheet)) if found else []
    hint = "With several, each sheet can be a candidate."
    sheets = form.several("Which sheets hold the trials?", (Aside.COLUMNS, "sheets"), options, guessed, help=hint)
    if sheets == guessed:
        return found
    return material.remembered("sheets", sheets, lambda: survey(files, unpacked, sheets)) if sheets else None


def _as_it_will_be_read(form: Form, found: Survey) -> Survey:
    """A saved plan that picks a tidy table's rows by their metric goes on doing so."""
    if any(may_name_metrics(title) for source in form.material.earlier_sources for title in source.get("where", {})):
        return found
    return form.material.remembered("widened", found, lambda: reshaped(found))


def _sources(form: Form, found: Survey) -> list[Written] | None:
    """None while something is still to be answered."""
    parts = [_export_sources(form, found), *(columns.sources_of(form, at, found) for at in range(len(found.groups)))]
    return None if None in parts else [source for part in parts for source in part or ()]


def _export_sources(form: Form, found: Survey) -> list[Written] | None:
    if len(found.success_options) < 2:
        return export_sources(found, [])
    usual = "The tool's own verdict, or each task's only score" if found.has_verdict else "Choose a score"
    chosen = form.several(
        "What counts as success?", (Aside.COLUMNS, "scores"), found.success_options, placeholder=usual
    )
    show.note("These files have several scores. Only full marks count. Where tasks differ, choose one for each.")
    return export_sources(found, chosen) if chosen or found.has_verdict else None


def _entries_for(form: Form, sources: list[Written]) -> list[Entry]:
    base = form.material.base
    sources = [*form.material.retained_sources, *(as_before(each, form.material.earlier_sources) for each in sources)]
    imported = form.material.read(sources, "as chosen")
    if names := form.material.remembered("names", imported, lambda: short_names(imported)):
        sources = [source | {"rename": names | source.get("rename", {})} for source in sources]
    entries: list[Entry] = [(draft.SOURCES, sources)]
    if base.get("coverage") not in ("common-cases", "rounds"):
        # Nobody has chosen to leave out the cases that some did not run, so a winner by that is asked about.
        is_uneven = not imported.ran_the_same
        entries += [(("coverage",), "common-cases" if is_uneven else base.get("coverage"))]
        entries += [
            (("answers", "skipped_cases"), ASK if is_uneven else draft.value_at(base, ("answers", "skipped_cases")))
        ]
    return entries


def _report(imported: ImportedResults, of_the_survey: list[str]) -> None:
    notes = [*of_the_survey, *imported.notes]
    if not imported.ran_the_same:
        notes.append("The candidates did not all run the same trials, so they will be compared on their common cases.")
    if imported.comparisons:
        notes.append("The tool's own success figures differ from these trials. The result will say by how much.")
    show.finding(Finding(imported.headline), small=True, items=notes)


def _preview(imported: ImportedResults) -> pd.DataFrame:
    trials = imported.trials
    first = (
        trials.groupby("candidate", observed=True)
        .head(max(1, _PREVIEW_ROWS // len(imported.candidates)))
        .index[:_PREVIEW_ROWS]
    )
    known = [name for name in imported.values.columns if imported.values[name].notna().any()]
    opponents = [imported.pairs.opponents(trials).loc[first, "opponent"]] if imported.pairs else []
    parts = [trials.loc[first, KEYS].astype("str"), *opponents, imported.values.loc[first, known]]
    table = pd.concat([*parts, trials.loc[first, "error"].astype("str")], axis="columns")
    return table.rename(columns={name: title for name, title in _TITLES.items() if title not in table})
