"""Where the dashboard's scripts and the examples are, in a wheel or a checkout, and how `scorecard ui` reaches it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent

APP = ROOT / "app.py"
PAGES = ROOT / "pages"
FIRST_EXAMPLE = ROOT / "fixtures" / "five-candidates.json"
EXAMPLES = {
    "Five candidates (format 1 fixture)": FIRST_EXAMPLE,
    "Ticket triage, 12 candidates (format 2 plan)": ROOT / "fixtures" / "ticket-triage" / "study.yaml",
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
