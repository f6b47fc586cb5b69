"""promptfoo's JSON and JSON Lines: a row for each test, prompt, provider and repeat."""

import re
from collections import Counter, defaultdict
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import questions, remarks
from scorecard.base.places import described
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.formats import promptfoo_version_2
from scorecard.readers.tools.formats.promptfoo_cases import TOOL, VERDICT, PromptfooTest, case_names, likeness
from scorecard.readers.tools.formats.promptfoo_grading import add_grading, checks_that_ran, guessed_senses, scores_of
from scorecard.readers.tools.json_fields import amount, as_id, at, digest, mapping, sequence, short_values, text, whole
from scorecard.readers.tools.records import is_left_to_tables
from scorecard.readers.tools.run import (
    Run,
    Settings,
    Trial,
    TrialQuestion,
    as_settings,
    token_classes,
    without_credentials,
)

FORMAT = "promptfoo"
SUFFIXES = (".json", ".jsonl")

_ERROR = 2  # a failureReason; 1 is a wrong answer, which also fills `error`
_NEVER_FINISHED = ("Aborted: ", "Evaluation exceeded max duration")
_IN_AN_ASSERTION = re.compile(r"\n +at (async )?runAssertion")
_GRADING_OPTIONS = frozenset({"provider", "rubricPrompt", "factuality", "runSerially"})
_NO_SETTINGS = frozenset({"cost", "inputCost", "outputCost", "maxRetries", "basePath"})
_STRIPPED = "[prompt stripped]"


def matches(content: Content) -> bool:
    if promptfoo_version_2.matches(content.json_document):
        return not is_left_to_tables(content, FORMAT)
    return _is_export(content.json_document) or _is_row(content.first_json_row)


def read(content: Content) -> ToolFile:
    if promptfoo_version_2.matches(document := content.json_document):
        document = promptfoo_version_2.upgraded(content.name, document)
    if _is_export(document):
        rows = dict(enumerate(document["results"]["results"], start=1))
        return ToolFile(_runs(content.name, rows, document), content.notices)
    return ToolFile(_runs(content.name, content.json_rows), content.notices)


def _is_export(document: Any) -> bool:
    rows = at(document, "results", "results")
    return isinstance(rows, list) and (_is_row(rows[0]) if rows else "prompts" in document["results"])


def _is_row(row: Any) -> bool:
    return isinstance(row, dict) and {"promptIdx", "provider", "testCase"} <= row.keys()


def _runs(name: str, rows: dict[int, Any], document: Any = None) -> list[Run]:
    """Only the JSON export has a `document` around its rows, with the providers' settings and a summary."""
    if not rows:
        raise refusal(name, "this promptfoo export holds no results. Export an evaluation that has run.")
    for position, row in rows.items():
        _check(f"{name}, row {position}", row)
    tests, ran = _tests(rows), checks_that_ran(rows.values())
    cases, senses = case_names(tests.values()), guessed_senses(rows.values())
    columns: dict[tuple[int, str, str], list[int]] = defaultdict(list)
    # Rows come in the order in which they finished.
    for position, row in sorted(
        rows.items(), key=lambda item: (amount(item[1].get("testIdx")), text(item[1].get("id")))
    ):
        columns[whole(row["promptIdx"]) or 0, _provider(row), text(at(row, "prompt", "label"))].append(position)

    names_per_index = Counter(index for index, _, _ in columns)
    runs = []
    for index, provider, prompt in sorted(columns):
        own = [(rows[position], tests[position]) for position in columns[index, provider, prompt]]
        finished = [(row, test) for row, test in own if not _never_finished(row)]
        trials = [_trial(row, test, cases[test], ran) for row, test in finished]
        _doubt_unnamed_cases(trials, finished)
        _number_repeats(trials)
        for trial in trials if names_per_index[index] > 1 else ():
            trial.remarks.append(remarks.SEVERAL_NAMES)
        namesakes = sorted(other for other, *rest in columns if rest == [provider, prompt])
        settings = _settings(document, own[0][0], index, namesakes)
        settings = None if settings is None else settings | _shared_options([row for row, _ in own])
        run = Run(
            tool=TOOL,
            file=name,
            name=as_id(without_credentials(provider)),
            trials=trials,
            rows=len(own),
            skipped=[remarks.CANCELLED] * (len(own) - len(finished)),
            settings={"prompt": prompt},
            task_settings=settings,
            loose_settings={"file": name.rsplit("/")[-1], "promptIdx": str(index)} if settings is None else {},
            lineage=f"{evaluation}/{index}" if (evaluation := text(at(document, "evalId"))) else "",
            created=text(at(document, "metadata", "exportedAt") or at(document, "results", "timestamp")),
            started=text(at(document, "metadata", "evaluationCreatedAt") or at(document, "results", "timestamp")),
            likeness=likeness((cases[test], text(at(row, "response", "output")), row["success"]) for row, test in own),
            verdict=VERDICT,
            guessed_senses=senses,
        )
        _add_summary(run, at(_prompt(document, index), "metrics"))
        runs.append(run)
    return runs


