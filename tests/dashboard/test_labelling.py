"""Labelling answers: what is drawn, what is kept, what a link shows, and when the page stops asking."""

import re

import pandas as pd
import pytest

import scorecard
from scorecard.base.errors import ScorecardError
from scorecard.confidence.more_labels import advice_on_labels
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.selection.outcome import select
from scorecard.study.parsing import written_form
from scorecard.study.study_zip import zip_of_study
from scorecard.workspace.labelling.draw import Draw, next_case
from scorecard.workspace.labelling.label_file import KeptLabels, keys_in
from scorecard.workspace.labelling.task import task_for
from scorecard.workspace.revising.new_results import with_results
from scorecard.workspace.revising.revision import Past, revised
from scorecard.workspace.state import Access
from scorecard.workspace.waiting import Results
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.judges.tables import judged, plan
from tests.judges.test_labels import IN_A_FILE, JUDGE_ALONE, drawn
from tests.studies import table

UNCHECKED = plan({"checked_by": None}, answers=None)
HOSTILE = "=1+1 ![](x) <b>"


def answers(cases, **changes):
    """The judge passes everything that wordy says, and people would pass only terse."""
    terse = {"judge": [1, 0] * (cases // 2), "output": [f"right {at} {HOSTILE}" for at in range(cases)]}
    return table(terse=terse, wordy={"judge": 1, "output": [f"wrong {at}" for at in range(cases)]}, **changes)


def labelling(trials, name="=support"):
    tab = Dashboard().upload(studies.files(UNCHECKED, trials)).open("label").click("Start labelling")
    return begun(tab, name)


def begun(tab, name):
    return tab.fill("text_input", "Your name, which is kept with your labels", name).click("Begin")


def label_one(tab):
    return tab.click("Pass" if "right" in tab.text else "Fail")


def kept_labels(tab):
    return KeptLabels(tab.kept, "people_quality")


def asked(tab):
    return tab.app.get("progress")[0].proto.text


def test_the_draw_is_the_same_for_any_order_of_the_rows_and_any_scores():
    header, *rows = answers(40).splitlines(keepends=True)
    variants = [answers(40), "".join([header, *rows[::-1]]), answers(40).replace(",1,", ",0,")]
    draws = [Draw(studies.study(UNCHECKED, each), "human") for each in variants]
    assert len({repr(each.answers(each.cases, ())) for each in draws}) == 1
    first = draws[0].answers(draws[0].cases[:20], ())
    assert 4 <= sum(each.case < "c0020" for each in first) / 2 <= 16
    assert {each.candidates for each in first[::2]} == {("terse",), ("wordy",)}  # neither always comes first


def test_the_same_answer_is_labelled_once_and_an_error_or_a_labelled_answer_not_at_all():
    trials = table(
        a={"judge": 1, "output": ["same", "x", "y"], "error": ["", "boom", ""], "human": [None, None, 1]},
        b={"judge": 1, "output": ["same", "x", "z"], "error": "", "human": [None, None, 0]},
    )
    draw = Draw(studies.study(plan(trials=[{"path": "trials.csv", "columns": {"error": "error"}}]), trials), "human")
    found = sorted((each.output, each.candidates) for each in draw.answers(draw.cases, ()))
    assert (found, draw.progress(())[0]) == ([("same", ("a", "b")), ("x", ("b",))], 1)


def test_among_repeats_each_is_as_likely_to_be_drawn():
    draw = Draw(studies.study(UNCHECKED, table(a={"judge": 1, "output": [["often"] * 3 + ["rare"]] * 200})), "human")
    outputs = [each.output for each in draw.answers(draw.cases, ())]
    assert len(outputs) == 200
    assert 30 <= outputs.count("rare") <= 70


def test_people_finish_their_own_case_and_keep_out_of_each_others():
    labels = pd.DataFrame({"case": ["c1"], "labelled_by": ["one"]})
    assert next_case(["c1", "c2", "c3"], labels, "one") == "c1"
    assert "c1" not in {next_case(["c1", "c2", "c3"], labels, who) for who in "abcdefgh"}


def test_files_that_lack_one_candidates_answers_cannot_be_labelled():
    with pytest.raises(ScorecardError, match="lack the answers"):
        Draw(studies.study(UNCHECKED, answers(2, mute={"judge": [1, 1], "output": ""})), "human")


@pytest.mark.parametrize(
    ("scores", "metric", "grades"),
    [
        ([0, 1], {}, [0, 1]),
        ([3, 5], {"scale": {"worst": 1, "best": 5}}, [1, 2, 3, 4, 5]),
        ([0.2, 0.9], {}, [0, 0.25, 0.5, 0.75, 1]),
        (["20%", "90%"], {"unit": "%", "scale": {"worst": 0, "best": 100}}, [0, 25, 50, 75, 100]),
    ],
)
def test_people_grade_on_the_judges_scale(scores, metric, grades):
    study = studies.study(plan(metric | {"checked_by": None}), table(a={"judge": scores}))
    assert task_for(study, study.rules.metrics["quality"], "").grades == grades


def test_labels_outlast_the_tab_can_be_taken_back_and_become_a_version():
    tab = labelling(answers(4))
    assert asked(tab).startswith("8 more answers")
    tab.click("Fail").click("Take back")
    assert (asked(tab)[:6], kept_labels(tab).data) == ("8 more", None)
    assert not tab.kept.state.has_shown_ranking
    tab = label_one(label_one(tab)).elsewhere().open("label")
    for _ in range(6):
        assert "<b>" not in tab.markup.replace("<b>Triage", "")
        label_one(tab)
    assert "8 labels: 8 by =support." in tab.text
    assert b'"=support"' not in kept_labels(tab).data
    tab.open("overview").open("label").click("Use the labels")
    outcome = select(tab.saved())
    assert (outcome.figures["quality"].to_dict(), outcome.study.warnings) == ({"terse": 1, "wordy": 0}, [])
    assert "uses all of them" in tab.run().text
    assert "People's labels" in tab.open("history").text
    assert "the judge alone would choose wordy" in tab.open("judge").text


def test_a_link_for_labelling_shows_no_name_no_score_and_no_other_page():
    owner = labelling(answers(4))
    other = begun(owner.elsewhere("second", study=owner.token(Access.LABEL)), "legal")
    for page in ("label", "overview", "judge", "trials", "export", "stakeholders"):
        assert other.open(page).buttons == ["Pass", "Fail"]
        assert not re.search("terse|wordy|Triage", other.markup)
    assert other.address == {"study": owner.token(Access.LABEL)}
    label_one(other)
    assert kept_labels(owner).read()["labelled_by"].tolist() == ["legal"]


@pytest.mark.parametrize("access", [Access.READ, Access.BLIND, Access.FORM])
def test_no_other_link_can_label(access):
    owner = labelling(answers(4))
    other = owner.elsewhere("second", study=owner.token(access)).open("label")
    assert {"Pass", "Begin", "Start labelling"}.isdisjoint(other.buttons)
    assert owner.token(Access.LABEL) not in str(other.app.main)


def give(tab, answers_to_give, grade):
    for answer in answers_to_give:
        kept_labels(tab).give(answer, grade(answer), "legal")


def test_the_page_looks_only_after_a_whole_round_and_stops_once_the_winner_is_settled():
    tab = labelling(answers(100))
    draw = Draw(studies.study(UNCHECKED, answers(100)), "human")
    *first, last = draw.answers(draw.cases[:30], ())
    give(tab, first, lambda answer: float("right" in answer.output))
    assert asked(tab.run()).startswith("1 more answer,")
    assert last.output in tab.text
    assert "these labels settle the winner" in label_one(tab).text
    assert ("Pass" not in tab.buttons, len(keys_in(kept_labels(tab).read()))) == (True, 60)


def advice(labelled, metric=None, **candidates):
    outcome = studies.outcome(plan(metric), table(**candidates))
    return advice_on_labels(uncertainty_of(outcome), "quality", labelled, outcome.study.case_count)


def test_it_asks_for_more_while_labels_could_settle_something():
    ahead = judged(both=24, neither=6, passed=776, failed=194)
    behind = judged(only_judge=2, both=19, neither=9, passed=679, failed=291)
    behind["judge"], behind["human"] = ([*own[:30][::-1], *own[30:]] for own in behind.values())
    found = advice(30, a=ahead, b=behind)
    assert (found.need, found.next_look) == ("open", 60)
    assert 60 <= found.probably_enough <= 240
    assert advice(30, a=ahead, b=ahead) == ("open", 60, None)
    assert advice(30, {"min": 0.75}, a=ahead).need == "open"
    assert advice(30, {"min": 0.2}, a=ahead).need == "settled"
    assert advice(12, a=judged(both=12, passed=88)) == ("too_few", 30, None)
    assert advice(40, a=judged(both=40), b=judged(both=40)).need == "no_use"


def test_a_study_without_a_judge_has_nothing_to_label():
    tab = Dashboard().upload(studies.files(studies.plan()))
    assert "Check the judge" not in str(tab.open("overview").app.main.get("page_link"))
    assert "no judge to check" in tab.open("label").text


def test_new_results_keep_the_labels(tmp_path):
    base = scorecard.load(studies.write(tmp_path, IN_A_FILE, drawn()))
    new = with_results(base, Results({"rerun.csv": JUDGE_ALONE.encode() + b"\n"}, set()), "replace", Past()).study
    assert [each.name for each in new.inputs[1:]] == ["labels.csv", "rerun.csv"]
    assert select(new).eligible == ["a"]


def test_names_that_a_spreadsheet_would_run_or_reformat_find_their_trials_again():
    trials = answers(2).replace("terse", "=a").replace("wordy", "007").replace("c0000", "-1").replace("c0001", "NA")
    tab = labelling(trials)
    for _ in range(4):
        label_one(tab)
    assert select(tab.click("Use the labels").saved()).figures["quality"].to_dict() == {"007": 0, "=a": 1}


def test_the_judge_page_offers_python_and_hides_the_answers_with_the_names(tmp_path, monkeypatch, capsys):
    tab = Dashboard().upload(studies.files(IN_A_FILE, drawn())).open("judge")
    assert "agrees with people in 80% of 40 labelled answers" in tab.text
    assert "answer 18" in tab.text  # the first that only the judge passes
    (tmp_path / "study.zip").write_bytes(zip_of_study(tab.saved()))
    monkeypatch.chdir(tmp_path)
    exec(tab.app.code[0].value, {})
    assert "'kappa': 0.6" in capsys.readouterr().out
    tab.set("toggle", "Hide the names", True)
    assert ("80% of 40" in tab.text, "answer 18" in tab.text) == (True, False)
    assert "Reveal the names" in tab.open("label").text


@studies.needs_shared
def test_a_tools_file_is_known_to_be_judged_and_its_answers_can_be_labelled():
    (export,) = (studies.SHARED / "data" / "tool-exports").rglob("judge.json")
    study = scorecard.load(scorecard.propose(export))
    assert "task_success" in [each.name for each in study.judged_metrics]
    draw = Draw(study, "people")
    assert all(each.input and each.output for each in draw.answers(draw.cases, ()))


def test_labels_outlast_one_new_name_after_another():
    def renamed(name):
        return UNCHECKED | {"trials": [{"path": "trials.csv", "rename": {"terse": name}}]}

    tab = Dashboard().upload(studies.files(renamed("first"), answers(2))).open("label").click("Start labelling")
    begun(tab, "legal")
    for _ in range(4):
        label_one(tab)
    saved = tab.click("Use the labels").saved()
    later = revised(saved, written_form(saved) | {"trials": renamed("second")["trials"]}, Past()).study
    assert select(later).figures["quality"].to_dict() == {"second": 1, "wordy": 0}


def test_the_editor_says_that_a_model_gave_a_score_whatever_its_title():
    document = plan({"checked_by": None, "column": "quality"}, answers=None)
    tab = Dashboard().upload(studies.files(document, answers(2).replace("judge", "quality")))
    tab.open("edit").set("segmented_control", "Part of the plan", "Files and metrics")
    tab.set("selectbox", "quality is checked by", "people_quality")
    tab.set("text_input", "Least agreement on quality (%)", "80").click("Save")
    assert written_form(tab.saved())["metrics"]["quality"]["min_agreement"] == 0.8
    assert "It is too early to choose." in tab.open("overview").text
    assert asked(begun(tab.open("label").click("Start labelling"), "legal")).startswith("4 more answers")
