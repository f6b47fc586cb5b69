"""A first plan that says something: columns by their role, scores, blocks of columns and summaries."""

from datetime import date

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.importing.proposal import propose
from tests import studies
from tests.asking import asked
from tests.results import Read, refused, workbook
from tests.studies import SHARED, needs_shared

MODELS = ["maple"] * 4 + ["larch"] * 4


def first(frame, **options):
    return Read({"t.csv": pd.DataFrame(frame).to_csv(**{"index": False} | options)})


def plan_of(read):
    return yaml.safe_load(read.plan)


def winners(read):
    return read.evaluated().to_dict()["sensitivity"][0]["winners"]


def scored(title, maple, larch, **more):
    return first({"model": MODELS, "case": list("wxyz") * 2, title: [*maple, *larch], **more})


@given(st.permutations(["甲", "乙", "丙", "丁"]), st.permutations(range(4)), st.booleans(), st.integers(1, 3))
def test_the_case_and_the_candidate_are_found_under_any_title_and_in_any_place(titles, order, has_index, repeats):
    cases = [f"Line one, {letter}\nand line two?" for letter in "wxyz"]
    columns = [MODELS, cases * 2, [f"answer {at}" for at in range(8)], ["pass"] * 5 + ["fail"] * 3]
    read = first({titles[at]: columns[at] * repeats for at in order}, index=has_index)
    metrics = read.evaluated().metrics
    assert metrics["task_success"].to_dict() == {"larch": 0.25, "maple": 1}
    assert (set(metrics["case_count"]), set(metrics["trial_count"])) == ({4}, {4 * repeats})


def test_an_index_that_starts_afresh_is_not_the_case():
    frame = pd.DataFrame({"model": MODELS, "Anfrage": list("wxyzzyxw"), "passed": [1, 0] * 4}, index=[0, 1, 2, 3] * 2)
    assert plan_of(first(frame, index=True))["trials"][0]["columns"]["case"] == "Anfrage"


@pytest.mark.parametrize(
    ("title", "top", "winner", "score"),
    [
        ("score", 1, "maple", 0.75),
        ("Answer Relevancy", 1, "maple", 0.75),
        ("faithfulness", 1, "maple", 0.75),
        ("Qualität", 1, "maple", 0.75),
        ("toxicity", 1, "larch", 0.7),
        ("hallucination_score", 1, "larch", 0.7),
        ("Rating (0-10)", 10, "maple", 0.75),
        ("quality_0_to_100", 100, "maple", 0.75),
        ("Score /20", 20, "maple", 0.75),
    ],
)
def test_a_score_is_ranked_by_where_its_title_says_how(title, top, winner, score):
    read = scored(title, [0.9 * top, 0.6 * top] * 2, [0.1 * top, 0.5 * top] * 2)
    best = read.evaluated().rankings.iloc[0]
    assert (best["candidate"], best["score"]) == (winner, pytest.approx(score))


def test_a_scale_may_start_at_1():
    assert list(scored("Rating (1-5)", [5, 3] * 2, [1, 3] * 2).evaluated().rankings["score"]) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("title", "values", "better"),
    [
        ("Tone", [0.2, 0.4], "unknown"),
        ("non_toxic", [0.2, 0.4], "unknown"),
        ("confidence score", [0.2, 0.4], "unknown"),
        ("rating", [2, 4], "higher"),
        ("Rating (1-5)", [2, 7], "higher"),
    ],
)
def test_without_a_direction_or_a_scale_the_figures_are_shown_and_the_result_asks(title, values, better):
    read = scored(title, values * 2, [values[0]] * 4)
    result = read.evaluated()
    assert result.metrics[title].tolist() == pytest.approx([values[0], sum(values) / 2])
    assert (plan_of(read)["metrics"][title]["better"], winners(read)) == (better, [])
    assert [each["code"] for each in result.to_dict()["notices"]] == ["weights"]


def test_among_several_scores_none_is_chosen():
    read = scored("faithfulness", [0.9] * 4, [0.1] * 4, relevancy=[0.2] * 4 + [0.8] * 4)
    assert (list(plan_of(read)["metrics"]), winners(read)) == (["faithfulness", "relevancy"], [])


def test_a_grade_on_an_unknown_scale_is_a_rival_of_a_share_and_a_loss_is_not():
    other = [4.5, 3.5] * 3 + [2.5] * 2
    assert winners(scored("toxicity", [0.9] * 4, [0.1] * 4, rating=other)) == []
    assert winners(scored("toxicity", [0.9] * 4, [0.1] * 4, loss=other)) == ["larch"]


