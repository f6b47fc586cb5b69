"""Step 3: the candidate that is in use today, and what is known of each. Nothing is filled in for the user."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from scorecard.base.wording import quoted, series
from scorecard.dashboard import choices, show
from scorecard.dashboard.editor import costs, switching
from scorecard.dashboard.editor.form import Form
from scorecard.plan.models.fields import folded
from scorecard.plan.models.validation import Written
from scorecard.workspace.drafts import draft
from scorecard.workspace.drafts.draft import Aside, Path

_UNKNOWN = "unknown"
# For each requirement, the fact that answers it.
_NEEDS: dict[str, tuple[str, Path]] = {
    "evidence": ("evidence", ("evidence", "status")),
    "capabilities": ("capabilities", ("capabilities",)),
    "deployments": ("deployment", ("deployment",)),
    "no_training": ("training use", ("data_policy", "training_use")),
    "max_retention_days": ("retention", ("data_policy", "retention_days")),
}


def step(form: Form) -> None:
    st.caption("All of this is optional. A candidate without a fact that you require is unverified, and so ineligible.")
    names = form.material.candidates
    switching.ask(form, names)
    costs.currency(form)
    if names:
        name = choices.one("Candidate", names, "edited", names[0])
        with st.container(border=True):
            _facts(form, name)
        show.rows(pd.DataFrame(_summary(form, name) for name in names), "What is entered for each candidate")
    if lost := _without_trials(form):
        entries = [(("candidates", name), None) for name in lost] + [((Aside.NAME, name), None) for name in lost]
        st.button("Forget what was entered for those without trials", on_click=form.enter, args=tuple(entries))
    for why in unfinished(form):
        form.hold(why)


def _facts(form: Form, name: str) -> None:
    own, evidence = ("candidates", name), ("candidates", name, "evidence")
    about, proof, prices = st.columns(3, gap="medium")
    with about:
        st.markdown("**Facts**")
        form.text("Name to show", (Aside.NAME, name), placeholder="as in the table below", max_chars=200)
        form.text("Deployment", (*own, "deployment"), placeholder="such as managed-api")
        form.words("Capabilities", (*own, "capabilities"), "separated by commas")
        training, retention = st.columns(2)
        with training:
            path = (*own, "data_policy", "training_use")
            form.one(
                "Trains on our data",
                path,
                [False, True],
                format_func=lambda is_so: "yes" if is_so else "no",
                placeholder=_UNKNOWN,
            )
        with retention:
            form.count("Retention (days)", (*own, "data_policy", "retention_days"), least=0, placeholder=_UNKNOWN)
    with proof:
        st.markdown("**Evidence**")
        if status := form.one("Status", (*evidence, "status"), ["verified", "blocked"], placeholder="none on record"):
            form.text("Owner", (*evidence, "owner"))
            if status == "verified":
                form.text("Where it is (https: or urn:)", (*evidence, "uri"))
            else:
                form.words("What is missing", (*evidence, "missing_items"), "separated by commas")
            checked, expires = st.columns(2)
            with checked:
                form.day("Checked on", (*evidence, "checked_on"))
            if status == "verified":
                with expires:
                    form.day("Expires on", (*evidence, "expires_on"))
    with prices:
        costs.prices(form, name)


def _shown(form: Form, name: str) -> str:
    return str(form.value((Aside.NAME, name)) or name)


def _summary(form: Form, name: str) -> dict[str, str]:
    def has(path: Path) -> bool:
        return form.value(("candidates", name, *path)) is not None

    required = [key for key, value in form.plan.get("requirements", {}).items() if value is not False]
    entered = [title for title, path in (*_NEEDS.values(), ("prices", ("prices",))) if has(path)]
    lacking = [title for key, (title, path) in _NEEDS.items() if key in required and not has(path)]
    return {
        "Candidate": _shown(form, name),
        "Entered": ", ".join(entered),
        "Required, and not entered": ", ".join(lacking),
    }


def _without_trials(form: Form) -> list[str]:
    renamed = [path[1] for path, new in draft.entries_of(form.draft, (Aside.NAME,)) if new]
    return sorted({*form.plan.get("candidates", {}), *renamed}.difference(form.material.candidates))


def unfinished(form: Form) -> Iterator[str]:
    """A fact never goes just because other files or columns changed the names."""
    if lost := _without_trials(form):
        yield f"What was entered for {series(lost)} no longer applies: the files have no such candidate."
    if (incumbent := form.plan.get("incumbent")) and incumbent not in form.material.candidates:
        yield f"{incumbent} is in use today, but the files have no such candidate. Choose another, or none."
    taken: dict[str, str] = {}
    for name in form.material.candidates:
        new = _shown(form, name)
        if taken.setdefault(folded(new), name) != name:
            yield f"Two candidates are called {quoted(new)}. Give each its own name."
        yield from (f"{new}: {what}." for what in _half_entered(form.value(("candidates", name), {})))


def _half_entered(facts: Written) -> Iterator[str]:
    evidence, prices = facts.get("evidence", {}), facts.get("prices", {}).keys()
    needed = {"owner": "its owner", "checked_on": "the day it was checked"}
    if evidence.get("status") == "verified":
        needed |= {"uri": "where it is", "expires_on": "the day it expires"}
    else:
        needed |= {"missing_items": "what is missing"}
    if "status" in evidence and (lacking := [what for key, what in needed.items() if not evidence.get(key)]):
        yield f"the evidence needs {series(lacking)}"
    if prices and prices != {"request"} and ("request" in prices or not prices >= {"input", "output"}):
        yield "give prices for both input and output, or only for each request"
