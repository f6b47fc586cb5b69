"""Ragas' result as a table: the fields of each sample, then a column for each metric. It names no model."""

import re

from scorecard.base.notices import remarks
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.additions import is_about_the_call, refuse_totals
from scorecard.readers.tools.cases import name_cases
from scorecard.readers.tools.directions import senses_by_name
from scorecard.readers.tools.json_fields import as_id, digest, short_values
from scorecard.readers.tools.records import (
    Record,
    as_score,
    is_blank,
    is_left_to_tables,
    table_records,
)
from scorecard.readers.tools.run import Run, Trial, doubt_empty_answer, file_setting

FORMAT = "ragas"
SUFFIXES = (".csv", ".json", ".jsonl")

TOOL = "Ragas"
_TITLES = ("user_input", "response")
_METADATA = ("persona_name", "query_style", "query_length")
_CONTEXT = ("retrieved_contexts", "reference_contexts", "retrieved_context_ids", "reference_context_ids", "reference")
_FIELDS = frozenset({*_TITLES, *_METADATA, *_CONTEXT, "multi_responses", "rubrics"})
# Ragas' own graded metrics. On a few samples they often give only 0 and 1, and are no pass or fail for that.
_GRADED = re.compile(
    r"(faithfulness|answer_(relevancy|correctness|similarity|accuracy)|semantic_similarity|factual_correctness"
    r"|(llm_|non_llm_|id_based_)?context_(precision|recall|entity_recall|utilization|relevance)|noise_sensitivity"
    r"|nv_(accuracy|context_relevance|response_groundedness)|response_groundedness|non_llm_string_similarity"
    r"|(bleu|chrf|rouge|summary|data_compare|rubrics)_score|(domain_specific|instance|instance_specific)_rubrics)"
    r"(_with(out)?_\w+)?(\(.*\))?"
)


def matches(content: Content) -> bool:
    """Not a table to which someone added a model, a latency or the like, since those would be lost here."""
    if is_left_to_tables(content, FORMAT) or not (rows := table_records(content, _TITLES)):
        return False
    if is_left_to_tables(content, FORMAT, rows[0].fields):
        return False
    names = _metrics(rows)
    is_of_ragas = any(map(_GRADED.fullmatch, names)) or not rows[0].fields.keys().isdisjoint(_CONTEXT)
    return bool(names) and is_of_ragas and all(_is_a_metric(name, rows) for name in names)


def _metrics(rows: list[Record]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.fields if name not in _FIELDS))


def _is_a_metric(name: str, rows: list[Record]) -> bool:
    if _GRADED.fullmatch(name):
        return True
    scores = (as_score(row.get(name)) for row in rows if not is_blank(row.get(name)))
    return not is_about_the_call(name) and all(score is not None and 0 <= score <= 1 for score in scores)


def read(content: Content) -> ToolFile:
    refuse_totals(rows := table_records(content, _TITLES))
    metrics = {as_id(name): name for name in _metrics(rows)}
    trials, own = [_trial(row, metrics) for row in rows], set(filter(_GRADED.fullmatch, metrics))
    # Ragas' own metrics are better when higher, unless the name says the opposite.
    senses = {name: sense for name, sense in senses_by_name(metrics).items() if sense == "lower" or name not in own}
    name_cases(trials)
    for trial in (trial for trial in trials if not trial.output.strip()):
        doubt_empty_answer(trial, senses)
    run = Run(
        tool=TOOL,
        file=content.name,
        name=as_id(content.stem),
        trials=trials,
        rows=len(rows),
        loose_settings=file_setting(content.name),
        likeness=digest(sorted((trial.case, "".join(trial.output.split())) for trial in trials)),
        records_errors=False,
        shows_errors_as_empty=True,
        senses=senses,
        graded=own,
    )
    return ToolFile([run], content.notices)


def _trial(row: Record, metrics: dict[str, str]) -> Trial:
    row.require("user_input")
    asked = row.text("user_input").replace("\r\n", "\n").strip()
    scores = {name: row.score(title) for name, title in metrics.items()}
    return Trial(
        case="",
        repeat="",
        question=digest(asked),
        scores=scores,
        metadata=short_values({key: row.text(key) for key in _METADATA if key in row.fields}),
        input=asked,
        output=row.text("response"),
        remarks=[remarks.GRADER_FAILED] if None in scores.values() else [],
    )
