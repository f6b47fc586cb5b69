import json
import shutil

import nbformat
import pandas as pd
import pytest

import scorecard
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.governance.release.decision.state import against_choosing
from scorecard.selection.outcome import select
from scorecard.selection.report.what_if import prices_to_win
from scorecard.sharing.anonymize import anonymize, restore
from scorecard.sharing.blind import blinded
from tests import studies
from tests.planning.conftest import ORDER, always, followed, mostly, never, plan, result, stops, through, trials


def half(turn):
    return turn % 2


def test_a_beaten_candidate_is_stopped_and_keeps_its_figures():
    record = result(plan(), trials(a=always, b=lambda turn: int(turn < 3 or turn >= 30)))
    (out,) = record["ineligible"]
    assert (out["gate_failures"], out["metrics"]["ok"], out["metrics"]["case_count"]) == (["stopped"], 0.1, 30)
    assert out["left_out_trials"] == 70
    assert "after round 1 of 4, on 30 cases. a beat it" in out["gates"][0]["reason"]
    assert "100% against 10%" in out["gates"][0]["reason"]
    assert (record["rounds"]["trials_saved"], record["provisional"]) == (0, False)


def test_what_is_saved_is_the_trials_not_run_at_the_candidates_own_price():
    everything = trials(2, a=always, b=never, c=never)
    everything.loc[everything["candidate"] == "c", "cost_usd"] = 2
    document = plan("abc", requirements={"min_trials_per_case": 2})
    found = result(document, followed(document, everything))["rounds"]
    assert [(each["trials_saved"], each["cost_saved"]) for each in found["stopped"]] == [(140, 35), (140, 280)]
    assert (found["trials_planned"], found["trials_saved"], found["cost_saved"]) == (600, 280, 315)


def test_a_lead_that_one_look_would_call_real_stops_nobody():
    # 7 of the first 30 cases: t = 2.97, where the bar at 3% / (3 looks × 2) is 2.76; and 5 of 30: t = 2.41.
    for lost, expected in ((5, {}), (7, {"b": (1, "a")})):
        assert stops(plan(), trials(a=always, b=lambda turn, lost=lost: int(turn >= lost))) == expected


def test_a_gate_stops_only_when_it_is_missed_by_more_than_chance():
    # At 70%, at most 15 of 30 pass 1.7% of the time, 22 of 45 0.25%, and the bar is 1% / 3 looks.
    assert stops(plan("a", {"min": 0.7}), trials(a=half)) == {"a": (2, "ok")}
    assert stops(plan("a", {"min": 0.55}), trials(a=half)) == {}


def test_a_fact_or_a_must_pass_case_stops_at_the_first_look():
    facts = {"a": {"deployment": "cloud"}, "b": {"deployment": "own"}, "c": {"deployment": "own"}, "d": {}}
    document = plan(candidates=facts, requirements={"deployments": ["own"], "must_pass": {"cases": [ORDER[99]]}})
    table = trials(a=always, b=lambda turn: int(turn < 99), c=always, d=always)
    assert stops(document, table) == {"a": (1, "deployment"), "b": (1, "must_pass")}


def test_must_pass_cases_do_not_stand_for_the_others():
    """b is much slower on the must-pass cases alone, and quicker over all."""
    table = trials(a=always, b=always)
    table.loc[table["candidate"] == "b", "ms"] += table["case"].isin(ORDER[:20]).map({True: 300, False: -80})
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 400, "cap": 500, "unit": "ms"}}
    record = result(plan(metrics=metrics, weights={"ms": 1}, requirements={"must_pass": {"cases": ORDER[:20]}}), table)
    assert (record["rounds"]["stopped"], record["sensitivity"][0]["winners"]) == ([], ["b"])


def test_the_incumbent_always_goes_on():
    assert stops(plan("abc", {"min": 0.5}, incumbent="b"), trials(a=always, b=never, c=never)) == {"c": (1, "ok")}


