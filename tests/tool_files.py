"""Small fictional files of MLflow, DeepEval, pydantic-evals, Ragas, Phoenix and Every Eval Ever, for tests to alter."""

import json

import pandas as pd

from tests.results import lines


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def feedback(name="correct", value=True, **changes):
    return {"assessment_name": name, "feedback": {"value": value}, "valid": True} | changes


def trace(case="x", *assessments, model="m", run="r1", state="OK", span="answer"):
    attributes = {"mlflow.spanInputs": json.dumps({"q": case})} | ({"mlflow.llm.model": f'"{model}"'} if model else {})
    metadata = {
        "mlflow.sourceRun": run,
        "mlflow.trace.cost": '{"total_cost": 0.01}',
        "mlflow.trace.tokenUsage": '{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}',
    }
    info = {"trace_id": f"tr-{run}-{model}-{case}", "state": state, "execution_duration_ms": 90}
    info |= {"trace_metadata": metadata, "tags": {"case_id": case}, "assessments": list(assessments or [feedback()])}
    return {"info": info, "data": {"spans": [{"name": span, "parent_span_id": None, "attributes": attributes}]}}


def trace_row(whole, **changes):
    """Without the column `trace`, so that the Python literals are read."""
    info = whole["info"]
    row = {key: info[key] for key in ("trace_id", "state", "trace_metadata", "tags", "assessments")}
    return row | {"execution_duration": 90, "request": "", "spans": whole["data"]["spans"]} | changes


def metric(name="Correct", score=1.0, **changes):
    return {"name": name, "threshold": 0.5, "score": score, "success": score >= 0.5} | changes


def deepeval_case(name="x", *metrics, **changes):
    case = {"name": name, "input": f"Question {name}", "actualOutput": "yes", "completionTime": 0.1, "tokenCost": 0.01}
    return case | {"metricsData": list(metrics or [metric()]), "runDuration": 9.0} | changes


def deepeval_run(*cases, model="m", **more):
    return {"testCases": list(cases), "metricsScores": [], "hyperparameters": {"model": model}} | more


def pydantic_case(name="x", passed=True, **changes):
    case = {"name": name, "inputs": f"Question {name}", "output": "yes", "metrics": {"cost": 0.01}}
    case |= {"assertions": {"Correct": {"value": passed}}, "scores": {"Brevity": {"value": 0.5}}}
    return case | {"task_duration": 0.1, "total_duration": 9.0, "evaluator_failures": []} | changes


def pydantic_report(*cases, name="m", **more):
    return {"name": name, "cases": list(cases), "failures": []} | more


def ragas_rows(**columns):
    rows = zip(*columns.values(), strict=True)
    usual = {"retrieved_contexts": "['A note']", "response": "yes"}
    return [
        {"user_input": f"Question {at}"} | usual | dict(zip(columns, row, strict=True)) for at, row in enumerate(rows)
    ]


def phoenix_row(case="x", **changes):
    row = {"example_id": case, "repetition_number": 1, "input": {"q": case}, "reference_output": {}, "output": "yes"}
    row |= {"error": None, "latency_ms": 20.5, "trace_id": f"trace-{case}"}
    return row | {"annotations": [{"name": "correct", "score": 1.0, "error": None}]} | changes


def eee_row(case="x", score=1.0, **changes):
    row = {"evaluation_id": "t/lab_m/1.0", "model_id": "lab/m", "evaluation_name": "t", "sample_id": case}
    row |= {"evaluation_result_id": "correct:accuracy", "interaction_type": "single_turn", "metadata": {"epoch": "1"}}
    row |= {"input": {"raw": f"Question {case}"}, "output": {"raw": ["yes"]}, "evaluation": {"score": score}}
    row |= {"token_usage": {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}, "error": None}
    return row | {"performance": {"latency_ms": 2, "generation_time_ms": 100}} | changes


def eee_aggregate(**config):
    result = {"evaluation_result_id": "correct:accuracy", "evaluation_name": "t", "metric_config": config}
    return {"evaluation_id": "t/lab_m/1.0", "model_info": {"name": "lab/m-1"}, "evaluation_results": [result]}


def promptfoo_older_row(model="m", case="a", **changes):
    row = {"provider": {"id": model}, "prompt": {"raw": f"Sort {case}", "display": "Sort {{t}}"}, "vars": {"t": case}}
    return row | {"response": {"output": "x"}, "success": True, "score": 1, "latencyMs": 500} | changes


def promptfoo_older_export(*rows, **config):
    return {"results": {"version": 2, "results": list(rows)}, "config": config}


def samples(tool):
    """Sets of files, each of which is a study."""
    traces = [trace("x"), trace("y", feedback(value=False), feedback("tone", 0.5)), trace("z", state="ERROR")]
    scores = ragas_rows(correct=[1, 0, 1], faithfulness=[0.5, 1, None])
    examples = [phoenix_row("x"), phoenix_row("y", error="Timeout")]
    flat = [
        {key: cell for key, cell in row.items() if key != "annotations"} | {"annotation_correct_score": 1}
        for row in examples
    ]
    failure = {"name": "z", "inputs": "Question z", "error_message": "HTTP 500", "error_stacktrace": ""}
    return {
        "mlflow": [{"t.jsonl": lines(traces)}, {"t.csv": as_csv(map(trace_row, traces))}],
        "deepeval": [{"r.json": deepeval_run(deepeval_case("x"), deepeval_case("y", metric(score=0.0)))}],
        "pydantic-evals": [{"r.json": pydantic_report(pydantic_case(), pydantic_case("y"), failures=[failure])}],
        "ragas": [{"m.csv": as_csv(scores)}, {"m.jsonl": lines(scores)}],
        "phoenix": [{"m.json": examples}, {"m.csv": as_csv(flat)}],
        "every-eval-ever": [{"a_samples.jsonl": lines([eee_row("x"), eee_row("y", 0)]), "a.json": eee_aggregate()}],
    }[tool]
