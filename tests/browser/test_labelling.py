"""People label a study whose judge likes long answers, and the winner changes."""

import re

from playwright.sync_api import expect

from tests.browser.test_accessibility import in_both_themes
from tests.live import go, open_example, press, settle

ASKED = re.compile(r"more answers?\b")


def label_one(page):
    """As a careful person would, with one key. It gives what the page showed."""
    texts = page.locator(".st-key-to-label .sc-long div")
    expect(texts).to_have_count(3)
    (_, expected, answer), asked = texts.all_inner_texts(), page.get_by_text(ASKED).inner_text()
    shown = page.locator("body").inner_text()
    page.keyboard.press("p" if f"have {expected} left" in answer else "f")
    expect(page.get_by_text(asked, exact=True)).to_have_count(0)
    settle(page)
    return shown


def begin_as(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Begin", f"You are labelling as {name}.")


def test_two_people_label_the_answers_and_the_winner_changes(page, browser):
    go(page, "Study")
    open_example(page, "A judge that likes long answers")
    expect(page.get_by_text("Choose florid-2.")).to_be_visible()
    expect(page.get_by_text("Any lead in correct is the judge's")).to_have_count(1)

    go(page, "Label")
    page.get_by_label("What should people ask themselves").fill("Is the number of days *right*?")
    press(page, "Start labelling", "Your name")
    begin_as(page, "support")
    expect(page.get_by_role("heading", name="Is the number of days *right*?")).to_be_visible()
    shown = [label_one(page) for _ in range(3)]
    asked = page.get_by_text(ASKED).inner_text()
    page.reload()
    expect(page.get_by_text(asked, exact=True)).to_be_visible()
    expect(page.get_by_text("3 labels: 3 by support.")).to_be_visible()

    assert in_both_themes(page, "Label") == []

    with browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.goto(page.locator("code").inner_text())
        begin_as(other, "legal")
        expect(other.get_by_test_id("stSidebarNav")).to_have_count(0)
        while other.get_by_text(ASKED).count():
            shown.append(label_one(other))
        expect(other.get_by_text("these labels settle the winner")).to_be_visible()
    assert not re.search("brisk|florid", " ".join(shown))

    page.reload()
    expect(page.get_by_text(f"{len(shown)} labels: {len(shown) - 3} by legal and 3 by support.")).to_be_visible()
    settle(page)
    press(page, "Use the labels", "Saved as v2.")
    go(page, "Overview")
    page.reload()
    expect(page.get_by_text("Choose brisk-1.")).to_be_visible()
    expect(
        page.get_by_text("People's labels change the choice: the judge alone would choose florid-2.")
    ).to_be_visible()
    expect(page.get_by_text("is the judge's")).to_have_count(0)
    go(page, "Judge")
    expect(page.get_by_text("The judge favours long answers.")).to_be_visible()
    expect(page.get_by_text("The judge favours florid-2")).to_be_visible()
    assert in_both_themes(page, "Judge") == []
