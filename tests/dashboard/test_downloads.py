"""A download takes one click, and nothing is made before it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError, refusal
from scorecard.dashboard.kept import downloads as waiting
from scorecard.exports import formats
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_meeting import downloads  # noqa: F401


@pytest.fixture
def requests(monkeypatch):
    monkeypatch.setattr(waiting, "SECONDS_FOR_A_REQUEST", 10)
    return waiting.Requests()


def test_the_thread_that_asks_gets_what_the_run_makes(requests):
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(requests.ask, "a.zip")
        requests.serve("a.zip", lambda: b"made")
        assert asked.result() == b"made"


def test_a_refusal_ends_the_wait(requests):
    def refuse():
        raise refusal("a.zip", "no.")

    with ThreadPoolExecutor() as pool:
        asked = pool.submit(requests.ask, "a.zip")
        with pytest.raises(ScorecardError):
            requests.serve("a.zip", refuse)
        assert isinstance(asked.exception(), waiting.NotMadeError)


def test_a_request_that_no_run_takes_up_is_given_up(requests, monkeypatch):
    monkeypatch.setattr(waiting, "_SECONDS_FOR_A_RUN", 0)
    with pytest.raises(waiting.NotMadeError):
        requests.ask("a.zip")


def test_nothing_is_made_until_the_click(example, downloads):  # noqa: F811
    labels = [each.label for each in example.open("export").app.download_button]
    assert (labels, downloads) == ([f"Download {each.file_name}" for each in formats.FORMATS], {})
    example.download("decision.md")
    assert list(downloads) == ["decision.md"]


def test_a_what_if_is_in_the_memo_and_bars_the_notebook(example, downloads):  # noqa: F811
    example.open("export").download("decision.md")
    assert b"hat-if" not in downloads["decision.md"]
    tried = example.elsewhere(**example.address, view='{"what_if": {"cost_factors": {"candidate-a": 0.5}}}')
    assert "an audit checks what a plan declares" in tried.open("export").download("decision.md").text
    assert b"hat-if" in downloads["decision.md"]
    assert "Download audit.ipynb" not in [each.label for each in tried.app.download_button]


def test_a_file_that_changed_on_disk_is_refused_with_its_cause(tmp_path, monkeypatch, downloads):  # noqa: F811
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(studies.write(tmp_path, studies.plan())))
    page = Dashboard().open("study")
    (tmp_path / "trials.csv").write_text("other", encoding="utf-8")
    assert "trials.csv: it has changed since the study was read." in page.download("study.zip").text
    assert "study.zip" not in downloads


def test_a_download_has_what_the_ledger_gained_since_the_page_was_drawn(folder, downloads):  # noqa: F811
    page = Dashboard().open("export").download("decision.md")
    before = downloads["decision.md"]
    folder.freeze()
    page.download("decision.md")
    now = downloads["decision.md"]
    Dashboard().open("export").download("decision.md")
    assert before != now == downloads["decision.md"]
