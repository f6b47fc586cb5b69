"""What the tools record about a trial, beyond its score."""

import pytest

import scorecard
from tests.asking import asked, figures, winners
from tests.results import (
    SCORING,
    Read,
    as_bytes,
    inspect_log,
    inspect_sample,
    lm_eval_run,
    lm_eval_sample,
    model_call,
    promptfoo_export,
    promptfoo_row,
)
from tests.studies import plan, result

SUCCESS = {"task_success": {"better": "higher", "missing": "skip"}}


def judged(files, metrics=SUCCESS, **changes):
    source = {"path": [name for name in files if not name.startswith("results_")]}
    document = plan(metrics=metrics, weights={next(iter(metrics)): 1}, trials=[source], **changes)
    return result(document, {name: as_bytes(content) for name, content in files.items()})


def in_inspect(**changes):
    """Of two samples, the first is wrong and the second is right, but for those changes."""
    return {"log.json": inspect_log([inspect_sample("x", "I"), inspect_sample("y", "C", **changes)])}


def in_promptfoo(**changes):
    return {"r.json": promptfoo_export([promptfoo_row("x", success=False, score=0), promptfoo_row("y", **changes)])}


def graded(*results):
    return {"gradingResult": {"componentResults": list(results)}}


def case(**keys):
    return {"testCase": {"description": "y", "vars": {"q": "y"}, "assert": [{"type": "contains"}]} | keys}


CONTAINS, PYTHON = {"type": "contains"}, {"type": "python", "value": "retrun True"}
THREW = {"pass": False, "score": 0, "reason": "Python code execution failed: SyntaxError", "assertion": PYTHON}
BY_HAND = {"pass": True, "score": 1, "assertion": {"type": "human"}}
EDITED = {"grade": {"value": "C", "history": [{"value": "I"}, {"value": "C", "provenance": {"author": "x"}}]}}
SCORER = {"event": "span_begin", "type": "scorer", "name": "grade"}
# The files, the question, and the success after each answer.
OPEN = {
    "an operator's limit": (
        in_inspect(limit={"type": "operator", "reason": "policy"}),
        "stopped",
        {"stopped": 0, "leave-out": 0},
    ),
    "a fallback": (
        in_inspect(model_fallbacks=[{"model": "m", "fallback_model": "n"}]),
        "other_model",
        {"count": 0.5, "errors": 0},
    ),
    "an edited score": (in_inspect(scores=EDITED), "edited_scores", {"edited": 0.5, "original": 0}),
    "its own grader": (
        in_inspect(events=[model_call(), SCORING, SCORER, model_call(model="m")]),
        "self_graded",
        {"count": 0.5, "unknown": 0},
    ),
    "no assertion": (in_promptfoo(**case(**{"assert": []})), "ungraded", {"pass": 0.5, "unknown": 0}),
    "a test's own provider": (in_promptfoo(**case(provider="other")), "other_model", {"count": 0.5, "errors": 0}),
    "a thumbs up": (
        in_promptfoo(**graded({"pass": False, "score": 0, "assertion": CONTAINS}, BY_HAND)),
        "edited_scores",
        {"edited": 0.5, "original": 0},
    ),
    "its own rubric": (
        in_promptfoo(**case(**{"assert": [{"type": "llm-rubric", "provider": "m"}]})),
        "self_graded",
        {"count": 0.5, "unknown": 0},
    ),
}


@pytest.mark.parametrize(("files", "key", "successes"), OPEN.values(), ids=OPEN)
def test_a_doubtful_score_is_asked_about_and_can_be_answered_either_way(files, key, successes):
    record = judged(files)
    assert (asked(record), figures(record, "task_success")) == ({key: ["m"]}, {"m": None})
    for answer, success in successes.items():
        record = judged(files, answers={key: answer})
        assert (asked(record), figures(record, "task_success")) == ({}, {"m": success})


def test_a_stopped_sample_is_a_failure_and_a_cancelled_one_is_no_trial():
    files = OPEN["an operator's limit"][0]
    counts = [
        figures(judged(files, answers={"stopped": each}), "trial_count")["m"] for each in ("stopped", "leave-out")
    ]
    assert counts == [2, 1]


@pytest.mark.parametrize(
    "guard", [{"event": "approval", "decision": "terminate"}, {"event": "sentinel", "action": "terminate"}]
)
def test_a_sample_that_a_guard_ended_is_a_failure_whatever_its_score(guard):
    record = judged(in_inspect(limit={"type": "operator", "limit": 1}, events=[model_call(), guard, SCORING]))
    assert (figures(record, "task_success"), figures(record, "trial_count"), asked(record)) == ({"m": 0}, {"m": 2}, {})


def test_an_approvers_tokens_are_not_the_candidates():
    read = Read(in_inspect(events=[model_call(), model_call(tokens=(900, 90), origin="approval"), SCORING]))
    assert read.column("input_tokens") == [10, 10]


