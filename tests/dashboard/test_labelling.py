"""Labelling answers: what is drawn, what is kept, what a link shows, and when the page stops asking."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import scorecard
from scorecard.base.errors import ScorecardError
from scorecard.confidence.more_labels import advice_on_labels
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.selection.outcome import select
from scorecard.study.parsing import written_form
from scorecard.study.study_zip import zip_of_study
from scorecard.workspace.labelling.draw import Answer, Draw, next_answer
from scorecard.workspace.labelling.label_file import KeptLabels, keys_in
from scorecard.workspace.labelling.task import look_at, task_for, usual_ends
from scorecard.workspace.revising.new_results import with_results
from scorecard.workspace.revising.revision import Past, revised
from scorecard.workspace.state import Access
from scorecard.workspace.versions import Author
from scorecard.workspace.waiting import Results
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_pages import PAGES
from tests.judges.tables import USUAL, USUAL_FIGURE, judged, plan
from tests.judges.test_labels import AS_DRAWN, IN_A_FILE, drawn
from tests.studies import table

UNCHECKED = plan({"checked_by": None}, answers=None)
HOSTILE = "=1+1 ![](x) <b>"


def answers(cases, **changes):
    """The judge passes everything that wordy says, and people would pass only terse."""
    terse = {"judge": [1, 0] * (cases // 2), "output": [f"right {at} {HOSTILE}" for at in range(cases)]}
    return table(terse=terse, wordy={"judge": 1, "output": [f"wrong {at}" for at in range(cases)]}, **changes)


def draw_of(study, column):
    return Draw(study, column, "our own files")


def labelling(trials, name="=support"):
    tab = Dashboard().upload(studies.files(UNCHECKED, trials)).open("label").click("Start labelling")
    return begun(tab, name)


def begun(tab, name):
    return tab.fill("text_input", "Your name, which is kept with your labels", name).click("Begin")


def label_one(tab):
    return tab.click("Pass" if "right" in tab.text else "Fail")


def kept_labels(tab):
    return KeptLabels(tab.kept, tab.kept.state.labelling)


def asked(tab):
    return tab.app.get("progress")[0].proto.text


def test_the_draw_is_the_same_for_any_order_of_the_rows_and_any_scores():
    header, *rows = answers(40).splitlines(keepends=True)
    variants = [answers(40), "".join([header, *rows[::-1]]), answers(40).replace(",1,", ",0,")]
    draws = [draw_of(studies.study(UNCHECKED, each), "human") for each in variants]
    assert len({repr(each.answers(each.cases, ())) for each in draws}) == 1
    first = draws[0].answers(draws[0].cases[:20], ())
    assert 4 <= sum(each.case < "c0020" for each in first) / 2 <= 16
    assert {each.candidates for each in first[::2]} == {("terse",), ("wordy",)}  # neither always comes first


def test_the_same_answer_is_labelled_once_and_an_error_or_a_labelled_answer_not_at_all():
    trials = table(
        a={"judge": 1, "output": ["same", "x", "y"], "error": ["", "boom", ""], "human": [None, None, 1]},
        b={"judge": 1, "output": ["same", "x", "z"], "error": "", "human": [None, None, 0]},
    )
    draw = draw_of(studies.study(plan(trials=[{"path": "trials.csv", "columns": {"error": "error"}}]), trials), "human")
    found = sorted((each.output, each.candidates) for each in draw.answers(draw.cases, ()))
    assert (found, draw.progress(())[0]) == ([("same", ("a", "b")), ("x", ("b",))], 1)


def test_among_repeats_each_is_as_likely_to_be_drawn():
    draw = draw_of(studies.study(UNCHECKED, table(a={"judge": 1, "output": [["often"] * 3 + ["rare"]] * 200})), "human")
    outputs = [each.output for each in draw.answers(draw.cases, ())]
    assert len(outputs) == 200
    assert 30 <= outputs.count("rare") <= 70


def test_people_finish_their_own_case_and_keep_out_of_each_others():
    labels = pd.DataFrame({"case": ["c1"], "labelled_by": ["one"]})
    left = [Answer(case, "", (), "", "", "") for case in ("c1", "c2", "c3")]
    assert next_answer(left, labels, "one").case == "c1"
    assert {next_answer(left, labels, who).case for who in "abcdefgh"} == {"c2", "c3"}


def test_files_that_lack_one_candidates_answers_cannot_be_labelled():
    with pytest.raises(ScorecardError, match="lack the answers"):
        draw_of(studies.study(UNCHECKED, answers(2, mute={"judge": [1, 1], "output": ""})), "human")


@pytest.mark.parametrize(
    ("scores", "metric", "grades"),
    [
        ([0, 1], {}, [0, 1]),
        ([3, 5], {"scale": {"worst": 1, "best": 5}}, [1, 2, 3, 4, 5]),
        ([4, 5], {"scale": {"worst": 4, "best": 5}}, [1, 2, 3, 4, 5]),
        ([0.2, 0.9], {}, [0, 0.25, 0.5, 0.75, 1]),
        (["20%", "90%"], {"unit": "%", "scale": {"worst": 0, "best": 100}}, [0, 25, 50, 75, 100]),
    ],
)
def test_people_grade_on_the_judges_scale(scores, metric, grades):
    study = studies.study(plan(metric | {"checked_by": None}), table(a={"judge": scores}))
    metric = study.rules.metrics["quality"]
    assert task_for(study, metric, "", usual_ends(study, metric)).grades == grades
    with pytest.raises(ScorecardError, match="every score"):
        task_for(study, metric, "", (-1, 0))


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
    assert "has all of them" in tab.run().text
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
    draw = draw_of(studies.study(UNCHECKED, answers(100)), "human")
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
    new = with_results(base, Results({"rerun.csv": AS_DRAWN.encode() + b"\n"}, set()), "replace", Past()).study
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
    assert re.search("answer (1[89]|2[0-5])", tab.text)  # those on which they differ
    (tmp_path / "study.zip").write_bytes(zip_of_study(tab.saved()))
    monkeypatch.chdir(tmp_path)
    exec(tab.app.code[0].value, {})
    assert "'kappa': 0.6" in capsys.readouterr().out
    tab.set("toggle", "Hide the names", True)
    assert ("80% of 40" in tab.text, bool(re.search("answer [0-9]", tab.text))) == (True, False)
    assert "Reveal the names" in tab.open("label").text


@studies.needs_shared
def test_a_tools_file_is_known_to_be_judged_and_its_answers_can_be_labelled():
    (export,) = (studies.SHARED / "data" / "tool-exports").rglob("judge.json")
    study = scorecard.load(scorecard.propose(export))
    assert "task_success" in [each.name for each in study.judged_metrics]
    draw = draw_of(study, "people")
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


def settled(document=UNCHECKED):
    tab = begun(
        Dashboard().upload(studies.files(document, answers(100))).open("label").click("Start labelling"), "legal"
    )
    draw = draw_of(studies.study(UNCHECKED, answers(100)), "human")
    give(tab, draw.answers(draw.cases[:30], ()), lambda answer: float("right" in answer.output))
    assert "these labels settle the winner" in tab.run().text
    return tab, draw


def test_after_new_results_only_the_changed_answer_is_asked_for_and_files_without_answers_lose_no_label():
    tab, draw = settled(UNCHECKED | {"trials": [{"path": "*.csv"}]})
    assert len(tab.click("Use the labels").saved().trials) == 200
    old = next(each.output for each in draw.answers(draw.cases[2:3], ()) if "wrong" in each.output)
    tab.upload([("trials.csv", answers(100).replace(f"{old},", "wrong again,").encode())]).click("Replace its trials")
    assert asked(tab.open("label")).startswith("1 more answer,")
    assert "these labels settle the winner" in label_one(tab).text
    tab.upload([("trials.csv", answers(100).replace("output", "other").encode())]).click("Replace its trials")
    assert "lack the answers" in tab.open("label").text
    assert "Use the labels" in tab.buttons


def test_a_new_name_for_the_metric_loses_no_label():
    other = studies.study(
        UNCHECKED | {"metrics": {"new": UNCHECKED["metrics"]["quality"]}, "weights": {"new": 1}}, answers(2)
    )
    tab = label_one(labelling(answers(2)))
    assert len(KeptLabels(tab.kept, task_for(other, other.rules.metrics["new"], "", (0, 1))).read()) == 1


def test_an_open_question_and_a_candidate_that_ran_too_few_cases_ask_for_no_labels():
    outcome = studies.outcome(plan(answers=None), table(a=judged(both=40, failed=60)))
    assert advice_on_labels(uncertainty_of(outcome), "quality", 40, 100).need == "question"
    trials = table(a=judged(both=40, passed=60), b=judged(neither=40, failed=60), few=judged(both=5, passed=35))
    outcome = studies.outcome(plan(coverage="common-cases"), trials)
    assert advice_on_labels(uncertainty_of(outcome), "quality", 40, 100).need == "settled"


def test_a_column_of_labels_that_the_editor_showed_as_a_metric_is_no_longer_one():
    document = plan({"checked_by": None})
    document["metrics"]["human"] = {"better": "unknown"}
    tab = Dashboard().upload(studies.files(document, table(a=USUAL)))
    tab.open("edit").set("segmented_control", "Part of the plan", "Files and metrics")
    figures = select(tab.set("selectbox", "quality is checked by", "human").click("Save").saved()).figures
    assert figures.to_dict() == {"quality": {"a": pytest.approx(USUAL_FIGURE)}}


@pytest.mark.parametrize("changes", [{}, {"incumbent": "a"}, {"incumbent": "b"}])
def test_the_brief_and_the_slides_choose_nobody_while_one_candidate_lacks_labels(changes, tmp_path):
    trials = table(
        a=judged(neither=30, failed=30), b=judged(both=29, passed=31), c=judged(both=1, neither=29, failed=30)
    )
    tab = Dashboard().upload(studies.files(plan(**changes), trials))
    said = {page: tab.open(page).text for page in PAGES}
    *_, last_slide = (" ".join(each.text.split()) for each in tab.slides())
    assert all("It is too early to choose." in each for each in (said["overview"], last_slide))
    assert "Provisional: c wins" in said["scenarios"]
    for suffix in ("html", "pptx", "xlsx"):
        scorecard.export(tab.saved(), tmp_path / f"report.{suffix}")


def test_people_who_label_at_the_same_moment_lose_nothing():
    labels, draw = kept_labels(labelling(answers(10))), draw_of(studies.study(UNCHECKED, answers(10)), "human")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda answer: labels.give(answer, 1, answer.case), draw.answers(draw.cases, ())))
    assert len(keys_in(labels.read())) == 20


def test_that_the_labels_are_not_signed_yet_is_no_reason_to_stop_labelling():
    tab, _ = settled()
    study = tab.saved()

    def judge(new):
        """As if the trials were signed, and nothing else."""
        signings = (each._replace(state="valid") if each.file == "trials.csv" else each for each in new.signings)
        return select(replace(new, signings=tuple(signings)))

    signed = revised(study, written_form(study) | {"requirements": {"signatures": True}}, Past()).study
    assert look_at(signed, kept_labels(tab), Author(judge=judge), 30, 100).need == "settled"


def test_too_few_labels_are_said_to_choose_nobody_before_they_are_used():
    tab = labelling(answers(2))
    label_one(tab)
    assert "They cover 1 of the 2 cases that a figure needs" in tab.text
    for _ in range(3):
        label_one(tab)
    assert "that a figure needs" not in tab.text
