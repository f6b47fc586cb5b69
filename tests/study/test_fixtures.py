import json

import pytest

import scorecard
from scorecard.loading import load_uploads
from tests.studies import EXAMPLE, candidates, faults, fixture, one_fault, result, study, without_inputs

REMOVED = object()


def changed(*edits):
    document = fixture()
    for path, value in edits:
        *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
        target = document
        for step in steps:
            target = target[step]
        if value is REMOVED:
            del target[last]
        else:
            target[last] = value
    return document


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("version", 3, "version: found 3, expected a name"),
        ("decision.as_of", "03/04/2026", "ambiguous"),
        ("decision.as_of", "2026-02-30", "no day of the calendar"),
        ("decision.required_capabilities", [], "at least 1"),
        ("decision.allowed_deployments", ["a b", "A_B"], '"a-b" more than once'),
        ("format", 1, "this study holds its own trials. Remove it."),
        ("decision.required_capabilities", ["\u200b"], "visible characters"),
        ("decision.allowed_deployments", "managed-api", "expected a list"),
        ("decision.require_no_training", 1, "found 1, expected true or false"),
        ("decision.max_retention_days", 1.5, "a whole number"),
        ("decision.max_p95_latency_ms", 0, "above 0"),
        ("decision.max_avg_cost_usd", "0.9", "Remove the quotation marks"),
        ("decision.min_trials_per_case", 1, "2 or more"),
        ("decision.min_task_success_rate", 80, "from 0 to 1"),
        ("decision.min_tool_success_rate", 0, "above 0 and at most 1"),
        ("decision.weights.task_success", 0.400000002, "sum to 1.000000002"),
        ("decision.weights.cost_headroom", REMOVED, 'decision.weights: missing key "cost_headroom"'),
        ("decision.sensitivity_weights", [], "at least 1"),
        ("decision.sensitivity_weights.0.name", "Baseline", "main weights"),
        ("decision.sensitivity_weights.1.name", "quality-priority", "already the name of"),
        ("candidates.1.id", "candidate-a", "already the id of candidates[0]"),
        ("candidates.1.id", "Candidate-A", "only in letter case"),
        ("candidates.1.id", "two\nlines", "one line"),
        ("candidates.1.id", "x" * 201, "1 to 200 characters"),
        ("candidates.1", None, "candidates[1]: found no value"),
        ("candidates.0.evidence.status", "verifed", 'Did you mean "verified"?'),
        ("candidates.0.evidence.uri", "docs/card.pdf", "absolute URI"),
        ("candidates.0.evidence.uri", None, "absolute URI"),
        ("candidates.0.evidence.expires_on", None, "expires"),
        ("candidates.0.evidence.expires_on", "2026-10-31", "no earlier than the day of the check (checked_on)"),
        ("candidates.0.evidence.checked_on", "2026-12-02", "no later than the study's date (as_of)"),
        ("candidates.4.evidence.uri", "urn:a:b", "expected null"),
        ("candidates.4.evidence.uri", REMOVED, 'missing key "uri"'),
        ("candidates.4.evidence.expires_on", "2027-01-01", "expected null"),
        ("candidates.4.evidence.missing_items", [], "what is missing"),
        ("candidates.0.data_policy.extra", 1, 'data_policy.extra: unknown key "extra"'),
        ("candidates.3.trials.5.latency_ms", 0, "candidates[3].trials[5].latency_ms: found 0, expected a number above"),
        ("candidates.0.trials.0.latency_ms", 10**400, "too large"),
        ("candidates.0.trials.0.cost_usd", -1, "0 or more"),
        ("candidates.0.trials.0.cost_usd", float("nan"), "found NaN"),
        ("candidates.0.trials.0.cost_usd", [1], "found a list"),
        ("candidates.0.trials.0.tool_success", True, "found true, expected a number"),
        ("candidates.0.trials.0.case_id", 7, "expected a name"),
        ("candidates.0.trials.0.case_id", "\ud83d", "half of a character"),
        ("candidates.0.trials.0.trial_id", REMOVED, 'candidates[0].trials[0]: missing key "trial_id"'),
        ("candidates.1.trials.2.trial_id", " a-1 ", "already the id of candidates[0].trials[0]"),
        ("candidates.0.trials.1", "x", "expected a trial"),
        ("candidates.0.trials.1", REMOVED, '2 trials for "candidate-a"'),
        ("candidates.0.trials", [], "at least 1"),
        ("candidates.0.trials.0.structured_output_valid", False, "no success"),
    ],
)
def test_one_fault_gives_one_message(path, value, words):
    assert words in one_fault(changed((path, value)))


