"""The audit's cells for a study with comparisons: `audit_pairs.py` fitted to it, beside any single trials."""

from collections.abc import Iterator
from dataclasses import replace
from inspect import getsource

from scorecard.base.columns import WON
from scorecard.exports.notebook import audit, audit_pairs
from scorecard.exports.notebook.cells import NotebookCell, code, prose
from scorecard.study.pairs import pair_table
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.study import Study

_FROM_THE_TABLE = (
    "pandas reads them from the table that this notebook carries. Scorecard wrote it from the original files, with "
    "each verdict as a, b or tie, which is one step that you take on trust: ask their owner to compare some rows."
)
_FROM_SCORECARD = (
    "The table is Scorecard's reading of the files, which is one step that you take on trust: compare some rows."
)
_OF_THE_RESULT = f"""\
shown_first = result.trials[result.trials["shown"] == "first"]
pairs = shown_first[["candidate", "opponent"]].set_axis(["model_a", "model_b"], axis="columns")
pairs["verdict"] = shown_first[{WON!r}].map({{1: "a", 0.5: "tie", 0: "b"}}).fillna("")"""


def win_rate_cells(carried: Study, files: dict[str, bytes]) -> Iterator[NotebookCell]:
    sources = [source for source in carried.plan.trials if source.pairs] if carried.plan else []
    is_ours = pair_table.FILE in files and len(sources) == 1 and sources[0].copy_of is not None
    functions = (audit.csv_table, audit_pairs.wins_of, audit_pairs.chains, audit_pairs.chances_of)
    yield prose(f"### The comparisons\n\n{_FROM_THE_TABLE if is_ours else _FROM_SCORECARD}")
    yield code(
        "import numpy as np\n\n",
        *(f"{getsource(each)}\n" for each in (*functions, audit_pairs.win_rates_of)),
        f"pairs = csv_table([FOLDER / {pair_table.FILE!r}])" if is_ours else _OF_THE_RESULT,
        'WIN_RATES = {name: each for name, each in METRICS.items() if "against" in each}',
        "win_rates = win_rates_of(pairs, WIN_RATES)\nwin_rates",
    )


def without_pairs(study: Study, files: dict[str, bytes]) -> tuple[Study, dict[str, bytes]]:
    """The single trials, and their files as far as a name tells."""
    if not study.pairs:
        return study, files
    metrics = {name: each for name, each in study.rules.metrics.items() if not each.aggregate.reads_pairs}
    trials, values = (each[: study.pairs.singles] for each in (study.trials, study.values.drop(columns=WON)))
    singles = replace(study, trials=trials, values=values, pairs=None, rules=replace(study.rules, metrics=metrics))
    return singles, {name: data for name, data in files.items() if name != pair_table.FILE}


def of_single_trials(table: str, study: Study) -> tuple[str, str]:
    """Two expressions: for the rows of that table that are no comparisons, and for the metrics that read them."""
    if not study.pairs:
        return table, "METRICS"
    rows = "result.trials.query(\"shown == ''\")" if table == "result.trials" else table
    return rows, "{name: each for name, each in METRICS.items() if name not in WIN_RATES}"


def all_figures(pairs: PairRows) -> NotebookCell:
    together = 'figures.join(win_rates, how="outer")' if pairs.singles else "win_rates"
    return code(f"figures = {together}[list(METRICS)]\nfigures")
