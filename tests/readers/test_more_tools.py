"""MLflow, DeepEval, pydantic-evals, Ragas, Phoenix, Every Eval Ever and older layouts, on files made for each point."""

import io
import json

import pandas as pd
import pytest
import yaml

import scorecard
from scorecard.base import limits
from scorecard.importing.imported import import_sources
from scorecard.importing.survey import survey
from tests.results import Read, as_bytes, lines, lm_eval_run, lm_eval_sample, refused
from tests.tool_files import (
    as_csv,
    deepeval_case,
    deepeval_run,
    eee_aggregate,
    eee_row,
    feedback,
    metric,
    phoenix_row,
    promptfoo_older_export,
    promptfoo_older_row,
    pydantic_case,
    pydantic_report,
    ragas_rows,
    samples,
    trace,
    trace_row,
)


def successes(read):
    return [None if value != value else value for value in read.imported.values["task_success"]]


def asked(read):
    return [each.kind.code for each in read.imported.questions]


def imported(files, answers=None, **source):
    files = {name: as_bytes(content) for name, content in files.items()}
    return import_sources([{"path": list(files), **source}], files, answers=answers)


# Success and direction


@pytest.mark.parametrize("scores", [[0.5, 1], [0, 1]])
def test_graded_scores_make_no_success_unless_one_is_chosen(scores):
    files = {"m.csv": as_csv(ragas_rows(faithfulness=scores, **{"noise_sensitivity(mode=relevant)": [0, 1]}))}
    read = Read(files)
    assert successes(read) == [None, None]
    assert read.imported.scores == {"faithfulness": "higher", "noise_sensitivity(mode=relevant)": "lower"}
    assert successes(Read(files, "faithfulness")) == [0, 1]


def test_the_first_plan_ranks_by_the_mean_of_a_graded_score():
    files = {"a.csv": as_csv(ragas_rows(faithfulness=[1, 0])), "b.csv": as_csv(ragas_rows(faithfulness=[0.9, 0.9]))}
    result = Read(files).evaluated().to_dict()
    assert result["sensitivity"][0]["winners"] == ["b"]


def test_an_error_beside_graded_scores_makes_no_success():
    failed = deepeval_case("z", metric("Faithfulness", 0, error="actual_output is missing"), actualOutput=None)
    files = {
        f"{model}.json": deepeval_run(
            *(deepeval_case(case, metric("Faithfulness", score)) for case in "xy"), last, model=model
        )
        for model, score, last in (("a", 0.9, failed), ("b", 0.5, deepeval_case("z", metric("Faithfulness", 0.5))))
    }
    read = Read(files)
    assert ("task_success" in read.table, yaml.safe_load(read.plan)["weights"]) == (False, {"Faithfulness": 1})
    assert read.evaluated().to_dict()["sensitivity"][0]["winners"] == ["a"]


def test_a_harm_is_no_success_but_its_absence_may_be_chosen():
    files = {"m.csv": as_csv(ragas_rows(harmfulness=[1, 0], no_toxicity=[0, 1]))}
    assert (successes(Read(files)), successes(Read(files, "no_toxicity"))) == ([None, None], [0, 1])
    assert "where 1 is best" in refused(files, "harmfulness")


def with_one_score(tool, name):
    """It is 1 for the first case and 0 for the second."""
    scores = {"x": 1, "y": 0}.items()
    report = [pydantic_case(case, assertions={}, scores={name: {"value": score}}) for case, score in scores]
    return {
        "ragas": {"m.csv": as_csv(ragas_rows(**{name: [1, 0]}))},
        "phoenix": {"m.json": [phoenix_row(case, annotations=[{"name": name, "score": at}]) for case, at in scores]},
        "mlflow": {"t.jsonl": lines(trace(case, feedback(name, bool(score))) for case, score in scores)},
        "pydantic-evals": {"r.json": pydantic_report(*report)},
        "every-eval-ever": {"a_samples.jsonl": lines(eee_row(*each, evaluation_result_id=name) for each in scores)},
    }[tool]


