"""Follow docs/tutorial.md in Chromium, and write the pictures of the docs.

python scripts/take_pictures.py docs/images
"""

import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

EXAMPLE = Path(__file__).resolve().parents[1] / "fixtures" / "ticket-triage"
WIDTH, LAPTOP_HEIGHT = 1366, 720
MARGIN = 14  # less than the gap to whatever follows


@contextmanager
def dashboard() -> Iterator[str]:
    """The address of a dashboard that has kept nothing yet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "scorecard", "ui", "--port", str(port)]
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "SCORECARD_HOME": folder}
        server = subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL)
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def settle(page: Page) -> None:
    page.wait_for_timeout(500)  # a rerun starts a moment after the click
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator('[data-stale="true"]')).to_have_count(0)


def go(page: Page, title: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(page)


def enter(page: Page, label: str, text: str) -> None:
    box = page.get_by_label(label)
    box.fill(text)
    box.press("Enter")
    settle(page)


def press(page: Page, button: str, then: str) -> None:
    page.get_by_role("button", name=button).last.click()
    expect(page.get_by_text(then).first).to_be_visible()
    settle(page)


def save(page: Page, path: Path, last: Locator | None = None) -> None:
    """Down to `last`, or else the whole window."""
    page.mouse.move(WIDTH / 2, 0)
    page.wait_for_timeout(2000)  # plots are drawn after the script has ended
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    if last and (box := last.bounding_box()):
        picture = picture.crop((0, 0, WIDTH, round(box["y"] + box["height"]) + MARGIN))
    # With a palette, the file is about a third of the size.
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)


def follow_tutorial(page: Page, folder: Path) -> None:
    save(page, folder / "first-screen.png", page.get_by_test_id("stColumn").filter(has_text="Five candidates"))
    page.locator("input[type=file]").set_input_files(EXAMPLE / "trials.csv")
    expect(page.get_by_role("heading", name="New study", level=1)).to_be_visible()
    settle(page)
    enter(page, "What is the model for?", "Support ticket triage (fictional)")
    enter(page, "Task success, at least (%)", "90")
    enter(page, "p95 latency, at most (ms)", "3000")
    enter(page, "Average cost, at most (USD)", "0.02")
    save(page, folder / "requirements.png", page.get_by_label("Average cost, at most (USD)"))
    press(page, "Next", "Read 12,000 rows")
    save(page, folder / "columns.png", page.get_by_role("combobox", name="Provider's error"))
    press(page, "Next", "Name to show")
    press(page, "Next", "Give points to at least one metric.")
    for metric, points in (("Task success", "60"), ("p95 latency", "20"), ("Average cost", "20")):
        enter(page, f"Points for {metric}", points)
    save(page, folder / "weights.png", page.get_by_role("button", name="Save the study"))
    press(page, "Save the study", "The study is saved.")
    go(page, "Gates")  # so that the Overview is drawn again, without that notice
    for title, last in (
        ("Overview", page.locator(".st-key-brief")),
        ("Gates", page.get_by_text("The trials behind it")),
        ("Scenarios", page.get_by_test_id("stPlotlyChart").nth(1)),
    ):
        go(page, title)
        save(page, folder / f"{title.lower()}.png", last)
    go(page, "What if")
    enter(page, "As a share of today's (%)", "50")
    save(page, folder / "what-if.png", page.get_by_role("table"))
    press(page, "Discard the what-if", "This is the declared result.")
    go(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report.html").click()
    if failure := download.value.failure():
        sys.exit(f"The report was not downloaded: {failure}")


def main(folder: Path) -> None:
    expect.set_options(timeout=60_000)
    with dashboard() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 1600})
        page.goto(address)
        settle(page)
        follow_tutorial(page, folder)
        page.set_viewport_size({"width": WIDTH, "height": LAPTOP_HEIGHT})
        page.goto(address)
        press(page, "Ticket triage, with", "How sure?")
        save(page, folder / "brief.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
