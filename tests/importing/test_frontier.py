"""`init` and the editor put the same metrics on the frontier."""

import yaml

from scorecard.importing.offers import first_metrics, other_offers, usual_offers
from scorecard.workspace.drafts.drafted_plan import drafted_plan
from scorecard.workspace.drafts.editable_metric import of_offers
from scorecard.workspace.state import Draft
from tests.asking import rows
from tests.results import Read


def on_the_frontier(plan):
    return [name for name, metric in plan["metrics"].items() if metric.get("pareto", True)]


def test_the_first_cost_and_the_first_time_are_on_it():
    header = "model,case,passed,toxicity,cost_eur,ttft_ms,queue_time_ms"
    read = Read({"t.csv": rows(header, "a,x,1,0.1,0.02,300,20", "b,x,0,0.2,0.01,200,30")})
    offers = first_metrics(usual_offers(read.imported, {}) | other_offers(read.imported))
    base = {"metrics": {name: each.metric for name, each in offers.items()}, "weights": {"task_success": 1}}
    expected = ["task_success", "cost_eur", "ttft_ms"]
    assert on_the_frontier(yaml.safe_load(read.plan)) == expected
    assert on_the_frontier(drafted_plan(base, Draft(), of_offers(offers))) == expected
