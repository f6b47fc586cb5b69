"""Columns and cells that look like a candidate's figure, and are none."""

import json

import pytest
import yaml

from scorecard import ScorecardError, evaluate
from scorecard.importing.survey import survey
from scorecard.loading import load_study
from scorecard.readers.files import File, FileTree
from tests import studies
from tests.importing.test_roles import first, plan_of, winners
from tests.results import Read, refused, workbook

MODELS, CASES = ["maple"] * 6 + ["larch"] * 6, list("uvwxyz") * 2
PASSED = [1] * 5 + [0] * 4 + [1] * 3
LENGTHS = [9.5, 3.25, 11, 7, 4.5, 8] * 2


def table(**columns):
    return first({"model": MODELS, "case": CASES, "passed": PASSED} | columns)


def test_the_length_of_a_recording_is_no_latency():
    metrics = table(duration_s=LENGTHS, inference_time_s=[1.5] * 6 + [0.25] * 6).evaluated().metrics
    assert metrics["p95_latency_ms"].to_dict() == {"larch": 250, "maple": 1500}
    assert "duration_s" not in metrics


@pytest.mark.parametrize("title", ["price", "audio_seconds", "Duration (s)"])
def test_what_all_the_candidates_have_alike_in_each_case_is_no_metric(title):
    assert list(plan_of(table(**{title: LENGTHS}))["metrics"]) == ["task_success"]


@pytest.mark.parametrize(
    ("title", "cells"), [("Duration (s)", [*LENGTHS[:-1], 8.5]), ("Duration (s)", [2] * 12), ("Latency (s)", LENGTHS)]
)
def test_one_difference_no_spread_or_a_plain_title_leaves_it_the_latency(title, cells):
    assert "p95_latency_ms" in plan_of(table(**{title: cells}))["metrics"]


def test_a_number_that_stands_only_in_the_first_row_of_each_case_is_no_metric():
    assert list(plan_of(table(Zeile=[1, 2, 3, 4, 5, 6, *[None] * 6]))["metrics"]) == ["task_success"]


def graded(*cells):
    return first({"model": MODELS, "case": CASES, "Status": cells})


def test_a_case_that_anyone_did_not_run_is_excluded_for_all():
    # maple is blocked on the one case that larch fails, and would tie by skipping it alone.
    read = graded("Blocked", *["Pass"] * 4, "Fail", "Fail", *["Pass"] * 5)
    assert list(plan_of(read)["trials"][0]["exclude"]) == ["u"]
    assert read.evaluated().metrics["task_success"].to_dict() == {"larch": 1, "maple": 0.8}


def test_many_such_cases_are_for_a_person_to_settle():
    with pytest.raises(ScorecardError) as caught:
        graded("Not run", "Not run", *["Pass"] * 10)
    assert [each.place for each in caught.value.problems] == [f"t.csv, row {row}, column Status" for row in (2, 3)]


def test_another_stray_word_is_refused_with_its_row():
    assert "t.csv, row 3" in refused({"t.csv": "model,case,Status\nm,x,Pass\nm,y,Pas\nn,x,Fail\nn,y,Pass\n"})


@pytest.mark.parametrize("other", ["execution_match", "tests_passed", "judge_correct"])
def test_an_exact_match_does_not_decide_beside_another_grader(other):
    read = first({"model": MODELS, "case": CASES, "exact_match": PASSED, other: PASSED[::-1]})
    assert (list(plan_of(read)["metrics"]), winners(read)) == (["exact_match", other], [])


def test_an_exact_match_decides_beside_a_check_of_the_form():
    assert winners(first({"model": MODELS, "case": CASES, "exact_match": PASSED, "valid_json": PASSED[::-1]})) == [
        "maple"
    ]


def test_a_status_message_with_only_rate_limits_holds_the_errors():
    read = table(statusMessage=[""] * 5 + ["429 rate limit"] + [""] * 6)
    assert read.evaluated().metrics["error_rate"].tolist() == pytest.approx([0, 1 / 6], abs=1e-6)


def test_a_throughput_is_better_when_higher_and_no_rival_of_a_score():
    speeds = {"Throughput (req/s)": range(12), "tokens_per_sec": range(12)}
    read = first({"model": MODELS, "case": CASES, "quality": [0.9] * 6 + [0.5] * 6} | speeds)
    assert {each["better"] for each in plan_of(read)["metrics"].values()} == {"higher"}
    assert winners(read) == ["maple"]


