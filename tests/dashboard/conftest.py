from pathlib import Path

import pytest
import streamlit as st

from scorecard import bundled
from tests.dashboard.driver import Dashboard
from tests.governance.conftest import project  # noqa: F401

LEDGER = Path(".scorecard/ledger.db")


@pytest.fixture(autouse=True)
def on_this_machine(monkeypatch):
    """AppTest gives a mock for the visitor's address, and the door would turn that away."""
    monkeypatch.setattr(type(st.context), "ip_address", None)


@pytest.fixture
def dashboard():
    return Dashboard()


@pytest.fixture
def folder(project, monkeypatch):  # noqa: F811
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(project.folder / "plan.json"))
    monkeypatch.setenv(bundled.LEDGER_VARIABLE, str(project.folder / LEDGER))
    return project