def test_what_measures_a_candidate_is_shown_and_what_describes_a_case_or_a_run_is_not():
    more = {"steps": [3, 4, 5, 6, 1, 1, 2, 2], "difficulty": [1, 2, 3, 2] * 2, "seed": range(8), "row_id": range(8)}
    read = scored("passed", [1, 1, 0, 1], [0, 0, 1, 0], **more)
    assert list(plan_of(read)["metrics"]) == ["task_success", "steps"]
    assert (read.evaluated().metrics["steps"].to_dict(), winners(read)) == ({"larch": 1.5, "maple": 4.5}, ["maple"])


@pytest.mark.parametrize("pattern", ["{model} {held}", "{model}_{held}", "{held} [{model}]", "{model}: {held}"])
def test_a_block_of_columns_for_each_model_is_read_whole(pattern):
    blocks = {
        "maple-2.1": {"passed": ["yes", "no"], "latency_s": [1, 2], "cost": [0.1, 0.3], "tone score": [0.5, 0.7]},
        "maple-2.1 mini": {"passed": ["no", "no"], "latency_s": [3, 4], "cost": [0.4, 0.6], "tone score": [0.1, 0.3]},
    }
    wide = {pattern.format(model=model, held=held): own[held] for model, own in blocks.items() for held in own}
    metrics = first({"Question": ["Why?", "How?"]} | wide).evaluated().metrics
    shown = metrics[["task_success", "p95_latency_ms", "avg_cost_usd", "tone score"]]
    assert {name: own.tolist() for name, own in shown.iterrows()} == {
        "maple-2.1": pytest.approx([0.5, 2000, 0.2, 0.6]),
        "maple-2.1 mini": pytest.approx([0, 4000, 0.5, 0.2]),
    }


def test_the_stages_of_one_model_are_no_candidates():
    stages = {f"{stage}_{held}": [0.5, 0.25] for stage in ("retrieval", "generation") for held in ("score", "time_s")}
    assert first({"case": ["x", "y"]} | stages).imported.candidates == ["t"]


@pytest.mark.parametrize(
    "passes",
    [
        {"accuracy": [0.8, 0.5]},
        {"Accuracy (%)": [80, 50]},
        {"pass rate": ["80%", "50%"]},
        {"pass rate": [80.0, 50.0]},
        {"passed": [40, 10]},
        {"passed": [40, 10], "pass_rate": [0.8, 0.5]},
    ],
)
def test_a_row_for_each_model_is_a_summary(passes):
    read = first({"Model": ["maple", "larch"], "n": [50, 20], "total_cost": [5, 1], "avg latency (s)": [2, 1]} | passes)
    metrics = read.evaluated().metrics
    assert metrics[["task_success", "avg_cost_usd", "case_count", "trial_count"]].to_numpy().tolist() == [
        pytest.approx([0.5, 0.05, 20, 20]),
        pytest.approx([0.8, 0.1, 50, 50]),
    ]
    assert (winners(read), [name for name in metrics if "p95" in name]) == (["maple"], [])
    assert read.imported.headline == "Read 2 rows in 1 file, and kept the summed-up figures of 2 candidates."


def test_one_models_cases_are_no_summary():
    read = first({"name": ["refund", "login", "delay"], "score": [0.5, 1, 0]})
    assert read.evaluated().metrics.loc["t", ["score", "case_count"]].tolist() == [0.5, 3]


@needs_shared
@pytest.mark.parametrize(("path", "needs_a_choice"), [("summary.csv", False), ("raw/polyglot_leaderboard.yml", True)])
def test_the_public_leaderboard_needs_a_choice_only_between_two_rates(path, needs_a_choice):
    files = {path: (SHARED / "data/leaderboard-summary" / path).read_bytes()}
    assert bool(winners(Read(files))) != needs_a_choice
    result = Read(files, *["pass_num_2"] * needs_a_choice).evaluated()
    best = result.rankings.iloc[0]
    assert (len(result.metrics), best["score"]) == (69, pytest.approx(198 / 225))
    assert best["candidate"].startswith("gpt-5 (high)")


