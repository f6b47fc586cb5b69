"""A real server on loopback, and a real browser to look at it."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)
TALL = {"width": 1280, "height": 2400}  # a scroll would close a list of options again
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/126.0 Mobile Safari/537.36",
}


def program(*names, package):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{names[0]} is not on PATH. Install it: sudo apt-get install {package}")
    return path


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome", package="chromium fonts-noto-cjk")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser
        browser.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(command, folder, port_flag="--port", port=None, host="127.0.0.1"):
    """The address of a dashboard that this command starts in that folder."""
    port = port or free_port()
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command), port_flag, str(port)],
            cwd=folder,
            env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        wait_for(port, process, log, host)
        yield f"http://{host}:{port}"
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text(encoding="utf-8")


def wait_for(port, process, log, host="127.0.0.1"):
    for _ in range(600):
        with socket.socket() as client:
            if client.connect_ex((host, port)) == 0:
                return
        if process.poll() is not None:
            break
        time.sleep(0.1)
    pytest.fail(f"the server did not start:\n{log.read_text(encoding='utf-8')}")


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator('[data-stale="true"]')).to_have_count(0)
    expect(page.get_by_text("Scorecard has a fault")).to_have_count(0)


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    settle(page)


def enter(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")
    settle(page)


def press(page, name, then):
    page.get_by_role("button", name=name).click()
    expect(page.get_by_text(then).first).to_be_visible()
    settle(page)


def open_example(page, title):
    page.get_by_role("button", name=title).click()
    expect(page.get_by_role("heading", name="Overview", level=1)).to_be_visible()
    settle(page)


def open_appendix(page):
    page.get_by_test_id("stMain").locator("summary", has_text="Appendix").click()
    expect(page.get_by_role("heading", name="Caveats")).to_be_visible()
    settle(page)


def slides(page):
    """Opens Present, and gives the number of each slide while it shows."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Present").click()
    expect(position := page.locator(".sc-position")).to_have_text(re.compile("^1 / "))
    total = int(position.inner_text().split(" / ")[1])
    for number in range(1, total + 1):
        if number > 1:
            page.keyboard.press("PageDown")
        expect(position).to_have_text(f"{number} / {total}")
        settle(page)
        yield number


def upload(page, *paths):
    expect(title := page.get_by_role("heading", level=1)).to_be_visible()
    if title.inner_text() != "Scorecard":  # the first screen has the box too
        go(page, "Study")
    settle(page)
    box = page.locator("input[type=file]").element_handle()
    box.set_input_files(paths)
    # Until the box is replaced, the words below may be those of an earlier upload.
    page.wait_for_function("box => !box.isConnected", arg=box)
    expect(page.get_by_text(f"Loaded {paths[0].name}.")).to_be_visible()
    settle(page)


def raise_objection(page, text):
    box = page.get_by_label("Your objection or question")
    box.fill(text)
    page.get_by_role("button", name="Open the thread").click()
    # While the form folds up, what is below it moves from under the pointer.
    expect(box.filter(visible=True)).to_have_count(0)


def named(label):
    """A label with users' text in it, whose punctuation has invisible joiners before it."""
    return re.compile("\u2060?".join(map(re.escape, label)))
