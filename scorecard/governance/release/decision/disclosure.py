"""What approvers are shown beside the owner's words: the figures, and whatever was set aside on the way to them."""

import math
from collections.abc import Iterator

from scorecard.governance.checklist.entries import person
from scorecard.governance.ledger.events import Events, ResolveEvent
from scorecard.governance.release.records import ClosedObjection, Disclosure, Figure, LateFreeze, SetAside
from scorecard.governance.review.state import Review
from scorecard.metrics.formats import exact_text, figure_text, heading, pair_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.checklist import change_records


def disclosure_of(review: Review, candidate: str) -> Disclosure:
    outcome, checklist = review.now.outcome, review.now.checklist
    steps = checklist.freeze.steps if checklist.freeze else ()
    # Evaluating records nothing, so a freeze with the trials at hand may have followed a look at the result.
    late = (step for step in steps if step.results_recorded or step.trials_present)
    incumbent = outcome.rules.incumbent if outcome and outcome.rules.incumbent != candidate else None
    return Disclosure(
        incumbent=incumbent,
        figures=list(_figures(outcome, candidate, incumbent)) if outcome else [],
        late_freezes=[
            LateFreeze.model_validate(step._asdict() | {"changes": change_records(step.changes)})
            for step in late
            if step.changes or step.kind == "first"
        ],
        questions=[each.statement for each in outcome.questions] if outcome else [],
        closed_objections=list(_closed_by_others(review)),
        set_aside=[
            SetAside(check=result.check.id, candidate=result.candidate, **dict(each))
            for result in checklist.results
            for each in result.verdict.evidence.set_aside
        ],
    )


def _figures(outcome: Outcome, candidate: str, incumbent: str | None) -> Iterator[Figure]:
    for name, metric in outcome.rules.metrics.items():
        figures = outcome.figures[name].to_dict()
        own, theirs = figure_text(metric, figures[candidate]), incumbent and figure_text(metric, figures[incumbent])
        if incumbent and not (math.isnan(figures[candidate]) or math.isnan(figures[incumbent])):
            own, theirs = pair_text(metric, figures[candidate], figures[incumbent])
        bounds = (("at least", metric.min), ("at most", metric.max))
        limits = [f"{words} {exact_text(metric, limit)}" for words, limit in bounds if limit is not None]
        yield Figure(metric=name, label=heading(metric), chosen=own, incumbent=theirs, limit=", ".join(limits))


def _closed_by_others(review: Review) -> Iterator[ClosedObjection]:
    for thread in (each for each in review.threads if each.status == "resolved"):
        opening, closing = thread.opening, Events(thread.events).of_kind(ResolveEvent)[-1]
        author, closer = ((person(each.actor), each.agent) for each in (opening, closing))
        if author != closer and (reply := thread.reply):
            yield ClosedObjection(
                thread=thread.id,
                text=thread.text,
                author=opening.actor,
                closed_by=closing.actor,
                is_by_an_agent=closing.agent,
                mode=reply.mode,
                rationale=reply.rationale,
            )
