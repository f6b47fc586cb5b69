"""Twenty people at once, each with a study of their own, and then twenty more: `make check-sessions`."""

import re
import sys
import threading
import time

import psutil
from playwright.sync_api import expect

import scorecard
from benchmarks.inputs import write_fixture
from tests import live

PEOPLE, ROUNDS = 20, 2
MOST_LEFT = 0.15  # of the memory that the sessions took
PATIENCE = 300_000  # milliseconds, since twenty share the server
GRACE, SWEEPS = 15, 25  # seconds for which the server awaits a visitor's return, in place of 120, and then tidies up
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
        self.page.add_style_tag(content="* { animation: none !important; }")  # twenty spinners would take every core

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
        self._sees("Now loaded")
        for upload, then in ((broken, "The upload was refused."), (self.path, self.size)):
            box = page.locator("input[type=file]").element_handle()
            yield box.set_input_files(upload)
            page.wait_for_function("box => !box.isConnected", arg=box)
            self._sees(then)
        for title, then in (("Overview", "How sure?"), ("Export", "Prepare the report")):
            yield page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
            self._sees(then)
        yield page.get_by_role("button", name="Prepare the report").click()
        self._sees("Download report.html")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download report.html").click()
        assert download.value.path().read_bytes() == self.report
        assert self.teams_seen == {self.team}


class Memory:
    """The server's resident megabytes."""

    def __init__(self, address):
        port = address.rpartition(":")[2]
        self._process = next(each for each in psutil.Process().children() if port in each.cmdline())
        self.peak, self._is_over = 0, threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    @property
    def now(self):
        return self._process.memory_info().rss / 1e6

    def _watch(self):
        while not self._is_over.wait(0.1):
            self.peak = max(self.peak, self.now)

    def __enter__(self):
        self._watcher.start()
        return self

    def __exit__(self, *_):
        self._is_over.set()
        self._watcher.join()


def together(people):
    visits = [person.visit() for person in people]
    while visits := [visit for visit in visits if next(visit, "over") != "over"]:
        pass


def test_nobody_sees_anothers_data_nothing_fails_and_the_memory_comes_back(browser, tmp_path, capsys, monkeypatch):
    def say(words):
        with capsys.disabled():
            print(words, flush=True)

    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", str(GRACE))
    with live.server([sys.executable, "-m", "scorecard", "ui"], tmp_path) as address:
        together([stays := Person(browser, address, tmp_path, 99, cases=1)])  # so that all code is loaded
        before, shares = Memory(address).now, []
        say("\n\n| round | MB before | at the peak | with everyone there | after they left |\n|---|--:|--:|--:|--:|")
        for done in range(ROUNDS):
            with Memory(address) as memory:
                start = memory.now
                people = [Person(browser, address, tmp_path, done * PEOPLE + at) for at in range(PEOPLE)]
                together(people)
                held = memory.now
                for person in people:
                    person.page.close()
                time.sleep(GRACE + SWEEPS)  # and nobody comes meanwhile
            say(f"| {done + 1} | {start:.0f} | {memory.peak:.0f} | {held:.0f} | {memory.now:.0f} |")
            shares.append((memory.now - before) / (held - before))
        live.go(stays.page, "Scenarios")
        expect(stays.page.get_by_text(f"{stays.winner} wins under baseline.")).to_be_visible()
        assert stays.teams_seen == {stays.team}
    assert max(shares) < MOST_LEFT
