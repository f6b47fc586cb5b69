import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import stats

from tests import live
from tests.live import go, upload
from tests.studies import SHARED, needs_shared

HUMANEVAL = SHARED / "data" / "humaneval-agents"
LABELS = ["task success", "p95 latency", "average cost"]
SCENARIOS = {"baseline": (0.6, 0.2, 0.2), "quality-priority": (0.9, 0.05, 0.05), "cost-priority": (0.3, 0.1, 0.6)}


def scaled(trials):
    """Arrays of candidate × case × repeat, as candidate × metric."""
    success, latency, cost = trials.reshape(3, trials.shape[1], -1)
    p95 = np.quantile(latency, 0.95, axis=1, method="inverted_cdf")
    return np.column_stack([(success.mean(axis=1) - 0.7) / 0.3, 1 - p95 / 90_000, 1 - cost.mean(axis=1) / 0.03])


@needs_shared
def test_each_scenario_of_humaneval_says_whether_the_lead_is_real_and_where_it_flips(page):
    table = pd.read_csv(HUMANEVAL / "trials.csv").sort_values(["candidate", "case"])
    table = table[~table["candidate"].isin(["GPT-3.5", "LDB (GPT-3.5)", "LDB (GPT-4)"])]  # the ineligible
    names = table["candidate"].unique()
    trials = table[["task_success", "latency_ms", "cost_usd"]].to_numpy(dtype=float).T.reshape(3, 5, 164, 5)
    draws = np.array([scaled(trials[:, :, cases]) for cases in np.random.default_rng(1).integers(164, size=(300, 164))])
    values = scaled(trials)

    upload(page, HUMANEVAL / "study.yaml", HUMANEVAL / "trials.csv")
    go(page, "Confidence")
    rows = page.get_by_role("table", name="Each scenario at a glance").locator("tbody tr")
    expect(rows).to_have_count(3)
    for row in rows.all():
        scenario, winner, is_real, flip = row.locator("td").all_inner_texts()
        weights = np.array(SCENARIOS[scenario])
        first = (values @ weights).argmax()
        errors = np.delete((draws[:, [first]] - draws) @ weights, first, axis=1).std(axis=0)
        weakest = (np.delete((values[first] - values) @ weights, first) / errors).min()
        assert winner == names[first]
        assert is_real.startswith("Yes") == (weakest > stats.norm.isf(0.025 / 10))

        rival, label, way, at = re.match(r"(.+) wins if the weight of (.+) (rises|falls) \w+ ([\d.]+)", flip).groups()
        moved, step = LABELS.index(label), 0.001 if way == "rises" else -0.001
        for weight, expected in ((float(at) - step, winner), (float(at) + step, rival)):
            tried = weights * (1 - weight) / (1 - weights[moved])
            tried[moved] = weight
            assert (tried.sum(), names[(values @ tried).argmax()]) == (pytest.approx(1), expected)


def test_a_tab_is_drawn_once_it_is_opened_and_stays_open_under_another_scenario(page):
    go(page, "Study")
    live.open_example(page, "Ticket triage")
    go(page, "Confidence")
    expect(page.get_by_role("figure", name="The lead over each rival")).to_be_visible()
    expect(page.get_by_text("How often each wins")).to_have_count(0)
    page.get_by_role("tab", name="Ranges in figures").click()
    expect(page.get_by_role("tabpanel").get_by_text("How often each wins under baseline")).to_be_visible()
    page.get_by_role("radio", name="quality-priority").click()
    expect(page.get_by_text("How often each wins under quality-priority")).to_be_visible()


def test_the_scenario_stays_marked_from_one_page_to_the_other(page):
    for title in ("Confidence", "Scenarios"):
        go(page, title)
        expect(page.get_by_role("radio", name="baseline")).to_be_checked()
    page.get_by_role("radio", name="quality-priority").click()
    expect(page.get_by_text("wins under quality-priority.")).to_be_visible()
    go(page, "Confidence")
    expect(page.get_by_role("radio", name="quality-priority")).to_be_checked()
