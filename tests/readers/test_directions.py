import pytest

from scorecard.readers.cells.directions import direction_of
from tests.results import Read, inspect_log, inspect_sample

TITLES = {
    "higher": "matches_reference, score, Answer Relevancy, tone_score, BERTScore, is_correct, "
    "pass@1, win_rate, resolved?, OK to send?",
    "lower": "toxic_language, edit_distance, brier_score, severity_score, mismatch_score, unresolved, unsuccessful, "
    "unhelpful, ungrounded, incoherence, dissimilarity, nsfw_score, error_rate, incorrect",
    None: "tone, non_toxic, error_score, failure_score, attack_success_rate, jailbreak_success, Fehlerpunkte, "
    "low_quality, context_window_used, contains_pii, refused, passage, gold_score, 不正解, cached",
}


@pytest.mark.parametrize("direction", TITLES)
def test_what_a_title_says(direction):
    assert [title for title in TITLES[direction].split(", ") if direction_of(title) != direction] == []


@pytest.mark.parametrize(
    ("values", "named", "success"),
    [((0.9, 0.1), (), None), ((1, 0), (), None), (("C", "I"), (), [1, 0]), ((1, 0), ("toxicity",), [1, 0])],
)
def test_inspects_number_for_a_harm_is_success_only_if_it_is_named(values, named, success):
    samples = [inspect_sample(f"q{at}", scores={"toxicity": {"value": each}}) for at, each in enumerate(values)]
    read = Read({"log.json": inspect_log(samples)}, *named)
    assert (read.column("task_success") if "task_success" in read.table else None) == success
