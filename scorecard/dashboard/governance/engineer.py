"""What takes a terminal. A page says it in plain words, and folds the command away."""

import shlex
from collections.abc import Iterable

import streamlit as st

from scorecard.cli.governance.spelling import Caller
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.steps import Step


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
