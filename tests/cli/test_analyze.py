import itertools
import json
import sys

import pytest
from markdown_it import MarkdownIt

import scorecard
from scorecard.base import limits, progress
from tests import studies
from tests.studies import EXAMPLE, TRIAGE


@pytest.fixture
def clock(monkeypatch):
    """Each look at it takes that long."""

    def set_pace(seconds):
        ticks = itertools.count(step=seconds)
        monkeypatch.setattr(progress, "monotonic", lambda: next(ticks))

    return set_pace


@pytest.fixture(scope="module")
def analysis():
    return scorecard.analyze(studies.loaded(TRIAGE)).to_dict()


def test_quick_work_shows_no_progress(run, clock, tmp_path):
    clock(0)
    code, out, err = run("analyze", studies.write(tmp_path, *studies.crowd(size=8)), "--format", "json")
    assert (code, err, json.loads(out)["verdict"] in ("clear_lead", "too_close")) == (0, "", True)


def test_the_json_is_that_of_the_python_api_and_slow_work_shows_progress_on_stderr_only(run, clock, analysis):
    clock(1)
    code, out, err = run("analyze", TRIAGE, "--format", "json")
    shares = [int(line.removeprefix(f"{progress.DOING}: ").rstrip("%")) for line in err.splitlines()]
    assert (code, json.loads(out), analysis["verdict"]) == (0, analysis, "too_close")
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 100


def test_a_terminal_is_left_without_the_progress_line(monkeypatch, capsys, clock):
    clock(1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.on_stderr() as tell:
        tell(0.5)
    shown, wiped, _ = capsys.readouterr().err.split("\r")
    assert (shown, wiped) == (f"{progress.DOING}: 50%", " " * len(shown))


def test_the_table_says_why_there_are_no_ranges_and_still_moves_the_weights(run):
    text = " ".join(run("analyze", EXAMPLE, "--full")[1].split())
    assert "There are too few cases to say whether the lead is real. The comparison rests on 2 cases" in text
    assert "Tipping points under baseline" in text
    assert "Likely range" not in text


def test_names_stay_text_in_markdown(run, tmp_path):
    html = (
        MarkdownIt()
        .enable("table")
        .render(run("analyze", studies.write(tmp_path, *studies.hostile(40)), "--full", "--format", "markdown")[1])
    )
    assert "Likely range" in html
    assert not any(tag in html for tag in ("<img", "<b>", "<u>", "</script>"))


def test_bad_input_is_refused(run):
    code, out, err = run("analyze", "absent.yaml")
    assert (code, out, err.startswith("scorecard error:")) == (2, "", True)
    with pytest.raises(scorecard.ScorecardError, match="found a str, expected what"):
        scorecard.analyze("study.yaml")


def test_compare_has_the_interval_that_analyze_has(run, analysis):
    record = json.loads(run("compare", TRIAGE, "alder-medium", "birch-pro", "--format", "json")[1])
    against = analysis["scenarios"][0]["against_incumbent"]
    assert against == {"challenger": "alder-medium", "incumbent": "birch-pro"} | record["differences"]
    assert (
        "score"
        not in json.loads(run("compare", TRIAGE, "alder-medium", "fir-chat", "--format", "json")[1])["differences"]
    )


def test_compare_still_works_on_a_study_that_is_too_large_to_resample(run, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "RESAMPLED_FIGURES", 10)
    path = studies.write(tmp_path, *studies.crowd(lambda at: f"m{at}", size=8))
    code, out, _ = run("compare", path, "m4", "m5")
    assert (code, "The study is too large." in out, run("analyze", path)[0]) == (0, True, 2)
