"""The plan that `scorecard init` writes. It sets no limit and states no fact: those are not in the results."""

import re
from collections.abc import Sequence
from datetime import date

from scorecard.base import limits
from scorecard.base.columns import COST, SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.notices.questions import RUN_TOTAL
from scorecard.base.units import spaced
from scorecard.base.wording import series
from scorecard.importing.guessing.layouts.transposed import has_weights
from scorecard.importing.imported import ImportedResults
from scorecard.importing.matrix import Weights, with_its_own_weights
from scorecard.importing.offers import (
    MetricOffer,
    first_metrics,
    grouping_columns,
    is_a_win_rate,
    is_off_the_frontier,
    other_offers,
    slice_columns,
    usual_offers,
)
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.models.summary_titles import is_called_a_total
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import DEFAULT_MIN_COVERAGE
from scorecard.plan.yaml_text import Comments, entry, flow, plan_text
from scorecard.study.coverage import common_coverage
from scorecard.study.labels.judged_scores import is_called_a_judges, is_called_peoples
from scorecard.study.trials.short_ids import short_ids_in

_MOST_LISTED = 30
_OVERALL = re.compile(r"overall|total( score| points|$)|gesamt|总分|\bf1\b|n ?dcg|execution|m ap")
_OF_THE_FORM = re.compile(r"valid|format")


def propose(imported: ImportedResults, sources: Sequence[Written], today: date) -> tuple[str, list[str]]:
    """The plan's text, and what it leaves for the user to settle."""
    usual, others = usual_offers(imported, {}), other_offers(imported)
    weights, others = with_its_own_weights(imported, others)
    if not (offers := first_metrics(usual | others)):
        message = "no column holds pass or fail, scores or other numbers, so there is nothing to judge by."
        raise refusal("Results", f"{message} If words say what succeeded, choose them in the dashboard's editor.")
    offers |= {name: others[name] for name in weights}
    is_a_matrix = has_weights(imported.parts[0].table.cells)  # where no single row decides
    if not is_a_matrix and (only := _weighted(offers)):
        weights = {only: 1}
    metrics = {name: _metric(name, offers, weights) for name in offers}
    plan: Written = {"format": 2, "version": "draft-1", "task": "Choose a model", "as_of": today}
    todo = ["There are no gates yet. Add min or max to a metric, from what the work needs and not from these results."]
    plan |= {"metrics": metrics, "weights": weights}
    if not weights and offers[_likeliest(offers)].kind not in ("money", "duration"):
        todo.insert(0, _how_to_rank(offers))
    if is_a_matrix:
        taken = "The weights are the table's own, and a higher mark is taken to be better in every row."
        todo.append(
            taken if weights else "The table's weights are not taken over, since not all its rows are plain marks."
        )
    todo += [
        f"{name} is taken to count passes out of {metric['per']}, so its figure is one sum divided by the other."
        for name, metric in metrics.items()
        if "per" in metric
    ]
    if any(each.is_of_groups for each in offers.values()) and usual.keys() - offers.keys():
        todo.append("Costs and times are left out, since a row's may be those of all its cases or of one.")
    if skipping := [name for name, metric in metrics.items() if "missing" in metric]:
        todo.append(f"A few trials have no {series(skipping, last='or')}. They are left out of it by missing: skip.")
    if unscaled := [name for name, offer in offers.items() if not offer.top]:
        todo.append(f"Left unweighted, since only you can say what scale to score them on: {series(unscaled)}.")
    todo += [
        _gap(name, each, weights)
        for name, each in offers.items()
        if each.gaps and (name in usual or each.is_score) and not is_called_peoples(name)
    ]
    todo[:0] = _on_labels(imported, offers | others)
    if not imported.ran_the_same:
        common_coverage((imported.singles or imported).trials, DEFAULT_MIN_COVERAGE, "Results")
        todo.append("The candidates did not run the same trials, so coverage is common-cases.")
    # A mark for the total cost of ownership is no sum over cases.
    are_marks = is_a_matrix and weights and any(map(is_called_a_total, offers))
    answers = ({RUN_TOTAL.code: "whole-run"} if are_marks else {}) | imported.plan_answers
    plan |= {"answers": answers} if answers else {}
    plan |= {"coverage": "identical" if imported.ran_the_same else "common-cases", "trials": sources}
    unused = {name: offer for name, offer in others.items() if name not in offers}
    return plan_text(plan, _comments(imported, offers, unused, weights)), todo


