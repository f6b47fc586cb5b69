"""What each output says of a study, in order. To put a section in every output, add one `Part` here.

The analysis, the charts and governance are imported by the parts that need them, so that `evaluate` starts quickly.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Flag, auto
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from scorecard.document.blocks import (
    Block,
    Bullets,
    Callout,
    Document,
    Heading,
    Link,
    Paragraph,
    Section,
    with_content,
)
from scorecard.document.grid import Grid
from scorecard.exports.dossier import Dossier
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import caveats, checklist, sections, sentences, signatures, slices, tables
from scorecard.selection.report.open_questions import asked


class Output(Flag):
    """A place where a study's result is shown."""

    TERMINAL = auto()  # `evaluate`, also as Markdown and as a result in a notebook
    OVERVIEW = auto()  # the dashboard's first page
    REPORT = auto()
    MEMO = auto()
    WORKBOOK = auto()
    NOTEBOOK = auto()


TERMINAL, OVERVIEW, REPORT, MEMO, WORKBOOK, NOTEBOOK = Output
SHORT_FILES = MEMO | WORKBOOK | NOTEBOOK
FILES = REPORT | SHORT_FILES
EVERYWHERE = TERMINAL | OVERVIEW | FILES

BlockSource = Callable[[Dossier], Iterable[Block | None]]


class Part(NamedTuple):
    """Some blocks of a section, and the outputs that show them."""

    section: str  # neighbours with the same title make one section
    content: BlockSource
    outputs: Output = EVERYWHERE


def _of_outcome(blocks: Callable[[Outcome], Iterable[Block]]) -> BlockSource:
    return lambda dossier: blocks(dossier.outcome)


def _one(block: Callable[[Outcome], Block | None]) -> BlockSource:
    return lambda dossier: [block(dossier.outcome)]


def _decision(dossier: Dossier) -> Iterator[Block]:
    from scorecard.governance.release.decision import report

    if decided := dossier.decided:
        doubts = report.caveats(decided.decision, decided.approvals)
        yield Callout(report.finding(decided), report.tone(decided), [*doubts])
        yield from report.tables(decided)


def _ways_to_the_reasons(outcome: Outcome) -> Iterator[Block]:
    if checklist.warning(outcome.study):
        yield Link("checklist", "See the checklist", "It says what has not passed, and why.")
    if outcome.ineligible:
        yield Link("gates", "See why", sentences.who_is_out(outcome))


def _way_to_the_cases(outcome: Outcome) -> Iterator[Block]:
    if outcome.measurements.against_incumbent:
        yield Link("compare", "Compare case by case", "")


def _at_a_glance(dossier: Dossier) -> Iterator[Grid]:
    from scorecard.confidence.report.summary import at_a_glance

    yield at_a_glance(dossier.analysis) if dossier.analysis else tables.winners(dossier.outcome)


def _main_tables(dossier: Dossier) -> Iterator[Block]:
    grids = (tables.ranking(dossier.outcome), *_at_a_glance(dossier), tables.weights(dossier.outcome))
    return map(sections.shortened, grids)


def _trade_off(dossier: Dossier) -> Iterator[Block]:
    from scorecard.selection.charts.sections import trade_off

    return trade_off(dossier.outcome)


def _scenarios(dossier: Dossier) -> Iterator[Block]:
    from scorecard.confidence.report.sections import scenarios

    return scenarios(dossier.outcome, dossier.analysis)


def _confidence(dossier: Dossier) -> Iterator[Block]:
    from scorecard.confidence.report.sections import how_sure

    return how_sure(dossier.analysis)


_OWN_WEIGHTS = Paragraph(
    "Type them on the Scenarios sheet. This sheet keeps the declared result.", "Try your own weights"
)

CONTENTS = (
    Part("Open questions", _one(asked), TERMINAL | FILES),  # the dashboard has them above every page
    Part("Decision record", _decision, REPORT | MEMO),
    Part("Recommendation", _of_outcome(sections.answer)),
    Part("Recommendation", lambda dossier: [Paragraph(dossier.how_sure, "How sure?")], FILES),
    Part("Recommendation", _one(tables.funnel), OVERVIEW | REPORT),
    Part("Recommendation", _of_outcome(sections.still_open), FILES),
    Part("Recommendation", lambda _: [_OWN_WEIGHTS], WORKBOOK),
    Part("Recommendation", _of_outcome(_ways_to_the_reasons), OVERVIEW),
    Part("Recommendation", _of_outcome(sections.challengers), TERMINAL | OVERVIEW | REPORT),
    Part("Recommendation", _of_outcome(_way_to_the_cases), OVERVIEW),
    Part("Recommendation", _one(tables.ranking), TERMINAL | OVERVIEW | REPORT),
    Part("Recommendation", _one(tables.winners), TERMINAL),
    Part("Recommendation", _main_tables, MEMO),
    Part("Gates", _of_outcome(sections.gate_summary), REPORT),
    Part("Gates", _of_outcome(sections.who_is_out), MEMO),
    Part("Gates", _one(tables.failures), TERMINAL | REPORT),
    Part("Gates", _one(tables.ineligible_figures), TERMINAL | REPORT),
    Part("Gates", _of_outcome(sections.gate_matrix), REPORT),
    Part("Gates", _one(signatures.table), TERMINAL | REPORT),
    Part("Trade-off", _trade_off, REPORT),
    Part("Scenarios", _at_a_glance, REPORT),
    Part("Scenarios", _one(tables.weights), REPORT),
    Part("Scenarios", _scenarios, REPORT),
    Part("Confidence", _confidence, REPORT),
    Part("Slices", _of_outcome(sections.slice_summary), REPORT),
    Part("Slices", _of_outcome(slices.of_main_candidates), TERMINAL | REPORT),
    Part("Flaky cases", _of_outcome(sections.flaky_cases), TERMINAL),
    Part("Checklist", _of_outcome(sections.checks), FILES),
    Part("Checklist", lambda dossier: checklist.all_tables(dossier.outcome.study.checklist), TERMINAL),
    Part("Caveats", lambda dossier: [Bullets(dossier.cautions)], OVERVIEW | SHORT_FILES),
    Part(
        "Caveats",
        lambda dossier: [Bullets([*dossier.cautions, caveats.owner_judges(dossier.outcome)])],
        TERMINAL | REPORT,
    ),
    Part("Caveats", _of_outcome(sections.still_open), OVERVIEW),
    Part("Method and inputs", _of_outcome(sections.method), REPORT),
    Part("Method and inputs", lambda dossier: [dossier.provenance], FILES),
)
_KINDS = {MEMO: "Decision memo: ", NOTEBOOK: "Audit trail: "}


def document_of(dossier: Dossier, output: Output) -> Document:
    outcome, parts = dossier.outcome, (part for part in CONTENTS if output in part.outputs)
    heading = sections.heading_of(outcome)
    about = [heading.about]
    if output is REPORT:
        about += [f"The study declares {outcome.study.as_of}."] if outcome.what_if.as_of else []
        about += ["Blind review: the names are hidden."] if outcome.study.is_blind else []
    found = (
        Section(title, with_content(block for part in own for block in part.content(dossier)))
        for title, own in groupby(parts, key=attrgetter("section"))
    )
    return Document(
        Heading(_KINDS.get(output, "") + heading.title, " ".join(about), heading.in_one_line),
        [section for section in found if section.blocks],
    )


def result_of(outcome: Outcome, output: Output = TERMINAL) -> Document:
    """For the outputs that need neither the analysis nor the study's files."""
    return document_of(Dossier(outcome), output)
