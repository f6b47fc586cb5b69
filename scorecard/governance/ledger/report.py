"""The ledger's events, in words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any, get_args

from scorecard.base.wording import count, printable, printable_lines
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.document.markdown import literal
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.history import ENTRY, FREEZE, OVERRULE, RUN, SAVE
from scorecard.governance.release import records, report
from scorecard.governance.review import report as threads
from scorecard.governance.review.threads import KINDS
from scorecard.plan.checklist import CheckResult, Status, check_name
from scorecard.selection.report import checklist, freezes, switching
from scorecard.selection.report.sentences import winners_label

_IN_A_HISTORY = 100
_STATED = ("anchor", "evidence", "note", "text", "rationale", "follow_up", "trade_off", "owner", "due", "reason")


def what(event: Event) -> str:
    data = event.data
    if event.kind == FREEZE:
        weights = "" if "weights" in data["rules"] else " without weights"
        return f"Froze {data['version']}{weights}. {' '.join(data['reason'].split())}".strip()
    if event.kind == ENTRY:
        return f"{data['by']} {data['verdict']}ed {check_name(data['check'], data['candidate'])}."
    if event.kind == OVERRULE:
        about = f"the failure of {check_name(data['check'], data['candidate'])} in event {data['entry']}"
        return f"{data['by']} overruled {about}: {' '.join(data['reason'].split())}"
    if event.kind in KINDS:
        return f"{data['thread']}: {threads.act(event)}."
    if event.kind in records.KINDS:
        return report.what(event)
    if event.kind not in (RUN, SAVE):
        return "An event of a later release."
    counts = data["counts"]
    parts = [f"{'Checked' if event.kind == RUN else 'Saved'} {data['version']}"]
    parts += ["void"] if data["void"] else []
    parts += ["not as frozen"] if data["freeze"] == "changed" else []
    parts += [", ".join(f"{counts[each]:,} {each}" for each in get_args(Status))] if any(counts.values()) else []
    if (winners := data["winners"]) is not None:
        parts.append(f"first: {winners_label(winners, most=3)}" if winners else "nobody eligible")
    return "; ".join(parts) + "."


def table(events: Sequence[Event]) -> Grid:
    has_several = len({event.study for event in events}) > 1
    rows = [
        [
            Cell(str(event.number)),
            Cell(freezes.when(event.at)),
            Cell(event.actor, note="signed in" if event.is_signed_in else ""),
            *([Cell(printable(event.study))] if has_several else []),
            Cell(printable(what(event))),
        ]
        for event in events
    ]
    return of_words("Events", ("Event", "When", "Who", *(["Study"] if has_several else []), "What"), rows)


def history(events: Sequence[Event]) -> Grid:
    cut = f" {_IN_A_HISTORY}" if len(events) > _IN_A_HISTORY else ""
    return replace(table(events[: -_IN_A_HISTORY - 1 : -1]), title=f"History, the latest{cut} first")


def report_of(name: str, events: Sequence[Event]) -> Report:
    found = Finding(f"The ledger holds {count(len(events), 'event')}.", f"Head: {events[-1].digest}" if events else "")
    return Report(Heading("Ledger", name, name), found, [table(events)] if events else [], [])


def report_on(event: Event, snapshot: Snapshot | None, quote: dict[str, Any]) -> Report:
    """One event. `snapshot` is the study that it keeps, opened again, and `quote` is an accepting reply's."""
    who = f"{event.actor}, signed in" if event.is_signed_in else event.actor
    about = f"Event {event.number}, on {freezes.when(event.at)} by {who}."
    detail, grids = [f"Digest: {event.digest}"], []
    if snapshot:
        grids = checklist.tables(snapshot.checklist)
        detail += [str(checklist.finding(snapshot.checklist))] if snapshot.checklist.results else []
        if snapshot.outcome:
            same = "is the recorded one" if snapshot.is_as_recorded else "is NOT the recorded one"
            answer = switching.answer(snapshot.outcome).headline
            detail.append(f"Worked out again from the kept files, the result {same}: {answer}")
            detail += (
                [] if snapshot.is_as_recorded else ["Scorecard's changelog lists the corrections that can cause this."]
            )
    stated = event.data.get("rules") or {key: event.data.get(key) for key in _STATED}
    stated = stated | {key: " ".join(quote.get(key, [])) for key in ("changed", "result")}
    stated["refusals"] = " ".join(each["reason"] for each in event.data.get("refusals", []))
    if rows := [[Cell(key), Cell(_in_full(value))] for key, value in stated.items() if value]:
        grids.insert(0, of_words("What it records", ("Key", "Value"), rows))
    found = Finding(printable(what(event)), "\n".join(detail))
    return Report(Heading(event.study, about, f"{event.study}: {about}"), found, grids, [])


def _in_full(value: Any) -> str:
    return printable(" ".join(value.split())) if isinstance(value, str) else freezes.value_text(value)


def as_printed(output: dict[str, Any], *, is_markdown: bool) -> str:
    title = title_of(output)
    return f"\n{f'### {literal(title)}' if is_markdown else title}\n\n{indent(readable(output['text']), '    ')}\n"


def title_of(output: dict[str, Any]) -> str:
    return f"What {check_name(output['id'], output['candidate'])} printed"


def readable(printed: str) -> str:
    """Without colours, and with escapes for whatever else a terminal would obey."""
    return printable_lines(re.sub(r"\x1b\[[0-9;]*m", "", printed))


def after_entry(result: CheckResult) -> str:
    return f"{result.name} now stands at {result.verdict.status}. {result.verdict.reason}"
