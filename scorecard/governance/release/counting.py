"""Which observations belong to a release's stage, and counting each of them once. The ledger keeps no text of them."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import pandas as pd

from scorecard.governance.ledger import Book
from scorecard.governance.release.records import CANARY, PROMOTE
from scorecard.governance.release.rollouts import SHORT, Rollout
from scorecard.sources.observations import Observations
from scorecard.sources.prices import apply_prices
from scorecard.study.columns import COST
from scorecard.study.errors import Problems, refusal
from scorecard.study.fields import folded
from scorecard.study.plan import Prices
from scorecard.study.rules import ERRORED
from scorecard.study.wording import quoted, series

OWN, INCUMBENT = "canary", "incumbent"
KEY = ["arm", "id"]
_ABOUT = ["stage", "time", ERRORED]


def kept_as(column: str) -> str:
    """Users' column names must not meet ours."""
    return f"value:{column}"


class Counted(NamedTuple):
    fresh: pd.DataFrame  # the rows that are new, or now have a label that they lacked
    tally: dict[str, int]  # what became of each row that was read
    notes: list[str]


def counted_so_far(book: Book, rollout: Rollout, columns: Sequence[str]) -> pd.DataFrame:
    kept = (event.data["observations"] for event in rollout.of_kind(CANARY))
    tables = [pd.read_parquet(io.BytesIO(book.file(digest))) for digest in kept if digest]
    if not tables:
        numbers = dict.fromkeys([*_ABOUT, *map(kept_as, columns)], pd.Series(dtype=float))
        return pd.DataFrame(dict.fromkeys(KEY, pd.Series(dtype="str")) | numbers)
    return pd.concat(tables, ignore_index=True).drop_duplicates(KEY, keep="last")


def count_in(
    read: Observations,
    known: pd.DataFrame,
    rollout: Rollout,
    columns: Sequence[str],
    never: Sequence[str],
    prices: Mapping[str, Prices],
    now: datetime,
) -> Counted:
    about, problems = read.about, Problems()
    ours = about["manifest"].isin([each for each in about["manifest"].unique() if _names(each, rollout)])
    if not ours.any():
        found = series([quoted(each[:SHORT]) for each in about["manifest"].unique()], most=3)
        cause = f"no observation is of the manifest {rollout.digest[:SHORT]}: the column manifest holds {found}."
        raise refusal(series(list(about["file"].unique())), f"{cause} Log the one that the routing file names.")
    about, values = about[ours], read.values[ours].copy()
    arms = _arms(about, rollout, problems)
    routes = {OWN: rollout.route, INCUMBENT: rollout.manifest.incumbent}
    candidates = arms.map({arm: route.candidate for arm, route in routes.items() if route})
    priced = {name: each for name, each in prices.items() if name in set(candidates)}
    notes = apply_prices(priced, candidates, values, "the observations", problems) if COST in values else []
    problems.raise_if_any()

    began = datetime.fromisoformat(rollout.of_kind(PROMOTE)[-1].at).timestamp()
    at_stage = about["stage"] == rollout.stage
    in_time = about["time"].between(began, now.timestamp())
    # What is never tolerated counts however late it is reported.
    is_taken = (at_stage & in_time) | ((arms == OWN) & (values[list(never)].fillna(0) != 0).any(axis="columns"))
    rows = pd.concat([about.assign(arm=arms), values[list(columns)].rename(columns=kept_as)], axis="columns")[is_taken]
    fresh, new = _unseen(rows, known, [kept_as(each) for each in columns], [kept_as(each) for each in never])
    tally = {
        "read": len(read.about),
        "new": new,
        "completed": len(fresh) - new,
        "repeated": len(rows) - len(fresh),
        "other_manifest": int((~ours).sum()),
        "other_stage": int((~is_taken & ~at_stage).sum()),
        "outside_the_stage": int((~is_taken & at_stage).sum()),
    }
    return Counted(fresh, tally, notes)


def _names(stamp: str, rollout: Rollout) -> bool:
    return len(stamp) >= SHORT and rollout.digest.startswith(stamp)


def _arms(about: pd.DataFrame, rollout: Rollout, problems: Problems) -> "pd.Series[str]":
    """By the name in the routing file or, where that leaves no doubt, by the candidate's."""
    routes = {OWN: rollout.route} | ({INCUMBENT: other} if (other := rollout.manifest.incumbent) else {})
    by_name = {folded(route.candidate): arm for arm, route in routes.items()}
    by_name = by_name if len(by_name) == len(routes) else {}
    by_name |= {folded(route.model): arm for arm, route in routes.items()}
    arms = about["model"].map({name: by_name.get(folded(name)) for name in about["model"].unique()})
    strangers = about[arms.isna()].drop_duplicates("model")
    expected = series([quoted(route.model) for route in routes.values()], last="or")
    faults = (
        (f"{file}, row {row}", f"found the model {quoted(model)}, expected {expected}. Correct it, or leave it out.")
        for file, row, model in zip(strangers["file"], strangers["row"], strangers["model"], strict=True)
    )
    problems.add_many(len(strangers), faults)
    return arms.astype("str")


def _unseen(rows: pd.DataFrame, known: pd.DataFrame, columns: list[str], never: list[str]) -> tuple[pd.DataFrame, int]:
    """And how many of them are wholly new. A blank may be filled in later, and nothing else may change."""
    facts = [*_ABOUT, *columns]
    own = rows.set_index(KEY)[facts].astype(float)
    earlier = known.set_index(KEY)[facts].astype(float)
    earlier = earlier[earlier.index.isin(own.index)]
    together = pd.concat([earlier, own]).groupby(level=KEY)
    least, most = together.min(), together.max()
    clashes = least < most
    if never:  # a failure that is found later stands, and no later pass clears it
        clashes[never] = False
    _refuse_clashes(rows, clashes[clashes.any(axis="columns")])
    before = earlier.reindex(most.index)
    is_fresh = ((most != before) & most.notna()).any(axis="columns")
    return most[is_fresh].reset_index(), len(most) - len(earlier)


def _refuse_clashes(rows: pd.DataFrame, clashes: pd.DataFrame) -> None:
    def fault(arm: str, name: str) -> tuple[str, str]:
        last = rows[(rows["arm"] == arm) & (rows["id"] == name)].iloc[-1]
        differing = clashes.loc[[(arm, name)]].iloc[0]
        what = series([str(each).removeprefix(kept_as("")) for each in differing.index[differing]])
        cause = f"the observation {quoted(name)} is there already, with another {what}, and each counts once."
        return f"{last['file']}, row {last['row']}", f"{cause} Give each request its own id; only a blank may change."

    problems = Problems()
    problems.add_many(len(clashes), (fault(*key) for key in clashes.index))
    problems.raise_if_any()