def _check(place: str, row: Any) -> None:
    if not _is_row(row) or whole(row["promptIdx"]) is None or not _provider(row):
        raise refusal(
            place, "this is no row of promptfoo's, which has promptIdx, provider and testCase. Export it again."
        )
    if not isinstance(row.get("success"), bool):
        raise refusal(place, f"success is {described(row.get('success'))}, expected true or false. Export it again.")


def _provider(row: Any) -> str:
    return text(at(row, "provider", "label") or at(row, "provider", "id"))


def _never_finished(row: Any) -> bool:
    return whole(row.get("failureReason")) == _ERROR and text(row.get("error")).startswith(_NEVER_FINISHED)


def _tests(rows: dict[int, Any]) -> dict[int, PromptfooTest]:
    """Tests whose variables were stripped look alike. What they were asked, or their group of repeats, parts them."""
    tests = {position: _test(row) for position, row in rows.items()}
    bare = [position for position, test in tests.items() if not test.input]
    asked: dict[str, str] = {}
    # By one column's prompts, since another's template words them otherwise. An error may leave them unrendered.
    for row in sorted(
        (rows[position] for position in bare),
        key=lambda row: (bool(row.get("error")) and not row.get("gradingResult"), whole(row["promptIdx"])),
    ):
        asked.setdefault(text(row.get("testIdx")), text(row.get("repeatGroupId") or at(row, "prompt", "raw")))
    marks, alike = {position: asked[text(rows[position].get("testIdx"))] for position in bare}, defaultdict(set)
    for position, mark in marks.items():
        alike[tests[position]].add(mark)
    apart = [position for position in bare if len(alike[tests[position]]) > 1]
    return tests | {position: _test(rows[position], {"test": marks[position]}) for position in apart}


def _doubt_unnamed_cases(trials: list[Trial], rows: list[tuple[Any, PromptfooTest]]) -> None:
    uses = Counter(trial.case for trial in trials)
    for trial, (row, test) in zip(trials, rows, strict=True):
        is_blank = not (test.input or row.get("repeatGroupId")) and at(row, "prompt", "raw") == _STRIPPED
        if is_blank and uses[trial.case] > 1:
            trial.questions[questions.UNNAMED_CASES] = TrialQuestion(
                own_case=as_id(f"{trial.case} test {text(row.get('testIdx'))}")
            )


def _test(row: Any, in_place_of_variables: dict[str, str] | None = None) -> PromptfooTest:
    assertions = sequence(at(row, "testCase", "assert"))
    kinds = ", ".join(dict.fromkeys(text(at(assertion, "type")) for assertion in assertions)) or "no assertion"
    judge = at(row, "testCase", "options", "provider")
    grading = digest(assertions, at(row, "testCase", "threshold"), at(judge, "id") or judge)
    variables = in_place_of_variables or mapping(at(row, "testCase", "vars") or row.get("vars"))
    return PromptfooTest.of(
        text(at(row, "testCase", "description")), variables, f"{kinds} (#{grading[:6]})", digest(_options(row))
    )


def _options(row: Any) -> Settings:
    """A test's options join the provider's config, and may add to the prompt."""
    return as_settings(at(row, "testCase", "options"), _GRADING_OPTIONS)


def _shared_options(rows: list[Any]) -> Settings:
    distinct = {digest(options): options for options in map(_options, rows)}
    return as_settings(
        {"options": next(iter(distinct.values())) if len(distinct) == 1 else digest(sorted(distinct))[:8]}
    )


