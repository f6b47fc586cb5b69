"""Commands, patterns and tests, and the run as a whole."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from scorecard.governance.ledger.plan_folder import PlanFolder
from tests import studies
from tests.governance.conftest import manual, pattern, python, states

PASS, FAILS = ("pass", "passed"), python("raise SystemExit(3)")


def test_commands_run_only_on_request_and_never_from_a_zip(project):
    project.plan(python("open('ran', 'w')")).run("export", "plan.json", "-o", "study.zip")
    project.evaluate()
    assert states(project.json("check", "plan.json")) == [("unverified", "not_run")]
    assert states(project.json("check", "study.zip", "--run-commands")) == [("unverified", "cannot_run")]
    assert not Path("ran").exists()
    assert states(project.check()) == [PASS]
    assert Path("ran").exists()


def test_arguments_arrive_exactly_in_the_plans_folder(project):
    odd = ["$HOME; touch x", "*", "", "a  b", "{candidate}"]
    check = python(f"import sys, os; sys.exit(sys.argv[1:] != {odd!r} or not os.path.exists('p.json'))")
    project.plan(check | {"run": check["run"] + odd}, name="sub/p.json", trials=None)
    (row,) = project.json("check", "sub/p.json", "--run-commands")["checks"]
    assert row["evidence"] == {"command": check["run"] + odd, "exit_code": 0}


def test_what_cannot_run_is_not_covered_and_is_outside_the_pass_rate(project):
    absent = [
        {"kind": "command", "run": ["no-such-program-here"]},
        {"kind": "command", "run": ["./trials.csv"]},
        {"kind": "command", "run": ["python", "-m", "no_such_module_here"]},
        python("pass", requires=["no-such-browser"]),
        python("raise SystemExit(127)"),
    ]
    record = project.plan(python("pass"), FAILS, pattern(), *absent).check()
    assert states(record) == [PASS, ("fail", "exit_code"), PASS] + [("unverified", "cannot_run")] * 5
    assert (record["pass_rate"], [each["id"] for each in record["not_covered"]]) == (
        0.666667,
        ["c3", "c4", "c5", "c6", "c7"],
    )
    said = "Pass rate: 67% (2 passed, 1 failed). Not covered: c3, c4, c5, c6 and c7. Repeatable is not the same as"
    assert any(said in caveat for caveat in project.evaluate()["caveats"])


@pytest.mark.slow
def test_a_timeout_fails_and_ends_what_the_command_started(project):
    os.mkfifo("alive")
    alive = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
    code = "import os, time; pipe = os.open('alive', os.O_WRONLY); os.fork(); os.write(pipe, b'x')"
    check = python(f"{code}; time.sleep(20); os.write(pipe, b'!')", timeout=2)
    assert states(project.plan(check).check()) == [("fail", "timeout")]
    os.set_blocking(alive, True)
    with os.fdopen(alive, "rb") as pipe:
        assert pipe.read() == b"xx"  # it ends only once both have let go of the pipe


def test_two_runs_give_the_same_report_whatever_the_commands_print(project):
    project.plan(python("import os; print(os.urandom(8).hex()); raise SystemExit(1)"), pattern(), subject="prompts")
    for shape in ("table", "json"):
        first, second = (project.run("check", "plan.json", "--run-commands", "--format", shape)[:2] for _ in range(2))
        assert first == second
    assert len({project.json("ledger", "show", number)["outputs"][0]["text"] for number in (1, 2)}) == 2


def test_failures_come_in_the_order_to_fix_them(project):
    record = project.plan(FAILS | {"needs": "c2"}, python("pass", needs="c0"), FAILS | {"needs": "c3"}, FAILS).check()
    assert [each["id"] for each in record["failures"]] == ["c3", "c2", "c0"]
    assert states(record)[-1] == ("unverified", "needs")


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("open('prompts/a.txt', 'a').write('x')", ["prompts/a.txt"]),
        ("import os; os.rename('prompts/a.txt', 'prompts/c.md')", ["prompts/a.txt", "prompts/c.md"]),
        ("open('.gitignore', 'a').write('a.txt')", ["prompts/a.txt"]),
        ("import os; os.utime('prompts/a.txt'); open('prompts/debug.log', 'w'); open('prompts/cover.xml', 'w')", []),
        ("import os; os.mkdir('prompts/__pycache__'); open('prompts/__pycache__/a.pyc', 'w')", []),
    ],
)
def test_a_run_that_changes_the_subject_is_void(project, code, changed):
    project.write({".gitignore": "*.log\n"}).plan(python(code, reports="prompts/cover.xml"), subject="prompts/**")
    record = project.check()
    assert (record["changed_by_run"], record["void"], record["passed"]) == (changed, bool(changed), not changed)
    assert states(record) == [("unverified", "void") if changed else PASS]


def test_the_ledger_is_no_part_of_the_subject(project):
    project.plan(pattern(), subject="**")
    assert project.json("check", "plan.json", "--ledger", "own.db")["passed"]
    assert project.json("evaluate", "plan.json", "--ledger", "own.db")["checklist"]["passed"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
def test_ignored_files_are_those_that_git_ignores(project):
    names = "a.log keep.log top.txt build/x sub/top.txt sub/a.log sub/b.tmp sub/deep/build/y sub/deep/c.tmp mine #odd"
    ignores = {
        ".gitignore": "\ufeff*.log\r\n!keep.log\n/top.txt\nbuild/\n!build/x\n\\#odd\n!\n",
        "sub/.gitignore": "!a.log\n/*.tmp\n",
    }
    subprocess.run(["git", "init", "-q"], check=True)
    project.write(dict.fromkeys(names.split(), "") | ignores | {".git/info/exclude": "mine\n"})
    listing = ["git", "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard"]
    kept = sorted(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split())
    assert PlanFolder(project.folder, Path("l.db")).matching(["**"]) == kept
    assert PlanFolder(project.folder / "sub", Path("l.db")).matching(["../*.log", "*.t*"]) == ["../keep.log", "top.txt"]


def test_links_are_followed_but_not_in_circles(project):
    Path("prompts/self").symlink_to(".")
    Path("prompts/broken").symlink_to("nowhere")
    Path("linked").symlink_to("prompts")
    assert PlanFolder(project.folder, Path("l.db")).matching(["lin*/**"]) == ["linked/a.txt", "linked/b.txt"]


@pytest.mark.parametrize(
    ("check", "state", "evidence"),
    [
        (pattern(), PASS, {"matches": ["prompts/a.txt:2", "prompts/b.txt:1"]}),
        (pattern(must_match="^Be"), ("fail", "no_match"), {"lacking": ["prompts/b.txt"]}),
        (pattern(must_not_match=r"JSON\.$"), ("fail", "forbidden_match"), {"matches": ["prompts/a.txt:2"]}),
        (pattern(must_not_match="secret"), PASS, {"searched": ["prompts/a.txt", "prompts/b.txt"]}),
        (pattern(must_not_match="secret", files="prompt/*"), ("unverified", "no_files"), {"searched": []}),
        (pattern(files=["prompts/*", "*.md"]), ("unverified", "no_files"), {}),
    ],
)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_patterns(project, check, state, evidence, encoding, line_end):
    project.write({"prompts/a.txt": f"Be brief.{line_end}Answer in JSON.{line_end}".encode(encoding)})
    record = project.plan(check).check()
    assert states(record) == [state]
    assert evidence.items() <= record["checks"][0]["evidence"].items()


def test_a_forbidden_text_is_found_in_ignored_and_binary_files_and_never_shown(project):
    project.write({".gitignore": "*.txt", "prompts/c.txt": b"\xff\0\nkey-123"}).plan(pattern(must_not_match=r"key-\d+"))
    out = project.run("check", "plan.json")[1]
    assert ("prompts/c.txt:2" in out, "key-123" in out) == (True, False)


CASE, SKIPPED = '<testcase classname="t" name="a"/>', '<testcase classname="t" name="b[1]"><skipped/></testcase>'


@pytest.mark.parametrize(
    ("report", "then", "more", "code"),
    [
        (f"<testsuites><testsuite>{CASE}</testsuite></testsuites>", "", {}, "passed"),
        ('<testsuite tests="12" failures="0"/>', "", {}, "zero_tests"),
        (f'<testsuite failures="0">{CASE}<testcase name="c"><error/></testcase></testsuite>', "", {}, "tests_failed"),
        (f'<testsuite errors="10">{CASE}</testsuite>', "", {}, "tests_failed"),
        (f'<testsuite>{CASE}<testcase status="notrun"/></testsuite>', "", {}, "unexpected_skips"),
        (f"<testsuite>{CASE}{SKIPPED}</testsuite>", "", {"allowed_skips": "b[1]"}, "passed"),
        (f"<testsuite>{SKIPPED}</testsuite>", "", {"allowed_skips": "t.*"}, "zero_tests"),
        (f"<testsuite>{CASE}</testsuite>", "raise SystemExit(2)", {}, "exit_code"),
        (f'<testsuite timestamp="2020-01-01T10:00:00">{CASE}</testsuite>', "", {}, "cached_report"),
        (f"<testsuite>{CASE}</testsuite>", "print('ok  \\tbot/router\\t(cached)')", {}, "cached_report"),
        (f"<testsuite>{CASE}</testsuite>", "os.utime('out.xml', (1e9, 1e9))", {}, "stale_report"),
        (f"<testsuite>{CASE}</testsuite>", "os.remove('out.xml')", {}, "no_report"),
        (f"<testsuite>{CASE}", "", {}, "unreadable_report"),
        (f'<!DOCTYPE a [<!ENTITY b "c">]><testsuite>{CASE}</testsuite>', "", {}, "unreadable_report"),
    ],
)
def test_tests_pass_only_on_cases_of_this_run(project, report, then, more, code):
    writes = python(f"import os, pathlib; pathlib.Path('out.xml').write_text({report!r}); {then}")
    record = project.plan(writes | {"kind": "tests", "junit": "out.xml"} | more).check()
    assert states(record) == [("pass" if code == "passed" else "fail", code)]


def test_a_check_for_each_candidate_is_its_gate_until_the_subject_changes(project):
    project.write({"cards/a.md": "closed", "cards/b.md": "open"})
    project.plan(pattern(files="cards/{candidate}.md", must_match="open", each_candidate=True))
    assert [each["gate_failures"] for each in project.evaluate()["ineligible"]] == [["check_c0_unverified"]] * 2
    assert project.check()["passed"]
    record = project.evaluate()
    assert (record["ineligible"][0]["gate_failures"], record["sensitivity"][0]["winners"]) == (
        ["check_c0_failed"],
        ["b"],
    )
    assert project.write({"cards/b.md": "closed now"}).evaluate()["eligible"] == []


def test_a_candidates_name_stays_text_in_a_command(project):
    names = ["--version", "../up", "x'); open('ran', 'w'); ('", "maker/model:v1"]
    project.write({"trials.csv": studies.table(**{name: {"ok": [1], "ms": [1]} for name in names})})
    alone = python("pass", each_candidate=True)
    project.plan(python("print('{candidate}')", each_candidate=True), alone | {"run": [*alone["run"], "{candidate}"]})
    ran = [(row["id"], row["candidate"]) for row in project.check()["checks"] if row["code"] != "unfit_name"]
    assert (ran, Path("ran").exists()) == ([("c0", names[3]), ("c1", names[3]), ("c1", names[2])], False)


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ([{"kind": "command", "run": "mypy src"}], "as a list: no shell reads it"),
        ([{"kind": "command", "run": ["{candidate}"]}], "cannot choose the program"),
        ([{"kind": "tests", "run": ["pytest"]}], "a tests check needs junit"),
        ([{"kind": "judge", "ask": "Polite?"}], "a judge check needs anchors"),
        ([manual(run=["true"])], "a manual check has no run"),
        ([{"kind": "comand"}], 'Did you mean "command"?'),
        ([pattern(must_match="(")], "checks[0].must_match: this is no regular expression"),
        ([pattern(must_match="a", must_not_match="b")], "either must_match or must_not_match"),
        ([manual(id="x"), manual(id="X")], "already the id of another check"),
        ([manual(needs="c2")], 'there is no check "c2"'),
        ([manual(needs="c1"), manual(needs="c0")], '"c0" needs "c1" needs "c0"'),
        ([manual(needs="c1"), manual(each_candidate=True)], "a study-wide check cannot need it"),
    ],
)
def test_a_wrong_check_is_refused(project, checks, message):
    assert message in project.plan(*checks).refused("check", "plan.json")


@pytest.mark.slow
def test_real_pytest_that_only_sets_up_or_leaves_early_has_not_passed(project):
    source = (
        "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('no key', returncode=0)\ndef test_c(): assert 0"
    )
    check = {"kind": "tests", "run": ["python", "-m", "pytest", "--junitxml=out.xml"], "junit": "out.xml"}
    project.write({"test_it.py": source, "pytest.ini": "[pytest]"}).plan(check)
    assert states(project.check()) == [("fail", "broke_off")]
    assert states(project.write({"pytest.ini": "[pytest]\naddopts = --setup-plan"}).check()) == [("fail", "zero_tests")]


def test_a_candidates_report_takes_no_other_file_out_of_the_subject(project):
    check = python("open('prompts/{candidate}.txt', 'w')", each_candidate=True, reports="prompts/{candidate}.txt")
    record = project.write({"prompts/main.txt": ""}).plan(check, subject="prompts").check()
    assert (list(record["subject"]), record["void"]) == (["prompts/main.txt"], False)


def test_a_commands_result_lapses_with_any_change_of_the_trial_files(project):
    project.plan(python("pass")).check()
    project.write({"trials.csv": studies.TRIALS.replace("\n", ",rude\n")})
    assert states(project.evaluate()["checklist"]) == [("unverified", "lapsed")]
