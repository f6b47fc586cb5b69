"""Stored events against their models."""

import json
import shutil

import pytest

from scorecard.governance.ledger.chain import as_bytes
from scorecard.governance.ledger.events import UnknownEvent
from scorecard.governance.ledger.store import Ledger
from tests.governance.ledger.test_ledger import DEFAULT, tamper
from tests.studies import ROOT

SAMPLES = sorted((ROOT / "tests/samples").glob("*/ledger.db"))
SEALED_AGAIN = "UPDATE events SET digest = sha(record)"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.parent.name)
def test_every_stored_event_has_its_type_and_would_be_written_with_the_same_bytes(sample, tmp_path):
    with Ledger(shutil.copy(sample, tmp_path / "copy.db")).reading() as tx:
        assert tx.events and not tx.events.of_kind(UnknownEvent)
        assert [as_bytes(each.stored_data()) for each in tx.events] == [as_bytes(each.data) for each in tx.stored]


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        ("json_remove(record, '$.data.rules')", "freeze.rules"),
        ("json_set(record, '$.data.plan.sha256', 7)", "freeze.plan.sha256"),
        ("json_set(record, '$.data', 7)", "data"),
        ("json_set(record, '$.schema', 'one')", "schema"),
    ],
)
def test_an_event_that_does_not_fit_is_refused_and_can_still_be_verified_and_exported(project, edit, place):
    project.freeze()
    tamper(f"UPDATE events SET record = {edit}", SEALED_AGAIN)
    for command in (("check", "plan.json"), ("ledger", "show"), ("release", "status")):
        assert f"event 1 is not as this release writes it ({place}: " in project.refused(*command)
    assert project.json("ledger", "verify")["valid"]
    assert json.loads(project.run("ledger", "export")[1])["kind"] == "freeze"


def test_a_kind_and_a_key_of_a_later_release_are_passed_over_and_shown_as_stored(project):
    project.freeze()
    tamper("UPDATE events SET record = json_set(record, '$.data.more', 1)", SEALED_AGAIN)
    with Ledger(DEFAULT).writing() as tx:
        tx.append(UnknownEvent(**tx.header("Triage"), kind="audit", task=7))
    assert project.check()["freeze"]["state"] == "frozen"
    first, second, _ = project.json("ledger", "show")["events"]
    assert (first["data"]["more"], second["kind"], second["data"]) == (1, "audit", {"task": 7})
