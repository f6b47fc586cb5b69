"""What lies on the disk: whole writes, writers at once, the stored sample, and the command."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import scorecard
from scorecard.study.parsing import written_form
from scorecard.workspace.drafts import draft
from scorecard.workspace.kept_study import StudyGoneError
from scorecard.workspace.labelling.label_file import KeptLabels
from scorecard.workspace.labelling.task import with_the_labels
from scorecard.workspace.receiving import receive
from scorecard.workspace.revising.revision import Past, revised
from scorecard.workspace.state import Access, Cause
from scorecard.workspace.storage import Disk
from scorecard.workspace.versions import Author, add_on_top, open_version
from scorecard.workspace.workspace import Workspace
from tests import studies
from tests.studies import ROOT, TRIALS, plan


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path / "home"))
    return Workspace(Disk())


@pytest.fixture
def kept(workspace):
    return receive(workspace, None, studies.files(plan()), Author()).kept


def save_again(kept, base):
    with kept.changing() as state:
        add_on_top(kept, state, base, revised(base.study, written_form(base.study), Past()), Cause.EDITOR, Author())


def test_writers_at_once_each_keep_their_entry(workspace, kept):
    def enter(number):
        with workspace.study(kept.id).changing() as state:
            draft.enter(state.draft, ("candidates", str(number)), number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(enter, range(24)))
    assert sorted(kept.state.draft.entries.values()) == list(range(24))


def test_a_version_on_top_of_an_older_one_is_refused(kept):
    save_again(kept, base := open_version(kept, None, Author()))
    with pytest.raises(scorecard.ScorecardError, match="another tab"):
        save_again(kept, base)
    assert [each.name for each in kept.state.versions] == ["v1", "v2"]


@pytest.mark.parametrize("writes_that_work", [0, 1])
def test_a_disk_that_fills_up_leaves_the_study_as_it_was(kept, monkeypatch, writes_that_work):
    def fsync(_):
        if not next(room, False):
            raise OSError(errno.ENOSPC, "No space left on device")

    room, before = iter([True] * writes_that_work), {name: kept.read(name) for name in kept.shelf.sizes()}
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(scorecard.ScorecardError, match="No space left"):
        save_again(kept, open_version(kept, None, Author()))
    assert {name: kept.read(name) for name in kept.shelf.sizes()} == before


def test_a_tab_that_is_still_open_does_not_bring_a_deleted_study_back(workspace, kept):
    kept.delete()
    with pytest.raises(StudyGoneError):
        kept.record_visit("someone", Access.EDIT)
    assert list(workspace.storage.folder.iterdir()) == []


def test_no_uploaded_name_and_no_path_in_a_plan_leads_to_a_file_of_the_server(workspace, tmp_path):
    (own := tmp_path / "trials.csv").write_text(TRIALS.replace("\na,", "\nservers,"))
    waiting = receive(workspace, None, [("../../../escaped.csv", b"x")], Author()).kept
    assert [each.name for each in tmp_path.rglob("*escaped*")] == []
    assert waiting.state.waiting[0].name == "../../../escaped.csv"
    kept = receive(workspace, None, studies.files(plan(trials=[{"path": str(own)}])), Author()).kept
    assert list(open_version(kept, None, Author()).study.facts) == ["a", "b"]


def test_the_command_lists_and_deletes(workspace, kept, run):
    (damaged := workspace.storage.folder / "0123456789ab").mkdir()
    (damaged / "state.json").write_text("{")
    code, listed, _ = run("studies", "list")
    assert (code, "0123456789ab  cannot be read" in listed, kept.state.secrets[Access.EDIT] in listed) == (
        0,
        True,
        False,
    )
    (file,) = (line.strip() for line in listed.splitlines() if line.endswith(".zip"))
    assert "Choose a." in run("evaluate", file)[1]
    assert kept.token(kept.state, Access.EDIT) in run("studies", "list", "--links")[1]

    assert run("studies", "delete", kept.id, "../studies")[0] == 2
    assert len(workspace.storage.ids()) == 2
    assert run("studies", "delete", kept.id, damaged.name)[0] == 0
    assert list(workspace.storage.folder.iterdir()) == []


def test_a_study_that_was_kept_in_format_1_opens_whole(workspace):
    shutil.copytree(ROOT / "tests" / "samples" / "kept-study-1", workspace.storage.folder, dirs_exist_ok=True)
    ((kept, state),) = workspace.readable()
    winners = [scorecard.evaluate(open_version(kept, at, Author()).study).rankings["candidate"][0] for at in (1, 2)]
    assert winners == [each.chosen[0] for each in state.versions] == ["a", "b"]
    assert [workspace.linked(kept.id + secret)[1] for secret in map(state.secrets.get, Access)] == list(Access)
    assert draft.with_entries({}, state.draft) == {"metrics": {"ms": {"max": 900}}}
    assert state.meeting.sets["finance"].points == {"ok": 1.5, "ms": 3}
    assert kept.read(state.waiting[0].stored_as).startswith(b"candidate,case")
    assert [each.kept.id for each in workspace.recent("a visitor")] == [kept.id]


def test_a_study_that_was_kept_while_people_labelled_opens_whole(workspace):
    shutil.copytree(ROOT / "tests" / "samples" / "kept-study-1-labelling", workspace.storage.folder, dirs_exist_ok=True)
    ((kept, state),) = workspace.readable()
    task, saved = state.labelling, open_version(kept, None, Author()).study
    assert (task.metric, task.grades, [*task.names.values()], task.look.need) == (
        "quality",
        [0, 1],
        ["support"],
        "too_few",
    )
    labels = KeptLabels(kept, task)
    assert (len(labels.read()), int(saved.values[task.column].count())) == (3, 2)
    assert with_the_labels(saved, Past(), labels).study.values[task.column].count() == 3
