"""The shortcuts for millions of trials, each against the plain way of doing the same."""

import io
import json
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.base import limits
from scorecard.base.categories import recoded
from scorecard.base.precision import total
from scorecard.loading import load_uploads
from scorecard.plan.models.fields import parse_name
from scorecard.readers.cells import arrow_texts, totals
from scorecard.readers.files import File
from scorecard.study import file_kinds
from scorecard.study.format1.fixture_trials import CheckedTrials
from tests.asking import asked
from tests.studies import TRIALS, examples, faults, fixture, plan, result, without_inputs

FIXTURE = json.dumps(fixture()).encode()
A_TRIAL = json.dumps(fixture()["candidates"][1]["trials"][2]).encode()
ITS_ID = json.dumps(fixture()["candidates"][1]["trials"][2]["trial_id"]).encode()
ANOTHERS_ID = json.dumps(fixture()["candidates"][3]["trials"][0]["trial_id"]).encode()


def answer(data, *, large):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(file_kinds, "_LARGE", 0 if large else math.inf)
        try:
            study = load_uploads([("study.json", data)])
        except scorecard.ScorecardError as error:
            return str(error)
    return scorecard.evaluate(study).to_dict(), study.trials.to_dict("list"), study.values.to_csv()


def with_trial(old, new):
    assert old in A_TRIAL
    return FIXTURE.replace(A_TRIAL, A_TRIAL.replace(old, new))


def with_latency(spelling):
    return with_trial(f'"latency_ms": {json.loads(A_TRIAL)["latency_ms"]}'.encode(), b'"latency_ms": ' + spelling)


def test_only_the_list_with_something_unusual_is_left_to_the_strict_reader(monkeypatch):
    monkeypatch.setattr(file_kinds, "_LARGE", 0)
    document = file_kinds.as_large_fixture(File("f.json", with_latency(b"0")))
    quick = [isinstance(each["trials"][0], CheckedTrials) for each in document.data["candidates"]]
    assert quick == [True, False, True, True, True]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (FIXTURE, None),
        (b"\xef\xbb\xbf" + json.dumps(fixture(), indent=2).replace("\n", "\r\n").encode(), None),
        (FIXTURE.decode().encode("utf-16"), None),
        *((with_trial(ITS_ID, new), None) for new in (b'" x "', b'"a}]"', b'"a[1]"', b'"\\""', '"é候"'.encode())),
        (with_trial(ITS_ID, b'"\xe9"'), None),
        (with_trial(ITS_ID, b'"\xc3\xa9"').replace(b"shop", b"sh\xf6p"), None),
        *((with_latency(number), None) for number in (b"9007199254740993", b"1" + b"0" * 30, b"1E3", b"5e-324")),
        *((with_latency(number), "expected a number above 0") for number in (b"1e999", b"NaN", b"true", b'"1"', b"-0")),
        (with_latency(b"01"), "line 1, column"),
        (with_trial(b"{", b'{"cost_usd": 0, '), "stands twice"),
        (with_trial(b"{", b'{"cost\\u005fusd": 0, '), "stands twice"),
        (with_trial(ITS_ID, b'"\\u0022\\u0022", "cost_usd": 0'), "stands twice"),
        (with_trial(ITS_ID, ANOTHERS_ID), "candidates[3].trials[0].trial_id"),
        (with_trial(ITS_ID, b'"a\\nb"'), "expected a name"),
        (with_trial(ITS_ID, b'"\\ud800"'), "half of a character"),
        (with_trial(b"cost_usd", b"cost"), "candidates[1].trials[2].cost"),
        (FIXTURE.replace(b'"trials": [', b'"trials": [], "trials": [', 1), "stands twice"),
        (FIXTURE.replace(b'"decision"', b'"trials": [' + A_TRIAL + b'], "decision"'), 'unknown key "trials"'),
        (FIXTURE[:-1], "ends too early"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_large_fixture_gives_what_a_small_one_does(data, words):
    found = answer(data, large=True)
    assert found == answer(data, large=False)
    assert words in found if words else not isinstance(found, str)


@examples(60)
@given(
    st.integers(FIXTURE.index(b'"candidates"'), len(FIXTURE)),
    st.integers(0, 2),
    st.text('01e.-",:[]{} \\t', max_size=2),
)
def test_and_so_does_one_with_a_slip_anywhere(at, removed, added):
    data = FIXTURE[:at] + added.encode() + FIXTURE[at + removed :]
    assert answer(data, large=True) == answer(data, large=False)


def test_too_many_candidates_are_refused_before_the_rest_is_read(monkeypatch):
    monkeypatch.setattr(limits, "CANDIDATES", 3)
    monkeypatch.setattr(file_kinds, "_LARGE", 0)
    with pytest.raises(scorecard.ScorecardError, match="more than 3 entries"):
        load_uploads([("study.json", FIXTURE[:-1])])


@given(st.integers(0, 2**32), st.sampled_from([0, 3, 40, 600]), st.sampled_from([-1074, -30, 0, 380]), st.booleans())
def test_a_long_sum_is_the_exact_one_rounded_once(seed, spread, lowest, is_negative):
    random = np.random.default_rng(seed)
    values = np.ldexp(random.random(700), lowest + random.integers(0, spread + 1, 700)) * (-1 if is_negative else 1)
    assert total(values) == Fraction(float(sum(map(Fraction, values.tolist()))))


def test_a_long_sum_of_both_signs_is_that_of_the_decimals():
    assert total(np.array([0.1, 0.2, -0.3] * 1000 + [0.7])) == Fraction(7, 10)


TEXTS = st.lists(
    st.text("a1 é\t\xa0\x85\u2028候", max_size=3) | st.text("ab", min_size=7, max_size=18) | st.just("x" * 201)
)


def in_pieces(texts):
    """As Arrow holds a column that was read in batches and then cut."""
    column = pd.concat([pd.Series(part, dtype="str") for part in (["cut"], texts[:2], [], texts[2:])])
    return column.iloc[1:]


@given(TEXTS)
def test_a_text_is_passed_only_if_it_is_a_name_as_it_stands(texts):
    def is_a_name(text):
        try:
            return parse_name(text) == text
        except ValueError:
            return False

    assert arrow_texts.may_be_no_name(in_pieces(texts)).tolist() == [not is_a_name(text) for text in texts]
    assert arrow_texts.ends_in_a_digit(in_pieces(texts)).tolist() == [text.endswith("1") for text in texts]


@given(TEXTS, st.integers(1, 3))
def test_repeats_within_a_group_are_found_whatever_stands_beside_them(texts, groups):
    texts = [*texts, *texts[:2]]
    pairs = [(at % groups, text) for at, text in enumerate(texts)]
    found = arrow_texts.may_repeat(in_pieces(texts), np.arange(len(texts)) % groups)
    assert all(found[at] for at, pair in enumerate(pairs) if Counter(pairs)[pair] > 1)


def test_ids_that_differ_only_in_the_middle_need_no_second_look():
    ids = pd.Series([f"run-2026-12-01/{at}/model-output.json" for at in range(70_000)], dtype="str")
    assert not arrow_texts.may_repeat(ids, np.zeros(len(ids), dtype=int)).any()


@given(st.lists(st.integers(-1, 3), max_size=70), st.booleans())
def test_recoding_keeps_each_rows_name_and_no_other(codes, sort):
    names = ["b", "a", "b", "c"]
    column = recoded(np.array(codes, dtype=np.int8), pd.Index(names, dtype="str"), sort=sort)
    assert list(column) == [names[code] for code in codes]
    assert (list if sort else sorted)(column.categories) == sorted({names[code] for code in codes})


def as_parquet(frame, **options):
    pq.write_table(
        pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata(), data := io.BytesIO(), **options
    )
    return {"trials.csv": data.getvalue()}


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False}, {"row_group_size": 3}])
@pytest.mark.parametrize("ids", [[1, 2] * 4, list("abcdefgh"), [f" run {at} " for at in range(8)]])
def test_trial_ids_in_parquet_however_they_are_stored(ids, options):
    frame = pd.read_csv(io.StringIO(TRIALS)).assign(trial=ids)
    assert without_inputs(result(plan(), as_parquet(frame, **options))) == without_inputs(result(plan()))
    frame.loc[5, "trial"] = ids[4] if isinstance(ids[4], int) else ids[4].strip()
    (fault,) = faults(plan(), as_parquet(frame, **options))
    assert fault.startswith("trials.csv, row 6: ")
    assert "is already in trials.csv, row 5." in fault


