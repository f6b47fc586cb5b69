"""A summary with a row for each metric, and a column for each candidate."""

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.loading import load_uploads
from scorecard.sharing.anonymize import anonymize
from tests.dashboard.conftest import dashboard, home, on_this_machine  # noqa: F401
from tests.dashboard.test_guesses import saved_figures
from tests.dashboard.test_new_study import drop
from tests.importing.test_roles import plan_of
from tests.results import Read, refused, workbook
from tests.studies import ROOT

ROWS = [["Test cases", 200, 100], ["Accuracy", 0.9, 0.8], ["Latency (s)", 2.5, 1], ["Hallucination rate", 0.04, 0.1]]
FIGURES = {
    "case_count": {"Larch": 100, "Maple": 200},
    "task_success": {"Larch": 0.8, "Maple": 0.9},
    "Latency (s)": {"Larch": 1, "Maple": 2.5},
    "Hallucination rate": {"Larch": 0.1, "Maple": 0.04},
}


def csv(rows=ROWS, header=("Metric", "Maple", "Larch"), **options):
    return pd.DataFrame(rows, columns=header).to_csv(index=False, **options)


def figures(result):
    return result.metrics[list(FIGURES)].to_dict()


def source(read):
    return yaml.safe_load(read.plan)["trials"][0]


@given(st.permutations(ROWS), st.sampled_from(["Metric", "", "Model", "Kennzahl", "What"]), st.booleans())
def test_it_gives_the_figures_under_any_corner_and_in_any_order(rows, corner, is_german):
    options = {"sep": ";", "decimal": ","} if is_german else {}
    read = Read({"t.csv": csv(rows, (corner, "Maple", "Larch"), **options)})
    assert figures(read.evaluated()) == FIGURES
    assert source(read)["columns"] == {"candidate": "$column"}


def test_a_workbook_keeps_each_cells_own_format():
    rows = [["Our shortlist"], [], [None, "Maple", "Larch"], *ROWS[:2], ["Speed"], *ROWS[2:]]
    assert figures(Read({"t.xlsx": workbook({"B5": "0%", "C5": "0.0%"}, Sheet=rows)}).evaluated()) == FIGURES


def test_notes_targets_and_differences_are_no_candidates():
    rows = [[name, "Fine", 1, *own, round(own[0] - own[1], 2)] for name, *own in ROWS]
    read = Read({"t.csv": csv(rows, ("Metric", "Notes", "Target", "Maple", "Larch", "Maple vs Larch"))})
    assert figures(read.evaluated()) == FIGURES
    assert source(read)["where"] == {"$column": {"not": ["Target", "Maple vs Larch"]}}
    assert '"Notes"' in read.report


def test_a_column_of_units_joins_the_names():
    read = Read({"t.csv": "Metric,Unit,Maple,Larch\nAccuracy,%,90,80\nLatency,ms,2500,1000\n"})
    assert read.evaluated().metrics[["task_success", "Latency (ms)"]].to_numpy().tolist() == [[0.8, 1000], [0.9, 2500]]


MARKS = [["Answer quality", 4, 4], ["Total cost of ownership", 5, 2], ["Vendor support", 2, 4]]


def test_a_high_mark_for_cost_is_not_called_dear():
    plan = yaml.safe_load(Read({"t.csv": csv(MARKS, ("Criterion", "Maple", "Larch"))}).plan)
    assert (plan["metrics"]["Total cost of ownership"]["better"], plan["weights"]) == ("unknown", {})


@pytest.mark.parametrize(
    "weights", [(0.5, 0.3, 0.2, 1), ("50%", "30%", "20%", "100%"), (5, 3, 2, None), (50, 30, 20, 100)]
)
def test_a_decision_matrix_is_scored_by_its_own_weights(weights):
    # Maple has 2 + 1.5 + 0.4 = 3.9 of 5, and Larch 2 + 0.6 + 0.8 = 3.4.
    rows = [*MARKS, ["Weighted total", 3.9, 3.4]]
    rows = [[name, weight, *marks] for (name, *marks), weight in zip(rows, weights, strict=True)]
    ranking = Read({"t.csv": csv(rows, ("Criteria", "Weight", "Maple", "Larch"))}).evaluated().rankings
    assert ranking[["candidate", "score"]].to_numpy().tolist() == [["Maple", 0.78], ["Larch", 0.68]]


