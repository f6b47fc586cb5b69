"""Which scores a model gave, as far as each tool's file says so."""

import pytest

from scorecard.plan.models.answers import Answers
from scorecard.plan.models.source import Source
from scorecard.readers.files import File
from scorecard.readers.formats import read_results
from scorecard.readers.reader import ToolFile
from scorecard.readers.table import WantedColumns
from scorecard.readers.tools.success import choose_success
from scorecard.readers.tools.unify import ToolTables
from tests import tool_files as made
from tests.results import (
    EXPORTS,
    SCORING,
    as_bytes,
    inspect_log,
    inspect_sample,
    lines,
    lm_eval_run,
    lm_eval_sample,
    model_call,
    on_disk,
    promptfoo_export,
    promptfoo_row,
)
from tests.studies import SHARED, needs_shared

MORE_EXPORTS = SHARED / "data" / "tool-exports-2"
SUCCESS = "task_success"
OVERALL = {SUCCESS, "score"}
EVERY_COLUMN = WantedColumns([], and_the_rest=True)


def judged(files, *success, wanted=EVERY_COLUMN, **answers):
    files = {name: File(name, as_bytes(content)) for name, content in files.items()}
    read = {name: read_results(file, Source(), files.get) for name, file in files.items()}
    by_file = {name: found.runs for name, found in read.items() if isinstance(found, ToolFile)}
    assert by_file
    choose_success(runs := [run for own in by_file.values() for run in own], success, "plan")
    tables = ToolTables(runs, [], Answers(answers))
    return {column for name, own in by_file.items() for column in tables.table(name, own, wanted).judged}


@needs_shared
@pytest.mark.parametrize(
    ("path", "success", "expected"),
    [
        (EXPORTS / "promptfoo/judge.json", [], {*OVERALL, "judge"}),
        (EXPORTS / "promptfoo/judge.json", ["category"], {"score", "judge"}),
        (EXPORTS / "promptfoo/four-models.jsonl", [], set()),
        (EXPORTS / "promptfoo/four-models.csv", [], set()),
        (EXPORTS / "promptfoo/v0.126-first.json", [], set()),
        (EXPORTS / "inspect/four-models", ["triage_grade"], set()),
        (EXPORTS / "lm-eval/aster-large", ["vote"], set()),
        (MORE_EXPORTS / "deepeval", [], {SUCCESS, "Correct", "Brevity"}),
        (MORE_EXPORTS / "mlflow/result-df", [], set()),
        (MORE_EXPORTS / "pydantic-evals", [], set()),
        (MORE_EXPORTS / "ragas", [], set()),
        (MORE_EXPORTS / "phoenix/aster-large.csv", [], set()),
        (MORE_EXPORTS / "every-eval-ever", [], set()),
    ],
)
def test_genuine_files(path, success, expected):
    assert judged(on_disk(path), *success) == expected


def asserting(*assertions, **changes):
    test = {"description": "x", "vars": {"topic": "tone"}, "assert": list(assertions)}
    row = promptfoo_row(testCase=test, namedScores={"tone": 1, "shape": 1, "both": 1}, **changes)
    return {"r.json": promptfoo_export([row])}


RUBRIC, IS_JSON = {"type": "llm-rubric", "metric": "tone"}, {"type": "is-json", "metric": "shape"}


@pytest.mark.parametrize(
    "kind",
    ["not-llm-rubric", "model-graded-closedqa", "g-eval", "context-recall", "pi", "promptfoo:redteam:bias"],
)
def test_promptfoo_assertions_that_ask_a_model(kind):
    assert judged(asserting(RUBRIC | {"type": kind}, IS_JSON)) == {*OVERALL, "tone"}


@pytest.mark.parametrize("kind", ["similar", "python", "human", "is-refusal", "trajectory:tool-used", "perplexity"])
def test_promptfoo_assertions_that_ask_none(kind):
    assert judged(asserting(RUBRIC | {"type": kind}, IS_JSON)) == set()


