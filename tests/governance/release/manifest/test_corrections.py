"""A bundle that a later version works out differently. Each correction is played by a change to the reading."""

import hashlib
import json
import shutil
from importlib.metadata import version

import pytest

from scorecard.base import version as own_version
from scorecard.base.errors import refusal
from scorecard.governance.release.manifest.bundle import read_bundle
from scorecard.governance.signing.keys import read_private_key
from scorecard.selection.records import result as record
from scorecard.study import dsse, from_plan
from tests.governance.caches import described
from tests.governance.release.conftest import RUNS, trials_of
from tests.studies import ROOT

INTACT = "The signature and the files are intact"
MANIFEST = ("manifest", "--key", "release.pem", "-o", "next")


@pytest.fixture
def correct(monkeypatch):
    """From the call on, a candidate's `ms` is read as so many times what its file says."""
    joined = from_plan.joined

    def correct(**factors):
        def corrected(*arguments):
            trials, values = joined(*arguments)
            factor = trials["candidate"].astype(str).map(lambda name: factors.get(name, 1))
            return trials, values.assign(ms=values["ms"] * factor)

        monkeypatch.setattr(from_plan, "joined", described(corrected, *factors.items()))

    return correct


def refuse_the_trials(monkeypatch):
    def refuse(*_):
        raise refusal("runs/new.csv", "its unit is in doubt.")

    monkeypatch.setattr(from_plan, "joined", described(refuse, "refused"))


def upgrade(monkeypatch, to="99.0"):
    monkeypatch.setattr(own_version, "version", described(lambda _: to, "version", to))


def edit_the_result(monkeypatch, edit):
    as_record = record.as_record

    def edited(outcome):
        edit(result := as_record(outcome).as_json())
        return result

    monkeypatch.setattr(record, "as_record", edited)


def verified(team, bundle="bundle"):
    return team.call("verify", bundle, "--key", "release.pub")


def differences(team):
    keys = ("kind", "candidate", "name", "recorded", "now")
    return [tuple(each[key] for key in keys) for each in verified(team)["differences"]]


def printed(team, *options):
    code, out, _ = team.run("release", "verify", "bundle", "--key", "release.pub", *options)
    return code, " ".join(out.split())


def sign_again(team, edit):
    """As whoever holds the release key could."""
    files = dict(read_bundle(team.folder / "bundle").files)
    manifest = dsse.read_envelope(files.pop("manifest.json")).statement.predicate
    edit(manifest)
    subjects = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    key = read_private_key(team.folder / "release.pem")
    team.write({"bundle/manifest.json": dsse.sign(dsse.Statement(subjects, dsse.MANIFEST, manifest), key)})


def live(team, **more):
    first = team.ready().released(**more)
    team.to_all_traffic()
    return first["digest"]


def approve_another(team):
    team.ready().decide("fast", "fast-2026-12-01")
    team.approve()


def test_verify_names_the_figure_the_move_and_both_versions(team, correct, monkeypatch):
    team.ready().released()
    correct(new=10)
    upgrade(monkeypatch)
    assert team.problems() == [("result_differs", "result.json"), ("not_eligible", "study/plan.json")]
    assert differences(team) == [
        ("metric", "new", "ms", 300, 3000),
        ("candidate", "new", None, "eligible", "ineligible"),
        ("winners", None, "baseline", ["new"], ["fast"]),
    ]
    reason = (
        f"{INTACT}, but this version of Scorecard, 99.0, works the result out differently. "
        "The metric ms of new was recorded as 300 ms, and is now 3,000 ms. "
        "The candidate new was recorded as eligible, and is now ineligible. "
        "The winner under the baseline weights was recorded as new, and is now fast. "
        f"The manifest was made by Scorecard {version('model-scorecard')}."
    )
    assert verified(team)["problems"][0]["reason"] == reason
    for options in ((), ("--format", "markdown")):
        code, out = printed(team, *options)
        assert (code, reason in out.replace("\\", ""), "can still be rolled back" in out) == (1, True, True)


