"""The brief's parts, and as much of each as fits one page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scorecard.brief import changes, recommendation, shortlist
from scorecard.brief.changes import Change
from scorecard.brief.choice import Choice
from scorecard.brief.to_check import to_check
from scorecard.brief.turning_points import turning_points
from scorecard.confidence.report import confidence_tables, verdicts
from scorecard.document.blocks import (
    Block,
    Bullets,
    Callout,
    Chart,
    Document,
    Finding,
    Paragraph,
    Section,
    with_content,
)
from scorecard.document.terminal import as_plain_text
from scorecard.selection.judges.report import changed_choice, how_checked, whose_lead
from scorecard.selection.long_names import in_block, shortener
from scorecard.selection.report import caveats, what_if
from scorecard.selection.report.sections import heading_of
from scorecard.selection.rounds import report as rounds

MOST_WORDS, MOST_LINES, TERMINAL_WIDTH = 400, 50, 80
_SPARE_WORDS, _SPARE_LINES = 20, 1  # for the plot's caption, or the way to the appendix
_LONGEST_NAME = 60


class Room(NamedTuple):
    """How many of each a brief may have."""

    metrics: int = 8
    turning_points: int = 5
    shortlist: int = 5
    reasons_out: int = 7
    checks: int = 3


# What gives way, in order. Real losses, warnings and open questions never do.
_CUTS = (
    {"reasons_out": 4},
    {"metrics": 6},
    {"reasons_out": 3},
    {"checks": 2},
    {"turning_points": 4},
    {"shortlist": 4},
    {"turning_points": 3},
    {"shortlist": 3, "reasons_out": 2},
    {"metrics": 4},
    {"turning_points": 2},
    {"checks": 1, "reasons_out": 1},
    {"shortlist": 2, "turning_points": 1},
    {"metrics": 2},
    {"shortlist": 0},
    {"turning_points": 0},
    {"checks": 0},
)


@dataclass(frozen=True, eq=False)
class Brief:
    """The answer, what it gains and gives up, what would change it, and what to check."""

    choice: Choice
    decided: Callout | None = None  # what a ledger has on record
    why_untested: str = verdicts.TOO_LARGE  # where the choice has no resamples

    @cached_property
    def changes(self) -> list[Change]:
        return changes.changes_of(self.choice)

    @cached_property
    def finding(self) -> Finding:
        return recommendation.finding(self.choice, self.changes)

    @cached_property
    def how_sure(self) -> str:
        found = self.choice.found
        by_chance = recommendation.how_sure(self.choice, found) if found else self.why_untested
        outcome = self.choice.outcome
        in_rounds = rounds.progress((outcome.declared or outcome).study)
        return " ".join(filter(None, [by_chance, how_checked(outcome), whose_lead(outcome), in_rounds]))

    @cached_property
    def turning_points(self) -> list[str]:
        return turning_points(self.choice)

    @cached_property
    def to_check(self) -> list[str]:
        return to_check(self.choice)

    @cached_property
    def losses_of_the_tied(self) -> str:
        return changes.losses_of_the_tied(self.choice)

    @property
    def warning(self) -> str:
        return caveats.beside_the_winner(self.choice.outcome.study)

    def sections(self, plot: Chart | None = None) -> list[Section]:
        return self._fitted(lambda room, shown: self._of_the_result(room, shown, plot))

    def of_the_analysis(self) -> list[Section]:
        """It leads with the verdict on the lead, and has ranges in place of the shortlist."""
        return self._fitted(self._of_the_analysis)

    def _fitted(self, compose: Callable[[Room, list[Change]], list[Section]]) -> list[Section]:
        outcome, room = self.choice.outcome, Room()
        shorten, heading = shortener(outcome, _LONGEST_NAME), heading_of(outcome)

        def composed(shown: list[Change]) -> list[Section]:
            full = (each._replace(blocks=with_content(each.blocks)) for each in compose(room, shown))
            return [
                each._replace(blocks=[in_block(own, shorten) for own in each.blocks]) for each in full if each.blocks
            ]

        # A long list of real losses makes the brief longer, and takes no room from the rest.
        losses = [each for each in self.changes if each.must_be_shown]
        measured, too_long = [*losses[: Room().metrics], *self.changes[len(losses) :]], None
        for cut in _CUTS:
            sections = composed(measured)
            # Many cuts change nothing, and laying out the text is slow.
            if sections != too_long and _fits(Document(heading, sections)):
                return sections if len(losses) <= Room().metrics else composed(self.changes)
            room, too_long = room._replace(**cut), sections
        return composed(self.changes)

    def _opening(self, finding: Finding, last: Paragraph | None) -> Section:
        outcome = self.choice.outcome
        blocks = [
            Callout(finding, recommendation.tone(self.choice), level="answer"),
            Callout(Finding(f"But: {self.warning}"), "stop") if self.warning else None,
            Paragraph(f"{what_if.in_brief(outcome)}.", "What-if:") if outcome.is_what_if else None,
            self.decided,
            last,
        ]
        return Section("Recommendation", with_content(blocks))

    def _gains(self, room: Room, shown: list[Change], *, with_ranges: bool = False) -> Sequence[Block]:
        if shown:
            table = changes.table(self.choice, shown, room.metrics, with_ranges=with_ranges)
            return [table, *([Paragraph(self.losses_of_the_tied)] if self.losses_of_the_tied else [])]
        return [changes.own_figures(self.choice, room.metrics)] if self.choice.subject else []

    def _who_is_out(self, room: Room) -> list[Block]:
        out = shortlist.who_is_out(self.choice.outcome, room.reasons_out)
        return [Paragraph(out, "Out:")] if out else []

    def _ending(self, room: Room) -> tuple[Section, Section]:
        return (
            Section("What would change the answer", [Bullets(self.turning_points[: room.turning_points])]),
            Section(
                "To check", [Bullets(self.to_check[: room.checks]), Paragraph(caveats.NO_SUBSTITUTE, is_small=True)]
            ),
        )

    def _of_the_result(self, room: Room, shown: list[Change], plot: Chart | None) -> list[Section]:
        choice, (turning, checks) = self.choice, self._ending(room)
        others = [shortlist.table(choice, room.shortlist), *self._who_is_out(room)]
        return [
            self._opening(self.finding, Paragraph(self.how_sure, "How sure?")),
            Section("Gains and losses", self._gains(room, shown) if choice.subject else others, is_half=True),
            Section("Trade-off", [plot] if plot else [], is_half=True),
            turning,
            Section(
                "Shortlist" if len(choice.outcome.eligible) > 1 else "The others",
                others if choice.subject else [],
                is_half=True,
            ),
            checks._replace(is_half=True),
        ]

    def _of_the_analysis(self, room: Room, shown: list[Change]) -> list[Section]:
        found, race = self.choice.found, self.choice.race
        if not (found and race and self.choice.subject):
            return self._of_the_result(room, shown, None)
        turning, checks = self._ending(room)
        is_said = self.choice.decision == "choose" and self.choice.too_close and not self.choice.is_provisional
        verdict = Finding(
            verdicts.finding(found, race).headline, f"{self.how_sure} {changed_choice(found.outcome)}".strip()
        )
        return [
            self._opening(verdict, None if is_said else Paragraph(self.finding.headline, "Recommendation:")),
            Section("Leads", [confidence_tables.nearest_rivals(found, race, max(room.shortlist - 1, 0))]),
            Section("Gains and losses", self._gains(room, shown, with_ranges=found.has_enough)),
            turning._replace(blocks=[*turning.blocks, *self._who_is_out(room)]),
            checks,
        ]


def _fits(brief: Document) -> bool:
    text = as_plain_text(brief, TERMINAL_WIDTH)
    return len(text.split()) <= MOST_WORDS - _SPARE_WORDS and text.count("\n") <= MOST_LINES - _SPARE_LINES
