"""How promptfoo graded a row: its scores, and whether they are the grader's word on the candidate's own answer."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from scorecard.base.notices import questions, remarks
from scorecard.base.notices.notice import NoticeKind
from scorecard.readers.tools.directions import senses_by_name
from scorecard.readers.tools.formats.promptfoo_cases import VERDICT, score_name
from scorecard.readers.tools.formats.promptfoo_version_2 import NOT_ON_RECORD
from scorecard.readers.tools.json_fields import at, digest, mapping, number, sequence, text
from scorecard.readers.tools.run import Direction, Trial, TrialQuestion

_THREW = re.compile(r"Custom function threw error|(Python|Ruby) code execution failed|Invalid regex pattern")
_BY_A_MODEL = re.compile(r"rubric|model-graded|factuality|g-eval|relevance|context-|select-best")
# Older exports do not mark these as graderError.
_NO_VERDICT = re.compile(r"Could not extract JSON from|.{0,40} produced malformed response|API (call )?error")
_HUMAN = "human"
_OWN_CODE = re.compile("javascript|python|ruby|webhook")
# A model gives these scores too, but they are not checked for a missing verdict or for grading its own answer.
_ALSO_BY_A_MODEL = re.compile(r"(not-)?(classifier|moderation|pi|trajectory:goal-success|promptfoo:redteam:.+)")
# What promptfoo itself writes where model-graded-closedqa or factuality fails.
_OF_A_JUDGE = (
    "The submission does not meet the criterion:",
    "There is a disagreement between the submitted answer and the expert answer.",
)
_VARIABLE = re.compile(r"\{\{ *(\w+) *\}\}")


def _results(row: Any) -> list[Any]:
    return sequence(at(row, "gradingResult", "componentResults"))


def _single(row: Any) -> list[Any]:
    """Of single assertions, without the sets that hold some of them."""
    return [result for result in _results(row) if not at(result, "componentResults")]


def _has_thrown(result: Any) -> bool:
    return at(result, "pass") is False and bool(_THREW.match(text(at(result, "reason"))))


def checks_that_ran(rows: Iterable[Any]) -> set[str]:
    """One that ran on any answer compiles. Where it throws on another, as JSON.parse does, that answer is wrong."""
    return {digest(at(result, "assertion")) for row in rows for result in _single(row) if not _has_thrown(result)}


def scores_of(row: Any) -> dict[str, float | None]:
    """Older exports add a named score up over the assertions that share it."""
    named = {name: number(score) for name, score in mapping(row.get("namedScores")).items()}
    shared = defaultdict(list)
    for result in _single(row):
        shared[text(at(result, "assertion", "metric"))].append(result)
    for name, results in shared.items():
        total, score = math.fsum(number(at(result, "score")) or 0 for result in results), named.get(name)
        if (
            len(results) > 1
            and score
            and math.isclose(score, total)
            and not at(row, "gradingResult", "namedScoreWeights")
        ):
            named[name] = _weighted_mean(results)
    return {VERDICT: float(row["success"]), "score": number(row.get("score"))} | {
        score_name(name): score for name, score in named.items()
    }


def _weighted_mean(results: list[Any]) -> float | None:
    weights = [1.0 if (weight := number(at(result, "assertion", "weight"))) is None else weight for result in results]
    total = math.fsum(
        weight * (number(at(result, "score")) or 0) for weight, result in zip(weights, results, strict=True)
    )
    return number(total / sum(weights)) if sum(weights) else None


def add_grading(trial: Trial, row: Any, ran: Collection[str]) -> None:
    """For a row that did not error."""
    results, test = _single(row), mapping(row.get("testCase"))
    failed = [result for result in results if at(result, "pass") is False]
    if crashed := [result for result in failed if _has_no_verdict(result)]:
        trial.remarks.append(remarks.GRADER_FAILED)
        trial.scores |= dict.fromkeys(_resting_on(crashed, failed, row))
    elif broken := [result for result in failed if _has_thrown(result) and digest(at(result, "assertion")) not in ran]:
        trial.questions[questions.CRASHED_CHECK] = TrialQuestion(_resting_on(broken, failed, row))
    elif failed and row["success"] and not any(_type(result) == _HUMAN for result in results):
        trial.remarks.append(remarks.PASSED_BY_THRESHOLD)
    has_no_assertion = not test.get("assert") or at(row, "gradingResult", "reason") == "No assertions"
    if row["success"] and not results and has_no_assertion:
        trial.questions[questions.UNGRADED] = TrialQuestion((VERDICT, "score"))
    if own := [each for each in sequence(test.get("assert")) if _is_judged_by_itself(each, row)]:
        named = (score_name(text(metric)) for each in own if (metric := at(each, "metric")))
        trial.questions[questions.SELF_GRADED] = TrialQuestion((VERDICT, "score", *named))
    other = _id_of(test.get("provider"))
    # promptfoo's own providers, such as a simulated user, talk to the candidate.
    is_another = other and other not in mapping(row["provider"]).values() and not other.startswith("promptfoo:")
    if test.get("providerOutput") or is_another:
        trial.questions[questions.OTHER_MODEL] = TrialQuestion()
    _add_edit(trial, row, results)
    trial.judged = frozenset(_judged(row))
    if questions.EDITED_SCORES not in trial.questions and any(_type(result) == _HUMAN for result in results):
        trial.judged -= {VERDICT, "score"}


def _type(result: Any) -> str:
    return text(at(result, "assertion", "type"))


def _judged(row: Any) -> Iterator[str]:
    """The scores to which a model's assertion adds. With a weight of 0, that is only its own metric."""
    for outer, parts in _assertions(row):
        for part in filter(_asks_a_model, parts):
            counts = number(at(part, "weight")) != 0
            if counts and number(at(outer, "weight")) != 0:
                yield from (VERDICT, "score")
            for metric in filter(None, (at(part, "metric"), counts and at(outer, "metric"))):
                yield _named(metric, row)


