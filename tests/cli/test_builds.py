"""`analyze --require`, and a build's own results."""

import json
import shutil
from functools import cache

import jsonschema
import pytest

import scorecard
from tests import studies
from tests.studies import SHARED, needs_shared

OLD = [1] * 80 + [0] * 20


def worse(lost, won=0):
    return [0] * lost + [1] * (80 - lost + won) + [0] * (20 - won)


def plan(ok=None, **changes):
    metrics = {"ok": {"better": "higher"} | (ok or {"margin": {"absolute": 0.02}})}
    return studies.plan(**{"metrics": metrics, "weights": {"ok": 1}, "incumbent": "old"} | changes)


@pytest.fixture(autouse=True)
def _in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def validator_of(text):
    """To check the schema itself takes longer than the command does."""
    kind = jsonschema.validators.validator_for(schema := json.loads(text))
    kind.check_schema(schema)
    return kind(schema)


@pytest.fixture
def judged(tmp_path, run):
    def judged(document, table):
        code, out, _ = run("analyze", studies.write(tmp_path, document, table), "--require", "new", "--format", "json")
        validator_of(run("schema", "analysis")[1]).validate(record := json.loads(out))
        (own,) = record["required"]
        assert own["passes"] == (code == 0)
        return code, [(each["state"], each["more_cases"]) for each in own["gates"]]

    return judged


def against_the_old(new, old=OLD):
    return studies.table(old={"ok": old}, new={"ok": new})


def test_a_miss_within_chance_passes_with_the_cases_that_would_decide_it(tmp_path, judged, run):
    """4 points past the margin, and a case's difference has the variance 0.1564: 2.59² × 0.1564 / 0.04² is 657."""
    code, [(state, more)] = judged(plan(), against_the_old(worse(11, 5)))
    assert (code, state, more) == (0, "undecided", pytest.approx(557, rel=0.12))
    assert run("evaluate", tmp_path / "study.json", "--require", "new")[0] == 1
    opening = run("analyze", tmp_path / "study.json", "--require", "new", "--format", "markdown")[1].splitlines()[2]
    assert "By its figures alone it would fail. Ok is 74%, against 80%" in opening


def test_a_miss_past_chance_fails_and_a_clear_pass_holds(judged):
    assert judged(plan(), against_the_old(worse(22))) == (1, [("missed", None)])
    assert judged(plan(), against_the_old(worse(0, 15))) == (0, [("holds", None)])


@pytest.mark.parametrize(("passes", "state"), [(72, "missed"), (73, "undecided"), (87, "undecided"), (88, "holds")])
def test_a_limit_is_decided_by_the_exact_range(judged, passes, state):
    """At 79.9%, 72 or fewer come 3.6% of the time and 73 or fewer 5.9%. The 95% range of 88 starts at 79.98%."""
    code, [(found, _)] = judged(plan({"min": 0.799}), against_the_old([1] * passes + [0] * (100 - passes)))
    assert (code, found) == (int(state == "missed"), state)


def test_many_close_gates_share_the_chance_of_a_false_alarm(judged):
    """70 of 100 or fewer comes 1.1% of the time at 80%, which is past 4% and not past 5% / 6."""
    metrics = {f"ok{at}": {"column": "ok", "better": "higher", "min": 0.8} for at in range(6)}
    code, gates = judged(plan(metrics=metrics, weights={"ok0": 1}), against_the_old(worse(10)))
    assert (code, {state for state, _ in gates}) == (0, {"undecided"})


def test_what_is_unverified_or_no_matter_of_chance_fails(judged):
    """Its margin would take 2.8² × 0.02 / 0.02² cases, which is 392."""
    assert judged(plan(), against_the_old([None, *OLD[1:]]))[0] == 1
    must_pass = plan(requirements={"must_pass": {"cases": ["c0000"]}})
    assert judged(must_pass, against_the_old(worse(1, 1))) == (
        1,
        [("missed", None), ("undecided", pytest.approx(300, rel=0.5))],
    )


def test_with_too_few_cases_the_figures_decide(judged):
    old = [1] * 20 + [0] * 9
    assert judged(plan(), against_the_old([0, *old[1:]], old)) == (1, [("missed", None)])
    assert judged(plan(), against_the_old(old, old)) == (0, [("untested", None)])


def test_a_summarys_rate_has_a_range_too(judged):
    document = plan(
        trials=[{"path": "trials.csv", "summary": {"cases": "n"}, "values": {"ok": {"column": "accuracy"}}}]
    )
    for accuracy, expected in (("0.75", (0, "undecided")), ("0.50", (1, "missed"))):
        code, [(state, _)] = judged(document, f"candidate,n,accuracy\nold,100,0.80\nnew,100,{accuracy}\n")
        assert (code, state) == expected