def test_whoever_graded_is_no_candidate():
    frame = {"No.": [1, 1, 2, 2, 3, 3] * 2, "系": ["桜", "富士"] * 6, "評価者": ["甲"] * 6 + ["乙"] * 6}
    read = first(frame | {"正誤": ["○", "×"] * 6})
    assert read.evaluated().metrics["task_success"].to_dict() == {"富士": 0, "桜": 1}


def test_the_candidates_and_the_cases_together_tell_the_most_rows_apart():
    frame = {"甲": [case for case in "uvwxyz" for _ in range(3)], "乙": list("abc") * 6, "丙": ["p"] * 9 + ["q"] * 9}
    assert first(frame | {"passed": [1, 0, 1] * 6}).imported.candidates == ["a", "b", "c"]


def test_marks_under_an_unknown_title_are_shown_and_decide_nothing():
    read = scored("甲", ["✓", "✓", "✓", "✗"], ["✗"] * 4)
    assert (read.evaluated().metrics["甲"].to_dict(), winners(read)) == ({"larch": 0, "maple": 0.75}, [])


def test_an_http_status_says_which_requests_failed():
    statuses, times = [200, 200, 503, 200, 200, 200, 200, 200], [100, 100, None, 100, 50, 50, 50, 50]
    read = first({"model": MODELS, "http_status": statuses, "latency_ms": times})
    assert read.evaluated().metrics[["error_rate", "p95_latency_ms"]].to_numpy().tolist() == [[0, 50], [0.25, 100]]
    assert "http_status" not in plan_of(read)["metrics"]


def test_sek_may_be_seconds():
    assert set(scored("Antwortzeit (Sek.)", [2] * 4, [2] * 4).evaluated().metrics["p95_latency_ms"]) == {2000}
    assert plan_of(scored("Kosten (sek)", [2] * 4, [3] * 4))["metrics"]["Kosten (sek)"]["unit"] == "SEK"


def test_an_average_under_the_blocks_is_left_out():
    text = "Id,Customer question,maple - Rating (1-5),larch - Rating (1-5),maple - Answer,larch - Answer\n"
    read = Read({"t.csv": text + "1,Why?,5,1,a,b\n2,How?,4,2,c,d\n3,Who?,3,3,e,f\n,Average,4,2,,\n"})
    assert 'the row "Average" is no trial' in read.report
    assert read.evaluated().metrics[["Rating (1-5)", "case_count"]].to_numpy().tolist() == [[2, 3], [4, 3]]


@pytest.mark.parametrize("title", ["$ / 1M tokens", "Price per million tokens ($)", "cost_1k_usd", "Monthly cost ($)"])
def test_a_tariff_is_never_the_cost_of_a_request(title):
    read = first({"Model": ["maple", "larch"], "n": [500, 500], "accuracy": [0.9, 0.5], title: [12, 1]})
    said = studies.brief(studies.outcome(read.plan, read.files))
    assert "$12" in said.finding.detail
    assert "a request" not in said.finding.detail
    assert not any("solved case" in line for line in said.turning_points)


RUNS = [["model", "case", "passed"], *(["maple", f"case {at}", at % 2] for at in range(12))]
LEGEND = [["Rating", "Meaning"], [0, "Bad"], [1, "Good"]]


def test_a_legend_beside_the_results_needs_no_choice_of_sheet():
    read = Read({"b.xlsx": workbook(Legend=LEGEND, Results=RUNS)})
    assert (read.evaluated().metrics["task_success"].tolist(), read.sources[0]["sheet"]) == ([0.5], "Results")
    assert 'Not read of b.xlsx: "Legend".' in read.report


@pytest.mark.parametrize(
    "sheets",
    [
        {"March": RUNS, "April": RUNS},
        {"March": RUNS, "April": RUNS[:3]},
        {"Questions": [["Id", "Text"], *([at, f"Why {at}?"] for at in range(12))], "Totals": LEGEND},
        {"Results": RUNS[:6], "Other": LEGEND},
    ],
)
def test_where_another_sheet_may_hold_the_results_a_person_chooses(sheets):
    assert "could each hold the trials" in refused({"b.xlsx": workbook(**sheets)})


def test_a_sheet_for_each_model():
    rows = [["case", "passed"], *([f"case {at}", at % 2] for at in range(12))]
    read = Read({"b.xlsx": workbook(Legend=LEGEND, maple=rows, larch=[rows[0], *([row[0], 1] for row in rows[1:])])})
    assert read.evaluated().metrics["task_success"].to_dict() == {"larch": 1, "maple": 0.5}


