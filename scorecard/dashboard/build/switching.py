"""Part of step 3: the candidate that is in use today, and the volume."""

import streamlit as st

from scorecard.dashboard.build.widgets import ask, ask_count, ask_number, is_choice_still_there
from scorecard.importing.draft import Draft


def ask_about_today(draft: Draft, shown: dict[str, str]) -> bool:
    """`shown` has each candidate's name in the files, and its name in the study. False while something is open."""
    who, volume, margin, worse = st.columns(4)
    with who:
        incumbent = ask(
            st.selectbox, "In use today", "incumbent", options=list(shown), index=None, placeholder="none of them"
        )
    with volume:
        requests = ask_count("Requests a month", "requests", placeholder="unknown")
    draft.switching = {"monthly_requests": requests}
    if incumbent:
        with margin:
            lead = ask_number(
                "Lead needed to switch (score, 0 to 1)", "switching margin", placeholder="any lead", most=1
            )
        with worse:
            most = ask(
                st.number_input,
                "Cases that may get worse",
                "worse",
                value=None,
                min_value=0,
                step=1,
                placeholder="no gate",
            )
        draft.switching |= {"incumbent": shown[incumbent], "switching_margin": lead}
        draft.requirements |= {} if most is None else {"max_worse_cases": most}
    return is_choice_still_there("incumbent", shown, "incumbent")
