"""The findings, in sentences that a manager can read. All of it is plain text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.wording import clauses, count, series
from scorecard.document.blocks import Finding
from scorecard.metrics.formats import figure_text, fixed, heading, pair_text
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import advantages, best_on
from scorecard.selection.rounds.report import left_out
from scorecard.selection.scenarios import Scenario

ONE_GATE_IS_ENOUGH = "One failed or unverified gate is enough, and no score can make up for it."
FRONTIER = "On the frontier, no rival is better on one metric without being worse on another."
PROVISIONAL = "Provisional: "
_RIVALS_EXPLAINED = 4


def which_study(outcome: Outcome) -> str:
    what_if = "A what-if, not the declared result. " if outcome.is_what_if else ""
    return f"{what_if}Version {outcome.study.version}, as of {outcome.as_of}: {outcome.study.size}."


def answer(outcome: Outcome) -> Finding:
    """Who wins, or that it depends on preference, or that there is a tie, or that nobody is eligible."""
    if not outcome.eligible:
        return _nobody_eligible(outcome)
    first = outcome.baseline.winners
    if len(outcome.candidates) == 1:
        verdict = "passes every gate" if outcome.gates[first[0]] else "is eligible, but this study has no gates"
        return Finding(f"{first[0]} {verdict}.", "It is the only candidate, so nothing is compared.")
    if len(outcome.eligible) == 1:
        return Finding(f"{first[0]} wins.", f"It is the only one of {len(outcome.candidates):,} to pass every gate.")

    scenarios_won: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for scenario in outcome.scenarios.values():
        scenarios_won[tuple(scenario.winners)].append(scenario.name)
    if len(scenarios_won) == 1:
        under = "the declared weights" if len(outcome.scenarios) == 1 else "every declared scenario"
        return Finding(f"{who_wins(first)} under {under}.", _margin(outcome.baseline))
    detail = " ".join(f"Under {series(names)}, {who_wins(winners)}." for winners, names in scenarios_won.items())
    always_first = sorted(set(first).intersection(*scenarios_won))
    if len(always_first) == 1:
        return Finding(
            f"{always_first[0]} comes first in every declared scenario, but not always alone: there is a tie.", detail
        )
    if always_first:
        return Finding(f"{series(always_first)} tie for first place in every declared scenario.", detail)
    return Finding("The winner depends on preference.", detail)


def scenario_winner(scenario: Scenario) -> Finding:
    headline = f"{who_wins(scenario.winners)} under {scenario.name}."
    return Finding(PROVISIONAL * scenario.is_provisional + headline, _margin(scenario))


def depends_on_preference(outcome: Outcome) -> bool:
    """Whether nobody comes first in every scenario."""
    winners = (each.winners for each in outcome.scenarios.values())
    return bool(outcome.eligible) and not set(outcome.baseline.winners).intersection(*winners)


def winners_label(winners: list[str], most: int = 6) -> str:
    return series(winners, most) + (" (tie)" if len(winners) > 1 else "")


def who_wins(winners: Sequence[str], most: int = 6) -> str:
    return f"{winners[0]} wins" if len(winners) == 1 else f"{series(winners, most)} tie"


def _margin(scenario: Scenario) -> str:
    scores = scenario.ranking["score"]
    places, leaders = scenario.decimals, len(scenario.winners)
    top = f"The top {scenario.name} score is" if " " not in scenario.name else "The top score is"
    if leaders == len(scores):
        return f"{top} {fixed(scores.iloc[0], places)}."
    runners_up = list(scores.index[scores == scores.iloc[leaders]])
    following = f"{series(runners_up, most=3)} follow{'s' if len(runners_up) == 1 else ''}"
    return f"{top} {fixed(scores.iloc[0], places)}; {following} with {fixed(scores.iloc[leaders], places)}."


def _nobody_eligible(outcome: Outcome) -> Finding:
    fewest = min(len(outcome.failures(candidate)) for candidate in outcome.candidates)
    closest: dict[str, list[str]] = defaultdict(list)
    for candidate in outcome.candidates:
        if len(outcome.failures(candidate)) == fewest:
            closest[gates_missed(outcome, candidate)].append(candidate)
    cases = [
        f"{series(names, most=4)} {'is' if len(names) == 1 else 'are'} out on {why}" for why, names in closest.items()
    ]
    lead = f"Closest, with the fewest gates not passed ({fewest}): " if len(outcome.candidates) > 1 else ""
    until = " while a question is open" if outcome.held_back else ""
    return Finding(f"No candidate is eligible{until}.", f"{lead}{clauses(cases, most=4)}.")


def gates_missed(outcome: Outcome, candidate: str) -> str:
    return series([result.missed for result in outcome.failures(candidate)])


def gate_summary(outcome: Outcome) -> Finding:
    out, total = len(outcome.ineligible), len(outcome.candidates)
    if not any(outcome.gates.values()):
        return Finding("This study has no gates, so every candidate is eligible.")
    if not out:
        return Finding("Every candidate passes every gate.")
    return Finding(
        f"{out:,} of {count(total, 'candidate')} {'is' if out == 1 else 'are'} ineligible.",
        ONE_GATE_IS_ENOUGH,
    )


def frontier_summary(outcome: Outcome) -> Finding:
    frontier, eligible = outcome.frontier, outcome.eligible
    if not eligible:
        return Finding("No candidate is eligible, so there is no frontier.", "The raw figures are shown in grey.")
    if len(eligible) == 1:
        return Finding(f"{eligible[0]} is the only eligible candidate, so it alone is on the frontier.")
    verb = "is" if len(frontier) == 1 else "are"
    return Finding(
        f"{len(frontier):,} of {len(eligible):,} eligible candidates {verb} on the frontier.",
        f"No rival beats {series(frontier, last='or')} on one metric without being worse on another.",
    )


def frontier_scope(outcome: Outcome, shown: set[str]) -> str:
    """Why the plot and the frontier may seem to disagree."""
    labels = [metric.label for metric in outcome.rules.frontier_metrics]
    if not outcome.eligible:
        return ""
    if not labels:
        return "No metric counts for the frontier, so every eligible candidate is on it."
    scope = (
        f"The frontier is computed on {series(labels, most=len(labels))}: "
        "a rival dominates if it is better on one of those and worse on none."
    )
    if {metric.name for metric in outcome.rules.frontier_metrics} == shown:
        return scope
    return f"{scope} A frontier point can therefore look dominated in this plot, and no line joins the points."


def frontier_status(outcome: Outcome, candidate: str) -> str:
    if candidate not in outcome.dominated_by:
        return "ineligible"
    return "dominated" if outcome.dominated_by[candidate] else "on the frontier"


def dominance(outcome: Outcome, candidate: str) -> list[str]:
    """For each rival that dominates the candidate, on what."""
    # Those on the frontier first: they are the alternatives that matter.
    rivals = sorted(outcome.dominated_by.get(candidate, []), key=lambda rival: bool(outcome.dominated_by[rival]))
    sentences = []
    for rival in rivals[:_RIVALS_EXPLAINED]:
        leads = []
        for metric in advantages(outcome.figures, outcome.rules.frontier_metrics, rival, over=candidate):
            column = outcome.figures[metric.name]
            theirs, own = pair_text(metric, column[rival], column[candidate])
            leads.append(f"{metric.label} ({theirs} against {own})")
        sentences.append(f"{rival} is better on {series(leads, most=len(leads))}, and worse on no frontier metric.")
    if others := rivals[_RIVALS_EXPLAINED:]:
        sentences.append(f"Also dominated by {series(others, most=20)}.")
    return sentences


def who_is_out(outcome: Outcome) -> str:
    out = f"{best_but_out(outcome)}Ineligible, and so without a score: {series(outcome.ineligible)}."
    return f"{out} {left_out(outcome.study)}".strip()


def best_but_out(outcome: Outcome) -> str:
    """The first thing that a meeting asks about."""
    success = outcome.rules.success
    figures = outcome.figures[success.name].drop(list(outcome.study.coverage.too_few)).dropna()
    best = best_on(success, figures)
    if len(best) != 1 or len(figures) < 2 or best[0] in outcome.dominated_by:
        return ""
    figure = figure_text(success, figures[best[0]])
    return f"{best[0]} has the best {success.label} ({figure}), but is out on {gates_missed(outcome, best[0])}. "


def terms(metrics: Iterable[Metric]) -> str:
    """What those of their names mean that are not plain."""
    return " ".join(f"{heading(each)}: {each.aggregate.meaning}." for each in metrics if each.aggregate.meaning)


def on_the_trials(outcome: Outcome) -> Finding:
    if outcome.study.summaries:
        return Finding("This study has no single trials.", f"Showing cases or a distribution {NEEDS_SINGLE_TRIALS}.")
    counts = outcome.measurements.counts
    trials, errored = int(counts["trial_count"].sum()), counts["errored_trials"]
    compared = f"The figures rest on {count(trials, 'trial')}"
    if pairs := outcome.study.pairs:
        judged = f"The study has {count(len(pairs.human), 'comparison')}"
        if not pairs.singles:
            return Finding(f"{judged}.", "The rows below list each twice, once for each side.")
        compared = f"{judged} and {count(trials, 'trial')}"
    if not errored.any():
        return Finding(f"{compared}, and none ended in an error.")
    most = series([str(name) for name in errored.index[errored == errored.max()]], most=3)
    return Finding(f"{compared}, and {errored.sum():,} ended in an error.", f"The most: {errored.max():,}, for {most}.")