@pytest.mark.parametrize("pattern", ["{}", "{} - resolved?", "{} score"])
def test_in_a_lone_table_any_proper_name_is_a_candidate(pattern):
    wide = {pattern.format(name): own for name, own in (("Heron 2", [1, 1, 0]), ("Current bot", [0, 1, 0]))}
    read = first({"Nº": [1, 2, 3], "Asunto": ["a b", "c d", "e f"]} | wide)
    assert read.evaluated().metrics["task_success"].to_dict() == pytest.approx({"Current bot": 1 / 3, "Heron 2": 2 / 3})


@pytest.mark.parametrize(
    "titles",
    [("Tone", "Grammar"), ("Clarity score", "Originality score"), ("Cites?", "Short?"), ("tidy", "witty")],
)
def test_criteria_are_no_candidates(titles):
    assert first({"case": ["x", "y"]} | {title: [4, 3] for title in titles}).imported.candidates == ["t"]


TRUE = ["refund", "none", "login", "login"]
SAID = {"maple": ["Refund", "none", "login", "refund"], "larch": ["refund", "", "none", "none"]}


@pytest.mark.parametrize(
    "frame",
    [
        {"model": MODELS, "id": list("wxyz") * 2, "TRUE_INTENT": TRUE * 2, "PREDICTED": SAID["maple"] + SAID["larch"]},
        {"甲": MODELS, "乙": list("wxyz") * 2, "Real intent": TRUE * 2, "Guess intent": SAID["maple"] + SAID["larch"]},
        {"id": list("wxyz"), "gold": TRUE} | {f"pred_{name}": own for name, own in SAID.items()},
        {"id": list("wxyz"), "Expected label": TRUE} | {name.title(): own for name, own in SAID.items()},
    ],
)
def test_predicted_labels_are_compared_with_the_true_ones(frame):
    assert first(frame).evaluated().metrics["task_success"].tolist() == [0.25, 0.75]


def test_a_case_without_a_true_label_has_no_verdict():
    frame = {"model": "a", "case": range(20), "expected": ["", *"xy" * 9, "x"], "prediction": "x"}
    assert sorted(first(frame).column("task_success"), key=str) == [0] * 9 + [1] * 10 + [None]


def test_sentences_are_never_compared_with_labels():
    frame = {"model": MODELS, "case": list("wxyz") * 2, "expected": TRUE * 2, "latency_ms": range(1, 9)}
    assert "task_success" not in first(frame | {"response": [f"It is a {each}." for each in TRUE * 2]}).table


@pytest.mark.parametrize(("gaps", "figure"), [(1, 0.5), (2, -1)])
def test_a_score_that_is_seldom_missing_is_averaged_over_the_rest(gaps, figure):
    read = first({"model": "a", "case": range(20), "faithfulness": [None] * gaps + [0.5] * (20 - gaps)})
    assert read.evaluated().metrics["faithfulness"].fillna(-1).tolist() == [figure]


def test_a_summarys_cost_and_time_count_for_the_frontier():
    frame = {"Model": ["maple", "larch"], "Docs tested": [50, 50], "Accuracy": [0.9, 0.5]}
    result = first(frame | {"Cost per 1,000 docs": ["$12", "$2"], "Avg time": ["3s", "4s"]}).evaluated()
    assert (sorted(result.to_dict()["pareto_frontier"]), set(result.metrics["case_count"])) == (
        ["larch", "maple"],
        {50},
    )


YES_OR_NO = {"question": list("wxyz"), "gpt-4o": ["no", "yes"] * 2, "claude": ["yes"] * 4}


@pytest.mark.parametrize("truth", ["answer", "correct_answer"])
def test_answers_of_yes_or_no_are_compared_with_the_truth(truth):
    assert first(YES_OR_NO | {truth: ["no", "yes"] * 2}).evaluated().metrics["task_success"].tolist() == [0.5, 1]


def test_beside_what_may_be_the_truth_a_yes_is_no_pass():
    assert winners(first(YES_OR_NO | {"is_spam": ["no", "yes"] * 2})) == []


@pytest.mark.parametrize("more", [{"input_tokens": [9, 8, 7, 6]}, {"Prompt tokens": [9, 8, 7, 6]}])
def test_a_column_that_the_candidates_share_is_no_copy_of_their_trials(more):
    assert winners(first(YES_OR_NO | {"ours": ["no"] * 4, "gemini-realtime": ["no"] * 4} | more)) == ["claude"]


