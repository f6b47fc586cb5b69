import html
import io
import json
import re
import shutil
from contextlib import chdir

import nbformat
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

import scorecard
from scorecard.base import limits
from tests import studies
from tests.studies import EXAMPLE, HOSTILE_NAMES, REAL_STUDIES, ROOT, SHARED, TRIAGE, needs_shared

HOLDS = "The audit holds."
OWN_READING = "pandas reads the trials from the"


def in_a_kernel(path, folder):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(folder)}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def printed(outputs):
    return "".join(output.get("text", "") for output in outputs)


def run(path, *, stages=False):
    """The code cells in this process, which is far quicker. Raises if the audit fails."""
    cells = [cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    names = {"print": lambda text: names.update(said=text)}
    with chdir(path.parent), pd.option_context("display.html.use_mathjax", True, "display.max_colwidth", 50):
        for source in cells:
            if stages or not source.startswith(("scorecard.plots", "scorecard.analyze")):
                exec(source, names)
    assert names["said"].startswith(HOLDS)
    return names


def change(path, old, new):
    (trials,) = path.parent.glob("study-*/trials.csv")
    trials.write_bytes(trials.read_bytes().replace(old.encode(), new.encode(), 1))


@pytest.mark.slow
def test_it_runs_on_its_own_keeps_names_as_text_and_fails_once_a_trial_changes(exported, tmp_path):
    path = exported("ipynb", *studies.hostile(40))
    shutil.rmtree(tmp_path / "in")
    outputs = in_a_kernel(path, tmp_path)
    assert HOLDS in printed(outputs)
    assert sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs) == 2
    tables = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert set(HOSTILE_NAMES) <= set(map(html.unescape, re.findall("<t[hd]>([^<]*)</", tables)))
    assert not re.search("https?://|</script>", tables)

    change(path, '"007","c3","1",1,', '"007","c3","1",0,')
    with pytest.raises(CellExecutionError, match=r"figures: \*ok\* of 007 is 0.976190\d*, recorded as 1.0"):
        in_a_kernel(path, tmp_path)


def test_its_opening_holds_nothing_that_markdown_or_mathjax_would_obey(exported):
    document, trials = studies.hostile()
    task = "$a$ \\(b\\) `c`\n\n![](x) <img src=x>"
    opening = nbformat.read(exported("ipynb", document | {"task": task}, trials), as_version=4).cells[0].source
    assert not re.search(r"[$\\`\n]|<img", opening)
    assert task in html.unescape(re.sub("<[^>]*>", "", opening.replace("<br>", "\n")))


@pytest.mark.slow
def test_the_tour(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")  # a command that opens nothing
    outputs = in_a_kernel(ROOT / "notebooks" / "tour.ipynb", tmp_path)
    assert re.search("small: Task success is .*\nthinker: p95 latency is .*\n(clear_lead|too_close)", printed(outputs))
    assert sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs) == 3
    assert "Open the dashboard" in outputs[-1]["data"]["text/html"]


def test_a_change_that_moves_no_figure_fails_too(exported):
    run(path := exported("ipynb", studies.plan()))
    change(path, '1,100\n"a","x","2",1,200', '1,150\n"a","x","2",1,150')
    with pytest.raises(ValueError, match=r"failed.\nfiles: trials.csv has changed$"):
        run(path)


def test_a_file_of_more_trials_fails_it_and_an_editors_litter_does_not(exported):
    run(path := exported("ipynb", studies.plan(trials=[{"path": "*.csv"}])))
    (folder,) = path.parent.glob("study-*/")
    for litter in (".~lock.trials.csv#", "~$trials.csv", "Thumbs.db", "desktop.ini"):
        (folder / litter).touch()
    run(path)
    (folder / "more.csv").write_text("candidate,case,ok,ms\nc,x,1,5\nc,x,1,6\nc,y,1,5\nc,y,1,6\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"files: more\.csv was added"):
        run(path)


def test_values_that_all_but_cancel_raise_no_false_alarm(exported):
    metrics = {"ok": {"better": "higher"}, "gain": {"better": "higher", "min": -1}}
    trials = studies.table(a={"ok": [1, 1, 1], "gain": [1234567.89, -1234567.88, 0]})
    found = run(exported("ipynb", studies.plan(metrics=metrics, weights={"ok": 1}), trials))
    assert found["figures"]["gain"]["a"] == 0.00333333333333


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{'baseline': 0.7}", "{'baseline': 0.700001}", "scores: baseline of b is 0.7"),
        ("'ms': 250.0", "'ms': 250.001", "figures: ms of a is 250.0"),
        ("'frontier': ['a', 'b']", "'frontier': ['a']", "frontier: found"),
        ("'max': 1000.0", "'max': 500.0", r"scores: found them for \['a'\]"),
    ],
)
def test_a_wrong_record_is_caught(exported, old, new, fault):
    path = exported("ipynb", studies.plan())
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=fault):
        run(path)


