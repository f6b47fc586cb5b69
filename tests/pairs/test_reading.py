import pandas as pd
import pytest

import scorecard
from scorecard.base import limits
from tests import studies
from tests.pairs import tables
from tests.pairs.tables import HEADER, PAIRS, plan, rates, records, source
from tests.studies import one_fault, result

THREE_TO_ONE = records(x_y=(3, 0, 1))
STAGES = [{"traffic": 5, "min_observations": 100, "min_duration": "1h"}, {"traffic": 100}]
CANARY = {"stages": STAGES, "margins": {"win_rate": {"absolute": 0.1}}}
UNKNOWN = {"x": None, "y": None}


def notices(document, table):
    return {each["code"]: each for each in result(document, table)["notices"]}


@pytest.mark.parametrize(
    ("first", "second", "tie", "none"),
    [
        ("model_a", "model_b", "tie (bothbad)", "garbage"),
        ("A", "b", "Draw", ""),
        ("Left", "RIGHT", "both bad", "N/A"),
        ("first", "second", "equal", "error"),
        ("X", " y ", "TIE", "null"),
        ("[[A>>B]]", "[[B>A]]", "A=B", "parse_error"),
        ("Response 1", "B is better", "tied", "-"),
    ],
)
def test_verdicts_in_their_usual_spellings(first, second, tie, none):
    table = HEADER + "".join(f"q{at},x,y,{cell}\n" for at, cell in enumerate([first, first, first, second, tie, none]))
    found = result(plan(), table)
    assert studies.candidates(found)["x"]["metrics"]["win_rate"] == 0.7
    assert "The win rate leaves out 1 of 6 comparisons, for lack of a verdict." in found["caveats"]


def test_codes_are_asked_about_until_a_map_says_what_they_mean():
    table = HEADER + "q1,x,y,1\nq2,x,y,1.0\nq3,y,x,2\nq4,x,y,0\n"
    assert rates(plan(), table) == UNKNOWN
    assert "pairs: {map: {<a cell>: <a, b or tie>}}" in notices(plan(), table)["unread_verdicts"]["message"]
    assert "pairs" not in result(plan(), table)
    assert rates(plan(trials=[source({"map": {"1": "a", "2": "b", "0": "tie"}})]), table)["x"] == 0.875


@pytest.mark.parametrize("cell", ["slightly A", "z"])
def test_one_unread_verdict_holds_back_everyone_until_it_is_skipped(cell):
    table = records(x_y=(3, 0, 1), y_z=(1, 0, 1)) + f"q900,x,y,{cell}\n"
    assert set(rates(plan(), table).values()) == {None}
    document = plan({"against": "y"}, answers={"unread_verdicts": "skip"})
    assert rates(document, table) == {"x": 0.75, "y": 0.5, "z": 0.5}
    assert notices(document, table)["verdicts_skipped"]["fields"]["count"] == 1


@pytest.mark.parametrize("names", ["AB", "12"])
def test_a_verdict_that_is_a_name_and_the_other_position_is_asked_about(names):
    one, other = names
    table = HEADER + f"q1,{one},{other},{one}\nq2,{other},{one},{one}\nq3,{one},{other},tie\nq4,{one},{other},{one}\n"
    assert "verdict_names" in notices(plan(), table)
    found = [rates(plan(answers={"verdict_names": each}), table)[one] for each in ("names", "positions")]
    assert found == [0.875, 0.625]


def test_unread_human_verdicts_are_counted_and_hold_nothing_back():
    table = "question,model_a,model_b,winner,human\n1,x,y,A,A\n2,x,y,A,hmm\n3,x,y,,\n4,x,y,B,\n"
    found = result(plan(trials=[source({"human": "human", "map": {"": "tie"}})]), table)
    assert found["pairs"]["human"]["comparisons"] == 1
    assert studies.candidates(found)["x"]["metrics"]["win_rate"] == 0.625
    assert any('"human" of trials.csv is read as no verdict in 1 row' in each for each in found["caveats"])


