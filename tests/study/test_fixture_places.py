"""A fault in a fixture names the line, the candidate and the trial, whichever reader finds it."""

import json

import pytest

from scorecard.readers.documents.json_outline import JsonOutline
from tests.studies import fixture
from tests.study.test_large_input import answer


def trial(name, case):
    figures = '"tool_success": 1, "latency_ms": 100, "cost_usd": 0.01'
    passes = '"task_success": true, "structured_output_valid": true'
    return f'{{"trial_id": "{name}", "case_id": "{case}",\n{passes}, {figures}}}'


def candidate(name):
    """Nine lines: its facts, and two for each trial."""
    facts = json.dumps(fixture()["candidates"][0] | {"id": name, "trials": None}).removesuffix("null}")
    trials = [trial(f"{name}-{at}", case) for at, case in enumerate(["x", "x", "y {[", "y {["], start=1)]
    return f"{facts}[\n" + ",\n".join(trials) + "]}"


# a has lines 2 to 10, b 11 to 19 and c 20 to 28. So b-2 has lines 14 and 15.
TEXT = (
    f'{{"version": "v", "decision": {json.dumps(fixture()["decision"])}, "candidates": [\n'
    + ",\n".join(map(candidate, "abc"))
    + "]}"
)
B_2 = trial("b-2", "x")
OWNERS = 'candidate "b", trial "b-2" of case "x"'
PATH = "candidates[1].trials[1]"


def in_b_2(old, new):
    return TEXT.replace(B_2, B_2.replace(old, new))


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "place"),
    [
        (in_b_2("100", "0"), f"line 15, {OWNERS}, {PATH}.latency_ms: found 0"),
        (in_b_2("cost_usd", "cost"), f"line 15, {OWNERS}, {PATH}.cost: unknown key"),
        (in_b_2(', "cost_usd": 0.01', ""), f"line 14, {OWNERS}, {PATH}: missing key"),
        (in_b_2("}", ', "cost_usd": 1}'), f"line 14, {OWNERS}, {PATH}: the key"),
        (in_b_2('valid": true', 'valid": false'), f"line 14, {OWNERS}, {PATH}: "),
        (in_b_2('"b-2"', "7"), f'line 14, candidate "b", trial number 2 of case "x", {PATH}.trial_id: '),
        (TEXT.replace(B_2, "null"), f'line 14, candidate "b", trial number 2, {PATH}: '),
        (in_b_2('success": true', 'success": True'), f"line 15, column 17, {OWNERS}: this is not valid JSON"),
        (in_b_2('success": true', 'success": ' + "1" * 5000), f"line 15, column 17, {OWNERS}: a number has"),
        (in_b_2('success": true', 'success": "\\ud800"'), f"line 15, column 19, {OWNERS}: half of a character"),
        (TEXT.replace('"id": "c"', '"id": "c", "size": 1'), 'line 20, candidate "c", candidates[2].size: unknown'),
        (TEXT.replace('"id": "c"', '"id": 3'), "line 20, candidate number 3, candidates[2].id: "),
        (in_b_2('"x"', '"z"'), f'line 14, candidate "b", trial "b-2" of case "z", {PATH}: the candidates did not'),
        (TEXT.replace(B_2 + ",\n", ""), 'line 11, candidate "b", candidates[1].trials: the candidates did not'),
        (
            in_b_2("b-2", "a-3"),
            f'line 14, candidate "b", trial "a-3" of case "x", {PATH}.trial_id: "a-3" is already the id of '
            'candidates[0].trials[2] (line 7, candidate "a", trial "a-3" of case "y {[").',
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_the_place_of_a_fault(text, place, line_end, large):
    assert answer(text.replace("\n", line_end).encode(), large=large).startswith(f"study.json, {place}")


def test_lines_are_counted_in_any_encoding_and_past_the_first_block():
    text = "\n" * 70_000 + in_b_2("100", "0").replace("b-2", "候")
    assert 'line 70015, candidate "b", trial "候" of' in answer(text.encode("utf-16"), large=False)


@pytest.mark.parametrize("large", [False, True])
def test_a_sound_fixture_is_not_searched_for_places(monkeypatch, large):
    monkeypatch.setattr(JsonOutline, "__init__", None)
    assert not isinstance(answer(TEXT.encode(), large=large), str)
