"""What the brief says, on studies that can be worked out by hand."""

import pytest

import scorecard
from scorecard.base import limits
from scorecard.document.terminal import as_plain_text
from scorecard.exports.contents import result_of
from scorecard.selection.scenarios import whole_percents
from tests import studies
from tests.studies import plan, table

CASES = 500
METRICS = {"task_success": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 1, "unit": "USD", "cap": 1}}


def solving(solved, cost, cases=CASES):
    return {"task_success": [int(at < solved) for at in range(cases)], "cost_usd": [cost] * cases}


def priced(**changes):
    return plan(**{"metrics": METRICS, "weights": {"task_success": 0.6, "cost_usd": 0.4}} | changes)


def said(document, trials, **what_if):
    """On one line."""
    outcome = scorecard.evaluate(studies.study(document, trials), **what_if)._outcome
    return " ".join(as_plain_text(result_of(outcome, in_full=False), 300).split())


# old scores 0.6 × 0.648 + 0.4 × 0.55 = 0.6088, and new 0.6 × 0.6 + 0.4 × 0.85 = 0.7.
CHEAPER_BUT_WORSE = table(old=solving(324, 0.45), new=solving(300, 0.15))
SWITCHING = priced(incumbent="old", monthly_requests=10_000)


def test_a_switch_says_what_it_saves_and_what_it_gives_up_before_any_score():
    text = said(SWITCHING, CHEAPER_BUT_WORSE)
    opening = "Switch from old to new. Of the 2 that qualify, it does best on the declared weights."
    price = "new costs $1,500 a month, $3,000 less than today. Task success falls from 64.8% to 60%."
    assert f"{opening} {price} How sure? Over 500 cases, the overall lead of new is more than chance." in text
    rows = ["Task success 64.8% → 60% ▼ Worse, real", "Cost a month $4,500 → $1,500 ▲ Better, real", "0.700"]
    assert -1 < text.find(rows[0]) < text.find(rows[1]) < text.find(rows[2])


def test_what_would_change_the_answer():
    """24 more solved cases cost 500 × $0.30. old draws level at 0.7 when its cost earns 0.3112, at $0.222."""
    text = said(SWITCHING, CHEAPER_BUT_WORSE)
    assert "old pays if one more solved case is worth over $6.25." in text
    assert "old wins if its price falls by 51%, to $0.222." in text
    # They are level where w × 0.048 = (1 − w) × 0.3, at 86.2%.
    assert "old wins if task success counts for 87% of the score, instead of 60%." in text
    text = said(SWITCHING | {"scenarios": {"quality": {"task_success": 1}}}, CHEAPER_BUT_WORSE)
    assert "Other priorities pick old under quality." in text


def test_the_dearer_choice_says_below_what_worth_the_cheaper_one_is_enough():
    """100 more solved cases cost 500 × $0.10."""
    text = said(priced(), table(a=solving(400, 0.2), b=solving(300, 0.1)))
    assert "Choose a." in text
    assert "b is enough if one more solved case is worth under $0.50." in text


def test_no_price_is_put_on_a_gain_that_may_be_chance():
    assert "solved case" not in said(priced(), table(a=solving(301, 0.5), b=solving(300, 0.1)))
    assert "solved case" not in said(priced(), table(a=solving(3, 0.5, cases=4), b=solving(2, 0.1, cases=4)))


@pytest.mark.parametrize(("scale", "is_said"), [(None, True), ({"worst": 0.9, "best": 0}, False)])
def test_a_scale_from_a_limit_that_decides_the_winner(scale, is_said):
    """b gains 0.4 × 0.2 on cost and loses 0.6 × 0.1. Against twice the limit, it would gain only 0.04."""
    metrics = METRICS | {"cost_usd": METRICS["cost_usd"] | ({"scale": scale} if scale else {})}
    text = said(priced(metrics=metrics), table(a=solving(350, 0.3), b=solving(300, 0.1)))
    assert "Choose b." in text
    assert ("against its limit of $1, and that decides the winner: against $2, it is a." in text) == is_said


ALIKE = {"a": solving(301, 0.1), "b": solving(300, 0.1)}


