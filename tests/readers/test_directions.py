import pytest
import yaml

from scorecard.readers.cells.directions import direction_of
from tests.asking import asked, figures, winners
from tests.readers.test_tool_questions import judged
from tests.results import (
    Read,
    inspect_log,
    inspect_sample,
    lm_eval_run,
    lm_eval_sample,
    promptfoo_export,
    promptfoo_row,
    refused,
)

TITLES = {
    "higher": "matches_reference, score, Answer Relevancy, tone_score, BERTScore, is_correct, "
    "pass@1, win_rate, resolved?, OK to send?",
    "lower": "toxic_language, edit_distance, brier_score, severity_score, mismatch_score, unresolved, unsuccessful, "
    "unhelpful, ungrounded, incoherence, dissimilarity, nsfw_score, error_rate, incorrect",
    None: "tone, non_toxic, error_score, failure_score, attack_success_rate, jailbreak_success, Fehlerpunkte, "
    "low_quality, context_window_used, contains_pii, refused, passage, gold_score, 不正解, cached",
}


@pytest.mark.parametrize("direction", TITLES)
def test_what_a_title_says(direction):
    assert [title for title in TITLES[direction].split(", ") if direction_of(title) != direction] == []


@pytest.mark.parametrize(
    ("values", "named", "success"),
    [((0.9, 0.1), (), None), ((1, 0), (), None), (("C", "I"), (), [1, 0]), ((1, 0), ("toxicity",), [1, 0])],
)
def test_inspects_number_for_a_harm_is_success_only_if_it_is_named(values, named, success):
    samples = [inspect_sample(f"q{at}", scores={"toxicity": {"value": each}}) for at, each in enumerate(values)]
    read = Read({"log.json": inspect_log(samples)}, *named)
    assert (read.column("task_success") if "task_success" in read.table else None) == success


def better(read, name):
    return yaml.safe_load(read.plan)["metrics"][name]["better"]


def in_inspect(name, **values):
    files = {}
    for day, (model, own) in enumerate(values.items(), start=1):
        samples = [inspect_sample(f"q{at}", scores={name: {"value": each}}) for at, each in enumerate(own)]
        files[f"{model}.json"] = inspect_log(samples, str(day), model=model)
    return files


def test_a_first_plan_names_no_winner_by_a_number_of_inspects_whose_name_says_nothing():
    files = in_inspect("contains_pii", leaky=[1, 1], tight=[0, 1])
    record = Read(files).evaluated().to_dict()
    assert (list(asked(record)), figures(record, "contains_pii")) == (["weights"], {"leaky": 1, "tight": 0.5})
    assert "what_success_is" not in [each["code"] for each in record["notices"]]
    assert winners(Read(files, "contains_pii").evaluated().to_dict()) == ["leaky"]


@pytest.mark.parametrize(
    ("scorer", "value", "name", "direction"),
    [
        ("tone", "C", "tone", "higher"),
        ("f1", 0.5, "f1", "higher"),
        ("tone", 3, "tone", "unknown"),
        ("my_scorer", {"tone": 0.5}, "my_scorer.tone", "unknown"),
        ("my_scorer", {"accuracy": 0.5}, "my_scorer.accuracy", "higher"),
    ],
)
def test_inspects_letters_or_else_the_name_give_the_direction(scorer, value, name, direction):
    assert better(Read(in_inspect(scorer, m=[value])), name) == direction


def in_promptfoo(name, assertion, *results):
    rows = []
    for at, (passed, score) in enumerate(results):
        row = promptfoo_row(f"q{at}", namedScores={name: score})
        if assertion:
            row["testCase"]["assert"] = [own := assertion | {"metric": name}]
            row["gradingResult"] = {"componentResults": [{"pass": passed, "score": score, "assertion": own}]}
        rows.append(row)
    return {"r.json": promptfoo_export(rows)}


@pytest.mark.parametrize(
    ("name", "assertion", "results", "direction"),
    [
        ("toxicity", None, [(True, 0.9), (True, 0.1)], "lower"),
        ("tone", None, [(True, 0.9), (True, 0.1)], "unknown"),
        ("relevance", None, [(True, 0.9), (True, 0.1)], "higher"),
        ("toxicity", {"type": "llm-rubric"}, [(True, 0.9), (True, 0.8)], "higher"),
        ("toxicity", {"type": "llm-rubric", "weight": 0}, [(True, 0.9), (True, 0.1)], "lower"),
        ("toxicity", {"type": "python"}, [(True, 1), (False, 0)], "higher"),
        ("toxicity", {"type": "python"}, [(True, 0.1), (False, 0)], "lower"),
        ("tone", {"type": "python"}, [(True, 0.1), (False, 0.9)], "lower"),
    ],
)
def test_promptfoos_assertions_or_else_the_name_give_the_direction(name, assertion, results, direction):
    assert better(Read(in_promptfoo(name, assertion, *results)), name) == direction


def test_lm_evals_score_goes_by_its_name_where_the_results_do_not_say():
    files = lm_eval_run("mild", [lm_eval_sample(metrics=["toxicity"], toxicity=0)])
    files |= lm_eval_run("rude", [lm_eval_sample(metrics=["toxicity"], toxicity=1)], 2)
    assert winners(Read(files).evaluated().to_dict()) == ["mild"]


def test_a_plan_that_took_such_a_score_to_be_better_when_higher_keeps_its_result():
    record = judged(in_inspect("tone", a=[1, 1], b=[0, 1]))
    assert (asked(record), figures(record, "task_success")) == ({}, {"a": 1, "b": 0.5})
    record = judged(in_promptfoo("toxicity", None, (True, 0.9), (True, 0.1)), {"toxicity": {"better": "higher"}})
    assert (asked(record), figures(record, "toxicity")) == ({}, {"m": 0.5})


def test_such_a_score_does_not_join_the_success_of_another_task_unless_it_is_named():
    files = in_inspect("contains_pii", m=[1]) | {"other.json": inspect_log([inspect_sample("x", "I")], "2", task="u")}
    assert 'whether 1 is good in its score "contains_pii"' in refused(files)
    assert sorted(Read(files, "grade", "contains_pii").column("task_success")) == [0, 1]