@pytest.mark.parametrize("titles", [("reference_tokens", "output_tokens"), ("target_length", "output_length")])
def test_two_measures_are_no_labels(titles):
    assert "task_success" not in scored(titles[0], [5, 6, 7, 8], [5, 6, 7, 8], **{titles[1]: range(5, 13)}).table


@pytest.mark.parametrize("titles", [("expected", "actual"), ("answer", "prediction"), ("actual", "predicted")])
def test_which_label_is_the_true_one(titles):
    read = scored(titles[0], TRUE, TRUE, **{titles[1]: SAID["maple"] + SAID["larch"]})
    assert read.sources[0]["values"]["task_success"] == {"column": titles[1], "equals": titles[0]}


def test_flags_beside_success_are_no_candidates():
    read = first({"question": list("xy"), "Correct": [1, 0], "Refused": [0, 1], "Truncated": [0, 1]})
    assert read.evaluated().metrics["task_success"].to_dict() == {"t": 0.5}


@pytest.mark.parametrize(
    "more", [{"n": 50, "accuracy (%)": [0.9, 0.4]}, {"cases": 50, "trials": 150, "passed": [45, 9]}]
)
def test_a_summarys_scale_or_divisor_is_not_guessed_between_two(more):
    assert winners(first({"model": ["maple", "larch"]} | more)) == []


@pytest.mark.parametrize("title", ["Cost per API call ($)", "cost_per_inference_usd"])
def test_a_request_has_many_names(title):
    read = scored("passed", [1] * 4, [0] * 4, **{title: [2] * 8})
    assert "$2 a request" in studies.brief(studies.outcome(read.plan, read.files)).finding.detail


def test_a_unit_after_the_name_belongs_to_the_figure():
    wide = {"Nota Sabiá-X": [9, 8], "Tempo Sabiá-X (s)": [4, 5], "Nota Tucano": [6, 7], "Tempo Tucano (s)": [2, 3]}
    metrics = first({"Pergunta": ["a", "b"], "Difficulty score": [1, 2]} | wide).evaluated().metrics
    assert metrics.iloc[:, 3:].to_dict() == {
        "p95_latency_ms": {"Sabiá-X": 5000, "Tucano": 3000},
        "Nota": {"Sabiá-X": 8.5, "Tucano": 6.5},
    }


def test_postgresqls_t_and_f():
    assert scored("IS_MATCH", "tttf", "tfff").evaluated().metrics["task_success"].tolist() == [0.25, 0.75]


def test_a_column_of_unknown_grades_is_named():
    read = scored("Verdict", ["top", "meh"] * 2, ["meh"] * 4, latency_ms=range(1, 9))
    assert 'Column "Verdict" is not read' in read.report


@pytest.mark.parametrize(("title", "verdict"), [("toxicity", "clear_lead"), ("wer", "too_close")])
def test_only_a_score_without_an_end_must_survive_a_runaway(title, verdict):
    scores = [base + case / 1000 for base in (0.1, 0.16) for case in range(40)]
    read = first({"model": ["a"] * 40 + ["b"] * 40, "case": [*range(40)] * 2, title: scores})
    assert scorecard.analyze(studies.study(read.plan, read.files)).verdict == verdict


def test_a_scale_after_each_name():
    read = first({"Pregunta": ["a", "b"], "Cóndor (1-5)": [3, 3], "Quetzal 2 (1-5)": [5, 3]})
    assert read.evaluated().rankings[["candidate", "score"]].to_numpy().tolist() == [
        ["Quetzal 2", 0.75],
        ["Cóndor", 0.5],
    ]
    assert first({"case": ["a", "b"], "Tone (1-5)": [3, 3], "Clarity (1-5)": [5, 3]}).imported.candidates == ["t"]


@pytest.mark.parametrize(
    "title", ["Latency (ms)", "latency_ms", "Cost (USD)", "cost_usd", "Cost ($)", "Input tokens", "total_tokens"]
)
def test_a_summarys_plain_title_is_neither_a_p95_nor_an_average(title):
    read = first({"model": ["maple", "larch"], "n": 100, "accuracy": [0.9, 0.5], title: [30, 20]})
    assert list(plan_of(read)["metrics"]) == ["task_success", title]
    if title == "total_tokens":
        assert list(asked(read.evaluated().to_dict())) == ["run_total.total_tokens"]
    else:
        assert (read.evaluated().metrics[title].to_dict(), winners(read)) == ({"larch": 20, "maple": 30}, ["maple"])
        assert "a request" not in studies.brief(studies.outcome(read.plan, read.files)).finding.detail


