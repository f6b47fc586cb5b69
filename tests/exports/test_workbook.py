"""LibreOffice recalculates the workbook. Saving it through openpyxl first drops every stored result."""

import json
import subprocess

import openpyxl
import pytest

from tests import live, studies
from tests.studies import HOSTILE_NAMES, SHARED, needs_shared

YOURS = "Your own weights"


def recalculated(path, **weights):
    book = openpyxl.load_workbook(path)
    for row in book["Scenarios"].iter_rows():
        for cell, weight in zip(row[1:], weights.get(str(row[0].value).split()[0], ()), strict=False):
            cell.value = weight
    book.save(bare := path.with_name("bare.xlsx"))
    office = live.program("soffice", "libreoffice", package="libreoffice-calc")
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    subprocess.run(
        [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", path.parent / "new", bare], check=True
    )
    return read(path.parent / "new" / "bare.xlsx")


def read(path):
    """The highest score under each set of weights, and by set and candidate the scores and the ranks."""
    rows = list(openpyxl.load_workbook(path, data_only=True)["Scenarios"].values)
    tables = []
    for top in (at for at, row in enumerate(rows) if row[0] in ("Weights", "Candidate")):
        end = next((at for at in range(top, len(rows)) if rows[at][0] is None), len(rows))
        tables.append({title: {row[0]: row[at] for row in rows[top + 1 : end]} for at, title in enumerate(rows[top])})
    return tables[0]["Highest score"], tables[1], tables[2]


@pytest.mark.slow
@needs_shared
def test_a_real_study_gives_the_expected_scores_both_stored_and_recalculated(exported):
    folder = SHARED / "data" / "humaneval-agents"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["result"]["sensitivity"]
    path = exported("xlsx", folder / "study.yaml")
    for winners, scores, ranks in (read(path), recalculated(path)):
        for each in expected:
            ranking = {entry["id"]: entry["score"] for entry in each["ranking"]}
            assert scores[each["name"]] == pytest.approx(ranking, abs=5.1e-7)
            assert ranks[each["name"]] == {name: at for at, name in enumerate(ranking, start=1)}
            assert winners[each["name"]] == f"{each['winners'][0]} wins"


@pytest.mark.slow
def test_typed_weights_move_scores_ranks_and_the_winner(exported):
    # a has the values 0.75 and 0.75, b 1 and 0.4, and c would beat both but misses the gate on ok.
    trials = studies.TRIALS + "c,x,0,1\nc,x,0,1\nc,y,1,1\nc,y,0,1\n"
    scenarios = {name: {"ok": 1} for name in ("tie", "zero", "negative", "text")}
    path = exported("xlsx", studies.plan(scenarios=scenarios), trials)
    winners, scores, ranks = recalculated(path, Your=(9, 1), tie=(7, 5), zero=(0, 0), negative=(2, -1), text=("1", 1))
    assert scores[YOURS] == pytest.approx({"a": 0.75, "b": 0.94})
    assert (ranks[YOURS], winners[YOURS]) == ({"a": 2, "b": 1}, "b wins")
    assert (ranks["tie"], winners["tie"]) == ({"a": 1, "b": 1}, "2 tie: see the ranks")
    assert (scores["baseline"], winners["baseline"]) == (pytest.approx({"a": 0.75, "b": 0.7}), "a wins")
    for unusable in ("zero", "negative", "text"):
        assert not any(scores[unusable].values())
        assert winners[unusable].startswith("Give numbers")


@pytest.mark.slow
def test_scores_clip_and_tie_as_in_the_result(exported):
    # 0.5000005 goes down to the even 0.500000, and 0.4999995 up to it.
    figures = {"a": 0.5000005, "b": 0.4999995, "c": 0.5000006, "d": 7, "e": 1, "f": -1}
    metrics = {"v": {"better": "higher", "scale": {"worst": 0, "best": 1}}}
    trials = studies.table(**{name: {"v": [figure]} for name, figure in figures.items()})
    path = exported("xlsx", studies.plan(metrics=metrics, weights={"v": 1}), trials)
    for _, scores, ranks in (read(path), recalculated(path)):
        assert ranks["baseline"] == {"d": 1, "e": 1, "c": 3, "a": 4, "b": 4, "f": 6}
        assert (scores["baseline"]["d"], scores["baseline"]["f"]) == (1, 0)


def test_names_are_text_and_no_formula_holds_one(exported):
    path = exported("xlsx", *studies.hostile())
    book = openpyxl.load_workbook(path)
    for sheet in ("Metrics", "Gates"):
        assert set(HOSTILE_NAMES) <= {cell.value for cell in book[sheet]["A"] if cell.data_type == "s"}
    formulas = [cell.value for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert formulas
    assert not [formula for formula in formulas if any(name in formula for name in HOSTILE_NAMES)]
    assert read(path)[0]["baseline"] == f"{HOSTILE_NAMES[0]} wins"


def test_an_unknown_figure_is_no_zero_and_every_gate_is_listed(exported):
    book = openpyxl.load_workbook(
        exported("xlsx", studies.plan(), studies.TRIALS.replace("700\nb,y,1,700", "700\nb,y,1,"))
    )
    assert ("b", 1, "unknown", 4, "ineligible") in list(book["Metrics"].values)
    statuses = [(row[0], row[2]) for row in book["Gates"].values if row[0] in ("a", "b")]
    assert statuses == [("b", "? unverified"), ("a", "✓ pass"), ("a", "✓ pass"), ("b", "✓ pass")]
    assert "b" not in [cell.value for cell in book["Scenarios"]["A"]]


def test_a_winner_whose_name_xml_forbids_leaves_the_workbook_whole(exported):
    book = openpyxl.load_workbook(exported("xlsx", studies.plan(), studies.TRIALS.replace("\na,", "\na\ufffe,")))
    assert "Scenarios" in book.sheetnames