@pytest.mark.parametrize(
    ("assertion", "expected"),
    [
        (RUBRIC | {"weight": 0}, {"tone"}),
        (RUBRIC | {"metric": "{{ topic }}"}, {*OVERALL, "tone"}),
        ({"type": "llm-rubric"}, OVERALL),
        ({"type": "assert-set", "metric": "both", "assert": [RUBRIC, IS_JSON]}, {*OVERALL, "tone", "both"}),
        ({"type": "assert-set", "metric": "both", "assert": [RUBRIC | {"weight": 0}, IS_JSON]}, {"tone"}),
    ],
)
def test_a_rubric_marks_the_scores_that_it_adds_to(assertion, expected):
    assert judged(asserting(assertion, IS_JSON)) == expected


def test_a_rubric_that_never_ran_gave_no_score():
    assert judged(asserting(RUBRIC, success=False, failureReason=2, error="HTTP 500", response={})) == set()


@pytest.mark.parametrize(
    ("passed", "answer", "expected"),
    [(True, "original", {"tone"}), (False, "edited", {"tone"}), (False, "original", {*OVERALL, "tone"})],
)
def test_a_verdict_set_in_the_viewer_is_a_persons(passed, answer, expected):
    results = [{"pass": passed, "score": int(passed), "assertion": RUBRIC}, {"assertion": {"type": "human"}}]
    assert judged(asserting(RUBRIC, gradingResult={"componentResults": results}), edited_scores=answer) == expected


def test_promptfoos_older_json_has_its_assertions_in_the_results():
    grading = {"componentResults": [{"pass": True, "score": 1, "assertion": each} for each in (RUBRIC, IS_JSON)]}
    row = made.promptfoo_older_row(gradingResult=grading, namedScores={"tone": 1, "shape": 1})
    assert judged({"r.json": made.promptfoo_older_export(row)}) == {*OVERALL, "tone"}


@pytest.mark.parametrize(
    "layout",
    [
        'q,[m] p,Status,Score,Named Scores,Grader Reason\nx,no,FAIL,0.00,,"{}"\n',
        'q,[m] p\nx,"[FAIL] (0.00) no\nFail Reason: {}"\n',
    ],
)
def test_promptfoos_csv_has_only_the_reason(layout):
    assert judged({"r.csv": layout.format("The submission does not meet the criterion:\nN")}) == OVERALL
    assert judged({"r.csv": layout.format("Expected output to contain yes")}) == set()


def scorer(name, *events):
    return [
        {"event": "span_begin", "type": "scorer", "name": name, "id": name},
        *events,
        {"event": "span_end", "id": name},
    ]


@pytest.mark.parametrize(
    ("name", "score", "events", "expected"),
    [
        ("model_graded_qa", {"value": "C"}, [], {"model_graded_qa"}),
        ("model_graded_fact1", {"value": "C"}, [], {"model_graded_fact1"}),
        ("own", {"value": "C", "metadata": {"grading": [{"role": "user"}, {"role": "assistant"}]}}, [], {"own"}),
        ("own", {"value": "C", "metadata": {"grading": "strict"}}, [], set()),
        ("own", {"value": {"a": 1, "b": 0}}, scorer("own", model_call(model="judge")), {"own.a", "own.b"}),
        ("own", {"value": "C"}, [*scorer("own"), model_call(model="judge")], set()),
    ],
)
def test_inspect(name, score, events, expected):
    scores = {"match": {"value": "C"}, name: score}
    sample = inspect_sample(scores=scores, events=[model_call(), SCORING, *scorer("match"), *events])
    assert judged({"log.json": inspect_log([sample])}, "match") == expected


@pytest.mark.parametrize(
    ("function", "expected"), [("pisa_process_results_llm_judged", {SUCCESS, "acc"}), ("pisa_process_results", set())]
)
def test_lm_eval(function, expected):
    source = f"def {function}(doc, results):\n    # unlike llm_judged\n"
    assert judged(lm_eval_run("m", [lm_eval_sample()], process_results=source)) == expected


def from_a(kind, name="correct", value=True, **changes):
    return made.feedback(name, value, source={"source_type": kind}, **changes)