def test_numbered_trials_beside_a_file_of_named_ones():
    rows = pd.DataFrame({"case": "x", "ok": 1, "ms": 500, "trial": range(1500)})
    files = {"a.parquet": as_parquet(rows.assign(candidate="a"))["trials.csv"]}
    files["b.csv"] = rows.assign(candidate="b", trial=rows["trial"].clip(upper=1498)).to_csv(index=False)
    (fault,) = faults(plan(trials=[{"path": ["a.parquet", "b.csv"]}]), files)
    assert 'b.csv, row 1501: candidate "b", case "x", trial "1498" is already in b.csv, row 1500' in fault


def test_gaps_in_parquets_whole_numbers_and_flags_are_gaps():
    frame = pd.read_csv(io.StringIO(TRIALS)).astype({"ok": "boolean", "ms": "Int64"})
    frame.loc[0, ["ok", "ms"]] = None
    metrics = {"ok": {"better": "higher", "missing": "skip"}, "ms": {"better": "lower", "max": 1000, "missing": "skip"}}
    figures = result(plan(metrics=metrics), as_parquet(frame))["eligible"][0]["metrics"]
    assert (figures["ok"], figures["ms"]) == (0.666667, 300)


def test_prices_replace_a_cost_that_is_still_parquets_own_memory():
    frame = pd.read_csv(io.StringIO(TRIALS)).assign(cost_usd=0.5)
    metrics = {"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 1}}
    keys = {"metrics": metrics, "weights": {"ok": 1}, "candidates": {"a": {"prices": {"request": 0.25}}}}
    assert [each["metrics"]["cost_usd"] for each in result(plan(**keys), as_parquet(frame))["eligible"]] == [0.25, 0.5]


@pytest.mark.parametrize(("last", "passes"), [("40,4000", [1] * 40), ("0.5,100", [0, 1] * 20)])
def test_a_last_row_is_still_checked_where_only_some_rows_are_looked_at(monkeypatch, last, passes):
    monkeypatch.setattr(totals, "_ROWS_LOOKED_AT", 4)
    trials = "candidate,case,ok,ms\n" + "".join(f"a,c{at},{ok},100\n" for at, ok in enumerate(passes)) + f"a,z,{last}\n"
    assert asked(result(plan(), trials)) == {"totals.z": ["a"]}


def test_a_study_keeps_its_figures_when_the_callers_frame_changes(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(plan()))
    frame = pd.read_csv(io.StringIO(TRIALS)).astype({"ms": float})
    study = scorecard.load(tmp_path / "plan.json", trials=frame)
    frame.loc[0, "ms"] = 9999.0
    assert scorecard.evaluate(study).to_dict()["eligible"][0]["metrics"]["ms"] == 250