def _on_labels(imported: ImportedResults, offers: dict[str, MetricOffer]) -> list[str]:
    """Only the user knows how the labelled cases were picked, and picked ones would bias a correction."""
    judges = (name for name in offers for part in imported.parts if is_called_a_judges(part.source.column_of(name)))
    if not ((judged := next(judges, None)) and (people := next(filter(is_called_peoples, offers), None))):
        return []
    return [f"If {people} has people's labels on cases drawn at random, give {judged} {entry('checked_by', people)}."]


def _likeliest(offers: dict[str, MetricOffer]) -> str:
    def fit(name: str) -> tuple[bool, ...]:
        offer = offers[name]
        words, is_higher = spaced(name), offer.metric["better"] in ("higher", UNKNOWN)
        is_overall, is_a_formality = bool(_OVERALL.search(words)), bool(_OF_THE_FORM.search(words))
        return offer.is_score, is_higher, is_overall, not is_a_formality, bool(offer.top), not offer.gaps

    return max(offers, key=fit)


def _how_to_rank(offers: dict[str, MetricOffer]) -> str:
    offer = offers[name := _likeliest(offers)]
    is_unknown = offer.metric["better"] == UNKNOWN
    needs = ["better: higher or lower"] if is_unknown else []
    needs += [] if offer.top and not is_unknown else ["scale: {worst: <a figure>, best: <a figure>}"]
    more = f", and give that metric {series(needs)}" if needs else ""
    return f"To rank by {name}, for example, write {entry('weights', {name: 1})}{more}."


def _weighted(offers: dict[str, MetricOffer]) -> str | None:
    """Success, or else the only score. None where the result has to ask."""
    scores = [SUCCESS] if SUCCESS in offers else [name for name, offer in offers.items() if offer.is_score]
    scores += [name for name, offer in offers.items() if is_a_win_rate(offer.metric) and name not in scores]
    # A grade on an unknown scale may well be what decides. A loss or a distance is no rival of a share.
    rivals = [name for name in scores if offers[name].top or offers[name].metric["better"] == "higher"]
    if len(rivals) == 1 and offers[rivals[0]].top and (better := offers[rivals[0]].metric["better"]) != UNKNOWN:
        # A harm is seldom all that counts, so it gives way to any share whose direction is still to be said.
        are_open = any(each.top and each.metric["better"] == UNKNOWN for each in offers.values())
        return None if better == "lower" and are_open else rivals[0]
    is_a_load_test = not scores and all(offer.metric["better"] != UNKNOWN for offer in offers.values())
    return "error_rate" if is_a_load_test and "error_rate" in offers else None


def _metric(name: str, offers: dict[str, MetricOffer], weights: Weights) -> Written:
    offer = offers[name]
    better = offer.metric["better"]
    if name in weights:
        return offer.metric | offer.own_scale(better)
    if better == UNKNOWN:
        return offer.metric
    kinds = {each: offers[each].kind for each in offers}
    is_beside = is_off_the_frontier(name, kinds, has_gaps=bool(offer.gaps), is_ranked=bool(weights))
    is_ready = not weights and offer.top
    return offer.metric | (offer.own_scale(better) if is_ready else {}) | ({"pareto": False} if is_beside else {})


def _gap(name: str, offer: MetricOffer, weights: Weights) -> str:
    effect = "which makes them ineligible" if name in weights else "so it is kept off the frontier"
    fix = "Declare prices, or add" if offer.metric.get("column") == COST else "Add"
    gaps = "missing: skip to use the trials that have a value"
    gaps += ", or missing: 0 if an empty cell is a failure." if offer.is_score else "."
    who = series(offer.gaps, most=4)
    return f"{name} is unknown for {who}, {effect}. {fix} {gaps}"


