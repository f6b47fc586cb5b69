"""promptfoo's wide CSV: a row for each test and repeat, and a block of columns for each provider and prompt."""

import json
import re
from collections import Counter
from contextlib import suppress

from scorecard.base.errors import Problems, refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import quoted
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.sizes import check_csv
from scorecard.readers.table import ONLY_A_HEADER, WantedColumns, locate_columns, title_key
from scorecard.readers.tables.csv_table import Layout, find_layout, read_rows
from scorecard.readers.tables.spreadsheet_guard import unguarded
from scorecard.readers.tools.directions import scores_given, senses_by_name
from scorecard.readers.tools.formats.promptfoo_cases import (
    TOOL,
    VERDICT,
    PromptfooTest,
    case_names,
    likeness,
    score_name,
)
from scorecard.readers.tools.formats.promptfoo_grading import judged_by_a_reason, questions_in_a_reason
from scorecard.readers.tools.json_fields import as_id, mapping, number
from scorecard.readers.tools.run import Run, Trial, without_credentials

FORMAT = "promptfoo"
SUFFIXES = (".csv",)

HEADING = re.compile(r"(?s)\[(.+?)\] (.*)")  # a provider and a prompt
_AFTER_THE_OUTPUT = ["status", "score", "namedscores"]
_STATUSES = ("PASS", "FAIL", "ERROR")


def matches(content: Content) -> bool:
    """Not where the plan reads it as a plain table, by the columns that it has as one."""
    if content.json_values or not re.search(r"(?i)named.?scores", content.text[:1_000_000]):
        return False
    header, source = _layout(content.text).header, content.source
    if not {"status", "namedscores"} <= set(map(title_key, header)):
        return False
    ids = [*source.columns.of("case"), *([] if source.candidate else source.columns.of("candidate"))]
    return not set(ids) <= locate_columns(content.name, header, WantedColumns(ids)).keys()


def read(content: Content) -> ToolFile:
    check_csv(content.name, content.text)
    return ToolFile(_runs(content.name, content.text, _layout(content.text)), content.notices)


def _layout(text: str) -> Layout:
    return find_layout(text, WantedColumns(_AFTER_THE_OUTPUT))


def _block_starts(header: list[str]) -> list[int]:
    words = [title_key(title) for title in header]
    return [at for at in range(len(words)) if words[at + 1 : at + 4] == _AFTER_THE_OUTPUT]


def _runs(name: str, text: str, layout: Layout) -> list[Run]:
    problems = Problems()
    header = [unguarded(title).strip() for title in layout.header]
    starts, words = _block_starts(header), [title_key(title) for title in header]
    blocks = max(words.count(word) for word in ("namedscores", "graderreason"))
    if len(starts) != blocks or any(words[start] in ("comment", "graderreason") for start in starts):
        message = "this is promptfoo's CSV, but columns were moved or removed, so it is unclear whose they are."
        raise refusal(name, f"{message} Export it again.")
    records = read_rows(name, text, layout, set(range(len(header))), problems)[1]
    rows = {row: [unguarded(cell) for cell in cells] + [""] * len(header) for row, cells in records}
    problems.raise_if_any()
    if not rows:
        raise refusal(name, ONLY_A_HEADER)
    about = [position for position in range(starts[0]) if header[position]]
    described = [position for position in about[:1] if header[position].lower() == "description"]
    tests = {
        row: PromptfooTest.of(
            "".join(cells[at] for at in described), {header[at]: cells[at] for at in about[len(described) :]}
        )
        for row, cells in rows.items()
    }
    cases = case_names(tests.values())

    runs = []
    for index, (start, end) in enumerate(zip(starts, [*starts[1:], len(header)], strict=True)):
        repeats: Counter[str] = Counter()
        trials = []
        for row, cells in rows.items():
            if cells[start + 1].strip():
                repeats[case := cases[tests[row]]] += 1
                place = f"{name}, row {row}, block {quoted(header[start])}"
                trial = _trial(place, header[start:end], cells[start:end], tests[row])
                trial.case, trial.repeat = case, str(repeats[case])
                trials.append(trial)
        runs.append(run_of_a_column(name, header[start], index, trials, len(rows)))
    return runs


def _trial(place: str, titles: list[str], cells: list[str], test: PromptfooTest) -> Trial:
    output, status, score, named = cells[:4]
    status = status.strip().upper()
    if status not in _STATUSES:
        raise refusal(place, f"the status is {quoted(cells[1])}, expected PASS, FAIL or ERROR. Export it again.")
    scores = {VERDICT: float(status == "PASS"), "score": _score(place, score)}
    with suppress(ValueError, RecursionError):  # newer exports repeat these in columns of their own
        scores |= {score_name(key): number(value) for key, value in mapping(json.loads(named)).items()}
    for title, cell in zip(titles, cells, strict=True):
        if title.lower().startswith("metric:"):
            key = title.partition(":")[2].strip()
            # The header may have been retyped in another case; the JSON cell has not.
            known = next((name for name in scores if title_key(name) == title_key(score_name(key))), score_name(key))
            scores[known] = _score(place, cell)
    reason = next((cell for title, cell in zip(titles, cells, strict=True) if title_key(title) == "graderreason"), "")
    return Trial(
        case="",
        repeat="",
        question=test.question,
        is_known_by_input=not test.description,
        scores={} if status == "ERROR" else scores,
        error="ERROR" if status == "ERROR" else "",
        input=test.input,
        output=output,
        reason=reason,
        judged=judged_by_a_reason(reason),
        questions=questions_in_a_reason(reason, scores) if status != "ERROR" else {},
        remarks=[remarks.SPARSE_CSV],
    )


def _score(place: str, cell: str) -> float | None:
    # promptfoo writes two decimals and groups no thousands, so a comma is a spreadsheet's decimal mark.
    score = number(cell.strip().replace(",", "."))
    if score is None and cell.strip():
        raise refusal(place, f"found the score {quoted(cell)}, expected a number. Export it again.")
    return score


def run_of_a_column(file: str, heading: str, index: int, trials: list[Trial], rows: int) -> Run:
    """In this layout or the older one."""
    provider, prompt = parts.groups() if (parts := HEADING.fullmatch(heading)) else (heading, "")
    return Run(
        tool=TOOL,
        file=file,
        name=as_id(without_credentials(provider)),
        trials=trials,
        rows=rows,
        skipped=[remarks.NO_STATUS] * (rows - len(trials)),
        settings={"prompt": prompt},
        loose_settings={"file": file.rsplit("/")[-1], "promptIdx": str(index)},
        likeness=likeness((trial.case, trial.output, trial.scores.get(VERDICT) == 1) for trial in trials),
        verdict=VERDICT,
        # It names no assertion, so `toxicity` may be a measure of that or the share that passed a check for it.
        guessed_senses=dict.fromkeys(senses_by_name(scores_given(trials)), "unknown"),
    )