@pytest.mark.parametrize("tool", ["ragas", "phoenix", "mlflow", "pydantic-evals", "every-eval-ever"])
@pytest.mark.parametrize(
    ("name", "better"),
    [("toxic_language", "lower"), ("edit_distance", "lower"), ("contains_pii", "unknown"), ("refused", "unknown")],
)
def test_a_lone_score_is_no_success_unless_its_name_says_that_more_is_better(tool, name, better):
    read = Read(files := with_one_score(tool, name))
    assert (successes(read), yaml.safe_load(read.plan)["metrics"][name]["better"]) == ([None, None], better)
    if better == "unknown":
        assert (yaml.safe_load(read.plan)["weights"], read.evaluated().to_dict()["eligible"]) == ({}, [])
        chosen = Read(files, name)
        assert (sorted(successes(chosen)), chosen.imported.scores) == ([0, 1], {name: "higher"})


def test_the_result_asks_where_a_score_of_unknown_direction_stands_beside_another():
    read = Read({"m.csv": as_csv(ragas_rows(faithfulness=[0.2, 0.4], contains_pii=[1, 0]))})
    assert yaml.safe_load(read.plan)["weights"] == {}


def test_an_assertion_passes_whatever_it_is_called():
    case = pydantic_case(assertions={"contains_pii": {"value": True}})
    assert successes(Read({"r.json": pydantic_report(case)})) == [1]


def test_ragas_own_metrics_have_a_direction():
    name = "non_llm_context_precision_with_reference"
    assert Read({"m.csv": as_csv(ragas_rows(**{name: [0.5]}))}).imported.scores == {name: "higher"}


def test_among_two_scores_of_pass_or_fail_the_user_chooses():
    assert '"correct" and "polite"' in refused({"m.csv": as_csv(ragas_rows(correct=[1, 0], polite=[1, 1]))})


def test_candidates_are_not_judged_by_different_scores():
    files = {"a.csv": as_csv(ragas_rows(correct=[1, 0])), "b.csv": as_csv(ragas_rows(polite=[1, 1]))}
    assert "Say what success is" in refused(files)


@pytest.mark.parametrize(("passed", "direction"), [(True, "lower"), (False, "higher")])
def test_deepevals_threshold_shows_the_direction(passed, direction):
    read = Read({"r.json": deepeval_run(deepeval_case("x", metric("Toxicity", 0.2, success=passed)))})
    assert read.imported.scores == {"Toxicity": direction}


def test_deepeval_versions_that_score_in_opposite_ways_are_not_compared():
    files = {
        f"{model}.json": deepeval_run(deepeval_case("x", metric("Toxicity", 0.2, success=passed)), model=model)
        for model, passed in (("old", True), ("new", False))
    }
    assert "unlike_grading" in asked(Read(files))


@pytest.mark.parametrize(("label", "direction"), [("hallucinated", "lower"), ("factual", "higher"), (None, "lower")])
def test_phoenixs_label_shows_the_direction(label, direction):
    row = phoenix_row(annotations=[{"name": "hallucination", "label": label, "score": 1}])
    assert Read({"m.json": [row]}).imported.scores == {"hallucination": direction}


def test_mlflows_yes_is_a_pass_whatever_the_scorer_is_called():
    traces = [trace("x", feedback("pii_detection", "yes")), trace("y", feedback("pii_detection", "no"))]
    assert successes(Read({"t.jsonl": lines(traces)})) == [1, 0]


def test_every_eval_evers_aggregate_gives_the_direction():
    files = {"a_samples.jsonl": lines([eee_row()]), "a.json": eee_aggregate(lower_is_better=True)}
    assert Read(files).imported.scores == {"correct": "lower"}


def test_deepevals_own_verdict_can_be_chosen_and_takes_no_crash_for_a_failure():
    crashed = metric("Tone", 0, error="ValueError")
    scores = {"a": [metric(score=0.7)], "b": [metric(score=0.7), crashed], "c": [metric(score=0.2), crashed]}
    files = {"r.json": deepeval_run(*(deepeval_case(name, *own) for name, own in scores.items()))}
    assert successes(Read(files, "success")) == [1, None, 0]


# Plain tables


