"""An open question stands before the answer wherever that is shown, and goes into every copy."""

import html
import io
import json
import re

import openpyxl
import pytest
import yaml

import scorecard
from scorecard.base.notices import questions
from scorecard.exports.slides.deck import deck
from scorecard.loading import load_path, load_uploads
from scorecard.selection.outcome import select
from scorecard.sharing.aliases import read_key
from scorecard.sharing.anonymize import anonymize, restore
from scorecard.sharing.blind import blinded
from tests import studies
from tests.asking import asked, eligible, figures, rows, two, winners
from tests.exports.test_notebook import OWN_READING
from tests.exports.test_notebook import run as run_notebook
from tests.results import as_bytes, inspect_log, inspect_sample
from tests.studies import REAL_STUDIES, ROOT, SHARED, needs_shared, plan

# thrifty would win, if its second trial was really free.
TRIALS = rows("candidate,case,ok,cost", "thrifty,x,1,2", "thrifty,y,1,0", "lavish,x,1,4", "lavish,y,1,6")
METRICS = {"ok": {"better": "higher"}, "cost": {"better": "lower", "max": 10}}
PLAN = plan(metrics=METRICS, weights={"ok": 0.5, "cost": 0.5})
QUESTION, ANSWER = "Was that free?", "Provisional: Choose lavish."


def is_asked_first(text):
    text = " ".join(html.unescape(text).replace("\\", "").split())
    return -1 < text.find(QUESTION) < text.find(ANSWER)


@pytest.fixture
def path(tmp_path):
    return studies.write(tmp_path, PLAN, TRIALS)


def test_the_result_has_the_notice_with_its_fields():
    record = studies.result(PLAN, TRIALS)
    (notice,) = record["notices"]
    assert QUESTION in notice.pop("message")
    fields = {"candidates": ["thrifty"], "columns": ["cost"], "title": "cost", "count": 1}
    assert notice == {"code": "zero_cost", "severity": "question", "answer_key": "zero_cost.thrifty", "fields": fields}
    assert (record["provisional"], winners(record)) == (True, ["lavish"])


@pytest.mark.parametrize("name", ["thrifty", "gpt 4: {mini}, #1", 'a "b" \\c', "候选", "no"])
def test_the_line_in_the_question_answers_it_as_it_stands(name):
    trials = TRIALS.replace("thrifty", '"' + name.replace('"', '""') + '"')
    (notice,) = studies.result(PLAN, trials)["notices"]
    line = re.search(r", or (answers: .*) if it cost nothing", notice["message"])[1]
    record = studies.result(f"{yaml.safe_dump(PLAN)}{line}\n", trials)
    assert (winners(record), record["notices"]) == ([name], [])


def test_a_winner_is_not_provisional_where_the_one_in_question_fails_a_gate_anyway():
    strict = PLAN | {"metrics": METRICS | {"ok": {"better": "higher", "min": 1}}}
    record = studies.result(strict, TRIALS.replace("thrifty,x,1", "thrifty,x,0"))
    assert (list(asked(record)), record["provisional"]) == (["zero_cost.thrifty"], False)


def test_an_answer_is_a_rule():
    digests = {studies.result(PLAN | more, TRIALS)["rules_sha256"] for more in ({}, {"answers": {}})}
    assert len(digests) == 1
    for more in (
        {"answers": {"zero_cost": "free"}},
        {"answers": {"zero_cost": "unknown"}},
        {"exchange_rates": {"EUR": 1.1}},
    ):
        digests.add(studies.result(PLAN | more, TRIALS)["rules_sha256"])
    assert len(digests) == 4


@pytest.mark.parametrize("output", ["table", "markdown"])
def test_in_the_terminal(run, path, output):
    assert is_asked_first(run("evaluate", path, "--format", output)[1])
    for command in (("analyze", path), ("compare", path, "thrifty", "lavish")):
        assert QUESTION in " ".join(run(*command, "--format", output)[1].split())


def test_in_the_json_of_an_analysis_and_a_comparison(run, path):
    for command in (("analyze", path), ("compare", path, "thrifty", "lavish")):
        record = json.loads(run(*command, "--format", "json")[1])
        assert (list(asked(record)), record["provisional"]) == (["zero_cost.thrifty"], True)


