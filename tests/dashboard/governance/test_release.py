"""The Decision and Release pages, in the states that the browser's journey does not reach."""

from tests.dashboard.driver import Dashboard, plain
from tests.governance.conftest import manual
from tests.governance.release.conftest import team, time  # noqa: F401

MARKUP = "<img src=x> __b__ $a$"


def test_without_a_ledger_they_say_what_to_do(example):
    for page in ("decision", "release"):
        assert "started without a ledger" in example.open(page).text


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
    page.set("toggle", "Hide the names", True)
    for name in ("decision", "release", "gates"):
        assert not any(word in page.open(name).text for word in ("img", "pipeline", "runs/", "slow"))


def test_a_rollback_is_offered_even_when_the_study_has_changed_on_disk(team, folder):  # noqa: F811
    team.started().canary(team.traffic())
    page = Dashboard().open("release")
    team.plan(notes=["Edited meanwhile."])
    assert next(each for each in page.run().app.button if plain(each.label) == "Give new-2026-11-20 25% now").disabled
    assert "was rolled back" in page.click("Give the traffic to old now").text
    assert team.routing["shares"] == {"old": 1}


def test_after_a_rollback_the_healthy_earlier_release_is_not_offered_for_one(team, folder):  # noqa: F811
    team.ready().released()
    team.to_all_traffic()
    team.released("fast", "fast-001", into="second")
    team.promote()
    page = Dashboard().open("release").click("Give the traffic to new-2026-11-20 now")
    assert team.routing["shares"] == {"new-2026-11-20": 1}
    (folded,) = [each for each in page.app.expander if each.button and "Give" in each.button[0].label]
    assert (plain(folded.label), folded.proto.expanded) == ("If new-2026-11-20 must go too", False)
    assert [each for each in page.buttons if each.startswith("Give")] == ["Give the traffic to old now"]


def test_with_an_unreadable_plan_the_ledger_says_what_is_live(team, folder):  # noqa: F811
    team.started().canary(team.traffic())
    team.write({"plan.json": "{"})
    page, before = Dashboard(), team.events()
    for name in ("checklist", "review", "decision"):
        assert ("can no longer be read" in page.open(name).text, page.app.title[0].value) == (True, "Scorecard")
    assert "new-2026-11-20 is in its canary" in page.open("release").text
    assert next(each for each in page.app.button if "25" in each.label).disabled
    page.click("Give the traffic to old now")
    assert (team.routing["shares"], len(team.events())) == ({"old": 1}, len(before) + 1)


def test_a_refused_file_bars_promoting_until_it_is_withdrawn(team, folder):  # noqa: F811
    team.started().canary(team.traffic())
    page = Dashboard().open("release")
    page.app.file_uploader[0].set_value([("log.csv", b"case,candidate\n1,old\n", "text/csv")])
    page.click("Add and judge")
    assert all(words in page.text for words in ("Nothing was added", "log.csv was refused"))
    page.fill("text_input", "Who withdraws it?", "lead").fill("text_input", "Why need it not count?", "A wrong file.")
    page.click("Withdraw the file").click("Give new-2026-11-20 25% now")
    assert team.routing["stage"] == 2


def test_a_sign_off_that_would_void_the_decision_asks_first(team, folder):  # noqa: F811
    team.plan(manual()).project.attest("c0", "pass", "counsel")
    before = team.started().events()
    page = Dashboard().open("checklist").fill("radio", "Verdict", "fail").fill("text_input", "Who signs?", "auditor")
    assert ("would void the decision for new" in page.click("Record").text, team.events()) == (True, before)
    page.fill("checkbox", "Void the decision, and go ahead", True).click("Record")
    assert team.call("status")["decision"]["state"] == "void"
    page.fill("text_input", "Who overrules it?", "lead").fill("text_input", "Why should it not stand?", "It is met.")
    assert "lead overruled the failure by auditor" in page.click("Overrule").text
