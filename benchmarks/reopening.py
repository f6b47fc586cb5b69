"""Reopening a kept study of 500,000 trials against uploading it: `python -m benchmarks.reopening`.

Each is timed in Chromium, on a server that has just started, until the page says how large the study is.
It exits 1 on a miss.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import Browser, Page

from benchmarks.inputs import write_fixture, write_plan
from benchmarks.serving import chromium, server

TARGET, ROUNDS = 1.0, 3


def _first_screen(page: Page, address: str) -> None:
    page.goto(address)
    page.get_by_text("Look at a fictional example").wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()


def _seconds_since(start: float, page: Page) -> float:
    page.get_by_test_id("stSidebar").get_by_text("500,000 trials").wait_for()
    return time.perf_counter() - start


def _one_round(browser: Browser, files: Sequence[Path]) -> tuple[float, float]:
    with TemporaryDirectory() as home, browser.new_context() as context:
        (page := context.new_page()).set_default_timeout(300_000)
        with server([], Path(home)) as address:
            _first_screen(page, address)
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(files)
            uploading = _seconds_since(start, page)
        with server([], Path(home)) as address:
            _first_screen(page, address)
            start = time.perf_counter()
            page.get_by_role("button", name="Fictional ticket routing").click()
            return uploading, _seconds_since(start, page)


def _plan_with_csv(folder: Path) -> list[Path]:
    plan, trials = write_plan(folder / "plan.yaml", 50, 2000, 5), folder / "plan.csv"
    pd.read_parquet(plan.with_suffix(".parquet")).to_csv(trials, index=False)
    plan.write_text(plan.read_text().replace("plan.parquet", trials.name))
    return [plan, trials]


def main() -> None:
    missed = []
    with TemporaryDirectory() as name, chromium() as browser:
        studies = {"a fixture": [write_fixture(Path(name, "large.json"))], "a plan and CSV": _plan_with_csv(Path(name))}
        print("| 500,000 trials | uploading, s | reopening, s | ratio |\n|---|--:|--:|--:|")
        for title, files in studies.items():
            uploading, reopening = map(median, zip(*(_one_round(browser, files) for _ in range(ROUNDS)), strict=True))
            print(f"| {title} | {uploading:.1f} | {reopening:.1f} | **{reopening / uploading:.2f}** |", flush=True)
            missed += [title] if reopening / uploading > TARGET else []
    if missed:
        sys.exit(f"Missed the target of {TARGET}: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
