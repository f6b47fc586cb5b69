"""A document: sections of findings, tables and charts. All of its text is plain, and each renderer escapes it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from scorecard.document.grid import Grid

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

APPENDIX = "Appendix"
Tone = Literal["answer", "caution", "stop"]
TOOLBAR = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}  # of a chart


class Finding(NamedTuple):
    """A statement, and the sentences that support it."""

    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


@dataclass(frozen=True)
class Callout:
    """A finding that stands out. An answer and an alert serve as headings, and only an answer is large."""

    finding: Finding
    tone: Tone = "answer"
    items: Sequence[str] = ()
    level: Literal["answer", "alert", "aside"] = "aside"


@dataclass(frozen=True)
class Paragraph:
    text: str
    label: str = ""  # a few words that lead into it
    is_small: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Chart:
    title: str
    figure: "Figure"
    caption: str = ""


@dataclass(frozen=True)
class ByScenario:
    """Blocks for each scenario, of which a screen shows one at a time."""

    blocks: Mapping[str, Sequence["Block"]]


@dataclass(frozen=True)
class Command:
    """A command to run next, after the reasons for it. It is never broken over lines."""

    reasons: Sequence[str]
    line: str


@dataclass(frozen=True)
class Listing:
    """What a program printed, line for line."""

    title: str
    text: str


# Every medium draws the first four. A medium that cannot draw one of the others leaves it out.
Block = Callout | Paragraph | Bullets | Grid | Chart | ByScenario | Command | Listing


def with_content(blocks: Iterable[Block | None]) -> list[Block]:
    """Without empty tables and lists."""
    return [
        block
        for block in blocks
        if block and (block.rows if isinstance(block, Grid) else not isinstance(block, Bullets) or block.items)
    ]


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    is_half: bool = False  # of a wide page, so that it stands beside its neighbour

    @property
    def needs_title(self) -> bool:
        """In a medium without navigation, a first block that has a heading of its own stands for the title."""
        if not self.title:
            return False
        first = self.blocks[0]
        return first.level == "aside" if isinstance(first, Callout) else not isinstance(first, Grid | Chart)


class Heading(NamedTuple):
    """What a document is about. A terminal shows it in one line."""

    title: str
    about: str
    in_one_line: str
    questions: Callout | None = None  # the open ones, which stand before everything else


@dataclass
class Document:
    """What a renderer takes."""

    heading: Heading
    sections: Sequence[Section]
    appendix: Sequence[Section] = ()  # folded, where the medium can


class Report(Document):
    """The document of a command that has one finding, with its tables and its caveats."""

    def __init__(self, heading: Heading, finding: Finding, tables: Iterable[Grid], caveats: Sequence[str]) -> None:
        sections = [
            Section("Open questions", with_content([heading.questions])),
            Section("Result", with_content([Callout(finding, level="answer"), *tables])),
            Section("Caveats", with_content([Bullets(caveats)])),
        ]
        super().__init__(heading, [section for section in sections if section.blocks])
