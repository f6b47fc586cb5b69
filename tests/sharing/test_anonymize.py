"""Zipped studies, and anonymized copies."""

import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import scorecard
from scorecard.loading import load_path, load_uploads
from scorecard.plan.checklist import CheckVerdict, Freeze, FreezeStep, from_verdicts
from scorecard.sharing.aliases import read_key
from scorecard.sharing.anonymize import anonymize, restore
from scorecard.study.study_zip import zip_of_study
from tests import markers, studies
from tests.asking import noted
from tests.governance.conftest import project  # noqa: F401
from tests.results import as_bytes, inspect_log, inspect_sample, lm_eval_run, lm_eval_sample, zipped
from tests.studies import REAL_STUDIES, ROOT, SHARED, TRIALS, candidates, evidence, needs_shared, plan, write

SAMPLES = ROOT / "tests" / "samples"


def record(study):
    return scorecard.evaluate(study).to_dict()


def uploaded(data):
    return load_uploads([("study.zip", data)])


@pytest.mark.parametrize("path", ["trials.csv", "runs/*.csv", "../data/**/t.csv", "{folder}/data/deep/t.csv"])
def test_a_zip_gives_the_very_same_result_wherever_the_files_were(tmp_path, path):
    tables = dict.fromkeys(["trials.csv", "runs/1.csv", "../data/deep/t.csv"], TRIALS)
    (tmp_path / "own").mkdir()
    loaded = load_path(
        write(tmp_path / "own", plan(trials=[{"path": path.format(folder=tmp_path.as_posix())}]), tables)
    )
    (tmp_path / "study.zip").write_bytes(data := zip_of_study(loaded))
    assert record(scorecard.load(tmp_path / "study.zip")) == record(uploaded(data)) == record(loaded)
    assert zip_of_study(uploaded(data)) == data
    assert len(zipfile.ZipFile(io.BytesIO(data)).namelist()) == 2


def test_a_zip_holds_the_results_file_that_lm_evals_samples_need(tmp_path):
    files = {f"m/{name}": as_bytes(data) for name, data in lm_eval_run("real-name", [lm_eval_sample()]).items()}
    document = plan(metrics={"acc": {"better": "higher"}}, weights={"acc": 1}, trials=[{"path": "*/samples_*"}])
    assert list(candidates(record(uploaded(zip_of_study(load_path(write(tmp_path, document, files))))))) == [
        "real-name"
    ]


def test_a_zipped_folder_as_a_file_manager_makes_it():
    members = {"My study/study.json": plan(), "My study/trials.csv": TRIALS, "__MACOSX/My study/._study.json": b"\0"}
    assert list(candidates(record(load_uploads([("a.zip", zipped(members))])))) == ["a", "b"]


def test_a_zipped_plan_never_reads_the_disk(tmp_path):
    (tmp_path / "own.csv").write_text(TRIALS)
    for path in ("own.csv", "../own.csv", str(tmp_path / "own.csv"), "**/own.csv"):
        for more in ({}, {"deep/other.csv": TRIALS}):
            (tmp_path / "s.zip").write_bytes(zipped({"study.json": plan(trials=[{"path": path}]), **more}))
            with pytest.raises(scorecard.ScorecardError, match="no file in the archive matches"):
                scorecard.load(tmp_path / "s.zip")


def test_a_file_that_changed_since_is_not_packed(tmp_path):
    loaded = load_path(write(tmp_path, plan()))
    (tmp_path / "trials.csv").write_text(TRIALS + "\n")
    with pytest.raises(scorecard.ScorecardError, match="has changed"):
        zip_of_study(loaded)


def decided(result, names=None):
    """Every figure and verdict, by candidate."""

    def real(name):
        return (names or {}).get(name, name)

    entries = {
        real(name): (
            list(entry["metrics"].values()),
            [gate["status"] for gate in entry["gates"]],
            [entry.get(key) for key in ("score", "pareto", "errored_trials", "left_out_trials")],
            sorted(map(real, entry.get("dominated_by", []))),
        )
        for name, entry in candidates(result).items()
    }
    return entries, [
        {real(each["id"]): each["score"] for each in scenario["ranking"]} for scenario in result["sensitivity"]
    ]


def with_its_questions_carried(result):
    """A copy asks about the files too, but cannot take the answer."""
    text = json.dumps(result)
    for question in (each["message"] for each in result["notices"] if each["severity"] == "question"):
        carried = question.partition("In the plan, write")[0] + "It can be answered only in the original study."
        text = text.replace(json.dumps(question)[1:-1], json.dumps(carried)[1:-1])
    return json.loads(text)