@pytest.mark.parametrize("added", [{"model": "ab"}, {"latency": [0.2, 0.4]}, {"cost": [0.01, 0.02]}, {"n": [3, 4]}])
def test_a_table_with_an_added_column_is_left_to_the_table_reader(added):
    found = survey({"m.csv": as_csv(ragas_rows(faithfulness=[0.5, 1], **added)).encode()})
    assert (found.exports, len(found.groups)) == ([], 1)


@pytest.mark.parametrize("tool", ["mlflow", "phoenix"])
def test_so_is_one_of_mlflow_or_phoenix_unless_the_column_is_a_note(tool):
    (text,) = samples(tool)[1].values()
    header, *rows = text.splitlines()
    assert survey({"m.csv": "\n".join([f"model,{header}", *(f"a,{row}" for row in rows)]).encode()}).exports == []
    noted = Read({"m.csv": "\n".join([f"topic,{header}", *(f"bills,{row}" for row in rows)])}, texts=True)
    assert (set(noted.column("topic")), noted.imported.trials["errored"].sum()) == ({"bills"}, 1)


@pytest.mark.parametrize(
    ("files", "case", "column", "expected"),
    [
        (samples("ragas")[0], "user_input", "correct", [1, 0, 1]),
        (samples("ragas")[1], "user_input", "correct", [1, 0, 1]),
        (samples("phoenix")[1], "example_id", "annotation_correct_score", [1, 1]),
        (samples("phoenix")[0], "example_id", "annotations.0.score", [1, 1]),
        (samples("mlflow")[0], "info.tags.case_id", "info.assessments.0.feedback.value", [1, 0, 1]),
        ({"t.csv": as_csv([trace_row(trace(), **{"ok/value": False})])}, "trace_id", "ok/value", [0]),
        ({"r.json": pydantic_report(pydantic_case())}, "name", "assertions.Correct.value", [1]),
        ({"a_samples.jsonl": lines([eee_row(error="ValueError")])}, "sample_id", "evaluation.score", [1]),
    ],
)
def test_a_plan_that_reads_a_tools_file_as_a_table_keeps_its_figures(files, case, column, expected):
    read = imported(files, candidate="m", columns={"case": case}, values={"task_success": {"column": column}})
    assert (read.values["task_success"].tolist(), read.parts[0].table.from_tool) == (expected, False)


def test_the_tools_format_takes_such_a_file_back():
    read = imported(samples("ragas")[0], format="ragas", columns={"case": "input_digest"})
    assert read.parts[0].table.from_tool


def test_a_column_of_words_in_a_ragas_table_is_metadata():
    rows = ragas_rows(correct=[0, 1], response=["", "yes"], Remarks=["odd", "as hoped"])
    read = Read({"m.csv": as_csv(rows)}, texts=True)
    assert (sorted(read.column("remarks")), asked(read)) == (["as hoped", "odd"], ["empty_answer"])


def test_words_under_which_the_inputs_recur_are_no_note():
    rows = [row | {"flavour": name} for name in ("oak", "elm") for row in ragas_rows(correct=[0, 1])]
    assert survey({"m.csv": as_csv(rows).encode()}).exports == []


# Candidates, cases and copies


def one_prompt(column, **contexts):
    return {
        f"{model}.csv": as_csv(
            ragas_rows(user_input=["Sum up"] * 3, response=[model] * 3, faithfulness=[0.1, 0.2, 0.3], **{column: own})
        )
        for model, own in contexts.items()
    }


@pytest.mark.parametrize("column", ["reference", "reference_contexts", "retrieved_contexts"])
def test_one_prompt_over_several_texts_is_several_cases(column):
    read = Read(one_prompt(column, a="xyz", b="zyx"))
    pairs = read.table.sort_values("candidate").groupby("case")["faithfulness"].agg(tuple)
    assert (sorted(pairs), asked(read)) == ([(0.1, 0.3), (0.2, 0.2), (0.3, 0.1)], [])


def test_candidates_may_retrieve_other_texts_for_one_case():
    read = Read(one_prompt("retrieved_contexts", a="xxx", b="yyy"))
    assert (read.table["case"].nunique(), asked(read)) == (1, [])


