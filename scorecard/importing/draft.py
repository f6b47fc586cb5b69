"""A plan from what a person declares on the Build page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from scorecard.importing.offers import USUAL, MetricOffer
from scorecard.metrics.metric import default_scale
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import BASELINE
from scorecard.plan.yaml_text import Comments, plan_text
from scorecard.readers.files import File, FileTree
from scorecard.selection.scenarios import normalised
from scorecard.study.load import load_study
from scorecard.study.study import Study
from scorecard.selection.scenarios import summing_to_one

_HEADING: Comments = {("format",): ["Made on Scorecard's Build page. Paths are relative to this file."]}


@dataclass(kw_only=True)
class Draft:
    """A plan as far as it has been entered on the Build page."""

    task: str
    as_of: date
    requirements: Written = field(default_factory=dict)
    declared: dict[str, Written] = field(default_factory=dict)  # for each metric: limits, scale, better, missing
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # for each scenario, in any proportion
    candidates: dict[str, Written] = field(default_factory=dict)
    switching: Written = field(default_factory=dict)  # incumbent, switching_margin and monthly_requests
    slices: list[str] = field(default_factory=list)
    cluster: str | None = None
    sources: Sequence[Written] = ()
    ran_the_same: bool = True
    answers: dict[str, str] = field(default_factory=dict)
    exchange_rates: dict[str, float] = field(default_factory=dict)

    def is_gated(self, metric: str) -> bool:
        return not self.declared.get(metric, {}).keys().isdisjoint({"min", "max"})

    def is_weighted(self, metric: str) -> bool:
        return any(weights.get(metric) for weights in self.weights.values())

    def unmeasured(self, offers: Mapping[str, MetricOffer]) -> list[str]:
        """The metrics that have a gate, and no value in the files."""
        return [name for name in USUAL if name not in offers and self.is_gated(name)]

    def has_default_scale(self, name: str, offer: MetricOffer) -> bool:
        metric = offer.metric | self.declared.get(name, {})
        return metric["better"] == "lower" and default_scale("lower", metric.get("max")) is not None


def load_draft(draft: Draft, offers: Mapping[str, MetricOffer], files: Mapping[str, bytes]) -> Study:
    weights = {name: summing_to_one(each) for name, each in draft.weights.items()}
    plan = {
        "format": 2,
        "version": f"built-{draft.as_of}",
        "task": draft.task,
        "as_of": draft.as_of,
        **draft.switching,
        "slices": draft.slices,
        "cluster": draft.cluster,
        "requirements": draft.requirements,
        "metrics": {name: _metric(draft, name, offer) for name, offer in offers.items()},
        "weights": weights.pop(BASELINE),
        "scenarios": weights,
        "candidates": draft.candidates,
        "answers": draft.answers,
        "exchange_rates": draft.exchange_rates,
        "coverage": "identical" if draft.ran_the_same else "common-cases",
        "trials": list(draft.sources),
    }
    text = plan_text({key: value for key, value in plan.items() if value}, _HEADING)
    return load_study(File("study.yaml", text.encode()), FileTree(files))


def _metric(draft: Draft, name: str, offer: MetricOffer) -> Written:
    metric = offer.metric | draft.declared.get(name, {})
    if draft.is_weighted(name):
        if offer.top and not draft.has_default_scale(name, offer):
            metric |= offer.own_scale(metric["better"])
    elif name == "error_rate" or (offer.gaps and not draft.is_gated(name)):
        # Errors count against success already, and an unknown figure on the frontier would put its candidate out.
        metric["pareto"] = False
    return metric


def shares_of(weights: Mapping[str, float]) -> dict[str, float]:
    return {name: share for name, share in normalised(weights).items() if share}




def from_percent(percent: float) -> float:
    return round(percent / 100, 12)
