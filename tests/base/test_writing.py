"""Writing a file whole or not at all. tests/cli/test_files.py has which files a command may replace."""

import os
import signal
import subprocess
import sys

import pytest

from scorecard.base.files.writing import write_whole
from scorecard.governance.release.manifest.bundle import Bundle, write_bundle
from tests.studies import ROOT


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_rewritten_file_keeps_its_readers(tmp_path):
    others = set(os.getgroups() if os.geteuid() else [4242]) - {os.getegid()}
    group = min(others) if others else pytest.skip("this user has one group")
    (path := tmp_path / "routing.json").touch()
    path.chmod(0o640)
    os.chown(path, -1, group)
    write_whole(path, b"{}")
    assert (path.stat().st_mode & 0o777, path.stat().st_gid) == (0o640, group)


@pytest.mark.parametrize(
    "write", [lambda path: write_whole(path, b"1"), lambda path: write_bundle(path, Bundle({"a.csv": b"1"}))]
)
def test_a_write_has_its_name_only_once_it_is_whole_and_leaves_nothing_if_it_fails(tmp_path, monkeypatch, write):
    def interrupt(_):
        (partial,) = tmp_path.iterdir()
        assert partial.match(".scorecard-*.partial")
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such locks")
@pytest.mark.parametrize("write", ["write_whole(path, b'1')", "write_bundle(path, Bundle({'a.csv': b'1'}))"])
def test_the_next_write_removes_what_a_killed_one_left_and_spares_one_under_way(tmp_path, write):
    script = f"""
import os, sys
from pathlib import Path
from scorecard.governance.release.manifest.bundle import Bundle, write_bundle, write_whole
os.fsync = lambda _: print(flush=True) or input()
path = Path(sys.argv[1])
{write}
"""

    def paused(name):
        command = [sys.executable, "-c", script, tmp_path / name]
        return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    with paused("killed") as killed, paused("slow") as slow:
        assert [each.stdout.readline() for each in (killed, slow)] == [b"\n", b"\n"]
        killed.send_signal(signal.SIGKILL)
        killed.wait()
        assert len(list(tmp_path.iterdir())) == 2
        write_whole(tmp_path / "next", b"2")
        slow.communicate(b"\n")
    assert (slow.returncode, {each.name for each in tmp_path.iterdir()}) == (0, {"next", "slow"})
