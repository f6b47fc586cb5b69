"""The decision record, in words. It holds no clock, so a report of it is the same on every day."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scorecard.base.wording import count, series
from scorecard.document.blocks import Finding, Report, Tone
from scorecard.document.grid import SYMBOLS, Cell, Grid, in_one_line, named, of_words
from scorecard.governance.checklist.entries import person
from scorecard.governance.checklist.report import heading
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import Approval
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.decision import disclosure_report
from scorecard.governance.release.decision.choice import is_pinned
from scorecard.governance.release.decision.disclosure_report import IDENTITIES
from scorecard.governance.release.decision.state import DecisionState
from scorecard.governance.release.records import NOT_ELIGIBLE, Decision
from scorecard.plan.models.fields import as_word
from scorecard.selection.report.freezes import when

_MOST_OTHERS = 50


def choice(decision: Decision) -> str:
    but = "" if decision.candidate in decision.winners else ", which is not the winner"
    return f"{decision.owner} chose {decision.candidate}{but}."


def against_the_result(decision: Decision) -> str:
    chosen, winners, advised = decision.candidate, decision.winners, decision.advised
    if chosen not in winners:
        place = f"Under the baseline weights, {series(winners)} {'comes' if len(winners) == 1 else 'come'} first."
    elif others := [name for name in winners if name != chosen]:
        place = f"Under the baseline weights, it ties for first place with {series(others)}."
    else:
        place = "It is the winner under the baseline weights."
    if advised is None or advised == winners:
        return place
    if not advised:
        return f"{place} By the result, it is too early to say whether to switch."
    return f"{place} The result advises {series(advised, last='or')}" + ("." if chosen in advised else " instead.")


def _state(decided: DecisionState) -> str:
    if decided.is_rolled_back:
        how = "still has traffic, against the verdict to roll it back" if decided.has_traffic else "was rolled back"
        return f"{decided.decision.model_version} {how}."
    if rejection := decided.rejection:
        return f"{rejection.by} rejected the decision for {rejection.role}."
    if decided.changed:
        return f"The decision is void, and so is any approval: {series(decided.changed)} changed since."
    if not decided.decision.roles:
        return "The plan names nobody to approve the decision, so it cannot be released."
    if decided.awaited:
        return f"The decision awaits the approval of {series(decided.awaited)}."
    return "Every role has approved the decision."


def finding(decided: DecisionState) -> Finding:
    decision, is_in_force = decided.decision, decided.is_in_force
    state = "to be rolled back" if decided.is_rolled_back and decided.has_traffic else decided.state.replace("_", " ")
    start = "" if is_in_force else f"{state.capitalize()}: "
    ends_early = decision.last_good_day < decision.valid_until
    evidence = f", but its evidence only through {decision.last_good_day}" if ends_early else ""
    until = f" It is valid through {decision.valid_until}{evidence}." if is_in_force else ""
    if is_in_force and not decided.is_setup_checked:
        until += " That is if its prompts, tools and settings are unchanged, which an upload or a zip cannot show."
    return Finding(start + choice(decision), f"{against_the_result(decision)} {_state(decided)}{until}")


def bars(obstacles: Sequence[Obstacle]) -> list[str]:
    """What else keeps it from being acted on today."""
    return [each.reason for each in obstacles if each.code not in ("decision_void", "decision_rejected", "rolled_back")]


def tone(decided: DecisionState) -> Tone:
    return "answer" if decided.state == "approved" else "caution" if decided.state == "awaiting_approval" else "stop"


def record(decision: Decision, digest: str) -> Grid:
    rows = {
        "Model version": in_one_line(decision.model_version),
        "Owner": Cell(
            decision.owner,
            note=f"{IDENTITIES[decision.identity]}; entered by {decision.entered_by}, {when(decision.at)}",
        ),
        "Rationale": in_one_line(decision.rationale),
        "Valid through": Cell(str(decision.valid_until)),
        "Evaluate again on": in_one_line("; ".join(decision.triggers)),
        **({} if decision.risks else {"Residual risks": Cell("The owner states none.")}),
        "Rests on": Cell(f"Version {decision.version} of the plan, and run {decision.run}"),
        "Digest": Cell(digest),
    }
    return of_words("The decision", ("What", "As recorded"), [[Cell(key), cell] for key, cell in rows.items()])


def risks(decision: Decision) -> Grid:
    rows = [
        [
            in_one_line(risk.text),
            Cell(f"thread {risk.thread}, deferred" if risk.thread else "the owner"),
            *(in_one_line(str(each or "–")) for each in (risk.trade_off, risk.follow_up, risk.owner, risk.due)),
        ]
        for risk in decision.risks
    ]
    header = ("Risk", "From", "Trade-off", "Follow-up", "Owner", "Due")
    width = len(header) if any(risk.thread for risk in decision.risks) else 2
    return of_words("Residual risks", header[:width], [row[:width] for row in rows])


def not_chosen(decision: Decision) -> Grid:
    """Those that the result does not rule out come first."""
    others = sorted(decision.not_chosen.items(), key=lambda pair: pair[1].startswith(NOT_ELIGIBLE))
    cut = f" (the first {_MOST_OTHERS} of {len(others):,})" if len(others) > _MOST_OTHERS else ""
    rows = [[named(name), Cell(why)] for name, why in others[:_MOST_OTHERS]]
    return of_words(f"Why not the others{cut}", ("Candidate", "From the result"), rows)


def approvals(decision: Decision, given: Sequence[Approval], *, is_void: bool = False) -> Grid:
    rows = []
    for role in decision.roles:
        own = [each for each in given if each.role == role]
        rows += [] if own else [[Cell(role), Cell("? awaited", tone="unverified"), *[Cell("–")] * 3]]
        for each in own:
            status, word = ("pass", "approved") if each.verdict == "approve" else ("fail", "rejected")
            status, word = ("unverified", "void") if is_void and status == "pass" else (status, word)
            who, at = (
                Cell(each.by, note=IDENTITIES[each.identity]),
                Cell(when(each.at), note=f"entered by {each.entered_by}"),
            )
            rows.append(
                [Cell(role), Cell(f"{SYMBOLS[status]} {word}", tone=status), who, at, in_one_line(each.note or "–")]
            )
    return of_words("Approvals", ("Role", "Answer", "By", "When", "Note"), rows)


def for_approvers(decided: DecisionState) -> list[Grid]:
    decision = decided.decision
    given = approvals(decision, decided.approvals, is_void=bool(decided.changed))
    grids = (*disclosure_report.tables(decision.candidate, decided.disclosure), risks(decision), given)
    return [grid for grid in grids if grid.rows]


def tables(decided: DecisionState) -> list[Grid]:
    grids = (record(decided.decision, decided.digest), *for_approvers(decided), not_chosen(decided.decision))
    return [grid for grid in grids if grid.rows]


def _namesakes(decision: Decision) -> list[str]:
    def is_in_the_version(name: str) -> bool:
        return f"-{as_word(name)}-" in f"-{as_word(decision.model_version).replace('/', '-')}-"

    return [] if is_in_the_version(decision.candidate) else list(filter(is_in_the_version, decision.not_chosen))


def caveats(decision: Decision, given: Sequence[Approval]) -> Iterator[str]:
    yield from (in_one_line(each).text for each in (*decision.earlier, *decision.doubts))
    if namesakes := _namesakes(decision):
        yield f"{decision.model_version} is named like {series(namesakes)}, and not {decision.candidate}. Check it."
    if decision.disclosure is None and not is_pinned(decision.model_version):  # later ones have it as a risk
        yield f"{decision.model_version} has no date or revision. Check with its maker that it is no floating alias."
    for each in (each for each in decision.expiries if each.on < decision.valid_until):
        yield f"{each.what} is good only through {each.on}. After that, the release no longer verifies."
    if decision.roles and (lacking := [kind for kind, files in decision.digests.setup.items() if not files]):
        yield f"The plan's release names no {series(lacking, last='or')}, so a change there would void nothing."
    names = {person(each.by): each.by for each in given}
    roles = Counter(name for name, _ in {(person(each.by), each.role) for each in given if each.verdict == "approve"})
    for name in sorted(name for name, times in roles.items() if times > 1):
        yield f"One person, {names[name]}, approved for {count(roles[name], 'role')}."


def report_of(governed: GovernedStudy, decided: DecisionState, *, in_full: bool) -> Report:
    grids = tables(decided) if in_full else for_approvers(decided)
    return Report(heading(governed), finding(decided), grids, [*caveats(decided.decision, decided.approvals)])
