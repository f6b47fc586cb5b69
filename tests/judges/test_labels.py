"""Where labels come from, and what is asked or refused about them."""

import math

import numpy as np
import pytest

from scorecard.importing.imported import import_plan
from scorecard.readers.files import File, Uploads
from scorecard.study.labels.drawing import answer_digest, lot
from tests import studies
from tests.judges.tables import USUAL, USUAL_FIGURE, figure, judged, plan
from tests.studies import one_fault, table

JUDGE_ALONE = table(a={"judge": USUAL["judge"], "output": [f"answer {at}" for at in range(100)]})
LABELS = [(f"c{at:04}", label) for at, label in enumerate(USUAL["human"]) if label is not None]
IN_A_FILE = plan(labels="labels.csv")


def files(rows, header="candidate,case,human", trials=JUDGE_ALONE):
    return {"trials.csv": trials, "labels.csv": "\n".join([header, *rows]) + "\n"}


# USUAL again, with its labelled answers on the cases that come first in the draw.
IN_THE_DRAW = sorted((f"c{at:04}" for at in range(100)), key=lot)
AS_DRAWN = "candidate,case,judge,output\n" + "".join(
    f"a,{case},{score},answer {at}\n" for at, (case, score) in enumerate(zip(IN_THE_DRAW, USUAL["judge"], strict=True))
)


def drawn(trials=AS_DRAWN, count=40):
    said = zip(IN_THE_DRAW[:count], USUAL["human"], strict=False)
    rows = [f"a,{case},{answer_digest('', '', f'answer {at}')},{label}" for at, (case, label) in enumerate(said)]
    return files(rows, "candidate,case,answer_sha256,human", trials)


def codes(document, trials):
    return [each["code"] for each in studies.result(document, trials)["notices"] if each["code"] != "judged"]


def test_labels_in_a_file_of_their_own_count_like_a_column_and_are_an_input():
    given = files(f"a,{case},{label}" for case, label in LABELS)
    assert figure(IN_A_FILE, given) == pytest.approx(USUAL_FIGURE)
    assert [each["name"] for each in studies.result(IN_A_FILE, given)["inputs"]][1:] == ["labels.csv", "trials.csv"]
    assert codes(IN_A_FILE, given) == []


def test_a_file_as_someone_typed_it_with_the_titles_and_names_of_the_trials():
    trials = JUDGE_ALONE.replace("case,", "id,").replace("candidate", "model")
    source = {"path": "trials.csv", "columns": {"candidate": "model", "case": "id"}, "rename": {"a": "new"}}
    rows = [f" a ;{case};{('Fail', 'PASS')[label]};" for case, label in LABELS]
    given = files([*rows, "", "a;c0077;;not yet"], "Model;ID;Human;Remark", trials)
    assert figure(IN_A_FILE | {"trials": [source]}, given, "new") == pytest.approx(USUAL_FIGURE)


def test_several_peoples_labels_of_one_answer_give_their_mean_and_a_copy_of_a_file_is_no_person():
    trials = table(a={"judge": [1, 1]})
    given = files(["a,c0000,1", "a,c0001,1"], trials=trials) | {"more.csv": "candidate,case,human\na,c0000,0\n"}
    assert figure(plan(labels=["labels.csv", "more.csv"]), given) == 0.75
    given["copy.csv"] = given["more.csv"]
    assert figure(plan(labels=["labels.csv", "more.csv", "copy.csv"]), given) == 0.75


def test_labels_of_trials_that_the_study_lacks_are_counted_in_a_caveat():
    given = files([*(f"a,{case},{label}" for case, label in LABELS), "b,c0001,1", "a,c9999,0"])
    assert (
        "labels.csv has labels in 2 rows for trials that are not in this study."
        in studies.result(IN_A_FILE, given)["caveats"]
    )