@pytest.mark.parametrize("suffix", ["html", "md", "ipynb", "xlsx"])
def test_in_each_export(path, suffix):
    scorecard.export(scorecard.load(path), output := path.with_name(f"out.{suffix}"))
    if suffix == "xlsx":
        sheet = openpyxl.load_workbook(io.BytesIO(output.read_bytes()))["Summary"]
        assert is_asked_first(" ".join(str(cell) for row in sheet.values for cell in row))
    else:
        assert is_asked_first(output.read_text(encoding="utf-8"))


def test_in_a_notebooks_view_and_on_the_slides(path):
    assert is_asked_first(scorecard.evaluate(scorecard.load(path))._repr_html_())
    outcome = studies.outcome(PLAN, TRIALS)
    first, *_, last = deck(studies.brief(outcome), outcome.baseline)
    assert last.finding.headline == ANSWER
    assert QUESTION in last.finding.detail
    assert QUESTION in first.finding.detail


@pytest.mark.parametrize(
    ("changes", "required", "code"),
    [
        ({}, "thrifty", 1),
        ({}, "lavish", 0),
        ({"incumbent": "thrifty"}, "lavish", 1),
        ({"incumbent": "thrifty", "answers": {"zero_cost": "free"}}, "lavish", 0),
        ({"metrics": METRICS | {"cost": {"better": "lower", "pareto": False}}, "weights": {"ok": 1}}, "thrifty", 1),
    ],
)
def test_require_says_no_where_a_question_touches_the_candidate_or_the_incumbent(
    run, tmp_path, changes, required, code
):
    found, _, err = run("evaluate", studies.write(tmp_path, PLAN | changes, TRIALS), "--require", required)
    assert (found, QUESTION in err) == (code, bool(code))