@pytest.mark.parametrize(("name", "dump"), [("t.json", json.dumps), ("t.yaml", yaml.safe_dump)])
@pytest.mark.parametrize(
    ("models", "more"),
    [(("a", "b"), {"n_test": 850}), (("bert-base", "xgboost"), {})],
)
def test_figures_keyed_by_model_are_a_summary(name, dump, models, more):
    results = {model: {"f1": f1, "recall": 0.5} for model, f1 in zip(models, (0.75, 0.5), strict=True)}
    read = Read({name: dump({"experiment": "invoices", **more, "results": results})})
    assert read.evaluated().metrics["f1"].to_dict() == dict(zip(models, (0.75, 0.5), strict=True))


def test_a_vendor_may_stand_before_the_models_under_any_title():
    read = Read({"t.csv": "Vendor,Option,Accuracy\nOpenAI,gpt-4o,0.9\nOpenAI,o3,0.7\nAnthropic,Claude,0.8\n"})
    assert read.imported.candidates == ["Claude", "gpt-4o", "o3"]


@pytest.mark.parametrize("cases", [{"case": ["x", "y"] * 2, "model": list("aabb")}, {"model": list("abcd")}])
def test_an_accuracy_up_to_ten_is_a_grade_and_no_percentage(cases):
    assert plan_of(first(cases | {"Accuracy": [4, 5, 3, 4]}))["metrics"] == {"Accuracy": {"better": "higher"}}


def test_an_error_rate_up_to_ten_is_a_percentage():
    assert plan_of(first({"model": list("ab"), "Error rate": [4.5, 3]}))["metrics"]["Error rate"]["unit"] == "%"


@pytest.mark.parametrize("other", ["judge", "base_model"])
def test_a_judge_or_a_base_model_is_not_the_candidate(other):
    read = first({"name": ["alpha", "beta"], other: ["gpt-4o", "claude"], "accuracy": [0.9, 0.5]})
    assert winners(read) == ["alpha"]


@pytest.mark.parametrize(
    ("title", "better"),
    [("latency at 10 rps (ms)", "lower"), ("cost at 10 qps", "lower"), ("time saved (min)", "higher")],
)
def test_which_way_an_amount_is_better(title, better):
    assert plan_of(first({"model": list("ab"), title: [900, 300]}))["metrics"][title]["better"] == better


def test_to_rate_is_no_rate_and_the_only_file_is_no_part_of_a_name():
    read = first({"Which model did you use?": list("aabb"), "How would you rate the response? (1-5)": [5, 3, 1, 3]})
    assert read.evaluated().rankings[["candidate", "score"]].to_numpy().tolist() == [["a", 0.75], ["b", 0.25]]


def test_a_harm_does_not_decide_alone_beside_a_share_without_a_direction():
    table = {"model": MODELS, "case": CASES, "toxicity": [0.1] * 6 + [0.2] * 6}
    assert (winners(first(table)), winners(first(table | {"refused": PASSED}))) == (["maple"], [])


def one_run(accuracy, **more):
    return {"n": 200, "metrics": {"accuracy": accuracy, "f1": 0.5}} | more


@pytest.mark.parametrize("is_named", [True, False])
def test_a_file_for_each_run_is_a_summary(is_named):
    runs = {name: one_run(rate, **{"model": name} if is_named else {}) for name, rate in (("elm", 0.9), ("oak", 0.8))}
    metrics = Read({f"{name}.json": run for name, run in runs.items()}).evaluated().metrics
    assert metrics[["task_success", "case_count"]].to_dict("index") == {
        "elm": {"task_success": 0.9, "case_count": 200},
        "oak": {"task_success": 0.8, "case_count": 200},
    }


def test_in_a_folder_the_summary_and_the_settings_beside_the_trials_are_passed_over():
    files = {
        "t.csv": "model,case,passed\na,x,1\nb,x,0\n",
        "summary.json": json.dumps(one_run(0.5)),
        "prices.yaml": "models:\n  a: {input_cost: 1}\n  b: {input_cost: 2}\n",
    }
    found = survey({name: text.encode() for name, text in files.items()}, files)
    assert [list(group.tables) for group in found.groups] == [["t.csv"]]


def test_settings_are_never_read_as_results():
    assert "gates.yaml" in refused({"gates.yaml": "gates:\n  dev: {accuracy: 0.8}\n  prod: {accuracy: 0.9}\n"})