def _trial(row: Any, test: PromptfooTest, case: str, ran: set[str]) -> Trial:
    response = mapping(row.get("response"))
    usage = mapping(response.get("tokenUsage") or row.get("tokenUsage"))
    cached = response.get("cached") is True
    details = usage.get("completionDetails")
    trial = Trial(
        case=case,
        repeat="",
        question=test.question,
        is_known_by_input=not test.description,
        scores=scores_of(row),
        metadata=short_values(at(row, "testCase", "metadata")),
        cost_usd=amount(row.get("cost")) or None,
        tokens=token_classes(
            amount(usage.get("prompt")),
            amount(at(details, "cacheReadInputTokens")) or (0 if cached else amount(usage.get("cached"))),
            amount(usage.get("completion")),
            amount(at(details, "reasoning")),
            amount(usage.get("total")),
        ),
        cached=cached,
        record=text(row.get("id")),
        grader=test.grader,
        input=test.input,
        output=text(response.get("output")),
        reason=text(at(row, "gradingResult", "reason")),
        remarks=[remarks.PROMPTFOO_LATENCY],
    )
    sent = at(response, "metadata", "http", "headers", "date")
    trial.answer = digest(case, trial.output, usage.get("total"), response.get("latencyMs"), sent)
    _add_latency(trial, row, response)
    _add_failure(trial, row, response, ran)
    return trial


def _add_latency(trial: Trial, row: Any, response: dict[str, Any]) -> None:
    if not trial.cached:
        trial.latency_ms, trial.latency_source = amount(row.get("latencyMs")) or None, "latencyMs"
    elif original := amount(response.get("latencyMs")):
        trial.latency_ms, trial.latency_source = original, "response.latencyMs (replayed)"


def _add_failure(trial: Trial, row: Any, response: dict[str, Any], ran: set[str]) -> None:
    error = text(row.get("error") or response.get("error"))
    # Exports from before failureReason have no grading for an error.
    if whole(row.get("failureReason", _ERROR if error and not row.get("gradingResult") else 0)) == _ERROR:
        trial.scores = {}
        # An assertion that throws takes the response with it, and only the stack tells.
        if (response.get("output") is None or response.get("error")) and not _IN_AN_ASSERTION.search(error):
            trial.error = error or "ERROR"
        else:
            trial.reason = error
            trial.remarks.append(remarks.GRADER_FAILED)
    else:
        add_grading(trial, row, ran)


def _number_repeats(trials: list[Trial]) -> None:
    seen: Counter[object] = Counter()
    live = {trial.answer for trial in trials if not trial.cached}
    for trial in trials:
        seen.update([trial.case, (trial.answer, trial.cached)])
        trial.repeat = str(seen[trial.case])
        # Each repeat has its own place in the cache, and two may well hold the same answer. But beside the very call
        # that they replay, any number are its copies.
        trial.answer += f"/{1 if trial.cached and trial.answer in live else seen[trial.answer, trial.cached]}"


def _prompt(document: Any, index: int) -> Any:
    prompts = sequence(at(document, "results", "prompts"))
    return prompts[index] if 0 <= index < len(prompts) else None


def _settings(document: Any, row: Any, index: int, namesakes: list[int]) -> Settings | None:
    """The config lists providers in the order of their columns, but also those that a filter left out."""
    entries = [_provider_entry(entry) for entry in sequence(at(document, "config", "providers"))]
    own = [entry for entry in entries if text(entry.get("label") or entry.get("id")) == _provider(row)]
    if len(own) != len(namesakes):
        return None
    entry = own[namesakes.index(index)]
    return {
        **as_settings(entry.get("config"), _NO_SETTINGS),
        **as_settings({"id": at(row, "provider", "id"), "transform": entry.get("transform")}),
        "template": digest(at(_prompt(document, index), "raw"), at(_prompt(document, index), "config"))[:8],
    }


def _provider_entry(entry: Any) -> dict[str, Any]:
    """A provider is written as its id, as an object with an id, or as an object under its id."""
    if not isinstance(entry, dict):
        return {"id": entry}
    if len(entry) == 1 and "id" not in entry:
        ((name, options),) = entry.items()
        return {"id": name, **mapping(options)}
    return entry


def _add_summary(run: Run, metrics: Any) -> None:
    passes, failures, errors = (int(amount(at(metrics, f"test{kind}Count"))) for kind in ("Pass", "Fail", "Error"))
    if total := passes + failures + errors:
        run.planned, run.summary = total, {VERDICT: passes / total}
        run.summary_errors = errors if "testErrorCount" in metrics else None
        run.summary_method = "It counts every row of the evaluation, and a grader's crash as a failure."
