"""The docs' examples run as they are written."""

import hashlib
import re

import pytest
import yaml

from tests import studies
from tests.studies import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(("page", "printed"), [("README.md", "alder-medium"), ("docs/python.md", "no such file")])
def test_the_python_examples(monkeypatch, capsys, page, printed):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


def test_the_plan_and_the_table_of_the_formats_page():
    record = studies.result(blocks("docs/formats.md", "yaml")[0], blocks("docs/formats.md", "csv")[0])
    assert record["ineligible"][0]["gate_failures"] == ["task_success_below_minimum"]


def test_the_source_of_the_formats_page():
    header = "prompt,ticket,grade,seconds,usage.cost,error_code\n"
    tables = {"gpt.csv": header + "v2,T-1,C,1.5,0,\nv2,T-104,I,9,1,\n", "late.xlsx": header + "v1,T-1,P,2,1,\n"}
    keys = {
        "metrics": {"task_success": {"better": "higher"}, "latency_ms": {"better": "lower"}},
        "weights": {"task_success": 1},
    }
    document = yaml.safe_dump(studies.plan(trials=None, **keys)) + blocks("docs/formats.md", "yaml")[1]
    entries = studies.candidates(studies.result(document, tables))
    assert {name: (entry["score"], entry["metrics"]["latency_ms"]) for name, entry in entries.items()} == {
        "short-prompt": (1, 1500),
        "late / v1": (0, 2000),
    }


def test_the_documented_bytes_of_the_rules():
    documented = blocks("docs/result.md", "json")[0].strip().encode()
    assert studies.result(studies.plan())["rules_sha256"] == hashlib.sha256(documented).hexdigest()


# model-a passes 5 of 6 trials at $0.01, and model-b all at $0.012.
RUNS = "candidate,case,language,risk,passed,cost_usd\n" + "".join(
    f"{name},{case},{language},{risk},{int((name, case, run) != ('model-a', 'T1', 0))},{cost}\n"
    for name, cost in (("model-a", 0.01), ("model-b", 0.012))
    for case, language, risk in (("T113", "en", ""), ("T1", "de", "critical"))
    for run in range(3)
)


def first_plan_of(page):
    return studies.result(yaml.safe_dump(studies.plan(metrics=None, weights=None)) + blocks(page, "yaml")[0], RUNS)


def test_the_plan_of_the_switching_page():
    found = first_plan_of("docs/switching.md")["switching"]
    assert (found["recommended"], found["challengers"][0]["monthly_cost_difference"]) == (["model-b"], 800)


def test_the_plan_of_the_page_beyond_the_average():
    (out,) = first_plan_of("docs/metrics.md")["ineligible"]
    assert out["gate_failures"] == [
        "must_pass_failed:T1",
        "task_success_worst_slice_below_minimum",
        "reliable_below_minimum",
    ]
    assert out["metrics"]["cost_per_success"] == 0.012


def test_the_keys_of_the_confidence_page():
    metrics = {"task_success": {"better": "higher"}, "avg_cost_usd": {"better": "lower", "max": 1}}
    document = yaml.safe_dump(studies.plan(metrics=metrics, weights={"task_success": 1}))
    columns = {"task_success": [1, 0], "avg_cost_usd": 0.5, "document": "d"}
    record = studies.analysis(document + blocks("docs/confidence.md", "yaml")[0], studies.table(a=columns, b=columns))
    assert (record["sampling"]["units"], record["weight_space"]["ranges"]["avg_cost_usd"]) == (
        1,
        {"min": 0, "max": 0.3},
    )


def test_the_documented_bytes_of_a_cluster_and_ranges():
    documented = blocks("docs/result.md", "json")[0].strip().replace('{"metrics"', '{"cluster":"case","metrics"')
    documented = documented.replace('"weights"', '"weight_ranges":{"ok":{"max":1,"min":0.2}},"weights"')
    record = studies.result(studies.plan(cluster="case", weight_ranges={"ok": {"min": 0.2}, "ms": {}}))
    assert record["rules_sha256"] == hashlib.sha256(documented.encode()).hexdigest()
