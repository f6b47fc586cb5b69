"""Several people at once, each with a study of their own, round after round: `make check-sessions`."""

import re
import sys
import time

import psutil
from playwright.sync_api import expect

import scorecard
from benchmarks.inputs import write_fixture
from tests import live

PEOPLE, ROUNDS = 4, 5
PATIENCE = 300_000  # milliseconds, since they share the server
GRACE, SWEEPS = 3, 13  # seconds for which the server awaits a visitor's return, in place of 120, and then tidies up
TEAM = re.compile(rb"team\d\dx")


class Person:
    def __init__(self, browser, address, folder, number, cases=1000):
        """The number is in each name, and the cases differ, so that the figures do too."""
        self.team, self.path = f"team{number:02}x", folder / f"{number}.json"
        write_fixture(self.path, candidates=10, cases=cases + number, repeats=5)
        self.path.write_bytes(self.path.read_bytes().replace(b"model-0", f"{self.team}-".encode()))
        result = scorecard.evaluate(study := scorecard.load(self.path))
        self.size, self.winner = study.size, result.to_dict()["sensitivity"][0]["winners"][0]
        scorecard.export(study, report := folder / "report.html")
        self.report, self.teams_seen = report.read_bytes(), set()
        self.page = browser.new_page(
            viewport={"width": 1000, "height": 700}, reduced_motion="reduce"
        )  # in its own context
        self.page.set_default_timeout(PATIENCE)
        self.page.on("websocket", lambda own: own.on("framereceived", self._receive))
        self.page.goto(f"{address}/study")
        self.page.add_style_tag(content="* { animation: none !important; }")  # the spinners would take every core

    def _receive(self, frame):
        self.teams_seen.update(name.decode() for name in TEAM.findall(frame))

    def _sees(self, words):
        expect(self.page.get_by_test_id("stMain").get_by_text(words).first).to_be_visible(timeout=PATIENCE)
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning", timeout=PATIENCE)
        expect(self.page.get_by_test_id("stAlertContentError")).to_have_count(0)

    def visit(self):
        """It yields after each act, so that everyone's are under way together."""
        page, broken = self.page, {"name": "cut.json", "mimeType": "text/plain", "buffer": self.path.read_bytes()[:-9]}
        self._sees("Drop your files")
        for upload, then in ((broken, "The plan has not loaded."), (self.path, self.size)):
            box = page.locator("input[type=file]").element_handle()
            yield box.set_input_files(upload)
            page.wait_for_function("box => !box.isConnected", arg=box)
            self._sees(then)
        for title, then in (("Overview", "How sure?"), ("Export", "Download report.html")):
            yield page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
            self._sees(then)
        with page.expect_download() as download:
            yield page.get_by_role("button", name="Download report.html").click()
        assert download.value.path().read_bytes() == self.report
        assert self.teams_seen == {self.team}


def together(people):
    visits = [person.visit() for person in people]
    while visits := [visit for visit in visits if next(visit, "over") != "over"]:
        pass


def megabytes_of_server(address):
    port = address.rpartition(":")[2]
    return next(each for each in psutil.Process().children() if port in each.cmdline()).memory_info().rss / 1e6


def test_nobody_sees_anothers_data_nothing_fails_and_memory_does_not_grow(browser, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", str(GRACE))
    with live.server([sys.executable, "-m", "scorecard", "ui"], tmp_path) as address:
        together([stays := Person(browser, address, tmp_path, 99, cases=1)])  # so that all code is loaded
        afterwards = []
        for done in range(ROUNDS):
            together(people := [Person(browser, address, tmp_path, done * PEOPLE + at) for at in range(PEOPLE)])
            for person in people:
                person.page.close()
            time.sleep(GRACE + SWEEPS)  # and nobody comes meanwhile
            afterwards.append(megabytes_of_server(address))
            with capsys.disabled():
                print(f"\nafter round {done + 1}: {afterwards[-1]:.0f} MB", flush=True)
        live.go(stays.page, "Scenarios")
        expect(stays.page.get_by_text(f"{stays.winner} wins under baseline.")).to_be_visible()
        assert stays.teams_seen == {stays.team}
    # A session that stayed would hold at least its upload. In the first two rounds the allocators find their size.
    uploaded = (ROUNDS - 2) * sum(person.path.stat().st_size for person in people) / 1e6
    assert afterwards[-1] - afterwards[1] < uploaded
