"""What one browser session has loaded and computed.

All of it lives in `st.session_state`. Streamlit's caches are shared between sessions, and they hash only a
sample of a large table, so they could answer with another study's result.
"""

import secrets
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import address
from scorecard.governance.ledger.governed_study import GovernedStudy, govern
from scorecard.governance.ledger.store import Ledger
from scorecard.plan.checklist import Checklist
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.what_if import WhatIf, read_what_if
from scorecard.sharing.blind import blinded
from scorecard.study.study import Study
from scorecard.workspace.revising.fixture_plan import with_a_plan
from scorecard.workspace.versions import Opened

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")
Views = dict[Hashable, list[tuple[object, Any]]]  # under each name, the latest choices with their results
_KEY, _SERIAL = "loaded", "studies-loaded"
_WORKING = "Working this out"
_MOST_CALLS = 8  # of one function, whose results are kept


@dataclass
class Shown:
    """A study with its names or under aliases, and the views that were worked out from it."""

    outcome: Outcome  # under the what-if
    views: Views = field(default_factory=dict)
    of_trials: Views = field(default_factory=dict)  # which no date and no checklist changes
    asked: object = None  # the what-if, as the address has it
    refusal: ScorecardError | None = None  # of that

    @property
    def declared(self) -> Outcome:
        return self.outcome.declared or self.outcome

    def follow(self, asked: object) -> None:
        if asked == self.asked:
            return
        try:
            what_if, refused = read_what_if(self.declared.study, asked if isinstance(asked, dict) else {}), None
        except ScorecardError as error:
            what_if, refused = WhatIf(), error
        outcome = self.outcome.trying(what_if)
        if what_if.changes_the_study or self.outcome.what_if.changes_the_study:
            self.of_trials = {}
        self.outcome, self.views, self.asked, self.refusal = outcome, {}, asked, refused


@dataclass
class LoadedStudy:
    """The version of a kept study that a session has open."""

    study_id: str
    opened: Opened
    alias_seed: str
    named: Shown
    blind: Shown | None = None  # once the names have been hidden
    names: dict[str, str] = field(default_factory=dict)  # behind its aliases
    title: str = ""  # which the presenter gave it
    governed: GovernedStudy | None = None  # once a ledger has been read for it

    @cached_property
    def editable(self) -> Outcome:
        """As it is declared, and with a plan even if it is a fixture."""
        study = with_a_plan(self.opened.study)
        return self.named.declared if study is self.opened.study else select(study)

    def under_aliases(self, title: str) -> Shown:
        if self.blind is None or title != self.title:
            copy, self.names = blinded(self.named.declared.study, title, self.alias_seed)
            self.blind, self.title = Shown(select(copy)), title
        return self.blind

    @property
    def real_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """Behind the aliases of the metrics, and of the candidates."""
        aliases = self.under_aliases(self.title).declared.rules.metrics
        return dict(zip(aliases, self.named.declared.rules.metrics, strict=True)), self.names


def is_blind() -> bool:
    return address.current().is_blind


def has_study() -> bool:
    return _KEY in st.session_state


def loaded() -> LoadedStudy:
    """It has the names even while they are hidden, so it is for changing the study, and never for showing it."""
    return cast(LoadedStudy, st.session_state[_KEY])


def use(study_id: str, opened: Opened, alias_seed: str) -> None:
    new = LoadedStudy(study_id, opened, alias_seed, Shown(select(opened.study)))
    st.session_state.update({_KEY: new, _SERIAL: serial() + 1})


def close() -> None:
    st.session_state.pop(_KEY, None)


def serial() -> int:
    """It counts this session's studies, for widgets that must start afresh with each."""
    return int(st.session_state.get(_SERIAL, 0))


def widget_prefix() -> str:
    """For boxes that show a kept value. A new session draws them anew, so that none shows text which never arrived."""
    return str(st.session_state.setdefault("widget-prefix", secrets.token_hex(4)))


def _shown() -> Shown:
    """While the names are hidden, the pages show a copy which does not have them."""
    here = address.current()
    shown = loaded().under_aliases(here.title) if here.is_blind else loaded().named
    shown.follow(address.choice(address.WHAT_IF))
    return shown


def outcome() -> Outcome:
    return _shown().outcome


def declared() -> Outcome:
    return _shown().declared


def study() -> Study:
    """As it is declared."""
    return declared().study


def refusal_of_what_if() -> ScorecardError | None:
    return _shown().refusal


def real_metrics() -> dict[str, str]:
    """For each metric that is shown, its name in the plan."""
    return loaded().real_names[0] if is_blind() else {name: name for name in declared().rules.metrics}


def try_out(what_if: WhatIf) -> None:
    """It is tied to this version. On a later one that has adopted it, a price would be cut twice."""
    address.choose(address.WHAT_IF, what_if.arguments)
    address.choose(address.TRIED_ON, max(loaded().opened.number, 1) if what_if else None)


def governed(ledger: Ledger) -> GovernedStudy:
    """With its names, like `loaded`."""
    own, as_declared = loaded(), loaded().named.declared
    if own.governed is None or own.governed.ledger != ledger:
        own.governed = govern(as_declared.study, ledger, as_declared.measurements)
    return own.governed


def set_checklist(checklist: Checklist | None) -> None:
    own = loaded()
    if checklist != own.named.outcome.study.on_record:
        own.named, own.blind = replace(own.named, outcome=own.named.outcome.with_checklist(checklist), views={}), None


def revealed_names() -> dict[str, str]:
    """Who was behind each alias. Empty until the names have been hidden and revealed again."""
    return {} if is_blind() else loaded().names


def view(name: str, choices: object, compute: Callable[[], Value], doing: str = _WORKING) -> Value:
    """A costly view of the outcome, kept until the choices behind it or the outcome change."""
    return _recalled(_shown().views, name, choices, compute, doing)


def of_trials(name: str, choices: object, compute: Callable[[], Value], doing: str = _WORKING) -> Value:
    """A view of the trials and the rules alone. It outlasts a what-if, and a change in the ledger."""
    return _recalled(_shown().of_trials, name, choices, compute, doing)


def cached(compute: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """The call's result, which nobody may alter. For a function of a module: a page's own are new on each run."""
    return _recalled(_shown().views, compute, (args, kwargs), lambda: compute(*args, **kwargs), _WORKING, _MOST_CALLS)


def _recalled(
    views: Views, name: Hashable, choices: object, compute: Callable[[], Value], doing: str, most: int = 1
) -> Value:
    for earlier, value in views.get(name, ()):
        if earlier == choices:
            return cast(Value, value)
    # Stored before the spinner ends, which is where another click would interrupt the run.
    with st.spinner(doing, show_time=True) if doing else nullcontext():
        views[name] = [(choices, result := compute()), *views.get(name, ())][:most]
    return result
