"""A resample gives what the selection gives on those very cases, and neither order nor names change it."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.base import limits
from scorecard.confidence.resampling import resamples
from scorecard.confidence.resampling.gate_noise import gate_noise
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.confidence.resampling.winners import frontier_shares
from scorecard.loading import load_uploads
from scorecard.selection.outcome import select
from scorecard.sharing.anonymize import anonymize, restore
from tests import studies
from tests.studies import ROOT, TRIAGE, analysis, candidates, one_fault, plan, table

SOURCE = [{"path": "trials.csv", "columns": {"error": "error"}}]
SAMPLE = ROOT / "tests" / "samples" / "confidence" / "plan.yaml"
UNITS = 32
KINDS = {
    f"{column}-{aggregate}-{better}": {"column": column, "aggregate": aggregate, "better": better, "missing": missing}
    for column, missing in (("ms", "skip"), ("ok", 0))
    for aggregate in ("mean", "min", "max", "p50", "p95", "p7")
    for better in ("higher", "lower")
} | {
    "cost": {"column": "ms", "per": "ok", "better": "lower", "missing": "skip"},
    "speed": {"column": "ok", "per": "ms", "better": "higher", "missing": "skip"},
    "errors": {"column": "errored", "better": "lower"},
    "errors per ms": {"column": "errored", "per": "ms", "better": "lower", "missing": "skip"},
    "all": {"column": "ok", "aggregate": "pass^2", "better": "higher", "missing": 0},
    "any": {"column": "ok", "aggregate": "pass@2", "better": "higher", "missing": 0},
}


def rough_trials(seed, *, ragged=False, errors=0.15, names="ab"):
    """With errors, timeouts, gaps and ties, in documents of one to three cases."""
    draw, rows = random.Random(seed), []
    for document in range(UNITS):
        for question in range(draw.randint(1, 3)):
            repeats, language = draw.randint(2, 4), draw.choice(["de", "en"])
            for name in names:
                for _ in range(draw.randint(2, 4) if ragged else repeats):
                    ms = None if draw.random() < 0.1 else round(draw.lognormvariate(5, 1), -1) + 0.1
                    ok, error = int(draw.random() < 0.75), "boom" * (draw.random() < errors)
                    rows.append((name, f"c{document:02}-{question}", f"d{document:02}", language, ok, ms, error))
    return pd.DataFrame(rows, columns=["candidate", "case", "document", "language", "ok", "ms", "error"])


def written_out(trials, counts):
    """The resample as a table of its own, in which each copy of a case is another case."""
    times = trials["document"].str[1:].astype(int).map(dict(enumerate(counts.astype(int))))
    copies = (trials[times > copy].assign(case=lambda rows, copy=copy: rows["case"] + f"/{copy}") for copy in range(12))
    return pd.concat(copies).to_csv(index=False)


@studies.examples(8)
@given(st.integers(0, 1000), st.booleans(), st.sampled_from([0, 0.15, 0.6]), st.integers(0, resamples.RESAMPLES - 1))
def test_a_resampled_figure_is_the_figure_of_the_resampled_trials(seed, ragged, errors, which):
    trials = rough_trials(seed, ragged=ragged, errors=errors)
    keys = {"metrics": KINDS, "weights": {"all": 1}, "trials": SOURCE, "coverage": "common-cases" if ragged else None}
    found = uncertainty_of(studies.outcome(plan(**keys, cluster="document"), trials.to_csv(index=False)))
    ((_, counts),) = resamples.count_blocks(UNITS)
    expected = studies.outcome(plan(**keys), written_out(trials, counts[:, which])).figures
    for name in "ab":
        drawn = {metric: estimate.draws[which] for metric, estimate in found.resampled[name].metrics.items()}
        assert drawn == pytest.approx(expected.loc[name].to_dict(), rel=1e-11, nan_ok=True)


def test_the_gates_of_a_resample_are_those_of_the_resampled_trials():
    trials = rough_trials(4, errors=0, names="abc")
    metrics = {
        "ok": {"better": "higher", "min": 0.75, "margin": {"absolute": 0.02}, "worst_slice": 0.7},
        "ms": {"better": "lower", "max": 250, "margin": {"relative": 0.1}, "missing": "skip"},
    }
    document = plan(metrics=metrics, incumbent="a", slices=["language"], requirements={"max_worse_cases": 22})
    outcome = studies.outcome(document | {"cluster": "document"}, trials.to_csv(index=False))
    resampled, ((_, counts),) = uncertainty_of(outcome).resampled, resamples.count_blocks(UNITS)
    seen = set()
    for which in range(12):
        again = studies.outcome(document, written_out(trials, counts[:, which]))
        for name in "abc":
            one = {key: only_resample(own, which) for key, own in resampled.items()}
            passed = {each.result.gate.name: each.share == 1 for each in gate_noise(outcome, name, one)[0]}
            assert passed == {gate.gate.name: gate.status == "pass" for gate in again.gates[name]}
            seen |= set(passed.items())
    assert len(seen) == 2 * 6  # each of the six gates went both ways


def only_resample(own, which):
    def repeated(draws):
        return np.full_like(draws, draws[which])

    return own._replace(
        metrics={name: each._replace(draws=repeated(each.draws)) for name, each in own.metrics.items()},
        slices={
            name: [each._replace(draws=repeated(each.draws)) for each in all_] for name, all_ in own.slices.items()
        },
        worse_cases=repeated(own.worse_cases),
    )


@given(st.integers(0, 1000), st.integers(1, 7), st.integers(1, 3))
def test_the_frontier_of_each_resample_by_its_definition(seed, size, metrics):
    draw = np.random.default_rng(seed)
    merits, passes = draw.integers(-2, 2, (metrics, size, 15)).astype(float), draw.random((size, 15)) < 0.8

    def stands(own, at):
        rivals = (merits[:, other, at] - merits[:, own, at] for other in range(size) if passes[other, at])
        return passes[own, at] and not any(lead.min() >= 0 and lead.max() > 0 for lead in rivals)

    expected = [np.mean([stands(own, at) for at in range(15)]) for own in range(size)]
    assert frontier_shares(list(merits), passes).tolist() == pytest.approx(expected)


def test_blocks_of_resamples_give_the_same_as_all_at_once(monkeypatch):
    given = plan(metrics=KINDS, weights={"all": 1}, trials=SOURCE), rough_trials(1).to_csv(index=False)
    whole = analysis(*given)
    monkeypatch.setattr(resamples, "_CELLS_IN_A_BLOCK", 50_000)
    assert analysis(*given) == whole


def test_the_resamples_stay_the_same_in_every_release():
    # Drawn with the standard library's own Mersenne Twister, seeded as NumPy seeds it.
    state = [resamples.SEED]
    for at in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + at) % 2**32)
    twister = random.Random()
    twister.setstate((3, (*state, 624), None))
    drawn = [twister.getrandbits(32) % UNITS for _ in range(UNITS)]
    assert next(resamples.count_blocks(UNITS))[1][:, 0].tolist() == [drawn.count(unit) for unit in range(UNITS)]


def rough_plan(**changes):
    metrics = {
        "ok": {"better": "higher", "min": 0.5, "worst_slice": 0.4},
        "slow": {"column": "ms", "aggregate": "p90", "better": "lower", "max": 2000, "missing": "skip"},
        "ms": {"better": "lower", "max": 600, "missing": "skip"},
    }
    keys = {
        "metrics": metrics,
        "weights": {"ok": 0.6, "slow": 0.2, "ms": 0.2},
        "trials": SOURCE,
        "slices": ["language"],
    }
    keys |= {"coverage": "common-cases", "cluster": "document", "weight_ranges": {"slow": {"max": 0.5}}}
    return plan(**keys | changes)


def by_id(value):
    """The record without its sentences and digests, and with no order among candidates, gates or metrics."""
    if isinstance(value, dict):
        skipped = ("inputs", "rules_sha256", "caveats", "change", "task", "fixture_version")
        return {key: by_id(inner) for key, inner in value.items() if key not in skipped}
    if isinstance(value, list) and value and isinstance(value[0], dict | str):
        return sorted(map(by_id, value), key=lambda each: json.dumps(each, sort_keys=True))
    return value


def test_the_order_of_rows_and_keys_changes_nothing():
    trials, document = rough_trials(2, ragged=True, names="abc"), rough_plan()
    turned = document | {key: dict(reversed(document[key].items())) for key in ("metrics", "weights")}
    shuffled = trials.sample(frac=1, random_state=1).to_csv(index=False)
    assert by_id(analysis(turned, shuffled)) == by_id(analysis(document, trials.to_csv(index=False)))


@pytest.mark.parametrize("slices", [["language"], ["language", "document"]])
def test_anonymizing_and_restoring_change_nothing(slices):
    trials = rough_trials(3, ragged=True, names=["slow-oak", "pine", "yew"])
    trials["document"] = trials["document"].replace("d05", "").str.replace("d", "Acme contract ")
    loaded = load_uploads(studies.files(rough_plan(slices=slices), trials.to_csv(index=False)))
    copy, key, *_ = anonymize(loaded)
    assert b"Acme" not in copy.files["trials.csv"]
    anonymous = load_uploads([("study.zip", copy.as_zip())])
    text = json.dumps(scorecard.analyze(anonymous).to_dict())
    for alias, name in (pair for names in key.names.values() for pair in names.items()):
        text = text.replace(f'"{alias}', f'"{name}')
    expected = by_id(scorecard.analyze(loaded).to_dict())
    assert by_id(json.loads(text)) == expected
    restored = load_uploads([("study.zip", restore(anonymous, key, "key").as_zip())])
    assert by_id(scorecard.analyze(restored).to_dict()) == expected


def test_copies_of_a_case_in_one_cluster_add_no_certainty():
    ok = [1] * 30 + [0] * 10
    document = plan(metrics={"ok": {"better": "higher"}}, weights={"ok": 1})
    copies = table(a={"ok": np.repeat(ok, 10), "document": np.repeat(range(40), 10)})
    once, clustered, naive = (
        analysis(*given)["eligible"][0]["metrics"]["ok"]["interval"]
        for given in ((document, table(a={"ok": ok})), (document | {"cluster": "document"}, copies), (document, copies))
    )
    assert clustered == pytest.approx(once, abs=0.006)
    assert np.ptp(naive) < np.ptp(once) / 3


def test_it_is_clusters_that_must_be_enough():
    trials = table(**{name: {"ok": [1] * 290, "ms": [1] * 290, "doc": np.repeat(range(29), 10)} for name in "ab"})
    record = analysis(plan(cluster="doc"), trials)
    assert (record["verdict"], record["sampling"]["cases"], record["sampling"]["units"]) == ("too_few_cases", 290, 29)


def test_a_case_without_a_cluster_stands_alone():
    record = analysis(plan(cluster="doc"), table(a={"ok": [1] * 40, "ms": [1] * 40, "doc": ["x"] * 5 + [""] * 35}))
    assert record["sampling"]["units"] == 36
    assert "There is no cluster for 35 cases, so each stands alone." in record["caveats"]


@pytest.mark.parametrize(
    ("cluster", "message"),
    [("cas", 'cluster: there is no column "cas". Did you mean "case"?'), ("ms", "must be the same in all trials")],
)
def test_a_faulty_cluster_is_refused(cluster, message):
    assert message in one_fault(plan(cluster=cluster))


def test_the_new_keys_change_only_the_digest():
    with_keys = studies.result(plan(cluster="case", weight_ranges={"ok": {"min": 0.2}}))
    without, at_default = studies.result(plan()), studies.result(plan(weight_ranges={"ok": {"min": 0, "max": 1}}))
    assert {key for key in without if with_keys[key] != without[key]} == {"inputs", "rules_sha256"}
    assert at_default["rules_sha256"] == without["rules_sha256"]


def test_a_stored_plan_with_a_cluster_and_ranges():
    record = scorecard.analyze(scorecard.load(SAMPLE)).to_dict()
    assert (record["sampling"]["cases"], record["sampling"]["units"]) == (64, 32)
    # a: 0.875 and 0.5, b: 0.75 and 0.9. They are level where passed has 0.4 / 0.525 of the weight.
    assert candidates(record)["a"]["rank_shares"][0] == pytest.approx((0.9 - 0.4 / 0.525) / 0.4, abs=0.01)


def test_one_who_ran_too_few_cases_is_resampled_on_its_own_and_costs_the_others_nothing():
    field = {name: {"ok": [1, 1, 0] * 20, "ms": range(start, start + 60)} for name, start in (("a", 0), ("b", 9))}
    document = plan(coverage="common-cases")
    found = candidates(analysis(document, table(**field, c={"ok": [1] * 35, "ms": [5] * 35}, d={"ok": [1], "ms": [5]})))
    assert found["a"] == candidates(analysis(document, table(**field)))["a"]
    assert found["c"]["metrics"]["ok"]["interval"] == [pytest.approx(0.025 ** (1 / 35), abs=1e-6), 1]
    assert (found["c"]["pass_share"], found["d"]["metrics"]["ok"]["interval"]) == (0, None)


def test_too_many_figures_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(limits, "RESAMPLED_FIGURES", 155)  # 12 candidates × (7 metrics + 6 slices) = 156
    with pytest.raises(scorecard.ScorecardError, match="156 figures to resample"):
        uncertainty_of(select(studies.loaded(TRIAGE)))
