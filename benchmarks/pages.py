"""A click in Chromium on 500,000 trials against the same on 30: `python -m benchmarks.pages`. It exits 1 on a miss."""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import Browser, Locator

from benchmarks.inputs import write_fixture
from benchmarks.serving import SCORECARD, chromium, server
from scorecard.base import bundled

TARGET, ROUNDS = 1.5, 7
TOGGLE = "toggling a scenario"
_GOVERNANCE = ["Checklist", "Review", "Decision", "Release"]
_STEPS = ["Study", "Overview", "Gates", "Trade-offs", "Scenarios", TOGGLE, "What if", "Confidence"]
_STEPS += ["Compare", "Trials", "Edit", "History", "Stakeholders", "Present", "Export"]
_WITH_A_LEDGER = ["Overview", "Gates", "Scenarios", TOGGLE, *_GOVERNANCE]
# From the click to the frame after the last change to the page, once the script has ended and all is drawn.
_TIMED_CLICK = """target => new Promise(resolve => {
  const app = document.querySelector('[data-testid=stApp]'), start = performance.now();
  const UNFINISHED = '[data-stale=true], [data-testid=stSkeleton], .stPlotlyChart:not(:has(.main-svg))';
  let painted = start, waiting = 0, hasRun = false;
  const observer = new MutationObserver(changes => {
    hasRun ||= changes.some(change => change.type === 'attributes');
    waiting++;
    requestAnimationFrame(() => setTimeout(() => { painted = performance.now(); waiting--; }));
  });
  observer.observe(app, {childList: true, subtree: true, attributeFilter: ['data-test-script-state']});
  const timer = setInterval(() => {
    if (!hasRun || waiting || app.dataset.testScriptState !== 'notRunning') return;
    if (performance.now() - painted < 300 || app.querySelector(UNFINISHED)) return;
    clearInterval(timer);
    observer.disconnect();
    resolve(painted - start);
  }, 50);
  target.click();
})"""


class Click(NamedTuple):
    milliseconds: float
    bytes_sent: int


class Visitor:
    def __init__(self, browser: Browser, address: str) -> None:
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(120_000)
        self.clicks: dict[str, list[Click]] = defaultdict(list)
        self._frames: list[int] = []
        self.page.on("websocket", lambda own: own.on("framereceived", lambda data: self._frames.append(len(data))))
        self.page.goto(f"{address}/slices")  # a page that works nothing out for the others
        self.page.get_by_text("This study has no slices.").wait_for()

    def _target(self, step: str) -> Locator:
        if step == TOGGLE:
            return self.page.get_by_test_id("stButtonGroup").locator("button").nth((len(self.clicks[step]) + 1) % 3)
        return self.page.locator(f'[data-testid=stSidebarNavLink]:has([label="{step}"])')

    def take(self, step: str) -> None:
        self._frames.clear()
        milliseconds = self._target(step).evaluate(_TIMED_CLICK)
        self.clicks[step].append(Click(milliseconds, sum(self._frames)))
        if self.page.get_by_test_id("stAlertContentError").count():
            sys.exit(f"{step} failed.")


def _with_ledger(study: Path, ledger: Path) -> list[str | Path]:
    for command in ("freeze", "check"):
        subprocess.run([*SCORECARD, command, study, "--ledger", ledger], capture_output=True, check=False)
    if not ledger.exists():
        sys.exit(f"No ledger could be made for {study}.")
    return [study, "--ledger", ledger]


def _compare(browser: Browser, servers: Sequence[Sequence[str | Path]], steps: list[str], suffix: str) -> list[str]:
    """Prints a row for each step, and gives those that miss. The two sides take turns, to share any noise."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        visitors = [Visitor(browser, stack.enter_context(server(arguments, home))) for arguments in servers]
        for step in steps * (1 + ROUNDS):
            for visitor in visitors:
                visitor.take(step)
        for visitor in visitors:
            visitor.page.close()
    missed = []
    for step in steps:
        firsts = [visitor.clicks[step][0] for visitor in visitors]
        small, large = (median(click.milliseconds for click in visitor.clicks[step][1:]) for visitor in visitors)
        print(
            f"| {step}{suffix} | {small:.0f} | {large:.0f} | **{large / small:.2f}** "
            f"| {firsts[1].milliseconds:.0f} | {firsts[1].milliseconds / firsts[0].milliseconds:.1f} "
            f"| {firsts[0].bytes_sent / 1000:.0f} | {firsts[1].bytes_sent / 1000:.0f} |",
            flush=True,
        )
        missed += [step + suffix] if large / small > TARGET else []
    return missed


def main() -> None:
    with TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        studies = [bundled.FIRST_EXAMPLE, write_fixture(folder / "large.json")]
        print(
            "| click | 30 trials, ms | 500,000, ms | ratio | first visit on 500,000, ms | its ratio "
            "| kB sent, 30 trials | kB sent, 500,000 |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        )
        missed = _compare(browser, [[study] for study in studies], _STEPS, "")
        servers = [_with_ledger(study, folder / f"{study.stem}.db") for study in studies]
        missed += _compare(browser, servers, _WITH_A_LEDGER, ", with a ledger")
    if missed:
        sys.exit(f"Missed the target of {TARGET}: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
