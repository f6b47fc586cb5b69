"""What becomes of dropped files: a study of their own as soon as a plan among them loads, and until then they wait."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from scorecard.study.study import Study
from scorecard.workspace import waiting
from scorecard.workspace.drafts.draft import has_entries
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.revising.revision import Revision
from scorecard.workspace.state import Cause, Draft
from scorecard.workspace.versions import Author, add_version
from scorecard.workspace.waiting import Tray, Upload
from scorecard.workspace.workspace import Found, Workspace


class Received(NamedTuple):
    kept: KeptStudy  # where the study is kept, or where the files wait
    study: Study | None = None
    names: Sequence[str] = ()  # of the files that it was loaded with


def receive(workspace: Workspace, into: KeptStudy | None, arrived: Sequence[Upload], author: Author) -> Received:
    """With no files, it tries those that wait. If it is refused, nothing has changed."""
    with _changing(into) if into else workspace.creating() as (kept, state):
        tray = Tray(kept, state)
        tray.add(arrived)
        if not (loaded := state.has_a_waiting_plan and tray.take_study()):
            tray.store()
            return Received(kept)
        if state.is_new and not (state.waiting or has_entries(state.draft)):
            add_version(kept, state, Revision(loaded[0]), Cause.UPLOAD, author)
            state.draft = Draft()
            return Received(kept, *loaded)
        with workspace.creating() as new:
            add_version(*new, Revision(loaded[0]), Cause.UPLOAD, author)
        return Received(new.kept, *loaded)


def add_results(kept: KeptStudy, arrived: Sequence[Upload]) -> None:
    with kept.changing() as state:
        (tray := Tray(kept, state)).add(arrived, as_results=True)
        tray.store()


def move_to_a_new_study(workspace: Workspace, kept: KeptStudy) -> KeptStudy:
    """Its waiting files."""
    with kept.changing() as state, workspace.creating() as new:
        (tray := Tray(*new)).add([(each.name, kept.read(each.stored_as)) for each in state.waiting], as_results=True)
        tray.store()
        waiting.remove(state, state.waiting)
    return new.kept


@contextmanager
def _changing(kept: KeptStudy) -> Iterator[Found]:
    with kept.changing() as state:
        yield Found(kept, state)
