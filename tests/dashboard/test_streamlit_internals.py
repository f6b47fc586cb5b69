"""Each private name of Streamlit's that the dashboard uses is still there. test_privacy.py has what they achieve."""

import ast
import asyncio
from types import SimpleNamespace

import pytest
from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from scorecard.dashboard import streamlit_internals
from tests.studies import ROOT

# Streamlit documents these two types, but gives them no shorter name.
PUBLIC = {"streamlit.navigation.page", "streamlit.delta_generator"}


def test_no_other_module_reaches_into_streamlit():
    def reaches_in(node):
        if isinstance(node, ast.ImportFrom):
            return node.module.partition(".")[0] == "streamlit" and node.module not in PUBLIC
        if isinstance(node, ast.Import):
            return any(each.name.startswith("streamlit.") for each in node.names)
        is_of_st = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "st"
        return is_of_st and (node.attr.startswith("_") or node.attr == "runtime")

    paths = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("scorecard/dashboard/**/*.py")]
    found = [path.name for path in paths if any(map(reaches_in, ast.walk(ast.parse(path.read_bytes()))))]
    assert found == ["streamlit_internals.py"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Streamlit's own runtime, which listens nowhere."""
    (script := tmp_path / "page.py").touch()
    monkeypatch.setattr(runtime.Runtime, "_instance", None)
    storage, uploads = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
    return runtime.Runtime(runtime.RuntimeConfig(str(script), storage, uploads))


def with_tabs(server, cookies, act):
    async def run():
        await server.start()
        tabs = [SimpleNamespace(client_context=SimpleNamespace(cookies=each)) for each in cookies]
        try:
            act([server.connect_session(tab, {}) for tab in tabs])
        finally:
            server.stop()
            await server.stopped

    asyncio.run(run())


def test_only_the_tabs_with_those_cookies_run_again(server, monkeypatch):
    reruns = []
    monkeypatch.setattr(AppSession, "request_rerun", lambda session, state: reruns.append(session.id))

    def act(ids):
        streamlit_internals.rerun_tabs(lambda cookies: cookies["who"] == "b")
        assert reruns == [ids[1]]

    with_tabs(server, [{"who": "a"}, {"who": "b"}], act)


def test_a_session_is_forgotten_once_it_has_expired_and_no_sooner(server):
    def act(ids):
        sessions = streamlit_internals.end_expired({})
        for name in ids:
            sessions[name].session_state["study"] = "secret"
            server.disconnect_session(name)
        server._session_mgr._session_storage.delete(ids[0])  # as its cache does after two minutes
        assert list(streamlit_internals.end_expired(sessions)) == [ids[1]]
        assert ["study" in sessions[name].session_state for name in ids] == [False, True]

    with_tabs(server, [{}, {}], act)