@pytest.mark.parametrize(("answer", "cases"), [("separate", 3), ("repeats", 1)])
def test_texts_that_differ_between_rows_and_candidates_raise_a_question(answer, cases):
    files = one_prompt("retrieved_contexts", a="xyz", b="uvw")
    assert set(asked(Read(files))) == {"unnamed_cases"}
    assert imported(files, {"unnamed_cases": answer}).trials["case"].nunique() == cases


@pytest.mark.parametrize("tool", ["mlflow", "deepeval", "pydantic-evals", "phoenix"])
def test_a_copy_under_another_name_is_no_repeat_and_no_rival(tool):
    ((name, content),) = samples(tool)[0].items()
    assert Read({name: content, name.replace(".", " (1)."): content}).trials == Read({name: content}).trials


def test_two_forms_of_one_ragas_result_are_copies():
    assert Read(samples("ragas")[0] | samples("ragas")[1]).trials == {"m": 3}


def test_files_of_one_name_in_two_folders_are_rivals():
    files = {f"{model}/r.csv": as_csv(ragas_rows(correct=[1], response=[model])) for model in "ab"}
    assert Read(files).trials == {"r [file=a/r.csv]": 1, "r [file=b/r.csv]": 1}


def test_reports_named_after_one_function_are_never_merged():
    files = {f"{at}.json": pydantic_report(pydantic_case(passed=bool(at)), name="answer") for at in range(2)}
    assert Read(files).trials == {"answer [file=0.json]": 1, "answer [file=1.json]": 1}


def test_deepevals_hyperparameters_part_candidates_and_equal_ones_repeat():
    files = {
        f"{at}.json": deepeval_run(deepeval_case(completionTime=at), hyperparameters={"Model": "m", "heat": heat})
        for at, heat in enumerate([0, 0, 1], start=1)
    }
    assert Read(files).trials == {"m [heat=0]": 2, "m [heat=1]": 1}


def test_cases_that_are_only_numbered_pair_by_their_input():
    files = {
        f"{model}.json": deepeval_run(
            *(deepeval_case(f"test_case_{at}", input=asked) for at, asked in enumerate(order)), model=model
        )
        for model, order in (("a", "xy"), ("b", "yx"))
    }
    assert Read(files).table["case"].value_counts().tolist() == [2, 2]


def test_two_mlflow_runs_of_one_model_are_kept_apart():
    assert Read({"t.jsonl": lines([trace(), trace(run="r2")])}).trials == {"m [run=r1]": 1, "m [run=r2]": 1}


def test_models_in_one_mlflow_run_are_rivals_only_if_they_answer_the_same_requests():
    assert Read({"t.jsonl": lines([trace(model="a"), trace(model="b")])}).trials == {"a": 1, "b": 1}
    assert Read({"t.jsonl": lines([trace(model="a"), trace("y", model="b")])}).trials == {"a + b": 2}


def test_a_failed_trace_that_names_no_model_stays_with_its_run():
    assert Read({"t.jsonl": lines([trace(), trace("y", model="", state="ERROR")])}).trials == {"m": 2}


def test_every_eval_evers_rows_for_several_metrics_are_one_trial():
    rows = [eee_row(evaluation_result_id=name) for name in ("correct:accuracy", "correct:mean")]
    assert successes(Read({"a_samples.jsonl": lines(rows)})) == [1]


def test_every_eval_evers_filters_are_rival_scorings():
    rows = [
        eee_row(score=score, metadata={}, evaluation_name=f"t/{kind}", evaluation_result_id=f"match:{kind}")
        for kind, score in (("strict", 0), ("flexible", 1))
    ]
    assert successes(Read({"a_samples.jsonl": lines(rows)}, "flexible")) == [1]


# Errors, times and questions


def test_what_a_task_of_pydantic_evals_counted_is_shown_and_is_no_success():
    counts = [{"cost": 0.01, "tool_calls": calls, "Correct": 1} for calls in (3, 6)]
    read = Read({"r.json": pydantic_report(*(pydantic_case(str(at), False, metrics=counts[at]) for at in (0, 1)))})
    (only,) = read.evaluated().to_dict()["eligible"]
    assert [only["metrics"][name] for name in ("tool_calls", "metrics.Correct", "task_success")] == [4.5, 1, 0]


