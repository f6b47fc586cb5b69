"""How well people's labels correct a judge. Run it with `make simulate`.

It prints the figures for docs/reference/judges.md, and exits 1 if a figure misses its bound: a corrected range must
hold the people's figure 93% of the time, and on the public answers be narrower than Wilson's from the labels alone.
Among equal candidates, at most 5% of studies may give a clear lead.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import scorecard
from scorecard.base.precision import Floats
from scorecard.confidence.more_labels import advice_on_labels
from scorecard.confidence.resampling.leads import LeadTest, score_estimate
from scorecard.confidence.resampling.run import panels_of, resample
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.metrics.ranges.corrections import round_ends
from scorecard.metrics.ranges.estimates import Estimate
from scorecard.selection.outcome import Outcome, select

ANSWERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "judged-answers" / "answers.csv"
DRAWS, LABELS = 2000, (50, 100, 200)
_AT_ONCE = 500  # candidates, of many independent studies that are loaded as one
_LEAST_COVERAGE, _MOST_FALSE_LEADS = 0.93, 0.05
_Z = 1.959964

Row = dict[str, float]


def _outcome(scores: Floats, labels: Floats, sizes: Mapping[str, int], **keys: Any) -> Outcome:
    """Arrays have a row for each candidate. Cases are independent, so the first few are a random draw."""
    names, cases = np.indices(scores.shape)
    columns = {f"people {name}": np.where(cases < size, labels, np.nan).ravel() for name, size in sizes.items()}
    table = pd.DataFrame({"candidate": names.ravel() + 1000, "case": cases.ravel() + 10_000, "score": scores.ravel()})
    metric = {"column": "score", "better": "higher", "missing": "skip", "pareto": False} | keys
    plan = {"format": 2, "version": "v1", "task": "Simulation", "as_of": "2027-01-01"} | {
        "metrics": {name: metric | {"checked_by": f"people {name}"} for name in sizes},
        "weights": {next(iter(sizes)): 1},
        "answers": {"labels_not_random": "random", "label_scale": "same"},
    }
    return select(scorecard.load(plan, trials=table.assign(**columns)))


def _estimates(outcome: Outcome) -> list[Mapping[str, Estimate]]:
    with np.errstate(all="ignore"):
        found = resample(outcome, list(panels_of(outcome)), lambda share: None)
    return [found[name].metrics for name in outcome.candidates]


def _wilson(values: Floats) -> tuple[float, float]:
    values = values[~np.isnan(values)]
    size, rate = len(values), float(values.mean())
    middle, reach = rate + _Z**2 / (2 * size), _Z * np.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    return (middle - reach) / (1 + _Z**2 / size), (middle + reach) / (1 + _Z**2 / size)


def on_public_answers(judge: str, draws: int) -> dict[int, Row]:
    """Each draw takes all 301 questions anew, for all 12 systems."""
    table = pd.read_csv(ANSWERS)
    table.loc[table[[judge, "human"]].isna().any(axis="columns"), [judge, "human"]] = np.nan
    scores, labels = (table.pivot(index="candidate", columns="case", values=key).to_numpy() for key in (judge, "human"))
    random, at_once = np.random.default_rng(1), _AT_ONCE // len(scores)
    found: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in LABELS}
    for start in range(0, draws, at_once):
        drawn = random.integers(scores.shape[1], size=(min(at_once, draws - start), scores.shape[1]))
        own, said = (np.concatenate([each[:, cases] for cases in drawn]) for each in (scores, labels))
        estimates = _estimates(_outcome(own, said, {str(size): size for size in LABELS}))
        for at, truth in enumerate(np.tile(np.nanmean(labels, axis=1), len(drawn))):
            for size, record in found.items():
                ranges = {"judge": _wilson(own[at]), "labels": _wilson(said[at, :size])}
                for name, (low, high) in (ranges | {"corrected": estimates[at][str(size)].bounds}).items():
                    record[name].append(low <= truth <= high)
                    record[f"{name} width"].append(high - low)
    return {size: {name: float(np.mean(each)) for name, each in own.items()} for size, own in found.items()}


class World(NamedTuple):
    """People would give every candidate the same figure, and the judge favours the first."""

    cases: int
    candidates: int
    rate: float  # of passes, or where the mean lies on a scale of grades
    wrong_pass: tuple[float, float]  # how often the judge rates an answer higher than people: the first's, the others'
    wrong_fail: float
    steps: int = 1  # from the lowest grade to the highest

    def draw(self, studies: int, random: np.random.Generator, lead: float = 0) -> tuple[Floats, Floats]:
        """Scores and labels. A case is the same for two candidates about a third of the time. The last has `lead`."""
        shape = (studies, self.candidates, self.cases, self.steps)
        shared = random.random((studies, 1, self.cases, self.steps))
        luck = np.where(random.random((*shape[:3], 1)) < 0.6, shared, random.random(shape))
        rates = np.array([*[self.rate] * (self.candidates - 1), self.rate + lead])[:, None, None]
        labels, chance = (luck < rates).sum(axis=3), random.random(shape[:3])
        kind = np.array([self.wrong_pass[0], *[self.wrong_pass[1]] * (self.candidates - 1)])[:, None]
        scores = np.clip(labels + (chance < kind) - (chance > 1 - self.wrong_fail), 0, self.steps)
        return scores.reshape(-1, self.cases) / 1, labels.reshape(-1, self.cases) / 1


WORLDS = {
    "300 cases, favoured by 12 points": World(300, 2, 0.7, (0.5, 0.1), 0.1),
    "the same, among five candidates": World(300, 5, 0.7, (0.5, 0.1), 0.1),
    "the same, at a rate of 95%": World(300, 2, 0.95, (0.9, 0.1), 0.02),
    "2,000 cases, a judge that errs only in its favour, by 4 points": World(2000, 2, 0.6, (0.1, 0), 0),
    "the same, by 10 points": World(2000, 2, 0.6, (0.25, 0), 0),
    "300 cases, grades from 0 to 4": World(300, 2, 0.7, (0.5, 0.15), 0.15, steps=4),
    "2,000 cases, grades, a judge that errs only in its favour": World(2000, 2, 0.7, (0.1, 0), 0, steps=4),
}


def among_equals(world: World, studies: int) -> Row:
    """The page asks for round after round until a lead is clear, so any clear look counts."""
    rounds = {f"round {end}": end for end in round_ends(world.cases)}
    sizes = {str(size): size for size in LABELS} | rounds
    random, at_once, hits = np.random.default_rng(2), _AT_ONCE // world.candidates, defaultdict(list)
    for start in range(0, studies, at_once):
        scale = {"worst": 0, "best": world.steps}
        outcome = _outcome(*world.draw(min(at_once, studies - start), random), sizes, scale=scale)
        estimates = _estimates(outcome)
        for first in range(0, len(estimates), world.candidates):
            members = estimates[first : first + world.candidates]
            is_clear = {name: _is_clear(outcome, members, name) for name in sizes}
            hits["as long as asked"].append(any(is_clear[name] for name in rounds))
            for name in map(str, LABELS):
                low, high = members[0][name].bounds
                hits[f"holds {name}"].append(low <= world.rate * world.steps <= high)
                hits[name].append(is_clear[name])
    return {name: float(np.mean(each)) for name, each in hits.items()}


def _is_clear(outcome: Outcome, members: list[Mapping[str, Estimate]], name: str) -> bool:
    best = max(outcome.rules.metrics[name].scale or (1,))
    with np.errstate(all="ignore"):
        scores = [score_estimate(outcome.rules, {name: 1}, round(own[name].figure / best, 6), own) for own in members]
        return not LeadTest({str(at): score for at, score in enumerate(scores)}).too_close


def following_the_page(lead: float, studies: int) -> Row:
    """With a true lead for the candidate that the judge does not favour, by the page's own advice."""
    world, random = World(1000, 2, 0.7, (0.5, 0.1), 0.1), np.random.default_rng(3)
    hits = defaultdict[str, list[float]](list)
    for _ in range(studies):
        data, labelled, promised = world.draw(1, random, lead), round_ends(world.cases)[0], None
        while True:
            outcome = _outcome(*data, {"correct": labelled})
            advice = advice_on_labels(uncertainty_of(outcome), "correct", labelled, world.cases)
            if advice.need != "open":
                break
            labelled, promised = advice.next_look, promised or advice.probably_enough
        is_settled = advice.need == "settled"
        hits["found"].append(is_settled and outcome.baseline.winners == outcome.candidates[-1:])
        hits["kept"] += [is_settled and labelled <= promised] if promised else []
        hits["cases"].append(labelled)
    return {name: float((np.median if name == "cases" else np.mean)(each)) for name, each in hits.items()}


