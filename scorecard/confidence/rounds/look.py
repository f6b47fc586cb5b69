"""One look at the trials of the rounds so far: what they show by more than chance."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.base.categories import categories_of, codes_of, sorted_categories
from scorecard.base.precision import Flags
from scorecard.confidence.resampling.leads import score_estimate
from scorecard.confidence.resampling.run import panels_of, resample
from scorecard.gates.gate import Chance
from scorecard.gates.result import GateResult
from scorecard.metrics.ranges.estimates import Estimate, paired_spread
from scorecard.metrics.ranges.intervals import USUAL, RangeSpec
from scorecard.selection.outcome import select
from scorecard.selection.score import scaled_values, scores
from scorecard.study.coverage import Coverage, trials_per_case
from scorecard.study.rounds.progress import Rounds
from scorecard.study.study import Study

_ROUNDING = 1e-6  # of two scores


def part_of(study: Study, rounds: Rounds, kept: Flags) -> Study:
    """A study of only those trials, with nothing from a ledger. Its cases are in the order in which they are run."""
    part, counted = study.with_rows(kept), rounds.counted[kept]
    _, first, position = np.unique(rounds.turns.case[kept], return_index=True, return_inverse=True)
    cases = categories_of(part.trials["case"])[codes_of(part.trials["case"])[first]]
    trials = part.trials.assign(
        candidate=sorted_categories(part.trials["candidate"]), case=pd.Categorical.from_codes(position, cases)
    )
    return replace(
        part,
        trials=trials,
        facts={name: study.facts[name] for name in categories_of(trials["candidate"])},
        coverage=Coverage(counted=pd.Series(counted), runs=trials_per_case(trials[counted]), compared_cases=len(cases)),
        case_labels=study.case_labels.reindex(cases),
        clusters=None if study.clusters is None else study.clusters.reindex(cases),
        must_pass=study.must_pass if cases.isin(study.must_pass).any() else (),
        rounds=None,
        of_the_original=None,
    )


class Look:
    """Gates and scores with their ranges. A `tail` is how often chance alone may give a yes."""

    def __init__(self, part: Study) -> None:
        self.outcome = select(part)
        panels = [each for each in panels_of(self.outcome) if each.is_enough]
        self._resampled = resample(self.outcome, panels, lambda _: None) if panels else {}

    def _chance(self, result: GateResult, spec: RangeSpec) -> Chance:
        if not self._resampled:
            return Chance(passes=False, is_untested=True)
        return result.gate.by_chance(result, self._resampled, spec)

    def _is_certain(self, result: GateResult, tail: float) -> bool:
        if not result.gate.depends_on_chance:
            return True
        chance = self._chance(result, RangeSpec(tail))
        return not (chance.could_flip or chance.is_untested)

    def misses(self, candidate: str, tail: float) -> list[GateResult]:
        """Its gates share the tail. A signature that fails says nothing of the candidate, and can be mended."""
        known = [each for each in self.outcome.gates[candidate] if each.status != "unverified"]
        failed = [each for each in known if each.status == "fail" and not each.gate.vouches_for_trials]
        ranges = sum(self._chance(each, USUAL).ranges for each in known if failed and each.gate.depends_on_chance)
        return [each for each in failed if self._is_certain(each, tail / max(ranges, 1))]

    def is_safely_eligible(self, candidate: str, tail: float) -> bool:
        return all(each.status == "pass" and self._is_certain(each, tail) for each in self.outcome.gates[candidate])

    @cached_property
    def _scores(self) -> dict[str, list[Estimate]]:
        """Under each scenario, of everyone who has a range for all that is weighted. They are never shown."""
        rules = self.outcome.rules
        weighted = [name for name, each in rules.metrics.items() if rules.is_weighted(each)]
        names = [name for name, own in self._resampled.items() if all(own.metrics[each].interval for each in weighted)]
        values = scaled_values(self.outcome.figures.loc[names], rules)
        found: dict[str, list[Estimate]] = {}
        for weights in rules.scenarios.values() if rules.has_weights else ():
            for name, score in zip(names, scores(values, weights), strict=True):
                found.setdefault(name, []).append(score_estimate(rules, weights, score, self._resampled[name].metrics))
        return found

    def beats(self, rival: str, candidate: str, tail: float) -> bool:
        """Under every scenario, and past the rival's allowance for runaways."""
        if rival not in self._scores or candidate not in self._scores:
            return False
        return all(
            (lead := theirs.figure - own.figure - theirs.allowance() - _ROUNDING) > 0
            and lead > paired_spread(theirs, own).reach(tail)[0]
            for theirs, own in zip(self._scores[rival], self._scores[candidate], strict=True)
        )
