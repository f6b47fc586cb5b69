"""A plan's next version: what changes in its file, and what stays."""

import copy
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.loading import load_path, load_uploads
from scorecard.readers.files import File
from scorecard.study.parsing import read_written_form
from scorecard.workspace.drafts.draft import set_at
from scorecard.workspace.revising import adopting
from scorecard.workspace.revising.fixture_plan import with_a_plan
from scorecard.workspace.revising.new_results import with_results
from scorecard.workspace.revising.new_version import with_must_pass
from scorecard.workspace.revising.plan_file import rewritten
from scorecard.workspace.revising.revision import Past, next_name, revised
from scorecard.workspace.waiting import Results
from tests import studies
from tests.studies import EXAMPLE, SHARED, TRIAGE, needs_shared, plan

HEAD = "format: 2\nversion: v1  # first\ntask: T\nas_of: 2026-12-01\ntrials: [{path: trials.csv}]\n"
HEAD += "# Why these limits\nmetrics: {ok: {better: higher}, ms: {better: lower, max: 1000}}\nweights: {ok: 1}\n"


def with_scenarios(study, version, sets):
    return revised(study := with_a_plan(study), adopting.with_scenarios(study, sets), Past(), name=version).study


NEW = {"no": {"ok": 0.1, "ms": 0.9}, '"""); 财务: #': {"ok": 1}}


@pytest.mark.parametrize(
    "scenarios",
    [
        "",
        "scenarios: {}\n",
        "scenarios: {old: {ms: 1}}  # kept\n",
        "scenarios: {old: {ms: 1},  # kept\n  }\n",
        "# the end\n...\n",
        "scenarios:\n    old: {ms: 1}  # kept\n\n# next\ncoverage: identical",
        "scenarios:\r\n  old:\r\n    ms: 1\r\ncoverage: identical\r\n",
    ],
)
def test_a_new_version_keeps_the_plans_text(scenarios):
    new = with_scenarios(load_uploads(studies.files(HEAD + scenarios)), "1.10", NEW)
    record = studies.result(text := new.file.data.decode())
    old = [("old", ["a"])] * ("old" in scenarios)
    assert [(each["name"], each["winners"]) for each in record["sensitivity"]] == [
        ("baseline", ["b"]),
        *old,
        ("no", ["a"]),
        ('"""); 财务: #', ["b"]),
    ]
    assert record["fixture_version"] == "1.10"
    assert text.count("# ") == (HEAD + scenarios).count("# ")


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n  "])
def test_a_new_version_keeps_line_ends_and_indentation(end):
    old = (end + HEAD.replace("\n", end)).rstrip(" ")
    new = with_scenarios(load_uploads(studies.files(old)), "v2", {"x": {"ok": 1}}).file.data.decode()
    assert new.startswith(old.replace("v1", "v2"))
    assert new.rstrip().endswith(f"{end}scenarios:{end}  x: {{ok: 1}}")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_more_must_pass_cases_keep_the_line_ends(end):
    old = HEAD + "requirements: {must_pass: {cases: [x]}}\n"
    new = with_must_pass(File("study.yaml", old.replace("\n", end).encode()), "v2", [], ["z"]).decode()
    assert new == old.replace("v1", "v2").replace("[x]", "[x, z]").replace("\n", end)


@pytest.mark.parametrize(
    "document", [plan(), HEAD.replace("weights: {", "weights: &w {") + "scenarios:\n  same: *w\n...\n"]
)
def test_a_plan_that_cannot_be_edited_in_place_is_written_anew(document):
    loaded = load_uploads(studies.files(document))
    rules = with_scenarios(loaded, "v2", NEW).rules
    assert dict(rules.scenarios) == dict(loaded.rules.scenarios) | NEW
    assert rules.metrics == loaded.rules.metrics


@pytest.mark.parametrize(("version", "fault"), [("V1", "already a version"), (" ", "one line")])
def test_a_name_that_cannot_be_a_versions_is_refused(version, fault):
    with pytest.raises(scorecard.ScorecardError, match=fault):
        with_scenarios(load_uploads(studies.files(plan())), version, {"x": {"ok": 1}})


@pytest.mark.parametrize(
    ("name", "taken", "new"),
    [
        ("v1", [], "v2"),
        ("v9", ["V10"], "v11"),
        ("draft-1", [], "draft-2"),
        ("built-2026-12-01", [], "built-2026-12-01 v2"),
        ("1.10", [], "1.10 v2"),
    ],
)
def test_the_next_name(name, taken, new):
    assert next_name(name, taken) == new


BLOCKS = """\
# Head
format: 2
version: v1
task: >
  Two
  lines
as_of: 2026-12-01
requirements:
  # Legal asked for it.
  no_training: true  # always
  deployments:
  - cloud   # ours
  - edge
metrics:
  ok:
    better: higher
    min: 0.5  # from the pilot
  ms: {better: lower,  # waiting
       max: 1000}
weights:
  ok: 1  # all
candidates:
  a: &usual
    deployment: cloud
  b:
    <<: *usual
    capabilities: [tools]  # claimed
trials:
  - path: trials.csv  # the only one
    exclude: {z: Broken}
# Foot
"""
EDITS = [
    (("task",), "# New: one"),
    (("requirements", "no_training"), None),
    (("requirements", "deployments"), ["edge"]),
    (("requirements", "must_pass", "cases"), ["007", "no"]),
    (("metrics", "ok", "min"), None),
    (("metrics", "ok", "scale"), {"worst": 0.5, "best": 1}),
    (("metrics", "ms", "max"), 1e-7),
    (("metrics", "ms", "unit"), "ms"),
    (("metrics", "null"), {"better": "higher"}),
    (("weights",), {"ok": 0.5, "ms": 0.5}),
    (("scenarios", "a: b"), {"ms": 1}),
    (("candidates", "a", "deployment"), "edge"),
    (("candidates", "b", "deployment"), "own"),
    (("candidates", "b", "capabilities"), None),
    (("trials",), [{"path": ["one.csv"]}, {"path": ["two.csv"]}]),
]


