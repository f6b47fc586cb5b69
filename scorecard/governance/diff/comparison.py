"""Two studies or recorded runs, side by side: the rules, the data, the checks and the outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from scorecard.base.wording import count, quoted, series
from scorecard.governance.checklist.freezes import changes
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.diff.cause import Cause, cause_of, has_the_same_trial_files
from scorecard.governance.ledger import trial_digests
from scorecard.plan.checklist import CheckResult, RuleDifference, Status

CheckMove = Literal[
    "fixed", "still_failing", "newly_failing", "newly_passing", "no_longer_covered", "not_covered", "removed"
]
_WHAT_A_FIGURE_IS = ("column", "per", "aggregate", "against", "checked_by", "missing", "unit", "better")


class CheckChange(NamedTuple):
    """How one check's result moved."""

    move: CheckMove
    before: CheckResult | None
    after: CheckResult | None
    rule_changed: bool

    @property
    def latest(self) -> CheckResult:
        return next(filter(None, (self.after, self.before)))

    @property
    def statuses(self) -> list[Status | None]:
        return [each.verdict.status if each else None for each in (self.before, self.after)]


class NameChanges(NamedTuple):
    added: list[str]
    removed: list[str]
    changed: list[str]


def listed(before: Mapping[str, Any], after: Mapping[str, Any]) -> NameChanges:
    changed = sorted(name for name in before.keys() & after.keys() if before[name] != after[name])
    return NameChanges(sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys()), changed)


@dataclass(frozen=True, eq=False)
class Diff:
    """What differs from snapshot `a` to snapshot `b`."""

    a: Snapshot
    b: Snapshot

    @cached_property
    def rules(self) -> list[RuleDifference]:
        a, b = self.a, self.b
        if a.subject is None or b.subject is None:  # the scripts of one are unknown, which is no change
            return [change for change in changes(a.rules.tree, b.rules.tree) if ".sha256" not in change.rule]
        return list(changes(a.rules.tree, b.rules.tree))

    @cached_property
    def data(self) -> dict[str, NameChanges]:
        a, b = self.a, self.b
        before, after = a.governed.trials, b.governed.trials
        others = [] if has_the_same_trial_files(a, b) else sorted(before.keys() & after.keys())
        changed = [name for name in others if trial_digests.differ(before[name], after[name])]
        found = {
            "trial_files": listed(_trial_files(a), _trial_files(b)),
            "candidates": listed(dict.fromkeys(before), dict.fromkeys(after))._replace(changed=changed),
            "cases": listed(_cases(a), _cases(b)),
        }
        if a.governed.has_unread_trials or b.governed.has_unread_trials:  # which is not to have had none
            found = dict.fromkeys(found, NameChanges([], [], []))
        return found | {"subject": _subject(a, b)}

    @cached_property
    def facts(self) -> list[RuleDifference]:
        both = self.a.governed.facts.keys() & self.b.governed.facts.keys()
        return list(changes(facts_of(self.a, both), facts_of(self.b, both)))

    @cached_property
    def checks(self) -> list[CheckChange]:
        """All but those that passed both times."""
        before, after = ({result.key: result for result in each.checklist.results} for each in (self.a, self.b))
        moved = []
        for key in {**after, **before}:
            old, new = before.get(key), after.get(key)
            if move := _move(old and old.verdict.status, new and new.verdict.status):
                is_other = any(f"{change.rule}.".startswith(f"checks.{key[0]}.") for change in self.rules)
                moved.append(CheckChange(move, old, new, is_other))
        return moved

    @cached_property
    def other_changes(self) -> list[str]:
        """What a reader of the study would notice, and the rest of the diff passes over."""
        before, after = beside_the_figures(self.a), beside_the_figures(self.b)
        return [part for part in before if part in after and before[part] != after[part]]

    @property
    def is_otherwise_the_same(self) -> bool:
        """Apart from the results of checks."""
        return not (self.rules or self.facts or any(map(any, self.data.values())))

    @property
    def fewer_tests(self) -> list[tuple[CheckResult, int, int]]:
        before = {result.key: _tests_run(result) for result in self.a.checklist.results}
        now = ((result, _tests_run(result)) for result in self.b.checklist.results if result.verdict.status == "pass")
        return [(result, before[result.key], ran) for result, ran in now if ran < before.get(result.key, 0)]

    @property
    def unrepeatable(self) -> list[CheckChange]:
        """Machine checks that went both ways although nothing on record differs."""
        if not self.is_otherwise_the_same or not (self.a.subject and self.b.subject):
            return []
        flipped = (each for each in self.checks if {*each.statuses} == {"pass", "fail"})
        return [each for each in flipped if not each.latest.check.is_by_hand]

    @cached_property
    def cause(self) -> Cause | None:
        return cause_of(self.a, self.b, rules_changed=bool(self.rules))

    @cached_property
    def obstacles(self) -> dict[str, str]:
        """Why the two are not comparable, by code."""
        return dict(self._obstacles())

    def _obstacles(self) -> Iterator[tuple[str, str]]:
        a, b, cases = self.a, self.b, self.data["cases"]
        if a.governed.task != b.governed.task:
            yield "different_task", f"The tasks differ: {quoted(a.governed.task)} and {quoted(b.governed.task)}."
        if void := [each.name for each in (a, b) if each.checklist.changed_by_run]:
            yield "void_run", f"The subject changed during the checks of {series(void)}, which makes them void."
        if (a.outcome is None) != (b.outcome is None):
            without = b if a.outcome else a
            unread = f"The trials of {without.name} were not read, since its plan had no weights."
            yield "no_trials", unread if without.governed.trials_present else f"There are no trials in {without.name}."
        elif cases.added or cases.removed:
            only = f"{count(len(cases.removed), 'case')} only in {a.name}, and {len(cases.added):,} only in {b.name}"
            yield "different_cases", f"The figures are over different cases: {only}."
        elif a.outcome and b.outcome and _compared(a) != _compared(b):
            yield "different_cases", "The figures are over different cases, since other ones were common to all."
        elif _case_counts_differ(a, b):
            yield "different_cases", "The figures are over different cases, since the summaries' counts differ."
        if a.outcome and b.outcome and set(a.outcome.candidates).isdisjoint(b.outcome.candidates):
            yield "no_common_candidate", "They have no candidate in common."
        for what, old, new in (
            ("dataset", a.rules.dataset_version, b.rules.dataset_version),
            ("grader", a.rules.grader_version, b.rules.grader_version),
        ):
            if old != new:
                versions = " and ".join(each or "none declared" for each in (old, new))
                yield f"different_{what}", f"The versions of the {what} differ: {versions}."
        if redefined := [change.rule for change in self.rules if _redefines_a_figure(change.rule)]:
            yield "different_measure", f"The figures are not measured alike: {series(redefined)} changed."
        if len({_ran_commands(each) for each in (a, b)} - {None}) > 1:
            yield "commands_not_run", "The commands were run for only one of the two."


