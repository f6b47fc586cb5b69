"""The dashboard's navigation. Start it with `scorecard ui`, or with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware
from streamlit.navigation.page import Page

from scorecard.base.bundled import PAGES
from scorecard.dashboard import address, blind, session, show, streamlit_internals
from scorecard.dashboard.governance import auth, ledger, sign_in_routes
from scorecard.dashboard.kept import cookie, links, opening, start, visit
from scorecard.dashboard.labelling import labeller
from scorecard.dashboard.meeting import form, presenter
from scorecard.document.blocks import Finding
from scorecard.workspace.labelling.task import to_label
from scorecard.workspace.state import Access

_FORMER_PATHS = {"Edit": "build"}  # bookmarks have it
_WITHOUT_A_RANKING = ("Study", "Edit", "Stakeholders", "Label")


def _page(title: str, icon: str, *, applies: bool = True) -> Page:
    """One that does not apply is not in the menu, but its address still says why."""
    words = title.lower().replace("-", " ").split()
    return st.Page(
        PAGES / f"{'_'.join(words)}.py",
        title=title,
        icon=f":material/{icon}:",
        url_path=_FORMER_PATHS.get(title, "-".join(words)),
        visibility="visible" if applies else "hidden",
    )


def _sections() -> dict[str, list[Page]]:
    study = session.loaded().opened.study if session.has_study() else None
    overview = st.Page(PAGES / "overview.py", title="Overview", icon=":material/flag:", url_path="start", default=True)
    is_governed, has_a_judge = ledger.is_given(), bool(study and study.judged_metrics)
    return {
        "Start here": [
            _page("Study", "upload_file"),
            overview,
            _page("Gates", "rule"),
            _page("Trade-offs", "scatter_plot"),
            _page("Scenarios", "tune"),
            _page("What if", "science"),
            # The default page lives at /, and a link to /overview should find it too.
            st.Page(lambda: st.switch_page(overview), title="Overview", url_path="overview", visibility="hidden"),
        ],
        "Look closer": [
            _page("Confidence", "straighten"),
            _page("Slices", "view_column", applies=bool(study and study.rules.slices)),
            _page("Compare", "compare_arrows", applies=bool(study and len(study.facts) > 1)),
            _page("Judge", "balance", applies=has_a_judge),
            _page("Trials", "grid_on"),
        ],
        "Prepare and share": [
            _page("Edit", "edit", applies=visit.allows(Access.EDIT)),
            _page("Label", "fact_check", applies=bool(study and to_label(study)) and visit.allows(Access.EDIT)),
            _page("History", "history"),
            _page("Stakeholders", "groups"),
            _page("Present", "slideshow"),
            _page("Export", "download"),
        ],
        "Governance": [
            _page("Checklist", "checklist", applies=is_governed),
            _page("Review", "forum", applies=is_governed),
            _page("Decision", "gavel", applies=is_governed),
            _page("Release", "rocket_launch", applies=is_governed),
        ],
    }


def main() -> None:
    # Without a page_icon, the browser fetches each page's navigation icon from Google for the tab.
    st.set_page_config(page_title="Scorecard", page_icon="⚖️", layout="wide", initial_sidebar_state=230)
    show.begin()
    actor, unreadable = auth.actor(), None
    if actor:
        address.read()
        unreadable = visit.arrive()
    has_only_the_form, has_only_labels = (visit.has_only(each) for each in (Access.FORM, Access.LABEL))
    if actor and not has_only_the_form:  # before the menu, which depends on the study
        unreadable = unreadable or opening.open_study()
    has_menu = bool(actor) and not has_only_labels and (visit.allows(Access.BLIND) or ledger.is_given())
    page = st.navigation(_sections(), position="sidebar" if has_menu else "hidden", expanded=True)
    auth.show_user(actor or auth.deny_access())
    address.write()
    if has_only_the_form:
        form.on_a_phone()
        return
    if has_only_labels:
        labeller.by_link(unreadable)
        return
    if session.has_study():
        _frame(page)
        page.run()
        return
    with st.container(key="notices"):
        visit.say_what_was_told()
    is_a_draft = visit.allows(Access.EDIT) and visit.here().state.is_new
    # No broken plan may bar a rollback.
    if (page.title == "Edit" and is_a_draft) or (page.title == "Release" and ledger.is_given()):
        page.run()
    else:
        start.first_screen(unreadable)
        if ledger.is_given():
            show.link("release", "See the release", "It shows what the ledger says is live, and can roll that back.")


def _frame(page: Page) -> None:
    """What every page of a study has: which one this is, and any warning about that."""
    unread = ledger.refresh()
    blind.switch()
    links.share(page.url_path)
    opening.sidebar()
    presenter.hide_the_forms_names()
    if page.title not in _WITHOUT_A_RANKING:
        visit.note(has_shown_ranking=True)
    with st.container(key="study-name"):
        st.html(show.PARTS.study_name(session.outcome().study.task))
    # One block, so that the page below keeps its place when a notice comes or goes.
    with st.container(key="notices", gap="xsmall"):
        if ledger.is_outdated():
            stale = Finding(
                "The plan or its trials have changed on disk.", "Reload the page: this is still the earlier study."
            )
            show.finding(stale, "stop", small=True)
        if unread:
            headline = "The checklist cannot be read, so every check counts as unverified."
            show.refusal(headline, unread, may_name=True)
        if page.title == "Present":
            if session.refusal_of_what_if():
                opening.what_if_notice()
            return
        visit.say_what_was_told()
        opening.notices()
        opening.what_if_notice()
        if page.title != "Edit":
            opening.unsaved_draft()
            opening.open_questions()


streamlit_internals.keep_private()
# Through st.App, or a deep link on a cold server would run its page without this file.
app = st.App(
    main,
    lifespan=streamlit_internals.ending_expired_sessions,
    secrets=auth.secrets(),
    middleware=[
        Middleware(auth.require_access),
        Middleware(sign_in_routes.follow_sign_ins),
        Middleware(cookie.mark_browsers),
    ],
    on_script_error=show.failure,
)
