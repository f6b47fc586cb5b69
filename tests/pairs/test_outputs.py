import json
import re

import jsonschema
import pytest

import scorecard
from scorecard.base import limits
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.governance.ledger import trial_digests
from scorecard.loading import load_uploads
from scorecard.selection.outcome import select
from scorecard.sharing.anonymize import anonymize, restore
from scorecard.sharing.blind import blinded
from scorecard.study.study_zip import zip_of_study
from tests import studies
from tests.exports.test_notebook import run as run_cells
from tests.pairs import tables
from tests.pairs.tables import HEADER, NAMES, plan, records, source

BOTH_KINDS = pytest.mark.parametrize("beside_trials", [False, True])


def figures_and_ranges(study):
    """Without the names."""
    found = uncertainty_of(select(study))
    ranges = [[end for metric in study.rules.metrics for end in found.interval(name, metric)] for name in study.facts]
    rows = sorted([*figures, *own] for figures, own in zip(found.outcome.figures.to_numpy(), ranges, strict=True))
    judge = scorecard.evaluate(study).to_dict()["pairs"]
    return [each for row in rows for each in row] + [judge["human"]["kappa"], *judge["position"]["interval"]]


@BOTH_KINDS
def test_copies_have_the_same_figures_and_ranges_and_no_names(beside_trials):
    study = studies.study(*tables.whole(beside_trials=beside_trials))
    expected, shared = figures_and_ranges(study), anonymize(study)
    blind, copy = blinded(study).study, shared.copy.load()
    zipped, restored = load_uploads([("study.zip", zip_of_study(study))]), restore(copy, shared.key, "").load()
    for each in (copy, blind, zipped, restored):
        assert figures_and_ranges(each) == pytest.approx(expected, rel=1e-9)
    held = str([shared.copy.document, shared.copy.files, scorecard.evaluate(blind).to_dict()])
    assert not re.search("|".join(NAMES), held)
    assert list(restored.facts) == NAMES


def test_a_copy_keeps_an_open_question_without_its_words():
    copy = anonymize(studies.study(plan(), HEADER + "q1,alder,birch,A\nq2,alder,birch,alder by far\n")).copy
    assert select(copy.load()).figures.isna().all(axis=None)
    assert b"alder" not in copy.document


def test_a_copy_of_candidates_called_a_and_b_asks_nothing_again(tmp_path):
    study = studies.study(plan(answers={"verdict_names": "names"}), HEADER + "q1,a,b,a\nq2,b,a,a\nq3,b,a,b\nq3,a,b,a\n")
    assert select(anonymize(study, keep=["a", "b"]).copy.load()).figures["win_rate"].tolist() == [0.75, 0.25]


@pytest.mark.parametrize("suffix", ["html", "md", "xlsx", "pptx", "json", "zip"])
def test_every_export_is_written(suffix, tmp_path):
    scorecard.export(scorecard.load(studies.write(tmp_path, *tables.whole())), output := tmp_path / f"out.{suffix}")
    if suffix in ("html", "md"):
        text = output.read_text(encoding="utf-8")
        assert all(words in text for words in ("Who beats whom", "Win rate against birch", "do not correct"))


@pytest.mark.parametrize(("name", "command"), [("result", scorecard.evaluate), ("analysis", scorecard.analyze)])
def test_the_json_fits_its_schema(name, command):
    document, files = tables.whole()
    for kind, data in ((name, command(studies.study(document, files)).to_dict()), ("plan", document)):
        jsonschema.validate(
            data, json.loads((studies.ROOT / f"schemas/{kind}.schema.json").read_text(encoding="utf-8"))
        )


def notebook(folder, *study):
    scorecard.export(loaded := scorecard.load(studies.write(folder / "in", *study)), path := folder / "audit.ipynb")
    (folder / "study.zip").write_bytes(zip_of_study(loaded))
    return path


@BOTH_KINDS
def test_the_audit_reads_the_comparisons_itself_and_fails_once_a_verdict_changes(beside_trials, tmp_path):
    run_cells(path := notebook(tmp_path, *tables.whole(beside_trials=beside_trials, coverage="common-cases")))
    assert "Scorecard's reading" not in path.read_text(encoding="utf-8")
    (table,) = tmp_path.glob("study-*/pairs.csv")
    table.write_bytes(table.read_bytes().replace(b'"tie"', b'"a"', 1))
    with pytest.raises(ValueError, match="figures: win_rate of"):
        run_cells(path)


@BOTH_KINDS
def test_the_audit_holds_for_a_study_that_stands_beside_it(beside_trials, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NOTEBOOK_TRIALS", 1)
    run_cells(notebook(tmp_path, *tables.whole(beside_trials=beside_trials)))


@pytest.mark.parametrize("against", [{}, {"against": "y"}, {"against": "u"}])
@pytest.mark.parametrize("more", ["", "q900,v,w,A\n", "q900,x,y,what\n"])
def test_the_audit_holds_with_sweeps_strangers_and_questions(against, more, tmp_path):
    run_cells(
        notebook(tmp_path, plan(against), records(x_y=(3, 1, 2), y_z=(4, 0, 0), x_z=(2, 0, 0)) + "q800,x,u,\n" + more)
    )


def test_any_changed_verdict_or_opponent_changes_every_digest_and_the_order_none():
    rows = ["q1,x,y,A\n", "q1,z,w,A\n", "q2,x,z,B\n"]

    def digests(*own):
        return trial_digests.of_trials(studies.study(plan(), HEADER + "".join(own)), ())

    before = digests(*rows)
    assert digests(*rows[::-1]) == before
    for changed in ([rows[0], "q1,z,w,B\n", rows[2]], ["q1,x,w,A\n", "q1,z,y,A\n", rows[2]]):
        assert all(trial_digests.differ(before[name], own) for name, own in digests(*changed).items())


def test_against_is_a_rule_only_where_it_departs_from_the_default():
    def digest(metric):
        return studies.result(plan(metric, incumbent="x"), records(x_y=(1, 0, 1)))["rules_sha256"]

    assert digest({}) == digest({"against": "x"}) == digest({"missing": "skip"}) != digest({"against": "y"})


def test_another_column_of_verdicts_is_a_change_to_a_frozen_plan(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    path = studies.write(tmp_path, plan({"against": "alder"}), table := tables.arena(5).to_csv(index=False))
    assert run("freeze", path)[0] == 0
    studies.write(tmp_path, plan({"against": "alder"}, trials=[source({"verdict": "human"})]), table)
    assert "reading.pairs.verdict" in run("evaluate", path, "--format", "json")[1]