def test_every_figure_is_named_and_the_chosen_one_first(team, correct):
    team.ready().released()
    correct(fast=2, new=0.5, old=1.5, slow=0.6)
    assert differences(team) == [
        ("metric", "new", "ms", 300, 150),
        ("metric", "fast", "ms", 100, 200),
        ("metric", "old", "ms", 500, 750),
        ("metric", "slow", "ms", 1500, 900),
        ("candidate", "slow", None, "ineligible", "eligible"),
    ]
    assert team.problems() == [("result_differs", "result.json")]
    assert all(words in printed(team)[1] for words in ("2 more places", "recorded as 1,500 ms, and is now 900 ms."))


def test_a_figure_that_is_now_unverified(team, correct):
    team.ready().released()
    correct(old=float("nan"))
    assert differences(team)[0] == ("metric", "old", "ms", 500, None)
    assert "ms of old was recorded as 500 ms, and is now unverified, because" in printed(team)[1]


def test_a_figure_that_was_unverified(team, correct):
    correct(slow=float("nan"))
    team.ready().released()
    correct()
    assert "ms of slow was recorded as unverified, and is now 1,500 ms." in printed(team)[1]


def test_a_candidate_that_appears_and_a_chosen_one_that_vanishes(team, monkeypatch):
    team.plan(requirements={}).ready().released()
    joined = from_plan.joined

    def renamed(*arguments):
        trials, values = joined(*arguments)
        return trials.assign(candidate=trials["candidate"].cat.rename_categories({"new": "newer"})), values

    monkeypatch.setattr(from_plan, "joined", renamed)
    assert differences(team)[:2] == [
        ("candidate", "new", None, "eligible", None),
        ("candidate", "newer", None, None, "eligible"),
    ]
    assert [code for code, _ in team.problems()] == ["result_differs", "not_eligible"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda fast: fast.update(score=0.5), "The score of fast was recorded as 0.825, and is now 0.5."),
        (lambda fast: fast.update(errored_trials=2), "errored trials for fast was recorded as 0, and is now 2."),
        (lambda fast: fast["gates"].pop(), "The gate ms for fast was recorded as passed, and is now absent."),
        (lambda fast: fast["gates"][-1].update(limit=900.0), "gate ms for fast was recorded as 1000, and is now 900."),
        (lambda fast: fast.update(pareto=False), "The list of the eligible is not as recorded, at eligible"),
    ],
)
def test_whatever_else_differs_is_named(team, monkeypatch, edit, words):
    team.ready().released()
    edit_the_result(monkeypatch, lambda result: edit(result["eligible"][0]))
    code, out = printed(team)
    assert (code, words in out) == (1, True), out


def test_added_keys_and_other_wording_make_no_difference(team, monkeypatch):
    def edit(result):
        result.update(notices=[], caveats=[])
        result["eligible"][0]["metrics"]["more"] = 1
        result["eligible"][0]["gates"][0].update(reason="In other words.", more=1)

    team.ready().released()
    edit_the_result(monkeypatch, edit)
    assert (team.problems(), differences(team)) == ([], [])


@pytest.mark.parametrize(
    "tamper",
    [
        lambda team: team.write({"bundle/study/runs/new.csv": trials_of("new").replace("300", "30")}),
        lambda team: sign_again(team, lambda manifest: manifest["approvals"].pop()),
        lambda team: sign_again(team, lambda manifest: manifest["approvals"][0].update(envelope=None)),
        lambda team: sign_again(team, lambda manifest: manifest.update(model_version="new-2027")),
    ],
)
@pytest.mark.parametrize("is_readable", [True, False])
def test_a_correction_excuses_no_tampering(team, correct, monkeypatch, tamper, is_readable):
    live(team)
    tamper(team)
    correct(new=10)
    upgrade(monkeypatch)
    approve_another(team)
    assert team.refusals(*MANIFEST, "--rollback-to", "bundle") == ["rollback_target_unverified"]
    if not is_readable:
        refuse_the_trials(monkeypatch)
    code, out = printed(team)
    assert (code, "intact" in out, "intact" in json.dumps(verified(team))) == (1, False, False)


def test_a_study_that_is_now_refused_is_intact_and_rolls_back(team, monkeypatch):
    live(team)
    refuse_the_trials(monkeypatch)
    (problem,) = verified(team)["problems"]
    assert problem["code"] == "result_differs"
    assert all(words in problem["reason"] for words in (INTACT, "its unit is in doubt"))
    assert team.does("status")["live"]["candidate"] == "new"
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}


