"""Step 1: what the work needs, asked before any result is seen."""

from datetime import date

import streamlit as st

from scorecard.base.errors import Problems
from scorecard.base.places import ParsedFile
from scorecard.dashboard import show
from scorecard.dashboard.build.widgets import ask, ask_day, ask_number
from scorecard.importing.draft import Draft, from_percent
from scorecard.plan.models.facts import Requirements
from scorecard.plan.models.validation import validate

_NO_GATE = "no gate"


def words(text: str) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))


def step() -> Draft:
    st.caption("Say what the work needs, not what the results happen to reach. Leave empty what you do not need.")
    what, when = st.columns([3, 1])
    with what:
        task = ask(st.text_input, "What is the model for?", "task", "", placeholder="Choose a model", max_chars=500)
    with when:
        as_of = ask_day("Judge evidence as of", "as_of", date.today())
    draft = Draft(task=task.strip() or "Choose a model", as_of=as_of or date.today())
    measured, stated = st.columns(2, border=True)
    with measured:
        st.header("Gates on the trials")
        _limits(draft)
    with stated:
        st.header("Gates on facts")
        _facts(draft)
    problems = Problems()
    validate(Requirements, ParsedFile("Requirements", draft.requirements), None, problems)
    problems.raise_if_any()
    return draft


def _limits(draft: Draft) -> None:
    success = ask_number("Task success, at least (%)", "success", placeholder=_NO_GATE, most=100)
    if success and success <= 1:
        show.note(f"That is {success:g}%. For {100 * success:g}%, write {100 * success:g}.")
    errors = ask_number("Errored trials, at most (%)", "errors", placeholder=_NO_GATE, most=100)
    latency = ask_number("p95 latency, at most (ms)", "latency", placeholder=_NO_GATE)
    cost = ask_number("Average cost of a trial, at most (USD)", "cost", placeholder=_NO_GATE)
    limits = {
        "task_success": ("min", None if success is None else from_percent(success)),
        "error_rate": ("max", None if errors is None else from_percent(errors)),
        "p95_latency_ms": ("max", latency),
        "avg_cost_usd": ("max", cost),
    }
    draft.declared = {name: {side: limit} for name, (side, limit) in limits.items() if limit is not None}
    title = "Trials of each case, at least"
    if repeats := ask(st.number_input, title, "repeats", value=None, min_value=1, step=1, placeholder=_NO_GATE):
        draft.requirements["min_trials_per_case"] = repeats


def _facts(draft: Draft) -> None:
    given = {
        "evidence": ask(st.checkbox, "Verified, unexpired evidence is required", "evidence", False),
        "no_training": ask(st.checkbox, "Our data must not be used for training", "no_training", False),
        "capabilities": words(
            ask(
                st.text_input,
                "Required capabilities",
                "capabilities",
                "",
                placeholder="such as structured-output, tool-calling",
            )
        ),
        "deployments": words(
            ask(st.text_input, "Allowed deployments", "deployments", "", placeholder="such as managed-api, self-hosted")
        ),
    }
    draft.requirements |= {key: value for key, value in given.items() if value}
    days = ask(
        st.number_input,
        "Data retention, at most (days)",
        "retention",
        value=None,
        min_value=0,
        step=1,
        placeholder=_NO_GATE,
    )
    if days is not None:
        draft.requirements["max_retention_days"] = days