def test_a_row_that_stands_twice_is_asked_about():
    table = THREE_TO_ONE + "q000,x,y,model_a\n"
    assert rates(plan(), table) == UNKNOWN
    found = [rates(plan(answers={"copied_comparisons": each}), table)["x"] for each in ("copies", "repeats")]
    assert found == [0.75, 0.8]
    by_two_judges = "question,judge,model_a,model_b,winner\n1,j,x,y,A\n1,k,x,y,A\n2,j,x,y,B\n2,k,x,y,A\n"
    assert rates(plan(), by_two_judges)["x"] == 0.75


def test_exports_that_overlap_are_asked_about():
    table, document = tables.arena(6), plan(trials=[source({"human": "human"}, path="*.csv")])
    files = {"monday.csv": table[:20].to_csv(index=False), "friday.csv": table[10:].to_csv(index=False)}
    assert notices(document, files)["copied_comparisons"]["fields"]["count"] == 10
    once = result(document, {"all.csv": table.to_csv(index=False)})["pairs"]
    assert result(document | {"answers": {"copied_comparisons": "copies"}}, files)["pairs"] == once


def test_without_questions_equal_rows_are_copies_only_if_they_have_an_id():
    assert rates(plan(), "model_a,model_b,winner\nx,y,A\nx,y,A\nx,y,A\nx,y,B\n")["x"] == 0.75
    assert rates(plan(), "id,model_a,model_b,winner\n1,x,y,A\n2,x,y,A\n2,x,y,A\n3,x,y,B\n") == UNKNOWN


def test_a_copy_of_a_file_is_refused():
    document = plan(trials=[source(path=["one.csv", "two.csv"])])
    assert "two.csv: this file is a copy of one.csv" in one_fault(
        document, dict.fromkeys(["one.csv", "two.csv"], THREE_TO_ONE)
    )


def test_a_model_against_itself_is_left_out_and_counted():
    table = THREE_TO_ONE + "q900,x,x,A\nq901,x,x-old,B\n"
    document = plan(trials=[source(rename={"x-old": "x"})])
    assert rates(document, table) == {"x": 0.75, "y": 0.25}
    assert notices(document, table)["against_itself"]["fields"]["count"] == 2


def test_filters_and_exclusions_work_as_for_trials():
    table = "question,turn,model_a,model_b,winner\nq1,1,x,y,A\nq1,2,x,y,B\nq2,1,y,x,A\nq3,1,y,x,tie\n"
    document = plan(trials=[source(where={"turn": ["1"]}, exclude={"q2": "Broken."})])
    assert rates(document, table)["x"] == 0.75
    found = notices(document, table)
    assert (found["rows_left_out"]["fields"]["count"], found["cases_excluded"]["fields"]["count"]) == (1, 1)


def test_without_a_column_of_questions_each_comparison_is_a_case_and_the_brief_says_so():
    outcome = studies.outcome(plan(), "model_a,model_b,winner\nx,y,A\ny,x,A\nx,y,tie\n")
    assert outcome.study.size == "2 candidates, 3 cases, 3 comparisons"
    assert any("ranges are too narrow" in each for each in studies.brief(outcome).to_check)


@pytest.mark.parametrize("dropped", [[], ["question"]])
def test_the_order_of_rows_and_files_changes_nothing(dropped):
    table = tables.arena(30).drop(columns=dropped)
    document = plan({"worst_slice": 0.2}, slices=["language"], trials=[source({"human": "human"}, path="*.csv")])

    def found(rows):
        study = studies.study(
            document, {"1.csv": rows[:50].to_csv(index=False), "2.csv": rows[50:].to_csv(index=False)}
        )
        return [studies.without_inputs(each(study).to_dict()) for each in (scorecard.evaluate, scorecard.analyze)]

    assert found(table) == found(table.sample(frac=1, random_state=1))


def test_a_data_frame_gives_the_figures_of_its_file():
    table = tables.arena(10)
    study = scorecard.load(plan(trials=[{"pairs": PAIRS}]), trials=table)
    assert scorecard.evaluate(study).to_dict()["pairs"] == result(plan(), table.to_csv(index=False))["pairs"]
    assert scorecard.propose(table)["trials"] == [
        {"pairs": PAIRS | {"human": "human"}, "columns": {"case": "question"}}
    ]


