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
from tests.results import Read, refused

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


def voted(titles, *votes, names=("Maple", "Larch")):
    rows = "".join(f"p{at},x{at},y{at},{vote}\n" for at, vote in enumerate(votes))
    return {"t.csv": f"Prompt,{names[0]},{names[1]},{titles}\n{rows}".encode()}


@pytest.mark.parametrize(
    "titles", ["Ann vote,Bob vote", "Preferred (rater 1),Rater 2", "Preferred,Second opinion", "Ann vote,Expert vote"]
)
def test_one_of_several_raters_does_not_decide_unasked(titles):
    files = voted(titles, "Maple,Larch", "Maple,Larch", "Maple,Larch", "Larch,Larch")
    assert "could each say who won" in refused(files)
    assert rates(Read(files, titles.split(",")[0]).evaluated()) == {"Larch": 0.25, "Maple": 0.75}


@pytest.mark.parametrize(
    "title",
    ["Least preferred", "Not chosen", "Worse (not preferred)", "loser", "not_preferred", "weaker", "Second best"],
)
def test_the_loser_is_not_taken_for_the_winner(title):
    assert "who lost" in refused(voted(title, "Maple", "Maple", "Larch"))
    named = f"question,model_a,model_b,{title}\n" + "".join(f"q{at},elm,oak,elm\n" for at in range(5))
    assert "who lost" in refused({"t.csv": named})


def test_beside_the_loser_the_winner_is_read():
    files = voted("Loser,Best", "Larch,Maple", "Larch,Maple", "Larch,Maple", "Maple,Larch")
    assert rates(Read(files).evaluated()) == {"Larch": 0.25, "Maple": 0.75}


@pytest.mark.parametrize(
    ("names", "are_candidates"),
    [
        (("Reply A", "Reply B"), False),
        (("Summary 1", "Summary 2"), False),
        (("SummaryA", "SummaryB"), False),
        (("Left text", "Right text"), False),
        (("Vendor A", "Vendor B"), True),
        (("Llama 2", "Llama 3"), True),
    ],
)
def test_a_position_is_no_candidate(names, are_candidates):
    assert bool(guess_pairs(survey(voted("Preferred", *names, names=names)).groups[0])) is are_candidates


def test_figures_that_are_not_read_are_named():
    files = voted("Preferred,Maple cost,Larch cost", "Maple,0.1,0.2", "Larch,0.3,0.4", "Maple,0.2,0.2")
    assert 'not "Maple cost" or "Larch cost"' in Read(files).report


def test_raters_beside_the_best_answer_are_no_candidates():
    files = voted(
        "Best answer,Ann,Bob", *["Larch,Maple,Maple", "Maple,Larch,Larch"] * 5, names=("Maple reply", "Larch reply")
    )
    assert "could each say who won" in refused(files)


def test_beside_the_loser_not_every_column_of_names_is_the_winner():
    assert "who lost" in refused(voted("Worse,Longer", "Larch,Larch", "Larch,Larch", "Maple,Maple"))


@pytest.mark.parametrize("title", ["less_harmful", "winner (least errors)"])
def test_less_of_a_bad_thing_wins(title):
    rows = "".join(f"q{at},elm,oak,{name}\n" for at, name in enumerate(["elm", "elm", "elm", "oak"]))
    assert rates(Read({"t.csv": f"question,model_a,model_b,{title}\n{rows}"}).evaluated()) == {"elm": 0.75, "oak": 0.25}
