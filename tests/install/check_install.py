"""Installed copies work outside the checkout. Slow, so only `make check-install` collects this file."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from tests import live
from tests.studies import ROOT, TRIAGE


def run(*command, folder):
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def oldest_allowed():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert all(">=" in each.partition(";")[0] for each in declared)
    return [each.replace(">=", "==", 1) for each in declared]


@pytest.mark.parametrize("dependencies", ["oldest", "newest"])
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy(tmp_path, origin, dependencies):
    requirement = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, folder=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    programs = tmp_path / "env" / "bin"
    run(sys.executable, "-m", "venv", "env", folder=tmp_path)
    pinned = oldest_allowed() if dependencies == "oldest" else []
    run(programs / "pip", "install", "--quiet", requirement, *pinned, folder=tmp_path)

    shutil.copytree(TRIAGE.parent, tmp_path / "study")
    record = json.loads(
        run(programs / "scorecard", "evaluate", "study/study.yaml", "--format", "json", folder=tmp_path)
    )
    assert len(record["eligible"] + record["ineligible"]) == 12
    example = json.loads(run(programs / "python", "-m", "scorecard", folder=tmp_path))
    assert example["pareto_frontier"] == ["candidate-a", "candidate-b"]
    for name in ("report.html", "audit.ipynb", "scores.xlsx"):
        run(programs / "scorecard", "export", "study/study.yaml", "-o", name, folder=tmp_path)
        assert (tmp_path / name).stat().st_size > 10_000

    with (
        live.chromium() as browser,
        live.server([programs / "scorecard", "ui", "study/study.yaml"], tmp_path) as address,
    ):
        page = browser.new_page(color_scheme="dark")
        page.goto(address)
        expect(page.get_by_text("Switch from birch-pro to alder-medium,")).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(20, 20, 31)")
        for title in (
            "Gates",
            "Trade-offs",
            "Scenarios",
            "Confidence",
            "Slices",
            "Compare",
            "Trials",
            "Stakeholders",
            "Export",
            "What if",
            "Edit",
            "History",
            "Study",
        ):
            live.go(page, title)
        page.get_by_role("button", name="Five candidates").click()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("fictional-example-1")
        live.settle(page)
        page.get_by_role("link", name="Present").click()
        expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    shutil.rmtree(tmp_path / "env")
