"""Where the dashboard's scripts and the examples are, in a wheel or a checkout, and how `scorecard ui` reaches it."""

from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent

APP = ROOT / "app.py"
PAGES = ROOT / "pages"
FIRST_EXAMPLE = ROOT / "fixtures" / "five-candidates.json"


class Example(NamedTuple):
    title: str
    path: Path


# Kept studies refer to these keys. The first is the one to start with.
EXAMPLES = {
    "ticket-triage": Example(
        "Ticket triage, with twelve candidates", ROOT / "fixtures" / "ticket-triage" / "study.yaml"
    ),
    "five-candidates": Example("Five candidates, small enough to check by hand", FIRST_EXAMPLE),
    "long-answers": Example("A judge that likes long answers", ROOT / "fixtures" / "long-answers" / "study.yaml"),
}
PLAN_TEMPLATE = ROOT / "fixtures" / "template" / "plan.yaml"
TRIALS_TEMPLATE = ROOT / "fixtures" / "template" / "trials.csv"

LOOPBACK = ("127.0.0.1", "localhost", "::1")

# How `scorecard ui STUDY` tells the dashboard which study to open on.
STUDY_VARIABLE = "SCORECARD_UI_STUDY"
# And `--ledger`. It is not SCORECARD_LEDGER, which must not open a ledger to a browser by itself.
LEDGER_VARIABLE = "SCORECARD_UI_LEDGER"
# And `--sign-in`.
SIGN_IN_VARIABLE = "SCORECARD_UI_SIGN_IN"
# And `--keep-nothing`.
KEEP_NOTHING_VARIABLE = "SCORECARD_UI_KEEP_NOTHING"
