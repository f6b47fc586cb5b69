"""The docs' examples run as they are written, and their links lead somewhere."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import scorecard
from tests import live, studies
from tests.studies import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "printed"), [("README.md", "alder-medium"), ("docs/reference/python.md", "no such file")]
)
def test_the_python_examples(monkeypatch, capsys, page, printed):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


def test_the_documented_plan_and_table():
    record = studies.result(
        blocks("docs/reference/plan.md", "yaml")[0], blocks("docs/reference/trial-files.md", "csv")[0]
    )
    assert record["ineligible"][0]["gate_failures"] == ["task_success_below_minimum"]


def test_the_documented_source():
    header = "prompt,ticket,grade,seconds,usage.cost,error_code\n"
    tables = {"gpt.csv": header + "v2,T-1,C,1.5,0,\nv2,T-104,I,9,1,\n", "late.xlsx": header + "v1,T-1,P,2,1,\n"}
    keys = {
        "metrics": {"task_success": {"better": "higher"}, "latency_ms": {"better": "lower"}},
        "weights": {"task_success": 1},
    }
    document = yaml.safe_dump(studies.plan(trials=None, **keys)) + blocks("docs/reference/plan.md", "yaml")[1]
    entries = studies.candidates(studies.result(document, tables))
    assert {name: (entry["score"], entry["metrics"]["latency_ms"]) for name, entry in entries.items()} == {
        "short-prompt": (1, 1500),
        "late / v1": (0, 2000),
    }


def test_the_documented_bytes_of_the_rules():
    documented = blocks("docs/reference/json.md", "json")[0].strip().encode()
    assert studies.result(studies.plan())["rules_sha256"] == hashlib.sha256(documented).hexdigest()


# model-a passes 5 of 6 trials at $0.01, and model-b all at $0.012.
RUNS = "candidate,case,language,risk,passed,cost_usd\n" + "".join(
    f"{name},{case},{language},{risk},{int((name, case, run) != ('model-a', 'T1', 0))},{cost}\n"
    for name, cost in (("model-a", 0.01), ("model-b", 0.012))
    for case, language, risk in (("T113", "en", ""), ("T1", "de", "critical"))
    for run in range(3)
)


def last_plan_of(page):
    return studies.result(yaml.safe_dump(studies.plan(metrics=None, weights=None)) + blocks(page, "yaml")[-1], RUNS)


def test_the_plan_for_replacing_a_model():
    found = last_plan_of("docs/how-to/replace-a-model.md")["switching"]
    assert (found["recommended"], found["challengers"][0]["monthly_cost_difference"]) == (["model-b"], 800)


def test_the_plan_of_the_method_page():
    (out,) = last_plan_of("docs/reference/method.md")["ineligible"]
    assert out["gate_failures"] == [
        "must_pass_failed:T1",
        "task_success_worst_slice_below_minimum",
        "reliable_below_minimum",
    ]
    assert out["metrics"]["cost_per_success"] == 0.012


def test_the_plan_for_rounds():
    due = scorecard.next_trials(yaml.safe_load(blocks("docs/how-to/spend-less-on-trials.md", "yaml")[0]))
    assert len(due) == 3 * 3 * 2


def test_the_plan_for_builds(tmp_path, monkeypatch, run):
    keys = studies.plan(metrics=None, weights=None, trials=None)
    files = {
        name: "case,task_success\n" + "".join(f"c{at},{int(at < passes)}\n" for at in range(100))
        for name, passes in (("production.csv", 90), ("out/build.csv", 60))
    }
    path = studies.write(
        tmp_path, yaml.safe_dump(keys) + blocks("docs/how-to/spend-less-on-trials.md", "yaml")[1], files
    )
    monkeypatch.chdir(tmp_path)
    code, out, _ = run("analyze", path, "--trials", "out/build.csv", "--require", "new-prompt")
    assert (code, "60%, against 90%" in out) == (1, True)


def test_the_keys_of_the_confidence_page():
    metrics = {"task_success": {"better": "higher"}, "avg_cost_usd": {"better": "lower", "max": 1}}
    document = yaml.safe_dump(studies.plan(metrics=metrics, weights={"task_success": 1}))
    columns = {"task_success": [1, 0], "avg_cost_usd": 0.5, "document": "d"}
    record = studies.analysis(
        document + blocks("docs/reference/confidence.md", "yaml")[0], studies.table(a=columns, b=columns)
    )
    assert (record["sampling"]["units"], record["weight_space"]["ranges"]["avg_cost_usd"]) == (
        1,
        {"min": 0, "max": 0.3},
    )


def test_the_documented_bytes_of_a_cluster_and_ranges():
    documented = (
        blocks("docs/reference/json.md", "json")[0].strip().replace('{"metrics"', '{"cluster":"case","metrics"')
    )
    documented = documented.replace('"weights"', '"weight_ranges":{"ok":{"max":1,"min":0.2}},"weights"')
    record = studies.result(studies.plan(cluster="case", weight_ranges={"ok": {"min": 0.2}, "ms": {}}))
    assert record["rules_sha256"] == hashlib.sha256(documented.encode()).hexdigest()


@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("import-results", {"plan.yaml", "all-trials.csv", "summary.md"}),
        ("replace-a-model", set()),
        ("spend-less-on-trials", set()),
        ("share-a-study", {"report.html", "study.zip", "anonymized.zip", "key.json", "named.zip"}),
    ],
)
@pytest.mark.slow
def test_the_commands_of_a_how_to(tmp_path, page, written):
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    command = [live.program("bash", package="bash"), "-ec", "".join(blocks(f"docs/how-to/{page}.md", "sh"))]
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert {path.name for path in folder.iterdir() if path.is_file()} == written


MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """Those that GitHub gives to its headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each relative link and picture."""
    for token in tokens(page):
        for child in token.children or ():
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and "://" not in target:
                path, _, anchor = target.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    found = {(page, *link) for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL] for link in links(page)}
    headings = {path: anchors(path) for path in {path for _, path, anchor in found if anchor and path.exists()}}
    assert [
        (page.name, path, anchor)
        for page, path, anchor in found
        if not path.exists() or (anchor and anchor not in headings[path])
    ] == []


def test_the_table_of_contents_lists_every_page():
    contents = ROOT / "docs" / "README.md"
    assert {path for path, _ in links(contents)} == set(MANUAL) - {contents}


def test_the_manual_is_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in MANUAL) < 30_000


def test_every_page_that_the_source_names_exists():
    folders = ("scorecard", "pages", "benchmarks", "fuzz", "scripts", "schemas", "notebooks", "fixtures")
    endings = {".py", ".json", ".yaml", ".ipynb", ".html", ".css", ".js"}
    files = [
        ROOT / "app.py",
        *(path for name in folders for path in (ROOT / name).rglob("*") if path.suffix in endings),
    ]
    named = {page for path in files for page in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8"))}
    assert "docs/reference/python.md" in named
    assert [page for page in named if not (ROOT / page).is_file()] == []
