"""The analysis of the session's study. Each part is worked out when a page first needs it, and then kept."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from scorecard.base import progress
from scorecard.base.errors import ScorecardError
from scorecard.brief.brief import Brief
from scorecard.brief.choice import choice_of
from scorecard.confidence.report import verdicts
from scorecard.confidence.resampling.estimator import Progress
from scorecard.confidence.resampling.uncertainty import Uncertainty, uncertainty_of
from scorecard.confidence.study_analysis import StudyAnalysis, remedies
from scorecard.confidence.weights.weight_space import weight_space_of
from scorecard.dashboard import session, show
from scorecard.gates.gate import Resampled
from scorecard.selection.outcome import Outcome

Value = TypeVar("Value")


def _kept(name: str, compute: Callable[[Outcome, Progress], Value]) -> Value:
    place = st.empty()  # on every run, so that what follows keeps its position
    tell = progress.patient(lambda share: place.progress(min(share, 1.0), progress.DOING), every=0.2)
    value = session.view(name, None, lambda: compute(session.outcome(), tell), doing="")
    place.empty()
    return value


def _uncertainty_of(outcome: Outcome, tell: Progress) -> Uncertainty:
    earlier: dict[str, Resampled] = session.of_trials("resampled", None, dict, doing="")
    found = uncertainty_of(outcome, tell, earlier)
    earlier.update(found.resampled)
    return found


def uncertainty(*, quietly: bool = False) -> Uncertainty | None:
    """None for a study that is too large, after a note that says so."""
    try:
        return _kept("uncertainty", _uncertainty_of)
    except ScorecardError as error:
        if not quietly:
            show.refusal(verdicts.TOO_LARGE, error, "caution")
        return None


def or_stop() -> StudyAnalysis:
    if uncertainty() is None:
        st.stop()
    return or_refusal()


def or_refusal() -> StudyAnalysis:
    sampled = _kept("uncertainty", _uncertainty_of)
    needs = session.cached(remedies, sampled.outcome)
    return StudyAnalysis(sampled.outcome, sampled, _kept("weight_space", weight_space_of), needs)


def brief() -> Brief:
    found = uncertainty(quietly=True)  # the brief says so itself
    return session.view("brief", None, lambda: Brief(choice_of(session.outcome(), found)), doing="")
