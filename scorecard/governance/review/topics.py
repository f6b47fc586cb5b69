"""What a thread is about, and what of that has not passed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecard.base.errors import coded
from scorecard.base.wording import quoted, suggestion
from scorecard.gates.result import GateResult
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.records import Topic, TopicKind
from scorecard.plan.checklist import CheckResult


def names_of(kind: TopicKind, now: Snapshot) -> list[str]:
    """What a thread of that kind can be about. A study-wide check counts as a gate."""
    governed, outcome = now.governed, now.outcome
    if kind == "candidate":
        return list(governed.facts)
    if kind == "weight":
        return list(governed.rules.metrics)
    if kind == "case" and outcome and not outcome.study.summaries:
        short = outcome.study.other_name_of_case
        return sorted(short.get(name, name) for name in outcome.study.trials["case"].cat.categories)
    if kind == "case":
        return list(governed.protocol.cases)
    limited = [name for name, metric in governed.rules.metrics.items() if metric.limits]
    gates = [gate.gate.name for own in outcome.gates.values() for gate in own] if outcome else limited
    return list(dict.fromkeys([*gates, *(result.check.gate for result in now.checklist.results)]))


def checked_topic(topic: Topic, now: Snapshot) -> Topic:
    """A fixture's weight may also be named as its file names it, and a case by the input behind its short id."""
    if topic.kind == "case" and now.outcome:
        short = now.outcome.study.other_name_of_case
        topic = replace(topic, name=short.get(str(topic.name), topic.name))
    if topic.kind == "weight" and topic.name not in (metrics := now.governed.rules.metrics):
        by_key = {metric.weight_key: name for name, metric in metrics.items()}
        topic = replace(topic, name=by_key.get(str(topic.name), topic.name))
    named: list[tuple[TopicKind, str | None]] = [("candidate", topic.candidate), (topic.kind, topic.name)]
    for kind, name in named:
        if name is not None and name not in (known := names_of(kind, now)):
            hint = suggestion(name, known, f"{kind}s")
            raise coded(f"unknown_{kind}", kind, f"this study has no {kind} {quoted(name)}. {hint}")
    return topic


def gates_of(topic: Topic, now: Snapshot) -> Iterator[tuple[str, GateResult]]:
    """Each with its candidate. Those of a case are the ones that are missed on it."""
    if (outcome := now.outcome) is None or topic.kind == "weight":
        return
    for candidate in (name for name in outcome.candidates if topic.candidate in (None, name)):
        for gate in outcome.gates[candidate]:
            if topic.kind == "case":
                case = outcome.study.case_called(str(topic.name))
                is_meant = case in gate.gate.cases_concerned(gate)
            else:
                is_meant = topic.name in (None, gate.gate.name)
            yield from [(candidate, gate)] if is_meant else []


def checks_of(topic: Topic, now: Snapshot) -> Sequence[CheckResult]:
    """The study-wide check that a thread on a gate may be about."""
    return [result for result in now.checklist.study_wide if (topic.kind, topic.name) == ("gate", result.check.gate)]
