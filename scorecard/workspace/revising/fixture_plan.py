"""A fixture as the plan and the table that give the same result, since format 1 has no place for most changes."""

import hashlib

from scorecard.base.columns import KEYS
from scorecard.loading import load_study
from scorecard.metrics.metric import Metric
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import BASELINE
from scorecard.plan.yaml_text import plan_text
from scorecard.readers.files import File, Uploads
from scorecard.readers.tables.writing import as_csv
from scorecard.study.study import Study

_TRIALS = "trials.csv"


def with_a_plan(study: Study) -> Study:
    """The study itself, unless it is a fixture."""
    if study.plan:
        return study
    rules, table = study.rules, as_csv(study.trials[KEYS].join(study.values))
    scenarios = {name: dict(weights) for name, weights in rules.scenarios.items()}
    verdicts = [metric.column for metric in rules.metrics.values() if metric.is_rate]
    plan = {
        "format": 2,
        "version": study.version,
        "task": study.task,
        "as_of": study.as_of,
        "requirements": rules.requirements.model_dump(exclude_defaults=True),
        "metrics": {name: _metric(metric) for name, metric in rules.metrics.items()},
        "weights": scenarios.pop(BASELINE),
        "scenarios": scenarios,
        "candidates": {name: facts.model_dump(exclude_none=True) for name, facts in study.facts.items()},
        # As a copy's table, whose rows are not questioned again: in a fixture, a cost of 0 is a cost.
        "trials": [{"path": _TRIALS, "copy_of": {"sha256": hashlib.sha256(table).hexdigest(), "verdicts": verdicts}}],
    }
    return load_study(File("study.yaml", plan_text(plan).encode()), Uploads({_TRIALS: table}))


def _metric(metric: Metric) -> Written:
    written = {
        "column": metric.column if metric.column != metric.name else None,
        "aggregate": None if metric.aggregate.is_average else metric.aggregate.name,
        **{key: getattr(metric, key) for key in ("better", "min", "max", "unit", "proves")},
    }
    return {key: value for key, value in written.items() if value is not None}
