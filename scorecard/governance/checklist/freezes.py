"""What a freeze records of a plan, and how two such records differ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scorecard.governance.ledger.chain import digest_of
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import FREEZE, History
from scorecard.governance.ledger.watched_files import WatchedFiles
from scorecard.plan.checklist import Change, Freeze, Step
from scorecard.plan.digest import canonical, canonical_rules
from scorecard.plan.models.source import Source

FrozenRules = dict[str, Any]
READING = "reading"
DIGESTS = "sha256"  # under a check: of its scripts and anchors
HOW_IT_IS_READ = ("success", "values", "where", "exclude", "copy_of")  # a source's rules, with columns.error
_WEIGHTS = ("weights", "scenarios", "weight_ranges")


def rules_in(around: WatchedFiles) -> FrozenRules:
    project = around.project
    rules: FrozenRules = json.loads(canonical_rules(project.rules)) | {"task": project.task}
    if plan := project.plan:
        stated = {"success_metric": plan.success_metric, READING: _readings(plan.trials)}
        rules |= {key: value for key, value in stated.items() if value}
    for name, check in rules.get("checks", {}).items():
        check |= {DIGESTS: dict(around.scripts[name])} if name in around.scripts else {}
    return rules


def scope_of(rules: FrozenRules, kind: str) -> list[Any]:
    """What the plan says outside a check of that kind, and yet decides its result."""
    reports = {path for check in rules.get("checks", {}).values() for path in check.get("reports", [])}
    return [rules.get("subject"), reports, rules.get("author") if kind == "judge" else None]


def _readings(sources: Sequence[Source]) -> dict[str, Any]:
    """What counts as success, as an error and as a trial. While all sources agree, adding one changes no rule."""
    readings = [_reading(source) for source in sources]
    if all(reading == readings[0] for reading in readings):
        return readings[0] if readings else {}
    by_source: dict[str, Any] = {}
    for source, reading in zip(sources, readings, strict=True):
        name = name_of(source)
        by_source[name if name not in by_source else f"{name} ({len(by_source) + 1})"] = reading
    return {"sources": by_source}


def name_of(source: Source) -> str:
    return ", ".join(filter(None, [*(source.path or []), source.sheet, source.candidate]))


def _reading(source: Source) -> Any:
    reading = source.model_dump(include=set(HOW_IT_IS_READ), exclude_defaults=True)
    more = {"error": source.columns.error, "exclude": list(source.exclude)}
    return json.loads(canonical(reading | {key: value for key, value in more.items() if value}))


def changes(before: Mapping[str, Any], after: Mapping[str, Any], under: str = "") -> Iterator[Change]:
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changes(old, new, f"{under}{key}.")
        elif not under and isinstance(old or new, dict) and key != "weights":  # a section's first or last entries
            yield from changes(old or {}, new or {}, f"{key}.")
        elif old != new:
            yield Change(f"{under}{key}", old, new)


def only_adds_weights(before: FrozenRules, after: FrozenRules) -> bool:
    """The step that may follow a freeze without weights. A scenario that was frozen already stays as it is."""
    added = (change.before is None and change.rule.split(".")[0] in _WEIGHTS for change in changes(before, after))
    return "weights" not in before and "weights" in after and all(added)


def steps_of(history: History) -> list[Step]:
    steps, before = [], None
    for event in history.of_kind(FREEZE):
        rules = event.data["rules"]
        is_weights = before is not None and only_adds_weights(before, rules)
        dropped = [
            Change(f"checks.{name}.tests", own, None) for name, own in event.data.get("dropped_tests", {}).items()
        ]
        steps.append(
            Step(
                event=event.number,
                at=event.at,
                actor=event.actor,
                version=event.data["version"],
                kind="first" if before is None else "weights" if is_weights else "change",
                reason=event.data["reason"],
                changes=[] if before is None else [*changes(before, rules), *([] if is_weights else dropped)],
                results_recorded=history.had_results_before(event.number, of_checks_too=not is_weights),
                trials_present=event.data["trials_present"],
            )
        )
        before = rules
    return steps


def freeze_of(project: Project, rules: FrozenRules, history: History) -> Freeze:
    if (last := history.last(FREEZE)) is None:
        return Freeze("not_frozen")
    frozen = last.data["rules"]
    differences = list(changes(frozen | {"version": last.data["version"]}, rules | {"version": project.version}))
    return Freeze(
        state="changed" if differences else "frozen" if "weights" in frozen else "awaiting_weights",
        steps=steps_of(history),
        changes=differences,
        sha256=digest_of(frozen),
        missing_cases=project.study.lacking(frozen.get("cases", [])) if project.study else [],
        files={
            name: digest for own in frozen.get("checks", {}).values() for name, digest in own.get(DIGESTS, {}).items()
        },
    )
