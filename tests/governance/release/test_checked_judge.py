"""A release of a study whose judge people have checked."""

from tests.governance.release.conftest import CANARY, RUNS

METRICS = {
    "ok": {"better": "higher"},
    "ms": {"better": "lower", "max": 1000},
    "by_people": {"column": "ok", "better": "higher", "checked_by": "human", "min": 0.5},
}
# People agree with the judge, except that they fail everything that fast says.
LABELS = "candidate,case,human\n" + "".join(
    f"{name},c{at},{0 if name == 'fast' else ok}\n"
    for name, (passes, _) in RUNS.items()
    for at, ok in enumerate(passes)
)


def test_labels_are_signed_bundled_and_verified_and_the_canary_watches_the_judge(team):
    team.write({"runs/labels.csv": LABELS})
    team.plan(metrics=METRICS, labels="runs/labels.csv", canary=CANARY | {"offline_only": ["by_people"]})
    assert team.blocked() == {name: ["signature_missing"] for name in RUNS}
    team.sign(*RUNS, "labels")
    assert [each["id"] for each in team.project.json("evaluate", "plan.json")["eligible"]] == ["new", "old"]
    team.started()
    assert team.problems() == []
    assert team.canary(team.traffic())["verdict"] == "promote"
    (bundled,) = (team.folder / "bundle").rglob("labels.csv")
    bundled.write_text(LABELS.replace("fast,c0,0", "fast,c0,1"), encoding="utf-8")
    assert any(file.endswith("labels.csv") for _, file in team.problems())
