"""What the tools' readers must get right, on files made for each point."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from tests import studies
from tests.results import (
    SCORING,
    Read,
    as_bytes,
    inspect_log,
    inspect_sample,
    lines,
    lm_eval_run,
    lm_eval_sample,
    model_call,
    promptfoo_export,
    promptfoo_row,
    refused,
    zipped,
)


def one(row):
    return Read({"r.jsonl": lines([row])}, texts=True)


def sample(**changes):
    return Read({"log.json": inspect_log([inspect_sample(**changes), inspect_sample("y")])})


def with_temperature(heat, rows=None, **config):
    return promptfoo_export(rows or [promptfoo_row()], [{"id": "m", "config": {"temperature": heat, **config}}])


def test_equal_settings_in_two_files_are_repeats_and_others_are_rivals():
    read = Read({"1.json": with_temperature(0), "2.json": with_temperature(0.0), "3.json": with_temperature(1)})
    assert read.trials == {"m [temperature=0]": 2, "m [temperature=1]": 1}


def test_namesakes_without_settings_on_record_are_never_merged():
    read = Read({"a.jsonl": lines([promptfoo_row()]), "b.jsonl": lines([promptfoo_row()])})
    assert read.trials == {"m [file=a.jsonl]": 1, "m [file=b.jsonl]": 1}


def test_credentials_never_enter_a_name():
    files = {
        f"{n}.json": with_temperature(0, apiKey=f"sk-{n}", apiBaseUrl=f"https://u:pw{n}@h{n}/v1?key=sk") for n in (1, 2)
    }
    assert set(Read(files).trials) == {"m [apiBaseUrl=https://h1/v1]", "m [apiBaseUrl=https://h2/v1]"}


@pytest.mark.parametrize(
    "configs",
    [
        [{"url": f"https://h/chat?key=K&model={size}"} for size in ("large", "small")],
        [{"headers": {"X-Model": size}} for size in ("large", "small")],
        [{"add_bos_token": flag} for flag in (True, False)],
    ],
)
def test_a_setting_that_only_looks_like_a_credential_still_parts_candidates(configs):
    read = Read({f"{at}.json": with_temperature(0, **config) for at, config in enumerate(configs)})
    assert list(read.trials.values()) == [1, 1]


def test_a_key_in_a_providers_address_stays_out_of_its_name():
    assert one(promptfoo_row(model="https://h/chat?key=K")).trials == {"https://h/chat": 1}


def test_other_models_in_a_role_part_candidates():
    logs = {f"{run}.json": inspect_log([inspect_sample()], run, model_roles={"writer": {"model": run}}) for run in "12"}
    assert Read(logs).trials == {"m [writer=1]": 1, "m [writer=2]": 1}


def test_task_arguments_that_choose_the_data_make_tasks_and_those_that_word_it_make_rivals():
    def logs(targets):
        return {
            f"{run}.json": inspect_log([inspect_sample(input=run, target=target)], run, task_args={"part": run})
            for run, target in zip("12", targets, strict=True)
        }

    read = Read(logs("ab"))
    assert (read.trials, read.column("case")) == ({"m": 2}, ["t(part=1)/x", "t(part=2)/x"])
    assert 'one for "m [part=1]"; one for "m [part=2]"' in refused(logs("aa"))


def test_a_retry_that_was_cut_short_replaces_only_what_it_has():
    first = inspect_log([inspect_sample("x", "I"), inspect_sample("y", "I")], status="error")
    retry = inspect_log([inspect_sample("y")], run="2", task_id="1", status="started")
    assert Read({"1.json": first, "2.json": retry}).column("task_success") == [0, 1]


def test_a_cached_answer_that_was_graded_anew_is_refused():
    replay = promptfoo_row()
    replay["response"]["cached"] = True
    files = {"old.json": promptfoo_export([promptfoo_row(success=False)]), "new.json": promptfoo_export([replay])}
    assert "where the same answer has other scores" in refused(files)


def test_equal_answers_to_two_repeats_each_have_their_own_cached_copy():
    rows = [promptfoo_row(testIdx=repeat) for repeat in range(3)]
    for row in rows:
        row["response"]["cached"] = True
    assert Read({"1.json": promptfoo_export(rows), "2.json": promptfoo_export([promptfoo_row()])}).trials == {"m": 3}


def test_another_template_or_other_test_options_part_candidates():
    exports = [promptfoo_export([promptfoo_row()]) for _ in range(3)]
    exports[1]["results"]["prompts"] = [{"raw": "Be brief: {{q}}"}]
    exports[2]["results"]["results"][0]["testCase"]["options"] = {"temperature": 1}
    assert list(Read({f"{at}.json": export for at, export in enumerate(exports)}).trials.values()) == [1] * 3


def test_a_case_keeps_its_suffix_in_a_file_without_its_namesake():
    both = [promptfoo_row(question=text) for text in "ab"]
    read = Read({"1.jsonl": lines(both), "2.jsonl": lines([promptfoo_row(model="n", question="a")])})
    assert read.table["case"].nunique() == 2


def two_lm_eval_runs(first, second, samples=1):
    files = lm_eval_run("m", [lm_eval_sample()]) | lm_eval_run("m", [*map(lm_eval_sample, range(samples))], 2)
    for name, changes in zip(sorted(files), (first, second), strict=False):
        files[name] |= changes
    return Read(files).trials


@pytest.mark.parametrize("key", ["system_instruction", "chat_template_sha", "fewshot_as_multiturn"])
def test_lm_evals_chat_settings_part_candidates(key):
    assert two_lm_eval_runs({key: "a"}, {key: "b"}) == {f"m [{key}=a]": 1, f"m [{key}=b]": 1}


def test_lm_evals_cache_replays_count_once():
    cache = {"config": {"use_cache": "answers.db"}}
    assert (two_lm_eval_runs(cache, cache, samples=2), two_lm_eval_runs({}, {}, samples=2)) == ({"m": 2}, {"m": 3})


def test_two_scorings_of_one_log_are_refused():
    logs = {f"{grade}.json": inspect_log([inspect_sample(grade=grade)]) for grade in "CI"}
    assert 'I.json: case "x" is also in C.json, where the same answer has other scores' in refused(logs)


def test_lm_eval_records_no_errors_so_their_rate_is_unverified():
    files = {name: as_bytes(data) for name, data in lm_eval_run("m", [lm_eval_sample()]).items()}
    metrics = {"acc": {"better": "higher"}, "errored": {"better": "lower", "max": 0.1}}
    record = studies.result(studies.plan(metrics=metrics, weights={"acc": 1}, trials=[{"path": "samples_*"}]), files)
    assert record["ineligible"][0]["gate_failures"] == ["errored_unverified"]


@pytest.mark.parametrize("other", [{"origin": "scorer"}, {"role": "user"}, {"role": "grader"}, {"model": "judge"}])
def test_calls_that_a_solver_makes_to_others_are_not_the_candidates(other):
    assert sample(events=[model_call(model="m"), model_call(9, (900, 90), **other)]).column("input_tokens")[0] == 10


def test_one_model_on_two_tasks_is_one_candidate():
    other = inspect_log([inspect_sample(input="Another")], run="2", task="u", task_args={"shots": 5})
    other["plan"]["steps"] = [{"solver": "multiple_choice"}]
    read = Read({"1.json": inspect_log([inspect_sample()]), "2.json": other})
    assert (read.trials, read.column("case")) == ({"m": 2}, ["t/x", "u/x"])


def test_lm_eval_runs_with_other_prompts_are_rivals():
    files = lm_eval_run("m", [lm_eval_sample()], 1, num_fewshot=0) | lm_eval_run(
        "m", [lm_eval_sample()], 2, num_fewshot=5
    )
    assert Read(files).trials == {"m [num_fewshot=0]": 1, "m [num_fewshot=5]": 1}


@pytest.mark.parametrize(
    "files",
    [
        {"r.jsonl": lines([promptfoo_row()]), "s.jsonl": lines([promptfoo_row(model="n", question="Another")])},
        {"1.json": inspect_log([inspect_sample()]), "2.json": inspect_log([inspect_sample(input="?")], model="n")},
        lm_eval_run("m", [lm_eval_sample()]) | lm_eval_run("n", [lm_eval_sample(doc={"q": "?"})], 2),
        {"t.csv": "model,case,question,passed\nm,1,Why?,1\nn,1,How?,1\n"},
    ],
    ids=["promptfoo", "inspect", "lm-eval", "table"],
)
def test_one_id_for_two_questions_is_refused(files):
    assert 'stands for different questions (one for "m"; one for "n")' in refused(files)


def test_message_ids_and_shuffled_choices_are_no_other_question():
    logs = {
        f"{model}.json": inspect_log(
            [inspect_sample(input=[{"id": model, "content": "Why?"}], choices=list(order))], model=model
        )
        for model, order in (("m", "ab"), ("n", "ba"))
    }
    assert Read(logs).table["input_digest"].nunique() == 1


def test_tests_that_share_a_description_are_different_cases():
    assert len(set(Read({"r.jsonl": lines([promptfoo_row(question=text) for text in "ab"])}).column("case"))) == 2


def test_a_retry_supersedes_but_a_new_run_under_the_same_id_does_not():
    failed = inspect_log([inspect_sample(scores={}, events=[], error={"message": "HTTP 500"})], status="error")
    again = inspect_log([inspect_sample()], run="2", task_id="1")
    retried = Read({"z.json": failed, "a.json": again})
    lost = retried.notices["retried"]
    assert (retried.column("error"), lost.file, lost.candidates, lost.count, lost.number) == (
        [""],
        "z.json",
        ("m",),
        1,
        1,
    )
    assert Read({"z.json": inspect_log([inspect_sample()]), "a.json": again}).trials == {"m": 2}


def test_a_log_and_its_archive_count_once():
    log = inspect_log([inspect_sample()])
    archive = zipped(
        {"header.json": {key: log[key] for key in log if key != "samples"}, "samples/x.json": log["samples"][0]}
    )
    assert Read({"l.json": log, "l.eval": archive, "l.json.gz": gzip.compress(as_bytes(log))}).trials == {"m": 1}


def test_no_copy_helps_to_meet_the_trials_per_case():
    replayed = [inspect_sample(epoch=epoch, events=[model_call(cache="read")]) for epoch in (2, 3)]
    files = {"log.json": as_bytes(inspect_log([inspect_sample(), *replayed]))}
    files |= {
        name: as_bytes(data) for name, data in lm_eval_run("n", [lm_eval_sample(kind=kind) for kind in "abc"]).items()
    }
    for source in ({"path": "log.json"}, {"path": "samples_*", "success": "a"}):
        keys = {"metrics": {"task_success": {"better": "higher"}}, "weights": {"task_success": 1}}
        record = studies.result(studies.plan(trials=[source], requirements={"min_trials_per_case": 2}, **keys), files)
        assert [entry["metrics"]["trial_count"] for entry in record["ineligible"]] == [1]


def test_success_is_full_marks_on_the_chosen_score():
    scores = {"grade": {"value": "P"}, "fields": {"value": {"json": True, "tone": 4}}}
    files = {"log.json": inspect_log([inspect_sample(scores=scores)])}
    assert 'The options are "grade" and "fields.json".' in refused(files)
    assert 'no score from 0 to 1 is called "tone"' in refused(files, "tone")
    assert Read(files, "grade").table.loc[0, ["task_success", "grade", "fields.tone"]].tolist() == [0, 0.5, 4]
    assert Read(files, "JSON").column("task_success") == [1]


def test_a_scorer_that_always_failed_is_still_an_option():
    scores = {"judge": {"value": float("nan"), "reason": "grader_failed"}, "includes": {"value": "C"}}
    assert '"judge" and "includes"' in refused({"log.json": inspect_log([inspect_sample(scores=scores)])})


def test_a_run_without_the_chosen_score_does_not_fall_back_on_another():
    other = inspect_log([inspect_sample(scores={"includes": {"value": "C"}})], model="n")
    assert 'it has no score "grade"' in refused({"1.json": inspect_log([inspect_sample()]), "2.json": other}, "grade")


CRASH = {"pass": False, "assertion": {"metric": "judge"}, "metadata": {"graderError": True}}
FAILED = {"success": False, "score": 0, "namedScores": {"judge": 0, "json": 1}}


@pytest.mark.parametrize(
    ("changes", "success", "error"),
    [
        ({"failureReason": 1, "error": "Expected output to contain x"}, 0, ""),
        ({"failureReason": 2, "error": "HTTP 500", "response": {"error": "HTTP 500"}}, 0, "HTTP 500"),
        ({"failureReason": 2, "error": "timed out", "response": None}, 0, "timed out"),
        ({"failureReason": 2, "error": "0", "response": None}, 0, "error: 0"),
        (
            {"failureReason": 2, "error": "Error: no cost\n    at runAssertionInternal (e.js:1)", "response": None},
            None,
            "",
        ),
        ({"failureReason": 2, "error": "TypeError in the rubric"}, None, ""),
        ({"failureReason": 1, "gradingResult": {"componentResults": [CRASH]}}, None, ""),
        ({"failureReason": 1, "gradingResult": {"componentResults": [CRASH, {"pass": False}]}}, 0, ""),
    ],
)
def test_whose_error_it_is_in_promptfoo(changes, success, error):
    rows = [promptfoo_row(**FAILED | changes), promptfoo_row("y", testIdx=1, namedScores={"judge": 1})]
    read = Read({"r.jsonl": lines(rows)}, texts=True)
    assert (read.column("task_success")[0], read.column("error")[0]) == (success, error)
    assert read.column("judge")[0] == (0 if "Expected" in changes.get("error", "") else None)


@pytest.mark.parametrize("error", ["Aborted: stop", "Evaluation exceeded max duration of 9ms"])
def test_a_promptfoo_row_that_was_stopped_is_no_trial(error):
    rows = [promptfoo_row(success=False, failureReason=2, error=error), promptfoo_row("y")]
    assert Read({"r.jsonl": lines(rows)}).column("case") == ["y"]


BROKEN = {"error": {"message": "Boom"}, "scores": {}}


@pytest.mark.parametrize(
    ("changes", "success", "error", "latency"),
    [
        (BROKEN | {"events": [model_call(error="Boom")]}, 0, "Boom", 2500),
        (BROKEN, None, "", 100),
        (BROKEN | {"events": [model_call(), {"event": "step", "type": "scorer"}]}, None, "", 100),
        ({"error": {"message": "Boom"}, "events": [{"event": "error"}, SCORING]}, 0, "Boom", 2500),
        ({"limit": {"type": "time"}}, 0, "Time limit exceeded", 2500),
        ({"limit": {"type": "message"}}, 1, "", 100),
        ({"grade": float("nan")}, None, "", 100),
        ({"grade": "N"}, 0, "", 100),
    ],
)
def test_whose_error_it_is_in_inspect(changes, success, error, latency):
    read = Read({"log.json": inspect_log([inspect_sample(**changes), inspect_sample("y")])}, texts=True)
    assert [read.column(name)[0] for name in ("task_success", "error", "latency_ms")] == [success, error, latency]


@pytest.mark.parametrize(
    "changes",
    [
        {"error": {"message": "CancelledError('x')"}},
        {"limit": {"type": "operator", "reason": "Sample completed: interrupted by operator"}},
        {"invalidation": {"author": "x"}},
    ],
)
def test_an_inspect_sample_that_the_operator_stopped_is_no_trial(changes):
    assert sample(**changes).column("case") == ["y"]


def test_inspect_sums_the_candidates_calls_and_none_of_the_graders():
    read = sample(events=[model_call(0.25, (10, 5)), model_call(0.5, (30, 7)), SCORING, model_call(9, (900, 90))])
    assert read.table.loc[0, ["latency_ms", "input_tokens", "output_tokens"]].tolist() == [750, 40, 12]


@pytest.mark.parametrize(
    ("usage", "classes"),
    [
        ({"input_tokens": 60, "input_tokens_cache_read": 40, "output_tokens": 5, "total_tokens": 105}, [60, 40, 5]),
        ({"input_tokens": 100, "input_tokens_cache_read": 40, "output_tokens": 5, "total_tokens": 105}, [60, 40, 5]),
        ({"input_tokens": 50, "input_tokens_cache_write": 10, "output_tokens": 5, "total_tokens": 65}, [60, 0, 5]),
        ({"input_tokens": 60, "output_tokens": 5, "reasoning_tokens": 20, "total_tokens": 85}, [60, 0, 25]),
        ({"input_tokens": 60, "output_tokens": 25, "reasoning_tokens": 20, "total_tokens": 85}, [60, 0, 25]),
        ({"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}, [None] * 3),
    ],
)
def test_token_classes_never_overlap(usage, classes):
    read = sample(events=[model_call(output={"usage": usage})])
    assert [read.column(name)[0] for name in ("input_tokens", "cached_input_tokens", "output_tokens")] == classes


def test_promptfoos_prompt_tokens_include_those_read_from_the_providers_cache():
    usage = {"prompt": 100, "completion": 5, "total": 105, "completionDetails": {"cacheReadInputTokens": 40}}
    table = one(promptfoo_row(response={"output": "a", "tokenUsage": usage})).table
    assert table.loc[0, ["input_tokens", "cached_input_tokens", "total_tokens"]].tolist() == [60, 40, 105]


def test_a_cached_row_keeps_only_a_replayed_latency_and_is_never_free():
    cached = {"output": "a", "cached": True, "tokenUsage": {"cached": 15, "total": 15}}
    replayed = one(promptfoo_row(cost=0, latencyMs=2, response=cached | {"latencyMs": 300})).table
    assert replayed.loc[0, ["latency_ms", "latency_source"]].tolist() == [300, "response.latencyMs (replayed)"]
    timed = one(promptfoo_row(cost=0, latencyMs=2, response=cached))
    assert not {"latency_ms", "cost_usd", "input_tokens"} & set(timed.table)
    assert "only_timed_the_cache" in timed.notices


def test_texts_come_on_demand_and_names_never_collide():
    row = promptfoo_row(namedScores={"error": 0.5, "tier": 1}, gradingResult={"reason": "Fine"})
    row["testCase"]["metadata"] = {"tier": "gold", "Case": "upper"}
    wanted = {"score.error": 0.5, "tier": 1, "metadata.tier": "gold", "metadata.Case": "upper", "error": ""}
    wanted |= {"input": "q: x", "output": "yes", "reason": "Fine"}
    assert one(row).table.loc[0, list(wanted)].to_dict() == wanted
    assert not {"input", "output", "reason"} & set(Read({"r.jsonl": lines([row])}).table)


def test_a_difference_from_the_tools_own_summary_is_reported():
    export = promptfoo_export([promptfoo_row()])
    export["results"]["prompts"] = [{"metrics": {"testPassCount": 1, "testFailCount": 0, "testErrorCount": 1}}]
    report = Read({"r.json": export}).report
    assert all(words in report for words in ("1 of 2 for m", "1 against 0 here", "50.00% against 100.00% here"))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"r.json": promptfoo_export([])}, "holds no results"),
        ({"r.jsonl": lines([promptfoo_row(), {"a": 1}])}, "r.jsonl, row 2: this is no row of promptfoo's"),
        ({"r.jsonl": lines([promptfoo_row(success="true")])}, "expected true or false"),
        ({"r.jsonl": lines([promptfoo_row()] * 2)[:-9]}, "line 2"),
        ({"r.csv": "q,[m] p,Status,Score,Named Scores\nx,yes,MAYBE,1.00,\n"}, "expected PASS, FAIL or ERROR"),
        (
            {"r.csv": "q,[m] p,Status,Score,Named Scores,[n] p,Score,Named Scores\nx,a,PASS,1,,b,0,\n"},
            "moved or removed",
        ),
        ({"r.jsonl": "// exported\n" + lines([promptfoo_row()])}, "JSON allows no comments"),
        ({"l.json": inspect_log([])}, "holds no samples"),
        ({"l.json": inspect_log([{"id": 1}])}, "no id or no epoch"),
        (
            {
                "l.json": inspect_log(
                    [inspect_sample(limit={"type": "operator", "reason": "Sample completed: interrupted by operator"})]
                )
            },
            "none is left as a trial",
        ),
        ({"l.eval": zipped({"header.json": inspect_log([])})[:-30]}, "damaged or cut short"),
        (dict(list(lm_eval_run("m", []).items())[:1]), "only lm-eval's summary"),
        (lm_eval_run("m", [lm_eval_sample()] * 2), "stands twice"),
    ],
)
def test_damaged_files_are_refused(files, words):
    assert words in refused(files)


def paths(value, above=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path for key, each in inner for path in [(*above, key), *paths(each, (*above, key))]]


@given(st.data(), st.sampled_from([None, True, -1, 1e308, "", "\ud800\n", [], [None], {}, {"a": [1]}]))
def test_no_odd_value_in_a_tools_file_gives_a_traceback(data, odd):
    name, document = data.draw(
        st.sampled_from(
            [
                ("r.json", with_temperature(0, [promptfoo_row(gradingResult={"componentResults": [dict(CRASH)]})])),
                ("l.json", inspect_log([inspect_sample(messages=[{"role": "assistant"}], events=[model_call()])])),
                ("s.jsonl", lm_eval_sample()),
            ]
        )
    )
    *above, last = data.draw(st.sampled_from(paths(document)))
    holder = document
    for key in above:
        holder = holder[key]
    holder[last] = odd
    try:
        assert len(Read({name: document}, texts=True).table) == 1
    except scorecard.ScorecardError as error:
        assert error.problems


@given(st.permutations(range(6)), st.permutations("ab"))
def test_the_order_of_rows_and_files_changes_no_trial(order, names):
    rows = [promptfoo_row("xy"[n % 2], testIdx=n, latencyMs=100 + n, success=n != 3) for n in range(6)]
    read = Read(
        {f"{names[0]}.json": with_temperature(0, [rows[n] for n in order]), f"{names[1]}.json": with_temperature(1)}
    )
    own = read.table[read.table["candidate"] == "m [temperature=0]"].sort_values(["case", "trial"])
    assert own["latency_ms"].tolist() == [100, 102, 104, 101, 103, 105]
    assert own["task_success"].tolist() == [1, 1, 1, 1, 0, 1]