@pytest.mark.parametrize("study", [EXAMPLE, TRIAGE], ids=["fixture", "plan"])
def test_pandas_reads_a_plain_study_itself_and_the_audit_uses_nothing_of_ours(exported, study):
    path = exported("ipynb", study, as_of="2027-02-16")
    run(path, stages=True)
    audit = path.read_text(encoding="utf-8").partition("## Check it without us")[2]
    assert OWN_READING in audit
    assert not re.search(r"scorecard\.|result\.\w", audit)


def test_it_says_that_the_table_is_our_reading(exported):
    source = {"path": "trials.csv", "values": {"ms": {"multiply": 0.5}}}
    path = exported("ipynb", studies.plan(trials=[source]))
    assert run(path)["figures"]["ms"].tolist() == [125, 300]
    assert "one step that you take on trust" in path.read_text(encoding="utf-8")


def test_a_study_from_a_frame(tmp_path):
    frame = pd.read_csv(io.StringIO(studies.TRIALS))
    study = scorecard.load(studies.write(tmp_path, studies.plan(trials=None), {}), trials=frame)
    scorecard.export(study, path := tmp_path / "audit.ipynb")
    assert run(path)["scores"]["baseline"].tolist() == pytest.approx([0.75, 0.7])
    assert "The digests of the original files above" in path.read_text(encoding="utf-8")


def test_a_large_study_sits_beside_it(exported, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "NOTEBOOK_BYTES", 10)
    path = exported("ipynb", studies.plan())
    assert "PACKED" not in path.read_text(encoding="utf-8")
    exported("zip", studies.plan()).rename(tmp_path / "study.zip")
    run(path)


def valid_shared_cases():
    folders = sorted(folder for folder in (SHARED / "cases").glob("*") if not folder.name.startswith("refuse"))
    return [*folders, *(SHARED / "data" / name for name in REAL_STUDIES)] if folders else []


@needs_shared
@pytest.mark.parametrize("folder", valid_shared_cases(), ids=lambda folder: folder.name)
def test_plain_pandas_finds_the_expected_result_of_each_shared_study(tmp_path, folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["result"]
    (study,) = folder.glob("study.*")
    scorecard.export(studies.loaded(study), notebook := tmp_path / "audit.ipynb")
    found = run(notebook)
    assert sorted(found["frontier"]) == expected["pareto_frontier"]
    for each in expected["sensitivity"]:
        ranking = {entry["id"]: entry["score"] for entry in each["ranking"]}
        assert found["scores"][each["name"]].to_dict() == pytest.approx(ranking, abs=5.1e-7)


CELLS = st.sampled_from(["", "0", "1", "1", "0.1", "0.2", "-0.3", "7"])
ROWS = st.tuples(CELLS, st.sampled_from(["", "0", "1", "1"]), st.sampled_from(["", "", "", "boom"]))
MISSING = st.sampled_from([{}, {"missing": "skip"}, {"missing": 1}])


@pytest.mark.slow
@settings(max_examples=40)
@given(
    runs=st.lists(st.lists(st.lists(ROWS, max_size=3), min_size=3, max_size=3), min_size=1, max_size=3),
    better=st.sampled_from(["higher", "lower"]),
    missing=MISSING,
    limit=st.sampled_from([{}, {"min": -1}, {"max": 0.1}, {"min": 0}]),
    coverage=st.sampled_from([0.5, 0.9]),
)
def test_the_audit_agrees_on_errors_gaps_and_ragged_runs(tmp_path_factory, runs, better, missing, limit, coverage):
    rows = [
        f"m{who},c{case},{at},1,{','.join(row)}\n"
        for who, cases in enumerate(runs)
        for case, trials in enumerate([*cases, [("1", "1", "")] * 2])
        for at, row in enumerate(trials)
    ]
    loose, skip = {"better": better, "pareto": False}, {"missing": "skip"} if missing else {}
    metrics = {
        "one": {"better": "higher"},
        "mean": {"column": "v", "better": better} | missing | limit,
        **{each: loose | {"column": "v", "aggregate": each} | missing for each in ("min", "max", "p50", "p75")},
        **{
            each: {"column": "ok", "aggregate": each, "better": "higher", "pareto": False} | missing
            for each in ("pass^1", "pass@2")
        },
        "ratio": loose | {"column": "ok", "per": "one"} | skip,
        "per ok": loose | {"column": "one", "per": "ok"} | skip,
        "errors": loose | {"column": "errored"},
        "errors per ok": loose | {"column": "errored", "per": "ok"} | skip,
    }
    source = {"path": "trials.csv", "columns": {"error": "error"}}
    document = studies.plan(
        metrics=metrics, weights={"one": 1}, coverage="common-cases", min_coverage=coverage, trials=[source]
    )
    folder = tmp_path_factory.mktemp("study")
    study = scorecard.load(studies.write(folder, document, "candidate,case,trial,one,v,ok,error\n" + "".join(rows)))
    scorecard.export(study, folder / "audit.ipynb")
    run(folder / "audit.ipynb")
