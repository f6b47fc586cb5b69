"""Whether people should label more, and how many cases would probably settle the winner."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from scorecard.confidence.resampling.leads import FOUR_IN_FIVE, LeadTest, bar_for
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.gates.metric_gate import MetricGate
from scorecard.gates.result import GateResult
from scorecard.measuring.judge_check import JudgeCheck
from scorecard.metrics.ranges.corrections import round_ends
from scorecard.plan.rules import BASELINE

# With `too_few` there is no figure yet. With `no_use` the winner is open, and no label can change that. With
# `question` the figure waits for an answer.
Need = Literal["too_few", "open", "settled", "no_use", "question"]


class LabelAdvice(NamedTuple):
    """Counts are of labelled cases in all."""

    need: Need
    next_look: int  # when to ask again. The test of a lead allows for these looks, and no others.
    probably_enough: int | None = None


def advice_on_labels(found: Uncertainty, metric: str, labelled: int, cases: int) -> LabelAdvice:
    """`labelled` of the `cases` that have an answer are labelled for every candidate."""
    outcome, race = found.outcome, found.races[BASELINE]
    later = [end for end in round_ends(cases) if end > labelled]
    if outcome.study.questioned_on(outcome.rules.metrics[metric]):
        return LabelAdvice("question", labelled)
    compared = outcome.measurements.labels_needed[metric].drop(list(outcome.study.coverage.too_few))
    if later and (needed := max(compared.tolist(), default=0)):
        return LabelAdvice("too_few", min(labelled + needed, cases))
    is_a_close_race = race.verdict not in (None, "clear_lead")
    hangs_on_a_gate = _hangs_on_a_gate(found, metric)
    if outcome.eligible and not (is_a_close_race or hangs_on_a_gate or outcome.is_provisional):
        return LabelAdvice("settled", labelled)
    is_weighted = bool(race.scenario.weights.get(metric))
    if not (later and (hangs_on_a_gate or (is_a_close_race and is_weighted))):
        return LabelAdvice("no_use", labelled)
    if not (race.lead_test and race.lead_test.too_close and is_weighted):
        return LabelAdvice("open", later[0], later[0])
    check, weight = outcome.measurements.judges[metric], race.scenario.weights[metric]
    enough = (end for end in later if _would_settle(race.lead_test, check, weight, labelled, end, cases))
    return LabelAdvice("open", later[0], next(enough, None))


def _hangs_on_a_gate(found: Uncertainty, metric: str) -> bool:
    """Whether a gate on the metric is a close call for someone who could win, or lacks labels in a slice."""
    outcome = found.outcome

    def is_on_it(result: GateResult) -> bool:
        return isinstance(result.gate, MetricGate) and result.gate.metric.name == metric

    def lacks_labels(name: str) -> bool:
        is_measured = not math.isnan(outcome.figures[metric][name])
        return is_measured and all(is_on_it(each) and each.status == "unverified" for each in outcome.failures(name))

    if not found.has_enough:
        return any(is_on_it(result) for results in outcome.gates.values() for result in results)
    close_calls = (each for name in (*outcome.baseline.winners, *found.near_misses) for each in found.in_noise(name))
    return any(is_on_it(each.result) for each in close_calls) or any(map(lacks_labels, outcome.ineligible))


def _would_settle(test: LeadTest, check: JudgeCheck, weight: float, now: int, then: int, cases: int) -> bool:
    """4 times in 5, if the leads are what they seem. Labels remove the judge's errors, but not the cases' luck."""
    scale, errors = check.metric.scoring_scale, _errors_of_the_judge(check, [test.leader, *test.too_close])
    worth = weight / abs(scale.best - scale.worst) if scale else 0.0
    for name in test.too_close:
        spread = test.spreads[name]
        differing = float(np.nan_to_num(np.var((errors[test.leader] - errors[name]).dropna().to_numpy() * worth)))
        variance = max(spread.seen**2 - differing * (1 / now - 1 / then), spread.seen**2 * now / then)
        left = max(math.sqrt((cases - then) / (cases - now)), 0.5)
        later = spread._replace(
            seen=math.sqrt(variance),
            skew=spread.skew * math.sqrt(now / then),
            units=spread.units * then / now,
            unseen=spread.unseen * left * now / then,
        )
        if not test.leads[name].value - test.allowance >= bar_for(later) + FOUR_IN_FIVE * later.seen:
            return False
    return True


def _errors_of_the_judge(check: JudgeCheck, candidates: list[str]) -> pd.DataFrame:
    """For each labelled case and each candidate, the part of the label that the score does not foretell."""
    trials = check.study.trials.iloc[check.rows][["candidate", "case"]].astype("str")
    trials = trials.assign(score=check.scores, label=check.labels)
    errors = {}
    for name in candidates:
        own = trials[trials["candidate"] == name].groupby("case")[["score", "label"]].mean()
        score, label = (own[key] - own[key].mean() for key in ("score", "label"))
        errors[name] = label - score * max((score * label).sum() / ((score * score).sum() or math.inf), 0)
    return pd.DataFrame(errors)