@pytest.mark.parametrize(
    ("keys", "field", "words"),
    [
        ({}, ALIKE, "It is too close to call between a and b. So far, a is the first choice."),
        ({"incumbent": "a"}, ALIKE, "Keep a: it is too close to call between a and b."),
        ({"incumbent": "b"}, ALIKE, "too close to call between a and b. So far, the figures favour switching to a."),
        (
            {"incumbent": "c"},
            ALIKE | {"c": solving(99, 0.5)},
            "Switch from c to a, but it is too close to call against b.",
        ),
        ({}, {"a": ALIKE["b"], "b": ALIKE["b"]}, "It is too close to call between a and b. They tie."),
        ({"incumbent": "c"}, {"a": ALIKE["b"], "b": ALIKE["b"], "c": solving(99, 0.5)}, "to a or b, which tie."),
        (
            {"incumbent": "b", "switching_margin": 0.5},
            {"a": solving(400, 0.1), "b": solving(300, 0.1)},
            "Keep b. a scores higher, but by less than the plan asks for a switch.",
        ),
        ({"incumbent": "b"}, {"a": solving(300, 0.1), "b": solving(400, 1.0)}, "Switch from b to a."),
        ({"incumbent": "b"}, {"a": solving(300, 0.1), "b": solving(400, None)}, "too early to say whether to switch"),
        ({}, {"a": solving(300, 0.1)}, "Choose a. It is the only candidate, and meets every requirement."),
    ],
)
def test_the_headline(keys, field, words):
    assert words in said(priced(**keys), table(**field))


def test_two_that_are_too_close_are_equal_within_points_of_success():
    """One case in 500 differs, and the range allows for a few more that were not seen."""
    assert "On task success, those two are probably equal within 2 points." in said(priced(), table(**ALIKE))


def test_where_nobody_qualifies_it_names_the_closest():
    metrics = METRICS | {
        "task_success": {"better": "higher", "min": 0.9},
        "cost_usd": METRICS["cost_usd"] | {"max": 0.5},
    }
    text = said(priced(metrics=metrics), table(a=solving(400, 0.1), b=solving(300, 0.9)))
    assert "Nobody qualifies. a misses 1 requirement, and the others more." in text
    assert "Task success is 80%; the minimum is 90%" in text


def test_an_incumbent_that_is_out_is_still_what_the_losses_are_measured_against():
    metrics = METRICS | {"cost_usd": METRICS["cost_usd"] | {"max": 0.4}}
    text = said(priced(metrics=metrics, incumbent="old"), CHEAPER_BUT_WORSE)
    assert "Switch from old to new. The incumbent, old, is out on" in text
    assert "64.8% → 60% ▼ Worse, real" in text


@pytest.mark.parametrize(
    ("cases", "solved", "mark"), [(20, 10, "too few cases to say"), (40, 19, "within chance"), (40, 5, "real")]
)
def test_each_change_is_marked(cases, solved, mark):
    trials = table(old=solving(20, 0.9, cases), new=solving(solved, 0.01, cases))
    assert f"▼ Worse, {mark} " in said(priced(incumbent="old"), trials)


def test_a_large_study_is_not_resampled_and_then_shows_every_loss(monkeypatch):
    monkeypatch.setattr(limits, "QUICK_TRIALS", 80)
    metrics = {f"m{at}": {"better": "higher"} for at in range(12)}
    old, new = ({name: [level] * 40 for name in metrics} for level in (0.6, 0.5))
    text = said(plan(metrics=metrics, weights={"m0": 1}, incumbent="old"), table(old=old, new=new | {"m0": 0.9}))
    assert text.count("0.6 → 0.5 ▼ Worse, not tested") == 11
    assert "Nothing was tested against chance" in text


def test_a_what_if_is_said():
    assert "What-if: old at 40% of its cost." in said(SWITCHING, CHEAPER_BUT_WORSE, cost_factors={"old": 0.4})


def test_notes_on_reading_are_no_caveats_and_the_json_keeps_them():
    study, note = studies.study(plan(), "Results\n" + studies.TRIALS), "above the header"
    result = scorecard.evaluate(study)
    before, reading = repr(result).split("How the files were read")
    assert (note in before, note in reading, note in " ".join(result.to_dict()["caveats"])) == (False, True, True)


def test_a_plans_own_note_is_a_thing_to_check():
    assert "To check - The grader is new." in said(priced(notes=["The grader is new."]), CHEAPER_BUT_WORSE)


def test_those_out_for_the_same_reason_share_a_sentence():
    trials = table(**{name: {"ok": [1, 1], "ms": [2000, 2000]} for name in "abc"}, d={"ok": [1, 1], "ms": [5, 5]})
    text = " ".join(repr(scorecard.evaluate(studies.study(plan(), trials))).split())
    assert "Out: a, b and c on ms." in text
    assert text.count("the limit is 1,000") == 1


