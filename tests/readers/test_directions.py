import pytest

from scorecard.readers.cells.directions import direction_of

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
