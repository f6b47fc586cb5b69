"""Step 3: what is known of each candidate. Nothing is filled in for the user."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from scorecard.base.errors import Problems
from scorecard.base.places import ParsedFile
from scorecard.base.wording import quoted, series
from scorecard.dashboard import show
from scorecard.dashboard.build import state
from scorecard.dashboard.build.requirements import words
from scorecard.dashboard.build.switching import ask_about_today
from scorecard.dashboard.build.widgets import answer, are_all_still_there, ask, ask_day, number
from scorecard.document.blocks import Finding
from scorecard.importing.draft import Draft
from scorecard.importing.imported import ImportedResults
from scorecard.importing.prompt_names import short_names
from scorecard.plan.models.fields import folded, parse_name
from scorecard.plan.models.plan import PlanCandidate, Prices
from scorecard.plan.models.validation import Written, validate

_UNKNOWN = "unknown"
_TRAINING = {"no": False, "yes": True}
_PRICES = {
    "input": "Input, per million tokens",
    "cached_input": "Cached input, per million",
    "output": "Output, per million tokens",
    "request": "Or: each request",
}
# For each requirement, the fact that answers it.
_NEEDS = {
    "evidence": ("evidence", ("evidence",)),
    "capabilities": ("capabilities", ("capabilities",)),
    "deployments": ("deployment", ("deployment",)),
    "no_training": ("training use", ("data_policy", "training_use")),
    "max_retention_days": ("retention", ("data_policy", "retention_days")),
}


def step(draft: Draft, imported: ImportedResults) -> dict[str, Prices] | None:
    """Gives the prices, by each candidate's name in the files. None while something is half entered."""
    st.caption("All of this is optional. A candidate without a fact that you require is unverified, and so ineligible.")
    names, short = imported.candidates, short_names(imported)
    shown = {name: answer(f"{name}\0name", "").strip() or short.get(name, name) for name in names}
    knows_today = ask_about_today(draft, shown)
    chosen = ask(st.selectbox, "Candidate", "candidate", names[0], options=names)
    with st.container(border=True):
        _form(chosen)
    facts = {name: _facts(name) for name in names}
    summaries = [_summary(shown[name], facts[name], draft.requirements) for name in names]
    show.rows(pd.DataFrame(summaries), "What is entered for each candidate")

    if not (_is_all_for_someone(names) and knows_today):
        return None
    if unfinished := [f"{shown[name]}: {what}." for name in names for what in _unfinished(facts[name])]:
        show.finding(Finding("Finish or clear these."), "caution", small=True, items=unfinished)
        return None
    problems = Problems()
    prices: dict[str, Prices] = {}
    for name in names:
        checked, _ = validate(PlanCandidate, ParsedFile(shown[name], facts[name]), str(draft.as_of), problems)
        prices |= {name: checked.prices} if checked and checked.prices else {}
    _check_names(shown, problems)
    problems.raise_if_any()
    draft.candidates = {shown[name]: facts[name] for name in names if facts[name]}
    if rename := {name: new for name, new in shown.items() if new != name}:
        draft.sources = [source | {"rename": rename} for source in draft.sources]
    return prices


def _is_all_for_someone(names: list[str]) -> bool:
    answers = state.current().answers
    owners = {key: key.partition("\0")[0] for key, given in answers.items() if "\0" in key and given not in (None, "")}

    def forget() -> None:
        for key in (key for key, owner in owners.items() if owner not in names):
            answers.pop(key, None)

    return are_all_still_there(owners.values(), names, "candidate", forget)


def _unfinished(facts: Written) -> Iterator[str]:
    evidence, prices = facts.get("evidence", {}), facts.get("prices", {}).keys()
    needed = {"owner": "its owner", "checked_on": "the day it was checked"}
    if evidence.get("status") == "verified":
        needed |= {"uri": "where it is", "expires_on": "the day it expires"}
    else:
        needed |= {"missing_items": "what is missing"}
    if evidence and (lacking := [what for key, what in needed.items() if key not in evidence]):
        yield f"the evidence needs {series(lacking)}"
    if prices and prices != {"request"} and ("request" in prices or not prices >= {"input", "output"}):
        yield "give prices for both input and output, or only for each request"