def test_a_canary_under_way_opens_and_rolls_back_but_goes_no_further(team, correct):
    team.started()
    correct(new=10)
    assert team.canary(team.traffic())["stage"] == 1
    assert team.does("status")["decision"]["changed"] == ["the result"]
    assert team.does("triage", "-o", "failed.csv")["cases"] == 40
    assert team.does("route")["routing"]["stage"] == 1
    assert team.project.json("ledger", "verify")["valid"]
    assert "decision_void" in team.refusals("promote")
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}


def test_a_live_release_rolls_back_to_a_corrected_one(team, correct):
    first = live(team)
    assert not team.released("fast", "fast-2026-12-01", into="next")["manifest"]["rollback_result_differs"]
    team.promote()
    correct(new=10)
    routing = team.does("rollback")["routing"]
    assert (routing["shares"], routing["manifest"]) == ({"new-2026-11-20": 1}, first)


@pytest.mark.parametrize("options", [(), ("--rollback-to", "bundle")])
def test_a_new_manifest_keeps_the_way_back_and_says_that_it_differs(team, correct, options):
    first = live(team)
    correct(new=10)
    approve_another(team)
    manifest = team.does(*MANIFEST, *options)["manifest"]
    assert (manifest["rollback"]["manifest"], manifest["rollback_result_differs"]) == (first, True)
    code, out, _ = team.run("release", "verify", "next", "--key", "release.pub", "--format", "markdown")
    assert (code, "no longer works out as recorded" in out) == (0, True)
    team.promote()
    assert team.does("rollback")["routing"]["shares"] == {"new-2026-11-20": 1}


def test_a_target_that_the_ledger_lacks_must_be_from_another_version(team, correct, monkeypatch):
    team.ready().released()
    shutil.rmtree(".scorecard")
    correct(new=10)
    approve_another(team)
    assert team.refusals(*MANIFEST, "--rollback-to", "bundle") == ["rollback_target_unverified"]
    upgrade(monkeypatch)
    assert team.does(*MANIFEST, "--rollback-to", "bundle")["manifest"]["rollback"]["model"] == "new-2026-11-20"


@pytest.mark.parametrize("end", ["decision", "signature", "rejection", "rollback"])
def test_a_corrected_target_that_has_ended_is_still_refused(team, correct, end):
    team.sign(*(name for name in RUNS if name != "new"))
    team.sign("new", into="signatures/new.json", expires="2026-12-20" if end == "signature" else "2027-06-30")
    live(team, until="2026-12-20" if end == "decision" else "2027-03-31")
    if end == "rejection":
        team.does("reject", "--role", "product", "--by", "Product Lead", "--reason", "It is too slow.")
    if end == "rollback":
        team.does("rollback")
    team.time.go(days=30)
    correct(new=10)
    approve_another(team)
    (refused,) = team.call(*MANIFEST, "--rollback-to", "bundle")["refusals"]
    words = {"rejection": "rejected its decision", "rollback": "was rolled back"}.get(end, "expired on 2026-12-20")
    assert (refused["code"], words in refused["reason"]) == ("rollback_target_unverified", True)


def test_a_manifest_records_the_version_and_an_upgrade_makes_no_new_one(team, monkeypatch):
    first = team.ready().released()
    assert first["manifest"]["scorecard_version"] == version("model-scorecard")
    upgrade(monkeypatch)
    again = team.does(*MANIFEST)
    assert (again["event"], again["digest"], again["manifest"]) == (None, first["digest"], first["manifest"])
    assert f"Scorecard {version('model-scorecard')}" in printed(team)[1]


@pytest.mark.parametrize(("sample", "made_by"), [("release-1", None), ("release-with-version", "0.1.0")])
def test_samples_with_and_without_a_version_verify_and_are_shown_as_signed(project, time, sample, made_by):
    folder = ROOT / "tests/samples" / sample
    arguments = ("release", "verify", folder / "bundle.zip", "--key", folder / "release.pub")
    signed = dsse.read_envelope(read_bundle(folder / "bundle.zip").files["manifest.json"]).statement.predicate
    found = project.json(*arguments)
    assert (found["valid"], found["manifest"], signed.get("scorecard_version")) == (True, signed, made_by)
    assert (made_by or "version was not recorded") in project.run(*arguments, "--format", "markdown")[1].replace(
        "\\", ""
    )
