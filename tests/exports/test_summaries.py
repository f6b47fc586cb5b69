"""A study of summaries in every output, copy and command."""

import json
import re
import zipfile

import pytest

import scorecard
from scorecard.governance.ledger.trial_digests import of_trials
from scorecard.sharing.anonymize import anonymize, restore
from scorecard.sharing.blind import blinded
from tests import studies
from tests.exports.test_notebook import OWN_READING
from tests.exports.test_notebook import run as run_notebook
from tests.governance.conftest import pattern, project  # noqa: F401
from tests.summaries import AS_A_TRIAL, TABLE, one_column, summary_plan, with_everything, without_counts

IN_PERCENT = one_column("zephyr pass (%)", [88.0, 66.7], name="zephyr", min=50)
STUDIES = pytest.mark.parametrize("study", [with_everything(), without_counts(), IN_PERCENT])


def words_in(path):
    if path.suffix in (".xlsx", ".pptx"):
        with zipfile.ZipFile(path) as archive:
            text = " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))
    else:
        text = path.read_text(encoding="utf-8")
    return re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", text)


@STUDIES
def test_no_output_takes_a_row_for_a_trial(study, tmp_path, run, exported):
    path = studies.write(tmp_path, *study)
    for command in ("evaluate", "analyze"):
        for options in (["--full"], ["--format", "markdown", "--full"]):
            code, out, _ = run(command, path, *options)
            assert (code, AS_A_TRIAL.findall(out), "summaries" in out) == (0, [], True)
    for suffix in ("html", "md", "xlsx", "pptx"):
        text = words_in(exported(suffix, path))
        assert (AS_A_TRIAL.findall(text), "summaries" in text) == ([], True), suffix
    again = scorecard.evaluate(scorecard.load(exported("zip", path))).to_dict()
    assert again == studies.result(*study)


@STUDIES
def test_the_notebook_audits_it(study, exported):
    path = exported("ipynb", *study)
    assert OWN_READING in path.read_text(encoding="utf-8")
    run_notebook(path)


@STUDIES
def test_a_copy_is_a_summary_with_the_same_figures_and_tests(study):
    def found(own):
        tested, result = scorecard.analyze(own), scorecard.evaluate(own)
        rows = tested.intervals[["value", "low", "high"]].fillna(-1).to_numpy().tolist()
        return own.size, tested.verdict, sorted(rows), result.rankings["score"].tolist(), bool(own.rules.request_cost)

    original = studies.study(*study)
    anonymized = anonymize(original)
    copy = anonymized.copy.load()
    assert not re.search(rb"maple|zephyr", anonymized.copy.document + anonymized.copy.files["trials.csv"])
    for each in (copy, blinded(original).study, restore(copy, anonymized.key, "key").load()):
        assert found(each) == found(original)


def test_what_ifs_keep_the_counts():
    study = studies.study(*with_everything())
    assert scorecard.analyze(study, weights={"success": 1}).verdict == "clear_lead"
    tried = scorecard.evaluate(study, cost_factors={"maple": 6}, limits={"success": {"min": 0.3}})
    assert tried.metrics.loc["maple", ["avg_cost", "case_count"]].tolist() == [1.2, 200]
    assert set(tried.rankings["candidate"]) == {"larch", "alder"}


def test_commands_that_need_trials_say_so(tmp_path, run):
    path = studies.write(tmp_path, *with_everything())
    for arguments in (["compare", path, "maple", "larch"], ["import", path, "-o", tmp_path / "out.csv"]):
        code, out, err = run(*arguments)
        assert (code, out, "needs single trials" in " ".join(err.split())) == (2, "", True)


@STUDIES
def test_it_can_be_frozen_and_reviewed(study, project):  # noqa: F811
    document, table = study
    project.write({"plan.json": json.dumps(document), "trials.csv": table}).freeze()
    assert project.evaluate()["checklist"]["freeze"]["state"] == "frozen"
    assert project.run("review", "open", "Too few cases.", "--candidate", table.split("\n")[1].split(",")[0])[0] == 0


def test_the_totals_are_frozen_and_other_counts_are_other_cases(project):  # noqa: F811
    project.write({"plan.json": json.dumps(summary_plan(checks=[{"id": "c", "owner": "ops"} | pattern()]))})
    project.write({"trials.csv": TABLE}).freeze()
    project.check()
    project.write({"trials.csv": TABLE.replace("maple,200", "maple,400")}).check()
    assert "the summaries' counts differ" in json.dumps(project.json("diff", 2, 3))
    document = json.loads((project.folder / "plan.json").read_bytes())
    document["trials"][0]["summary"]["totals"].append("mean_ms")
    assert project.write({"plan.json": json.dumps(document)}).evaluate()["checklist"]["freeze"]["state"] != "frozen"


def test_a_verdict_on_the_trials_lapses_with_the_count_of_cases():
    doubled = TABLE.replace("maple,200,180,40", "maple,400,360,80")
    before, after = (of_trials(studies.study(summary_plan(), table), ()) for table in (TABLE, doubled))
    assert [name for name in before if before[name] != after[name]] == ["maple"]
