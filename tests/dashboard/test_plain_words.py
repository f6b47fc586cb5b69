"""Pages speak of no flag, command, format number or line of a plan. The terminal and the JSON still do."""

import json
import re
from html import unescape

import pytest

import scorecard
from scorecard.selection.outcome import select
from tests import studies
from tests.study.test_questions_in_outputs import PLAN, QUESTION, TRIALS

JARGON = r"(?<![\w-])--[a-z]|\bscorecard |[Ff]ormat [12]|[Ff]ixture|answers:|\w: [{\[]|common-cases"
PAGES = ["study", "edit", "history", "stakeholders", "compare", "export"]
UNEVEN = studies.fixture()
del UNEVEN["candidates"][0]["trials"][0]


def jargon_on(dashboard):
    kinds = ("caption", "markdown", "header", "subheader", "button", "download_button", "file_uploader")
    said = [getattr(each, "label", None) or each.value for kind in kinds for each in getattr(dashboard.app, kind)]
    text = unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", dashboard.markup))
    return re.findall(f".{{0,30}}(?:{JARGON}).{{0,30}}", " ".join([text, *said]))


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
