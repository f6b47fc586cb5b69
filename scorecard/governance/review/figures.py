"""The figures that an answer rests on. Ledgers hold them, so a new row here would make every old answer stale."""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from scorecard.base.columns import ERRORED
from scorecard.base.precision import significant, total
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.chain import as_bytes
from scorecard.governance.ledger.records import Topic
from scorecard.governance.review.topics import checks_of, gates_of
from scorecard.plan.rules import COUNT_KEYS
from scorecard.selection.outcome import Outcome
from scorecard.selection.switching import advice

Row = tuple[str, str, str, Any]  # the kind of figure, its name, its candidate or "", and its value


class FigureChange(NamedTuple):
    """None stands for a figure that is unknown, or not there."""

    kind: str
    name: str
    candidate: str | None
    before: Any
    after: Any


def figures_of(topic: Topic, now: Snapshot) -> bytes:
    return as_bytes(sorted(_rows(topic, now), key=lambda row: row[:3]))


def moved(before: bytes, after: bytes) -> list[FigureChange]:
    old, new = ({tuple(row[:3]): row[3] for row in json.loads(each)} for each in (before, after))
    pairs = {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
    return [FigureChange(kind, name, candidate or None, *pair) for (kind, name, candidate), pair in pairs.items()]


def _rows(topic: Topic, now: Snapshot) -> Iterator[Row]:
    for result in checks_of(topic, now):
        yield "gate", result.check.gate, "", result.verdict.status
    for candidate, gate in gates_of(topic, now):
        yield "gate", gate.gate.name, candidate, gate.status
        yield "limit", gate.gate.name, candidate, gate.limit
        if topic.kind == "gate":
            yield "observed", gate.gate.name, candidate, gate.observed
    if topic.kind == "weight":
        for scenario, weights in now.governed.rules.scenarios.items():
            yield "weight", scenario, "", weights.get(str(topic.name), 0)
    if (outcome := now.outcome) is None:
        return
    candidates = [name for name in outcome.candidates if topic.candidate in (None, name)]
    if topic.kind == "case":
        case = outcome.study.case_called(str(topic.name))
        yield from _of_case(outcome, case, candidates)
        texts = now.governed.texts
        yield from (("texts", "", name, texts[name].get(case)) for name in candidates if name in texts)
    if topic.kind in ("study", "candidate"):
        yield from _metrics(outcome, candidates)
    if topic.kind in ("study", "candidate", "weight"):
        yield from _places(outcome, topic.candidate)


def _metrics(outcome: Outcome, candidates: list[str]) -> Iterator[Row]:
    for name, metric in outcome.rules.metrics.items():
        yield "unit", name, "", metric.written.unit
        figures = outcome.figures[name].to_dict()
        for candidate in candidates:
            yield "metric", name, candidate, None if math.isnan(figures[candidate]) else significant(figures[candidate])
    for name in COUNT_KEYS:
        counts = outcome.measurements.counts[name].to_dict()
        yield from (("count", name, candidate, counts[candidate]) for candidate in candidates)


def _places(outcome: Outcome, only: str | None) -> Iterator[Row]:
    for name, scenario in outcome.scenarios.items():
        if only is None:
            yield "winners", name, "", scenario.winners
            yield "advice", name, "", advice(outcome, scenario).decision if outcome.rules.incumbent else None
        ranking = scenario.ranking
        for candidate, rank, score in zip(ranking.index, ranking["rank"], ranking["score"], strict=True):
            if only in (None, candidate):
                yield "rank", name, candidate, int(rank)
                yield "score", name, candidate, float(score)


def _of_case(outcome: Outcome, case: str, candidates: list[str]) -> Iterator[Row]:
    study = outcome.study
    trials = study.trials[(study.trials["case"] == case) & study.trials["candidate"].isin(candidates)]
    for candidate, own in trials.groupby("candidate", observed=True):
        counts = {"trials": len(own), "errors": own[ERRORED].sum(), "counted": study.coverage.counted[own.index].sum()}
        yield from (("count", name, str(candidate), int(number)) for name, number in counts.items())
        for column, values in study.values.loc[own.index].items():
            if len(known := values.dropna().to_numpy()):
                yield "mean", str(column), str(candidate), significant(float(total(known) / len(known)))