def test_other_limits_are_another_setup():
    logs = {
        f"{turns}.json": inspect_log([inspect_sample()], str(turns), config={"turn_limit": turns}) for turns in (2, 9)
    }
    assert sorted(Read(logs).trials) == ["m [turn_limit=2]", "m [turn_limit=9]"]


def test_a_check_that_ran_on_no_answer_is_asked_about():
    rows = [promptfoo_row("x"), promptfoo_row("y", success=False, score=0, **graded(THREW))]
    files = {"r.json": promptfoo_export(rows)}
    assert asked(judged(files)) == {"crashed_check": ["m"]}
    for answer, success in (("unknown", 1), ("failures", 0.5)):
        assert figures(judged(files, answers={"crashed_check": answer}), "task_success") == {"m": success}
    rows[0] |= graded({"pass": True, "score": 1, "assertion": PYTHON})
    assert figures(judged({"r.json": promptfoo_export(rows)}), "task_success") == {"m": 0.5}


def test_a_run_of_only_the_failures_is_asked_about():
    first = inspect_log([inspect_sample("x"), inspect_sample("y", "I")])
    files = {"1.json": first, "2.json": inspect_log([inspect_sample("y", "C")], "2")}
    assert asked(judged(files, coverage="common-cases")) == {"rerun": ["m"]}
    for answer, success in (("leave-out", 0.5), ("repeats", 0.75)):
        assert figures(judged(files, coverage="common-cases", answers={"rerun": answer}), "task_success") == {
            "m": success
        }


def test_another_version_of_the_task_is_asked_about():
    files = {
        f"{name}.json": inspect_log([inspect_sample()], str(at), model=name, task_version=at)
        for at, name in ((1, "a"), (2, "b"))
    }
    assert asked(judged(files)) == {"unlike_grading": ["a", "b"]}
    assert winners(judged(files, answers={"unlike_grading": "comparable"})) == ["a", "b"]
    assert winners(judged(files, answers={"unlike_grading": "unknown"})) == []


def stripped(prompts):
    bare = {"testCase": {"assert": [CONTAINS]}}
    rows = [promptfoo_row(testIdx=at, prompt={"label": "p", "raw": raw}, **bare) for at, raw in enumerate(prompts)]
    return {"r.json": promptfoo_export(rows)}


def test_cases_without_variables_are_told_apart_by_their_prompts_or_asked_about():
    assert figures(judged(stripped(["one?", "two?", "three?"])), "case_count") == {"m": 3}
    files = stripped(["[prompt stripped]"] * 3)
    assert asked(judged(files)) == {"unnamed_cases": ["m"]}
    counts = [figures(judged(files, answers={"unnamed_cases": each}), "case_count") for each in ("separate", "repeats")]
    assert counts == [{"m": 3}, {"m": 1}]


def in_lm_eval(metric, **scores):
    files = {}
    for day, (model, own) in enumerate(scores.items(), start=1):
        samples = [lm_eval_sample(at, metrics=[metric], **{metric: score}) for at, score in enumerate(own)]
        files |= lm_eval_run(model, samples, day, metric_list=[{"metric": metric, "higher_is_better": False}])
    return files


def test_a_score_that_is_better_when_lower_is_ranked_so():
    files = in_lm_eval("toxicity", mild=[0.1, 0.2], rude=[0.8, 0.9])
    assert winners(Read(files).evaluated().to_dict()) == ["mild"]
    upside_down = {"toxicity": {"better": "higher"}}
    assert list(asked(judged(files, upside_down))) == ["direction.toxicity"]
    assert winners(judged(files, upside_down, answers={"direction": "higher"})) == ["rude"]


def test_log_likelihoods_are_not_taken_for_perplexities():
    files = in_lm_eval("perplexity", good=[-1, -2], bad=[-7, -9])
    with pytest.raises(scorecard.ScorecardError, match="nothing to judge by"):
        Read(files).evaluated()
    metrics = {"perplexity": {"better": "lower", "scale": {"worst": 10, "best": -10}}}
    assert list(asked(judged(files, metrics))) == ["log_likelihood.perplexity"]
    for answer, expected in (("loss", {"bad": 8, "good": 1.5}), ("as-written", {"bad": -8, "good": -1.5})):
        assert figures(judged(files, metrics, answers={"log_likelihood": answer}), "perplexity") == expected


def test_the_calls_of_a_helper_model_are_asked_about_only_where_time_or_cost_is_judged():
    files = in_inspect(events=[model_call(model="m"), model_call(0.6, model="planner"), SCORING])
    metrics = SUCCESS | {"latency_ms": {"better": "lower"}}
    assert (asked(judged(files)), asked(judged(files, metrics))) == ({}, {"other_calls": ["m"]})
    for answer, mean in (("count", 400), ("leave-out", 100)):
        assert figures(judged(files, metrics, answers={"other_calls": answer}), "latency_ms") == {"m": mean}
    with_a_user = in_inspect(events=[model_call(model="m"), model_call(0.6, role="user"), SCORING])
    assert figures(judged(with_a_user, metrics), "latency_ms") == {"m": 100}