def _table(title: str, header: list[str], rows: Iterator[list[str]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print(f"\n{title}\n", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n")


def misses(public: Mapping[str, Mapping[int, Row]], equal: Mapping[str, Row]) -> Iterator[str]:
    for judge, size, row in ((judge, *pair) for judge, own in public.items() for pair in own.items()):
        if row["corrected"] < _LEAST_COVERAGE or row["corrected width"] >= row["labels width"]:
            yield f"{judge}, {size} labels: holds {row['corrected']:.1%}, and is {row['corrected width']:.3f} wide"
    for title, name, share in ((title, *pair) for title, own in equal.items() for pair in own.items()):
        if share < _LEAST_COVERAGE if name.startswith("holds") else share > _MOST_FALSE_LEADS:
            yield f"{title}, {name}: {share:.1%}"


def main(draws: int = DRAWS) -> None:
    judges = ("judge", "exact_match") if ANSWERS.is_file() else ()
    with ProcessPoolExecutor() as pool:
        covering = {judge: pool.submit(on_public_answers, judge, draws) for judge in judges}
        leading = {title: pool.submit(among_equals, world, draws) for title, world in WORLDS.items()}
        following = {lead: pool.submit(following_the_page, lead, draws // 10) for lead in (0.1, 0.2)}
        public = {judge: job.result() for judge, job in covering.items()}
        equal = {title: job.result() for title, job in leading.items()}
        followed = {lead: job.result() for lead, job in following.items()}
    _table(
        "Ranges that hold the people's figure, and their mean width" if public else "Skipped: there is no ../shared.",
        ["judge", "labelled cases", "judge alone", "labels alone", "corrected"],
        (
            [
                judge,
                str(size),
                *(f"{row[key]:.1%}, {row[f'{key} width']:.3f}" for key in ("judge", "labels", "corrected")),
            ]
            for judge, own in public.items()
            for size, row in own.items()
        ),
    )
    leads, holds = [*map(str, LABELS), "as long as asked"], [f"holds {size}" for size in LABELS]
    _table(
        "Clear leads among equals, and ranges that hold the favoured one's figure, %",
        ["study", *leads, *holds],
        ([title, *(f"{100 * row[key]:.1f}" for key in (*leads, *holds))] for title, row in equal.items()),
    )
    _table(
        "Following the page, on 1,000 cases",
        ["true lead", "found", "median cases labelled", "settled within its first estimate"],
        (
            [f"{lead:.0%}", f"{row['found']:.0%}", f"{row['cases']:.0f}", f"{row['kept']:.0%}"]
            for lead, row in followed.items()
        ),
    )
    sys.exit("\n".join(misses(public, equal)) or None)


if __name__ == "__main__":
    main()