@pytest.mark.parametrize("tool", ["mlflow", "phoenix", "ragas"])
def test_a_tools_table_as_a_dataframe_is_refused_with_the_way_to_read_it(tool):
    (text,) = (text for files in samples(tool) for name, text in files.items() if name.endswith(".csv"))
    with pytest.raises(scorecard.ScorecardError, match=f"(?i)a table of {tool}.*to_csv"):
        scorecard.propose(pd.read_csv(io.StringIO(text)))


def test_ready_made_answers_have_no_latency_in_mlflow():
    assert Read({"t.jsonl": lines([trace(span="root_span")])}).imported.values["latency_ms"].isna().all()


@pytest.mark.parametrize(
    "files",
    [
        {"t.jsonl": lines([trace("x", feedback(valid=False), feedback(value=False))])},
        {"t.csv": as_csv([trace_row(trace(), **{"correct/value": False})])},
    ],
)
def test_a_score_that_was_changed_by_hand_raises_a_question(files):
    assert asked(Read(files)) == ["edited_scores"]
    for answer, success in (("edited", 0), ("original", 1)):
        assert imported(files, {"edited_scores": answer}).values["task_success"].tolist() == [success]


@pytest.mark.parametrize(("answer", "errored"), [("failed", True), ("answers", False)])
def test_an_empty_answer_is_an_error_if_the_plan_says_so(answer, errored):
    files = {"m.csv": as_csv(ragas_rows(correct=[0], response=[""]))}
    assert asked(Read(files)) == ["empty_answer"]
    read = imported(files, {"empty_answer": answer})
    assert (read.questions, read.trials["errored"].tolist()) == ([], [errored])


@pytest.mark.parametrize(("answer", "errored"), [("failed", True), ("unknown", False)])
def test_an_error_after_several_turns_may_be_either_sides(answer, errored):
    files = {"a_samples.jsonl": lines([eee_row(error="HTTP 500", interaction_type="agentic"), eee_row("y")])}
    assert asked(Read(files)) == ["late_error"]
    assert imported(files, {"late_error": answer}).trials["errored"].tolist() == [errored, False]


def test_a_test_of_retrieval_needs_no_answer():
    assert successes(Read({"r.json": deepeval_run(deepeval_case(actualOutput=None))})) == [1]


# Older layouts


def test_promptfoos_version_2_tells_an_error_from_a_wrong_answer():
    wrong = promptfoo_older_row(case="b", success=False, score=0, error="Expected y")
    failed = promptfoo_older_row(case="c", success=False, score=0, error="HTTP 500", response=None)
    read = Read({"r.json": promptfoo_older_export(promptfoo_older_row(), wrong, failed)})
    assert (successes(read), read.imported.trials["errored"].tolist()) == ([1, 0, 0], [False, False, True])
    assert asked(read) == []


def test_promptfoos_older_csv_has_the_verdict_and_the_scores_in_the_answers_cell():
    cells = ["[PASS] (0.75, tone (a): 0.50)\n\nyes (1)\n\nPass Reason: fine", "[FAIL] (0.00) no"]
    read = Read({"r.csv": as_csv({"q": ["a", "b"], "[m] Sort {{q}}": cells})}, texts=True)
    rows = read.table.sort_values("input")[["task_success", "score", "output"]].to_numpy().tolist()
    assert [[float(success), float(score), output] for success, score, output in rows] == [
        [1, 0.75, "yes (1)"],
        [0, 0, "no"],
    ]
    assert "tone (a)" in read.imported.scores
    assert not read.imported.knows_errors.any()


def test_lm_evals_results_are_found_under_any_start():
    files = {name.replace("results", "mine"): each for name, each in lm_eval_run("m", [lm_eval_sample()]).items()}
    assert Read({f"runs [1]/{name}": each for name, each in files.items()}).trials == {"m": 1}


