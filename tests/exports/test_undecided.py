"""Without weights nobody is recommended, and a figure without a direction is neither a gain nor a loss."""

import re

import pytest

import scorecard
from scorecard.sharing.anonymize import anonymize
from tests import studies
from tests.exports.test_notebook import run as run_notebook
from tests.exports.test_summaries import words_in
from tests.undecided import METRICS, NO_DIRECTION, NO_WEIGHTS, TABLE

A_VERDICT = re.compile(r"Choose (maple|larch)|Nobody qualifies|first choice|They tie")


def test_without_weights_every_output_shows_the_figures_and_asks(tmp_path, run, exported):
    path = studies.write(tmp_path, *NO_WEIGHTS)
    texts = [run(command, path, "--full")[1] for command in ("evaluate", "analyze")]
    for text in [*texts, *(words_in(exported(suffix, path)) for suffix in ("html", "md", "xlsx", "pptx"))]:
        assert (A_VERDICT.findall(text), "what decides" in " ".join(text.split())) == ([], True)
    assert all(figure in texts[0] for figure in ("3.5", "1.5", "$0.02"))
    assert run("evaluate", path, "--require", "maple")[0] == 1


@pytest.mark.parametrize("study", [NO_WEIGHTS, NO_DIRECTION])
def test_the_notebook_audits_it_and_a_copy_gives_the_same(study, exported):
    run_notebook(exported("ipynb", *study))
    original = studies.study(*study)
    before, after = (scorecard.evaluate(each) for each in (original, anonymize(original).copy.load()))
    assert before.rankings["score"].tolist() == after.rankings["score"].tolist()
    assert [each.has_direction for each in anonymize(original).copy.load().rules.metrics.values()].count(False) == 1


def test_a_figure_without_a_direction_is_no_gain_no_loss_and_not_on_the_frontier():
    outcome = studies.outcome(*NO_DIRECTION)
    assert outcome.figures["zephyr"].to_dict() == {"larch": 1.5, "maple": 3.5}
    assert {each.metric.name for each in studies.brief(outcome).changes} == {"faithful", "cost_usd"}
    assert not outcome.rules.metrics["zephyr"].pareto


@pytest.mark.parametrize("more", [{"max": 3}, {"margin": {"absolute": 1}}, {"scale": {"worst": 5, "best": 0}}, {}])
def test_it_can_be_neither_a_gate_nor_weighted(more):
    metrics = METRICS | {"zephyr": {"better": "unknown"} | more}
    with pytest.raises(scorecard.ScorecardError, match="higher or lower"):
        studies.study(studies.plan(metrics=metrics, weights={"faithful" if more else "zephyr": 1}), TABLE)


def test_a_tariff_stays_one_in_an_anonymized_copy():
    title = "zephyr price per million tokens"
    metrics = {"faithful": {"better": "higher"}, title: {"better": "lower", "unit": "USD"}}
    original = studies.study(studies.plan(metrics=metrics, weights={"faithful": 1}), TABLE.replace("cost_usd", title))
    copy = anonymize(original).copy.load()
    assert title not in copy.rules.metrics
    assert (original.rules.request_cost, copy.rules.request_cost) == (None, None)
    with pytest.raises(scorecard.ScorecardError, match="a monthly cost needs one metric"):
        studies.study(
            studies.plan(metrics=metrics, weights={"faithful": 1}, monthly_requests=10),
            TABLE.replace("cost_usd", title),
        )


def test_nor_can_a_what_if_limit_it():
    with pytest.raises(scorecard.ScorecardError, match="limits, zephyr: nothing says which way is better"):
        scorecard.evaluate(studies.study(*NO_DIRECTION), limits={"zephyr": {"max": 3}})