def test_a_folder_without_results_says_why_in_words():
    with pytest.raises(ScorecardError) as caught:
        survey({"a.json": b'{"note": 1}'}, ["a.json"])
    assert "no records were found" in str(caught.value)
    assert "NoTrials" not in str(caught.value)


def test_sheets_for_languages_are_no_models():
    def sheet(language):
        rows = (
            [f"{language}{at}", name, result] for at in range(4) for name, result in (("Elm", "Pass"), ("Oak", "Fail"))
        )
        return [["ID", "Bot", "Result"], *rows]

    assert winners(Read({"t.xlsx": workbook(English=sheet("en"), German=sheet("de"))})) == ["Elm"]


def test_on_a_sheet_for_each_model_two_crossing_columns_are_the_case():
    names = "Harvey", "Claude"

    def sheet(passes):
        cases = [
            (contract, clause) for contract in ("Lease", "Loan", "Sale", "Hire") for clause in ("Law", "Cap", "Term")
        ]
        return [
            ["Contract", "Clause", "Correct?"],
            *([*case, "Yes" if at < passes else "Partially"] for at, case in enumerate(cases)),
        ]

    metrics = Read({"t.xlsx": workbook(**{names[0]: sheet(9), names[1]: sheet(6)})}).evaluated().metrics
    assert metrics["task_success"].to_dict() == {names[0]: 0.75, names[1]: 0.5}
    assert set(metrics["case_count"]) == {12}


def test_the_note_on_success_names_both_columns_that_are_compared():
    read = first({"model": list("aabb"), "case": list("xyxy"), "label": list("pqpq"), "prediction": list("pqpp")})
    assert (read.notices["success_equals"].title, read.notices["success_equals"].names) == ("prediction", ("label",))


def test_a_prompt_that_was_not_run_goes_by_its_short_id():
    prompts = [f"My parcel {case} is late.\nWhere is it?" for case in CASES]
    read = first({"model": MODELS, "prompt": prompts, "Status": ["Blocked", *["Pass"] * 10, "Fail"]})
    assert "parcel" not in read.plan
    assert read.evaluated().metrics["task_success"].to_dict() == {"larch": 0.8, "maple": 1}


def test_a_column_of_models_names_is_the_candidate_under_any_title():
    read = first({"Which tool did you use?": ["ChatGPT", "Claude", "Claude", "ChatGPT"], "Rating (1-5)": [2, 5, 3, 2]})
    assert read.evaluated().metrics["Rating (1-5)"].to_dict() == {"ChatGPT": 2, "Claude": 4}


def test_answers_that_nothing_grades_are_refused():
    assert '"GPT-4o" and "Claude"' in refused({"t.csv": "Questão,Chave,GPT-4o,Claude\n1,A,A,B\n2,B,D,B\n3,E,A,E\n"})


def test_a_target_is_no_candidate():
    assert winners(first({"model": ["elm", "oak", "Target"], "accuracy": [0.9, 0.8, 0.95]})) == ["elm"]
    files = {f"{name}.json": one_run(rate) for name, rate in (("elm", 0.9), ("oak", 0.8), ("thresholds", 0.95))}
    assert "thresholds.json" in refused(files)


def test_runs_on_two_benchmarks_are_not_ranked_against_each_other():
    assert "one file for each model" in refused(
        {f"{model}/{task}.json": one_run(0.5) for model in ("elm", "oak") for task in ("law", "maths")}
    )


TIMES = [100, 200, 300, 400, 500, 600] * 2
OF_TESTS = ["" if passed else ("AssertionError", "TypeError")[at % 2] for at, passed in enumerate(PASSED)]


def codes_of_questions(read):
    return [each["code"] for each in read.evaluated().to_dict()["notices"] if each["severity"] == "question"]


def test_the_messages_of_failed_tests_are_no_errors_of_the_provider_and_raise_no_question():
    read = table(error=OF_TESTS, latency_ms=TIMES)
    assert (codes_of_questions(read), winners(read)) == ([], ["maple"])
    assert "error_rate" not in plan_of(read)["metrics"]


@pytest.mark.parametrize("other", ["RateLimitError", ""])
def test_failed_assertions_settle_nothing_beside_a_rate_limit_or_an_unexplained_failure(other):
    read = table(error=[*OF_TESTS[:5], other, *OF_TESTS[6:]], latency_ms=TIMES)
    assert codes_of_questions(read) == ["error_column"]