def check_round_trip(loaded):
    """Gives all the bytes of the copy."""
    copy, key, *_ = anonymize(loaded)
    shared = uploaded(copy.as_zip())
    original = record(loaded)
    assert decided(record(shared), key.names["candidate"]) == decided(original)
    back = record(uploaded(restore(shared, read_key("key", key.as_bytes()), "key").as_zip()))
    original = with_its_questions_carried(original)
    for key_of_result in ("eligible", "ineligible", "sensitivity", "task", "fixture_version", "rules_sha256"):
        assert back[key_of_result] == original[key_of_result]
    return b"\n".join([copy.name.encode(), copy.document, *map(str.encode, copy.files), *copy.files.values()]).lower()


@pytest.mark.parametrize(
    "path",
    [
        studies.EXAMPLE,
        pytest.param(studies.TRIAGE, marks=pytest.mark.slow),
        SAMPLES / "format-1.json",
        SAMPLES / "format-2" / "plan.yaml",
    ],
    ids=lambda path: path.name,
)
def test_no_figure_changes_and_no_id_survives(path):
    loaded = load_path(path)
    everything = check_round_trip(loaded)
    ids = [name for kind in ("candidate", "case") for name in loaded.trials[kind].unique() if len(name) > 3]
    assert [name for name in [*ids, loaded.task] if name.lower().encode() in everything] == []


@needs_shared
@pytest.mark.parametrize("name", REAL_STUDIES)
@pytest.mark.slow
def test_the_real_studies(name):
    loaded = load_path(SHARED / "data" / name / "study.yaml")
    everything = check_round_trip(loaded)
    assert [name for name in loaded.facts if name.lower().encode() in everything] == []


def test_an_incumbent_slices_and_must_pass_cases_survive_without_their_names():
    rows = [
        f"{name},ticket-{case},{ok},0.5,{customer},{language},{'wibbly' * (case == 1)}"
        for name, grades in (("zorblax", "110"), ("quuxel", "011"))
        for case, ok, customer, language in zip(
            (1, 2, 3), grades, ("Frobnic", "Frobnic", "Snarfle"), ("de", "en", "en"), strict=True
        )
    ]
    metrics = {
        "zorblax_ok": {"column": "ok", "better": "higher", "worst_slice": 0},
        "zorblax_cost": {"column": "spent", "better": "lower"},
        "each": {"column": "spent", "per": "ok", "better": "lower"},
    }
    document = plan(
        metrics=metrics,
        weights={"zorblax_ok": 1},
        incumbent="zorblax",
        monthly_requests=10,
        scenarios={"frobnic-first": {"zorblax_ok": 1}},
        slices=["customer", "language"],
        requirements={"must_pass": {"where": {"risk": "wibbly"}}, "max_worse_cases": 1},
    )
    loaded = load_uploads(studies.files(document, "candidate,case,ok,spent,customer,language,risk\n" + "\n".join(rows)))
    copy, key, *_ = made = anonymize(loaded)
    everything = (copy.document + b"".join(copy.files.values())).decode().lower()
    assert [
        word for word in ("zorblax", "quuxel", "ticket", "frobnic", "snarfle", "wibbly") if word in everything
    ] == []
    assert {"de", "en", "customer"} <= set(made.kept)
    shared, original = uploaded(copy.as_zip()), record(loaded)
    assert decided(record(shared), key.names["candidate"]) == decided(original)
    assert list(record(shared)["monthly"]["costs"].values()) == [5, 5]
    back = record(uploaded(restore(shared, key, "key").as_zip()))
    assert all(back[part] == original[part] for part in ("eligible", "ineligible", "switching", "slices", "monthly"))


