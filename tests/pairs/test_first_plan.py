import pandas as pd
import pytest

import scorecard
from scorecard.importing.guessing.layouts.pairs import guess_pairs
from scorecard.importing.survey import survey
from tests import studies
from tests.pairs import tables

ROWS = "q1,x,y,{0}\nq2,y,x,{1}\nq3,x,y,{0}\nq4,x,y,{1}\n"


def proposed(folder, files, **options):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return scorecard.propose(list(files), **options)


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("question_id,model_a,model_b,winner", ("model_a", "model_b")),
        ("Prompt ID,Model 1,Model 2,Preferred", ("first", "second")),
        ("case,left,right,outcome", ("left", "right")),
        ("qid,left_model,right_model,gpt4_says", ("A", "B")),
        ("question,model_a,model_b,human", ("A", "B")),
    ],
)
def test_a_table_of_comparisons_is_known_and_its_plan_ranks(header, cells, tmp_path):
    plan = proposed(tmp_path, {"votes.csv": f"{header}\n{ROWS.format(*cells)}"})
    case, a, b, verdict = header.split(",")
    assert plan["trials"] == [
        {"path": "votes.csv", "pairs": {"a": a, "b": b, "verdict": verdict}, "columns": {"case": case}}
    ]
    found = scorecard.evaluate(scorecard.load(plan)).to_dict()
    assert {each["id"]: each["score"] for each in found["eligible"]} == {"x": 0.75, "y": 0.25}


@pytest.mark.parametrize(
    "table",
    [
        "case,model_a,model_b,winner\nq1,It is blue.,I do not know.,A\nq2,Yes it does.,No it does not.,B\n",
        "case,model_a,model_b\nq1,1,0\nq2,1,1\n",
        "case,model_a,model_b,winner\nq1,pass,fail,A\nq2,pass,pass,tie\n",
        "model,case,A,B,answer,correct\n"
        + "".join(f"{name},q{at},yes {at},no {at},A,1\n" for name in "xyz" for at in range(4)),
    ],
)
def test_columns_of_passes_or_of_choices_are_no_comparisons(table):
    (group,) = survey({"runs.csv": table.encode()}).groups
    assert guess_pairs(group) is None


def test_import_refuses_to_make_trials_of_comparisons(tmp_path, run):
    (tmp_path / "votes.csv").write_text(tables.HEADER + ROWS.format("A", "B"), encoding="utf-8")
    code, _, said = run("import", "votes.csv", "-o", "trials.csv")
    assert (code, "these rows each compare two" in said) == (2, True)


@pytest.mark.parametrize("table", ["model,accuracy\nx,0.8\ny,0.7\n", "model,total_cost\nx,8\ny,7\n"])
def test_a_summary_of_whole_runs_is_refused_beside_comparisons(table, tmp_path):
    with pytest.raises(scorecard.ScorecardError, match="a summary cannot stand beside comparisons"):
        proposed(tmp_path, {"votes.csv": tables.HEADER + ROWS.format("A", "B"), "models.csv": table})


def test_codes_lead_to_a_question(tmp_path):
    plan = proposed(tmp_path, {"votes.csv": tables.HEADER + ROWS.format(1, 2)})
    assert scorecard.evaluate(scorecard.load(plan)).to_dict()["notices"][0]["code"] == "unread_verdicts"


def test_between_two_judges_a_person_chooses(tmp_path):
    files = {"votes.csv": tables.arena(5).rename(columns={"winner": "gpt", "human": "claude"}).to_csv(index=False)}
    with pytest.raises(scorecard.ScorecardError, match='"gpt" and "claude" could each say who won'):
        proposed(tmp_path, files)
    assert proposed(tmp_path, files, success="claude")["trials"][0]["pairs"]["verdict"] == "claude"


@pytest.mark.parametrize("has_cases", [True, False])
def test_costs_stand_beside_the_win_rate(has_cases, tmp_path):
    costs = tables.single_trials()[["candidate", "case", "trial", "cost_usd"]]
    costs = costs if has_cases else pd.DataFrame({"model": tables.NAMES, "cost_usd": [0.4, 0.3, 0.2, 0.1]})
    plan = proposed(tmp_path, {"votes.csv": tables.arena().to_csv(index=False), "costs.csv": costs.to_csv(index=False)})
    assert (list(plan["metrics"]), plan["weights"]) == (["win_rate", "avg_cost_usd"], {"win_rate": 1})
    alder = studies.candidates(scorecard.evaluate(scorecard.load(plan)).to_dict())["alder"]["metrics"]
    assert alder["avg_cost_usd"] == pytest.approx(costs["cost_usd"][costs.iloc[:, 0] == "alder"].mean(), rel=1e-5)