def test_one_failed_assertion_does_not_hide_the_errors_of_the_provider():
    errors = ["AssertionError"] + ["HTTP 503"] * 19 + [""] * 20
    read = first(
        {"model": ["elm"] * 20 + ["oak"] * 20, "case": [*range(20)] * 2, "passed": [0] * 25 + [1] * 15, "error": errors}
    )
    assert plan_of(read)["trials"][0]["columns"]["error"] == "error"


def test_among_failed_assertions_only_the_errors_of_the_provider_are_asked_about_and_counted():
    read = table(error=["AssertionError"] * 2 + [""] * 4 + ["HTTP 503"] * 3 + [""] * 3, latency_ms=TIMES)
    assert codes_of_questions(read) == ["error_column"]
    plan = plan_of(read) | {"answers": {"error_column.error": "errors"}}
    plan["metrics"]["error_rate"] = {"column": "errored", "better": "lower"}
    result = evaluate(load_study(File("plan.yaml", yaml.safe_dump(plan).encode()), FileTree(read.files)))
    assert result.metrics["error_rate"].to_dict() == {"maple": 0, "larch": 0.5}


@pytest.mark.parametrize("fine", ["ok", "completed", ""])
def test_a_status_that_is_fine_but_for_timeouts_is_the_error(fine):
    read = table(status=[fine] * 5 + ["timeout"] * 3 + [fine] * 4, latency_ms=TIMES)
    assert read.evaluated().metrics["error_rate"].to_dict() == {"maple": 0.166667, "larch": 0.333333}
    assert not codes_of_questions(read)


def test_a_timeout_of_the_generated_code_is_still_asked_about():
    read = table(execution_status=["ok"] * 5 + ["timeout"] * 3 + ["ok"] * 4, latency_ms=TIMES)
    assert codes_of_questions(read) == ["error_column"]


BY_CLASS = {"billing": {"accuracy": 0.5, "n": 10}, "refunds": {"accuracy": 0.7, "n": 10}}


@pytest.mark.parametrize("parts", [BY_CLASS, [{"class": name, **each} for name, each in BY_CLASS.items()]])
@pytest.mark.parametrize("above", [None, "metrics"])
@pytest.mark.parametrize("title", ["per_class", "categories", "per_task", "Teilmengen"])
def test_a_run_is_judged_by_its_own_figure_and_not_by_the_mean_of_its_classes(parts, above, title):
    def run(accuracy):
        figures = {"accuracy": accuracy, title: parts}
        return json.dumps({above: figures} if above else figures)

    result = Read({"maple.json": run(0.9), "larch.json": run(0.8)}).evaluated()
    assert result.metrics["task_success"].to_dict() == {"maple": 0.9, "larch": 0.8}


def test_a_plan_may_name_the_figure_of_one_class():
    plan = studies.plan(metrics={"per_class.billing.accuracy": {"better": "higher"}})
    plan["weights"] = {"per_class.billing.accuracy": 1}
    plan["trials"] = [{"path": "maple.json", "candidate": "maple", "summary": {}}]
    files = FileTree({"maple.json": json.dumps({"accuracy": 0.9, "per_class": BY_CLASS}).encode()})
    result = evaluate(load_study(File("plan.yaml", yaml.safe_dump(plan).encode()), files))
    assert result.metrics["per_class.billing.accuracy"].to_dict() == {"maple": 0.5}


def test_trials_with_a_total_of_their_own_are_no_breakdown():
    results = [{"id": f"q{at}", "score": score, "total": 1} for at, score in enumerate((1, 1, 1, 0))]
    assert Read({"elm.json": {"score": 0.75, "results": results}}).trials == {"elm": 4}


@pytest.mark.parametrize(("overall", "trials"), [(0.9, 1), (0.6, 2), (60, 2)])
def test_tasks_are_trials_only_if_the_score_of_the_run_is_their_mean(overall, trials):
    run = {"accuracy": overall, "per_task": {"x": {"accuracy": 0.5}, "y": {"accuracy": 0.7}}}
    assert Read({"elm.json": run, "oak.json": run}).imported.trials["candidate"].value_counts()["elm"] == trials


