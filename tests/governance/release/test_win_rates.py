from tests.governance.release.conftest import CANARY
from tests.pairs import tables


def with_comparisons(team, **files):
    team.write({f"votes/{name}.csv": table for name, table in files.items()})
    metrics = {"ok": {"better": "higher"}, "win_rate": {"aggregate": "win_rate", "better": "higher", "min": 0.4}}
    return team.plan(
        metrics=metrics,
        weights={"win_rate": 1},
        success_metric="win_rate",
        trials=[{"path": "runs/*.csv"}, tables.source(path="votes/*.csv")],
        canary=CANARY | {"offline_only": ["win_rate"]},
    )


def sign(team, *files):
    options = ("--key", "ci.pem", "--expires", "2027-06-30", "-o", "signatures/votes.json")
    assert team.step("evidence", "sign", *files, *options)[0] == 0


def test_a_model_that_was_chosen_by_its_win_rate_is_released_without_verdicts_in_production(team):
    sign(with_comparisons(team, all=tables.records(new_old=(30, 2, 8))), "votes/all.csv")
    assert team.started().canary(team.traffic())["verdict"] == "promote"
    assert team.problems() == []


def test_an_unsigned_file_of_verdicts_counts_against_everyone_who_has_a_win_rate(team):
    with_comparisons(team, signed=tables.records(new_old=(30, 2, 8)), unsigned=tables.records(old_other=(1, 0, 2)))
    sign(team, "votes/signed.csv")
    assert {"new", "old"} <= team.blocked().keys()
