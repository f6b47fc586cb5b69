"""The whole review, by someone who has only a browser."""

import getpass
import json
import sys

from playwright.sync_api import expect

from tests import live, studies

PRIVACY = {"id": "privacy", "owner": "legal", "kind": "manual", "ask": "Are the tickets anonymized?"}
PILOT = "candidate,case,ok,ms\na,x,1,100\nb,x,1,500\n"
# a: 75% at 250 ms scores 0.75. b: 100% at 600 ms scores 0.7. c is too slow.
TRIALS = studies.TRIALS + "c,x,1,1500\nc,x,1,1500\nc,y,1,1500\nc,y,1,1500\n"
REGRADED = TRIALS.replace("a,y,1,300", "a,y,0,300")  # a: 50% scores 0.625


def test_three_objections_are_answered_in_three_ways_and_the_gate_passes(browser, tmp_path, run, monkeypatch):
    monkeypatch.delenv("SCORECARD_ACTOR", raising=False)
    command = [sys.executable, "-m", "scorecard", "ui", "--ledger", "own.db"]
    with live.server(command, tmp_path) as address, browser.new_context(viewport=live.TALL) as context:
        page = context.new_page()
        page.goto(address)

        def sees(words):
            expect(page.get_by_text(words).first).to_be_visible()
            live.settle(page)

        def click(name, then):
            page.get_by_role("button", name=name).click()
            sees(then)

        def load(trials, size):
            plan = studies.write(tmp_path, studies.plan(checks=[PRIVACY]), trials)
            live.upload(page, plan, tmp_path / "trials.csv")
            sees(size)

        def sign_off():
            live.go(page, "Checklist")
            page.get_by_test_id("stRadio").get_by_text("pass").click()
            page.get_by_label("Who signs?").fill("counsel")
            click("Record", then="counsel passed it.")

        def object_that(text, then):
            live.raise_objection(page, text)
            sees(then)

        def turn_to(thread):
            live.choose(page, "Thread", thread)
            sees(f"{thread}, about the")

        def reply(mode, then, **fields):
            page.get_by_role("radio", name=mode).click()
            expect(page.get_by_label([*fields][-1])).to_be_visible()
            live.settle(page)
            for label, text in fields.items():
                page.get_by_label(label).fill(text)
            if mode == "Defer":
                page.get_by_role("spinbutton", name="year").click()
                page.keyboard.type("21000131")
                page.get_by_label("Owner").click()
            click("Post the reply", then)

        load(PILOT, "2 candidates, 1 case")
        live.go(page, "Checklist")
        click("Freeze this plan", then="This plan is the frozen one.")
        load(TRIALS, "3 candidates, 2 cases")
        live.go(page, "Review")
        sees("The check privacy has not passed.")
        sign_off()
        live.go(page, "Review")
        click("Record this run", then="The final gate passes.")

        live.go(page, "Gates")
        click("Comment on this gate", then="Your objection or question")
        object_that("Is **1,000 ms** not too strict?", then="R1, about the gate ms for c: open.")
        live.go(page, "Compare")
        live.choose(page, "Read a case", "y")
        click("Comment on this case", then="Your objection or question")
        object_that("The first answer of a is wrong, and was graded right.", then="R2, about the case y: open.")
        live.go(page, "Overview")
        page.get_by_role("combobox", name="Comment on a candidate").click()
        page.get_by_role("option", name="b", exact=True).click()
        sees("Your objection or question")
        object_that("b was never tried in German.", then="R3, about the candidate b: open.")
        sees("The final gate refuses: 3 things are left.")

        turn_to("R2")
        reply("Accept", then="Nothing has changed since R2 was opened.", Rationale="Regraded.")
        load(REGRADED, "3 candidates, 2 cases")
        sign_off()  # it lapsed with the trials
        live.go(page, "Review")
        click("Record this run", then="The final gate refuses: 3 things are left.")
        turn_to("R2")
        expect(page.get_by_label("Rationale")).to_have_value("Regraded.")  # through an upload and two other writes
        reply("Accept", then="First place went from a to b.", Rationale="Regraded.")
        sees("a: rank 1, score 0.750000 → rank 2, score 0.625000; ok 75% → 50%.")
        click("Resolve", then="R2, about the case y: resolved.")

        turn_to("R1")
        sees("Is **1,000 ms** not too strict?")
        reply("Clarify", then="R1, about the gate ms for c: answered.", Rationale="The contract sets it.")
        click("Resolve", then="The final gate refuses: 1 thing is left.")

        turn_to("R3")
        deferral = {"Follow-up plan": "Add German cases.", "Trade-off": "German is unmeasured.", "Owner": "support"}
        reply("Defer", then="support, by 2100-01-31", Rationale="We have no such cases yet.", **deferral)
        click("Resolve", then="The final gate passes.")
        expect(page.get_by_role("table", name="Residual risks")).to_contain_text("German is unmeasured.")

    gate = ("review", "gate", "--study", tmp_path / "study.json", "--ledger", tmp_path / "own.db", "--format", "json")
    code, out, _ = run(*gate)
    assert (code, json.loads(out)["result"]["scores"]) == (0, {"a": 0.625, "b": 0.7})
    events = json.loads(run("ledger", "show", *gate[4:])[1])["events"]
    assert {event["actor"] for event in events} == {getpass.getuser()}


def test_a_half_written_text_outlasts_a_click_on_the_menu_and_is_posted_whole(browser, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studies.write(tmp_path, studies.plan())
    assert run("review", "open", "Why?", "--study", "study.json", "--ledger", "own.db")[0] == 0
    command = [sys.executable, "-m", "scorecard", "ui", "study.json", "--ledger", "own.db"]
    with live.server(command, tmp_path) as address, browser.new_context(viewport=live.TALL) as context:
        page = context.new_page()
        page.goto(f"{address}/review")

        def type_in(label, text):
            page.get_by_label(label).click()
            page.keyboard.press("Control+End")
            page.keyboard.type(text)

        page.get_by_role("radio", name="Clarify").click()
        page.get_by_text("Raise an objection").click()
        live.settle(page)
        for label in ("Your objection or question", "Rationale"):
            for typed, whole in (("It is", "It is"), (" a", "It is a")):
                type_in(label, typed)
                live.go(page, "Checklist")
                live.go(page, "Review")
                expect(page.get_by_label(label)).to_have_value(whole)
        type_in("Rationale", " pilot.")
        live.press(page, "Post the reply", then="R1, about the study: answered.")
        type_in("Your objection or question", " small one.")
        live.press(page, "Open the thread", then="R2, about the study: open.")

    events = json.loads(run("ledger", "show", "--ledger", "own.db", "--format", "json")[1])["events"]
    said = [each["data"].get("rationale") or each["data"]["text"] for each in events]
    assert said == ["Why?", "It is a pilot.", "It is a small one."]
