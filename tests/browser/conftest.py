import sys

import pytest
from playwright.sync_api import expect

from tests import live


@pytest.fixture(scope="package")
def browser():
    with live.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def address(browser, tmp_path_factory):
    with live.server([sys.executable, "-m", "scorecard", "ui"], tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def page(browser, address):
    """Every test also shows that the browser asks nothing of any other host."""
    context = browser.new_context(viewport={"width": 1280, "height": 1000})
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(address), refuse)
    page = context.new_page()
    page.goto(address)
    live.open_example(page, "Five candidates")
    expect(page.get_by_text("Choose candidate-b.")).to_be_visible()
    yield page
    context.close()
    assert outside == []
