"""Tests that vanish, todos, files without tests, and several reports."""

import pytest

from tests.governance.conftest import python, states
from tests.studies import SHARED, needs_shared

PASSED, VANISHED = [("pass", "passed")], [("fail", "tests_vanished")]
COPY = "import glob; [open(f[:-3] + 'xml', 'wb').write(open(f, 'rb').read()) for f in glob.glob('out/*.txt')]"
TEST_FILES = {
    "tests/test_a.py": "def test_one():\n    pass\n\n\nasync def test_two():\n    pass\n",
    "tests/b.test.js": "it('refuses a refund', () => {})\n",
}


def suite(*names, failing=()):
    cases = (f'<testcase classname="t" name="{name}">{"<failure/>" * (name in failing)}</testcase>' for name in names)
    return f"<testsuite>{''.join(cases)}</testsuite>"


def planned(project, junit="out/*.xml", plan=(), **more):
    return project.plan(python(COPY) | {"kind": "tests", "junit": junit} | more, **dict(plan))


def reported(project, report, **others):
    return project.write({f"out/{name}.txt": text for name, text in ({"a": report} | others).items()}).check()


def test_a_test_that_was_reported_since_the_freeze_must_stay_until_a_new_version(project):
    planned(project).freeze()
    assert states(reported(project, suite("a", "b", failing="b"))) == [("fail", "tests_failed")]
    for _ in range(2):  # a second run does not forget it
        record = reported(project, suite("a", "c"))
        assert (states(record), record["checks"][0]["evidence"]["vanished_tests"]) == (VANISHED, ["t.b"])
    frozen = project.freeze("--new-version", "v2", "--reason", "It tested a feature that is gone.")
    assert frozen["history"][-1]["changes"] == [{"rule": "checks.c0.tests", "before": ["t.b"], "after": None}]
    assert states(project.check()) == PASSED


def test_one_of_two_tests_of_the_same_name_is_missed(project):
    planned(project).freeze()
    assert [states(reported(project, each)) for each in (suite("a", "a"), suite("a"))] == [PASSED, VANISHED]


def test_adding_the_weights_drops_no_test(project):
    planned(project, plan={"weights": None}).freeze()
    reported(project, suite("a", "b"))
    planned(project).freeze()
    assert states(reported(project, suite("a"))) == VANISHED


def test_without_a_freeze_tests_may_come_and_go(project):
    assert [states(reported(planned(project), each)) for each in (suite("a", "b"), suite("a"))] == [PASSED] * 2


@pytest.mark.parametrize(
    ("name", "text", "gone"),
    [
        ("tests/test_a.py", None, "tests/test_a.py"),
        ("tests/test_a.py", "def test_one():\n    pass\n", "tests/test_a.py::test_two"),
        ("tests/b.test.js", "it.todo('refuses a refund')\n", "tests/b.test.js::refuses a refund"),
    ],
)
def test_a_test_that_goes_before_the_first_run_is_missed(project, name, text, gone):
    planned(project.write(TEST_FILES)).freeze()
    project.write({name: text}) if text else (project.folder / name).unlink()
    record = reported(project, suite("a"))
    assert (states(record), record["checks"][0]["evidence"]["vanished_tests"]) == (VANISHED, [gone])


def test_only_the_tests_that_the_command_names_are_held(project):
    project.write(TEST_FILES | {"unit/test_c.py": "def test_c():\n    pass\n"})
    planned(project, run=[*python(COPY)["run"], "unit"]).freeze()
    (project.folder / "tests/test_a.py").unlink()
    assert states(reported(project, suite("c"))) == PASSED


def test_a_file_that_could_not_be_loaded_is_no_test_to_miss(project):
    planned(project).freeze()
    reported(project, '<testsuite><testcase classname="" name="tests.test_a"><error/></testcase></testsuite>')
    assert states(reported(project, suite("a"))) == PASSED


@needs_shared
@pytest.mark.parametrize(
    ("name", "code", "counts"),
    [("jest-one-test-two-todos", "unexpected_skips", (1, 2)), ("node-file-without-tests", "zero_tests", (0, 0))],
)
def test_real_reports_that_count_as_more_than_they_are(project, name, code, counts):
    report = (SHARED / f"traps/governance/junit/{name}.xml").read_text(encoding="utf-8")
    (row,) = reported(planned(project), report.replace("timestamp=", "then="))["checks"]
    assert (row["code"], (row["evidence"]["passed"], row["evidence"]["skipped"])) == (code, counts)


QUICK = '<testcase name="a" time="0"/><testcase name="b" time="0"/>'
EMPTY_FILE = '<testcase classname="test" name="test/a.test.mjs"/><testcase classname="test" name="reads a.js"/>'


@pytest.mark.parametrize(
    ("cases", "total", "allowed", "code"),
    [
        (QUICK, 2, [], "passed"),
        (QUICK, 1, [], "unexpected_skips"),
        (QUICK, 1, ["a"], "unexpected_skips"),  # it may as well be b
        (QUICK, 1, ["refunds.todo"], "passed"),
        (EMPTY_FILE, 2, [], "zero_tests"),
        (EMPTY_FILE, 2, ["test/a.test.mjs"], "passed"),
    ],
)
def test_todos_and_empty_files_pass_only_as_allowed_skips(project, cases, total, allowed, code):
    planned(project, **({"allowed_skips": allowed} if allowed else {}))
    (row,) = reported(project, f'<testsuite name="refunds" tests="{total}">{cases}</testsuite>')["checks"]
    assert row["code"] == code


def test_every_report_under_a_glob_counts_and_must_be_of_this_run(project):
    assert reported(planned(project), suite("a"), b=suite("b", "c"))["checks"][0]["evidence"]["passed"] == 3
    assert states(reported(project, suite("a"), b=suite("b", failing="b"))) == [("fail", "tests_failed")]
    (project.folder / "out/b.txt").unlink()
    assert states(project.check()) == [("fail", "stale_report")]


def test_one_of_two_methods_of_the_same_name_is_missed_and_an_installed_test_is_not(project):
    method = "class Test{}:\n    def test_y(self):\n        pass\n"
    installed = "env/lib/site-packages/x/test_x.py"
    project.write({"test_a.py": method.format("A") + method.format("B"), installed: method.format("C")})
    planned(project).freeze()
    (project.folder / installed).unlink()
    assert states(reported(project.write({"test_a.py": method.format("A") + method.format("D")}), suite("a"))) == PASSED
    assert states(project.write({"test_a.py": method.format("A")}).check()) == VANISHED


def test_the_tests_of_a_module_that_may_be_skipped_have_not_vanished(project):
    planned(project, allowed_skips="t").freeze()
    reported(project, suite("a"))
    skipped = '<testsuite><testcase classname="" name="t"><skipped/></testcase><testcase name="b"/></testsuite>'
    assert states(reported(project, skipped)) == PASSED