def test_among_repeats_a_label_must_name_its_trial():
    trials = table(a={"judge": [[1, 1]], "trial": [[1, 2]]})
    assert "labels.csv, row 2" in one_fault(IN_A_FILE, files(["a,c0000,0"], trials=trials))
    assert figure(IN_A_FILE, files(["a,c0000,2,0"], "candidate,case,trial,human", trials)) == 0


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (files(["a,1"], "candidate,human"), 'labels.csv: a file of labels needs a column "case"'),
        (files(["a,c0000,1"], "candidate,case,humans"), 'Did you mean "humans"?'),
        (files(["a,c0000,maybe"]), 'labels.csv, row 2, column human: found "maybe"'),
        (files([",c0000,1"]), "labels.csv, row 2, column candidate"),
        (files(["a,c0000,5"]), 'run from 0 to 1, but "human" holds 5'),
        ({"trials.csv": JUDGE_ALONE}, "labels.csv"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(given, said):
    assert said in one_fault(IN_A_FILE, given)


def test_a_drawn_label_is_tied_to_its_answer_and_needs_no_question():
    document = plan(labels="labels.csv", answers=None)
    assert (figure(document, drawn()), codes(document, drawn())) == (pytest.approx(USUAL_FIGURE), [])


def test_labels_after_a_changed_answer_wait_until_that_is_labelled():
    given = drawn(AS_DRAWN.replace("answer 3\n", "another answer\n"))
    assert (math.isnan(figure(IN_A_FILE, given)), codes(IN_A_FILE, given)) == (True, ["labels_waiting"])
    given["labels.csv"] += f"a,{IN_THE_DRAW[3]},{answer_digest('', '', 'another answer')},1\n"
    assert (figure(IN_A_FILE, given), codes(IN_A_FILE, given)) == (pytest.approx(USUAL_FIGURE), [])


@pytest.mark.parametrize(
    "trials",
    [
        AS_DRAWN + "".join(f"a,new {at},0,harder\n" for at in range(100)),
        AS_DRAWN + "".join(f"a,{case},0,worse\n" for case in IN_THE_DRAW),
        AS_DRAWN.replace("\n", ",another question\n").replace("output,another question", "output,input"),
    ],
    ids=["more cases", "more repeats", "other questions with the same ids and answers"],
)
def test_drawn_labels_do_not_stand_for_trials_that_came_later(trials):
    assert (math.isnan(figure(IN_A_FILE, drawn(trials))), codes(IN_A_FILE, drawn(trials))) == (True, ["labels_waiting"])


def test_drawn_labels_are_asked_about_once_the_judge_has_another_scale():
    in_points = AS_DRAWN.replace(",1,answer", ",90,answer")
    assert codes(plan({"scale": {"worst": 0, "best": 100}}, labels="labels.csv"), drawn(in_points)) == ["label_scale"]


def test_a_glob_of_trial_files_passes_over_the_labels():
    assert figure(IN_A_FILE | {"trials": [{"path": "*.csv"}]}, drawn()) == pytest.approx(USUAL_FIGURE)


@pytest.mark.parametrize("keys", [{"cluster": "document"}, {}], ids=["in each cluster", "among repeats"])
def test_labels_on_only_the_judges_failures_are_asked_about(keys):
    columns = {"judge": [[1, 1, 1, 0]] * 50, "human": [[None, None, None, 0]] * 50}
    if keys:
        columns = {key: np.ravel(own).tolist() for key, own in columns.items()} | {"document": np.arange(200) // 4}
    assert codes(plan(answers=None, **keys), table(a=columns)) == ["labels_not_random"]


def scattered(choose, seed=0, **more):
    """200 cases, of which `choose` picks those to label, given the judge's verdicts and a generator."""
    random = np.random.default_rng(seed)
    judge = (random.random(200) < 0.7).astype(int)
    human = [int(own) if is_chosen else None for own, is_chosen in zip(judge, choose(judge, random), strict=True)]
    return table(a={"judge": judge.tolist(), "human": human, **more})


@pytest.mark.parametrize(
    ("choose", "what"),
    [
        (lambda judge, _: judge == 0, "the judge's scores"),
        (lambda judge, random: random.random(200) < np.where(judge, 0.2, 0.8), "the judge's scores"),
        (lambda *_: np.arange(200) < 50, "their place in the order of the cases"),
        (lambda *_: np.arange(200) % 4 == 0, "their slices"),
    ],
)
def test_labels_that_plainly_were_not_drawn_at_random_are_asked_about(choose, what):
    trials, keys = scattered(choose, language=["de", "en"] * 100), {"slices": ["language"]}
    found = studies.result(plan(answers=None, **keys), trials)
    assert (found["eligible"], found["notices"][0]["answer_key"]) == ([], "labels_not_random.quality")
    assert what in found["notices"][0]["message"]
    assert studies.result(plan(**keys), trials)["eligible"]


def test_a_random_draw_is_not_asked_about():
    asked = [
        codes(plan(answers=None), scattered(lambda _, random: random.random(200) < 0.3, seed)) for seed in range(8)
    ]
    assert asked == [[]] * 8


def test_picked_labels_are_left_out_and_drawn_ones_stay():
    header, *rows = AS_DRAWN.splitlines()
    trials = "\n".join([f"{header},human", *(f"{row},{'1' if at >= 86 else ''}" for at, row in enumerate(rows))])
    document = plan(labels="labels.csv", answers={"labels_not_random.quality": "picked"})
    assert figure(document, drawn(trials)) == pytest.approx(USUAL_FIGURE)
    assert codes(document, drawn(trials)) == ["labels_picked"]


@pytest.mark.parametrize(
    ("judge", "human", "best"),
    [([1, 5] * 20, [0, 1] * 20, 5), ([2, 9] * 20, [1, 5] * 20, 10), ([0, 1] * 20, [1, 0] * 20, 1)],
    ids=["verdicts for grades", "five for ten", "the other way round"],
)
def test_labels_on_another_scale_are_asked_about(judge, human, best):
    trials, metric = table(a={"judge": judge, "human": human}), {"scale": {"worst": 0, "best": best}}
    assert (codes(plan(metric), trials), math.isnan(figure(plan(metric), trials))) == (["label_scale"], True)
    assert figure(plan(metric, answers={"label_scale": "same"}), trials) == np.mean(human)


def test_a_plan_may_name_its_labels_before_there_are_any_but_not_mistype_them():
    assert studies.result(plan(), JUDGE_ALONE)["judges"][0]["candidates"]["a"]["labels_needed"] == 30
    assert 'Did you mean "human"?' in one_fault(plan({"checked_by": "humna"}), table(a=USUAL))


@pytest.mark.parametrize(
    ("metric", "changes", "said"),
    [
        ({"aggregate": "p95"}, {}, "labels correct only a mean or a rate"),
        ({"per": "human"}, {}, "labels correct only a mean or a rate"),
        ({"checked_by": "Judge"}, {}, "Name a column of their own"),
        ({"checked_by": None, "min_agreement": 0.8}, {}, "it needs people's labels"),
        ({"min_agreement": 80}, {}, "min_agreement"),
        ({"checked_by": None}, {"labels": "trials.csv"}, "no metric is checked by these labels"),
    ],
)
def test_what_labels_cannot_do_is_refused(metric, changes, said):
    assert any(said in each for each in studies.faults(plan(metric, **changes), table(a=judged(both=1))))


def test_a_canary_cannot_watch_a_figure_that_needs_labels():
    stages = [{"traffic": 5, "min_observations": 100, "min_duration": "1h"}, {"traffic": 100}]
    document = plan({"min": 0.5}, release={"roles": ["owner"], "canary": {"stages": stages}})
    assert "production has no labels" in one_fault(document, table(a=USUAL))


def test_a_name_that_one_source_changes_and_another_keeps_means_the_one_that_kept_it():
    sources = [{"path": "old.csv", "rename": {"a": "earlier"}}, {"path": "trials.csv"}]
    given = files(["a,c0000,1", "earlier,c0000,0"], trials=table(a={"judge": [1]})) | {
        "old.csv": table(a={"judge": [0]})
    }
    assert [figure(IN_A_FILE | {"trials": sources}, given, name) for name in ("a", "earlier")] == [1, 0]


def test_importing_says_that_the_labels_stay_apart():
    given = dict(studies.files(IN_A_FILE, drawn()))
    imported = import_plan(File("study.json", given.pop("study.json")), Uploads(given))
    assert any("labels stay in their own files" in each for each in imported.notes)
