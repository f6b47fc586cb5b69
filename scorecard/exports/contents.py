"""What each output says of a study: the brief, and then an appendix. One `Part` here adds a section to all of them.

The analysis, the charts and governance are imported by the parts that need them, so that `evaluate` starts quickly.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Flag, auto
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from scorecard.base import limits
from scorecard.brief.brief import Brief
from scorecard.brief.choice import choice_of
from scorecard.confidence.resampling.uncertainty import if_not_too_large
from scorecard.document.blocks import (
    Block,
    Bullets,
    Callout,
    Chart,
    Document,
    Heading,
    Paragraph,
    Section,
    with_content,
)
from scorecard.document.grid import Grid
from scorecard.exports.dossier import Dossier
from scorecard.selection.judges import report as judges
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import caveats, checklist, pairs, sections, signatures, slices, tables
from scorecard.selection.report.open_questions import asked
from scorecard.selection.rounds import report as rounds

if TYPE_CHECKING:
    from scorecard.confidence.study_analysis import StudyAnalysis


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
    Part("Decision record", _decision, REPORT | MEMO),
    Part("Scores", _of_outcome(sections.scores_in_words)),
    Part("Scores", lambda _: [_OWN_WEIGHTS], WORKBOOK),
    Part("Scores", _of_outcome(sections.challengers), TERMINAL | OVERVIEW | REPORT),
    Part("Scores", _one(tables.ranking), TERMINAL | OVERVIEW | REPORT),
    Part("Scores", _one(tables.winners), TERMINAL),
    Part("Scores", _main_tables, MEMO),
    Part("Gates", _of_outcome(sections.gate_summary), REPORT),
    Part("Gates", _of_outcome(sections.who_is_out), MEMO),
    Part("Gates", _one(tables.failures), TERMINAL | REPORT),
    Part("Gates", _one(tables.ineligible_figures), TERMINAL | REPORT),
    Part("Gates", _of_outcome(sections.gate_matrix), REPORT),
    Part("Gates", _one(signatures.table), TERMINAL | REPORT),
    Part(rounds.TITLE, _of_outcome(rounds.section)),
    Part(pairs.TITLE, _of_outcome(pairs.section)),
    Part("Trade-off", _trade_off, REPORT),
    Part("Scenarios", _at_a_glance, REPORT),
    Part("Scenarios", _one(tables.weights), REPORT),
    Part("Scenarios", _scenarios, REPORT),
    Part("Confidence", _confidence, REPORT),
    Part(judges.TITLE, _of_outcome(judges.sections), EVERYWHERE & ~OVERVIEW),
    Part("Slices", _of_outcome(sections.slice_summary), REPORT),
    Part("Slices", _of_outcome(slices.of_main_candidates), TERMINAL | REPORT),
    Part("Flaky cases", _of_outcome(sections.flaky_cases), TERMINAL),
    Part("Checklist", _of_outcome(sections.checks), FILES),
    Part("Checklist", lambda dossier: checklist.all_tables(dossier.outcome.study.checklist), TERMINAL),
    Part("Caveats", lambda dossier: [Bullets([*dossier.cautions, caveats.owner_judges(dossier.outcome)])]),
    Part("How the files were read", lambda dossier: [Bullets(caveats.on_reading(dossier.outcome.study))]),
    Part("Method and inputs", _of_outcome(sections.method), REPORT),
    Part("Method and inputs", lambda dossier: [dossier.provenance], FILES),
)
_LEFT_TO_ANALYZE = "Nothing was tested against chance, which takes a while on so large a study. Run analyze for that."
_KINDS = {MEMO: "Decision memo: ", NOTEBOOK: "Audit trail: "}


def document_of(dossier: Dossier, output: Output, plot: Chart | None = None) -> Document:
    """`plot` is for a medium that can draw it."""
    outcome, heading = dossier.outcome, sections.heading_of(dossier.outcome)
    about = [heading.about]
    if output is REPORT:
        about += [f"The study declares {outcome.study.as_of}."] if outcome.what_if.as_of else []
        about += ["Blind review: the names are hidden."] if outcome.study.is_blind else []
    titled = Heading(_KINDS.get(output, "") + heading.title, " ".join(about), heading.in_one_line)
    return Document(titled, [*_open_questions(outcome), *dossier.brief.sections(plot)], appendix_of(dossier, output))


def _open_questions(outcome: Outcome) -> list[Section]:
    return [Section("Open questions", [found])] if (found := asked(outcome)) else []


def appendix_of(dossier: Dossier, output: Output) -> list[Section]:
    parts = (part for part in CONTENTS if output in part.outputs)
    found = (
        Section(title, with_content(block for part in own for block in part.content(dossier)))
        for title, own in groupby(parts, key=attrgetter("section"))
    )
    return [section for section in found if section.blocks]


def result_of(outcome: Outcome, *, in_full: bool = True) -> Document:
    """What `evaluate` shows."""
    study = outcome.study
    if len(study.trials) < limits.QUICK_TRIALS and study.coverage.compared_cases < limits.QUICK_CASES:
        brief = Brief(choice_of(outcome, if_not_too_large(outcome)))
    else:
        brief = Brief(choice_of(outcome, None), why_untested=_LEFT_TO_ANALYZE)
    appendix = appendix_of(Dossier(outcome), TERMINAL) if in_full else ()
    return Document(sections.heading_of(outcome), [*_open_questions(outcome), *brief.sections()], appendix)


def analysis_report(found: "StudyAnalysis", *, in_full: bool = True) -> Document:
    """What `analyze` shows."""
    from scorecard.confidence.report import summary

    brief = [*_open_questions(found.outcome), *Dossier(found.outcome, lambda: found).brief.of_the_analysis()]
    return Document(sections.heading_of(found.outcome), brief, summary.in_full(found) if in_full else ())