def test_one_candidate_is_too_few():
    assert "at least 2" in one_fault(changed(("candidates", fixture()["candidates"][:1])))


def test_a_mistyped_key_is_one_fault_with_its_near_match():
    document = changed(("candidates.2.trials.1.latency_ms", REMOVED), ("candidates.2.trials.1.latency", 5))
    assert one_fault(document) == (
        'study.json, line 1, candidate "candidate-c", trial "c-2" of case "refund-request", '
        'candidates[2].trials[1].latency: unknown key "latency". Did you mean "latency_ms"?'
    )
    assert 'Did you mean "task"?' in one_fault(changed(("decision.task", REMOVED), ("decision.Task", "x")))


def test_faults_of_every_kind_are_reported_in_one_run():
    found = faults(
        changed(
            ("decision.max_retention_days", -1),
            ("decision.weights.task_success", 0.3),
            ("candidates.0.evidence.checked_on", "2027-01-01"),
            ("candidates.1.trials.0.cost_usd", "free"),
            ("candidates.2.trials.0.trial_id", "a-1"),
            ("candidates.2.trials.1.structured_output_valid", False),
            ("candidates.3.trials.0", REMOVED),
        )
    )
    assert len(found) == 7


def test_the_list_is_capped_and_the_rest_counted():
    document = fixture()
    for candidate in document["candidates"]:
        for trial in candidate["trials"]:
            trial |= {"cost_usd": None, "latency_ms": None, "tool_success": None}
    with pytest.raises(scorecard.ScorecardError) as caught:
        study(document)
    assert (len(caught.value.problems), caught.value.unlisted) == (50, 40)
    lines = str(caught.value).splitlines()
    assert (lines[0], lines[-1]) == ("90 problems", "  ... and 40 more")


def test_success_without_structure_is_fine_where_structure_is_not_required():
    document = changed(
        ("decision.required_capabilities", ["tool-calling"]), ("candidates.0.trials.0.structured_output_valid", False)
    )
    assert candidates(result(document))["candidate-a"]["metrics"]["structured_output"] == 0.833333


@pytest.mark.parametrize(
    "spelling",
    ["2026/12/01", "2026.12.1", "20261201", "2026年12月1日", "2026-12-01T00:00:00", "1 Dec 2026", "December 1, 2026"],
)
def test_spellings_of_a_date(spelling):
    assert result(changed(("decision.as_of", spelling)))["as_of"] == "2026-12-01"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_and_line_ends(encoding):
    data = EXAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding)
    found = scorecard.evaluate(load_uploads([("f.json", data)])).to_dict()
    assert without_inputs(found) == without_inputs(result(fixture()))


def test_the_order_of_candidates_and_trials_changes_nothing():
    document = fixture()
    document["candidates"].reverse()
    for candidate in document["candidates"]:
        candidate["trials"].reverse()
    assert without_inputs(result(document)) == without_inputs(result(fixture()))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "empty"),
        ('{"version": "a",\n}', "comma before a closing bracket"),
        ('{"version": "a", // note\n}', "no comments"),
        ("{'version': 1}", "double quotation marks"),
        ('{"version": "a', "cut short"),
        ("[]", "expected an object"),
        ('{"results": []}', 'no key "format"'),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested"),
        ('{"version": ' + "9" * 5000 + "}", "too large"),
        (
            json.dumps(fixture()).replace('"owner"', '"owner": "x", "owner"', 1),
            'evidence: the key "owner" stands twice',
        ),
    ],
    ids=lambda value: value[:20],
)
def test_files_that_are_no_fixture(text, words):
    with pytest.raises(scorecard.ScorecardError) as caught:
        load_uploads([("f.json", text.encode())])
    assert words in str(caught.value)