@pytest.mark.parametrize("command", ["analyze", "evaluate"])
def test_the_markdown_opens_with_the_gate_that_failed_and_its_two_figures(tmp_path, run, command):
    path = studies.write(tmp_path, plan(), against_the_old(worse(22)))
    code, out, _ = run(command, path, "--require", "old", "--require", "new", "--format", "markdown")
    title, _, figures = out.splitlines()[:3]
    assert (code, title) == (1, "## new fails on ok against the incumbent.")
    assert figures.startswith("Ok is 58%, against 80% for the incumbent.")


def test_it_obeys_the_freeze(tmp_path, run):
    path, ledger = studies.write(tmp_path, plan(), against_the_old(OLD)), ("--ledger", tmp_path / "ledger.db")
    (tmp_path / "build.csv").write_text(studies.table(new={"ok": worse(3, 3)}))
    assert run("freeze", path, *ledger)[0] == 0
    arguments = ("analyze", path, "--require", "new", "--trials", "build.csv", *ledger)
    assert run(*arguments)[0] == 0
    studies.write(tmp_path, plan({"margin": {"absolute": 0.5}}), against_the_old(OLD))
    code, _, err = run(*arguments)
    assert (code, "frozen" in err) == (1, True)


def figures(run, *arguments):
    code, out, err = run("evaluate", *arguments, "--format", "json")
    assert code == 0, err
    return {name: each["metrics"]["ok"] for name, each in studies.candidates(json.loads(out)).items()}


def test_a_build_replaces_the_candidates_that_it_holds(tmp_path, run):
    path = studies.write(tmp_path, plan(), studies.table(old={"ok": OLD}, new={"ok": OLD}, other={"ok": worse(1)}))
    (tmp_path / "one.csv").write_text(studies.table(new={"ok": worse(30)}))
    (tmp_path / "two.csv").write_text(studies.table(third={"ok": worse(5)}))
    given = ("--trials", "one.csv", "--trials", "two.csv", "--trials", tmp_path / "one.csv")
    expected = {"old": 0.8, "new": 0.5, "other": 0.79, "third": 0.75}
    assert figures(run, path, *given) == expected
    assert len(json.loads(run("compare", path, "new", "old", *given, "--format", "json")[1])["cases"]["lost"]) == 30
    assert run("export", path, "-o", "study.zip", *given)[0] == 0
    assert scorecard.evaluate(scorecard.load("study.zip")).metrics["ok"].to_dict() == expected


def test_a_file_for_each_candidate(tmp_path, run):
    """A build is read as the file of its name, and never as that of whoever the plan happens to list."""

    def table(passes):
        return "id,grade\n" + "".join(f"c{at},{'PF'[1 - each]}\n" for at, each in enumerate(passes))

    reading = {"columns": {"case": "id"}, "values": {"ok": {"column": "grade", "map": {"P": 1, "F": 0}}}}
    sources = [{"path": f"{name}.csv", "candidate": name} | reading for name in ("old", "new")]
    files = {"old.csv": table(OLD), "new.csv": table(OLD), "ci/new.csv": table(worse(30)), "ci/x.csv": table(worse(9))}
    path = studies.write(tmp_path, plan(trials=sources), files)
    assert figures(run, path, "--trials", "ci/new.csv") == {"old": 0.8, "new": 0.5}
    (tmp_path / "new.csv").unlink()
    assert figures(run, path, "--trials", "ci/new.csv") == {"old": 0.8, "new": 0.5}
    code, _, err = run("evaluate", path, "--trials", "ci/x.csv")
    assert (code, "candidate" in err) == (2, True)


def test_a_question_about_the_replaced_trials_goes_with_them(tmp_path, run):
    old = studies.table(old={"ok": OLD, "error": ""}, new={"ok": OLD, "error": ["boom"] + [""] * 99})
    path = studies.write(tmp_path, plan(), old)
    (tmp_path / "build.csv").write_text(studies.table(new={"ok": OLD}))
    assert figures(run, path)["new"] is None
    assert run("evaluate", path, "--trials", "build.csv", "--require", "new")[0] == 0