def test_no_name_survives_anywhere():
    secrets = "zorblax quuxel wibbly frobnic snarfle plughy xyzzyq grault garply waldoo thudly corgee blorpt fnordy"
    samples = [
        inspect_sample(
            "wibbly-1", input="frobnic", metadata={"team": "snarfle"}, scores={"zorblax_judge": {"value": 1}}
        ),
        inspect_sample("wibbly-2", events=[], scores={}, error={"message": "plughy is down"}),
        inspect_sample("wibbly-3", scores={"zorblax_judge": {"value": 1}}),
    ]
    facts = {
        "deployment": "xyzzyq-cloud",
        "capabilities": ["quuxel-mode", "vision"],
        "prices": {"request": 0.5},
        "evidence": evidence(owner="Grault team", uri="https://garply.example/1"),
    }
    blocked = {"status": "blocked", "owner": "x", "checked_on": "2026-11-01", "missing_items": ["waldoo"]}
    document = plan(
        version="thudly",
        task="corgee",
        notes=["blorpt"],
        requirements={
            "deployments": ["xyzzyq-cloud", "self-hosted"],
            "capabilities": ["quuxel-mode"],
            "evidence": True,
        },
        metrics={
            "beatsZorblax": {"column": "zorblax_judge", "better": "higher", "min": 0.1, "proves": "quuxel-mode"},
            "tone": {"column": "cost_usd", "better": "lower", "pareto": False},
        },
        weights={"beatsZorblax": 1},
        scenarios={"as Grault likes": {"beatsZorblax": 1}},
        candidates={"zorblax-9": facts, "Quuxel": {"evidence": blocked}},
        trials=[{"path": "*.log", "rename": {"n": "Quuxel"}, "exclude": {"wibbly-3": "fnordy"}}],
    )
    logs = {f"snarfle-{model}.log": as_bytes(inspect_log(samples, model=model)) for model in ("zorblax-9", "n")}
    loaded = load_uploads(studies.files("# blorpt\n" + json.dumps(document), logs))
    everything = check_round_trip(loaded)
    assert [word for word in secrets.split() if word.encode() in everything] == []
    assert "tone" in anonymize(loaded).kept


def under_the_name(label, **changes):
    """The copy of a study with a metric, a scenario and a slice of that name."""
    document = plan(
        metrics={label: {"column": "ok", "better": "higher"}},
        weights={label: 1},
        scenarios={label: {label: 1}},
        slices=["group"],
    )
    table = f"candidate,case,ok,group\nsmall,x,1,{label}\nacme,x,0,{label}\n"
    return anonymize(load_uploads(studies.files(document, table)), **changes)


def names_of(made):
    study = made.copy.load()
    return [*study.rules.metrics, *list(study.rules.scenarios)[1:], *study.case_labels["group"]]


@pytest.mark.parametrize(
    "label",
    [
        *("switch-to-anthropic", "acme_bank_refund_ok", "Priya", "Max", "o3_judge", "ClaudePoints", "prefer 4.1"),
        *("prefer-small", "cost 405", "quality 🦙", "质量千问", "\uff27\uff2c\uff2d", "hp", "order 20260417"),
    ],
)
def test_a_name_gets_an_alias_unless_it_is_known_to_be_harmless(label):
    assert names_of(under_the_name(label)) == ["metric-1", "scenario-1", "slice-1"]


@pytest.mark.parametrize(
    "label", ["success", "p95_latency", "Max cost (USD)", "qualityFirst", "pass^3", "finance", "pt-BR", "质量优先"]
)
def test_a_name_of_plain_words_stays(label):
    assert names_of(under_the_name(label)) == [label] * 3


def test_the_user_may_keep_other_names_under_the_same_key():
    plain, chosen = under_the_name("Priya"), under_the_name("Priya", keep=["Priya", "acme"])
    assert names_of(chosen) == ["Priya"] * 3
    assert "acme" in chosen.copy.load().facts
    assert chosen.key == plain.key
    assert list(restore(chosen.copy.load(), plain.key, "key").load().facts) == ["acme", "small"]


@pytest.mark.parametrize(("name", "said"), [("Pryia", 'Did you mean "Priya"'), ("x", "is a case, and those always")])
def test_a_name_that_cannot_be_kept_is_refused(name, said):
    with pytest.raises(scorecard.ScorecardError, match=said):
        under_the_name("Priya", keep=[name])


def test_the_list_of_texts_has_all_that_a_user_wrote_and_the_copy_holds():
    loaded = load_uploads(studies.files(*markers.in_every_text()))
    made = anonymize(loaded, keep=anonymize(loaded).may_be_kept)
    rest = b"".join([made.copy.document, *made.copy.files.values()]).decode()
    assert markers.MARK in rest
    for name in sorted((each.in_the_copy for each in made.texts), key=len, reverse=True):
        rest = rest.replace(name, "")
    assert markers.marks_in(rest) == []