def _named(metric: Any, row: Any) -> str:
    variables = mapping(at(row, "testCase", "vars"))
    return score_name(_VARIABLE.sub(lambda found: text(variables.get(found[1])), text(metric)))


def guessed_senses(rows: Collection[Any]) -> dict[str, Direction]:
    """promptfoo's own assertions score a pass higher, even as `toxicity`. A user's code may score either way."""
    senses = senses_by_name({score_name(name) for row in rows for name in mapping(row.get("namedScores"))})
    scores: dict[str, dict[bool, list[float]]] = defaultdict(lambda: {True: [], False: []})
    for row in rows if senses else ():
        for outer, parts in _assertions(row):
            for part in filter(_is_built_in, parts):
                for metric in filter(None, (at(part, "metric"), at(outer, "metric"))):
                    senses.pop(_named(metric, row), None)
        for result in _single(row):
            if (score := number(at(result, "score"))) is not None and not _has_thrown(result):
                scores[_named(at(result, "assertion", "metric"), row)][at(result, "pass") is True].append(score)
    shown = {name: sense for name in senses if (sense := _shown_by(scores[name][True], scores[name][False]))}
    return {name: sense for name, sense in (senses | shown).items() if sense != "higher"}


def _is_built_in(assertion: Any) -> bool:
    """With a weight of 0 it only measures, and may be a rubric that asks how toxic an answer is."""
    kind = text(at(assertion, "type"))
    return bool(kind) and not _OWN_CODE.search(kind) and number(at(assertion, "weight")) != 0


def _shown_by(passing: list[float], failing: list[float]) -> Direction | None:
    """Any number above 0 passes where there is no threshold, so a low score that passes shows nothing."""
    if passing and failing and max(passing) < min(failing):
        return "lower"
    if passing and failing:
        return "higher" if min(passing) > max(failing) and min(passing) >= 0.5 else None
    return "higher" if (passing or failing) and set(passing) <= {1} and set(failing) <= {0} else None


def _assertions(row: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each with those that it holds, or else with itself. The older JSON has them only in its results."""
    declared = sequence(at(row, "testCase", "assert"))
    for assertion in declared:
        yield assertion, sequence(at(assertion, "assert")) or [assertion]
    for result in _results(row) if declared in ([], NOT_ON_RECORD) else ():
        outer = at(result, "assertion") or at(result, "metadata", "assertionSet")
        yield outer, [at(part, "assertion") for part in sequence(at(result, "componentResults"))] or [outer]


def _asks_a_model(assertion: Any) -> bool:
    kind = text(at(assertion, "type"))
    return bool(_BY_A_MODEL.search(kind) or _ALSO_BY_A_MODEL.fullmatch(kind))


def _has_no_verdict(result: Any) -> bool:
    is_of_a_judge = _BY_A_MODEL.search(_type(result))
    is_unreadable = is_of_a_judge and _NO_VERDICT.match(text(at(result, "reason")))
    return at(result, "metadata", "graderError") is True or bool(is_unreadable)


def _resting_on(crashed: list[Any], failed: list[Any], row: Any) -> tuple[str, ...]:
    """The scores that those assertions could have changed."""
    groups = [
        result for result in _results(row) if any(part in crashed for part in sequence(at(result, "componentResults")))
    ]
    metrics = (
        at(result, "assertion", "metric") or at(result, "metadata", "assertionSet", "metric")
        for result in crashed + groups
    )
    fails_anyway = len(failed) > len(crashed) and not groups and at(row, "testCase", "threshold") is None
    verdict = [] if row["success"] or fails_anyway else [VERDICT]
    return *verdict, "score", *(score_name(text(metric)) for metric in metrics if metric)


def _id_of(provider: Any) -> str:
    return text(at(provider, "id") or at(provider, "label") if isinstance(provider, dict) else provider)


def _is_judged_by_itself(assertion: Any, row: Any) -> bool:
    judge = at(assertion, "provider") or at(row, "testCase", "options", "provider")
    names = (_id_of(at(judge, "text") or judge), text(at(row, "provider", "id")))
    own, theirs = (re.sub(r":(chat|messages|responses|completion):", ":", name) for name in names)
    return bool(_BY_A_MODEL.search(text(at(assertion, "type"))) and own and own == theirs)


def _add_edit(trial: Trial, row: Any, results: list[Any]) -> None:
    """A verdict that was set in the viewer, where the assertions gave another."""
    others = [result for result in results if _type(result) != _HUMAN]
    if len(others) in (0, len(results)):
        return
    score, threshold = _weighted_mean(others), number(at(row, "testCase", "threshold"))
    passed = all(at(result, "pass") for result in others) if threshold is None else (score or 0) >= threshold
    if passed != row["success"]:
        trial.questions[questions.EDITED_SCORES] = TrialQuestion(
            (VERDICT, "score"), original={VERDICT: float(passed), "score": score}
        )


def judged_by_a_reason(reason: str) -> frozenset[str]:
    """The CSV names no assertion, so it never shows which named score is a judge's."""
    return frozenset({VERDICT, "score"} if reason.lstrip().startswith(_OF_A_JUDGE) else ())


def questions_in_a_reason(reason: str, scores: Collection[str]) -> dict[NoticeKind, TrialQuestion]:
    """The CSV has only the grader's words."""
    kinds = {
        questions.UNGRADED: reason.strip().lower() == "no assertions",
        questions.CRASHED_CHECK: _THREW.match(reason) or _NO_VERDICT.match(reason),
    }
    return {kind: TrialQuestion(tuple(scores)) for kind, holds in kinds.items() if holds}
