"""A sheet with a column of answers for each of two models, and one that names the better."""

import pytest

import scorecard
from scorecard.importing.guessing.layouts.pairs import guess_pairs
from scorecard.importing.survey import survey
from scorecard.loading import load_uploads
from scorecard.sharing.anonymize import anonymize
from tests import studies
from tests.dashboard.conftest import dashboard, home, on_this_machine  # noqa: F401
from tests.dashboard.test_new_study import built_plan, drop
from tests.results import Read

SAMPLE = studies.ROOT / "tests/samples/side-by-side"
SHEET = (SAMPLE / "votes.csv").read_text(encoding="utf-8")
RATES = {"Larch": 0.375, "Maple": 0.625}  # Maple has two wins and a tie in four


def rates(result):
    return result.metrics["win_rate"].to_dict()


def test_the_stored_sample_opens():
    assert rates(scorecard.evaluate(scorecard.load(SAMPLE / "plan.yaml"))) == RATES


@pytest.mark.parametrize("titles", ["Maple response,Larch response", "Maple,Larch", "Answer (maple),Answer (larch)"])
def test_a_first_plan_reads_it(titles):
    read = Read({"t.csv": SHEET.replace("Maple response,Larch response", titles).replace("maple\n", "Maple\n")})
    assert rates(read.evaluated()) == RATES


def test_the_editor_reads_it(dashboard):  # noqa: F811
    weights = drop(dashboard, {"t.csv": SHEET}).click("Next").click("Next").click("Next")
    built_plan(weights.set("text_input", "Points for Win rate", "1"))
    assert rates(scorecard.evaluate(dashboard.saved())) == RATES


def test_a_copy_has_the_rates_and_none_of_the_answers():
    copy = anonymize(scorecard.load(SAMPLE / "plan.yaml")).copy
    assert sorted(rates(scorecard.evaluate(load_uploads([("copy.zip", copy.as_zip())]))).values()) == [0.375, 0.625]
    assert not any(b"sorry" in data or b"Maple" in data for data in copy.files.values())


@pytest.mark.parametrize(
    "sheet",
    [
        "Prompt,Response A,Response B,Preferred\np,x,y,Response A\nq,z,w,Response B\n",
        "Prompt,Maple,Larch,Claude,Best\np,x,y,u,Maple\nq,z,w,v,Larch\n",
        "Prompt,Maple reply,Larch reply,Oak reply,Best\np,x,y,u,Maple\nq,z,w,v,Larch\n",
        "Prompt,Maple,Larch,Oak,Best\np,x,y,u,Maple\nq,z,w,v,Larch\nr,s,t,o,Oak\n",
        "Prompt,Maple answer,Maple score,Larch answer,Larch score,Best\np,x,5,y,2,Maple\nq,z,1,w,4,Larch\n",
    ],
    ids=["perhaps shuffled", "a third that never won", "a third by its title", "three", "graded"],
)
def test_other_sheets_with_a_preference_are_not_read_so(sheet):
    assert guess_pairs(survey({"t.csv": sheet.encode()}).groups[0]) is None


@pytest.mark.parametrize("names", [["x"], ["x", "X"], ["x", "y", "z"]])
def test_the_names_must_be_two(names):
    source = {"path": "trials.csv", "pairs": {"a": "a", "b": "b", "verdict": "v", "names": names}}
    assert "two different candidates" in studies.one_fault(studies.plan(trials=[source]))