def _tests_run(result: CheckResult) -> int:
    return (result.verdict.evidence.passed or 0) + result.verdict.evidence.failed


def _move(before: str | None, after: str | None) -> CheckMove | None:
    if after is None:
        return "removed"
    if after == "pass":
        return None if before == "pass" else "fixed" if before == "fail" else "newly_passing"
    if after == "fail":
        return "still_failing" if before == "fail" else "newly_failing"
    return "no_longer_covered" if before in ("pass", "fail") else "not_covered"


def _subject(a: Snapshot, b: Snapshot) -> NameChanges:
    found = listed(a.subject, b.subject) if a.subject is not None and b.subject is not None else NameChanges([], [], [])
    # Under other globs a file may have left the subject without going anywhere.
    return found if a.rules.subject == b.rules.subject else NameChanges([], [], found.changed)


def _trial_files(snapshot: Snapshot) -> dict[str, str]:
    return dict(snapshot.outcome.study.inputs[1:]) if snapshot.outcome else {}


def beside_the_figures(snapshot: Snapshot) -> dict[str, object]:
    governed, parts = snapshot.governed, dict[str, object]()
    if plan := governed.plan:
        prices = {name: price.model_dump(mode="json") for name, price in plan.prices.items()}
        parts |= {"the plan's notes": plan.notes, "the prices": prices}
    if governed.study:
        study = governed.study
        labels = (
            study.case_labels.to_dict(),
            study.clusters is not None and study.clusters.to_dict(),
            [*study.must_pass],
        )
        parts |= {"the trials' texts": governed.texts, "the cases' labels": labels}
    return parts


def _cases(snapshot: Snapshot) -> dict[str, None]:
    return dict.fromkeys(snapshot.outcome.study.trials["case"].cat.categories) if snapshot.outcome else {}


def _case_counts_differ(a: Snapshot, b: Snapshot) -> bool:
    """Summaries name no cases, so their counts are all there is to compare."""
    old, new = (each.outcome.study.summaries if each.outcome else None for each in (a, b))
    return bool(old and new and any(new.cases.get(name, cases) != cases for name, cases in old.cases.items()))


def _compared(snapshot: Snapshot) -> set[str]:
    omissions = snapshot.outcome.study.coverage.omissions if snapshot.outcome else []
    return set(_cases(snapshot)).difference(*(omission.cases for omission in omissions))


def facts_of(snapshot: Snapshot, candidates: set[str]) -> dict[str, Any]:
    governed = snapshot.governed
    day = governed.study.as_of if governed.study else governed.plan and governed.plan.as_of
    own = {name: governed.facts[name].model_dump(mode="json", exclude_defaults=True) for name in candidates}
    return {"as_of": str(day), "candidates": own}


def _redefines_a_figure(rule: str) -> bool:
    section, last = rule.split(".")[0], rule.rpartition(".")[2]
    return section in ("reading", "coverage", "answers", "exchange_rates") or (
        section == "metrics" and rule.count(".") > 1 and last in _WHAT_A_FIGURE_IS
    )


def _ran_commands(snapshot: Snapshot) -> bool | None:
    codes = [each.verdict.code for each in snapshot.checklist.results if each.check.kind in ("command", "tests")]
    return any(code != "not_run" for code in codes) if codes else None
