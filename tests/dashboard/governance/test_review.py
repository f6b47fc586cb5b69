"""The Review page. tests/browser has the whole story, and signing in."""

import streamlit as st

from scorecard.base import bundled
from tests import studies
from tests.dashboard.conftest import LEDGER
from tests.dashboard.driver import Dashboard
from tests.dashboard.governance.test_checklist import kinds
from tests.dashboard.test_pages import PAGES
from tests.governance.conftest import manual
from tests.governance.review.test_review import DEFERRAL, REGRADED, TOO_SLOW


def objected(folder, *about):
    folder.freeze()
    folder.check()
    folder.json("review", "open", "Why is a first?", *about)
    return Dashboard().open("review")


def submit(page, label, text, button):
    next(area for area in page.app.text_area if area.label == label).set_value(text)
    return page.click(button)


def object_to(page, text):
    return submit(page, "Your objection or question", text, "Open the thread")


def reply(page, mode, why):
    return submit(page.set("segmented_control", "Reply", mode), "Rationale", why, "Post the reply")


def test_without_a_ledger_it_says_how_to_get_one_and_no_page_offers_a_comment(folder, monkeypatch):
    assert "Comment on a candidate" in [box.label for box in Dashboard().app.selectbox]
    monkeypatch.delenv(bundled.LEDGER_VARIABLE)
    page = Dashboard()
    assert "Comment on a candidate" not in [box.label for box in page.app.selectbox]
    assert ("Ask whoever runs this dashboard" in page.open("review").text, page.buttons) == (True, [])


def test_looking_writes_nothing_and_nor_does_an_objection_without_words_or_subject(folder):
    page = Dashboard().open("review")
    assert "The plan is not frozen." in page.text
    assert "No thread was opened." in page.click("Open the thread").text
    page.set("segmented_control", "It is about", "case")
    assert "choose the one that it is about" in object_to(page, "Why?").text
    assert not LEDGER.exists()


def test_a_slip_in_the_form_is_no_refused_reply(folder):
    page = objected(folder)
    assert "To defer, give an owner." in reply(page, "defer", "Later.").text
    assert kinds(folder)[2:] == ["thread"]
    assert "Nothing has changed since R1 was opened." in reply(page, "accept", "Fixed.").text
    assert (kinds(folder)[2:], page.app.text_area[-1].value) == (["thread", "refusal"], "Fixed.")


def test_it_says_before_the_form_is_filled_that_a_failed_gate_cannot_be_deferred(folder):
    folder.write({"trials.csv": TOO_SLOW})
    page = objected(folder, "--gate", "ms").set("segmented_control", "Reply", "defer")
    assert "cannot be deferred: ms of b (fail)" in page.text
    assert "Rationale" not in [area.label for area in page.app.text_area]


def test_a_stale_deferral_is_offered_again_as_it_was(folder):
    objected(folder)
    folder.json("review", "reply", "R1", "--mode", "defer", "--rationale", "Later.", *DEFERRAL, "--due", "2300-01-01")
    folder.write({"trials.csv": REGRADED})
    page = Dashboard().open("review").click("Record this run").set("segmented_control", "Reply", "defer")
    assert "The final gate passes." in page.click("Post the reply").click("Resolve").text
    (risk,) = folder.json("review", "list")["residual_risks"]
    assert (risk["trade_off"], risk["due"]) == ("Wide ranges.", "2300-01-01")


def test_a_passing_gate_names_the_winner_unless_the_review_is_blind(folder):
    page = reply(objected(folder), "clarify", "It is faster.").click("Resolve")
    assert "The selection: a " in page.text
    page.set("toggle", "Hide the names", True)
    assert ("The final gate passes." in page.text, "The selection" in page.text) == (True, False)


def test_a_reply_that_was_never_shown_is_not_resolved(folder):
    page = reply(objected(folder), "clarify", "It is faster.")
    folder.json("review", "reply", "R1", "--mode", "clarify", "--rationale", "It is ours.")
    assert "changed since it was shown" in page.click("Resolve").text
    assert (kinds(folder)[-1], "It is ours." in page.text) == ("reply", True)
    assert "The final gate passes." in page.click("Resolve").text


def test_the_gate_gives_no_verdict_on_files_that_have_changed_since_they_were_loaded(folder):
    page = reply(objected(folder), "clarify", "It is faster.").click("Resolve")
    assert "The final gate passes." in page.text
    folder.write({"trials.csv": REGRADED + "\n"})
    assert "the final gate cannot be judged" in page.run().text
    assert "The final gate passes." not in page.text
    fresh = Dashboard().open("review")
    assert all(words in fresh.text for words in ("2 things are left", "R1 is stale", "First place under baseline"))


def test_a_broken_ledger_gives_no_verdict(folder):
    page = objected(folder)
    LEDGER.write_bytes(b"Not a ledger. " * 100)
    assert ("the final gate cannot be judged" in page.run().text, list(page.app.text_area)) == (True, [])


def test_the_command_for_what_takes_a_terminal_works(folder):
    folder.freeze()
    folder.plan(manual(), weights={"ok": 1})
    (freeze, *_) = (block.value for block in Dashboard().open("review").app.code)
    assert folder.run(*freeze.replace("'<why>'", "So.").split()[1:])[0] == 0
    assert "frozen one" not in Dashboard().open("review").text


def test_a_blind_review_shows_no_thread(folder):
    page = objected(folder, "--candidate", "a").set("toggle", "Hide the names", True)
    assert ("1 thread: 1 open." in page.text, "Why is a first?" in page.text) == (True, False)
    assert "Comment on a candidate" not in [box.label for box in page.open("overview").app.selectbox]


def test_peoples_text_stays_text(folder):
    text = "**Bold** <img src=x> ![](x) $x$"
    page = object_to(Dashboard().open("review"), text)
    reply(page, "clarify", text)
    assert (page.markup.count("&lt;img src=x&gt;"), "<img" in page.markup) == (3, False)  # the table, and two posts
    assert not [each for each in (*page.app.markdown, *page.app.caption, *page.app.toast) if "Bold" in each.value]


def test_an_upload_is_reviewed_without_a_terminal(folder):
    page = Dashboard().upload(studies.files(studies.plan(task="Uploaded")))
    page.open("checklist").click("Freeze this plan")
    assert "The final gate passes." in page.open("review").click("Record this run").text


def test_no_page_shows_a_stranger_anything(folder, monkeypatch):
    page = objected(folder)
    monkeypatch.setattr(type(st.context), "ip_address", "192.0.2.1")
    for name in PAGES:
        assert ("only on its own machine" in page.open(name).text, "Triage" in page.text) == (True, False)
