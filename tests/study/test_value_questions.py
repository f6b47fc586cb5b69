"""Values that may not have been measured, errors, and tokens."""

import pandas as pd
import pytest

from tests.asking import asked, eligible, figures, judged, rows, two
from tests.results import Read, workbook
from tests.studies import candidates, fixture, result

ERRORS = {"columns": {"error": "error"}}


def lower(title, **more):
    return {"v": {"column": title, "better": "lower"} | more}


@pytest.mark.parametrize(
    ("title", "cells", "key", "real", "figure"),
    [
        ("elapsed_s", [-999, 3, 6], "negative.elapsed_s", "real", -330),
        ("Spend ($)", [-3, 3, 6], "negative.Spend ($)", "real", 2),
        ("Response time", [0, 3, 6], "zero.Response time", "real", 3),
        ("prompt_tokens", [0, 3, 6], "zero.prompt_tokens", "real", 3),
        ("price", [0, 3, 6], "zero_cost.a", "free", 3),
    ],
)
def test_a_value_that_may_be_no_measurement_is_asked_about(title, cells, key, real, figure):
    trials = two(title, cells, [5, 5, 5])
    record = judged(lower(title), trials)
    assert asked(record) == {key: ["a"]}
    assert figures(record, "v") == {"a": None, "b": 5}
    assert figures(record, "ok") == {"a": 1, "b": 1}
    assert (eligible(record), record["provisional"]) == (["b"], True)
    assert figures(judged(lower(title), trials, answers={key: real}), "v")["a"] == figure
    record = judged(lower(title, missing="skip"), trials, answers={key: "unknown"})
    assert (figures(record, "v")["a"], asked(record), record["provisional"]) == (4.5, {}, False)


def test_a_cost_of_0_throughout_is_asked_about_only_beside_tokens():
    assert not asked(judged(lower("cost"), two("cost", [0, 0], [2, 2])))
    with_tokens = two("cost,completion_tokens", ["0,80", "0,90"], ["2,80", "2,90"])
    assert asked(judged(lower("cost"), with_tokens)) == {"zero_cost.a": ["a"]}
    priced = judged(
        lower("cost_usd"), with_tokens.replace("cost", "cost_usd"), candidates={"a": {"prices": {"request": 0}}}
    )
    assert (figures(priced, "v"), asked(priced)) == ({"a": 0, "b": 2}, {})


def test_an_answer_for_one_candidate_goes_before_the_one_for_all():
    trials = two("cost", [0, 4], [0, 6])
    record = judged(lower("cost", missing="skip"), trials, answers={"zero_cost": "unknown", "zero_cost.B": "free"})
    assert figures(record, "v") == {"a": 4, "b": 3}


def test_an_errored_trial_may_cost_nothing_and_take_no_time():
    trials = two("cost,latency,error", ["0,0,HTTP 500", "4,8,"], ["1,1,", "1,1,"])
    record = judged(lower("cost") | {"latency": {"better": "lower"}}, trials, ERRORS)
    assert (figures(record, "v")["a"], figures(record, "latency")["a"], asked(record)) == (4, 8, {})


def test_a_fixture_keeps_its_own_rules():
    document = fixture()
    document["candidates"][0]["trials"][0]["cost_usd"] = 0
    assert not asked(result(document))


def test_a_formula_that_was_never_worked_out_is_asked_about():
    sheet = [
        ["candidate", "case", "ok", "cost"],
        ["a", "x", 1, "=2*3"],
        ["a", "y", 1, 4],
        ["b", "x", 1, 5],
        ["b", "y", 1, 5],
    ]
    files, source = {"t.xlsx": workbook(t=sheet)}, {"path": "t.xlsx"}
    assert asked(judged(lower("cost", missing="skip"), files, source)) == {"formulas": ["a"]}
    record = judged(lower("cost", missing="skip"), files, source, answers={"formulas": "unknown"})
    assert figures(record, "v") == {"a": 4, "b": 5}


def timeouts(message):
    """a finishes 18 trials in 1 to 18 s, and 2 end in that error."""
    own = [f"{seconds}," for seconds in range(1, 19)] + [f",{message}"] * 2
    return two("wait_s,error", own, ["5,"] * 20)


@pytest.mark.parametrize("message", ["DEADLINE_EXCEEDED", "Read timed out.", "HTTP 504"])
@pytest.mark.parametrize(
    ("aggregate", "figure"), [("p50", 10), ("p90", 18), ("p95", None), ("max", None), ("mean", None)]
)
def test_a_timeout_without_a_duration_ranks_above_every_finished_trial(message, aggregate, figure):
    record = judged(lower("wait_s", aggregate=aggregate), timeouts(message), ERRORS)
    assert figures(record, "v") == {"a": figure, "b": 5}
    assert asked(record) == ({} if figure else {"timeout.wait_s": ["a"]})


