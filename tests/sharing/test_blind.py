"""The copy behind a blind review."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest

import scorecard
from scorecard.loading import load_path, load_uploads
from scorecard.selection.charts.style import colours
from scorecard.selection.outcome import select
from scorecard.selection.records.result import as_record
from scorecard.sharing.blind import blinded
from tests import studies
from tests.results import inspect_log, inspect_sample
from tests.studies import EXAMPLE, REAL_STUDIES, SHARED, TRIAGE, needs_shared, plan, table


def blind(document, trials=studies.TRIALS):
    return blinded(load_uploads(studies.files(document, trials)))


def check_same_result(path):
    copy, names = blinded(loaded := load_path(path))
    named, hidden = (as_record(select(each)).as_json() for each in (loaded, copy))

    def essence(entry):
        figures, gates = list(entry["metrics"].values()), [gate["status"] for gate in entry["gates"]]
        return figures, entry.get("score"), entry.get("pareto"), gates

    assert {names[alias]: essence(entry) for alias, entry in studies.candidates(hidden).items()} == {
        name: essence(entry) for name, entry in studies.candidates(named).items()
    }
    assert not [name for name in names.values() if name in json.dumps(hidden, ensure_ascii=False)]
    assert sorted(each["sha256"] for each in hidden["inputs"]) == sorted(each["sha256"] for each in named["inputs"])
    assert len(hidden["sensitivity"]) == len(named["sensitivity"])
    assert Counter(each["code"] for each in hidden["notices"]) == Counter(
        ["blind", *(each["code"] for each in named["notices"])]
    )


@pytest.mark.parametrize("path", [EXAMPLE, pytest.param(TRIAGE, marks=pytest.mark.slow)], ids=["fixture", "plan"])
def test_only_the_names_change(path):
    check_same_result(path)


@needs_shared
@pytest.mark.parametrize("name", REAL_STUDIES)
@pytest.mark.slow
def test_only_the_names_of_a_real_study_change(name):
    check_same_result(SHARED / "data" / name / "study.yaml")


def test_neither_order_nor_colour_follows_names_ranks_or_the_named_colours():
    first_alias, keeps_colour = Counter(), 0
    study = studies.study(plan(), table(**{name: {"ok": [1], "ms": [100 * at]} for at, name in enumerate("abc", 1)}))
    named_colour = colours(select(study))["a"]
    for slower in range(48):  # in each, a is first by name, by row and by score
        copy, names = blinded(replace(study, values=study.values.assign(ms=study.values["ms"] + slower)))
        first_alias[names["Model A"]] += 1
        alias = next(alias for alias, name in names.items() if name == "a")
        keeps_colour += colours(select(copy))[alias] == named_colour
    # By chance 16 each, with a standard deviation of 3.3.
    assert all(6 < times < 26 for times in (*(first_alias[name] for name in "abc"), keeps_colour))


def test_new_weights_and_another_order_of_rows_keep_the_aliases():
    document, trials = studies.crowd(size=30)
    header, *rows = trials.splitlines()
    changed = blind(document | {"version": "v2", "weights": {"ok": 1}}, "\n".join([header, *reversed(rows)]))
    assert changed.names == blind(document, trials).names
    assert list(changed.names)[::29] == ["Entry 01", "Entry 30"]


def test_no_alias_looks_like_a_real_name():
    trials = studies.TRIALS.replace("\na,", "\nmodel-a,").replace("\nb,", "\nmodel-b,")
    assert list(blind(plan(), trials).names) == ["Entry A", "Entry B"]


def test_a_name_is_hidden_wherever_it_stands_and_other_words_stay():
    copy, _ = blind(*studies.telling())
    everything = "".join(
        [
            json.dumps(as_record(select(copy)).as_json()),
            copy.file.data.decode(),
            copy.beside.read("trials.csv").data.decode(),
        ]
    )
    assert not re.search(studies.TELLING, everything)
    assert copy.task == "Blind review"
    assert list(copy.rules.scenarios) == ["baseline", "product", "scenario-1"]
    assert copy.notices[0].message == "[note-1, which this copy hides]"


def among(names, **changes):
    trials = table(**{name: {"ok": [1], "ms": [100]} for name in names})
    return blind(plan(**changes), trials).study


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (["small", "large"], "Is Small enough, or do we need large?"),
        (["7", "13"], "Size 7 or 13"),
        (["gpt-oss", "qwen3"], "Should we switch to Anthropic?"),
        (["acme-mini", "acme-pro"], "Can mini replace pro in product search?"),
        (["通义千问", "Kimi"], "客服 千问够用吗 还是用Kimi"),
        (["o3", "other"], "用o3代替吗"),
        (["GLM-4", "other"], "ＧＬＭを選ぶ"),
    ],
)
def test_a_text_that_may_name_a_candidate_or_a_maker_is_hidden(names, text):
    study = among(names, task=text, version=text, scenarios={text: {"ok": 1}, "质量优先": {"ok": 1}})
    assert (study.task, study.version) == ("Blind review", "[hidden]")
    assert list(study.rules.scenarios) == ["baseline", "scenario-1", "质量优先"]


def test_a_task_of_plain_words_stays_unless_the_presenter_gives_a_title():
    loaded = studies.study(plan(task="Support ticket triage (fictional example)"))
    assert blinded(loaded).study.task == "Support ticket triage (fictional example)"
    assert blinded(loaded, " Round two\x00 ").study.task == "Round two\\x00"


@pytest.mark.parametrize(
    ("case", "shown"), [("T113", "T113"), ("refund-7", "refund-7"), ("acme-7", "case-1"), ("o3", "case-1")]
)
def test_cases_keep_ids_that_name_nobody(case, shown):
    copy, _ = blind(plan(), f"candidate,case,ok,ms\nx,{case},1,5\n")
    assert copy.trials["case"].tolist() == [shown]


def test_a_notice_keeps_its_figures_and_says_whose_they_are():
    logs = {
        f"{name}.json": json.dumps(inspect_log([inspect_sample("x", grade), inspect_sample("y")], model=name))
        for name, grade in (("zephyr", "P"), ("quokka", "C"))
    }
    metrics = {"task_success": {"better": "higher"}}
    source = {"path": list(logs), "rename": {"zephyr": "ours"}}
    copy, names = blind(plan(metrics=metrics, weights={"task_success": 1}, trials=[source]), logs)
    alias = next(alias for alias, name in names.items() if name == "ours")
    said = f"Partial credit is no success, in 1 trial ({alias}). It stays in the score's own column."
    assert said in as_record(select(copy)).as_json()["caveats"]


def test_a_metric_keeps_a_word_that_many_models_have_in_their_names():
    titles = ["instruction_following", "chat_quality", "code_tests", "reasoning", "gptscore"]
    metrics = {title: {"column": "ok", "better": "higher"} for title in titles}
    names = ["llama-instruct", "deepseek-chat", "gpt-code-mini", "phi-reasoning"]
    assert list(among(names, metrics=metrics, weights={"reasoning": 1}).rules.metrics) == [*titles[:-1], "metric-1"]


@pytest.mark.slow
def test_the_advice_and_the_confidence_are_those_of_the_named_study():
    copy, names = blinded(loaded := studies.loaded(TRIAGE))
    named, hidden = (scorecard.analyze(each).to_dict() for each in (loaded, copy))
    text = json.dumps([hidden, as_record(select(copy)).as_json()["switching"]])
    for alias, name in names.items():
        text = text.replace(alias, name)
    hidden, advice = json.loads(text)

    def in_any_order(value):
        if isinstance(value, dict):
            return {
                key: in_any_order(each)
                for key, each in value.items()
                if key not in ("inputs", "rules_sha256", "caveats")
            }
        return sorted(map(in_any_order, value), key=repr) if isinstance(value, list) else value

    assert in_any_order(advice) == in_any_order(as_record(select(loaded)).as_json()["switching"])
    assert in_any_order(hidden["scenarios"]) == in_any_order(named["scenarios"])