def test_a_weight_of_forty_makes_no_percentage_of_a_mark():
    # Maple has 1.6 + 3 = 4.6 of 5, and Larch 2 + 1.2 = 3.2.
    read = Read({"t.csv": "Criterion,Weight,Maple,Larch\nAccuracy,40,4,5\nCost,60,5,2\n"})
    assert read.evaluated().rankings["score"].tolist() == [0.92, 0.64]


@pytest.mark.parametrize("row", ["Latency (s),50,2,1", "Cost rank,50,2,1", "Risk,50,2,1", "Speed,50,80,60"])
def test_weights_beside_what_may_be_no_mark_are_not_taken_over_and_nothing_else_decides(row):
    read = Read({"t.csv": f"Metric,Weight,Maple,Larch\nRating (1-5),50,4,5\n{row}\n"})
    assert yaml.safe_load(read.plan)["weights"] == {}


def test_a_candidate_with_one_figure_among_gaps_and_words_is_read():
    text = "Metric,Maple,Larch\nAccuracy,0.8,0.9\nLatency (ms),900,n/a\nCost,1,n/a\nHosting,EU,US\n"
    assert Read({"t.csv": text}).evaluated().metrics["task_success"].to_dict() == {"Larch": 0.9, "Maple": 0.8}


@pytest.mark.parametrize(
    ("title", "is_one"),
    [
        ("SLA", False),
        ("Our target", False),
        ("Maple weighted", False),
        ("SD 3.5", True),
        ("Best", False),
        ("Maple std", False),
        ("% change", False),
        ("Δ", False),
        ("Prompt change", True),
    ],
)
def test_which_columns_are_candidates(title, is_one):
    read = Read({"t.csv": csv([[*row, row[1]] for row in ROWS], ("Metric", "Maple", "Larch", title))})
    assert (title in read.imported.candidates) == is_one


def test_without_candidates_the_metrics_are_not_averaged():
    assert '"Metric"' in refused({"t.csv": "Metric,Train,Validation,Test\nAccuracy,0.9,0.8,0.7\nF1,0.8,0.7,0.6\n"})


def test_a_currency_under_any_title_is_kept():
    read = Read({"t.csv": "Kennzahl,Einheit,Maple,Larch\nAccuracy,%,90,80\nCost per request,EUR,0.03,0.04\n"})
    assert yaml.safe_load(read.plan)["metrics"]["Cost per request (EUR)"]["unit"] == "EUR"


def test_turned_by_hand_with_its_corner_left_as_it_was():
    text = "Metric,Accuracy,Latency (s),EU hosting\nGPT-4o,0.9,2,yes\nClaude,0.8,1,no\n"
    assert Read({"t.csv": text}).evaluated().metrics["task_success"].to_dict() == {"Claude": 0.8, "GPT-4o": 0.9}


def test_benchmarks_in_the_rows_stay_cases():
    read = Read({"t.csv": "Benchmark,GPT-4o,Claude\nHistory,0.9,0.8\nLaw,0.5,0.4\nChemistry,0.7,0.3\n"})
    assert read.evaluated().metrics["case_count"].tolist() == [3, 3]


def with_its_plan(text):
    return load_uploads([("plan.yaml", Read({"t.csv": csv()}).plan.encode()), ("t.csv", text.encode())])


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (csv().replace("0.8", "good"), "t.csv, row 3, column Larch"),
        (csv([*ROWS, ["accuracy", 0.1, 0.2]]), "t.csv, row 6, column Metric"),
        (csv([*ROWS, ["", 0.1, 0.2]]), "t.csv, row 6, column Metric"),
        (csv(header=("Metric", "Maple", "Maple")), "t.csv"),
        ("Metric,Maple,Larch\nAccuracy,high,low\n", "t.csv"),
    ],
)
def test_a_fault_is_placed_as_the_file_has_it(text, place):
    with pytest.raises(scorecard.ScorecardError) as caught:
        with_its_plan(text)
    assert [each.place for each in caught.value.problems] == [place]