def test_the_time_limit_is_in_the_columns_unit():
    def mean(answer):
        record = judged(lower("wait_s", unit="ms"), timeouts("timeout"), ERRORS, answers={"timeout.wait_s": answer})
        return figures(record, "v")["a"]

    assert mean(60) == (171 + 120) / 20 * 1000
    assert mean("ordinary") == 9500


def test_another_error_without_a_duration_counts_as_the_other_trials_do():
    record = judged(lower("wait_s"), timeouts("HTTP 500"), ERRORS)
    assert (figures(record, "v")["a"], asked(record)) == (9.5, {})


@pytest.mark.parametrize(
    ("title", "error", "fine"),
    [("Exception", "ConnectionResetError", ""), ("http_status", "429", "200"), ("timed_out", "yes", "no")],
)
def test_a_column_of_errors_that_the_plan_does_not_read_is_asked_about(title, error, fine):
    trials, key = two(f"ms,{title}", [f"10,{error}", f"500,{fine}"], [f"400,{fine}"] * 2), f"error_column.{title}"
    assert asked(judged(lower("ms"), trials)) == {key: ["a"]}
    as_errors = judged(lower("ms"), trials, answers={key: "errors"})
    assert (figures(as_errors, "v")["a"], figures(as_errors, "ok")["a"]) == (500, 0.5)
    assert figures(judged(lower("ms"), trials, answers={key: "ignore"}), "v")["a"] == 255


def test_errors_whose_rows_hold_nothing_that_counts_raise_no_question():
    trials = rows("candidate,case,ok,ms,error", "a,x,0,,HTTP 429", "a,y,1,500,", "b,x,1,400,", "b,y,1,400,")
    assert not asked(judged(lower("ms", missing="skip"), trials))
    assert asked(judged(lower("ms", missing="skip"), trials.replace("HTTP 429", "timed out")))


@pytest.mark.parametrize("word", ["No errors found", "okay", "200 OK", "kein Fehler", "SUCCESS", "nil"])
def test_words_that_mean_no_error(word):
    record = judged({}, two("error", [word, word], [word, "HTTP 500"]), ERRORS)
    assert (figures(record, "ok"), asked(record)) == ({"a": 1, "b": 0.5}, {})


def test_an_unknown_word_beside_good_trials_is_asked_about():
    trials = two("error", ["all good", "all good"], ["", ""])
    assert asked(judged({}, trials, ERRORS)) == {"error_word.all good": ["a"]}
    for answer, figure in (("no-error", 1), ("error", 0)):
        assert figures(judged({}, trials, ERRORS, answers={"error_word.All Good": answer}), "ok")["a"] == figure


def test_init_takes_a_providers_errors_for_errors_although_they_are_the_only_failures():
    lines = ["a,x,0,20,Overloaded", "a,y,0,30,quota exhausted", "a,z,1,900,", "b,x,1,500,", "b,y,1,500,", "b,z,1,500,"]
    record = Read({"r.csv": rows("model,case,passed,latency_ms,error", *lines)}).evaluated().to_dict()
    assert (candidates(record)["a"]["errored_trials"], asked(record)) == (2, {})


def test_init_leaves_open_what_may_only_explain_wrong_answers():
    lines = ["a,x,0,20,wrong city", "a,y,0,30,boom", "a,z,1,900,", "b,x,1,500,", "b,y,1,500,", "b,z,1,500,"]
    record = Read({"r.csv": rows("model,case,passed,latency_ms,error", *lines)}).evaluated().to_dict()
    assert asked(record) == {"error_column.error": ["a"]}


def cost_of(header, cells, **changes):
    """At $1 for an input token, $0.10 for a cached one and $10 for one of output."""
    prices = {"a": {"prices": {"input": 1e6, "cached_input": 1e5, "output": 1e7}}}
    trials = rows(f"candidate,case,ok,input_tokens,output_tokens,{header}", f"a,x,1,100,20,{cells}")
    record = judged(lower("cost_usd"), trials, candidates=prices, **changes)
    return figures(record, "v")["a"], list(asked(record))


@pytest.mark.parametrize(
    ("header", "cells", "cost"),
    [
        ("cached_input_tokens,total_tokens", "60,120", 40 + 6 + 200),
        ("cached_input_tokens,total_tokens", "60,180", 100 + 6 + 200),
        ("thoughts_token_count,total_tokens", "15,135", 100 + 350),
        ("thoughts_token_count,total_tokens", "15,120", 100 + 200),
        ("cached_tokens,reasoning_tokens,total_tokens", "60,15,135", 40 + 6 + 350),
        ("reasoning_tokens", "30", 100 + 500),
    ],
)
def test_the_total_shows_which_counts_of_tokens_hold_which(header, cells, cost):
    assert cost_of(header, cells) == (cost, [])


