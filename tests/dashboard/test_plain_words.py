"""Pages speak of no flag, command, format number or line of a plan. The terminal and the JSON still do."""

import json
import re

import pytest

import scorecard
from scorecard.selection.outcome import select
from tests import studies
from tests.dashboard.test_pages import PAGES
from tests.governance.conftest import manual, pattern, python
from tests.study.test_questions_in_outputs import PLAN, QUESTION, TRIALS

JARGON = r"(?<![\w-])--[a-z]|\bscorecard |[Ff]ormat [12]|[Ff]ixture|answers:|\w: [{\[]|common-cases"
UNEVEN = studies.fixture()
del UNEVEN["candidates"][0]["trials"][0]


def jargon_on(dashboard):
    kinds = ("caption", "markdown", "header", "subheader", "button", "download_button", "file_uploader")
    said = [getattr(each, "label", None) or each.value for kind in kinds for each in getattr(dashboard.app, kind)]
    return re.findall(f".{{0,30}}(?:{JARGON}).{{0,30}}", " ".join([dashboard.text, *said]))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([("a.yaml", b"name: mine")], "so this is no plan"),
        ([("a.json", json.dumps(studies.fixture() | {"format": 1}).encode())], "holds its own trials"),
        ([("a.json", json.dumps(UNEVEN).encode())], 'line 1, candidate "candidate-a"'),
        (studies.files(studies.plan(trials=[])), "names no trials"),
        (studies.files(studies.plan(min_coverage=0.5)), "common cases"),
        (studies.files(studies.on_success(), "who,case,ok,error\na,x,1,\n"), "name the right one"),
        (studies.files(studies.on_success(), "candidate,case,ok,error\na,x,1,\nb,y,1,\n"), "Run the missing trials"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_upload(dashboard, files, words):
    assert words in dashboard.upload(files).text
    assert jargon_on(dashboard) == []


def test_an_open_question_on_each_page(dashboard):
    assert jargon_on(dashboard) == []
    dashboard.upload(studies.files(PLAN, TRIALS))
    for page in PAGES:
        assert QUESTION in dashboard.open(page).text
        assert jargon_on(dashboard) == [], page
    assert [found for each in dashboard.slides() for found in jargon_on(each)] == []


def test_checks_without_a_ledger_on_each_page(dashboard):
    kinds = [manual(), manual(each_candidate=True), pattern(each_candidate=True), python("pass", each_candidate=True)]
    checks = [{"id": f"c{at}", "owner": "legal"} | each for at, each in enumerate(kinds)]
    assert "Loaded" in dashboard.upload(studies.files(studies.plan(checks=checks))).text
    assert {page: found for page in PAGES if (found := jargon_on(dashboard.open(page)))} == {}
    assert [found for each in dashboard.slides() for found in jargon_on(each)] == []


def test_the_example_on_each_page(example):
    example.open("study").click("Ticket triage")
    assert {page: found for page in PAGES if (found := jargon_on(example.open(page)))} == {}


def test_the_share_dialog(example):
    assert "only on this machine" in example.open("history").click("Share this view").text
    assert jargon_on(example) == []


def test_a_gate_gives_pages_the_question_and_programs_the_answering_line_too():
    outcome = select(studies.study(PLAN, TRIALS))
    results = [each for name in outcome.ineligible for each in outcome.failures(name) if each.questions]
    assert results
    for each in results:
        assert each.reason.startswith(f"{each.plain_reason} In the plan, write answers: {{")
        assert QUESTION in each.plain_reason
        assert each.plain_remedy().change.endswith(each.plain_reason)


def test_the_terminal_keeps_what_to_type():
    with pytest.raises(scorecard.ScorecardError, match=re.escape("Add trials: [{path: runs.csv}].")):
        studies.study(studies.plan(trials=[]))
