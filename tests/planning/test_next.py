import io
import json

import jsonschema
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from tests import studies
from tests.planning.conftest import CASES, ENDS, ORDER, always, followed, mostly, never, plan, through, trials


def listed(document, table=None):
    return list(scorecard.next_trials(document, table).itertuples(index=False, name=None))


def test_the_first_round_is_thirty_cases_in_the_documented_order():
    assert listed(plan(trials=None)) == [(name, case, 1) for case in ORDER[:30] for name in "ab"]


def test_the_order_of_the_plans_lists_changes_nothing():
    assert listed(plan("ba", cases=CASES[::-1])) == listed(plan())


def test_rounds_grow_by_half_and_end_with_an_empty_list():
    everything = trials(a=mostly, b=mostly)
    for done, end in zip([0, *ENDS], [*ENDS, 100], strict=True):
        due = scorecard.next_trials(plan(), through(everything, done))
        assert (list(due.columns), list(due["case"].unique())) == (["candidate", "case", "trial"], ORDER[done:end])


def test_must_pass_cases_come_first_and_beside_thirty_others():
    due = scorecard.next_trials(plan(requirements={"must_pass": {"cases": ORDER[-2:]}}))
    assert list(due["case"].unique()) == [*ORDER[-2:], *ORDER[:30]]


@pytest.mark.parametrize(
    "keys", [{"requirements": {"min_trials_per_case": 3}}, {"ok": {"aggregate": "pass^3"}}], ids=["gate", "metric"]
)
def test_each_case_is_repeated_as_often_as_the_plan_needs(keys):
    assert listed(plan("a", **keys))[:4] == [*(("a", ORDER[0], trial) for trial in (1, 2, 3)), ("a", ORDER[1], 1)]


@pytest.mark.parametrize(("ids", "lacking"), [([1, 3], 2), ([2, 3], 1), ([0, 1], 3), (["run1", "run2"], 3)])
def test_a_round_that_broke_off_is_taken_up_with_free_numbers(ids, lacking):
    have = pd.DataFrame({"candidate": "a", "case": ORDER[0], "trial": ids, "ok": 1, "cost_usd": 0.1})
    due = listed(plan(requirements={"min_trials_per_case": 3}), have)
    assert (due[:2], len(due)) == ([("a", ORDER[0], lacking), ("b", ORDER[0], 1)], 2 * 30 * 3 - 2)


def test_trials_out_of_turn_are_not_asked_for_again():
    everything = trials(a=mostly, b=mostly)
    have = pd.concat([everything[everything["candidate"] == "a"], through(everything, 30).query("candidate == 'b'")])
    assert listed(plan(), have) == [("b", case, 1) for case in ORDER[30:45]]


@studies.examples(12)
@given(st.randoms(use_true_random=False), st.floats(0.1, 1))
def test_nothing_that_is_run_out_of_turn_changes_a_figure_or_a_stop(chance, share):
    everything = trials(2, a=mostly, b=lambda turn: int(turn % 5 > 1), c=lambda turn: int(turn > 29))
    everything.loc[everything["trial"] == 2, "ok"] = 1  # a second chance that always passes
    document = plan("abc", incumbent="a", requirements={"max_worse_cases": 99})
    in_turn = followed(document, everything)
    more = everything.sample(frac=share, random_state=chance.randrange(99))
    mixed = pd.concat([more, in_turn]).drop_duplicates(["candidate", "case", "trial"])

    def seen(table):
        found = scorecard.evaluate(study := scorecard.load(document, trials=table))
        return found.metrics.to_dict(), found.gates.to_dict(), scorecard.analyze(study).intervals.to_dict()

    assert len(in_turn) < 300
    assert seen(mixed) == seen(in_turn)


def test_an_excluded_case_is_not_asked_for_again():
    source = {"exclude": {ORDER[0]: "Its expected answer is wrong."}}
    due = listed(plan(trials=[source]), through(trials(a=mostly, b=mostly), 30))
    assert [case for name, case, _ in due if name == "a"] == ORDER[30:45]


def test_a_table_of_which_no_trial_is_left_starts_the_first_round():
    have = through(trials(a=mostly), 1)
    assert len(listed(plan(trials=[{"exclude": {ORDER[0]: "It cannot be run."}}]), have)) == 2 * 29


def test_a_case_can_be_excluded_before_it_is_run_but_not_by_a_slip():
    have = through(trials(a=mostly, b=mostly), 30)
    due = listed(plan(trials=[{"exclude": {ORDER[30]: "It cannot be run."}}]), have)
    assert [case for name, case, _ in due if name == "a"] == ORDER[31:45]
    with pytest.raises(scorecard.ScorecardError, match="no case"):
        listed(plan(trials=[{"exclude": {"c1000": "It cannot be run."}}]), have)


def test_a_first_round_may_lack_a_candidates_file_and_a_later_one_may_not(tmp_path):
    sources = [{"path": f"{name}.csv", "rename": {"v/a": "a", "v/b": "b"}} for name in "ab"]
    first = through(trials(**{"v/a": mostly, "v/b": mostly}), 30)
    path = studies.write(tmp_path, plan(trials=sources), {"a.csv": first[:30].to_csv(index=False)})
    assert listed(path) == [("b", case, 1) for case in ORDER[:30]]
    first.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(scorecard.ScorecardError, match="no file matches"):
        listed(path)