def _comments(
    imported: ImportedResults, offers: dict[str, MetricOffer], unused: dict[str, MetricOffer], weights: Weights
) -> Comments:
    first, *others = imported.candidates
    case = imported.trials["case"].cat.categories[0]
    example = {next(iter(weights), _likeliest(offers)): 1}
    comments: dict[tuple[str, ...], list[str]] = {
        ("format",): [
            "A first plan, fitted to the results. Name the task, then set the gates and the weights from what the "
            "work needs, before you look at who wins.",
        ],
        ("as_of",): ["The date on which evidence is judged."],
        ("metrics",): [
            "Add min or max to make a metric a gate, such as min: 0.8 on a rate or max: 3000 on a latency.",
            "With pareto: false it is shown, but does not count for the frontier.",
        ],
        ("weights",): [
            "They add up to 1."
            + (f" All is on {next(iter(weights))} until you say otherwise." if len(weights) == 1 else "")
            if weights
            else f"The results do not say what decides. To rank by one metric, write {entry('weights', example)}.",
            "To weight a metric where lower is better, or one that does not run from 0 to 1, give it a scale, such "
            "as scale: {worst: 0.02, best: 0}. Where lower is better, a max will do.",
        ],
        ("coverage",): ["identical, or common-cases if the candidates did not all run the same trials."],
        ("answers",): [
            "Where the files do not settle a figure, scorecard evaluate asks. Its answers go under answers, each "
            "once, as the question spells them.",
        ],
        ("trials",): ["Paths are relative to this file, and may be globs."],
        ("trials", ""): [
            f" rename: {flow({first: 'a better name'})}",
            f" exclude: {flow({short_ids_in(imported.parts).get(case, case): 'Why it is left out'})}",
        ],
        ("scenarios",): [
            "Other sets of weights, to see whether the winner changes:",
            " scenarios:",
            f"   {entry('quality-only', example)}",
        ],
        ("incumbent",): [
            "To ask whether to switch, name the candidate that is in use today. A metric may then have a margin, "
            "such as margin: {absolute: 0.02}. With a cost metric, the requests give a cost for a month.",
            " incumbent: <a candidate>",
            " switching_margin: 0.02",
            " monthly_requests: <how many you expect>",
        ],
        ("requirements",): [
            "Gates on facts. These are examples; all but the first need facts under candidates.",
            " requirements:",
            "   min_trials_per_case: 3",
            "   evidence: true",
            "   capabilities: [structured-output]",
            "   deployments: [managed-api, self-hosted]",
            "   no_training: true",
            "   max_retention_days: 30",
        ],
        ("candidates",): [
            "What you know of each candidate. Replace each <...>, or remove its key.",
            " candidates:",
            f"   {flow(first)}:",
            "     prices: {input: <USD per million tokens>, output: <USD per million tokens>}",
            "     deployment: <a word>",
            "     capabilities: [<words>]",
            "     data_policy: {training_use: <true or false>, retention_days: <days>}",
            "     evidence: {status: verified, uri: <where it is>, owner: <who checked>,",
            "                checked_on: <date>, expires_on: <date>}",
            *(f"   {flow(name)}: {{}}" for name in others[:_MOST_LISTED]),
        ],
    }
    for name, offer in offers.items():
        said = [_gap(name, offer, weights)] if offer.gaps else []
        said += (
            ["Nothing says which way is better. Write higher or lower."] if offer.metric["better"] == UNKNOWN else []
        )
        if is_a_win_rate(offer.metric):
            said += [
                "The chance of beating the incumbent, or else the others on average. Or add against: <a candidate>."
            ]
        comments["metrics", name] = said + ([] if offer.top else ["Unweighted: it needs a scale from you."])
    if slices := slice_columns(grouping_columns(imported))[: limits.SLICE_COLUMNS]:
        comments["slices",] = ["To see each metric for each group of cases:", f" {entry('slices', slices)}"]
    if unused:
        listed = [f" {entry(name, offer.metric)}" for name, offer in list(unused.items())[:_MOST_LISTED]]
        comments["metrics", ""] = ["Other columns of numbers, which may measure nothing:", *listed]
    return comments