def _check_names(shown: dict[str, str], problems: Problems) -> None:
    taken: dict[str, str] = {}
    for name, new in shown.items():
        try:
            if taken.setdefault(folded(parse_name(new)), name) != name:
                problems.add(name, f"another candidate is called {quoted(new)} too. Give each its own name.")
        except ValueError as error:
            problems.add(name, str(error))


def _form(name: str) -> None:
    def field(widget: Any, title: str, key: str, default: Any = None, **options: Any) -> Any:
        return ask(widget, title, f"{name}\0{key}", default, **options)

    about, evidence, prices = st.columns(3, gap="medium")
    with about:
        st.markdown("**Facts**")
        field(st.text_input, "Name to show", "name", "", placeholder="as in the table below", max_chars=200)
        field(st.text_input, "Deployment", "deployment", "", placeholder="such as managed-api")
        field(st.text_input, "Capabilities", "capabilities", "", placeholder="separated by commas")
        training, retention = st.columns(2)
        with training:
            field(
                st.selectbox,
                "Trains on our data",
                "training",
                options=list(_TRAINING),
                index=None,
                placeholder=_UNKNOWN,
            )
        with retention:
            field(
                st.number_input, "Retention (days)", "retention", value=None, min_value=0, step=1, placeholder=_UNKNOWN
            )
    with evidence:
        st.markdown("**Evidence**")
        status = field(
            st.selectbox, "Status", "status", options=["verified", "blocked"], index=None, placeholder="none on record"
        )
        if status:
            field(st.text_input, "Owner", "owner", "")
        if status == "verified":
            field(st.text_input, "Where it is (https: or urn:)", "uri", "")
        elif status:
            field(st.text_input, "What is missing", "missing_items", "", placeholder="separated by commas")
        checked, expires = st.columns(2)
        if status:
            with checked:
                ask_day("Checked on", f"{name}\0checked_on")
        if status == "verified":
            with expires:
                ask_day("Expires on", f"{name}\0expires_on")
    with prices:
        st.markdown("**Prices (USD)**, in place of the files' cost")
        for key, title in _PRICES.items():
            field(st.text_input, title, key, "", placeholder="none")


def _facts(name: str) -> Written:
    def given(key: str) -> Any:
        value = answer(f"{name}\0{key}")
        return value.strip() if isinstance(value, str) else str(value) if isinstance(value, date) else value

    evidence = {key: given(key) for key in ("status", "owner", "checked_on")}
    if given("status") == "verified":
        evidence |= {key: given(key) for key in ("uri", "expires_on")}
    else:
        evidence["missing_items"] = words(given("missing_items") or "")
    facts = {
        "deployment": given("deployment"),
        "capabilities": words(given("capabilities") or ""),
        "data_policy": _filled(
            {"training_use": _TRAINING.get(given("training")), "retention_days": given("retention")}
        ),
        "evidence": _filled(evidence) if given("status") else None,
        "prices": _filled({key: number(f"{name}, price", f"{name}\0{key}") for key in _PRICES}),
    }
    return _filled(facts)


def _filled(entries: Written) -> Written:
    return {key: value for key, value in entries.items() if value not in (None, "", [], {})}


def _summary(name: str, facts: Written, requirements: Written) -> dict[str, str]:
    def has(path: tuple[str, ...]) -> bool:
        return path[-1] in (facts.get(path[0], {}) if len(path) > 1 else facts)

    entered = [title for title, path in (*_NEEDS.values(), ("prices", ("prices",))) if has(path)]
    lacking = [title for key, (title, path) in _NEEDS.items() if key in requirements and not has(path)]
    return {"Candidate": name, "Entered": ", ".join(entered), "Required, and not entered": ", ".join(lacking)}