def test_nothing_is_listed_while_a_signature_is_lacking():
    with pytest.raises(scorecard.ScorecardError, match="Sign their files first"):
        listed(plan(requirements={"signatures": True}), through(trials(a=always, b=never), 30))


def test_the_command_from_no_file_to_the_end(tmp_path, run):
    path, everything = tmp_path / "plan.json", trials(a=always, b=never)
    path.write_text(json.dumps(plan()))
    code, out, err = run("next", path)
    assert (code, out.splitlines()[:2], err) == (
        0,
        ["candidate,case,trial", f"a,{ORDER[0]},1"],
        'Round 1 of 4: 60 trials of 2 candidates.\nNo file matches "trials.csv" yet. Paths are relative to the plan.\n',
    )
    everything[:0].to_csv(tmp_path / "trials.csv", index=False)
    while len(due := pd.read_csv(io.StringIO(run("next", path)[1]))):
        due.merge(everything).to_csv(tmp_path / "trials.csv", index=False, header=False, mode="a")
    code, out, err = run("next", path, "--format", "json")
    record = json.loads(out)
    jsonschema.validate(record, json.loads(run("schema", "next")[1]))
    assert (record["trials"], record["rounds"]["trials_saved"], record["rounds"]["cost_saved"]) == ([], 70, 17.5)
    assert "saves 70 of 200 trials and about $17.50" in err


def test_the_list_is_no_formula_in_a_spreadsheet(tmp_path, run):
    path = studies.write(tmp_path, plan(["=1+1"], cases=["@x"]), {})
    assert run("next", path)[1].splitlines()[1] == "'=1+1,'@x,1"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"coverage": None}, "coverage: rounds"),
        ({"cases": None}, "List them under cases"),
        ({"candidates": None}, "List them under candidates"),
        ({"incumbent": "z"}, "would never be run"),
        ({"requirements": {"must_pass": {"cases": ["zz"]}}}, "would never be run"),
        ({"requirements": {"must_pass": {"where": {"risk": "high"}}}}, "List their ids"),
        ({"ok": {"checked_by": "human"}}, "cannot stop a candidate"),
        ({"min_coverage": 0.5}, "common cases"),
        ({"names": map(str, range(201))}, "limit in rounds is 200"),
        ({"requirements": {"min_trials_per_case": 10**9}}, "limit is 20,000,000"),
    ],
)
def test_a_plan_that_cannot_be_run_in_rounds(changes, said):
    with pytest.raises(scorecard.ScorecardError, match=said):
        scorecard.next_trials(plan(**changes))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda table: table.replace({"b": "B2"}), "does not list under candidates"),
        (lambda table: table.assign(case="task/" + table["case"]), "None is in both"),
        (lambda table: pd.concat([table, table[:1].assign(ok=1)]).drop(columns="trial"), "no id says which came first"),
        (lambda table: table.assign(error=["boom"] + [""] * 199), "question is open"),
    ],
)
def test_trials_that_would_make_the_list_wrong_are_refused(change, said):
    document = plan(ok={"min": 0.5})
    with pytest.raises(scorecard.ScorecardError, match=said):
        scorecard.next_trials(document, change(trials(a=mostly, b=mostly)))


def test_there_is_no_result_before_the_first_round_is_complete():
    with pytest.raises(scorecard.ScorecardError, match='first round lacks 30 trials of "b"'):
        scorecard.load(plan(), trials=trials(a=mostly))


def humaneval(**changes):
    folder = studies.SHARED / "data" / "humaneval-agents"
    everything = pd.read_csv(folder / "trials.csv")
    everything["trial"] = everything["trial"].str.removeprefix("run").astype(int)
    return yaml.safe_load((folder / "study.yaml").read_text(encoding="utf-8")) | changes, everything


_SUCCESS_ALONE = {"metrics": {"task_success": {"better": "higher"}}, "weights": {"task_success": 1}, "scenarios": {}}


@studies.needs_shared
@pytest.mark.parametrize(("changes", "saves"), [({}, False), (_SUCCESS_ALONE, True)], ids=["as shared", "one metric"])
def test_a_real_study_from_no_trials_to_the_full_studys_winners(changes, saves):
    whole, everything = humaneval(**changes)
    names = {"cases": list(everything["case"].unique()), "candidates": dict.fromkeys(everything["candidate"], {})}  # noqa: RUF024
    document = whole | names | {"coverage": "rounds"}
    have = followed(document, everything)
    full, found = (scorecard.load(keys, trials=table) for keys, table in ((whole, everything), (document, have)))
    winners = [[each["winners"] for each in scorecard.evaluate(own).to_dict()["sensitivity"]] for own in (full, found)]
    expected = json.loads((studies.SHARED / "data" / "humaneval-agents" / "expected.json").read_text(encoding="utf-8"))
    assert winners[1] == winners[0]
    known = [each["winners"] for each in expected["result"]["sensitivity"]]
    assert winners[0] == ([["LDB (GPT-4)"]] if changes else known)
    assert (len(have) < len(everything)) == saves
