import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.governance.ledger import store as storage
from scorecard.governance.ledger.chain import follow, sealed
from scorecard.governance.ledger.events import UnknownEvent
from scorecard.governance.ledger.store import Ledger
from tests import studies
from tests.governance.conftest import python

DEFAULT = Path(".scorecard/ledger.db")
OPENING = """\
import os, pathlib, sys
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.events import UnknownEvent
ledger = Ledger(pathlib.Path(sys.argv[1]))
note = lambda tx, **data: tx.append(UnknownEvent(**tx.header('s'), kind='note', **data))
"""


def start(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def at_once(code, *arguments):
    """Eight processes that each print a line when they are ready, and go on together."""
    writers = [start(code, *arguments, number) for number in range(8)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write("go\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
    return sorted(writer.returncode for writer in writers)


@pytest.fixture
def five(project):
    for number in range(5):
        with Ledger(DEFAULT).writing() as tx:
            tx.append(UnknownEvent(**tx.header("s"), kind="note", file=tx.keep(b"file %d" % number), n=number))
    return project


def tamper(*statements):
    with closing(sqlite3.connect(DEFAULT)) as connection, connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        connection.create_function("sha", 1, lambda text: hashlib.sha256(text.encode()).hexdigest())
        for statement in statements:
            connection.execute(statement)


def test_an_event_has_the_documented_bytes(tmp_path):
    noon = datetime(2026, 12, 1, 13, 0, tzinfo=timezone(timedelta(hours=1)))
    with Ledger(tmp_path / "l.db", lambda: "zoë", lambda: noon).writing() as tx:
        event = tx.append(UnknownEvent(**tx.header("s"), kind="note", b=1, a=None))
    written = rb'{"actor":"zo\u00eb","at":"2026-12-01T12:00:00Z","data":{"a":null,"b":1},"kept":[],"kind":"note",'
    assert event.digest == hashlib.sha256(written + b'"number":1,"previous":null,"schema":1,"study":"s"}').hexdigest()


def test_the_export_can_be_checked_with_a_hash_function_alone(five):
    previous = None
    for line in (lines := five.run("ledger", "export")[1].splitlines()):
        assert json.loads(line)["previous"] == previous
        previous = hashlib.sha256(line.encode()).hexdigest()
    assert (len(lines), previous) == (5, five.json("ledger", "verify")["head"])


@pytest.mark.parametrize("statement", ["UPDATE events SET digest = ''", "DELETE FROM events", "DELETE FROM files"])
def test_it_is_append_only(five, statement):
    with closing(sqlite3.connect(DEFAULT)) as connection, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        connection.execute(statement)


ALTER = "UPDATE events SET record = replace(record, 'tester', 'nobody') WHERE number = {}"
SWAP = [f"UPDATE events SET number = {new} WHERE number = {old}" for old, new in ((2, 9), (4, 2), (9, 4))]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ([ALTER.format(3), ALTER.format(5)], (3, "altered")),
        ([ALTER.format(3), "UPDATE events SET digest = sha(record)"], (3, "altered")),
        ([ALTER.format(3), ALTER.format(4), "UPDATE events SET digest = sha(record)"], (3, "altered")),
        ([ALTER.format("number"), "UPDATE events SET digest = sha(record)"], (1, "altered")),
        (["DROP TABLE events"], (None, "damaged")),
        (["UPDATE events SET record = x'ff00' WHERE number = 2"], (2, "altered")),
        (["UPDATE events SET record = '[]', digest = sha('[]') WHERE number = 5"], (5, "altered")),
        (["DELETE FROM events WHERE number = 1"], (1, "removed")),
        (
            ["DELETE FROM events WHERE number = 3", "UPDATE events SET number = number - 1 WHERE number > 3"],
            (3, "removed"),
        ),
        (SWAP, (2, "reordered")),
        ([f"DELETE FROM files WHERE digest = '{hashlib.sha256(b'file 3').hexdigest()}'"], (4, "altered_file")),
        (["UPDATE files SET data = (SELECT max(data) FROM files WHERE digest != sha('file 0'))"], (1, "altered_file")),
    ],
)
def test_verify_names_the_first_break(five, statements, expected):
    tamper(*statements)
    code, out, _ = five.run("ledger", "verify")
    problem = five.json("ledger", "verify")["problem"]
    assert (code, problem["event"], problem["code"]) == (1, *expected)
    assert (f"Event {expected[0]} was" if expected[0] else "No event can be read") in out


@given(st.permutations(range(6)), st.sets(st.integers(0, 5)))
def test_any_shuffle_or_gap_breaks_where_it_begins(order, removed):
    rows = []
    for number in range(1, 7):
        fields = {"at": "", "actor": "", "kind": "", "study": "", "data": {}, "kept": []}
        rows.append(sealed(number=number, previous=rows[-1].digest if rows else None, **fields))
    left = [at for at in order if at not in removed]
    broken = follow([rows[at]._replace(number=place) for place, at in enumerate(left, start=1)])[1]
    first = next((place for place, at in enumerate(left) if at != place), None)
    expected = None if first is None else (first + 1, "removed" if first in removed else "reordered")
    assert (broken and (broken.event, broken.code)) == expected


def test_a_cut_tail_shows_only_against_a_head(five):
    digests = [event["digest"] for event in five.json("ledger", "show")["events"]]
    tamper("DELETE FROM events WHERE number > 3")
    assert five.json("ledger", "verify")["valid"]
    assert five.json("ledger", "verify", "--head", digests[1].upper())["valid"]
    assert five.json("ledger", "verify", "--head", digests[4])["problem"]["code"] == "cut"
    assert "64 characters" in five.refused("ledger", "verify", "--head", digests[4][:12])


@pytest.mark.parametrize("command", ["evaluate plan.json", "check plan.json", "freeze plan.json", "ledger export"])
def test_nothing_builds_on_a_broken_chain(five, command):
    tamper(ALTER.format(2))
    assert "Event 2 was altered" in five.refused(*command.split())


@pytest.mark.slow
def test_eight_processes_at_once_lose_nothing(project):
    code = OPENING + (
        "print(flush=True); input()\nfor n in range(15):\n    with ledger.writing() as tx:\n"
        "        note(tx, id=f'{sys.argv[2]}/{n}', file=tx.keep(b'%d' % n))"
    )
    assert at_once(code, DEFAULT) == [0] * 8
    written = [event["data"]["id"] for event in project.json("ledger", "show")["events"]]
    assert sorted(written) == sorted(f"{writer}/{n}" for writer in range(8) for n in range(15))
    assert project.json("ledger", "verify")["valid"]


@pytest.mark.slow
def test_of_eight_rival_freezes_of_one_version_one_wins(project):
    for number in range(8):
        project.plan(name=f"{number}.json", requirements={"min_trials_per_case": number + 1})
    code = (
        "import sys, scorecard.governance.checklist.actions, scorecard.governance.checklist.report\n"
        "from scorecard.cli.main import main\n"
        "print(flush=True); input()\nsys.argv[1:] = ['freeze', sys.argv[1] + '.json']\nmain()"
    )
    assert at_once(code) == [0] + [2] * 7
    assert project.json("ledger", "verify")["events"] == 1


@pytest.mark.slow
def test_a_process_killed_mid_write_leaves_it_valid(five):
    head, size = five.json("ledger", "verify")["head"], DEFAULT.stat().st_size
    code = OPENING + (
        "with ledger.writing() as tx:\n    note(tx, file=tx.keep(os.urandom(8_000_000)))\n"
        "    print(flush=True); input()"
    )
    with start(code, DEFAULT) as writer:
        writer.stdout.readline()
        assert DEFAULT.stat().st_size > size + 1_000_000  # part of it is in the file already
        writer.kill()
    assert five.json("ledger", "verify") == {"valid": True, "events": 5, "head": head, "problem": None}
    five.freeze()
    assert five.json("ledger", "verify", "--head", head)["events"] == 6


def test_a_file_is_kept_once_and_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_PART", 4)
    with Ledger(tmp_path / "l.db").writing() as tx:
        digests = [tx.keep(data) for data in (b"0123456789", b"", b"0123456789")]
        assert [tx.file(digest) for digest in digests] == [b"0123456789", b"", b"0123456789"]


def test_an_old_result_is_worked_out_again_from_the_ledger_alone(project):
    project.write({".runs/t.csv": studies.TRIALS}).plan(
        python("print('\\x1b[31mhello\\x07')"), trials=[{"path": ".runs/*.csv"}]
    )
    project.check()
    project.write({".runs/t.csv": "gone"}).plan()
    out = project.run("ledger", "show", 1)[1]
    assert "the result is the recorded one: a wins" in out
    assert "What c0 printed\n\n    hello\\x07\n" in out


def test_what_an_event_keeps_comes_out_byte_for_byte(project):
    project.freeze()
    project.check()
    assert (
        project.run("ledger", "export", 1, "-o", "frozen.json")[0]
        == project.run("ledger", "export", 2, "-o", "s.zip")[0]
        == 0
    )
    assert Path("frozen.json").read_bytes() == Path("plan.json").read_bytes()
    assert project.json("evaluate", "s.zip") == project.evaluate()
    assert "one of the files that the command reads" in project.refused("ledger", "export", "-o", DEFAULT)


def test_the_flag_outranks_the_variable_which_outranks_the_default(project, monkeypatch):
    monkeypatch.setenv("SCORECARD_LEDGER", "by variable?.db")
    project.freeze()
    project.freeze("--ledger", "deep/by#flag.db")
    assert sorted(path.name for path in Path().rglob("*.db")) == ["by variable?.db", "by#flag.db"]


def test_evaluating_needs_no_ledger_and_makes_none(project):
    plain = project.evaluate()
    assert not DEFAULT.parent.exists()
    project.plan(name="other.json", task="Another study").json("freeze", "other.json")
    assert project.evaluate() == plain
    assert "there is no ledger here" in project.refused("evaluate", "plan.json", "--ledger", "typo.db")


def test_what_is_no_ledger_is_refused_and_left_alone(five):
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    tamper("PRAGMA user_version = 2")
    causes = {
        "trials.csv": "not a Scorecard ledger",
        "other.db": "not a Scorecard ledger",
        DEFAULT: "Upgrade Scorecard",
    }
    for name, cause in causes.items():
        before = Path(name).read_bytes()
        assert cause in five.refused("freeze", "plan.json", "--ledger", name)
        assert Path(name).read_bytes() == before
    assert "this is a folder" in five.refused("check", "plan.json", "--ledger", "prompts")
    assert "cannot be used" in five.refused("check", "plan.json", "--ledger", "trials.csv/l.db")


def test_a_key_of_a_later_release_is_no_alteration(five):
    tamper(
        "UPDATE events SET record = json_set(record, '$.more', 1) WHERE number = 5",
        "UPDATE events SET digest = sha(record)",
    )
    assert five.json("ledger", "verify")["valid"]


def test_a_ledger_that_is_named_and_absent_is_pointed_out(project, monkeypatch):
    project.freeze()
    monkeypatch.chdir("prompts")
    monkeypatch.setenv("SCORECARD_LEDGER", "typo.db")
    assert "No ledger is read." in project.run("evaluate", "../plan.json")[2]


def test_a_ledger_of_schema_1_opens_whole(project):
    shutil.copytree(studies.ROOT / "tests" / "samples" / "ledger-1", "old")
    ledger = ("--ledger", "old/ledger.db")
    assert project.json("ledger", "verify", *ledger)["events"] == 8
    record = project.json("evaluate", "old/plan.yaml", *ledger)
    assert [(row["id"], row["candidate"], row["status"]) for row in record["checklist"]["checks"]] == [
        ("lint", None, "pass"),
        ("json-only", None, "pass"),
        ("tone", "a", "fail"),
        ("tone", "b", "pass"),
        ("privacy", None, "pass"),
    ]
    freeze = record["checklist"]["freeze"]
    assert (freeze["state"], [step["kind"] for step in freeze["history"]]) == ("frozen", ["first", "weights", "change"])
    # b: half of 100% success, and half of the 40% of its limit that 600 ms leaves
    assert project.json("diff", 7, 8, *ledger)["b"]["result"]["scores"] == {"b": 0.7}
    # a, which was out already, timed out without a duration, so its mean is now unverified as well.
    assert not project.json("ledger", "show", 7, *ledger)["as_recorded"]
    failures = project.json("diff", 7, 8, *ledger)["a"]["result"]["gate_failures"]
    assert failures == {"a": ["check_tone_failed", "ok_below_minimum", "ms_unverified"]}
