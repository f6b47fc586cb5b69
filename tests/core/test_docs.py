"""The docs' examples run as they are written."""

import hashlib
import re

import pytest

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


def test_the_documented_bytes_of_the_rules():
    documented = blocks("docs/result.md", "json")[0].strip().encode()
    assert studies.result(studies.plan())["rules_sha256"] == hashlib.sha256(documented).hexdigest()
