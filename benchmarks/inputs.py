"""Seeded, fictional studies of any size: a fixture, or the same trials as a plan with a Parquet file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

_SCENARIOS = {
    "baseline": (0.4, 0.1, 0.1, 0.2, 0.2),
    "quality-priority": (0.8, 0.05, 0.05, 0.05, 0.05),
    "efficiency-priority": (0.1, 0.05, 0.05, 0.4, 0.4),
}
_TASK, _AS_OF = "Fictional ticket routing", "2026-12-01"
_CAPABILITIES, _DEPLOYMENTS = ["structured-output", "tool-calling"], ["managed-api", "self-hosted"]
_ROWS_IN_A_GROUP = 1024 * 1024  # what pandas writes


def _name(position: int) -> str:
    return f"model-{position:03d}"


def _facts(position: int) -> dict[str, Any]:
    """Every tenth has expired evidence, so that the gates have something to say."""
    return {
        "evidence": {
            "status": "verified",
            "owner": "model-risk",
            "checked_on": "2026-06-01",
            "uri": f"urn:example:{_name(position)}",
            "expires_on": "2026-11-01" if position % 10 == 9 else "2027-06-01",
            "missing_items": [],
        },
        "deployment": _DEPLOYMENTS[position % 2],
        "capabilities": list(_CAPABILITIES),
        "data_policy": {"training_use": False, "retention_days": 7},
    }


def _trials(candidates: int, cases: int, repeats: int) -> Iterator[pd.DataFrame]:
    """One candidate's at a time, under a fixture's keys."""
    random, size = np.random.default_rng(1), cases * repeats
    difficulty = random.uniform(-0.2, 0.2, cases).repeat(repeats)
    case_ids = pd.Series([f"case-{case:05d}" for case in range(cases)]).repeat(repeats).reset_index(drop=True)
    runs = pd.Series([f"-{case}-{repeat}" for case in range(cases) for repeat in range(repeats)])
    for position in range(candidates):
        is_valid = random.random(size) < random.uniform(0.9, 1)
        yield pd.DataFrame(
            {
                "trial_id": f"t-{position}" + runs,
                "case_id": case_ids,
                "task_success": is_valid & (random.random(size) < random.uniform(0.65, 1) - difficulty),
                "structured_output_valid": is_valid,
                "tool_success": random.choice([1, 0.75, 0.5, 0], size, p=[0.78, 0.11, 0.07, 0.04]),
                "latency_ms": np.ceil(random.lognormal(np.log(random.uniform(300, 1800)), 0.35, size)).astype(int),
                "cost_usd": (random.uniform(0.001, 0.021) * random.uniform(0.7, 1.3, size)).round(6),
            }
        )


def write_fixture(path: Path, candidates: int = 50, cases: int = 2000, repeats: int = 5) -> Path:
    keys = ("task_success", "structured_output", "tool_success", "latency_headroom", "cost_headroom")
    weights = {name: dict(zip(keys, shares, strict=True)) for name, shares in _SCENARIOS.items()}
    decision = {
        "task": _TASK,
        "as_of": _AS_OF,
        "required_capabilities": _CAPABILITIES,
        "allowed_deployments": _DEPLOYMENTS,
        "require_no_training": True,
        "max_retention_days": 30,
        "max_p95_latency_ms": 3000,
        "max_avg_cost_usd": 0.02,
        "min_trials_per_case": 2,
        "min_task_success_rate": 0.6,
        "min_structured_output_rate": 0.9,
        "min_tool_success_rate": 0.7,
        "weights": weights.pop("baseline"),
        "sensitivity_weights": [{"name": name, "weights": shares} for name, shares in weights.items()],
    }
    with path.open("w") as file:
        file.write(f'{{"version": "benchmark", "decision": {json.dumps(decision)}, "candidates": [')
        for position, trials in enumerate(_trials(candidates, cases, repeats)):
            candidate = {"id": _name(position), **_facts(position), "trials": trials.to_dict("records")}
            file.write((", " if position else "") + json.dumps(candidate))
        file.write("]}")
    return path


def save_as(plan: Path, ending: str) -> Path:
    """The trials of a plan from `write_plan`, in another format. The plan then reads that file."""
    parquet, path = plan.with_suffix(".parquet"), plan.with_suffix(ending)
    trials = pd.read_parquet(parquet)
    if ending == ".csv":
        trials.to_csv(path, index=False)
    elif ending == ".jsonl":
        trials.to_json(path, orient="records", lines=True)
    elif ending == ".xlsx":
        trials.to_excel(path, index=False)
    plan.write_text(plan.read_text().replace(parquet.name, path.name))
    return path


def write_plan(path: Path, candidates: int, cases: int, repeats: int, *, unique_ids: bool = False) -> Path:
    """The Parquet file gets the plan's name. A trial's id is its number within the case, or text unique in the file."""
    parts = []
    for position, trials in enumerate(_trials(candidates, cases, repeats)):
        ids = trials["trial_id"] if unique_ids else np.tile(np.arange(1, repeats + 1), cases)
        parts.append(pa.Table.from_pandas(trials.assign(trial_id=ids, model=_name(position)), preserve_index=False))
    pq.write_table(pa.concat_tables(parts), path.with_suffix(".parquet"), row_group_size=_ROWS_IN_A_GROUP)
    metrics = {
        "task_success": {"better": "higher", "min": 0.6},
        "structured_output_valid": {"better": "higher", "min": 0.9, "proves": "structured-output"},
        "tool_success": {"better": "higher", "min": 0.7, "proves": "tool-calling"},
        "p95_latency_ms": {"column": "latency_ms", "aggregate": "p95", "better": "lower", "max": 3000, "unit": "ms"},
        "avg_cost_usd": {"column": "cost_usd", "better": "lower", "max": 0.02, "unit": "USD"},
    }
    weights = {name: dict(zip(metrics, shares, strict=True)) for name, shares in _SCENARIOS.items()}
    columns = {"candidate": "model", "case": "case_id", "trial": "trial_id"}
    plan = {
        "format": 2,
        "version": "benchmark",
        "task": _TASK,
        "as_of": _AS_OF,
        "requirements": {
            "evidence": True,
            "capabilities": _CAPABILITIES,
            "deployments": _DEPLOYMENTS,
            "no_training": True,
            "max_retention_days": 30,
            "min_trials_per_case": 2,
        },
        "metrics": metrics,
        "weights": weights.pop("baseline"),
        "scenarios": weights,
        "candidates": {_name(position): _facts(position) for position in range(candidates)},
        "trials": [{"path": path.with_suffix(".parquet").name, "columns": columns}],
    }
    path.write_text(yaml.safe_dump(plan, sort_keys=False))
    return path
