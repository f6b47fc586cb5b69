"""The strip on the four pages, what they fold away, and their drafts. tests/browser types into those."""

import re
import shlex

from scorecard.base import bundled
from scorecard.governance.progress import STAGES
from tests.dashboard.conftest import LEDGER
from tests.dashboard.driver import Dashboard
from tests.dashboard.governance.test_checklist import kinds
from tests.dashboard.governance.test_review import objected
from tests.governance.conftest import manual, pattern, python
from tests.governance.release.conftest import team, time  # noqa: F401

TECHNICAL = re.compile(r"scorecard [a-z]+|(?<![\w(-])--[a-z]{2}|[0-9a-f]{12}")


def strip(page):
    (found,) = re.findall(r'<div class="sc-turn">(.*?)</div>', page.markup)
    return " ".join(re.sub(r"<[^>]*>", " ", found).split())


def unfolded(block):
    """The text that shows without a click."""
    if block.type in ("expander", "expandable", "status", "popover") and not getattr(block.proto, "expanded", False):
        return ""
    if block.type in ("html", "code", "caption"):
        return getattr(block.proto, "body", "") or getattr(block.proto, "code_text", "")
    return " ".join(map(unfolded, getattr(block, "children", {}).values()))


def test_every_page_has_the_same_turn_and_a_link_unless_it_is_there(folder):
    folder.plan(manual(id="privacy", owner="legal")).freeze()
    page = Dashboard()
    for name in STAGES:
        assert strip(page.open(name)) == (
            "A check is still open. Whose turn: legal (the check&#39;s owner) Next: Sign off the check (privacy)"
        )
        links = [each.proto.label for each in page.app.main.get("page_link")]
        assert links == ([] if name == "checklist" else ["Go to Checklist"])
    page.set("toggle", "Hide the names", True)
    for name in STAGES:
        assert strip(page.open(name)).endswith("Whose turn: the check&#39;s owner Next: Sign off the check")


def test_it_leads_to_the_thread_that_is_next(folder):
    page = objected(folder)
    folder.json("review", "open", "And b?")
    assert "R2, about the study" in page.run().set("selectbox", "Thread", "R2").text
    assert "R1, about the study" in page.click("Go to R1").text
    assert "Go to R1" not in page.buttons
    assert page.open("release").click("Go to R1").app.title[0].value == "Review"


def test_it_claims_nothing_of_a_changed_plan_or_a_broken_ledger(folder):
    page = objected(folder)
    folder.plan(version="v2.0")
    assert all(strip(page.open(name)).endswith("Next: Reload the page") for name in STAGES)
    LEDGER.write_bytes(b"Not a ledger. " * 100)
    assert all(strip(page.open(name)).endswith("Next: Restore the ledger") for name in STAGES)


def test_a_rollback_that_is_due_needs_no_study(team, folder):  # noqa: F811
    team.started().canary(team.traffic(failing=2))
    team.write({"plan.json": "{"})
    assert strip(Dashboard().open("release")).endswith("Next: Roll back the release (new-2026-11-20)")


def test_commands_and_digests_are_folded_away(team, folder, monkeypatch):  # noqa: F811
    def check():
        page = Dashboard()
        for name in STAGES:
            assert not TECHNICAL.findall(unfolded(page.open(name).app.main)), name
        return page

    team.plan(python("pass"), pattern()).project.freeze()
    assert " --run-commands " in check().open("checklist").app.code[-1].value
    team.ready().decide()
    check()
    team.approve()
    assert check().app.code[0].value.startswith("scorecard release manifest ")
    team.does("manifest", "--key", "release.pem", "-o", "bundle")
    team.promote()
    team.canary(team.traffic())
    (team.folder / "routing.json").unlink()
    assert team.run(*shlex.split(check().app.code[0].value)[1:])[0] == 0
    monkeypatch.delenv(bundled.LEDGER_VARIABLE)
    check()


def test_drafts_outlast_another_page_and_another_write_until_they_are_posted(folder):
    page = objected(folder).set("text_area", "Your objection or question", "And b?")
    page.set("segmented_control", "Reply", "defer").set("text_area", "Rationale", "Lat")
    page.set("text_input", "Owner", "support").open("checklist").click("Save this study").open("review")
    assert [each.value for each in page.app.text_area][:2] == ["And b?", "Lat"]
    assert (page.value("segmented_control", "Reply"), page.value("text_input", "Owner")) == ("defer", "support")
    page.click("Open the thread").set("selectbox", "Thread", "R1")
    assert [each.value for each in page.app.text_area][:2] == ["", "Lat"]


def test_a_decision_half_written_outlasts_another_page(team, folder):  # noqa: F811
    team.ready()
    page = Dashboard().open("decision").set("selectbox", "The chosen candidate", "fast")
    page.set("text_area", "Rationale", "It is").open("release").open("decision")
    assert (page.value("selectbox", "The chosen candidate"), page.value("text_area", "Rationale")) == ("fast", "It is")


def test_leaving_the_box_does_not_count_as_reading_a_new_post(folder):
    page = objected(folder).set("segmented_control", "Reply", "clarify")
    folder.json("review", "reply", "R1", "--mode", "clarify", "--rationale", "It is ours.")
    assert "changed since it was shown" in page.set("text_area", "Rationale", "Mine.").click("Post the reply").text
    page.click("Post the reply")
    assert kinds(folder)[-3:] == ["thread", "reply", "reply"]
