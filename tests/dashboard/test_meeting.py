"""Present, the blind review, the Export page, and each page's Python."""

import re
from contextlib import chdir
from datetime import date

import plotly.graph_objects as go
import pytest

import scorecard
from scorecard.base import bundled
from scorecard.dashboard import show
from scorecard.exports.formats import FORMATS
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_pages import PAGES
from tests.exports.test_every_export import text_of
from tests.exports.test_markers import everywhere  # noqa: F401
from tests.exports.test_notebook import run
from tests.markers import MARK, layers, marks_in
from tests.studies import TELLING, plan

FILES = {"report.html", "slides.pptx", "decision.md", "scores.xlsx", "audit.ipynb", "result.json", "study.zip"}


def headlines(dashboard):
    return [re.sub("<[^>]*>", "", re.search("<h1>(.*?)</h1>", each.markup)[1]) for each in dashboard.slides()]


def everything(dashboard):
    """All that the browser is sent."""
    return " ".join(
        str(getattr(element, "proto", "")) + str(getattr(element, "key", "")) for element in dashboard.app._tree
    ) + "".join(frame.value.to_csv() for frame in dashboard.app.dataframe)


@pytest.fixture
def downloads(monkeypatch):
    files = {}
    monkeypatch.setattr(show, "download", lambda title, data, name, **_: files.update({name: data}))
    return files


def slides_text(path):
    """With the notes, and the workbooks behind the charts."""
    parts = (each for each in layers(path.read_bytes()) if each.startswith(b"<?xml"))
    return " ".join(each.decode() for each in parts)


def download_all(dashboard):
    dashboard.open("export")
    for kind in FORMATS:
        dashboard.download(kind.file_name)


def test_each_headline_states_its_finding(example):
    assert headlines(example) == [
        "Which of 5 candidates should we choose?",
        "2 of 5 candidates are out.",
        "Of those that qualify, candidate-a has the highest task success (100%), "
        "but candidate-b has the lowest average cost ($0.005).",
        "candidate-b scores highest under baseline.",
        "Choose candidate-b.",
    ]
    assert all(words in example.text for words in ("With only 2 cases", "a named person decides"))
    assert "Choose candidate-b." not in example.click("Back").text


def test_a_gate_that_was_not_measured_is_not_said_to_be_failed(dashboard):
    trials = studies.graded(a="1 1", b="1 -", c="- 1")
    said = dashboard.upload(studies.files(studies.on_success(), trials)).open("present").click("Next").text
    assert (len(re.findall(r"[bc]\s+Ok is unknown", said)), "fail" in said) == (2, False)


def test_a_percentile_that_is_just_the_maximum_is_called_so(dashboard):
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 1000, "aggregate": "p95"}}
    assert "(400 ms, just the maximum)" in headlines(dashboard.upload(studies.files(plan(metrics=metrics))))[2]


def test_a_winner_that_is_not_worth_switching_to_is_not_announced_as_the_choice(dashboard):
    said = headlines(dashboard.upload(studies.files(plan(incumbent="b", switching_margin=0.1))))
    assert said[3:] == ["a scores highest under baseline, but that is not enough to switch.", "Keep b."]
    assert "but that is not enough to switch" in dashboard.open("confidence").text


def test_a_what_if_is_marked_on_every_screen(example):
    example.open("what_if").set("date_input", "Judge the evidence as of", date(2027, 2, 16))
    assert all("What-if: as of 2027-02-16" in each.text for each in example.slides())


def test_no_page_names_anyone_until_the_names_are_revealed(dashboard):
    dashboard.upload(studies.files(*studies.telling()))
    dashboard.open("compare").set("selectbox", "Read a case", "plain")
    assert "Verily" in dashboard.text
    dashboard.open("trade_offs").set("selectbox", "Candidate", "Quokka-2").set("toggle", "Hide the names", True)
    for page in PAGES:
        assert not re.search(TELLING, everything(dashboard.open(page))), page
    assert "answers are hidden" in dashboard.open("compare").set("selectbox", "Read a case", "case-1").text
    assert not re.search(TELLING, everything(dashboard))
    assert not any(re.search(TELLING, everything(each)) for each in dashboard.slides())
    *_, recommendation, question = headlines(dashboard)
    winner = re.search(r"Keep (Model .)\.", recommendation)[1]
    assert question == f"Who is {winner}?"
    assert f"{winner} is zephyr-pro." in " ".join(dashboard.click("Reveal the names").text.split())


def test_a_marker_in_every_text_is_on_no_blind_page_and_in_no_download(everywhere, downloads, monkeypatch):  # noqa: F811
    monkeypatch.setenv(bundled.STUDY_VARIABLE, "plan.yaml")
    monkeypatch.setenv(bundled.LEDGER_VARIABLE, ".scorecard/ledger.db")
    assert everywhere.run("review", "open", f"{MARK} is wrong.", "--candidate", f"{MARK}-a")[0] == 0
    dashboard = Dashboard()
    assert marks_in(everything(dashboard))
    text = dashboard.set("toggle", "Hide the names", True).open("appendix").text
    assert all(
        words in text for words in ("This plan is not the frozen one.", "The plan excludes 1 case", "is below 0")
    )
    assert {*PAGES, "present"} - {"appendix"} == {each.stem for each in bundled.PAGES.glob("*.py")}
    for page in PAGES:
        assert marks_in(everything(dashboard.open(page))) == [], page
    assert marks_in(everything(dashboard.open("compare").set("selectbox", "Read a case", "case-2"))) == []
    assert [mark for each in dashboard.slides() for mark in marks_in(everything(each))] == []
    assert "This plan is not the frozen one." in dashboard.click("Back").text  # from the reveal
    download_all(dashboard)
    assert downloads.keys() >= FILES
    assert {name: found for name, data in downloads.items() if (found := marks_in(data))} == {}


