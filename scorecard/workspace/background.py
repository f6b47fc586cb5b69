"""A dashboard that runs beside a notebook, in a process of its own."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
import time
import webbrowser
from dataclasses import dataclass
from html import escape

from scorecard.base.bundled import LOOPBACK
from scorecard.base.errors import refusal
from scorecard.study.study import Study
from scorecard.workspace.revising.frame_plan import with_its_frame_as_a_file
from scorecard.workspace.revising.revision import Revision
from scorecard.workspace.state import Access, Cause
from scorecard.workspace.storage import Disk
from scorecard.workspace.versions import Author, add_version, digest_of
from scorecard.workspace.workspace import Workspace

_SECONDS_TO_START = 120
# It ends with its input, and so with the notebook's kernel, even one that is killed.
_SERVER = """\
import os, threading
from scorecard.cli.main import main
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
main()
"""


@dataclass(frozen=True, repr=False)
class Dashboard:
    """What `scorecard.ui` returns. It shows itself as a link."""

    url: str
    _port: int
    _process: "subprocess.Popen[bytes]"

    def stop(self) -> None:
        """The study stays kept."""
        if self._process.stdin:
            self._process.stdin.close()
        self._process.wait()

    def __repr__(self) -> str:
        return f"The dashboard is at {self.url}"

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank" rel="noopener">Open the dashboard</a>'


_running: list[Dashboard] = []


@atexit.register
def _stop() -> int:
    """Gives its port, or 0."""
    if not _running:
        return 0
    (earlier := _running.pop()).stop()
    return earlier._port


def start_dashboard(study: Study) -> Dashboard:
    """On the port of the one before it, so that earlier links go on working."""
    is_on_disk = study.path and study.path.is_file() and study.frame is None
    if study.on_record and study.rules.protocol.checks and not (is_on_disk and study.ledger):
        fix = "Load it from its plan's file with ledger=, and without trials= or checks=."
        raise refusal(
            "study", f"the dashboard could not see the results of its checks, and might name another winner. {fix}"
        )
    arguments, query = ([str(study.path)], "") if is_on_disk else ([], f"?study={_keep(study)}")
    arguments += ["--ledger", str(study.ledger)] if study.ledger else []
    port = _stop() or _free_port()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVER, "ui", *arguments, "--port", str(port)],
            env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that interrupting a cell does not end it
        )
        dashboard = Dashboard(f"http://{LOOPBACK[0]}:{port}/{query}", port, process)
        if not _starts(process, port):
            dashboard.stop()
            log.seek(0)
            raise refusal("The dashboard", f"it did not start. {log.read().decode(errors='replace').strip()}")
    _running.append(dashboard)
    webbrowser.open(dashboard.url)
    return dashboard


def _keep(study: Study) -> str:
    """Gives the token of its link. Running a cell again makes no second study."""
    workspace, study = Workspace(Disk()), with_its_frame_as_a_file(study)
    for kept, state in workspace.readable():
        if [(each.cause, each.digest) for each in state.versions] == [(Cause.PYTHON, digest_of(study))]:
            return kept.token(state, Access.EDIT)
    with workspace.creating() as (kept, state):
        add_version(kept, state, Revision(study), Cause.PYTHON, Author())
    return kept.token(state, Access.EDIT)


def _free_port() -> int:
    with socket.create_server((LOOPBACK[0], 0)) as probe:
        return int(probe.getsockname()[1])


def _starts(process: "subprocess.Popen[bytes]", port: int) -> bool:
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex((LOOPBACK[0], port)) == 0:
                return True
        time.sleep(0.1)
    return False
