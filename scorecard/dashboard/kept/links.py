"""Links for others. Each kind has a token of its own, and nobody can make one that allows more than theirs."""

from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import streamlit as st

from scorecard.base.bundled import LOOPBACK
from scorecard.base.network import EVERY_INTERFACE, hosts_of
from scorecard.dashboard import address, show
from scorecard.dashboard.address import Address
from scorecard.dashboard.kept import visit
from scorecard.workspace.state import Access

_KINDS = {
    Access.READ: ("Read-only", "They see what you see, and can change nothing."),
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
    here = address.current()
    with (opened := st.sidebar.popover("Share this view", icon=":material/link:", key="share", on_change="rerun")):
        if not opened.open:
            return
        offered = [each for each in _KINDS if visit.allows(each)]
        usual = offered.index(Access.BLIND if here.is_blind else offered[0])
        titles = [_KINDS[each][0] for each in offered]
        title = st.radio("The link is", titles, usual, key=f"share:{here.study}", horizontal=True)
        access = offered[titles.index(title)]
        is_blind = access is Access.BLIND
        view = here.view if is_blind == here.is_blind else here.view_without_names
        target = replace(
            here, study=visit.token(access), is_blind=is_blind, title=here.title if is_blind else "", view=view
        )
        others = origins_for_others()
        st.code(link(next(iter(others), own_origin()), page, target), language=None, wrap_lines=True)
        show.note(_KINDS[access][1])
        if not others:
            show.note("It works only on this machine. To open it to others, start the dashboard with --host 0.0.0.0.")