@pytest.mark.parametrize(("key", "fields"), [("topics", ["id"]), ("results", ["name", "n"])])
def test_cases_under_the_title_of_groups_or_with_a_count_of_one_are_trials(key, fields):
    entries = [{fields[0]: f"q{at}", "score": at % 2} | dict.fromkeys(fields[1:], 1) for at in range(4)]
    assert Read({"elm.json": {"score": 0.5, key: entries}}).trials == {"elm": 4}


def test_models_beside_the_best_score_are_no_breakdown():
    models = [{"model": "elm", "accuracy": 0.9, "n": 10}, {"model": "oak", "accuracy": 0.8, "n": 10}]
    assert winners(Read({"t.json": {"accuracy": 0.9, "breakdown": models}})) == ["elm"]


def test_trials_that_are_grouped_by_category_are_still_read():
    def run(passed):
        groups = {name: [{"id": f"{name}{at}", "passed": at < passed} for at in range(4)] for name in ("x", "y")}
        return json.dumps({"accuracy": 0.1, "by_category": groups})

    result = Read({"maple.json": run(3), "larch.json": run(1)}).evaluated()
    assert result.metrics["task_success"].to_dict() == {"maple": 0.75, "larch": 0.25}


def in_two_languages(title, case="Question"):
    def sheet(passes):
        rows = ([name, f"q{at}", at < passes + (name == "Maple")] for name in ("Maple", "Larch") for at in range(4))
        return [[title, case, "Correct"], *rows]

    return {"t.xlsx": workbook(English=sheet(3), German=sheet(1))}


@pytest.mark.parametrize(
    "titles", [("Supplier", "Question"), ("Name", "Question"), ("Service", "Question"), ("Contract", "Clause")]
)
def test_sheets_with_the_same_rows_could_be_the_candidates_as_well_as_a_column(titles):
    assert f'"English" and "German", or the names in the column "{titles[0]}"' in refused(in_two_languages(*titles))


def test_a_plain_title_settles_that():
    metrics = Read(in_two_languages("model"), sheets=["English", "German"]).evaluated().metrics
    assert metrics["task_success"].to_dict() == {"Maple": 0.75, "Larch": 0.5}


def test_and_so_does_a_column_with_the_name_of_each_sheet():
    def sheet(name, result):
        rows = ([a, b, result, name] for a in ("North", "South") for b in "pqrs")
        return [["Contract", "Clause", "Result", "model"], *rows]

    book = workbook(Elm=sheet("Elm", "Pass"), Oak=sheet("Oak", "Fail"))
    read = Read({"t.xlsx": book}, sheets=["Elm", "Oak"])
    assert (winners(read), set(read.evaluated().metrics["case_count"])) == (["Elm"], {8})


def test_where_the_sheets_or_the_columns_could_be_the_candidates_the_refusal_says_so():
    sheet = [["Invoice", "Supplier", "Address"], *([f"i{at}", "Pass", "Fail"] for at in range(6))]
    assert '"Elm" and "Oak", or the columns' in refused({"t.xlsx": workbook(Elm=sheet, Oak=sheet)})


def test_the_models_that_graded_are_no_candidates():
    rows = "".join(f"q{at},{('gpt-4o', 'claude')[at % 2]},{at % 2}\n" for at in range(8))
    assert winners(Read({"elm.csv": f"question_id,graded_by,passed\n{rows}"})) == ["elm"]


@pytest.mark.parametrize(
    "paths", [["elm_law", "elm_maths", "oak_law", "oak_maths"], ["gpt-4o/law", "claude/maths"]], ids=["grid", "folders"]
)
def test_runs_whose_names_differ_in_two_ways_are_refused(paths):
    assert "one file for each model" in refused({f"{path}.json": one_run(0.5) for path in paths})


def test_sizes_of_a_model_and_folders_named_for_models_are_candidates():
    sizes = {"llama_8b": 0.5, "llama_70b": 0.9, "qwen_8b": 0.6, "qwen_70b": 0.8}
    assert winners(Read({f"{name}.json": one_run(rate) for name, rate in sizes.items()})) == ["llama_70b"]
    dated = {"gpt-4o/run_2026-09-01.json": one_run(0.9), "claude/run_2026-08-01.json": one_run(0.8)}
    assert winners(Read(dated)) == ["gpt-4o"]


def test_accuracy_at_a_rank_is_still_an_accuracy():
    assert winners(first({"model": ["elm", "oak"], "rank-1 accuracy": [0.9, 0.8]})) == ["elm"]