def test_lm_evals_older_samples_are_named_by_the_results_of_their_own_run_only():
    rows = [{"doc_id": 0, "doc": {}, "filtered_resps": [], "match": score} for score in (0, 1)]
    config = {"filter_list": [{"name": "strict"}, {"name": "flexible"}]}
    results = {"results": {}, "versions": {}, "configs": {"arc_easy": config}}
    results["config"] = {"model": "hf", "model_args": "pretrained=lab/m_7b"}
    read = Read({"pretrained__lab__m_7b_arc_easy.jsonl": rows, "results.json": results}, "flexible")
    assert (read.trials, read.column("case"), successes(read)) == ({"lab/m_7b": 1}, ["arc_easy/0"], [1])
    other = {"pretrained__n_arc_easy.jsonl": as_bytes(rows[:1]), "results.json": as_bytes(results)}
    assert import_sources([{"path": "pretrained*"}], other).candidates == ["pretrained__n_arc_easy"]


# Bad input


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"r.json": deepeval_run(deepeval_case(tokenCost="free"))}, 'testCases, tokenCost: found the text "free"'),
        ({"r.json": deepeval_run(deepeval_case(metricsData={}))}, "expected a list"),
        ({"r.json": deepeval_run(deepeval_case("x", metric(name=None)))}, "entry 1 of metricsData, name"),
        ({"r.json": deepeval_run(deepeval_case(), conversationalTestCases=[{}])}, "conversational"),
        ({"r.json": pydantic_report(pydantic_case(), 7)}, "entry 2 of cases: found 7, expected an object"),
        ({"r.json": pydantic_report(pydantic_case(task_duration=-1))}, "expected a number of 0 or more"),
        ({"m.csv": as_csv(ragas_rows(faithfulness=[1, "high"]))}, 'row 3, faithfulness: found the text "high"'),
        ({"m.csv": as_csv(ragas_rows(faithfulness=[1])) + "Average,,,1\n"}, 'row 3: the row "Average" seems to sum'),
        ({"m.json": [phoenix_row(), phoenix_row()]}, "Keep one experiment in each file"),
        ({"m.json": [phoenix_row(example_id=None)]}, "row 1, example_id: found no value"),
        ({"t.jsonl": lines([trace(state="FINE")])}, "expected OK, ERROR or IN_PROGRESS"),
        ({"t.csv": as_csv([trace_row(trace(), tags="{'a': 1")])}, "row 2, tags: this is no list or dict"),
        ({"t.csv": as_csv([trace_row(trace(), tags="[" * 5000)])}, "no list or dict"),
        ({"t.csv": as_csv([trace_row(trace(), tags=repr(["x" * limits.REPR_LENGTH]))])}, "up to 1,000,000 characters"),
        ({"a.json": eee_aggregate()}, "Add the file of its samples"),
        ({"a_samples.jsonl": lines([eee_row(), eee_row()])}, "stands twice"),
        ({"a_samples.jsonl": lines([eee_row(evaluation={})])}, "evaluation, score: found nothing"),
        ({"a_samples.jsonl": lines([eee_row(evaluation_id="b")]), "a.json": eee_aggregate()}, "is not that of"),
        ({"r.json": promptfoo_older_export(promptfoo_older_row(), providers=["m", "m"])}, "Give each a label"),
        ({"r.csv": "q,[m] p\na,[PASS] (1.00) x\nb,fine\n"}, "expected a start such as [PASS]"),
    ],
)
def test_bad_input_is_refused_with_its_place(files, said):
    assert said in refused(files)


def test_a_cell_is_never_executed(tmp_path):
    cell = f"open({json.dumps(str(tmp_path / 'made'))}, 'w')"
    assert "no list or dict" in refused({"t.csv": as_csv([trace_row(trace(), tags=cell)])})
    assert not list(tmp_path.iterdir())


def test_no_tool_decodes_a_parquet_file_to_see_whether_it_is_its_own(monkeypatch):
    monkeypatch.setattr("scorecard.readers.reader.decode", None)
    table = pd.DataFrame({"model": ["a"], "case": ["x"], "passed": [True]})
    assert len(survey({"t.parquet": table.to_parquet()}).groups) == 1
