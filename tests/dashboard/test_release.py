"""The Decision and Release pages, in the states that the browser's journey does not reach."""

from tests.dashboard.driver import Dashboard
from tests.governance.release.conftest import team, time  # noqa: F401

MARKUP = "<img src=x> __b__ $a$"


def test_without_a_ledger_they_say_what_to_do(dashboard):
    for page in ("decision", "release"):
        assert "started without a ledger" in dashboard.open(page).text


def test_before_the_final_gate_there_is_no_form(team, folder):  # noqa: F811
    page = Dashboard().open("decision")
    assert ("once the final gate passes" in page.text, list(page.app.selectbox)) == (True, [])
    assert "Nothing is live." in page.open("release").text


def test_only_those_who_are_eligible_today_are_offered(team, folder):  # noqa: F811
    team.sign("old", "fast", "slow")
    team.sign("new", into="signatures/short.json", expires="2026-12-10")
    team.ready().time.go(days=1)
    page = Dashboard().open("decision")
    assert (page.app.selectbox[0].options, "but not today" in page.text) == (["fast", "old"], True)
    assert all(words in page.open("gates").text for words in ("Who signed what", "pipeline", "runs/new.csv"))


def test_users_text_stays_text_and_a_blind_review_shows_no_name(team, folder):  # noqa: F811
    team.ready().released(owner=MARKUP, version=f"{MARKUP} 001")
    team.promote()
    team.canary(team.traffic(size=50))
    page = Dashboard()
    for name in ("decision", "release"):
        assert (MARKUP in page.open(name).text, "<img" in page.markup) == (True, False)
    page.app.session_state["blind"] = True
    for name in ("decision", "release", "gates"):
        assert not any(word in page.open(name).text for word in ("img", "pipeline", "runs/", "slow"))


def test_a_rollback_is_offered_even_when_the_study_has_changed_on_disk(team, folder):  # noqa: F811
    team.started().canary(team.traffic())
    page = Dashboard().open("release")
    team.plan(notes=["Edited meanwhile."])
    assert next(each for each in page.run().app.button if each.label == "Promote to 25%").disabled
    assert "was rolled back" in page.click("Roll back now").text
    assert team.routing["shares"] == {"old": 1}
