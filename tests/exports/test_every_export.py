import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import scorecard
from scorecard.base import limits
from scorecard.loading import load_path
from scorecard.study.parsing import written_form
from scorecard.study.study_zip import zip_of_study
from scorecard.study.trial_texts import read_texts
from scorecard.workspace.revising.revision import Past, revised
from tests import studies
from tests.exports.test_notebook import run as run_notebook
from tests.studies import EXAMPLE, HOSTILE_NAMES, ROOT, TRIAGE

REPORTS = ["html", "md", "xlsx", "ipynb", "json"]


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as book:
        return book.read("xl/sharedStrings.xml").decode()


@pytest.mark.parametrize("suffix", REPORTS)
def test_it_carries_the_digests_and_the_version(exported, tmp_path, suffix):
    text = text_of(exported(suffix, studies.plan()))
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert f"Scorecard {version} from" in text or f'"scorecard_version": "{version}"' in text
    for file in (tmp_path / "in").iterdir():
        assert hashlib.sha256(file.read_bytes()).hexdigest() in text
    assert studies.result(studies.plan())["rules_sha256"] in text
    assert "replaces no quality, security, privacy or legal review" in text


@pytest.mark.slow
def test_the_same_study_gives_the_same_bytes_in_another_process_and_place(exported, tmp_path):
    packed, other = exported("zip", TRIAGE), tmp_path / "other"
    other.mkdir()
    every = [*REPORTS, "pptx"]
    script = f"import scorecard\nfor end in {every}: scorecard.export(scorecard.load({str(packed)!r}), 'x.' + end)"
    environment = os.environ | {"PYTHONHASHSEED": "5", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    subprocess.run([sys.executable, "-c", script], cwd=other, env=environment, check=True)
    for suffix in every:
        assert exported(suffix, TRIAGE).read_bytes() == (other / f"x.{suffix}").read_bytes(), suffix


@pytest.mark.parametrize("suffix", REPORTS[:-1])
def test_a_study_too_large_to_resample_says_so(exported, monkeypatch, suffix):
    monkeypatch.setattr(limits, "RESAMPLED_FIGURES", 1)
    assert "too large to say how much of it is chance" in text_of(exported(suffix, *studies.crowd(size=5)))


@pytest.mark.parametrize("suffix", REPORTS)
def test_a_what_if_says_so(exported, suffix):
    text = text_of(exported(suffix, EXAMPLE, as_of="2027-02-16"))
    assert "What-if: evidence is judged as of 2027-02-16" in text
    assert suffix == "json" or text.index("A what-if, not the declared") < text.index("Choose candidate-a.")


@pytest.mark.parametrize("suffix", ["html", "md", "xlsx"])
def test_the_caveats_are_those_on_what_it_shows(exported, suffix):
    text = text_of(exported(suffix, *studies.crowd(size=12)))
    assert "Cases are taken to be unrelated" in text
    assert "Tipping points take the figures as measured" in text
    assert "shares of ranks" not in text


def test_the_json_is_the_result_and_the_version(exported):
    record = json.loads(text_of(exported("json", EXAMPLE)))
    del record["scorecard_version"]
    assert record == scorecard.evaluate(scorecard.load(EXAMPLE)).to_dict()


def test_the_memo_keeps_names_as_text(exported):
    tokens = MarkdownIt("commonmark").enable("table").parse(text_of(exported("md", *studies.hostile())))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text", "strong_open", "strong_close"}
    assert set(HOSTILE_NAMES) <= {"".join(child.content for child in children) for children in inline}


def test_the_memo_stays_short_and_says_what_it_leaves_out(exported):
    text = text_of(exported("md", *studies.crowd()))
    assert "Ranking under the baseline weights (the first 10 of 31 rows)" in text
    brief, appendix = text.split("\n# Appendix\n")
    assert len(brief.splitlines()) < 60
    assert len(appendix.splitlines()) < 80


@pytest.mark.parametrize("size", [8, 50])
def test_the_memo_names_everyone_who_is_out(exported, size):
    text = text_of(exported("md", *studies.crowd(lambda at: f"m{at}x", size)))
    out = {at for at in range(size) if 16 + at % 23 < 20 or 150 + at * 137 % 1000 + 19.5 > 1000}
    part = text.split(f"{len(out)} of {size} candidates are ineligible")[1].split("##")[0]
    assert set(map(int, re.findall(r"m(\d+)x", part))) == out


def test_a_study_from_a_frame_is_saved_with_the_trials_as_they_were_read(tmp_path):
    frame = pd.read_csv(io.StringIO(studies.TRIALS))
    study = scorecard.load(studies.write(tmp_path, studies.plan(trials=None), {}), trials=frame)
    frame["ms"] = 0
    scorecard.export(study, tmp_path / "study.zip")
    assert scorecard.evaluate(scorecard.load(tmp_path / "study.zip")).rankings["score"].tolist() == [0.75, 0.7]


def test_trials_that_changed_since_loading_are_never_packed(tmp_path):
    study = scorecard.load(studies.write(tmp_path, studies.plan()))
    (tmp_path / "trials.csv").write_text(studies.TRIALS.replace("100", "900"), encoding="utf-8")
    for _ in range(2):
        with pytest.raises(scorecard.ScorecardError, match="changed since the study was read"):
            scorecard.export(study, tmp_path / "study.zip")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["study.json", "trials.csv"]
    scorecard.export(study, tmp_path / "audit.ipynb")  # which carries the trials as they were read
    assert run_notebook(tmp_path / "audit.ipynb")["figures"]["ms"].tolist() == [250, 600]


def test_a_second_reading_adds_no_file_to_the_study(tmp_path):
    loaded = load_path(studies.write(tmp_path, studies.plan(trials=[{"path": "*.csv"}])))
    before = zip_of_study(loaded)
    (tmp_path / "more.csv").write_text("candidate,case,ok,ms\nc,x,1,5\nc,x,1,6\nc,y,1,5\nc,y,1,6\n", encoding="utf-8")
    with pytest.raises(scorecard.ScorecardError, match="have changed"):
        read_texts(loaded)
    assert revised(loaded, written_form(loaded), Past()).study.inputs[1:] == loaded.inputs[1:]
    assert zip_of_study(loaded) == before


def test_the_working_directory_may_change_after_loading(tmp_path, monkeypatch):
    monkeypatch.chdir(studies.write(tmp_path / "in", studies.plan()).parent)
    study = scorecard.load("study.json")
    monkeypatch.chdir(tmp_path)
    scorecard.export(study, "study.zip")
    assert scorecard.load("study.zip").inputs == study.inputs


def test_no_study_is_packed_that_would_not_open_again(exported):
    with pytest.raises(scorecard.ScorecardError, match=r"\.runs/t\.csv: hidden files"):
        exported("zip", studies.plan(trials=[{"path": ".runs/t.csv"}]), {".runs/t.csv": studies.TRIALS})