def test_a_margin_stops_a_challenger_with_both_figures():
    record = result(plan(ok={"margin": {"absolute": 0.02}}, incumbent="a"), trials(a=always, b=half))
    (stop,) = record["rounds"]["stopped"]
    assert (stop["gate"], "50%, against 100%" in stop["reason"]) == ("ok_margin", True)


def test_one_scenario_in_which_it_is_not_beaten_keeps_it_in():
    table = trials(a=always, b=never)
    metrics = {"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 9, "unit": "USD"}}
    assert stops(plan(metrics=metrics), table) == {"b": (1, "a")}
    assert stops(plan(metrics=metrics, scenarios={"cheap": {"cost_usd": 1}}), table) == {}


def test_a_rival_that_only_just_passes_a_gate_stops_nobody():
    table = trials(a=always, b=never)
    table["ms"] = [100, 300] * 50 + [10] * 100
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 220, "unit": "ms"}}
    assert stops(plan(metrics=metrics), table) == {}


def test_a_rival_with_a_check_to_pass_stops_nobody():
    check = {"id": "licence", "kind": "manual", "owner": "Legal", "ask": "May we use it?", "each_candidate": True}
    assert stops(plan(checks=[check]), trials(a=always, b=never)) == {}


@pytest.mark.parametrize("late", [9.0, None], ids=["fails", "unverified"])
def test_a_stop_is_lifted_when_the_rival_turns_out_ineligible(late):
    everything = trials(a=always, b=half)
    everything.loc[(everything["candidate"] == "a") & everything["case"].isin(ORDER[68:]), "cost_usd"] = late
    document = plan(metrics={"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 1, "unit": "USD"}})
    assert stops(document, through(everything, 68)) == {"b": (1, "a")}
    record = result(document, followed(document, everything))
    assert (record["rounds"]["stopped"], record["sensitivity"][0]["winners"]) == ([], ["b"])


def test_a_study_in_which_everyone_is_stopped():
    document = plan(ok={"min": 0.9})
    have = followed(document, trials(a=never, b=never))
    study = scorecard.load(document, trials=have)
    assert len(have) == 60
    assert "Nobody qualifies." in repr(scorecard.evaluate(study))
    assert scorecard.analyze(study).verdict is None


def test_a_result_between_rounds_is_provisional_and_passes_no_build(tmp_path, run):
    path = studies.write(tmp_path, plan(), through(trials(a=always, b=mostly), 45).to_csv(index=False))
    assert json.loads(run("evaluate", path, "--format", "json")[1])["provisional"]
    for command in ("evaluate", "analyze"):
        code, out, err = run(command, path, "--require", "a")
        assert (code, "Only 2 of 4 rounds are complete" in " ".join(out.split()), "rounds are left" in err) == (
            1,
            True,
            True,
        )


def test_no_release_is_decided_between_rounds():
    for cases, codes in ((68, ["not_eligible"]), (100, [])):
        outcome = select(scorecard.load(plan(), trials=through(trials(a=always, b=never), cases)))
        assert [each.code for each in against_choosing(outcome, "a", outcome.as_of)] == codes


def test_a_frozen_study_lacks_no_case_that_a_round_is_to_bring(tmp_path, run):
    path, ledger = studies.write(tmp_path, plan(), {}), ("--ledger", tmp_path / "ledger.db")
    assert run("freeze", path, *ledger)[0] == 0
    through(trials(a=always, b=never), 30).to_csv(tmp_path / "trials.csv", index=False)
    record = json.loads(run("evaluate", path, "--format", "json", *ledger)[1])
    assert (record["sensitivity"][0]["winners"], record["ineligible"][0]["gate_failures"]) == (["a"], ["stopped"])


@pytest.mark.parametrize(("cases", "t"), [(100, 2.3646), (45, 2.6923)])
def test_the_verdict_allows_for_the_looks(cases, t):
    """Student's t at 2% / 2 at the end, and at 2% / 4 rounds before it, where one look has 2%."""
    table = through(trials(a=half, b=lambda turn: int(turn % 4 in (0, 1))), cases)
    test = uncertainty_of(select(scorecard.load(plan(), trials=table))).races["baseline"].lead_test
    (lead,), (spread,) = test.leads.values(), test.spreads.values()
    assert lead.needed / spread._replace(skew=0).error == pytest.approx(t, rel=0.03)


def test_a_what_if_lifts_no_stop_and_says_who_is_left_out():
    metrics = {"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 9, "unit": "USD"}}
    study = scorecard.load(plan(metrics=metrics), trials=trials(a=always, b=never))
    tried = scorecard.evaluate(study, weights={"cost_usd": 1}, cost_factors={"b": 0.1})
    assert list(tried.rankings["candidate"]) == ["a"]
    assert "It leaves out b, stopped early." in " ".join(repr(tried).split())
    assert prices_to_win(select(study)).rows[0][-1].text == "Left out: it was stopped early."


@pytest.fixture(scope="module")
def untidy():
    """With cases that are known by their input, second chances, a stray case, and rounds that are not complete."""
    table = through(trials(2, a=always, b=half, c=mostly), 50)
    table = table.assign(ok=table["ok"].mask(table["trial"] == 2, 1), trial=table["trial"].map({1: "run9", 2: "run10"}))
    table = pd.concat([table, table[:1].assign(case="c999")])
    inputs = [f"Where is my order {case}?" for case in ORDER]
    order = scorecard.next_trials(plan("a", cases=inputs))["case"].tolist()
    order += [each for each in inputs if each not in order]
    table["case"] = table["case"].replace(dict(zip(ORDER, order, strict=True)))
    return studies.study(plan("abc", cases=inputs), table.to_csv(index=False))


def shape(study):
    found = scorecard.evaluate(study)
    stopped = sorted((each["round"], each["cases"]) for each in found.to_dict()["rounds"]["stopped"])
    return stopped, sorted(found.metrics["ok"]), len(study.rounds.due)


def test_copies_have_the_same_rounds(untidy):
    assert shape(untidy)[:2] == ([(1, 30)], [0.5, 0.9, 1])
    hidden = anonymize(untidy)
    copy = hidden.copy.load()
    assert b"order" not in hidden.copy.document
    for other in (copy, blinded(untidy).study, restore(copy, hidden.key, "key").load(), untidy.as_read):
        assert shape(other) == shape(untidy)


def test_the_caveats_count_what_enters_no_figure(untidy):
    said = " ".join(scorecard.evaluate(untidy).to_dict()["caveats"])
    assert all(each in said for each in ("60 trials run out of turn", "150 later repeats", "1 case that the plan does"))


@pytest.mark.slow
@pytest.mark.parametrize("is_tidy", [True, False])
def test_the_notebooks_audit_holds(tmp_path, monkeypatch, capsys, untidy, is_tidy):
    study = scorecard.load(plan("abc"), trials=trials(a=always, b=half, c=mostly)) if is_tidy else untidy
    monkeypatch.chdir(tmp_path)
    scorecard.export(study, "audit.ipynb")
    cells = nbformat.read("audit.ipynb", 4).cells
    with pd.option_context("display.html.use_mathjax", True, "display.max_colwidth", 50):
        exec("\n".join(each.source for each in cells if each.cell_type == "code"), {})
    assert "The audit holds" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["html", "md", "xlsx", "pptx", "zip", "json"])
@pytest.mark.parametrize("limit", [0.1, 1], ids=["one is left", "nobody is left"])
def test_every_export(tmp_path, ending, limit):
    study = scorecard.load(plan(ok={"min": limit}), trials=trials(a=mostly, b=never))
    scorecard.export(study, path := tmp_path / f"out.{ending}")
    if ending in ("html", "md"):
        assert "Who was stopped early" in path.read_text(encoding="utf-8")
    if ending == "zip":
        assert shape(scorecard.load(path)) == shape(study)
    assert path.stat().st_size


def test_the_stored_samples_keep_their_order_and_their_stops(tmp_path):
    folder = shutil.copytree(studies.ROOT / "tests" / "samples" / "rounds", tmp_path / "rounds")
    for name in ("plan.yaml", "anonymized.zip"):
        assert shape(scorecard.load(folder / name)) == ([(1, 30)], [0.5, 0.888889, 1], 46)
