import json

import pytest

from tests import studies
from tests.studies import HOSTILE_NAMES, graded, on_success


@pytest.fixture
def study(tmp_path):
    document = on_success({"min": 0.5, "missing": "skip"}, incumbent="old")
    return studies.write(tmp_path, document, graded(old="11 11 10 01 11", new="10 00 01 11 --", poor="00 00 00 00 00"))


def test_the_summary_in_the_terminal(run, study):
    code, out, _ = run("compare", study, "new", "old")
    assert code == 0
    assert "Against old, new wins 1 case, loses 2 and ties 1." in out
    assert "worse by 30 percentage points" in out
    lost = out[out.index("Cases that new lost") : out.index("Cases that new won")]
    assert [line.split() for line in lost.splitlines() if line.startswith("c")] == [
        ["c2", "0%", "100%"],
        ["c1", "50%", "100%"],
    ]


def test_as_json_it_mirrors_and_gives_the_ineligible_no_score(run, study):
    one, other = (
        json.loads(run("compare", study, *pair, "--format", "json")[1]) for pair in (("new", "old"), ("old", "new"))
    )
    assert one["cases"] == {"lost": ["c1", "c2"], "won": ["c4"], "tied": ["c3"], "unknown": ["c5"]}
    assert (other["cases"]["won"], other["a"], other["b"]["score"]) == (["c1", "c2"], one["b"], 0.5)
    poor = json.loads(run("compare", study, "poor", "old", "--format", "json")[1])["a"]
    assert poor == {"id": "poor", "metrics": {"ok": 0}, "gate_failures": ["ok_below_minimum"]}


def test_a_fixture_is_compared_on_task_success(run):
    record = json.loads(run("compare", studies.EXAMPLE, "candidate-b", "candidate-a", "--format", "json")[1])
    assert (record["success_metric"], len(record["cases"]["lost"]), len(record["cases"]["tied"])) == (
        "task_success",
        1,
        1,
    )


@pytest.mark.parametrize(
    ("pair", "words"), [(("nwe", "old"), 'Did you mean "new"?'), (("old", "old"), "two different")]
)
def test_names_that_make_no_pair(run, study, pair, words):
    code, out, err = run("compare", study, *pair)
    assert (code, out, words in err) == (2, "", True)


def test_names_stay_text_in_markdown(run, tmp_path):
    path = studies.write(tmp_path, *studies.hostile())
    out = run("compare", path, HOSTILE_NAMES[3], HOSTILE_NAMES[2], "--format", "markdown")[1]
    assert "### Cases that \\$a\\$ \\:red\\[b\\] lost" in out
    assert "![](x)" not in out


def test_import_writes_the_columns_that_a_plan_names_as_answers_only_on_request(run, tmp_path):
    for options in ([], ["--texts"]):
        run("import", studies.ROOT / "tests/samples/switching/plan.yaml", "-o", tmp_path / "t.csv", *options)
        written = (tmp_path / "t.csv").read_text(encoding="utf-8")
        assert ("nein" in written, "Expected ja." in written, "critical" in written) == (
            bool(options),
            bool(options),
            True,
        )