def test_a_metric_that_comes_twice_is_never_averaged():
    assert '"Metric"' in refused({"t.csv": csv([*ROWS, ["Accuracy", 0.1, 0.2]])})


def test_a_frame_and_a_copy_give_the_same():
    frame = pd.DataFrame(ROWS, columns=["Metric", "Maple", "Larch"])
    assert figures(scorecard.evaluate(scorecard.load(scorecard.propose(frame), trials=frame))) == FIGURES
    copy = load_uploads([("copy.zip", anonymize(with_its_plan(csv())).copy.as_zip())])
    assert sorted(scorecard.evaluate(copy).metrics["task_success"]) == [0.8, 0.9]


def test_the_editor_reads_it(dashboard):  # noqa: F811
    drop(dashboard, {"t.csv": csv()}).click("Next")
    assert saved_figures(dashboard) == FIGURES["task_success"]


def test_the_names_may_stand_behind_a_number_and_a_group():
    rows = [[at, "Ours", *row] for at, row in enumerate(ROWS, start=1)]
    assert figures(Read({"t.csv": csv(rows, ("No.", "Group", "Metric", "Maple", "Larch"))}).evaluated()) == FIGURES


def test_an_empty_first_column_is_no_obstacle():
    assert Read({"t.csv": "Metric,Maple,Larch\n,1,2\n,3,4\n"}).imported.candidates == ["Larch", "Maple"]


@pytest.mark.parametrize("weight", ["", "inf", "about 30"])
def test_a_criterion_without_its_weight_is_not_left_out_of_the_score(weight):
    text = f"Criterion,Weight,Maple,Larch\nTone,{weight},1,5\nSupport,30,4,3\nPrivacy,40,4,3\n"
    assert yaml.safe_load(Read({"t.csv": text}).plan)["weights"] == {}


def test_the_stored_sample_opens():
    # Maple has 0.5 × 0.9 + 0.5 × (1 - 2.5 / 5) = 0.7, and Larch 0.5 × 0.8 + 0.5 × (1 - 1 / 5) = 0.8.
    ranking = scorecard.evaluate(scorecard.load(ROOT / "tests/samples/transposed/plan.yaml")).rankings
    assert ranking[["candidate", "score"]].to_numpy().tolist() == [["Larch", 0.8], ["Maple", 0.7]]


def test_a_last_criterion_with_half_the_weight_is_no_total():
    text = "Criterion,Weight,Maple,Larch\nTone,30,4,3\nSupport,20,4,3\nTotal cost,50,1,5\n"
    assert yaml.safe_load(Read({"t.csv": text}).plan)["weights"] == {"Tone": 0.3, "Support": 0.2, "Total cost": 0.5}


def marks(weight="Weight", rows=(("Tone", 3, 5, 2), ("Depth", 1, 1, 5)), last=""):
    lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
    return Read({"t.csv": f"Criterion,{weight},Elm,Oak\n{lines}{last}"})


@pytest.mark.parametrize(
    "changes", [{"weight": "Weight (1-5)"}, {"last": "Weighted score (out of 5),,4,2.75\n"}, {"last": "Total,,16,11\n"}]
)
def test_a_matrix_keeps_its_weights_beside_a_scale_or_a_total_which_counts_no_cases(changes):
    plan = plan_of(marks(**changes))
    assert (plan["weights"], plan["trials"][0]["summary"]) == ({"Tone": 0.75, "Depth": 0.25}, {})


@pytest.mark.parametrize("title", ["Average response time", "Price per million tokens"])
def test_a_measured_row_of_a_matrix_is_no_mark(title):
    assert not plan_of(marks(rows=[("Tone", 1, 8, 8), (title, 1, 2, 9)]))["weights"]


def test_every_criterion_of_a_long_matrix_is_a_metric():
    assert len(plan_of(marks(rows=[(f"Need {at}", 1, 5, at % 5) for at in range(40)]))["metrics"]) == 40