def test_import_refuses_until_it_has_the_answer_and_init_keeps_that(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edited = {"grade": {"value": "C", "history": [{"value": "I"}, {"value": "C"}]}}
    (tmp_path / "log.json").write_bytes(as_bytes(inspect_log([inspect_sample(scores=edited)])))
    code, _, err = run("import", "log.json", "-o", "t.csv")
    assert (code, "--answer edited_scores=original" in err, (tmp_path / "t.csv").exists()) == (2, True, False)
    assert run("import", "log.json", "-o", "t.csv", "--answer", "edited_scores=original")[0] == 0
    assert (tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()[1].startswith('"m","x","1",0,')
    assert "edited by hand" in run("init", "log.json", "-o", "open.yaml")[2]
    assert run("init", "log.json", "-o", "plan.yaml", "--answer", "edited_scores=edited")[0] == 0
    assert run("evaluate", "plan.yaml", "--require", "m")[0] == 0
    for bad in ("edited_scores", "edited_scores=maybe", "edited=original"):
        code, _, err = run("init", "log.json", "-o", "bad.yaml", "--answer", bad)
        assert (code, err.startswith("scorecard error: --answer")) == (2, True)


# Each label holds a candidate's name, so that every one of them gets an alias.
SECRET = two("Acme wait (s),acme_retries,acme_cost,error", ["1,0,0,", "2,1,2,", ",0,2,acme timed out"], ["4,1,3,"] * 3)
SECRET = SECRET.replace("\na,", "\nacme,").replace("\nb,", "\nbolt,")
SECRET_METRICS = {
    "ok": {"better": "higher", "min": 50},
    "acme_wait_ms": {"column": "Acme wait (s)", "better": "lower", "aggregate": "p50"},
    "acme_retries": {"better": "lower", "max": 3},
    "acme_cost": {"better": "lower"},
}
SECRET_PLAN = plan(
    metrics=SECRET_METRICS,
    weights={"ok": 1},
    answers={"limit_above_1.ok": "percent", "error_word.acme is fine": "no-error"},
    trials=[{"path": "trials.csv", "columns": {"error": "error"}}],
)


def gist(study):
    record = scorecard.evaluate(study).to_dict()
    own = sorted(sorted(map(str, each["metrics"].values())) for each in studies.candidates(record).values())
    codes = [each["code"] for each in record["notices"] if each["severity"] == "question"]
    return own, codes, record["provisional"], len(record["eligible"])


def test_a_copy_has_the_same_figures_and_questions_and_none_of_the_names():
    loaded = load_uploads(studies.files(SECRET_PLAN, SECRET))
    record = scorecard.evaluate(loaded).to_dict()
    assert figures(record, "acme_wait_ms") == {"acme": 2000, "bolt": 4000}
    assert gist(loaded)[1:] == (["zero_cost"], True, 1)
    copy, key, *_ = anonymize(loaded)
    blind = blinded(loaded).study
    restored = restore(copy.load(), key, "key").load()
    for each in (copy.load(), blind, restored):
        assert gist(each) == gist(loaded)
    shown = [copy.document, *copy.files.values(), blind.file.data, as_bytes(scorecard.evaluate(blind).to_dict())]
    assert not re.search(rb"(?i)acme|bolt", b"".join(shown))
    assert select(restored).questions[0].candidates == ("acme",)


def test_a_copy_does_not_ask_again_what_the_original_has_answered():
    copy = anonymize(load_uploads(studies.files(PLAN | {"answers": {"zero_cost.thrifty": "free"}}, TRIALS))).copy
    record = scorecard.evaluate(copy.load()).to_dict()
    assert (asked(record), sorted(figures(record, "cost").values())) == ({}, [1, 5])


def test_a_question_about_the_plan_can_be_answered_in_the_copy():
    copy = anonymize(
        load_uploads(
            studies.files(
                plan(metrics=METRICS | {"ok": {"better": "higher", "min": 50}}, weights={"ok": 1}),
                TRIALS.replace(",0\n", ",1\n"),
            )
        )
    ).copy
    assert list(asked(scorecard.evaluate(copy.load()).to_dict())) == ["limit_above_1.ok"]
    answered = copy._replace(document=copy.document + b"answers: {limit_above_1.ok: percent}\n")
    assert len(scorecard.evaluate(answered.load()).to_dict()["eligible"]) == 2


def test_the_audit_converts_units_and_ranks_timeouts_itself(tmp_path):
    metrics = SECRET_METRICS | {"mean_wait": {"column": "Acme wait (s)", "better": "lower", "pareto": False}}
    path = studies.write(tmp_path / "in", SECRET_PLAN | {"metrics": metrics}, SECRET)
    scorecard.export(scorecard.load(path), output := tmp_path / "audit.ipynb")
    assert OWN_READING in output.read_text(encoding="utf-8")
    own = run_notebook(output)["figures"].loc["acme"]
    assert (own["acme_wait_ms"], list(own.index[own.isna()])) == (2000, ["acme_cost", "mean_wait"])


@pytest.mark.parametrize(
    "name", ["five-candidates.json", "ticket-triage/study.yaml", "support-bot/plan.yaml", "template/plan.yaml"]
)
def test_a_bundled_example_raises_no_question(name):
    assert not select(studies.loaded(ROOT / "fixtures" / name)).questions


@needs_shared
@pytest.mark.parametrize("name", REAL_STUDIES)
def test_a_real_study_raises_no_question(name):
    (path,) = (SHARED / "data" / name).glob("*.yaml")
    assert not select(studies.loaded(path)).questions


def test_the_docs_list_every_question_with_its_answers():
    listed = re.findall(
        r"^\| `(\w+)[.`].*", text := (ROOT / "docs/reference/questions.md").read_text(encoding="utf-8"), re.M
    )
    assert sorted(listed) == sorted(questions.BY_CODE)
    for code, kind in questions.BY_CODE.items():
        row = re.search(rf"^\| `{code}[.`].*", text, re.M)[0]
        assert all(f"`{answer}`" in row for answer in kind.choices if re.fullmatch(r"[\w-]+", answer))


def test_the_stored_samples_with_answers_and_of_a_copy_open():
    folder = ROOT / "tests" / "samples" / "answers"
    key = read_key("key.json", (folder / "key.json").read_bytes())
    restored = restore(load_path(folder / "anonymized.zip"), key, "key.json").load()
    for study in (scorecard.load(folder / "plan.yaml"), restored):
        record = scorecard.evaluate(study).to_dict()
        assert figures(record, "wait_ms") == {"alder": 2000, "birch": 31_000, "cedar": 1000}
        assert figures(record, "cost_usd") == {"alder": 2.5, "birch": 2.5, "cedar": None}
        assert (list(asked(record).values()), eligible(record)) == ([["cedar"]], ["alder", "birch"])