@needs_shared
def test_a_tools_new_run_is_no_repeat_of_its_old_one(tmp_path, run):
    folder = shutil.copytree(SHARED / "data" / "inspect-r-eval", tmp_path / "study", copy_function=shutil.copyfile)
    log = sorted((folder / "raw" / "json").glob("*.json"))[0]
    assert run("init", folder / "raw" / "json", "-o", "plan.yaml")[0] == 0
    shutil.copyfile(log, "build.json")
    before, after = (
        studies.candidates(json.loads(run("evaluate", "plan.yaml", *more, "--format", "json")[1]))
        for more in ((), ("--trials", "build.json"))
    )
    assert after == before


@pytest.mark.parametrize(
    ("table", "arguments", "said"),
    [
        (studies.table(New2={"ok": OLD}), ("--require", "new"), 'no trial of "new"'),
        (studies.table(old={"ok": OLD}), ("--require", "new"), 'no trial of "new"'),
        (studies.table(old={"ok": worse(80)}), ("--require", "old"), "replaces the incumbent"),
        (studies.table(new={"ok": OLD[:50]}), (), "did not run the same cases"),
        ("candidate,case,ok\n", (), "build.csv"),
        ("candidate,case,ok\nnew,c1,maybe\n", (), "build.csv, row 2"),
        (studies.table(new={"ok": OLD}), ("--trials", "absent.csv"), "no such file"),
    ],
)
def test_a_build_that_cannot_be_judged_is_never_passed_on_the_old_trials(tmp_path, run, table, arguments, said):
    path = studies.write(tmp_path, plan(), against_the_old(OLD))
    (tmp_path / "build.csv").write_text(table)
    code, out, err = run("analyze", path, "--trials", "build.csv", *arguments)
    assert (code, out) == (2, "")
    assert said in err


def test_a_fixture_takes_no_build_and_an_export_replaces_none(tmp_path, run):
    path = studies.write(tmp_path, plan(), against_the_old(OLD))
    (tmp_path / "build.json").write_text(
        text := json.dumps([{"candidate": "new", "case": f"c{at:04}", "ok": 1} for at in range(100)])
    )
    assert "Leave out --trials" in run("evaluate", studies.EXAMPLE, "--trials", "build.json")[2]
    assert run("export", path, "--trials", "build.json", "-o", "build.json", "--force")[0] == 2
    assert (tmp_path / "build.json").read_text() == text


@needs_shared
def test_a_changed_setup_replaces_none_of_several_namesakes(tmp_path, run):
    logs = sorted((SHARED / "data" / "inspect-r-eval" / "raw" / "json").glob("*.json"))
    log = json.loads(logs[0].read_text(encoding="utf-8"))
    log["eval"]["task_args"] = {"temperature": 0.3}
    (tmp_path / "build.json").write_text(json.dumps(log))
    assert run("init", *logs, "-o", "plan.yaml")[0] == 0
    before, after = (
        set(studies.candidates(json.loads(run("evaluate", "plan.yaml", *more, "--format", "json")[1])))
        for more in ((), ("--trials", "build.json"))
    )
    assert after == before | {"claude-3-7-sonnet-latest [build]"}


def test_a_build_with_the_name_of_the_incumbents_file_is_not_the_incumbents(tmp_path, run):
    sources = [{"path": "baseline/results.csv", "candidate": "old"}, {"path": "new.csv", "candidate": "new"}]
    files = dict.fromkeys(("baseline/results.csv", "new.csv", "out/results.csv"), "case,ok\nx,1\n")
    code, _, err = run("evaluate", studies.write(tmp_path, plan(trials=sources), files), "--trials", "out/results.csv")
    assert (code, "candidate" in err) == (2, True)


def test_no_result_names_the_working_folder(tmp_path, run):
    path = studies.write(tmp_path, plan(), against_the_old(OLD))
    (tmp_path / "build.csv").write_text(studies.table(new={"ok": OLD}))
    inputs = json.loads(run("evaluate", path, "--trials", tmp_path / "build.csv", "--format", "json")[1])["inputs"]
    assert [each["name"] for each in inputs] == ["study.json", "build.csv", "trials.csv"]


@pytest.mark.parametrize(
    ("gate", "new"),
    [
        ({"aggregate": "p95", "margin": {"relative": 0.1}}, [100 * (500 + at) for at in range(50)]),
        ({"aggregate": "max", "margin": {"relative": 0.1}}, [100 * (500 + at) for at in range(50)]),
        ({"aggregate": "max", "max": 1000}, [90_000, *range(500, 549)]),
    ],
)
def test_a_range_without_an_end_excuses_no_miss(judged, gate, new):
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "unit": "ms"} | gate}
    table = studies.table(old={"ok": 1, "ms": range(500, 550)}, new={"ok": 1, "ms": new})
    assert judged(plan(metrics=metrics), table) == (1, [("missed", None)])
