"""Which of two runs is the second chance."""

import pytest

from tests.asking import asked, figures
from tests.readers.test_tool_questions import judged
from tests.results import inspect_log, inspect_sample, lm_eval_run, lm_eval_sample, promptfoo_export, promptfoo_row


def in_inspect(day, passes):
    samples = [inspect_sample(str(case), "C" if passed else "I") for case, passed in passes.items()]
    return {f"{9 - day}.json": inspect_log(samples, str(day))}


def in_promptfoo(day, passes):
    rows = [promptfoo_row(str(case), success=bool(passed), id=f"{day}-{case}") for case, passed in passes.items()]
    times = {"evaluationCreatedAt": f"2026-12-0{day}T10:00:00Z", "exportedAt": f"2026-12-1{9 - day}T10:00:00Z"}
    return {f"{9 - day}.json": promptfoo_export(rows, metadata=times)}


def in_lm_eval(day, passes):
    return lm_eval_run("m", [lm_eval_sample(case, passed) for case, passed in passes.items()], day)


def success(files, answer):
    return figures(judged(files, coverage="common-cases", answers={"rerun": answer}), "task_success")["m"]


each_tool = pytest.mark.parametrize("run", [in_inspect, in_promptfoo, in_lm_eval])


@each_tool
def test_a_small_run_before_the_whole_one_is_no_rerun(run):
    files = run(1, {2: 1}) | run(2, {1: 1, 2: 0})
    assert asked(judged(files)) == {}
    assert figures(judged(files, answers={"rerun": "leave-out"}), "trial_count") == {"m": 3}


@each_tool
def test_a_larger_rerun_loses_only_its_second_chances(run):
    files = run(1, {1: 1, 2: 0}) | run(2, {2: 1, 3: 1, 4: 0})
    assert asked(judged(files)) == {"rerun": ["m"]}
    assert (success(files, "leave-out"), success(files, "repeats")) == (2 / 4, 2.5 / 4)


def test_without_times_the_run_of_fewer_cases_is_the_rerun():
    files = in_promptfoo(1, {2: 1}) | in_promptfoo(2, {1: 1, 2: 0})
    files = {name: export | {"metadata": {}} for name, export in files.items()}
    assert success(files, "leave-out") == 1 / 2


def test_a_table_of_more_trials_on_fewer_cases_is_the_rerun():
    header = "candidate,case,task_success\n"
    files = {"again.csv": header + "m,y,1\nm,z,1\n" * 2, "first.csv": header + "m,x,1\nm,y,0\nm,z,0\n"}
    assert asked(judged(files, coverage="common-cases")) == {"rerun": ["m"]}
    assert success(files, "leave-out") == 0.333333
