"""The selection, in its fixed order. Every page, command and report shows an `Outcome`."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import pandas as pd

from scorecard.base.notices.notice import Notice
from scorecard.base.notices.questions import SKIPPED_CASES
from scorecard.gates.gate import Gate, GateInput
from scorecard.gates.kinds.coverage import CoverageGate
from scorecard.gates.kinds.evidence import EvidenceGate
from scorecard.gates.registry import gates_of, results_of
from scorecard.gates.result import GateResult
from scorecard.measuring.judge_of_pairs import JudgeOfPairs, judge_of_pairs
from scorecard.measuring.measurements import Measurements, measure_study
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.metric import Metric
from scorecard.plan.checklist import Checklist
from scorecard.plan.models.answers import ASK, Answers
from scorecard.plan.rules import BASELINE, Rules, Weights
from scorecard.selection.pareto import dominated_by
from scorecard.selection.scenarios import Scenario, is_stable, normalised, rank
from scorecard.selection.score import scaled_values
from scorecard.selection.skipping import Skipping
from scorecard.selection.slice_rankings import SliceRanking, rank_slice
from scorecard.selection.what_if import WhatIf, tried_on
from scorecard.study.study import Study

UNDECLARED = "undeclared weights"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcome:
    """A study's gates, scores, frontier and scenarios on one date."""

    study: Study
    as_of: date
    measurements: Measurements
    gates: dict[str, list[GateResult]]
    all_gates: list[Gate]  # those that judged anyone. A metric without a limit judges only those who lack its figure.
    # From here on only the eligible appear, so nothing later can give anyone else a score.
    values: pd.DataFrame
    dominated_by: dict[str, list[str]]
    scenarios: dict[str, Scenario]
    questions: list[Notice]  # every one that is open
    held_back: list[str]  # the candidates that only open questions keep out
    short_of_labels: list[str]  # and those that only a lack of labels does
    # Of a what-if, whose `study` has the tried rules and costs.
    what_if: WhatIf = field(default_factory=WhatIf)
    declared: "Outcome | None" = None

    @property
    def rules(self) -> Rules:
        return self.study.rules

    @property
    def figures(self) -> pd.DataFrame:
        return self.measurements.figures

    @cached_property
    def eligible_figures(self) -> pd.DataFrame:
        return self.figures.loc[self.eligible]

    @property
    def candidates(self) -> list[str]:
        return list(self.gates)

    @property
    def eligible(self) -> list[str]:
        return list(self.dominated_by)

    @property
    def ineligible(self) -> list[str]:
        return [candidate for candidate in self.gates if candidate not in self.dominated_by]

    @property
    def by_rank(self) -> list[str]:
        """The eligible by their baseline rank, then the rest."""
        return [*self.baseline.ranking.index, *self.ineligible]

    @property
    def frontier(self) -> list[str]:
        return [candidate for candidate, rivals in self.dominated_by.items() if not rivals]

    @property
    def baseline(self) -> Scenario:
        return self.scenarios[BASELINE]

    @property
    def weighable(self) -> list[Metric]:
        """The metrics that have a scale, and a figure for everyone who is eligible."""
        return [self.rules.metrics[name] for name in self.values.dropna(axis="columns").columns]

    @cached_property
    def slice_rankings(self) -> list[SliceRanking]:
        """One for each slice."""
        return [rank_slice(each, self.rules, self.baseline, self.eligible_figures) for each in self.measurements.slices]

    @cached_property
    def by_the_judges_alone(self) -> "Outcome":
        """As it would stand if nobody had checked its judges, under the same what-if."""
        rules = self.rules
        metrics = {name: _unchecked(each) if each.checked_by else each for name, each in rules.metrics.items()}
        return select(replace(self.study, rules=replace(rules, metrics=metrics), as_of=self.as_of))

    @cached_property
    def judge_of_pairs(self) -> JudgeOfPairs:
        comparisons = self.study.comparisons
        return judge_of_pairs(self.study, comparisons) if comparisons else JudgeOfPairs(None, None)

    @property
    def is_stable(self) -> bool:
        return is_stable(self.scenarios.values())

    @property
    def is_provisional(self) -> bool:
        """Whether an answer, more labels or a later round could give another winner."""
        return bool((self.held_back or self.short_of_labels or self.study.has_rounds_left) and self.eligible)

    @property
    def is_what_if(self) -> bool:
        return self.declared is not None

    def failures(self, candidate: str) -> list[GateResult]:
        """Its gates that failed or are unverified."""
        return [result for result in self.gates[candidate] if result.status != "pass"]

    @property
    def out_on(self) -> dict[Gate, list[str]]:
        """Who misses each gate, the most missed first."""
        missed: dict[Gate, list[str]] = {}
        for name in self.ineligible:
            for result in self.failures(name):
                missed.setdefault(result.gate, []).append(name)
        return dict(sorted(missed.items(), key=lambda pair: -len(pair[1])))

    def evidence_of(self, candidate: str) -> GateResult:
        """Whether or not the plan requires any."""
        return EvidenceGate(GateInput(self.study, self.measurements, self.as_of)).check(candidate)

    def questions_about(self, *candidates: str | None) -> list[Notice]:
        return [each for each in self.questions if not set(candidates).isdisjoint(each.candidates)]

    def failure_codes(self, candidate: str) -> list[str]:
        return [code for result in self.gates[candidate] for code in result.codes]

    def trying(self, what_if: WhatIf) -> "Outcome":
        """The declared study under that what-if, in place of any that this one has."""
        declared = self.declared or self
        if not what_if:
            return declared
        study = tried_on(declared.study, what_if)
        measurements = measure_study(study) if what_if.changes_the_study else declared.measurements
        return replace(_judge(study, measurements, what_if.as_of or study.as_of), what_if=what_if, declared=declared)

    def on(self, day: date | None) -> "Outcome":
        """With the evidence judged on that day, or with None on the declared one."""
        return self.trying(replace(self.what_if, as_of=None if day == self.study.as_of else day))

    def with_checklist(self, checklist: Checklist | None) -> "Outcome":
        declared = self.declared or self
        study = replace(declared.study, on_record=checklist)
        return select(study, measurements=declared.measurements).trying(self.what_if)

    def with_weights(self, weights: Weights) -> Scenario | None:
        """The ranking under weights that nobody declared, or None if all are 0. It changes nothing here."""
        shares = normalised(weights)
        return replace(rank(UNDECLARED, shares, self.values), is_provisional=self.is_provisional) if shares else None