def signed_off_copy():
    """In the original, a has passed a check and b has failed it, and the plan is the frozen one."""
    check = {"id": "licence", "owner": "legal", "kind": "manual", "ask": "May we?", "each_candidate": True}
    loaded = load_uploads(studies.files(plan(checks=[check])))
    verdicts = {
        ("licence", "a"): CheckVerdict("pass", "ok", "Yes."),
        ("licence", "b"): CheckVerdict("fail", "no", "No."),
    }
    step = FreezeStep(1, "2026-12-01T10:00:00Z", "someone", "v1", "first", "", [], False, False)
    found = replace(from_verdicts(loaded.rules.protocol, "ab", verdicts), freeze=Freeze("frozen", [step]))
    return anonymize(replace(loaded, on_record=found)).copy


def test_the_states_in_a_copy_lapse_with_what_they_were_about():
    def states(copy):
        found = record(copy.load())["checklist"]
        return sorted(each["status"] for each in found["checks"]), found["freeze"] and found["freeze"]["state"]

    copy = signed_off_copy()
    assert states(copy) == (["fail", "pass"], "frozen")
    other_limit = copy._replace(document=copy.document.replace(b"max: 1000", b"max: 900"))
    assert states(other_limit) == (["fail", "pass"], "changed")
    other_trials = copy._replace(files={"trials.csv": copy.files["trials.csv"].replace(b",400", b",40")})
    assert states(other_trials) == (["unverified", "unverified"], None)


def test_a_ledger_takes_no_state_from_a_copy(project):  # noqa: F811
    copy = signed_off_copy()
    project.write({"plan.yaml": copy.document, **copy.files})
    assert project.run("freeze", "plan.yaml")[0] == 0
    assert project.json("evaluate", "plan.yaml")["eligible"] == []


def test_the_command_lists_the_names_and_keeps_those_that_it_is_told_to(project):  # noqa: F811
    project.plan(scenarios={"Priya": {"ok": 1}})
    command = ("anonymize", "plan.json", "-o", "copy.zip", "--key", "key.json")
    stay, aliased = project.run(*command)[2].splitlines()[1:]
    assert (stay, '"Priya"' in aliased) == ('These stay as written: "ms" and "ok".', True)
    assert project.run(*command, "--keep", "Priya")[0] == 0
    assert list(scorecard.load("copy.zip").rules.scenarios) == ["baseline", "Priya"]


def test_whoever_anonymizes_a_frozen_fixture_is_told_what_it_cannot_carry(project):  # noqa: F811
    command = ("anonymize", studies.EXAMPLE, "-o", "copy.json", "--key", "key.json")
    assert "no place for" not in project.run(*command)[2]
    project.run("freeze", studies.EXAMPLE)
    assert "This copy has no place for notices or the state of a freeze" in project.run(*command)[2]


def test_a_caveat_that_names_nobody_stays():
    source = {"path": "trials.csv", "columns": {"error": "e"}}
    source["values"] = {"task_success": {"column": "e", "map": {"": 1}, "otherwise": 0}}
    document = plan(metrics={"task_success": {"better": "higher"}}, weights={"task_success": 1}, trials=[source])
    copy = anonymize(load_uploads(studies.files(document, "candidate,case,e\na,x,\n"))).copy
    assert record(uploaded(copy.as_zip()))["notices"][0]["code"] == "success_is_no_error"


def test_aliases_follow_neither_names_nor_rows_and_are_nobodys_real_name():
    names = [f"candidate-{number:02d}" for number in range(1, 21)]
    loaded = load_uploads(
        studies.files(plan(), "candidate,case,ok,ms\n" + "".join(f"{name},x,1,5\n" for name in names))
    )
    copy, key, *_ = anonymize(loaded)
    behind = [name for _, name in sorted(key.names["candidate"].items())]
    assert sorted(behind) == names
    assert behind not in (names, names[::-1])
    assert not key.names["candidate"].keys() & set(names)
    rows = copy.files["trials.csv"].decode().splitlines()[1:]
    assert rows == sorted(rows)
    assert anonymize(loaded).copy.as_zip() == copy.as_zip()


VALUE = st.one_of(st.just(""), st.floats(0, 1e6).map(repr), st.just("1.234"))