@given(st.lists(st.sampled_from(EDITS), min_size=1, max_size=6))
def test_any_edits_read_back_and_lose_no_comment(edits):
    wanted = read_written_form(old := File("plan.yaml", BLOCKS.encode()))
    for path, value in edits:
        set_at(wanted, path, copy.deepcopy(value))
    text = rewritten(old, wanted).decode()
    assert read_written_form(File("plan.yaml", text.encode())) == wanted
    assert [line for line in BLOCKS.splitlines() if "#" in line and line[line.index("#") :] not in text] == []


@pytest.mark.parametrize(("path", "value"), [each for each in EDITS if each[0] != ("candidates", "a", "deployment")])
def test_one_edit_leaves_the_other_sections_as_they_were_typed(path, value):
    wanted = read_written_form(old := File("plan.yaml", BLOCKS.encode()))
    set_at(wanted, path, value)
    text, root = rewritten(old, wanted).decode(), yaml.compose(BLOCKS)
    sections = [BLOCKS[key.start_mark.index : node.end_mark.index] for key, node in root.value if key.value != path[0]]
    assert [each for each in sections if each.removesuffix("# Foot\n").rstrip() not in text] == []


def check_is_the_same_as_a_plan(fixture):
    before, after = (scorecard.evaluate(each) for each in (fixture, with_a_plan(fixture)))
    assert before.rankings.equals(after.rankings)
    assert before.gates[["candidate", "gate", "status"]].equals(after.gates[["candidate", "gate", "status"]])
    assert [each for each in after.to_dict()["notices"] if each["severity"] == "question"] == []


def test_a_fixture_as_a_plan_gives_the_same_result_even_with_costs_of_0_and_odd_names():
    check_is_the_same_as_a_plan(load_path(EXAMPLE))
    fixture = studies.fixture()
    for candidate, name in zip(fixture["candidates"], studies.HOSTILE_NAMES, strict=False):
        candidate["id"], candidate["trials"][0]["cost_usd"] = name, 0
        for trial in candidate["trials"]:
            trial["case_id"] = (
                "Total" if trial["case_id"] == fixture["candidates"][-1]["trials"][-1]["case_id"] else "=1"
            )
    check_is_the_same_as_a_plan(load_uploads([("f.json", json.dumps(fixture).encode())]))


@needs_shared
def test_so_does_every_fixture_among_the_edge_cases():
    expected = (each for each in SHARED.glob("cases/*/expected.json") if "result" in json.loads(each.read_bytes()))
    fixtures = [load_path(path) for each in expected if (path := each.with_name("study.json")).exists()]
    assert fixtures
    for each in fixtures:
        check_is_the_same_as_a_plan(each)


def test_more_scenarios_change_nothing_else():
    new = with_scenarios(load_path(TRIAGE), "v2", {"finance": {"task_success": 0.25, "avg_cost_usd": 0.75}})
    before, after = (scorecard.evaluate(study).to_dict() for study in (studies.loaded(TRIAGE), new))
    assert all(after[key] == before[key] for key in ("eligible", "ineligible", "pareto_frontier"))
    assert after["sensitivity"][:-1] == before["sensitivity"]


def means(revision):
    return scorecard.evaluate(revision.study).metrics["ok"].to_dict()


def results(**files):
    return Results({f"{name}.csv": text.encode() for name, text in files.items()}, set())


def test_a_corrected_file_replaces_only_its_namesake_and_a_glob_takes_no_joined_file_twice():
    tables = {f"{name}.csv": f"candidate,case,ok\n{name},x,1\n" for name in "ab"}
    base = load_uploads(
        studies.files(plan(metrics={"ok": {"better": "higher"}}, weights={"ok": 1}, trials=[{"path": "*.csv"}]), tables)
    )
    assert means(with_results(base, results(b="candidate,case,ok\nb,x,0\n"), "replace", Past())) == {"a": 1, "b": 0}
    joined = with_results(base, results(b="candidate,case,ok\nc,x,0\n"), "join", Past())
    assert (means(joined), len(joined.study.trials)) == ({"a": 1, "b": 1, "c": 0}, 3)


def test_a_joined_file_is_never_counted_for_another_files_candidate():
    document = plan(
        metrics={"ok": {"better": "higher"}}, weights={"ok": 1}, trials=[{"path": "a.csv", "candidate": "a"}]
    )
    base = load_uploads(studies.files(document, {"a.csv": "case,ok\nx,1\n"}))
    with pytest.raises(scorecard.ScorecardError, match="Choose the columns first"):
        with_results(base, results(b="case,ok\nx,0\n"), "join", Past())
