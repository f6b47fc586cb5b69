from playwright.sync_api import expect

from tests.live import choose, enter, go, press, settle
from tests.pairs import tables


def test_from_a_table_of_comparisons_to_who_beats_whom(page, tmp_path):
    tables.arena().to_csv(votes := tmp_path / "votes.csv", index=False)
    go(page, "Study")
    page.locator("input[type=file]").set_input_files(votes)
    expect(page.get_by_role("heading", name="New study", level=1)).to_be_visible()
    settle(page)
    page.set_viewport_size({"width": 1280, "height": 2000})
    press(page, "Next", "comparisons: 4 candidates, 60 cases.")
    choose(page, "the chance of beating", "dogwood")
    page.reload()
    expect(page.get_by_text("comparisons: 4 candidates, 60 cases.")).to_be_visible()
    settle(page)
    press(page, "Next", "Name to show")
    press(page, "Next", "Give points to at least one metric.")
    enter(page, "Points for Win rate", "100")
    press(page, "Save the study", "The study is saved.")
    page.reload()
    expect(page.get_by_text("Win rate against dogwood").first).to_be_visible()
    settle(page)
    go(page, "Trials")
    expect(page.get_by_text("Who beats whom").first).to_be_visible()
    expect(page.get_by_text("do not correct them")).to_be_visible()