@pytest.mark.parametrize("kind", ["LLM_JUDGE", "AI_JUDGE"])
def test_mlflow(kind):
    trace = made.trace("x", from_a(kind), from_a("CODE", "brevity", 0.5), from_a("HUMAN", "tone", 0.5))
    assert judged({"t.jsonl": lines([trace])}) == {SUCCESS, "correct"}
    assert judged({"t.csv": made.as_csv([made.trace_row(trace)])}) == {SUCCESS, "correct"}


@pytest.mark.parametrize(("answer", "expected"), [("edited", set()), ("original", {SUCCESS, "correct"})])
def test_a_feedback_that_a_person_overrode(answer, expected):
    trace = made.trace("x", from_a("LLM_JUDGE", value=False, valid=False), from_a("HUMAN"))
    assert judged({"t.jsonl": lines([trace])}, edited_scores=answer) == expected


@pytest.mark.parametrize(
    ("name", "changes", "is_judged"),
    [
        ("Faithfulness", {}, True),
        ("Exact Match", {"evaluationModel": None}, False),
        ("Json Correctness", {}, False),
        ("Tool Correctness", {"reason": "Tool Selection Reason: No available tools were provided to assess"}, False),
        ("Tool Correctness", {"reason": "Tool Selection Reason: The search was the right tool."}, True),
    ],
)
def test_deepeval(name, changes, is_judged):
    case = made.deepeval_case("x", made.metric(), made.metric(name, **{"evaluationModel": "judge"} | changes))
    assert judged({"r.json": made.deepeval_run(case)}, "success") == ({SUCCESS, name} if is_judged else set())


@pytest.mark.parametrize("evaluator", ["LLMJudge", "GEval", "StructuredJudge"])
def test_pydantic_evals(evaluator):
    case = made.pydantic_case(
        assertions={"Correct": {"value": True, "source": {"name": "EqualsExpected"}}},
        scores={"Tone": {"value": 0.5, "source": {"name": evaluator}}},
    )
    assert judged({"r.json": made.pydantic_report(case)}) == {"Tone"}


def test_ragas():
    by_a_model = {"faithfulness", "llm_context_precision_with_reference", "factual_correctness(mode=f1)"}
    by_code = {"non_llm_context_recall", "id_based_context_precision", "semantic_similarity", "bleu_score", "correct"}
    rows = made.ragas_rows(**{name: [0.5, 1] for name in sorted(by_a_model | by_code)})
    assert judged({"m.csv": made.as_csv(rows)}) == by_a_model


@pytest.mark.parametrize(("kind", "expected"), [("LLM", {SUCCESS, "correct"}), ("CODE", set()), ("HUMAN", set())])
def test_phoenix(kind, expected):
    row = made.phoenix_row(annotations=[{"name": "correct", "score": 1, "annotator_kind": kind}])
    assert judged({"m.json": [row]}) == expected
    del row["annotations"]
    row |= {"annotation_correct_score": 1, "annotation_correct_annotator_kind": kind}
    assert judged({"m.csv": made.as_csv([row])}) == expected


def test_every_eval_ever():
    aggregate = made.eee_aggregate(llm_scoring={"judges": [{"model_info": {"name": "judge"}}]})
    assert judged({"a_samples.jsonl": lines([made.eee_row()]), "a.json": aggregate}) == {SUCCESS, "correct"}
    unnamed = made.eee_row(evaluation_result_id=None)
    assert "score" in judged({"a_samples.jsonl": lines([unnamed]), "a.json": aggregate})
    of_inspect = made.eee_row(evaluation_result_id="model_graded_qa:accuracy")
    assert "model_graded_qa" in judged({"a_samples.jsonl": lines([of_inspect])})


def test_the_columns_go_by_their_names_in_the_cells():
    metrics = [made.metric(name, evaluationModel="judge") for name in ("Answer Relevancy", "output", "Unread")]
    files = {"r.json": made.deepeval_run(made.deepeval_case("x", *metrics))}
    wanted = WantedColumns(["answer_relevancy", "score.output", "output", "latency_ms"])
    assert judged(files, "success", wanted=wanted) == {"answer_relevancy", "score.output"}
