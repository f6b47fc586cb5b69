"""Every page, slide and export on the odd studies, and plain words when the machine runs out."""

import errno
import io
import json
import sqlite3
import zipfile
from random import Random

import pytest

from scorecard.base import bundled
from scorecard.dashboard import show
from scorecard.exports.dossier import Dossier
from scorecard.exports.slides.deck import deck
from scorecard.selection import long_names
from scorecard.selection.charts import pareto
from tests import studies
from tests.dashboard.conftest import LEDGER
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_meeting import downloads  # noqa: F401
from tests.dashboard.test_pages import PAGES
from tests.odd_studies import EVERY_ODD, ODD

_WITH_A_LEDGER = ["overview", "gates", "checklist", "review", "decision", "release"]  # the others show the same
_LARGE = "500 candidates"


@pytest.mark.parametrize(
    "name", [*(name for name in EVERY_ODD if name != _LARGE), pytest.param(_LARGE, marks=pytest.mark.slow)]
)
def test_every_page_slide_and_export(folder, downloads, monkeypatch, name):  # noqa: F811
    document, trials, answer = EVERY_ODD[name]
    folder.write({"plan.json": json.dumps(document), "trials.csv": trials}).freeze()
    folder.check()
    with monkeypatch.context() as without:
        without.delenv(bundled.LEDGER_VARIABLE)
        page = Dashboard()
        assert answer in page.text
        for each in PAGES:
            page.open(each)
        for button in page.app.download_button:
            button.click()
        page.run()
        assert all(answer in downloads[file].decode() for file in ("report.html", "decision.md", "audit.ipynb"))
        with zipfile.ZipFile(io.BytesIO(downloads["scores.xlsx"])) as book:
            assert answer in book.read("xl/sharedStrings.xml").decode()
        assert {"slides.pptx", "result.json", "study.zip"} <= downloads.keys()
        *_, last = (" ".join(each.text.split()) for each in page.slides())
        assert all(words in last for words in (answer, "a named person decides"))
    said = " ".join(page.open(each).text for each in _WITH_A_LEDGER)
    assert all(words in said for words in (answer, "Nothing is decided yet.", "Nothing is live."))
    assert "cannot be read" not in said


def test_long_names_are_short_and_distinct_in_sentences_and_whole_in_the_table(dashboard):
    document, trials, _ = ODD["200-character names"]
    dashboard.upload(studies.files(document, trials)).open("overview")
    assert "favour switching to model-abcdef…hijabc2efghijabcde…ghijabcd." in dashboard.text
    assert (
        "switch from model-abcdef…hijabc3efghijabcde…ghijabcd to model-abcdef…hijabc2"
        in dashboard.open("appendix").text
    )
    assert document["incumbent"] in dashboard.text
    alike = [f"{'a' * 50}{one}{'b' * 50}{other}{'c' * 50}" for one in "12" for other in "12"]
    labels = set(long_names.short_names(alike).values())
    assert (len(labels), max(map(len, labels))) == (4, 36)


def slide_of(outcome, title):
    return next(each for each in deck(Dossier(outcome).brief, outcome.baseline) if each.title == title)


def test_no_plot_passes_a_tie_off_as_a_ranking():
    outcome = studies.outcome(*ODD["all tied"][:2])
    assert "others tie with the last of them" in slide_of(outcome, "The scores").footnote
    (points,) = (each for each in pareto.figure(outcome, pareto.View(x="ms", y="ok")).data if each.hovertext)
    assert points.hovertext[-1].endswith("At the same point: m0, m1, m2, m3, m4, m5, m6 and m7")


def test_a_slide_of_one_metric_draws_only_the_rows_that_fit():
    slide = slide_of(outcome := studies.outcome(ODD["one metric"][0], ODD["all tied"][1]), "The trade-off")
    assert len(pareto.figure(outcome, slide.picture).layout.yaxis.ticktext) == 7
    assert "2 candidates not drawn." in slide.footnote
    assert any("The best 7 of 9 are drawn" in each for each in slide.notes)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (MemoryError(), "not enough memory"),
        (OSError(errno.ENOSPC, "No space"), "the disk is full"),
        (OSError(errno.EROFS, "Read-only"), "the disk is read-only"),
        (KeyError("private"), "Scorecard has a fault"),
    ],
)
def test_a_page_that_cannot_finish_says_why(monkeypatch, error, words):
    monkeypatch.setattr(show.st, "error", (said := []).append)
    assert show.failure(error)
    assert words in said[0]


@pytest.mark.parametrize(("pragma", "words"), [("query_only = 1", "readonly"), ("max_page_count = 1", "disk is full")])
def test_a_ledger_that_takes_no_more_says_so_and_stays_whole(folder, monkeypatch, pragma, words):
    bulk = Random(0).randbytes(20_000).hex()  # more than the ledger's pages have room for
    folder.write({"trials.csv": f"candidate,case,ok,ms,log\na,x,1,100,{bulk}\n"}).freeze()
    page, before, connect = Dashboard().open("checklist"), LEDGER.read_bytes(), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k).execute(f"PRAGMA {pragma}").connection)
    assert all(each in page.click("Save this study").text for each in ("It was not saved.", words))
    assert LEDGER.read_bytes() == before