def test_the_presenter_may_give_a_blind_review_a_title(dashboard):
    dashboard.upload(studies.files(*studies.telling())).set("toggle", "Hide the names", True)
    assert "Blind review" in dashboard.text
    assert "*Round* <two>" in dashboard.set("text_input", "Neutral title", "*Round* <two>").open("present").text
    assert "*Round*" not in dashboard.click("Reveal the names").text


def test_the_page_lists_the_text_of_an_anonymized_copy_and_keeps_what_is_chosen(dashboard, downloads):
    dashboard.upload(studies.files(*studies.telling())).click("Anonymize")
    assert re.search(r"scenario\s+scenario-1\s+pro-zephyr", dashboard.text)
    assert b"pro-zephyr" not in b"".join(layers(downloads["anonymized.zip"]))
    assert re.search(
        r"scenario\s+pro-zephyr\s+the same", dashboard.set("multiselect", "Keep as written", ["pro-zephyr"]).text
    )
    assert b"pro-zephyr" in b"".join(layers(downloads["anonymized.zip"]))


def test_uploads_stay_blind(example):
    document, trials = studies.telling()
    example.set("toggle", "Hide the names", True)
    for files, said in [
        (studies.files(document | {"incumbent": "zephir"}, trials), "has not loaded"),
        ([("other.json", studies.files(document)[0][1])], "has not loaded"),
        (studies.files(document, trials), "Loaded."),
    ]:
        assert said in example.upload(files).text
        assert not re.search(TELLING, everything(example))


def test_a_what_if_holds_across_the_switch(example):
    example.set("toggle", "Hide the names", True).open("what_if").set(
        "date_input", "Judge the evidence as of", date(2027, 2, 16)
    )
    assert "wins under every declared scenario" in example.open("appendix").text
    assert "candidate-a wins under every" in example.set("toggle", "Hide the names", False).text


def test_downloads_are_those_of_the_api_and_turn_blind_with_the_switch(dashboard, downloads, tmp_path):
    study = scorecard.load(studies.write(tmp_path / "in", *studies.telling()))
    download_all(dashboard.upload(studies.files(*studies.telling())))
    assert len(downloads.keys() - {"plan.yaml", "trials.csv", "study.json"}) == len(FORMATS)
    for name in FILES:
        scorecard.export(study, tmp_path / name)
        assert downloads[name] == (tmp_path / name).read_bytes()
    downloads.clear()
    download_all(dashboard.set("toggle", "Hide the names", True))
    for name, data in downloads.items():
        (tmp_path / name).write_bytes(data)
    run(tmp_path / "audit.ipynb")
    carried = list(tmp_path.glob("study-*/*"))
    assert len(carried) == 2
    for file in [*carried, *(tmp_path / name for name in downloads.keys() - {"study.zip"})]:
        text = slides_text(file) if file.suffix == ".pptx" else text_of(file)
        ours = re.sub(r'(?s)<script>.*</script>|PACKED = \\"[^"]*', "", text)
        assert "Model A" in ours or file.suffix == ".yaml"
        assert not re.search(TELLING, ours), file.name
    assert scorecard.evaluate(scorecard.load(tmp_path / "study.zip")).metrics.index[0] == "Model A"


def test_each_page_offers_python_that_gives_what_it_shows(dashboard, downloads, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(go.Figure, "show", lambda figure: print(figure.to_json()))
    document, trials = studies.hostile()
    dashboard.upload(studies.files(document | {"slices": ["case"]}, trials)).open("export").download("study.zip")
    (tmp_path / "study.zip").write_bytes(downloads["study.zip"])
    dashboard.open("compare").set("selectbox", "Candidate", '"""); import os #')
    dashboard.open("scenarios").set("segmented_control", "Declared scenario", "![](y) a->b :smile:")
    expected = {
        "study": "9 candidates, 2 cases, 18 trials",
        "what_if": "comes first in every declared scenario",
        "overview": "comes first in every declared scenario",
        "gates": "*ok* is 50%; the minimum is 60%",
        "trade_offs": '"name":"on the frontier"',
        "scenarios": "*ok* (100%)",
        "confidence": "too few cases",
        "slices": "'候选乙': 1.0",
        "compare": """a {'id': '\"\"\"); import os #', 'metrics': {'*ok*': 1.0, '<u>ms</u>': 800.0}""",
        "trials": "候选乙",
        "stakeholders": "0.9",
        "checklist": "",
        "export": "",
    }
    assert expected.keys() == set(PAGES) - {
        "appendix",
        "review",
        "decision",
        "release",
        "edit",
        "history",
        "judge",
        "label",
    }
    for page, words in expected.items():
        with chdir(tmp_path):
            exec(dashboard.open(page).app.code[0].value, {})
        assert words in capsys.readouterr().out, page
    assert (tmp_path / "report.html").is_file()
    assert not any(each.app.code for each in dashboard.slides())


@pytest.mark.parametrize(("per", "cells"), [({}, [150, 350, 500, 700]), ({"per": "ok"}, [150, 700, 500, 700])])
def test_the_python_of_the_trials_page_gives_the_cells_of_its_heat_map(dashboard, tmp_path, per, cells):
    document = plan(metrics={"ms": {"better": "lower", "max": 1000} | per}, weights={"ms": 1})
    scorecard.export(scorecard.load(studies.write(tmp_path, document)), tmp_path / "study.zip")
    with chdir(tmp_path):
        exec(dashboard.upload(studies.files(document)).open("trials").app.code[0].value, found := {})
    assert found["cells"].tolist() == cells
