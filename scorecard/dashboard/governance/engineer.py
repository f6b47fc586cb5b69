"""What takes a terminal. A page says it in plain words, and folds the command away."""

import shlex
from collections.abc import Iterable

import streamlit as st

from scorecard.cli.governance.spelling import Caller
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.steps import Step

# Runs and bundles store some of these reasons, and the command line prints them all, so only a page rewords them.
_ON_A_PAGE = {
    "Run scorecard check --run-commands.": "An engineer can run it.",
    "Run scorecard check.": "An engineer can run it.",
    "Add --run-commands to scorecard check.": "An engineer can run it.",
    "No result is on record: run scorecard check, or name a --ledger.": "No result is on record.",
    "Run scorecard check in the plan's folder first.": "An engineer must run the checks in the plan's folder first.",
    "Run scorecard freeze in the plan's folder.": "An engineer can freeze it in the plan's folder.",
    "scorecard release route writes it again, or says why not.": "An engineer can write it again.",
}


def without_commands(text: str) -> str:
    for with_one, plain in _ON_A_PAGE.items():
        text = text.replace(with_one, plain)
    return text


def reasons(obstacles: Iterable[Obstacle]) -> list[str]:
    return [without_commands(each.reason) for each in obstacles]


def command(governed: GovernedStudy, step: Step) -> str:
    return Caller(governed.path, governed.ledger.path, names_the_study=True).command(step)


def release_command(book: Ledger, study: str, *words: str) -> str:
    """One that is no step of a refusal, and needs only the ledger."""
    return shlex.join(["scorecard", "release", *words, "--study", study, "--ledger", str(book.path)])


def fold(commands: Iterable[str], note: str = "") -> None:
    """`note` is Markdown, and never a user's text."""
    if distinct := list(dict.fromkeys(commands)):
        with st.expander("For your engineer", icon=":material/terminal:"):
            if note:
                st.caption(note)
            for each in distinct:
                st.code(each, language=None, wrap_lines=True)
