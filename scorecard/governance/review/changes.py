"""What counts as a change for a reply that accepts, and whether it has been undone since.

A new version, a comment in the plan, another order of rows or a second run is none.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.diff.comparison import Diff, beside_the_figures, facts_of
from scorecard.governance.ledger.chain import digest_of
from scorecard.governance.ledger.records import Topic
from scorecard.governance.review.figures import figures_of, moved

Parts = dict[str, dict[str, str]]  # by section, a digest of each part. A section that is not known is left out.
Replaced = dict[str, dict[str, str | None]]  # of the parts that changed, as they were. None was not there.


def parts_of(snapshot: Snapshot) -> Parts:
    governed, rules = snapshot.governed, dict(_leaves(snapshot.rules.tree))
    scripts = {name: rules.pop(name) for name in list(rules) if ".sha256." in name}
    parts: Parts = {
        "rules": rules,
        "facts": dict(_leaves(facts_of(snapshot, set(governed.facts)))),
        "other": {name: digest_of(value) for name, value in beside_the_figures(snapshot).items()},
        "checks": {f"the check {each.name}": each.verdict.status for each in snapshot.checklist.results},
    }
    if snapshot.subject is not None:
        # A subject of ** holds the plan and the trials too, which count by what they say.
        own = {file.sha256 for file in (governed.file.input, *governed.beside.opened.values())}
        parts["files"] = scripts | {name: digest for name, digest in snapshot.subject.items() if digest not in own}
    if not governed.has_unread_trials:
        parts["trials"] = {
            f"the trials of {candidate} ({part})": digest
            for candidate, digests in governed.trials.items()
            for part, digest in digests.items()
        }
    return parts


def _leaves(tree: Mapping[str, Any], under: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        yield from _leaves(value, f"{under}{key}.") if isinstance(value, dict) else [(under + key, digest_of(value))]


def replaced_in(diff: Diff, topic: Topic) -> Replaced | None:
    """None if nothing has changed."""
    before, after = parts_of(diff.a), parts_of(diff.b)
    for each in diff.checks:
        check, name = each.latest.check, f"the check {each.latest.name}"
        is_meant = (topic.kind, topic.name) == ("gate", check.gate)
        if "unverified" in each.statuses and not (check.is_by_hand or is_meant):  # it was only run, or not run
            before["checks"][name] = after["checks"][name] = ""
    replaced: Replaced = {}
    for section in before.keys() & after.keys():
        old, new = before[section], after[section]
        if own := {name: old.get(name) for name in old | new if old.get(name) != new.get(name)}:
            replaced[section] = own
    return replaced if replaced or _has_a_metric_moved(diff) else None


def _has_a_metric_moved(diff: Diff) -> bool:
    """The digests are of single columns, and miss a value that has gone to another trial of the same case."""
    return any(each.kind == "metric" for each in moved(figures_of(Topic(), diff.a), figures_of(Topic(), diff.b)))


def undone(replaced: Replaced, now: Parts) -> list[str]:
    """The parts that are again as they were. Any one may have been the fix."""
    known = (section for section in replaced if section in now)
    return sorted(name for each in known for name, old in replaced[each].items() if now[each].get(name) == old)