def test_prompts_as_questions_get_short_ids():
    table = pd.DataFrame({"prompt": ["How do I reset my password?"] * 2, "model_a": "x", "model_b": ["y", "z"]})
    found = result(plan(incumbent="y"), table.assign(winner="A").to_csv(index=False))
    assert (found["coverage"]["compared_cases"], "password" in str(found)) == (1, False)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (plan({"against": "xx"}), 'metrics.win_rate.against: "xx" has no trials. Did you mean "x"?'),
        (plan({"column": "winner"}), "reads the verdicts that its source names"),
        (plan({"missing": 0}), "a number cannot stand for both sides"),
        (plan({"better": "lower", "max": 1}), "higher is better"),
        (plan({"unit": "ms"}), "a win rate is a share"),
        (plan({"per": "winner"}), "per divides one total by another"),
        (plan(trials=[source({"verdict": "winer"})]), 'no column "winer" (pairs.verdict names it). Did you mean'),
        (plan(trials=[source({"b": "model_a"})]), "it names one column twice"),
        (plan(trials=[source({"map": {"1": "left"}})]), "expected a, b, tie or unknown"),
        (plan(trials=[source(candidate="x")]), "candidate is for one candidate's trials"),
        (plan(trials=[source(rename={"xx": "z"})]), 'there is no candidate "xx". Did you mean "x"?'),
        (plan(requirements={"must_pass": {"cases": ["q000"]}}), "a win rate has none"),
        (plan(requirements={"max_worse_cases": 1}, incumbent="x"), "a win rate has none"),
        (plan(requirements={"min_trials_per_case": 2}), "this study has only comparisons"),
        (plan(metrics=plan()["metrics"] | {"cost": {"better": "lower"}}), "comparisons gives only win rates"),
        (
            plan(
                release={"roles": ["owner"], "canary": CANARY},
                incumbent="x",
            ),
            "production cannot",
        ),
    ],
)
def test_what_cannot_work_is_refused(document, words):
    assert any(words in fault for fault in studies.faults(document, THREE_TO_ONE))


def test_each_of_a_win_rate_and_its_table_needs_the_other():
    assert "needs a table of comparisons" in one_fault(plan(trials=[{"path": "trials.csv"}]))
    document = studies.plan(metrics={"ok": {"better": "higher", "against": "a"}}, weights={"ok": 1})
    assert "only a win rate is measured against" in one_fault(document)
    files = {"trials.csv": studies.TRIALS, "pairs.csv": THREE_TO_ONE}
    assert "no metric reads them" in one_fault(
        studies.plan(trials=[{"path": "trials.csv"}, source(path="pairs.csv")]), files
    )


def test_an_empty_name_is_refused_with_its_place():
    assert one_fault(plan(), THREE_TO_ONE + "q9,x,,A\n").startswith(
        "trials.csv, row 6, column model_b: the cell is empty"
    )


def test_a_row_of_totals_is_left_out_with_a_note():
    assert "totals_left_out" in notices(plan(), THREE_TO_ONE + "Total,,,4\n")
    assert rates(plan(), THREE_TO_ONE + "Total,,,4\n")["x"] == 0.75


@pytest.mark.parametrize("slip", ["x.", "**x**", "\uff58", "X"])
def test_a_slip_in_a_name_is_no_new_opponent(slip):
    assert "Spell them the same if they are one" in one_fault(plan(), THREE_TO_ONE + f"q9,{slip},y,A\n")


def test_a_stray_name_in_the_field_is_named_in_the_brief():
    table, said = records(x_y=(30, 0, 10), stray_y=(1, 0, 0)), "The field counts stray like any other"
    assert studies.brief(studies.outcome(plan(), table)).to_check[0].startswith(said)
    assert said not in str(result(plan({"against": "y"}), table)["caveats"])


def test_too_many_candidates_are_refused():
    table = HEADER + "".join(f"q1,base,m{at},A\n" for at in range(limits.PAIRED_CANDIDATES))
    assert "found 201 candidates, and the limit for a win rate is 200" in one_fault(plan(), table)
