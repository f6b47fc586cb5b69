"""JSON Lines that msgspec decodes, and whose fields are taken by column, give what the strict reader gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.base import limits
from scorecard.readers import reader
from scorecard.readers.table import WantedColumns
from scorecard.readers.tables import plain_lines, record_columns, record_table
from tests.readers.by_column import quickly, reading, strictly
from tests.studies import examples

WANTED = [WantedColumns(["case", "ok", "usage", "usage.ok", "usage.0.ok"]), WantedColumns([], and_the_rest=True)]
KEYS = st.sampled_from(['"case"', '"ok"', '"usage"', '"error"', '"\\u006fk"', '"a:b"', '"\\u0022"', '""'])
NUMBERS = ["0", "1", "-0", "-0.0", "0.0", "1.0", "1.10", "1E2", "1e16", "10000000000000000", "9007199254740993"]
NUMBERS += ["18446744073709551616", "-9223372036854775809", "1e-400", "0.1234567890123456789012345"]
TEXTS = ['""', '"007"', '"é"', '"a:b"', '"\\""', '"\\\\"', '"\\u0022"', '"\\u0000"', '"\\ud83d\\ude00"', '"2026-01-01"']
UNUSUAL = ["NaN", "-Infinity", "1e999", '"\\ud83d"', "9" * 5000, "007", "1.", "Inf", '"\t"', '"\\x"', "[1,]"]
SCALARS = st.sampled_from([*NUMBERS, *TEXTS, "true", "false", "null"] * 3 + UNUSUAL)
BETWEEN = ["\n"] * 12 + ["\r\n", "\n\n", "\r\n\r\n", "\r", " ", "\n \n", "\n\ufeff", "\n\r", ",\n", "\u2028\n"]


def objects(values, *, may_repeat=False):
    pairs = st.lists(st.tuples(KEYS, values), max_size=4, unique_by=None if may_repeat else lambda pair: pair[0])
    return pairs.map(lambda own: "{" + ",".join(f"{key}:{value}" for key, value in own) + "}")


INNER = objects(SCALARS) | objects(SCALARS, may_repeat=True)
VALUES = st.one_of(SCALARS, SCALARS, INNER, st.lists(INNER, max_size=2).map(lambda own: f"[{','.join(own)}]"))
LINES = st.one_of(objects(SCALARS), objects(VALUES), objects(VALUES), objects(SCALARS, may_repeat=True), VALUES)


@st.composite
def hostile_files(draw):
    lines = draw(st.lists(st.tuples(LINES, st.sampled_from(BETWEEN)), min_size=1, max_size=5))
    text = '{"case":"x","ok":1}\n{"case":"y","ok":0}\n' + "".join(line + end for line, end in lines)
    if draw(st.integers(0, 4)) == 4:
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["\n", '"', "}", ""])) + text[at + draw(st.integers(0, 1)) :]
    return text.encode()


def both(data, wanted, piece=40):
    with strictly():
        expected = reading("trials.jsonl", data, wanted)
    with quickly(piece):
        return reading("trials.jsonl", data, wanted), expected


@examples(400)
@given(hostile_files(), st.sampled_from(WANTED), st.sampled_from([1, 40, 1000]))
def test_the_table_or_the_refusal_is_the_strict_one(data, wanted, piece):
    found, expected = both(data, wanted, piece)
    assert found == expected


@given(
    st.lists(st.sampled_from([*NUMBERS, "null", "NaN"]), min_size=2, max_size=6)
    | st.lists(st.sampled_from(["true", "false", "null", "1"]), min_size=2, max_size=4)
    | st.lists(st.from_regex(r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,25})?(e-?[0-9]{1,3})?", fullmatch=True), min_size=2)
)
def test_a_column_of_numbers_is_spelled_as_the_strict_reader_spells_it(numbers):
    found, expected = both("".join(f'{{"ok":{each}}}\n' for each in numbers).encode(), WANTED[0], piece=1)
    assert found == expected


FLAT = {
    '"case"': st.sampled_from([*TEXTS, '"1,234"', '"0,5"', '"\\udc00"', '"\\ud83d"', "null"]),
    '"ok"': st.sampled_from(["true", "false", "null"]),
    '"usage"': st.sampled_from([*NUMBERS[:2], "0.5", "1e-7", "2.5E3", "null"] * 6 + NUMBERS + UNUSUAL),
}


@st.composite
def flat_files(draw):
    """Mostly such as Arrow takes, with the damage below the records that give the kinds."""
    keys = st.lists(st.sampled_from(list(FLAT)), max_size=3, unique=draw(st.integers(0, 9)) < 9)
    lines = [
        "{" + ",".join(f"{key}:{draw(FLAT[key])}" for key in own) + "}" for own in draw(st.lists(keys, max_size=4))
    ]
    text = "".join(line + draw(st.sampled_from(["\n"] * 20 + ["", *BETWEEN])) for line in lines)
    if draw(st.integers(0, 4)) == 4:
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["\n", '"', "}", "\nnull\n", "\0", "\f", " null"])) + text[at:]
    return ('{"case":"x","ok":true,"usage":1}\n' * 2 + text).encode()


@examples(400)
@given(flat_files(), st.sampled_from(WANTED), st.sampled_from([1, 40, 1000]))
def test_flat_records_give_the_strict_table_or_refusal(data, wanted, piece):
    with pytest.MonkeyPatch.context() as patch:
        for module in (plain_lines, record_columns):
            patch.setattr(module, "FIRST_KEPT", 2)
        found, expected = both(data, wanted, piece)
    assert found == expected


def test_a_line_that_says_null_does_not_reach_arrow():
    found, expected = both(b'{"ok":1}\n' * 300 + b"null\n", WANTED[0], piece=1)
    assert found == expected
    assert found["problems"][0].place == "trials.jsonl, row 301"


def test_flat_records_are_read_by_arrow_alone():
    data = b'{"case":"2026-01-01","ok":true,"n":1}\r\n{"n":0.5,"case":"007","error":null}\r\n'
    with quickly() as patch:
        patch.setattr(record_table, "RecordColumns", lambda *_: pytest.fail("Another reader was needed."))
        table = reading("trials.jsonl", data, WANTED[1])
    assert table["texts"] == [["2026-01-01", "007"], ["true", ""], ["1", "0.5"], ["", ""]]


def test_an_ordinary_file_needs_no_strict_decoder():
    records = [
        {"case": "007", "ok": True, "usage": {"ok": 12}, "error": None, "said": 'Yes: "é"\n'},
        {"case": "1.10", "ok": 0.5, "usage": None, "error": {"code": 500}, "tags": ["a"]},
        {"case": "x", "usage": {"ok": 7, "more": 1}},
    ]
    data = "\r\n".join([json.dumps(records[0]), "", *map(json.dumps, records[1:]), ""]).encode("utf-8-sig")
    with quickly() as patch:
        for module, name in ((reader, "read_values"), (record_table, "decode_strictly")):
            patch.setattr(module, name, lambda *_: pytest.fail("The strict decoder was needed."))
        table = reading("trials.jsonl", data, WantedColumns(["case", "ok", "usage.ok", "error"]))
    assert table["rows"] == [1, 3, 4]
    assert table["header"] == ["case", "ok", "usage.ok", "error", "said", "error.code", "tags", "usage.more"]
    assert table["texts"] == [["007", "1.10", "x"], ["true", "0.5", ""], ["12", "", "7"], ["", '{"code": 500}', ""]]


@pytest.mark.parametrize(
    "line",
    [
        '{"ok":1,"ok":0}',
        '{"ok":1,"\\u006fk":0}',
        '{"usage":[{"ok":1,"ok":0}]}',
        '{"ok":1,"ok":0,"case":"\\u0022\\u0022"}',
    ],
)
def test_a_key_that_stands_twice_is_refused(line):
    with quickly():
        (problem,) = reading("trials.jsonl", f'{{"ok":1}}\n{{"ok":0}}\n{line}\n'.encode(), WANTED[0])
    assert problem.place == "trials.jsonl, line 3"
    assert 'the key "ok" stands twice' in problem.message


@pytest.mark.parametrize(("limit", "most"), [("TRIALS", 5), ("RECORD_FIELDS", 2), ("NESTING", 1)])
def test_limits_hold(monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    data = "".join(f'{{"k{row}":1,"usage":{{"a":{{"b":1}}}}}}\n' for row in range(6)).encode()
    found, expected = both(data, WANTED[0])
    assert found == expected
    assert found[0].place == "trials.jsonl"


def test_a_field_that_is_an_object_only_at_the_end_is_no_column():
    with quickly():
        table = reading("trials.jsonl", b'{"ok":1,"usage":null}\n' * 8 + b'{"ok":1,"usage":{}}', WANTED[1])
    assert table["header"] == ["ok"]


def test_trials_within_each_line_are_found_without_a_plan():
    run = {"model": "a", "results": [{"id": "x", "passed": True}, {"id": "y", "passed": False}]}
    found, expected = both(f"{json.dumps(run)}\n".encode() * 300, WANTED[1])
    assert found == expected
    assert len(found["rows"]) == 600


def test_a_copy_has_the_same_digest_in_any_spelling():
    lines = b'{"case":"x","ok":1}\n{"case":"\xc3\xa9","ok":0.5}\n{"case":"y","ok":0}\n'
    listed = b'[{"ok": 1, "case": "x"}, {"ok": 0.50, "case": "\\u00e9"}, {"case": "y", "ok": 0}]'
    with quickly():
        one, copy, other = (
            reading("trials.json", data, WANTED[0])["about"] for data in (lines, listed, lines.replace(b"0}", b"1}"))
        )
    assert one == copy != other
