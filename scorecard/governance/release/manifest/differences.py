"""How a recorded result differs from the one that is worked out now, in a reader's words.

`_paths` alone decides whether they differ. The rest only names it, so a figure that has no name here still counts.
"""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from scorecard.base.places import KeyPath, dotted
from scorecard.base.wording import printable, series
from scorecard.metrics.formats import pair_text, plain_number
from scorecard.selection.outcome import Outcome

Json = Mapping[str, Any]

# Of the result. A later version may improve its wording and add keys, and that makes no difference.
_FIGURES = {
    "as_of": "The result's date",
    "rules_sha256": "The digest of the rules",
    "eligible": "The list of the eligible",
    "ineligible": "The list of the ineligible",
    "pareto_frontier": "The Pareto frontier",
    "sensitivity": "The ranking under the declared weights",
}
_COUNTS = {
    "trial_count": "number of trials",
    "case_count": "number of cases",
    "min_trials_per_case": "least number of trials in a case",
    "errored_trials": "number of errored trials",
    "left_out_trials": "number of trials left out",
}
_STATUSES = {"pass": "passed", "fail": "failed", "unverified": "unverified", None: "absent"}


@dataclass(frozen=True)
class ResultDifference:
    kind: str
    candidate: str | None
    name: str | None  # of the metric, the count, the gate or the scenario
    recorded: Any
    now: Any
    reason: str


def differences(recorded: Json, fresh: Json, outcome: Outcome, chosen: str) -> list[ResultDifference]:
    """The chosen candidate's come first. `fresh` is the record of `outcome`."""
    path = next(_paths({key: recorded[key] for key in _FIGURES}, fresh, ()), None)
    if path is None:
        return []
    then, now = _candidates(recorded), _candidates(fresh)
    names = sorted(then.keys() | now.keys(), key=lambda name: (name != chosen, name))
    found = [each for name in names for each in _of_candidate(name, then.get(name), now.get(name), outcome)]
    found += _winners(recorded, fresh)
    if not found:
        reason = f"{_FIGURES[str(path[0])]} is not as recorded, at {dotted(path)}."
        found = [ResultDifference("other", None, dotted(path), None, None, reason)]
    return [replace(each, reason=printable(each.reason)) for each in found]


def _paths(recorded: Any, fresh: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(recorded, dict) and isinstance(fresh, dict):
        for key in (key for key in recorded if key != "reason" or "gate" not in recorded):
            yield from _paths(recorded[key], fresh.get(key, ...), (*path, key))
    elif isinstance(recorded, list) and isinstance(fresh, list) and len(recorded) == len(fresh):
        for at, pair in enumerate(zip(recorded, fresh, strict=True)):
            yield from _paths(*pair, (*path, at))
    elif recorded != fresh:
        yield path


def _candidates(result: Json) -> dict[str, Json]:
    """By id, since a candidate may have moved from one list to the other."""
    return {each["id"]: {**each, "state": state} for state in ("eligible", "ineligible") for each in result[state]}


def _of_candidate(candidate: str, then: Json | None, now: Json | None, outcome: Outcome) -> list[ResultDifference]:
    if then is None or now is None:
        before, after = (each["state"] if each else None for each in (then, now))
        how = f"was recorded as {before}, and is now absent" if before else f"was not recorded, and is now {after}"
        return [ResultDifference("candidate", candidate, None, before, after, f"The candidate {candidate} {how}.")]
    found = [*_metrics(candidate, then, now, outcome)]
    explained = {each.name for each in found}
    found += (each for each in _gates(candidate, then, now) if each.name not in explained)
    found += _counts(candidate, then, now)
    if then["state"] != now["state"]:
        reason = _changed(f"The candidate {candidate}", then["state"], now["state"])
        found.append(ResultDifference("candidate", candidate, None, then["state"], now["state"], reason))
    # A score follows from the figures, so it is news only where they are the same.
    if not found and then.get("score") != now.get("score"):
        reason = _changed(f"The score of {candidate}", _text(then.get("score")), _text(now.get("score")))
        found.append(ResultDifference("score", candidate, None, then.get("score"), now.get("score"), reason))
    return found


def _metrics(candidate: str, then: Json, now: Json, outcome: Outcome) -> Iterator[ResultDifference]:
    for name, metric in outcome.rules.metrics.items():
        before, after = then["metrics"].get(name), now["metrics"].get(name)
        if before == after:
            continue
        texts = pair_text(metric, *(math.nan if each is None else each for each in (before, after)))
        if before is None:
            texts = "unverified", texts[1]
        elif after is None:
            why = outcome.measurements.why_unknown.get((candidate, name))
            texts = texts[0], f"unverified, because {why}" if why else "unverified"
        reason = _changed(f"The metric {name} of {candidate}", *texts)
        yield ResultDifference("metric", candidate, name, before, after, reason)


def _gates(candidate: str, then: Json, now: Json) -> Iterator[ResultDifference]:
    old, new = ({gate["gate"]: gate for gate in each["gates"]} for each in (then, now))
    for name in old | new:
        for key, part in (("status", "gate"), ("observed", "figure at the gate"), ("limit", "limit of the gate")):
            before, after = (each.get(name, {}).get(key) for each in (old, new))
            if next(_paths(before, after, ()), None) is not None:
                texts = (_STATUSES[each] if key == "status" else _text(each) for each in (before, after))
                reason = _changed(f"The {part} {name} for {candidate}", *texts)
                yield ResultDifference("gate", candidate, name, before, after, reason)
                break


def _counts(candidate: str, then: Json, now: Json) -> Iterator[ResultDifference]:
    old, new = ({**each["metrics"], **each} for each in (then, now))
    pairs = [(key, words, old.get(key), new.get(key)) for key, words in _COUNTS.items()]
    for name, before in then["missing_values"].items():
        pairs.append(
            (f"missing_values.{name}", f"number of missing values of {name}", before, now["missing_values"].get(name))
        )
    for key, words, before, after in pairs:
        if before != after:
            reason = _changed(f"The {words} for {candidate}", _text(before), _text(after))
            yield ResultDifference("count", candidate, key, before, after, reason)


def _winners(recorded: Json, fresh: Json) -> Iterator[ResultDifference]:
    old, new = ({each["name"]: each["winners"] for each in result["sensitivity"]} for result in (recorded, fresh))
    for name in (name for name in old if name in new and old[name] != new[name]):
        texts = (series(each[name]) or "nobody" for each in (old, new))
        reason = _changed(f"The winner under the {name} weights", *texts)
        yield ResultDifference("winners", None, name, old[name], new[name], reason)


def _changed(what: str, before: str, after: str) -> str:
    return f"{what} was recorded as {before}, and is now {after}" + ("" if after.endswith((".", "?")) else ".")


def _text(value: Any) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, float):
        return plain_number(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
