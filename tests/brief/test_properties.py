"""Whatever the study, the brief has each real loss, and fits its page."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import scorecard
from scorecard.document.markdown import as_markdown
from scorecard.document.terminal import as_plain_text
from scorecard.exports.contents import analysis_report, result_of
from scorecard.exports.slides.deck import deck
from scorecard.selection.switching import chosen
from tests import studies
from tests.odd_studies import EVERY_ODD
from tests.studies import EXAMPLE, REAL_STUDIES, SHARED, TRIAGE, needs_shared, plan, table

CASES = 40


@st.composite
def fields(draw):
    """Grades from 0 to 1, of which the first alone has weight, so that the winner may lose on all the others."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    ways = random.choice(["higher", "lower"], draw(st.sampled_from([2, 5, 12, 25])))
    ways[0] = "higher"
    metrics = {
        f"g{at}x": {"better": str(way), "scale": {"worst": int(way == "lower"), "best": int(way == "higher")}}
        for at, way in enumerate(ways)
    }
    figures = {
        f"model{at}x": {
            name: (random.uniform(0.2, 0.8) + random.uniform(-0.2, 0.2, CASES)).round(3) for name in metrics
        }
        for at in range(draw(st.sampled_from([2, 3, 9])))
    }
    if draw(st.booleans()):  # a tie for first place
        for name in list(figures)[1:3]:
            figures[name]["g0x"] = np.full(CASES, 0.99)
    terms = draw(st.sampled_from([{}, {"incumbent": "model0x"}, {"incumbent": "model0x", "switching_margin": 0.3}]))
    return plan(metrics=metrics, weights={"g0x": 1}, **terms), figures


@studies.examples(60)
@given(fields())
def test_each_real_loss_of_the_recommended_candidate_stands_in_the_brief(field):
    """A loss is real if the range of `compare` says so, or if a paired t-test leaves no doubt."""
    document, figures = field
    study = studies.study(document, table(**figures))
    outcome = scorecard.evaluate(study)._outcome
    (first, *tied), ranked = chosen(outcome), list(outcome.baseline.ranking.index)
    replaced = document.get("incumbent") if document.get("incumbent") != first else None
    rival = replaced or next(name for name in ranked if name != first)

    def real_losses(name, other):
        differences = scorecard.compare(study, name, other)["differences"]["metrics"]
        for metric, rule in document["metrics"].items():
            sign = 1 if rule["better"] == "higher" else -1
            gains = sign * (figures[name][metric] - figures[other][metric])
            is_plain = gains.any() and stats.ttest_1samp(gains, 0, alternative="less").pvalue < 1e-9
            if is_plain or max(sign * end for end in differences[metric]["interval"]) < 0:
                yield metric

    brief = result_of(outcome, in_full=False)
    last = deck(studies.brief(outcome), outcome.baseline)[-1]
    on_the_slide = [" ".join(cell.text for cell in row) for row in last.picture.rows]
    for metric in real_losses(first, rival):
        for lines in (as_plain_text(brief, 200).splitlines(), as_markdown(brief).splitlines()):
            assert any(metric in line.lower() and "▼ Worse, real" in line for line in lines), metric
        assert metric in last.footnote or any(metric in row.lower() and "Worse, real" in row for row in on_the_slide)
    also = "".join(line for line in as_plain_text(brief, 2000).splitlines() if line.startswith("Also worse"))
    for name in tied:
        assert [metric for metric in real_losses(name, replaced or first) if metric not in also] == []


def check_that_it_fits(study):
    outcome, found = scorecard.evaluate(study)._outcome, scorecard.analyze(study)._found
    for document in (result_of(outcome, in_full=False), analysis_report(found, in_full=False)):
        for width in (80, 120):
            text = as_plain_text(document, width) + "Add --full for the appendix.\n"
            assert (len(text.split()) <= 400, len(text.splitlines()) <= 50) == (True, True), text


@pytest.mark.parametrize("name", [name for name in EVERY_ODD if name != "500 candidates"])
def test_an_odd_study_fits(name):
    check_that_it_fits(studies.study(*EVERY_ODD[name][:2]))


@pytest.mark.parametrize("name", ["m{}", "Vendor Model Large 2 (run 14-38-{}) [prompt-3fa2c1]"])
def test_fifty_candidates_fit(name):
    check_that_it_fits(studies.study(*studies.crowd(name.format)))


@pytest.mark.parametrize(
    "path",
    [
        EXAMPLE,
        TRIAGE,
        *(pytest.param(SHARED / "data" / each / "study.yaml", marks=needs_shared) for each in REAL_STUDIES),
    ],
)
def test_the_examples_and_the_real_studies_fit(path):
    check_that_it_fits(studies.loaded(path))


def test_the_commands_print_the_appendix_only_on_request(run):
    for command, table_title in (("evaluate", "Ranking under the baseline"), ("analyze", "Tipping points under")):
        short, whole = run(command, EXAMPLE)[1], run(command, EXAMPLE, "--full")[1]
        brief, appendix = whole.split("\nAppendix\n")
        assert short == f"{brief}Add --full for the appendix.\n"
        assert table_title in appendix
