"""Zipped studies, and anonymized copies."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.building.aliases import read_key
from scorecard.building.anonymize import anonymize, restore
from scorecard.sources.load import open_path, open_uploads
from scorecard.sources.study_zip import zip_of_study
from tests import studies
from tests.results import as_bytes, inspect_log, inspect_sample, lm_eval_run, lm_eval_sample, zipped
from tests.studies import (
    REAL_STUDIES,
    ROOT,
    SHARED,
    TRIALS,
    candidates,
    evidence,
    load_uploads,
    needs_shared,
    plan,
    write,
)

SAMPLES = ROOT / "tests" / "samples"


def record(study):
    return scorecard.evaluate(study).to_dict()


def uploaded(data):
    return open_uploads([("study.zip", data)])


@pytest.mark.parametrize("path", ["trials.csv", "runs/*.csv", "../data/**/t.csv", "{folder}/data/deep/t.csv"])
def test_a_zip_gives_the_very_same_result_wherever_the_files_were(tmp_path, path):
    tables = dict.fromkeys(["trials.csv", "runs/1.csv", "../data/deep/t.csv"], TRIALS)
    (tmp_path / "own").mkdir()
    opened = open_path(
        write(tmp_path / "own", plan(trials=[{"path": path.format(folder=tmp_path.as_posix())}]), tables)
    )
    (tmp_path / "study.zip").write_bytes(data := zip_of_study(opened))
    assert record(scorecard.load(tmp_path / "study.zip")) == record(uploaded(data).study) == record(opened.study)
    assert zip_of_study(uploaded(data)) == data
    assert len(zipfile.ZipFile(io.BytesIO(data)).namelist()) == 2


def test_a_zip_holds_the_results_file_that_lm_evals_samples_need(tmp_path):
    files = {f"m/{name}": as_bytes(data) for name, data in lm_eval_run("real-name", [lm_eval_sample()]).items()}
    document = plan(metrics={"acc": {"better": "higher"}}, weights={"acc": 1}, trials=[{"path": "*/samples_*"}])
    assert list(candidates(record(uploaded(zip_of_study(open_path(write(tmp_path, document, files)))).study))) == [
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
    opened = open_path(write(tmp_path, plan()))
    (tmp_path / "trials.csv").write_text(TRIALS + "\n")
    with pytest.raises(scorecard.ScorecardError, match="has changed"):
        zip_of_study(opened)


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


def check_round_trip(opened):
    """Gives all the bytes of the copy."""
    copy, key, _ = anonymize(opened)
    shared = uploaded(copy.as_zip())
    original = record(opened.study)
    assert decided(record(shared.study), key.names["candidate"]) == decided(original)
    back = record(uploaded(restore(shared, read_key("key", key.as_bytes()), "key").as_zip()).study)
    for key_of_result in ("eligible", "ineligible", "sensitivity", "task", "fixture_version", "rules_sha256"):
        assert back[key_of_result] == original[key_of_result]
    return b"\n".join([copy.name.encode(), copy.document, *map(str.encode, copy.files), *copy.files.values()]).lower()


@pytest.mark.parametrize(
    "path",
    [studies.EXAMPLE, studies.TRIAGE, SAMPLES / "format-1.json", SAMPLES / "format-2" / "plan.yaml"],
    ids=lambda path: path.name,
)
def test_no_figure_changes_and_no_id_survives(path):
    opened = open_path(path)
    everything = check_round_trip(opened)
    ids = [name for kind in ("candidate", "case") for name in opened.study.trials[kind].unique() if len(name) > 3]
    assert [name for name in [*ids, opened.study.task] if name.lower().encode() in everything] == []


@needs_shared
@pytest.mark.parametrize("name", REAL_STUDIES)
def test_the_real_studies(name):
    opened = open_path(SHARED / "data" / name / "study.yaml")
    everything = check_round_trip(opened)
    assert [name for name in opened.study.facts if name.lower().encode() in everything] == []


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
    opened = open_uploads(studies.files(document, "candidate,case,ok,spent,customer,language,risk\n" + "\n".join(rows)))
    copy, key, kept = anonymize(opened)
    everything = (copy.document + b"".join(copy.files.values())).decode().lower()
    assert [
        word for word in ("zorblax", "quuxel", "ticket", "frobnic", "snarfle", "wibbly") if word in everything
    ] == []
    assert {"de", "en", "customer"} <= set(kept)
    shared, original = uploaded(copy.as_zip()), record(opened.study)
    assert decided(record(shared.study), key.names["candidate"]) == decided(original)
    assert list(record(shared.study)["monthly"]["costs"].values()) == [5, 5]
    back = record(uploaded(restore(shared, key, "key").as_zip()).study)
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
    opened = open_uploads(studies.files("# blorpt\n" + json.dumps(document), logs))
    everything = check_round_trip(opened)
    assert [word for word in secrets.split() if word.encode() in everything] == []
    assert "tone" in anonymize(opened).kept
    assert (
        "caveats on how its trials were read" in record(uploaded(anonymize(opened).copy.as_zip()).study)["caveats"][0]
    )


@pytest.mark.parametrize(
    "label",
    ["o3_judge", "prefer-o3", "ClaudePoints", "beats_opus", "Acme-priority", "globex", "bedrock-only", "beats_mistral"],
)
def test_a_label_with_part_of_any_name_is_replaced(label):
    source = {"path": "globex-runs.csv", "rename": {"claude-opus": "incumbent"}, "where": {"case": ["x", "y"]}}
    scenarios, facts = {label: {"ok": 1}, "thrift": {"ms": 1}}, {"incumbent": {"deployment": "aws-bedrock"}}
    document = plan(task="tickets of (Acme)", scenarios=scenarios, candidates=facts, trials=[source])
    table = TRIALS.replace("\na,", "\nopenai/o3,").replace("\nb,", "\nclaude-opus,") + "mistral,z,1,5\n"
    copy = anonymize(open_uploads(studies.files(document, {"globex-runs.csv": table}))).copy
    assert (label.encode() in copy.document, b"thrift" in copy.document) == (False, True)


def test_a_caveat_that_names_nobody_stays():
    source = {"path": "trials.csv", "columns": {"error": "e"}}
    source["values"] = {"task_success": {"column": "e", "map": {"": 1}, "otherwise": 0}}
    document = plan(metrics={"task_success": {"better": "higher"}}, weights={"task_success": 1}, trials=[source])
    copy = anonymize(open_uploads(studies.files(document, "candidate,case,e\na,x,\n"))).copy
    assert "only means that there was no error" in record(uploaded(copy.as_zip()).study)["caveats"][0]


def test_aliases_follow_neither_names_nor_rows_and_are_nobodys_real_name():
    names = [f"candidate-{number:02d}" for number in range(1, 21)]
    opened = open_uploads(
        studies.files(plan(), "candidate,case,ok,ms\n" + "".join(f"{name},x,1,5\n" for name in names))
    )
    copy, key, _ = anonymize(opened)
    behind = [name for _, name in sorted(key.names["candidate"].items())]
    assert sorted(behind) == names
    assert behind not in (names, names[::-1])
    assert not key.names["candidate"].keys() & set(names)
    rows = copy.files["trials.csv"].decode().splitlines()[1:]
    assert rows == sorted(rows)
    assert anonymize(opened).copy.as_zip() == copy.as_zip()


VALUE = st.one_of(st.just(""), st.floats(0, 1e6).map(repr), st.just("1.234"))


@studies.examples(25)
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
    assert b"down" not in check_round_trip(open_uploads(studies.files(document, table)))


def test_errors_and_trial_ids_that_only_some_files_have():
    metrics = {"ok": {"better": "higher"}, "errored": {"better": "lower", "max": 0.6}}
    sources = [{"path": "1.csv", "columns": {"error": "why"}}, {"path": "2.csv"}]
    tables = {
        "1.csv": "candidate,case,trial,ok,why\na,x,1,0,down\nb,x,row-1,1,\nb,x,1,1,\n",
        "2.csv": "candidate,case,ok\nb,x,1\n",
    }
    document = plan(metrics=metrics, weights={"ok": 1}, coverage="common-cases", trials=sources)
    assert b"(not recorded)" in check_round_trip(open_uploads(studies.files(document, tables)))


def test_restoring_keeps_what_a_reviewer_added():
    copy, key, _ = anonymize(open_uploads(studies.files(plan())))
    edited = copy.document + b"    exclude: {case-2: Broken}\n"
    back = restore(open_uploads([(copy.name, edited), *copy.files.items()]), key, "key")
    assert "(4 trials): Broken" in record(uploaded(back.as_zip()).study)["caveats"][0]


def test_a_key_restores_only_its_own_study():
    one, other = (anonymize(open_uploads(studies.files(plan(task=task)))) for task in "12")
    with pytest.raises(scorecard.ScorecardError, match="this key is for the study"):
        restore(uploaded(one.copy.as_zip()), other.key, "key")
    with pytest.raises(scorecard.ScorecardError, match="not a key"):
        read_key("key", b'{"names": {}}')


def test_the_stored_samples_of_a_zip_and_a_key_open():
    """Worked by hand from runs.csv and the prices in the zip."""
    stored = open_path(SAMPLES / "mapped-study.zip")
    restored = restore(
        open_path(SAMPLES / "anonymized.zip"), read_key("key", (SAMPLES / "anonymized-key.json").read_bytes()), "key"
    )
    for study in (stored.study, uploaded(restored.as_zip()).study):
        figures = scorecard.evaluate(study).metrics[["ok", "latency_ms", "cost_usd"]]
        assert figures.T.to_dict("list") == {"runs / v1": [0.5, 200, 0.0035], "short": [1, 900, 0.01]}
