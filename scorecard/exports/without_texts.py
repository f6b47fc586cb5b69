"""A study as it goes into an export: with nothing that a customer, a model or a provider wrote."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import quoted
from scorecard.confidence.study_analysis import StudyAnalysis, analysis_of
from scorecard.exports.dossier import ExportDossier
from scorecard.governance.release.decision.state import DecisionState
from scorecard.importing.free_text import is_a_label
from scorecard.importing.plain_words import is_plain
from scorecard.plan.checklist import RuleDifference
from scorecard.readers.cells.errors import kind_of_error
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.records.checklist import change_records
from scorecard.sharing.renaming import copy_of
from scorecard.study.case_ids import FREE_TEXT, short_id
from scorecard.study.study import Study

_LEFT_OUT = "(a message that is left out here)"
# The words on either side of the message, in each question that quotes one.
_AROUND_A_MESSAGE = [
    (before.rpartition("}")[2], after.partition("{")[0])
    for kind in questions.BY_CODE.values()
    if kind.text_is == "message"
    for before, after in [kind.wording.split("{quoted}")]
]


def dossier_of(
    outcome: Outcome,
    analyze: Callable[[], StudyAnalysis],
    open_files: Callable[[], Study],
    read_decided: Callable[[], DecisionState | None],
) -> ExportDossier:
    study = outcome.study
    notices = study.notices if study.is_blind else tuple(map(_without_its_message, study.notices))
    if (on_record := study.on_record) and on_record.freeze:
        on_record = replace(on_record, freeze=on_record.freeze.with_each_change(_without_its_texts))
    # The gates' reasons quote the questions, so it is all worked out again.
    if (notices, on_record) != (study.notices, study.on_record):
        declared = (outcome.declared or outcome).study
        outcome = select(replace(declared, notices=notices, on_record=on_record)).trying(outcome.what_if)
        analyze = partial(analysis_of, outcome, lambda _: None)
    return ExportDossier(
        outcome,
        analyze,
        lambda: (decided := read_decided()) and _with_a_clean_disclosure(_without_quotations(decided, study), outcome),
        open_files=open_files,
        open_table=lambda: _table_of(outcome.study),
    )


def _without_its_message(notice: Notice) -> Notice:
    if notice.kind.text_is != "message" or is_plain(notice.text):
        return notice
    # An answer that is keyed by the message cannot be spelled without it.
    return replace(notice, text=_LEFT_OUT, is_carried=notice.is_carried or notice.kind.subject == "text")


def _without_its_texts(change: RuleDifference) -> RuleDifference:
    """An answer may be keyed by an error's message, and a `where` may pick trials by their prompt."""

    def cleaned(value: Any, *, is_a_cell: bool) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(each, is_a_cell=is_a_cell or key == "where") for key, each in value.items()}
        if isinstance(value, list):
            return [cleaned(each, is_a_cell=is_a_cell) for each in value]
        return short_id(value) if is_a_cell and isinstance(value, str) and value and not is_a_label(value) else value

    rule, *sides = change
    start = f"answers.{questions.ERROR_WORD.code}."
    if rule.startswith(start) and not is_plain(rule.removeprefix(start)):
        rule = start + _LEFT_OUT
    return RuleDifference(rule, *(cleaned(side, is_a_cell="where" in rule.split(".")) for side in sides))


def _table_of(study: Study) -> Study | None:
    """A plan over one table, which has only what the plan reads. None where no such table can be carried."""
    if len(study.trials) > limits.NOTEBOOK_TRIALS:
        return None
    if study.plan is None:  # a fixture holds no texts
        return study

    def rename(kind: str, name: str) -> str:
        if kind == "cluster" and re.search(FREE_TEXT, name):  # it may be a passage, and only has to tell groups apart
            return short_id(name)
        return kind_of_error(name) if kind in ("error", "timeout") else name

    try:
        return copy_of(study, rename).load()
    except ScorecardError:
        return None


def _with_a_clean_disclosure(decided: DecisionState, outcome: Outcome) -> DecisionState:
    """The outcome has the same questions and changes of rules, without their quotations."""
    if (found := decided.disclosure) is None:
        return decided
    freeze = outcome.study.checklist.freeze
    changes = {step.event: change_records(step.changes) for step in (freeze.steps if freeze else ())}
    clean = {
        "late_freezes": [
            each.model_copy(update={"changes": changes.get(each.event, [])}) for each in found.late_freezes
        ],
        "questions": [] if decided.changed else [each.statement for each in outcome.questions],
    }
    return replace(decided, disclosure=found.model_copy(update=clean))


def _without_quotations(decided: DecisionState, study: Study) -> DecisionState:
    """A decision is stored as sentences, with the cases and the errors as the files have them."""
    decision = decided.decision
    shown: dict[str, str] = {}
    named = [*study.as_read.must_pass, *study.other_case_names] if study.short_id_share else []
    for name in sorted(named, key=len, reverse=True):
        shown |= {quoted(name): quoted(study.case_called(name)), name: study.case_called(name)}
    everything = " ".join([*decision.not_chosen.values(), *decision.doubts])
    for before, after in _AROUND_A_MESSAGE:  # the study may no longer ask what it asked then
        messages = re.findall(f'{re.escape(before)}"(.*?)"{re.escape(after)}', everything)
        shown |= {f'"{message}"': quoted(_LEFT_OUT) for message in messages if not is_plain(message)}
    shown = {old: new for old, new in shown.items() if old != new and old in everything}
    if not shown:
        return decided
    quotation = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, shown))})(?!\w)")

    def cleaned(sentence: str) -> str:
        return quotation.sub(lambda found: shown[found[0]], sentence)

    not_chosen = {name: cleaned(why) for name, why in decision.not_chosen.items()}
    cleaned_up = {"not_chosen": not_chosen, "doubts": list(map(cleaned, decision.doubts))}
    return replace(decided, decision=decision.model_copy(update=cleaned_up))
