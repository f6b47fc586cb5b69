"""Step 4: the weights, declared before any ranking is seen."""

import streamlit as st

from scorecard.base.wording import series
from scorecard.dashboard import show
from scorecard.dashboard.build import state
from scorecard.dashboard.build.widgets import answer, ask, ask_number
from scorecard.document.blocks import Finding
from scorecard.importing.draft import Draft, shares_of
from scorecard.importing.offers import TITLES, MetricOffer
from scorecard.plan.models.fields import folded
from scorecard.plan.rules import BASELINE

_MOST_SCENARIOS = 3


def step(draft: Draft, offers: dict[str, MetricOffer]) -> bool:
    """Whether all is answered."""
    st.caption("Give points to what matters; only their proportion counts. A scenario is another set of points.")
    sets = 1 + answer("scenarios", 0)
    widths = [2, *[1.3] * sets, 4.5]
    *heads, last = st.columns(widths, vertical_alignment="bottom")
    heads[1].markdown("**Points**")
    names = [BASELINE]
    for number in range(1, sets):
        with heads[1 + number]:
            names.append(
                ask(st.text_input, "Scenario", f"scenario {number}", f"scenario {number}", max_chars=60).strip()
            )
    if sets <= _MOST_SCENARIOS:
        last.button("Add a scenario", on_click=state.current().answers.update, args=({"scenarios": sets},))

    points: list[dict[str, float]] = [{} for _ in names]
    open_questions = []
    for name, offer in offers.items():
        title = TITLES.get(name, name)
        label, *places, detail = st.columns(widths, vertical_alignment="center")
        with label:
            show.text(title)
        for number, place in enumerate(places):
            with place:
                described = show.label(f"Points for {title}" + (f" in scenario {number}" if number else ""))
                options = {"min_value": 0, "max_value": 1000, "step": 10, "label_visibility": "collapsed"}
                points[number][name] = ask(st.number_input, described, f"points {number} {name}", 0, **options) or 0
        with detail:
            if not _scale_and_gaps(draft, name, offer, is_weighted=any(each[name] for each in points)):
                open_questions.append(f"Say which {title} earns nothing, and which earns all.")

    declared = [(name, each) for name, each in zip(names, points, strict=True) if any(each.values())]
    draft.weights = dict(declared)
    if not any(points[0].values()):
        open_questions.append("Give points to at least one metric.")
    if len({folded(name) for name, _ in declared} - {""}) < len(declared):
        open_questions.append("Give each scenario a name of its own.")
    for name, each in declared:
        parts = [f"{share:.0%} {TITLES.get(metric, metric)}" for metric, share in shares_of(each).items()]
        show.note(f"{name}: {series(parts, most=12)}")
    if empty := [name for name, each in zip(names[1:], points[1:], strict=True) if not any(each.values())]:
        show.note(f"Without points, and so left out: {series(empty)}.")
    if open_questions:
        show.finding(Finding(" ".join(open_questions)), "caution", small=True)
    return not open_questions


def _scale_and_gaps(draft: Draft, name: str, offer: MetricOffer, *, is_weighted: bool) -> bool:
    declared = draft.declared.setdefault(name, {})
    is_complete = True
    if is_weighted and not offer.top and not draft.has_default_scale(name, offer):
        is_lower = (offer.metric | declared)["better"] == "lower"
        left, right = st.columns(2)
        with left:
            worst = ask_number("Earns nothing at", f"worst {name}")
        with right:
            best = ask_number("Earns all at", f"best {name}", "0" if is_lower else "")
        declared["scale"], is_complete = {"worst": worst, "best": best}, None not in (worst, best)
    elif is_weighted and draft.has_default_scale(name, offer):
        show.note(f"Earns nothing at its limit of {declared['max']:,.12g}, and all at 0.")
    unknown = f"Unknown in some or all trials of {series(offer.gaps, most=4)}"
    cure = " Prices in step 3 would give a cost." if name == "avg_cost_usd" else ""
    if offer.gaps and not (is_weighted or draft.is_gated(name)):
        show.note(f"{unknown}, so it will not count for the frontier.{cure}")
    elif offer.gaps:
        show.note(f"{unknown}, which makes them ineligible.{cure}")
        if ask(st.checkbox, "Use the trials that have a value", f"skip {name}", False):
            declared["missing"] = "skip"
    return is_complete
