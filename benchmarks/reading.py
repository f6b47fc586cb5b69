"""Text files against pandas, and `scorecard init` against `evaluate`. It exits 1 if it misses a target."""

import compileall
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import scorecard
from benchmarks.inputs import save_as, write_plan
from benchmarks.processes import HEADER, SCORECARD, Row, by_hand, costs, memory_row, time_row

_CANDIDATES, _REPEATS = 50, 5


def _study(folder: Path, trials: int, ending: str) -> tuple[Path, Path]:
    """The plan and its trials."""
    cases = trials // (_CANDIDATES * _REPEATS)
    plan = write_plan(folder / "plan.yaml", _CANDIDATES, cases, _REPEATS, unique_ids=True)
    return plan, save_as(plan, ending)


def _init(work: str, trials: Path) -> Row:
    """Against `evaluate` on the plan that it writes."""
    plan = trials.with_name("first.yaml")
    ours, theirs = costs((SCORECARD, "init", trials, "-o", plan, "--force"), (SCORECARD, "evaluate", plan), rounds=3)
    return time_row(f"`init` on {work}, against its `evaluate`", ours, theirs, 1.5)


def csv(folder: Path) -> Iterator[Row]:
    work, (plan, trials) = "a million trials in CSV", _study(folder, 1_000_000, ".csv")
    ours, theirs = costs((SCORECARD, "evaluate", plan), by_hand(trials), rounds=5)
    yield time_row(f"{work}, against pandas", ours, theirs, 2)
    yield memory_row("the same", ours, theirs, 1.5)
    yield _init(work, trials)


def json_lines(folder: Path) -> Iterator[Row]:
    work, (plan, trials) = "500,000 trials in JSON Lines", _study(folder, 500_000, ".jsonl")
    evaluate = SCORECARD, "evaluate", plan
    ours, as_json, theirs = costs(evaluate, (*evaluate, "--format", "json"), by_hand(trials), rounds=5)
    yield time_row(f"{work}, against pandas", ours, theirs, 1)
    yield time_row("the same with `--format json`, which does not resample", as_json, theirs, 1)
    yield _init(work, trials)


def other_formats(folder: Path) -> Iterator[Row]:
    yield _init("a million trials in Parquet", _study(folder, 1_000_000, ".parquet")[1])
    yield _init("50,000 trials in a workbook", _study(folder, 50_000, ".xlsx")[1])


def main() -> None:
    compileall.compile_dir(Path(scorecard.__file__).parent, quiet=1)  # as installing it does
    is_met = True
    print(HEADER)
    with tempfile.TemporaryDirectory() as name:
        for rows in (csv, json_lines, other_formats):
            for row in rows(Path(name)):
                print(row, flush=True)
                is_met &= row.is_met
    if not is_met:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