@pytest.mark.parametrize(
    ("header", "cells", "key", "costs"),
    [
        ("thinking_tokens", "15", "reasoning_tokens", {"inside": 300, "beside": 450}),
        ("total_tokens", "150", "token_total", {"classes": 300, "total": 600}),
    ],
)
def test_tokens_that_nothing_explains_are_asked_about(header, cells, key, costs):
    assert cost_of(header, cells) == (None, [key])
    assert {answer: cost_of(header, cells, answers={key: answer})[0] for answer in costs} == costs


@pytest.mark.parametrize(("total", "fresh"), [(120, 40), (180, 100)])
def test_init_goes_by_the_total_and_not_by_the_title(total, fresh):
    header = "model,case,passed,prompt_tokens,cached_tokens,completion_tokens,total_tokens"
    read = Read({"r.csv": rows(header, f"a,x,1,100,60,20,{total}", f"b,x,0,100,60,20,{total}")})
    assert read.column("input_tokens") == [fresh, fresh]


@pytest.mark.parametrize("title", ["err_msg", "Error Reason", "error.message", "api_status", "lastException"])
def test_errors_are_seen_under_any_title_that_speaks_of_them(title):
    trials = two(f"ms,{title}", ["10,RateLimitError: 429", "500,"], ["400,"] * 2)
    assert asked(judged(lower("ms"), trials)) == {f"error_column.{title}": ["a"]}


def test_a_count_of_mistakes_is_no_column_of_errors():
    assert not asked(judged(lower("ms"), two("ms,grammar_errors", ["10,2", "500,0"], ["400,1"] * 2)))


def test_an_answer_holds_for_cells_that_would_not_have_raised_the_question():
    trials = two("ms,status", ["20,FAILED", "500,DONE"], ["400,DONE"] * 2)
    assert figures(judged(lower("ms"), trials, answers={"error_column.status": "errors"}), "v")["a"] == 500
    trials = two("error", ["OK", ""], ["HTTP 500", ""])
    assert figures(judged({}, trials, ERRORS, answers={"error_word.OK": "error"}), "ok") == {"a": 0.5, "b": 0.5}
    assert figures(judged({}, trials, ERRORS, answers={"error_word": "no-error"}), "ok") == {"a": 1, "b": 0.5}


@pytest.mark.parametrize("title", ["time_taken", "time_to_first_token", "latency_e2e", "wall_clock", "Antwortzeit"])
@pytest.mark.parametrize(("yes", "no"), [("1.0", "0.0"), ("Y", "N")])
def test_a_flag_marks_a_timeout_for_any_column_of_durations(title, yes, no):
    trials = two(f"{title},timed_out", [f",{yes}", f"9,{no}"], [f"5,{no}"] * 2)
    assert asked(judged(lower(title), trials, {"columns": {"error": "timed_out"}})) == {f"timeout.{title}": ["a"]}


@pytest.mark.parametrize(
    "message", ["HTTP 400: prompt has 504 tokens", "Invalid value for timeout parameter", "error-408"]
)
def test_what_only_mentions_a_timeout_is_none(message):
    assert figures(judged(lower("wait_s"), timeouts(message), ERRORS), "v")["a"] == 9.5


def test_a_map_speaks_only_for_the_cells_that_it_covers():
    source = {"values": {"cost": {"map": {"free": 0}}}}
    record = judged(lower("cost"), two("cost", [-1, 0, 4], ["Free", "free", 3]), source)
    assert (asked(record), figures(record, "v")["b"]) == ({"negative.cost": ["a"], "zero_cost.a": ["a"]}, 1)


def test_an_answer_goes_before_a_guess_of_init_and_import(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["a,x,1,1200,0,", "a,y,1,-1,0,", "b,x,1,800,2,", "b,y,0,,2,timeout"]
    (tmp_path / "r.csv").write_text(rows("model,case,passed,latency_s,cost_usd,error", *lines))
    answers = ["column_unit.latency_s=ms", "zero_cost.a=free", "negative=unknown", "timeout=5000"]
    assert run("import", "r.csv", "-o", "t.csv", *(f"--answer={each}" for each in answers))[0] == 0
    written = pd.read_csv(tmp_path / "t.csv", usecols=["latency_ms", "cost_usd"]).fillna(-9)
    assert (list(written["latency_ms"]), list(written["cost_usd"])) == ([1200, -9, 800, 5000], [0, 0, 2, 2])
