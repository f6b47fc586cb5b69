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
