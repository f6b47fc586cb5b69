import json
from pathlib import Path

import pytest

from scorecard.base import bundled
from tests import studies
from tests.dashboard.conftest import LEDGER
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_pages import PAGES
from tests.governance.conftest import manual, pattern, python

JUDGE = {"id": "tone", "kind": "judge", "ask": "**Polite?**", "anchors": ["REF-1"], "each_candidate": True}


def kinds(folder):
    return [event["kind"] for event in folder.json("ledger", "show")["events"]]


def test_without_the_option_no_ledger_is_shown_or_written(folder, monkeypatch):
    folder.plan(pattern()).check()
    monkeypatch.delenv(bundled.LEDGER_VARIABLE)
    monkeypatch.setenv("SCORECARD_LEDGER", str(LEDGER))
    page = Dashboard().open("checklist")
    assert "started without a ledger" in page.text
    assert ("Not covered: c0." in page.text, page.buttons) == (True, [])


def test_only_an_explicit_act_writes_and_nothing_is_run(folder):
    folder.plan(python("open('ran', 'w')"))
    page = Dashboard().open("checklist")
    assert not LEDGER.exists()
    assert "This plan is the frozen one." in page.click("Freeze this plan").text
    page.click("Save this study").click("Save this study")
    assert (kinds(folder), Path("ran").exists()) == (["freeze", "save"], False)
    assert folder.json("diff", "last", "plan.json")["a"]["result"]["scores"] == {"a": 0.75, "b": 0.7}


def test_a_verdict_from_the_form_is_held_to_the_same_rules_and_lapses_at_once(folder):
    folder.plan(JUDGE, subject="prompts", author="maker")
    page = Dashboard()
    assert "Nobody qualifies." in page.text
    page.open("checklist").set("selectbox", "Candidate", "b")
    page.app.radio[0].set_value("pass")
    page.fill("text_input", "Whose verdict is it?", "Maker")
    text = page.click("Record").text
    assert all(words in text for words in ("It cites none", "Attach one", "declared author", "**Polite?**"))
    page.fill("text_input", "Whose verdict is it?", "<b>critic")
    page.app.selectbox[-1].set_value("REF-1")
    page.app.file_uploader[0].set_value(("why.txt", b"Because.", "text/plain"))
    assert "&lt;b&gt;critic passed it." in page.click("Record").markup
    assert (kinds(folder), "Choose b." in page.open("overview").text) == (["entry"], True)
    folder.write({"prompts/a.txt": "Other."})
    assert "Nobody qualifies." in page.run().text


def test_an_upload_never_reaches_the_servers_files(folder):
    secret = str(folder.folder / "prompts" / "a.txt")
    checks = [{"id": "c", "owner": "o"} | JUDGE, {"id": "d", "owner": "o"} | python("pass", scripts=secret)]
    page = Dashboard().upload(studies.files(studies.plan(checks=checks, anchors={"REF-1": secret}, subject=secret)))
    assert "It must be frozen in" in page.open("checklist").click("Freeze this plan").text
    assert page.app.code[1].value.startswith("scorecard freeze ")
    page.click("Save this study")
    (event,) = folder.json("ledger", "show")["events"]
    assert (event["data"]["seen"], len(event["kept"])) == (None, 3)  # the plan, the trials, the report


def test_a_blind_review_keeps_the_results_and_hides_their_words(folder):
    folder.write({"trials.csv": studies.TRIALS.replace("a,", "zephyr,"), "prompts/zephyr.txt": "JSON"})
    checks = [pattern(id="zephyr-json", owner="zephyr-team"), manual(id="c1", each_candidate=True)]
    folder.plan(*checks, version="zephyr-1").freeze()
    folder.attest("c1", "pass", "zephyr-maker", "--candidate", "zephyr", "--note", "zephyr is fine")
    folder.plan(*checks, incumbent="zephyr", version="v2").freeze("--reason", "We use zephyr.")
    folder.plan(*checks[1:], cases=["zephyr-case"]).check()
    page = Dashboard().set("toggle", "Hide the names", True)
    assert "It is the only one of 2 to meet every requirement." in page.text
    for name in PAGES:
        shown = page.open(name).markup + json.dumps([code.value for code in page.app.code])
        assert "zephyr" not in shown, name
    assert "This plan is not the frozen one." in page.open("checklist").text


def test_a_broken_ledger_counts_for_nothing(folder):
    folder.plan(pattern(each_candidate=True)).check()
    page = Dashboard()
    assert "Choose a." in page.text
    LEDGER.write_bytes(b"no database" * 100)
    assert all(words in page.run().text for words in ("cannot be read", "Nobody qualifies."))
    assert "not frozen" not in page.open("checklist").text


def test_a_ledger_is_not_served_to_others(folder):
    assert "there is no sign-in" in folder.refused("ui", "--host", "0.0.0.0", "--ledger", LEDGER)


@pytest.mark.parametrize("is_blind", [False, True])
def test_every_page_and_slide_takes_a_check_as_a_gate(folder, is_blind):
    folder.plan(JUDGE, manual(each_candidate=True), pattern(each_candidate=True)).freeze()
    folder.plan(JUDGE).check()
    page = Dashboard().set("toggle", "Hide the names", is_blind)
    for name in PAGES:
        assert not page.open(name).app.error, name
    _, who_is_out, *_, recommendation = [each.text for each in page.slides() if "The reveal" not in each.text]
    assert "tone" in who_is_out.lower()
    assert "This plan is not the frozen one." in recommendation


def test_nobody_signs_for_what_changed_behind_the_form(folder):
    folder.plan(manual(), subject="prompts")
    page = Dashboard().open("checklist")
    page.app.radio[0].set_value("pass")
    page.fill("text_input", "Who signs?", "counsel")
    folder.write({"prompts/a.txt": "Other."})
    assert "it has changed since this form was shown" in page.click("Record").text
    assert ("counsel passed it." in page.click("Record").text, kinds(folder)) == (True, ["entry"])


def test_an_open_tab_says_when_the_plan_has_changed_on_disk(folder):
    page = Dashboard()
    assert "Reload the page" not in page.text
    folder.plan(version="v2.0")
    assert "Reload the page" in page.run().text
