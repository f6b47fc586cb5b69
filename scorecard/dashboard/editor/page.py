"""The editor. A new study is led through its steps in order, and a saved one opens at any of them."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import Problem, ScorecardError, refusal
from scorecard.base.wording import count
from scorecard.dashboard import address, session, show
from scorecard.dashboard.editor import candidates, cases, costs, files, gates, questions, weights
from scorecard.dashboard.editor.form import Form
from scorecard.dashboard.editor.material import Material
from scorecard.dashboard.kept import opening, saving, uploads, visit
from scorecard.document.blocks import Finding
from scorecard.plan.models.validation import Written
from scorecard.plan.yaml_text import Comments, plan_text
from scorecard.readers.files import File
from scorecard.study.study import Study
from scorecard.workspace import waiting
from scorecard.workspace.changes import changes_between, described
from scorecard.workspace.drafts import draft
from scorecard.workspace.drafts.draft import Aside
from scorecard.workspace.drafts.drafted_plan import drafted_plan, restated
from scorecard.workspace.revising.plan_file import checked
from scorecard.workspace.revising.revision import Past, Revision, loaded_from, next_name, revised
from scorecard.workspace.state import Cause, State
from scorecard.workspace.versions import Opened, add_version

_TO_THE_TOP = 'document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);'
_STEPS: dict[str, Callable[[Form], None]] = {
    "Requirements and gates": gates.step,
    "Files and metrics": files.step,
    "Candidates": candidates.step,
    "Weights": weights.step,
}
_HEADING: Comments = {("format",): ["Made in Scorecard's editor. Paths are relative to this file."]}
_MOST_CHANGES = 30


def page() -> None:
    form = Form(Material(visit.here().kept, visit.here().state))
    if form.material.saved:
        _change(form)
    else:
        _lead_through(form)


def _draw(form: Form, step: int) -> None:
    list(_STEPS.values())[step](form)
    if step == 1:
        questions.answered(form)


def _unreadable(form: Form) -> None:
    if form.unreadable:
        show.finding(Finding("Correct these numbers."), "stop", small=True, items=form.unreadable)
        st.button("Take them back", on_click=form.forget, args=((Aside.TYPED,),))


def _finished_plan(form: Form) -> Written:
    """Or a refusal with all that is half entered, in whichever step."""
    open_points = [*form.unreadable, *cases.unfinished(form)]
    if form.material.has_sources:
        open_points += [*candidates.unfinished(form), *costs.unfinished(form), *weights.unfinished(form)]
    else:
        open_points += ["Settle the files and their columns, in step 2."]
    if form.has_unseen_entries:
        open_points += ["Another tab has just changed this draft. Check what it entered, and save again."]
    if open_points:
        raise ScorecardError([Problem("Still open", each) for each in open_points])
    return drafted_plan(form.material.base, form.draft, form.material.metrics)


def _tidy_up(form: Form, state: State) -> None:
    """After a save."""
    waiting.remove(state, form.material.waiting)
    state.draft = draft.without(state.draft, form.draft)


def _lead_through(form: Form) -> None:
    last, reached = len(_STEPS) - 1, form.draft.step
    step = reached if (wanted := address.number("step", 0, reached)) is None else wanted
    show.steps(_STEPS, step)
    # Next stands at the foot of a long step. The script runs again only when its text changes.
    st.html(f"<script>/* {step} */ {_TO_THE_TOP}</script>", unsafe_allow_javascript=True)
    if step == 0 and (waiting_files := form.material.waiting):
        why = "First say what a model must do, so that the results do not set the bar."
        show.finding(Finding(f"{count(len(waiting_files), 'result file')} can wait until step 2.", why), small=True)
    _draw(form, step)
    _unreadable(form)
    with st.container(horizontal=True):
        if step:
            st.button("Back", on_click=address.choose, args=("step", step - 1))
        # Never disabled: a click right after typing must count, and the typing may be what completes the step.
        is_pressed = st.button("Save the study and see who wins" if step == last else "Next", type="primary")
    if step != 1 and form.material.waiting:
        with st.expander(f"{count(len(form.material.waiting), 'file')} for this study"):
            uploads.listing(form.material.waiting)
    if is_pressed and (form.unanswered or form.unreadable):
        show.note("Something above is still to be answered.")
    elif is_pressed and step == last:
        _save_the_first_version(form)
    elif is_pressed:
        visit.change(lambda state: setattr(state.draft, "step", max(state.draft.step, step + 1)))
        address.choose("step", step + 1)
        st.rerun()


def _save_the_first_version(form: Form) -> None:
    kept, author = form.material.kept, opening.author()
    try:
        with st.spinner("Checking the study", show_time=True):
            plan = checked(_finished_plan(form)).model_dump(mode="json", exclude_unset=True)
            file = File("study.yaml", plan_text(plan, _HEADING).encode())
            study = loaded_from(file, form.material.results.files)
            with kept.changing() as state:
                if not state.is_new:
                    raise refusal("Not saved", "another tab has just saved this study. Reload the page.")
                add_version(kept, state, Revision(study), Cause.EDITOR, author)
                _tidy_up(form, state)
            session.use(kept.id, Opened(study, 1), "")
            address.choose("step", None)
            visit.tell(Finding("The study is saved.", f"{study.size}. The Edit page changes it at any time."))
    except ScorecardError as error:
        show.refusal("The study cannot be made yet.", error)
        return
    st.switch_page(bundled.PAGES / "overview.py")


def _change(form: Form) -> None:
    if not form.material.reads_files:
        questions.ask(form, session.declared().questions)
    step, titles = address.number("step", 0, len(_STEPS) - 1) or 0, list(_STEPS)
    st.session_state["editor-step"] = titles[step]
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.segmented_control(
        "Part of the plan",
        titles,
        key="editor-step",
        required=True,
        label_visibility="collapsed",
        on_change=lambda: address.choose("step", titles.index(st.session_state["editor-step"])),
    )
    if draft.has_entries(form.draft):
        with bar:
            show.mark("Draft", "Save it at the foot of this page.")
    with st.container():
        _draw(form, step)
    with st.container(border=True):
        _unreadable(form)
        _saving(form)


def _saving(form: Form) -> None:
    material, just_answered = form.material, st.session_state.pop(questions.JUST_ANSWERED, None)
    changes = list(changes_between(material.base, drafted_plan(material.base, form.draft, material.metrics)))
    said = [
        *(described(each, material.metrics) for each in changes[:_MOST_CHANGES]),
        *(["And more."] if len(changes) > _MOST_CHANGES else []),
    ]
    said += [f"New results: {count(len(material.waiting), 'file')}."] if material.waiting else []
    st.header("Not saved yet" if said else "No changes")
    if said:
        show.bullets(said)
    show.note("What you enter is kept as a draft. The other pages show it once it is saved, as a new version.")

    def revise(base: Study, past: Past) -> Revision:
        plan, name = _finished_plan(form), form.value((Aside.VERSION,)) or ""
        if not (said or name):
            raise refusal("The draft", "it changes nothing.")
        files = material.results.files if material.reads_files else None
        same_rules = restated(material.base, form.draft, material.metrics)
        return revised(base, plan, past, files=files, name=name, restated=same_rules)

    usual = next_name(material.base["version"], [each.name for each in material.state.versions])
    form.text("Name of the new version", (Aside.VERSION,), placeholder=usual, max_chars=200, width=380)
    # An answer alone is saved with its click.
    is_only_an_answer = [tuple(each.path) for each in changes] == [just_answered] and not material.reads_files
    cause = Cause.RESULTS if material.waiting else Cause.EDITOR
    saving.button("Save as a new version", revise, cause, after=partial(_tidy_up, form), is_pressed=is_only_an_answer)
    if draft.has_entries(form.draft):
        with st.popover("Discard the draft", type="tertiary"):
            discard = partial(
                visit.change, lambda state: setattr(state, "draft", draft.without(state.draft, form.draft))
            )
            st.button("Discard these changes", on_click=discard)
