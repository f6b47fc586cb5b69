from playwright.sync_api import expect

from tests.live import enter, go, press, settle

# quick would win on latency, if its timeouts were not the slowest of all.
RUNS = "Model,Ticket,Passed,Latency (s),Error\n" + "".join(
    [f"quick,t{at},{'Y' if at % 4 else 'Yes'},1.{at},\n" for at in range(18)]
    + [f"quick,t{at},No,,Request timed out\n" for at in (18, 19)]
    + [f"steady,t{at},{'Yes' if at % 5 else 'No'},2.{at},\n" for at in range(20)]
)


def test_from_a_doubtful_table_through_its_questions_to_a_winner(page):
    go(page, "Study")
    page.locator("input[type=file]").set_input_files(
        {"name": "runs.csv", "mimeType": "text/csv", "buffer": RUNS.encode()}
    )
    expect(page.get_by_role("heading", name="New study", level=1)).to_be_visible()
    settle(page)
    enter(page, "p95 latency, at most (ms)", "40000")
    press(page, "Next", "Read 40 rows")
    page.get_by_role("combobox", name="Values that mean success").click()
    page.get_by_role("option", name="Yes", exact=True).click()
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_text("It is a success").click()
    settle(page)
    press(page, "Next", "Name to show")
    press(page, "Next", "Give points to at least one metric.")
    enter(page, "Points for Task success", "100")
    press(page, "Save the study", "The study is saved.")
    expect(page.get_by_text("Provisional: Choose steady.")).to_be_visible()
    expect(page.get_by_text("1 question must be answered.")).to_be_visible()
    page.get_by_role("link", name="Answer with a click").click()
    expect(page.get_by_role("heading", name="Edit", level=1)).to_be_visible()
    settle(page)
    enter(page, "The time limit (ms)", "30000")
    press(page, "Save as a new version", "Saved as v2.")
    expect(page.get_by_text("The files leave something open.")).to_be_hidden()
    settle(page)
    go(page, "Overview")
    expect(page.get_by_text("Choose quick.")).to_be_visible()
    expect(page.get_by_text("must be answered")).to_be_hidden()