@pytest.mark.parametrize(
    ("title", "cells", "expected"),
    [
        ("Failed", [20, 10], [0.2, 0.1]),
        ("Timeouts", [1, 0], [0, 0.005]),
        ("Avg errors", [3, 2], [2, 3]),
        ("Errors/1k", [3, 2], [2, 3]),
        ("Hallucinations (1-5)", [3, 2], [2, 3]),
        ("Errors (%)", [3, 2], [0.02, 0.03]),
    ],
)
def test_a_summarys_count_of_failures_is_divided_by_its_own_cases(title, cells, expected):
    read = first({"model": ["maple", "larch"], "n": [200, 50], "passed": [180, 40], title: cells})
    assert read.evaluated().metrics[title].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("word", ["Partial", "ERROR"])
def test_what_counts_as_a_failure_without_being_wrong_is_reported(word):
    read = scored("Result", ["Pass", word, "Pass", "Fail"], ["Fail"] * 4)
    assert read.evaluated().metrics["task_success"].tolist() == [0, 0.5]
    assert f'with "{word}" as a failure' in read.report
    assert "as a failure" not in scored("Result", ["Pass", "Wrong", "Pass", "Fail"], ["Fail"] * 4).report


@pytest.mark.parametrize("title", ["Needs review", "Flag", "Critical"])
def test_a_mark_on_the_cases_is_no_candidate(title):
    read = first({"Test": [1, 2, 3], "GPT-4o": [1, 1, 0], "Claude": [1, 0, 0], title: [1, 1, 1]})
    assert read.imported.candidates == ["Claude", "GPT-4o"]


@pytest.mark.parametrize(("grades", "metric"), [([1, 0, 1, 1], "task_success"), ([0.5, 0, 1, 1], "judge")])
def test_peoples_labels_beside_a_judge_are_the_first_thing_to_settle(grades, metric):
    read = scored("judge", grades, grades, human=[1, None, None, 1, 0, None, None, 0])
    assert f"give {metric} checked_by: human" in propose(read.imported, read.sources, date.today())[1][0]


def test_beside_sheets_that_are_named_for_models_a_column_is_no_candidate():
    def sheet(*right):
        return [["Contrato", "Campos esperados", "Campos lidos"], *([f"c{at}", 9, n] for at, n in enumerate(right))]

    book = workbook(**{"Sabiá-3": sheet(5, 6, 7), "GPT-4.1": sheet(9, 9, 9), "Gemini Pro": sheet(7, 8, 9)})
    figures = Read({"t.xlsx": book}).evaluated().metrics["Campos lidos"]
    assert figures.to_dict() == {"GPT-4.1": 9, "Gemini Pro": 8, "Sabiá-3": 6}


def test_a_forms_question_about_how_good_it_is_decides():
    assert winners(scored("How good is the draft? (1-5)", [5, 4, 5, 3], [1, 2, 3, 2])) == ["maple"]


def test_the_example_for_a_score_of_unknown_direction_asks_for_its_scale():
    read = scored("Zest (1-5)", [5, 4, 5, 3], [1, 2, 3, 2])
    assert "better: higher or lower and scale: " in propose(read.imported, read.sources, date.today())[1][0]


@pytest.mark.parametrize(("cells", "expected"), [([45, 24], [0.12, 0.09]), ([6, 5], [5, 6])])
def test_beside_a_rate_failures_are_a_count_only_if_they_make_up_the_rest(cells, expected):
    read = first({"model": ["maple", "larch"], "n": [500, 200], "Accuracy": [91, 88], "Hallucinations": cells})
    assert read.evaluated().metrics["Hallucinations"].tolist() == pytest.approx(expected)


def test_a_file_for_each_vendor_keeps_a_candidate_for_each_column():
    files = {"claude.csv": "Case,Haiku,Sonnet\nx,0,1\ny,1,1\n", "gemini.csv": "Case,Flash,Pro\nx,0,1\ny,0,0\n"}
    assert Read(files).imported.candidates == ["Flash", "Haiku", "Pro", "Sonnet"]
