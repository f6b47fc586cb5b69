"""The rounds, gone through again from the first: who stops when. docs/reference/rounds.md has the method.

A decision reads only the trials of its own and earlier rounds, so nothing that was run out of turn can move it.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from scorecard.confidence.rounds.look import Look, part_of
from scorecard.metrics.formats import pair_text
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.score import scaled_values
from scorecard.study.rounds.progress import Rounds, Stop
from scorecard.study.study import Study

# The 5% chance of stopping the best eligible candidate, by how that could happen. Each part is spread over the looks.
_BEATEN_BY_LUCK = 0.03
_MISSING_A_GATE_BY_LUCK = 0.01
_RIVAL_ELIGIBLE_BY_LUCK = 0.01


def with_stops(study: Study, first: Rounds) -> Study:
    """The study as far as its rounds are complete, from how it stands after the first."""
    with np.errstate(all="ignore"):
        rounds = _replayed(study, first)

    def settled(own: Study) -> Study:
        return replace(own, rounds=rounds, coverage=rounds.coverage(own.trials))

    return replace(settled(study), in_the_files=study.in_the_files and settled(study.in_the_files))


def _replayed(study: Study, first: Rounds) -> Rounds:
    rounds, barred = first, set[str]()
    while True:
        is_last = rounds.complete == rounds.total
        stops: dict[str, Stop] = {}
        if is_last:
            out = select(_so_far(study, rounds)).ineligible if rounds.stops else []
        else:
            looks = _looks(study, rounds)
            stops = _stops(looks, rounds, barred)
            out = [name for name in rounds.still_in if _is_out(looks[0].outcome, name, stops.get(name))]
        # Nobody stays stopped for a rival that turns out to be ineligible.
        if fallen := {each.rival for each in rounds.stops.values()}.intersection(out):
            rounds, barred = first, barred | {str(name) for name in fallen}
            continue
        rounds = replace(rounds, stops={**rounds.stops, **stops})
        if rounds.is_finished or len(rounds.due):
            return rounds
        rounds = replace(rounds, complete=rounds.complete + 1)


def _is_out(outcome: Outcome, name: str, stop: Stop | None) -> bool:
    """Before the last round, a miss within chance may yet pass."""
    missed = outcome.failures(name)
    return bool(stop and stop.gate) or any(
        each.status == "unverified" or not each.gate.depends_on_chance for each in missed
    )


def _so_far(study: Study, rounds: Rounds, *, with_must_pass: bool = True) -> Study:
    """Of those who are still in. Any trial of a must-pass case can fail it, even one that is not counted."""
    is_in = np.isin(rounds.schedule.candidates, rounds.still_in)[rounds.turns.candidate]
    must_pass = study.trials["case"].isin(study.must_pass).to_numpy()
    kept = rounds.counted | must_pass if with_must_pass else rounds.counted & ~must_pass
    return part_of(study, rounds, is_in & kept)


def _looks(study: Study, rounds: Rounds) -> list[Look]:
    """Must-pass cases come first, and so weigh too much until the end. The truth lies between with and without."""
    has_others = 0 < len(study.must_pass) < rounds.schedule.cases_through(rounds.complete)
    return [Look(_so_far(study, rounds, with_must_pass=each)) for each in ([True, False] if has_others else [True])]


def _stops(looks: list[Look], rounds: Rounds, barred: Collection[str]) -> dict[str, Stop]:
    outcome = looks[0].outcome
    rivals = [str(name) for name in outcome.baseline.ranking.index if name not in barred]
    found = (
        (name, _for_a_gate(looks, rounds, name) or _for_a_rival(looks, rounds, name, rivals))
        for name in rounds.still_in
        if name != outcome.rules.incumbent
    )
    return {name: stop for name, stop in found if stop}


def _for_a_gate(looks: list[Look], rounds: Rounds, name: str) -> Stop | None:
    missed, *others = (each.misses(name, _MISSING_A_GATE_BY_LUCK / (rounds.total - 1)) for each in looks)
    for result in missed:
        gate = result.gate
        if not gate.depends_on_chance:
            return Stop(rounds.complete, None, gate.name, result.plain_reason)
        if all(gate.name in [each.gate.name for each in own] for own in others):
            return Stop(rounds.complete, None, gate.name, f"{result.plain_reason} That miss is more than chance.")
    return None


def _for_a_rival(looks: list[Look], rounds: Rounds, name: str, rivals: list[str]) -> Stop | None:
    tail = _BEATEN_BY_LUCK / (rounds.total - 1) / len(rounds.still_in)
    ahead = [rival for rival in rivals if all(each.beats(rival, name, tail) for each in looks)]
    tail = _RIVAL_ELIGIBLE_BY_LUCK / (rounds.total - 1) / max(len(ahead), 1)
    for rival in (rival for rival in ahead if all(each.is_safely_eligible(rival, tail) for each in looks)):
        return Stop(rounds.complete, rival, None, _beaten(looks[0].outcome, name, rival))
    return None


def _beaten(outcome: Outcome, name: str, rival: str) -> str:
    """With the metric that gives the rival most of its lead."""
    rules, figures = outcome.rules, outcome.figures
    values = scaled_values(figures.loc[[rival, name]], rules)
    gaps = {
        key: weight * (values[key][rival] - values[key][name])
        for key, weight in outcome.baseline.weights.items()
        if weight
    }
    metric = rules.metrics[max(gaps, key=gaps.__getitem__)]
    own, theirs = pair_text(metric, figures[metric.name][name], figures[metric.name][rival])
    scope = " under every scenario" if len(rules.scenarios) > 1 else ""
    return f"{rival} beat it by more than chance{scope}, with {metric.label} of {theirs} against {own}."
