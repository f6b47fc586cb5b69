"""Ragas' result as a table: the fields of each sample, then a column for each metric. It names no model."""

import re
from collections import defaultdict

from scorecard.base.notices import remarks
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.additions import is_a_note, is_about_the_call, refuse_totals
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
_RETRIEVED = ("retrieved_contexts", "retrieved_context_ids")
_EXPECTED = ("reference_contexts", "reference_context_ids", "reference")
_CONTEXT = (*_RETRIEVED, *_EXPECTED)
_FIELDS = frozenset({*_TITLES, *_METADATA, *_CONTEXT, "multi_responses", "rubrics"})
# Ragas' own graded metrics. On a few samples they often give only 0 and 1, and are no pass or fail for that.
_GRADED = re.compile(
    r"(faithfulness|answer_(relevancy|correctness|similarity|accuracy)|semantic_similarity|factual_correctness"
    r"|(llm_|non_llm_|id_based_)?context_(precision|recall|entity_recall|utilization|relevance)|noise_sensitivity"
    r"|nv_(accuracy|context_relevance|response_groundedness)|response_groundedness|non_llm_string_similarity"
    r"|(bleu|chrf|rouge|summary|data_compare|rubrics)_score|(domain_specific|instance|instance_specific)_rubrics)"
    r"(_with(out)?_\w+)?(\(.*\))?"
)
# Those of its own metrics that ask an LLM. A user's metric has any name, so the file cannot tell.
_JUDGED = re.compile(
    r"(faithfulness|answer_(relevancy|correctness|accuracy)|factual_correctness|noise_sensitivity|summary_score"
    r"|(llm_)?context_(precision|recall|entity_recall|utilization|relevance)|response_groundedness|topic_adherence"
    r"|nv_(accuracy|context_relevance|response_groundedness)|(domain_specific|instance|instance_specific)_rubrics"
    r"|rubrics_score|agent_goal_accuracy|(llm_sql|sql_semantic)_equivalence|(faithful|relevance)_rate"
    r"|multi_modal_(faithfulness|relevance))(_with(out)?_(reference|hhem))?(\(.*\))?"
)


def matches(content: Content) -> bool:
    """Not a table to which someone added a model, a latency or the like, since those would be lost here."""
    if is_left_to_tables(content, FORMAT) or not (rows := table_records(content, _TITLES)):
        return False
    if is_left_to_tables(content, FORMAT, rows[0].fields):
        return False
    names = _added(rows)[0]
    is_of_ragas = any(map(_GRADED.fullmatch, names)) or not rows[0].fields.keys().isdisjoint(_CONTEXT)
    return bool(names) and is_of_ragas and all(_is_a_metric(name, rows) for name in names)


def _added(rows: list[Record]) -> tuple[list[str], list[str]]:
    """The columns beside a sample's fields: those that have to be metrics, and the notes."""
    names = dict.fromkeys(name for row in rows for name in row.fields if name not in _FIELDS)
    notes = [name for name in names if not _is_a_metric(name, rows) and _is_only_a_note(name, rows)]
    return [name for name in names if name not in notes], notes


def _is_only_a_note(name: str, rows: list[Record]) -> bool:
    """Not a grade in words, nor the names of rivals, under which most inputs recur."""
    words = defaultdict(set)
    for row in rows:
        words[row.text("user_input")].add(row.text(name))
    names_rivals = len(words) > 1 and sum(len(own) > 1 for own in words.values()) > len(words) / 2
    return is_a_note(name, rows) and not names_rivals and not direction_of(name)


def _is_a_metric(name: str, rows: list[Record]) -> bool:
    if _GRADED.fullmatch(name):
        return True
    scores = (as_score(row.get(name)) for row in rows if not is_blank(row.get(name)))
    return not is_about_the_call(name) and all(score is not None and 0 <= score <= 1 for score in scores)


def read(content: Content) -> ToolFile:
    refuse_totals(rows := table_records(content, _TITLES))
    titles, notes = _added(rows)
    metrics = {as_id(name): name for name in titles}
    trials, own = [_trial(row, metrics, notes) for row in rows], set(filter(_GRADED.fullmatch, metrics))
    # Ragas' own metrics are better when higher, unless the name says the opposite.
    senses = {name: sense for name, sense in senses_by_name(metrics).items() if sense == "lower" or name not in own}
    name_cases(trials)
    judged = frozenset(filter(_JUDGED.fullmatch, metrics))
    for trial in trials:
        trial.judged = judged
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


def _trial(row: Record, metrics: dict[str, str], notes: list[str]) -> Trial:
    row.require("user_input")
    asked = row.text("user_input").replace("\r\n", "\n").strip()
    scores = {name: row.score(title) for name, title in metrics.items()}
    return Trial(
        case="",
        repeat="",
        question=digest(asked),
        expected=_digest_of(row, _EXPECTED),
        retrieved=_digest_of(row, _RETRIEVED),
        scores=scores,
        metadata=short_values({key: row.text(key) for key in (*_METADATA, *notes) if key in row.fields}),
        input=asked,
        output=row.text("response"),
        remarks=[remarks.GRADER_FAILED] if None in scores.values() else [],
    )


def _digest_of(row: Record, keys: tuple[str, ...]) -> str:
    """Without quotes, commas and escapes, in which a list differs between JSON and Python's print."""
    return digest([re.sub(r"""\\[nrt]|[\s\\'",]""", "", row.text(key)) for key in keys])