@studies.examples(25)
@example([("a", "x", "0.0", "")])
@example([("a", "x", value, "") for value in ("", "1.234", "", "", "1.234")])
@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), VALUE, st.sampled_from(["", "", "=down"])), max_size=8
    )
)
def test_any_trials_keep_their_figures(rows):
    metrics = {"ms": {"better": "lower", "max": 1000, "missing": "skip"}, "errored": {"better": "lower"}}
    document = plan(
        metrics=metrics,
        weights={"ms": 1},
        coverage="common-cases",
        trials=[{"path": "trials.csv", "columns": {"error": "why"}}],
    )
    table = "candidate,case,ms,why\na,x,1,\nb,x,2,\n" + "".join(",".join(row) + "\n" for row in rows)
    assert b"down" not in check_round_trip(load_uploads(studies.files(document, table)))


def test_errors_and_trial_ids_that_only_some_files_have():
    metrics = {"ok": {"better": "higher"}, "errored": {"better": "lower", "max": 0.6}}
    sources = [{"path": "1.csv", "columns": {"error": "why"}}, {"path": "2.csv"}]
    tables = {
        "1.csv": "candidate,case,trial,ok,why\na,x,1,0,down\nb,x,row-1,1,\nb,x,1,1,\n",
        "2.csv": "candidate,case,ok\nb,x,1\n",
    }
    document = plan(metrics=metrics, weights={"ok": 1}, coverage="common-cases", trials=sources)
    assert b"(not recorded)" in check_round_trip(load_uploads(studies.files(document, tables)))


def test_restoring_keeps_what_a_reviewer_added():
    copy, key, *_ = anonymize(load_uploads(studies.files(plan())))
    edited = copy.document + b"    exclude: {case-2: Broken}\n"
    back = restore(load_uploads([(copy.name, edited), *copy.files.items()]), key, "key")
    assert noted(record(uploaded(back.as_zip())), "cases_excluded", "count", "text") == [4, "Broken"]


def test_a_key_restores_only_its_own_study():
    one, other = (anonymize(load_uploads(studies.files(plan(task=task)))) for task in "12")
    with pytest.raises(scorecard.ScorecardError, match="this key is for the study"):
        restore(uploaded(one.copy.as_zip()), other.key, "key")
    with pytest.raises(scorecard.ScorecardError, match="not a key"):
        read_key("key", b'{"names": {}}')


def test_the_stored_sample_of_a_copy_with_notices_and_states_opens():
    """It is a copy of cases-by-input, with the states from that ledger."""
    stored = load_path(SAMPLES / "copy-with-states" / "anonymized.zip")
    key = read_key("key", (SAMPLES / "copy-with-states" / "key.json").read_bytes())
    back = record(restore(stored, key, "key").load())
    for found in (record(stored), back):
        assert sorted(each["score"] for each in found["eligible"]) == [0.8, 1]
        assert (found["checklist"]["freeze"]["state"], found["checklist"]["pass_rate"]) == ("frozen", 1)
    assert noted(back, "cases_excluded", "count", "text") == [3, "It is no customer's."]


def test_the_stored_samples_of_a_zip_and_a_key_open():
    """Worked by hand from runs.csv and the prices in the zip."""
    stored = load_path(SAMPLES / "mapped-study.zip")
    restored = restore(
        load_path(SAMPLES / "anonymized.zip"), read_key("key", (SAMPLES / "anonymized-key.json").read_bytes()), "key"
    )
    for study in (stored, uploaded(restored.as_zip())):
        figures = scorecard.evaluate(study).metrics[["ok", "latency_ms", "cost_usd"]]
        assert figures.T.to_dict("list") == {"runs / v1": [0.5, 200, 0.0035], "short": [1, 900, 0.01]}


def test_a_unit_that_is_only_a_label_raises_no_question_in_the_copy():
    spent = {"column": "cost_usd", "better": "lower", "unit": "Acme credits/call", "max": 3}
    document = plan(metrics={"spent": spent}, weights={"spent": 1})
    made = anonymize(load_uploads(studies.files(document, "candidate,case,cost_usd\na,x,2\n")))
    back = restore(made.copy.load(), made.key, "key.json")
    for copy in (made.copy, back):
        assert [each["metrics"]["spent"] for each in record(copy.load())["eligible"]] == [2]
    assert (b"Acme" in made.copy.document, b"Acme credits/call" in back.document) == (False, True)


@pytest.mark.parametrize("name", ["lowest-cost", "procurement", "llm-rubric", "placeholder"])
def test_an_everyday_name_stays(name):
    assert name in anonymize(load_uploads(studies.files(plan(scenarios={name: {"ok": 1}}), TRIALS))).kept