def select(study: Study, as_of: date | None = None, *, measurements: Measurements | None = None) -> Outcome:
    """`measurements` are the study's own, where they are at hand already."""
    return _judge(study, measurements or measure_study(study), study.as_of).on(as_of)


def _judge(study: Study, measurements: Measurements, as_of: date) -> Outcome:
    declared_gates = gates_of(GateInput(study, measurements, as_of))
    gates = {candidate: list(results_of(declared_gates, candidate)) for candidate in study.facts}
    questions, rules = list(measurements.questions), study.rules
    held_back = {
        name
        for name, own in gates.items()
        if (missed := [result for result in own if result.status != "pass"])
        and all(result.questions for result in missed)
    }
    about_skipping = Answers(rules.answers).to(SKIPPED_CASES)
    skipping = Skipping(study) if about_skipping in (ASK, "must-run") else None
    while True:
        eligible = [candidate for candidate, own in gates.items() if all(result.status == "pass" for result in own)]
        figures = measurements.figures.loc[eligible]
        values = scaled_values(figures, rules)
        scenarios = {name: rank(name, weights, values) for name, weights in rules.scenarios.items()}
        if not skipping or not (favoured := skipping.favoured(scenarios, figures)):
            break
        for name in sorted(favoured):  # and whoever then comes first may have skipped some too
            question = Notice(SKIPPED_CASES, (name,), count=len(skipping.cases[name]))
            gates[name] = [
                each.gate.out_for_skipping(each, question, is_open=about_skipping == ASK)
                if isinstance(each.gate, CoverageGate)
                else each
                for each in gates[name]
            ]
            if about_skipping == ASK:
                questions.append(question)
                held_back.add(name)
    short_of_labels = [name for name, own in gates.items() if _only_lacks_labels(own)]
    is_provisional = bool(held_back or short_of_labels or study.has_rounds_left)
    met = {result.gate for own in gates.values() for result in own}
    return Outcome(
        study=study,
        as_of=as_of,
        measurements=measurements,
        gates=gates,
        all_gates=[gate for gate in declared_gates if gate in met],
        values=values,
        dominated_by=dominated_by(figures, rules.frontier_metrics),
        scenarios={name: replace(each, is_provisional=is_provisional) for name, each in scenarios.items()},
        questions=questions,
        held_back=sorted(held_back),
        short_of_labels=short_of_labels,
    )


def _unchecked(metric: Metric) -> Metric:
    return replace(metric, aggregate=MEAN, checked_by=None, min_agreement=None)


def _only_lacks_labels(results: list[GateResult]) -> bool:
    missed = [result for result in results if result.status != "pass"]
    return bool(missed) and all(
        each.status == "unverified" and each.gate.waits_for_labels(each.candidate) for each in missed
    )
