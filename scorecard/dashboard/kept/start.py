"""The first screen, and the same three ways to a study at the top of the Study page."""

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, printable
from scorecard.dashboard import address, session, show
from scorecard.dashboard.kept import uploads, visit
from scorecard.document.blocks import Finding
from scorecard.sharing.blind import UNTITLED
from scorecard.workspace.drafts.draft import entered
from scorecard.workspace.state import Access, State
from scorecard.workspace.workspace import Found, served

_WHAT_IT_IS = (
    "Choose an AI model from your own evaluation results, and defend the choice. Scorecard rules out the models that "
    "miss your requirements, ranks the others by your weights, and says whether the winner's lead is more than chance."
)
_RECENT_IN_VIEW, _MOST_RECENT = 5, 100
_LONGEST_TITLE = 80


def first_screen(unreadable: ScorecardError | None) -> None:
    """In place of any page, while there is no study to show."""
    st.title("Scorecard")
    if unreadable:
        show.refusal("This study can no longer be read.", unreadable, may_name=True)
    elif address.current().study and visit.current() is None:
        why = "It may have been deleted, or the link was cut short. Ask whoever sent it."
        show.finding(Finding("This link leads to no study.", why), "stop", small=True)
    elif visit.named_file() and not address.current().study:
        show.note("The study that this dashboard was started on opens only by its link, which its terminal prints.")
    show.text(_WHAT_IT_IS)
    ways_to_a_study()
    if visit.allows(Access.EDIT):
        delete()


def ways_to_a_study() -> None:
    with st.container(border=True):
        st.header("Drop your files")
        uploads.box()
        if served().keeps_nothing:
            st.caption("This server keeps nothing. A study is forgotten two minutes after its last tab is closed.")
        else:
            st.caption("They are kept on the machine that runs this dashboard, until you delete the study.")
        uploads.waiting_files()
    recent, examples = st.columns(2, border=True)
    with recent:
        st.header("Reopen a study")
        _recent()
    with examples:
        st.header("Look at a fictional example")
        for at, (key, example) in enumerate(bundled.EXAMPLES.items()):
            is_first_step = at == 0 and not session.has_study()
            if st.button(example.title, type="primary" if is_first_step else "secondary", width="stretch"):
                visit.go_to(served().of_example(key, visit.visitor()))
                st.switch_page(bundled.PAGES / "overview.py")
    with st.expander("No results yet?"):
        st.caption("Say what the work needs first, and add the results later. Or fill in a template, and drop that.")
        if st.button("Start with the requirements"):
            visit.go_to(served().create())
            st.switch_page(bundled.PAGES / "edit.py")
        uploads.templates()


def _recent() -> None:
    open_now = (own := visit.current()) and own.kept.id
    found = [each for each in served().recent(visit.visitor()) if each.kept.id != open_now][:_MOST_RECENT]
    if not found:
        show.note("The studies that you open are listed here. Nobody else sees this list.")
    for each in found[:_RECENT_IN_VIEW]:
        _way_to(each)
    if earlier := found[_RECENT_IN_VIEW:]:
        with st.expander(f"{len(earlier)} more"):
            for each in earlier:
                _way_to(each)


def _way_to(found: Found) -> None:
    kept, state = found
    own = state.visitors[visit.visitor()]
    title = UNTITLED if own.access is Access.BLIND or session.is_blind() else _title_of(state)
    about = [own.opened_at[:10], *(["fictional example"] if state.example else [])]
    about += ["not finished"] if state.is_new else [count(state.latest, "version")] if state.latest > 1 else []
    if st.button(show.label(f"{title} ({', '.join(about)})"), key=f"recent:{kept.id}", width="stretch"):
        visit.go_to(kept, own.access)
        is_a_draft = state.is_new and not state.has_a_waiting_plan
        st.switch_page(bundled.PAGES / ("edit.py" if is_a_draft else "overview.py"))


def _title_of(state: State) -> str:
    title = state.title or entered(state.draft, ("task",)) or next((each.name for each in state.waiting), "New study")
    return printable(" ".join(title.split()))[:_LONGEST_TITLE]


def delete() -> None:
    kept, state = visit.here().kept, visit.here().state
    with st.popover("Delete this study", icon=":material/delete:"):
        left = " The file that it stands on is left alone." if state.path else ""
        show.text(f"Its files, its versions and its links are removed for good.{left}")
        if st.button("Delete it for good", type="primary", key=f"delete:{kept.id}"):
            kept.delete()
            visit.go_to(None)
            visit.tell(Finding("The study is deleted."))
            st.rerun()
