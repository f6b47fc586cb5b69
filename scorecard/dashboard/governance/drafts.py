"""Half-written texts, which outlast a change of page, a new version of the study and other writes to the ledger.

Their widgets have `persist_state="session"`, and stand in no `st.form`, which would keep the text in the browser.
"""

from typing import Any

import streamlit as st


def key(name: str) -> str:
    """The start of the keys of a draft's widgets."""
    return f"draft:{name}:{st.session_state.get(f'drafts-sent:{name}', 0)}"


def box(name: str, field: str, start: object = None) -> dict[str, Any]:
    """The arguments of a box to type in."""
    own = f"{key(name)}:{field}"
    if start:
        st.session_state.setdefault(own, start)

    def keep() -> None:
        # After a tap on the menu, the text arrives when the box has gone. Streamlit would then drop it.
        st.session_state.update({own: st.session_state[own], f"draft-typed:{name}": True})

    return {"key": own, "persist_state": "session", "on_change": keep}


def was_typed_in(name: str) -> bool:
    """Since this was last asked."""
    return bool(st.session_state.pop(f"draft-typed:{name}", False))


def holds(name: str, *fields: str) -> bool:
    return any(st.session_state.get(f"{key(name)}:{field}") for field in fields)


def clear(name: str) -> None:
    """Once it is in the ledger. New keys give empty widgets."""
    st.session_state[f"drafts-sent:{name}"] = st.session_state.get(f"drafts-sent:{name}", 0) + 1
