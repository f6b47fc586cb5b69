"""How two versions of a plan differ, and that in a reviewer's words."""

from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.base.places import KeyPath
from scorecard.base.wording import series
from scorecard.metrics.formats import plain_number
from scorecard.plan.models.validation import Written
from scorecard.workspace.drafts.editable_metric import EditableMetric
from scorecard.workspace.state import Change

_TITLES = {
    "as_of": "evidence is judged as of",
    "min": "at least",
    "max": "at most",
    "pareto": "counts for the frontier",
    "missing": "trials without a value",
    "worst_slice": "limit in every slice",
    "scenarios": "scenario",
    "exclude": "cases left out",
    "rename": "the name of",
    "prices": "prices in USD",
    "trials": "how the files are read",
    "answers": "answer",
    "uri": "where it is",
    "monthly_requests": "requests a month",
    "exchange_rates": "US dollars for one",
}
_SECTIONS = ("metrics", "candidates", "requirements", "data_policy")  # what stands under them is clear without
_OF_USERS_NAMES = ("metrics", "candidates", "scenarios", "answers", "exchange_rates", "exclude", "rename", "values")
_LONGEST = 300


def changes_between(before: Any, after: Any, path: KeyPath = ()) -> Iterator[Change]:
    """A set of weights and a scale each change as one."""
    is_one = _is_weights(path) or path[-1:] == ("scale",) or (_is_a_metric(path) and None in (before, after))
    if before in (after, [after]) or [before] == after:  # one name may be written as a list
        return
    before = before if path else _under_new_names(before, after)
    if not is_one and all(isinstance(side, dict | None) for side in (before, after)):
        before, after = before or {}, after or {}
        for key in dict.fromkeys([*before, *after]):
            yield from changes_between(before.get(key), after.get(key), (*path, key))
    elif path == ("trials",) and before and after and len(before) == len(after):
        for at, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from changes_between(old, new, (*path, at))
    else:
        yield Change(path=list(path), before=before, after=after)


def _under_new_names(before: Written, after: Written) -> Written:
    """So that a renamed candidate's facts do not seem to have gone."""
    old, new = (
        {key: name for each in plan.get("trials", []) for key, name in each.get("rename", {}).items()}
        for plan in (before, after)
    )
    names = {old.get(key, key): new.get(key, key) for key in old | new}
    renamed: Written = {
        "candidates": {names.get(name, name): facts for name, facts in before.get("candidates", {}).items()}
    }
    renamed |= {"incumbent": names.get(before["incumbent"], before["incumbent"])} if "incumbent" in before else {}
    return before | renamed


def _is_weights(path: KeyPath) -> bool:
    return path == ("weights",) or (len(path) == 2 and path[0] == "scenarios")


def _is_a_metric(path: KeyPath) -> bool:
    return len(path) == 2 and path[0] == "metrics"


def described(change: Change, metrics: Mapping[str, EditableMetric]) -> str:
    path, words, is_a_name = tuple(change.path), [], False
    for step in (step for step in path if isinstance(step, str)):
        if is_a_name:
            words.append(metrics[step].title if path[0] == "metrics" and step in metrics else step)
        elif step not in _SECTIONS:
            words.append(_TITLES.get(step, step.replace("_", " ")) if words else _capitalized(step))
        is_a_name = not is_a_name and step in _OF_USERS_NAMES
    subject = ", ".join(words)
    if _is_a_metric(path):
        return f"The metric {subject} is {'removed' if change.after is None else 'added'}."
    if path == ("trials",):
        return "The files are read anew."
    known = metrics.get(str(path[1])) if path[0] == "metrics" else None
    is_share = _is_weights(path) or "relative" in path[2:] or bool(known and known.factor == 100)
    sides = [change.before, change.after]
    if _is_weights(path):
        sides = [
            side and {metrics[key].title if key in metrics else key: own for key, own in side.items()} for side in sides
        ]
    before, after = (_value(side, is_share=is_share) for side in sides)
    if change.before is None:
        return f"{subject}: {after}, newly set."
    return f"{subject}: {after}{', with other contents' if before == after else f', was {before}'}."


def _capitalized(key: str) -> str:
    words = _TITLES.get(key, key.replace("_", " "))
    return words[0].upper() + words[1:]


def _value(value: Any, *, is_share: bool = False) -> str:
    if value is None or value == []:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{round(100 * value, 4):g}%" if is_share and abs(value) <= 1 else plain_number(value)
    if isinstance(value, dict):
        return series([f"{key} {_value(each, is_share=is_share)}" for key, each in value.items()], most=12)
    return series([_value(each) for each in value], most=12) if isinstance(value, list) else str(value)[:_LONGEST]
