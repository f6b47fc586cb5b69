"""What a freeze records of a plan, and how two such records differ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scorecard.governance.ledger.chain import digest_of
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import FreezeEvent
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.records import FrozenRules
from scorecard.plan.checklist import Freeze, FreezeStep, RuleDifference
from scorecard.plan.digest import canonical, canonical_rules
from scorecard.plan.models.checks import CheckProtocol
from scorecard.plan.models.source import Source

# A source's rules, with columns.error.
HOW_IT_IS_READ = ("success", "records", "values", "where", "exclude", "summary", "pairs", "copy_of")
_BY_SOURCE = "sources"
_WEIGHTS = ("weights", "scenarios", "weight_ranges")


def rules_of_plan(context: StudyContext) -> FrozenRules:
    """What a freeze would record now."""
    governed = context.governed
    tree = json.loads(canonical_rules(governed.rules)) | {"task": governed.task}
    if plan := governed.plan:
        stated = {"success_metric": plan.success_metric, "reading": _readings(plan.trials)}
        tree |= {key: value for key, value in stated.items() if value}
    rules = FrozenRules.model_validate(tree)
    for name in rules.checks.keys() & context.files.scripts.keys():
        rules.checks[name] = rules.checks[name].model_copy(update={"sha256": context.files.scripts[name]})
    return rules


def is_read_uniformly(rules: FrozenRules) -> bool:
    return _BY_SOURCE not in rules.reading


def _readings(sources: Sequence[Source]) -> dict[str, Any]:
    """What counts as success, as an error and as a trial. While all sources agree, adding one changes no rule."""
    readings = [_reading(source) for source in sources]
    if all(reading == readings[0] for reading in readings):
        return readings[0] if readings else {}
    by_source: dict[str, Any] = {}
    for source, reading in zip(sources, readings, strict=True):
        name = name_of(source)
        by_source[name if name not in by_source else f"{name} ({len(by_source) + 1})"] = reading
    return {_BY_SOURCE: by_source}


def name_of(source: Source) -> str:
    return ", ".join(filter(None, [*(source.path or []), source.sheet, source.records, source.candidate]))


def _reading(source: Source) -> Any:
    reading = source.model_dump(include=set(HOW_IT_IS_READ), exclude_defaults=True)
    more = {"error": source.columns.error, "exclude": list(source.exclude)}
    return json.loads(canonical(reading | {key: value for key, value in more.items() if value}))


def changes(before: Mapping[str, Any], after: Mapping[str, Any], under: str = "") -> Iterator[RuleDifference]:
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changes(old, new, f"{under}{key}.")
        elif not under and isinstance(old or new, dict) and key != "weights":  # a section's first or last entries
            yield from changes(old or {}, new or {}, f"{key}.")
        elif old != new:
            yield RuleDifference(f"{under}{key}", old, new)


def has_files_to_freeze(protocol: CheckProtocol) -> bool:
    """Scripts or anchors, which only the plan's own folder has."""
    return bool(protocol.anchors or any(check.run for check in protocol.checks))


def only_adds_weights(before: FrozenRules, after: FrozenRules) -> bool:
    """The step that may follow a freeze without weights. A scenario that was frozen already stays as it is."""
    if before.weights is not None or after.weights is None:
        return False
    return all(each.before is None and each.rule.split(".")[0] in _WEIGHTS for each in changes(before.tree, after.tree))


def steps_of(history: History) -> list[FreezeStep]:
    steps = []
    before: FrozenRules | None = None
    for event in history.of_kind(FreezeEvent):
        is_weights = before is not None and only_adds_weights(before, event.rules)
        changed = list(changes(before.tree, event.rules.tree)) if before else []
        if before and not is_weights:
            changed += [
                RuleDifference(f"checks.{name}.tests", own, None) for name, own in sorted(event.dropped_tests.items())
            ]
        steps.append(
            FreezeStep(
                event=event.number,
                at=event.at,
                actor=event.actor,
                version=event.version,
                kind="first" if before is None else "weights" if is_weights else "change",
                reason=event.reason,
                changes=changed,
                results_recorded=history.had_results_before(event.number, of_checks_too=not is_weights),
                trials_present=event.trials_present,
            )
        )
        before = event.rules
    return steps


def freeze_of(context: StudyContext, rules: FrozenRules) -> Freeze:
    governed = context.governed
    if (last := context.history.last(FreezeEvent)) is None:
        return Freeze("not_frozen")
    frozen = last.rules
    differences = list(changes(frozen.tree | {"version": last.version}, rules.tree | {"version": governed.version}))
    return Freeze(
        state="changed" if differences else "awaiting_weights" if frozen.weights is None else "frozen",
        steps=steps_of(context.history),
        changes=differences,
        sha256=digest_of(frozen),
        missing_cases=governed.study.overdue(frozen.cases) if governed.study else [],
        files={name: digest for check in frozen.checks.values() for name, digest in sorted(check.sha256.items())},
    )