@pytest.mark.parametrize(
    ("weights", "percents"),
    [((5, 3, 2), (50, 30, 20)), ((1, 1, 1), (33, 33, 33)), ((0.478, 0.267, 0.255), (48, 27, 25)), ((999, 1), (100, 0))],
)
def test_weights_in_whole_percent(weights, percents):
    found = tuple(whole_percents(dict(zip("abc", weights, strict=False))).values())
    assert found == percents


@pytest.mark.parametrize(
    ("margin", "words"),
    [(0.085, "old wins if task success counts for 62%"), (0.095, "new wins if cost counts for 42%")],
)
def test_the_nearest_weight_allows_for_the_switching_margin(margin, words):
    """With w on success, new leads by 0.3 − 0.348 w: 0.0877 at 61%, 0.0842 at 62%, 0.0947 at 59%, 0.0982 at 58%."""
    assert words in said(SWITCHING | {"switching_margin": margin}, CHEAPER_BUT_WORSE)


def test_a_lead_is_not_said_to_be_over_an_incumbent_that_is_out_by_a_close_call():
    metrics = METRICS | {"task_success": {"better": "higher", "min": 0.6}}
    trials = table(old=solving(299, 0.05), new=solving(301, 0.5), c=solving(301, 0.9))
    how_sure = studies.brief(studies.outcome(priced(metrics=metrics, incumbent="old"), trials)).how_sure
    assert "the overall lead of new over the other challengers is more than chance." in how_sure
    assert "old is out only by a close call" in how_sure


@pytest.mark.parametrize("columns", [("input_cost", "output_cost"), ("cost_per_1k_tokens",)])
def test_a_part_of_the_cost_is_not_called_the_cost_of_a_request(columns):
    metrics = {"task_success": {"better": "higher"}} | {
        name: {"better": "lower", "max": 1, "unit": "USD"} for name in columns
    }
    field = {
        name: {"task_success": solving(solved, 0)["task_success"]} | dict.fromkeys(columns, cost)
        for name, solved, cost in (("a", 300, 0.1), ("b", 400, 0.9))
    }
    text = said(plan(metrics=metrics, weights={"task_success": 0.5, columns[0]: 0.5}), table(**field))
    assert f"For a: {columns[0].replace('_', ' ')} $0.10" in text
    assert ("a request" in text, "solved case" in text) == (False, False)


def test_the_closest_are_so_by_their_figures_and_not_by_their_names():
    metrics = METRICS | {"task_success": {"better": "higher", "min": 0.9}}
    field = {name: solving(50 + at, 0.1) for at, name in enumerate("abcdef")} | {"z": solving(449, 0.1)}
    text = said(priced(metrics=metrics), table(**field))
    assert "z Task success is 89.8%" in text
    assert "For z to qualify" in text


@pytest.mark.parametrize(("cost", "words"), [(0.101, "falls by 1%, to $0.10."), (30, "falls by over 99%, to $0.10.")])
def test_the_rival_that_needs_the_smallest_cut_in_price(cost, words):
    metrics = METRICS | {"cost_usd": {"better": "lower", "max": 0.1, "unit": "USD"}}
    field = {f"a{at}": solving(450, 90) for at in range(11)} | {"m": solving(100, 0.09), "z": solving(450, cost)}
    assert f"z wins if its price {words}" in said(priced(metrics=metrics), table(**field))


@pytest.mark.parametrize("cheap", ["a", "z"])
def test_a_tie_reads_the_same_whatever_the_names(cheap):
    """Both score 0.75, and old 0.65."""
    field = {"old": solving(400, 0.5), cheap: solving(300, 0.1), "b": solving(450, 0.4)}
    text = said(SWITCHING | {"weights": {"task_success": 0.5, "cost_usd": 0.5}}, table(**field))
    assert "Those that tie cost $1,000 to $4,000 a month." in text
    assert f"Also worse than old: {cheap} on task success (80% → 60%)." in text


def test_a_more_successful_candidate_is_named_though_it_is_not_the_runner_up():
    text = said(priced(), table(a=solving(300, 0.1), b=solving(250, 0.1), c=solving(450, 0.9)))
    assert "The best task success among them is 90%, for c." in text
