from pathlib import Path

import pytest
import streamlit as st
from streamlit import config
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.elements.lib.mutable_tab_container import TabContainer
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import local_script_runner

from scorecard.base import bundled
from scorecard.dashboard.kept import downloads
from scorecard.workspace.state import Access
from scorecard.workspace.workspace import served
from tests.dashboard.driver import Dashboard
from tests.governance.conftest import project  # noqa: F401

LEDGER = Path(".scorecard/ledger.db")


def _wait_for(runner, timeout, poll=local_script_runner.require_widgets_deltas):
    """AppTest would interrupt the page a thousand times a second to ask whether it has finished."""
    runner._script_thread.join(timeout)
    if not runner.script_stopped():
        poll(runner, 0)  # which stops the page and fails the test


@pytest.fixture(autouse=True, scope="package")
def without_repeated_setup():
    """AppTest would scan every installed package for components, and compile each page on each run."""
    scripts = ScriptCache()
    config.set_option("client.showErrorDetails", "full")  # for the message of a failed test
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
        patch.setattr(local_script_runner, "ScriptCache", lambda: scripts)
        patch.setattr(local_script_runner, "require_widgets_deltas", _wait_for)
        yield


@pytest.fixture(autouse=True)
def on_this_machine(monkeypatch):
    """AppTest gives mocks for the visitor's address and cookies, and those would be denied access."""
    monkeypatch.setattr(type(st.context), "ip_address", None)
    monkeypatch.setattr(type(st.context), "cookies", {})
    config.set_option("server.address", "127.0.0.1")  # as .streamlit/ does, unless a test has left that folder


@pytest.fixture(autouse=True)
def with_every_tab_open(monkeypatch):
    """So that a tour of the pages sees all that they can show."""
    monkeypatch.setattr(TabContainer, "open", TabContainer.open.getter(lambda _: True))


@pytest.fixture(autouse=True)
def without_a_browser_to_wait_for(monkeypatch):
    """AppTest clicks a download's button, and never asks for its file."""
    monkeypatch.setattr(downloads, "SECONDS_FOR_A_REQUEST", 0)


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SCORECARD_HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


@pytest.fixture
def dashboard():
    """On its first screen."""
    return Dashboard()


@pytest.fixture
def example():
    kept = served().create(example="five-candidates")
    return Dashboard(study=kept.token(kept.state, Access.EDIT))


@pytest.fixture
def folder(project, monkeypatch):  # noqa: F811
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(project.folder / "plan.json"))
    monkeypatch.setenv(bundled.LEDGER_VARIABLE, str(project.folder / LEDGER))
    return project
