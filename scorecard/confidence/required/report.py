"""Whether a build passes, in words and as JSON."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from scorecard.base.records import Record
from scorecard.base.wording import count, series
from scorecard.confidence.required.standing import GateStanding, GateState, Required
from scorecard.document.blocks import Bullets, Callout, Document, Finding, Heading, Section, Tone, with_content
from scorecard.document.grid import SYMBOLS, Cell, Grid, of_words
from scorecard.selection.report import checklist, freezes

_STATES: dict[GateState, Cell] = {
    "holds": Cell(f"{SYMBOLS['pass']} shown to hold", tone="pass"),
    "undecided": Cell("undecided"),
    "untested": Cell("passes, without a range"),
    "missed": Cell(f"{SYMBOLS['fail']} missed", tone="fail"),
    "unverified": Cell(f"{SYMBOLS['unverified']} unverified", tone="unverified"),
}


def refusals(build: Sequence[Required]) -> list[str]:
    """Why it fails. Empty if it passes."""
    return [*filter(None, map(_why_not, build)), *_against_the_study(build[0])]


def _why_not(each: Required) -> str:
    if reasons := dict.fromkeys(_reason(gate) for gate in each.gates if gate.fails):
        return f"{each.candidate} is not eligible. {' '.join(reasons)}"
    return _in_question(each)


def _in_question(each: Required) -> str:
    asked = each.outcome.questions_about(each.candidate, each.outcome.rules.incumbent)
    questions = " ".join(question.message for question in asked)
    return questions and f"{each.candidate} cannot be confirmed while a question is open. {questions}"


def _against_the_study(each: Required) -> Iterator[str]:
    study, found = each.outcome.study, each.outcome.study.checklist
    if study.has_rounds_left:
        yield "Nobody can be confirmed while rounds are left to run. scorecard next lists their trials."
    if found.is_on_record and found.freeze and found.freeze.state != "frozen":
        yield str(freezes.finding(found.freeze))
    if found.is_on_record and not found.holds:
        yield checklist.what_is_open(found)


def _reason(gate: GateStanding) -> str:
    is_real = gate.state == "missed" and gate.has_a_range
    return f"{gate.result.reason} That miss is more than chance." if is_real else gate.result.reason


def opening(build: Sequence[Required], *, with_gates: bool) -> Document:
    """It stands before the brief, so that a build's summary starts with what failed."""
    ordered, sections = sorted(build, key=lambda each: not each.failures), []
    for each in ordered:
        tone: Tone = "stop" if refusals([each]) else "caution" if _open(each) else "answer"
        blocks = [Callout(_finding(each), tone, level="answer"), _table(each) if with_gates else None]
        sections.append(Section("", with_content(blocks)))
    if against := list(_against_the_study(build[0])):
        sections.append(Section("What stands against the whole study", [Bullets(against)]))
    return Document(Heading("", "", ""), sections)


def _open(each: Required) -> list[GateStanding]:
    return [gate for gate in each.gates if gate.state in ("undecided", "untested")]


def _finding(each: Required) -> Finding:
    name = each.candidate
    if failures := each.failures:
        if name in each.outcome.study.stopped:  # which says why, and leaves the rest over fewer cases
            failures = failures[:1]
        missed = series([gate.result.missed for gate in failures], most=3)
        return Finding(f"{name} fails on {missed}.", " ".join(dict.fromkeys(map(_reason, failures[:3]))))
    if refusals([each]):
        return Finding(f"{name} cannot be confirmed.", _in_question(each))
    if undecided := [gate for gate in each.gates if gate.state == "undecided"]:
        nouns = series([gate.result.gate.noun for gate in undecided], most=3)
        detail = f"It misses no gate by more than chance, but these cases do not decide {nouns}."
        if misses := [gate.result.reason for gate in undecided if gate.result.status == "fail"]:
            detail += f" By its figures alone it would fail. {' '.join(misses[:3])}"
        return Finding(f"{name} passes, with {count(len(undecided), 'gate')} undecided.", detail)
    if _open(each):
        return Finding(f"{name} passes.", "Where there is no range, it is judged by its figures alone.")
    return Finding(f"{name} passes.", "Every gate is shown to hold." if each.gates else "It has no gates.")


def _table(each: Required) -> Grid:
    def what_would_decide(gate: GateStanding) -> str:
        if gate.state != "undecided":
            return ""
        if gate.more_cases is None:
            return " There is no telling how many more cases would decide it."
        return f" About {count(gate.more_cases, 'more case')} would probably decide it."

    rows = [
        [Cell(gate.result.gate.label), _STATES[gate.state], Cell(_reason(gate) + what_would_decide(gate))]
        for gate in sorted(each.gates, key=lambda gate: (not gate.fails, gate.state == "holds"))
    ]
    return of_words(f"The gates of {each.candidate}", ("Gate", "Result", "Why"), rows)


class StandingRecord(Record):
    gate: str
    state: GateState = Field(description="`untested` passes on its figure, and has no range.")
    more_cases: int | None = Field(description="That would probably decide an undecided gate. Null if none would.")
    reason: str


class RequiredRecord(Record):
    id: str
    passes: bool
    refusals: list[str] = Field(description="Why it does not, with what stands against the whole study.")
    gates: list[StandingRecord]


def as_record(each: Required) -> RequiredRecord:
    gates = [
        StandingRecord(gate=gate.result.gate.name, state=gate.state, more_cases=gate.more_cases, reason=_reason(gate))
        for gate in each.gates
    ]
    against = refusals([each])
    return RequiredRecord(id=each.candidate, passes=not against, refusals=against, gates=gates)
