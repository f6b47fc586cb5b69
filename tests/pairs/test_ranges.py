import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from benchmarks import win_rates as simulation
from scorecard.confidence.resampling.resamples import count_blocks
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from tests import studies
from tests.pairs import tables
from tests.pairs.tables import plan, records
from tests.pairs.test_win_rates import against_the_field, by_choix


def uncertainty(document, table):
    return uncertainty_of(studies.outcome(document, table))


@pytest.mark.parametrize("cluster", [None, "topic"])
def test_each_resample_draws_the_same_cases_for_the_win_rate_and_the_cost(cluster):
    pairs, singles = tables.arena(), tables.single_trials().assign(error="")
    pairs["topic"], singles["topic"] = (own.str[1:].astype(int) // 2 for own in (pairs["question"], singles["case"]))
    document = plan(trials=[tables.source(), tables.SINGLES], cluster=cluster)
    document["metrics"]["cost_usd"] = {"better": "lower"}
    found = uncertainty(document, {"trials.csv": pairs.to_csv(index=False), "singles.csv": singles.to_csv(index=False)})
    _, counts = next(count_blocks(45 if cluster else 90))
    for resample in (0, 1999):

        def drawn(table, case):
            units = table["topic"] if cluster else table[case].str[1:].astype(int)
            return table.loc[table.index.repeat(counts[units, resample].astype(int))]  # noqa: B023

        expected = {
            "win_rate": against_the_field(by_choix(drawn(pairs, "question"))),
            "cost_usd": drawn(singles, "case").groupby("candidate")["cost_usd"].mean().to_dict(),
        }
        for metric, figures in expected.items():
            assert {
                name: own.metrics[metric].draws[resample] for name, own in found.resampled.items()
            } == pytest.approx(figures)


def test_judging_each_question_five_times_does_not_narrow_the_range():
    once = tables.arena()
    often = pd.concat([once.assign(run=run) for run in range(5)])
    widths = [
        np.ptp(uncertainty(plan(), each.to_csv(index=False)).interval("birch", "win_rate")) for each in (once, often)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)


@pytest.mark.parametrize(("wins", "losses"), [(30, 20), (0, 50)])
def test_against_a_baseline_the_range_is_about_the_exact_one_of_a_rate(wins, losses):
    found = uncertainty(plan({"against": "base"}), records(x_base=(wins, 0, losses)))
    exact = beta.ppf(0.025, wins, losses + 1) if wins else 0, beta.ppf(0.975, wins + 1, losses)
    assert found.interval("x", "win_rate") == pytest.approx(exact, abs=0.02)
    assert found.interval("base", "win_rate") == (0.5, 0.5)


@pytest.mark.parametrize("against", [{}, {"against": "y"}])
def test_a_few_verdicts_between_two_large_groups_give_no_range_and_no_clear_lead(against):
    found = uncertainty(plan(against), records(x_y=(50, 0, 50), v_w=(60, 0, 40), v_x=(6, 0, 0)))
    assert found.interval("v", "win_rate") is None
    assert found.races["baseline"].verdict == "too_few_cases"


def test_a_rare_candidate_takes_no_range_from_the_others():
    table = (
        tables.arena().drop(columns=["language", "human"]).to_csv(index=False) + "q900,aaa,alder,B\nq901,aaa,birch,A\n"
    )
    found = uncertainty(plan({"against": "birch"}), table)
    assert found.interval("aaa", "win_rate") is None
    assert np.ptp(found.interval("alder", "win_rate")) < 0.3


@pytest.mark.slow
def test_ranges_hold_a_known_truth():
    found = simulation.simulate(simulation.DESIGNS[3], draws=300)
    assert (found.coverage >= 0.92, found.false_leads <= 0.05) == (True, True)
