"""The analysis as JSON. Users' scripts read these keys, so they are only ever added to."""

import copy
from typing import Any

from scorecard.confidence.findings import Findings
from scorecard.confidence.report import confidence
from scorecard.confidence.report.summary import caveats
from scorecard.confidence.resampling.resamples import RESAMPLES, SEED
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.confidence.weights.rank_shares import WEIGHTINGS, standard_error
from scorecard.confidence.weights.tipping import Tipping
from scorecard.metrics.ranges.estimates import Difference
from scorecard.metrics.ranges.intervals import LEVEL
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.plan.digest import rules_sha256
from scorecard.plan.rules import BASELINE
from scorecard.selection.report import open_questions
from scorecard.selection.report.rounding import reported_difference, reported_figure, reported_interval, reported_sum

Record = dict[str, Any]


def as_record(found: Findings) -> Record:
    outcome, uncertainty, metrics = found.outcome, found.uncertainty, found.outcome.rules.metrics
    scenarios = [_scenario(found, race) for race in uncertainty.races.values()]
    return {
        "fixture_version": outcome.study.version,
        "task": outcome.study.task,
        "as_of": outcome.as_of.isoformat(),
        **{key: copy.deepcopy(scenarios[0][key]) for key in ("verdict", "winners", "too_close", "more_cases")},
        "sampling": {
            "cases": outcome.study.coverage.compared_cases,
            "cluster": outcome.rules.cluster,
            "units": uncertainty.units,
            "minimum_units": FEWEST_UNITS,
            "resamples": RESAMPLES if uncertainty.has_enough else 0,
            "seed": SEED,
            "level": LEVEL,
        },
        "weight_space": {
            "metrics": [metrics[name].weight_key for name in found.space.metrics],
            "ranges": {name: {"min": low, "max": high} for name, (low, high) in outcome.rules.weight_ranges.items()},
            "weightings": WEIGHTINGS if any(each.rank_shares for each in found.space.prospects.values()) else 0,
        },
        "scenarios": scenarios,
        "eligible": [_candidate(uncertainty, name) | _prospect(found, name) for name in outcome.eligible],
        "ineligible": [_candidate(uncertainty, name) | _to_pass(found, name) for name in outcome.ineligible],
        "caveats": caveats(found),
        **open_questions.as_record(outcome),
        "inputs": [file._asdict() for file in outcome.study.inputs],
        "rules_sha256": rules_sha256(outcome.rules),
    }


def _share(share: float | None) -> float | None:
    return None if share is None else round(share, 6)


def _candidate(found: Uncertainty, name: str) -> Record:
    outcome, noise = found.outcome, {each.result.gate: each for each in found.gates.get(name, [])}
    return {
        "id": name,
        "metrics": {
            key: {
                "value": reported_figure(metric, outcome.figures[key][name]),
                "interval": reported_interval(found.interval(name, key), metric),
            }
            for key, metric in outcome.rules.metrics.items()
        },
        "pass_share": _share(found.passes.get(name)),
        "gates": [
            {
                "gate": gate.gate.name,
                "status": gate.status,
                "pass_share": _share(noise[gate.gate].share) if noise else None,
                "within_noise": noise[gate.gate].within_noise if noise else None,
            }
            for gate in outcome.gates[name]
        ],
    }


def _prospect(found: Findings, name: str) -> Record:
    prospect = found.space.prospects.get(name)
    shares = prospect.rank_shares if prospect else []
    return {
        "frontier_share": _share(found.uncertainty.frontier.get(name)),
        "at_best": prospect.reach if prospect else "wins",
        "rank_shares": [*map(_share, shares)] or None,
        "rank_share_errors": [_share(standard_error(share)) for share in shares] or None,
    }


def _to_pass(found: Findings, name: str) -> Record:
    changes = [
        {"gate": gate.gate.name, "status": gate.status, "observed": gate.observed, "needed": needed, "change": change}
        for gate, (needed, change) in found.remedies[name]
    ]
    return {"to_pass": copy.deepcopy(changes)}


def _scenario(found: Findings, race: Race) -> Record:
    scenario, contest = race.scenario, race.contest
    return {
        "name": scenario.name,
        "verdict": race.verdict,
        "winners": scenario.winners,
        "too_close": confidence.too_close(race),
        "more_cases": race.more_cases,
        "ranking": [
            {
                "id": name,
                "score": score,
                "interval": reported_interval(race.scores.get(str(name))),
                "win_share": _share(race.wins.get(str(name))),
                "least_change": _least_change(found, str(name), scenario.name),
            }
            for name, score in scenario.ranking["score"].items()
        ],
        "leads": [
            {
                "leader": contest.leader,
                "rival": name,
                "value": lead.value,
                "interval": reported_interval(lead.interval),
                "needed": reported_sum(lead.needed),
                "told_apart": lead.told_apart,
                "allowance": reported_sum(lead.allowance),
                "within_allowance": lead.within_allowance,
            }
            for name, lead in contest.leads.items()
        ]
        if contest
        else [],
        "against_incumbent": _against_incumbent(found.uncertainty, race),
        "tipping_points": [_tipping(found, each) for each in found.space.tipping[scenario.name]],
    }


def _least_change(found: Findings, name: str, scenario: str) -> Record | None:
    metrics = found.outcome.rules.metrics
    if not (prospect := found.space.prospects.get(name)):
        weights = found.outcome.scenarios[scenario].weights
        return {"total": 0.0, "weights": {metrics[key].weight_key: weight for key, weight in weights.items()}}
    if (change := prospect.changes[scenario]) is None:
        return None
    return {
        "total": change.total,
        "weights": {metrics[key].weight_key: change.weights[key] for key in found.space.metrics},
    }


def _difference(gap: Difference | None) -> Record | None:
    if not (gap and (record := reported_difference((gap.value, gap.interval)))):
        return None
    return record | {"allowance": reported_sum(gap.allowance), "within_allowance": gap.within_allowance}


def differences(found: Uncertainty, first: str, second: str, scenario: str = BASELINE) -> Record:
    """The first less the second. There is a `score` only if both are eligible."""
    is_scored = {first, second} <= set(found.outcome.eligible)
    return {
        **({"score": _difference(found.score_difference(first, second, scenario))} if is_scored else {}),
        "metrics": {
            name: _difference(found.metric_difference(first, second, name)) for name in found.outcome.rules.metrics
        },
    }


def _against_incumbent(found: Uncertainty, race: Race) -> Record | None:
    incumbent = str(found.outcome.rules.incumbent)
    if not (challenger := found.challenger(race)):
        return None
    return {"challenger": challenger, "incumbent": incumbent} | differences(
        found, challenger, incumbent, race.scenario.name
    )


def _tipping(found: Findings, each: Tipping) -> Record:
    return {
        "metric": found.outcome.rules.metrics[each.metric].weight_key,
        "weight": each.weight,
        "low": each.stays.start,
        "high": each.stays.end,
        "below": list(each.below[-1].winners) if each.below else [],
        "above": list(each.above[0].winners) if each.above else [],
    }
