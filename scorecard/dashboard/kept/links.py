"""Links for others. Each kind has a token of its own, and nobody can make one that allows more than theirs."""

from urllib.parse import urlencode, urlsplit

import streamlit as st

from scorecard.base.bundled import LOOPBACK
from scorecard.base.network import EVERY_INTERFACE, hosts_of
from scorecard.dashboard import address, show
from scorecard.dashboard.address import Address
from scorecard.dashboard.governance import ledger
from scorecard.dashboard.kept import visit
from scorecard.workspace.state import Access

HOW_TO_OPEN_IT = "Whoever started the dashboard can open it to your network. The window that it runs in says how."
_KINDS = {
    Access.READ: ("Read-only", "They see what you see, and cannot change the study."),
    Access.BLIND: ("Blind", "They see aliases, and cannot reveal the names."),
    Access.EDIT: ("Can edit", "They can change, share and delete the study."),
}


def own_origin() -> str:
    own = urlsplit(st.context.url or "")
    return f"{own.scheme}://{own.netloc}"


def origins_for_others() -> list[str]:
    """Where another device may reach this server. Empty if it listens on this machine alone."""
    own, listening = urlsplit(st.context.url or "").hostname, str(st.get_option("server.address") or "")
    if own and own not in (*LOOPBACK, *EVERY_INTERFACE):
        return [own_origin()]
    hosts = [] if listening in LOOPBACK else hosts_of(listening)
    return [f"http://{host}:{st.get_option('server.port')}" for host in hosts if host not in LOOPBACK]


def link(origin: str, page: str, target: Address) -> str:
    path = "/".join(filter(None, [str(st.get_option("server.baseUrlPath")).strip("/"), page]))
    return f"{origin}/{path}?{urlencode({name: value for name, value in target.parameters.items() if value})}"


def share(page: str) -> None:
    """In the sidebar. `page` is its path."""
    if st.sidebar.button("Share this view", icon=":material/link:"):
        _dialog(page)


@st.dialog("Share this view", width="medium")
def _dialog(page: str) -> None:
    here = address.current()
    is_for_owners = visit.is_for_owners()
    offered = [each for each in _KINDS if visit.allows(each) and not (is_for_owners and each is Access.EDIT)]
    usual = offered.index(Access.BLIND) if here.is_blind else 0
    access = st.radio("The link is", offered, usual, lambda each: _KINDS[each][0], horizontal=True)
    is_blind, others = access is Access.BLIND, origins_for_others()
    view = here.view if is_blind == here.is_blind else here.view_without_names
    target = Address(visit.token(access), is_blind, here.title if is_blind else "", view)
    for origin in others or [own_origin()]:
        st.code(link(origin, page, target), language=None, wrap_lines=True)
    follows = "" if {address.VERSION, address.TRIED_ON} & view.keys() else " It will show later versions too."
    show.text(_KINDS[access][1] + follows)
    if access is Access.READ and ledger.is_given():
        show.note("They can still comment, sign off and approve, in their own name.")
    if is_blind and is_for_owners:
        show.note("Anyone who may sign in also finds this study, with its names, at the dashboard's own address.")
    if is_blind != here.is_blind and view != here.view:
        show.note("It leaves out your choices and any what-if, since those hold names. Switch first to share them.")
    if not others:
        show.note(f"It works only on this machine. {HOW_TO_OPEN_IT}")
