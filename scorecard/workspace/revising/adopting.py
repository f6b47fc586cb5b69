"""A plan that declares what was only tried: a what-if, or the weights of a meeting."""

from collections.abc import Mapping

from scorecard.base.columns import COST
from scorecard.base.precision import significant
from scorecard.plan.models.fields import folded
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import BASELINE, Weights
from scorecard.selection.what_if import WhatIf, tried_on
from scorecard.study.cost_factors import cost_columns
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.workspace.drafts.draft import set_at


def with_what_if(base: Study, what_if: WhatIf) -> Written:
    """`base` has a plan."""
    plan, tried = written_form(base), tried_on(base, what_if).rules.metrics
    plan |= {"as_of": what_if.as_of.isoformat()} if what_if.as_of else {}
    plan |= {"weights": dict(what_if.weights)} if what_if.weights else {}
    for name, limits in what_if.limits.items():
        for side, limit in limits.items():
            set_at(plan, ("metrics", name, side), limit)
        if scale := tried[name].written.scale:
            plan["metrics"][name]["scale"] = scale._asdict()
    for name, metric in base.rules.metrics.items():
        if metric.cap and (cap := tried[name].cap) and cap != metric.cap:
            plan["metrics"][name]["cap"] = significant(cap / float(metric.limit_factor))
    for name, factor in what_if.cost_factors.items():
        facts = plan.setdefault("candidates", {}).setdefault(name, {})
        if "prices" in facts and cost_columns(tried.values()) == {COST}:  # which a canary goes by too
            facts["prices"] = {key: significant(price * factor) for key, price in facts["prices"].items()}
        else:
            facts["cost_factor"] = significant(facts.get("cost_factor", 1) * factor)
    return plan


def with_scenarios(base: Study, sets: Mapping[str, Weights]) -> Written:
    """A set whose name a scenario has gets a number, unless it is that scenario."""
    plan = written_form(base)
    scenarios = plan.setdefault("scenarios", {})
    for name, weights in sets.items():
        taken = {folded(each): own for each, own in {BASELINE: plan["weights"], **scenarios}.items()}
        free, number = name, 1
        while taken.get(folded(free), weights) != weights:
            free = f"{name} ({(number := number + 1)})"
        if folded(free) not in taken:
            scenarios[free] = dict(weights)
    return plan
