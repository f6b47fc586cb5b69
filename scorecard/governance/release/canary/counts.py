"""Which observations belong to a release's stage, and counting each of them once. The ledger keeps no text of them."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import pandas as pd

from scorecard.base.columns import COST, ERRORED
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.notices.notes import COST_IN_DOUBT
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import quoted, series
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.ledger.clock import stamp
from scorecard.governance.ledger.events import CanaryEvent, PromoteEvent
from scorecard.governance.ledger.records import Route
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.release.canary.findings import RowTally
from scorecard.governance.release.canary.observations import IN_DOUBT, TIMED_OUT, Observations
from scorecard.governance.release.canary.rules import CanaryRules
from scorecard.governance.release.rollouts import Rollout
from scorecard.plan.models.fields import folded
from scorecard.study.trials.prices import apply_prices

OWN, INCUMBENT = "canary", "incumbent"
KEY = ["arm", "id"]
_SKEW = 300  # seconds by which the gateway's clock may be off
_ABOUT = ["stage", "time", ERRORED, TIMED_OUT, IN_DOUBT]


def kept_as(column: str) -> str:
    """Users' column names must not meet ours."""
    return f"value:{column}"


class OtherManifestError(ScorecardError):
    """None of the observations is of this release."""


class EarlierStageError(ScorecardError):
    """They could all be read, and were all served before its last promotion."""


class CountedRows(NamedTuple):
    fresh: pd.DataFrame  # the rows that are new, or now have a label that they lacked
    tally: RowTally
    notices: list[Notice]


def counted_so_far(tx: Transaction, rollout: Rollout, columns: Sequence[str]) -> pd.DataFrame:
    kept = (event.observations for event in rollout.events.of_kind(CanaryEvent))
    tables = [pd.read_parquet(io.BytesIO(tx.file(digest))) for digest in kept if digest]
    if not tables:
        numbers = dict.fromkeys([*_ABOUT, *map(kept_as, columns)], pd.Series(dtype=float))
        return pd.DataFrame(dict.fromkeys(KEY, pd.Series(dtype="str")) | numbers)
    rows = pd.concat(tables, ignore_index=True).drop_duplicates(KEY, keep="last")
    rows = rows.reindex(columns=rows.columns.union(_ABOUT, sort=False))  # older ledgers lack the last two
    return rows.fillna({TIMED_OUT: 0.0})


def count_in(read: Observations, known: pd.DataFrame, rules: CanaryRules, now: datetime) -> CountedRows:
    rollout, columns, never, problems = rules.rollout, rules.columns, rules.canary.never, Problems()
    is_ours = stamped(read.about, [rollout])
    # What is never tolerated counts however late it is reported, and whatever its stamp.
    is_flagged = (read.values[never].fillna(0) != 0).any(axis="columns")
    arms = arms_of(read.about, rollout)
    is_canary = arms == OWN
    is_since = read.about["time"] >= rollout.began(rollout.events.of_kind(PromoteEvent)[0].stage)
    # By its version alone: another release may be of the same candidate.
    is_stray = is_flagged & is_since & (read.about["model"] == rollout.route.model)
    is_known = is_ours | stamped(read.about, rollout.renewed) | is_stray
    if not is_known.any():
        found = series([quoted(each[:SHORT]) for each in read.about["manifest"].unique()], most=3)
        cause = f"no observation is of the manifest {rollout.digest[:SHORT]}: the column manifest holds {found}."
        raise OtherManifestError(refusal(_files_of(read), f"{cause} Log the one that the routing file names.").problems)
    _check_stamps(read.about, is_ours, is_canary, rollout, now, problems)
    about, values, is_ours = read.about[is_known], read.values[is_known].copy(), is_ours[is_known]
    arms = arms[is_known]
    _check_models(about[arms.isna() & is_ours], rollout, problems)
    candidates = arms.map({arm: route.candidate for arm, route in _routes(rollout).items()})
    priced = {name: each for name, each in rules.plan.prices.items() if (candidates == name).any()}
    # Its questions name the models as the log does.
    models = set(about.loc[candidates.isin(priced), "model"])
    billed = read.billed._replace(questions=[])
    notices = apply_prices(priced, candidates, values, billed, "the observations", problems) if COST in values else []
    for question in (
        each for each in read.billed.questions if COST in values and not models.isdisjoint(each.candidates)
    ):
        values[COST] = values[COST].mask(about["model"].isin(question.candidates) & (about["file"] == question.file))
        notices.append(Notice(COST_IN_DOUBT, text=question.statement))
    problems.raise_if_any()

    is_intolerable = (is_flagged & is_canary)[is_known]
    is_taken = (is_ours & (about["stage"] == rollout.stage)) | is_intolerable
    if not is_taken.any():
        cause = f"every observation is of an earlier stage or manifest, and the release is at stage {rollout.stage}."
        fix = "Send those that were served since it was last promoted."
        raise EarlierStageError(refusal(_files_of(read), f"{cause} {fix}").problems)
    about = about.assign(arm=arms, time=about["time"].clip(0, now.timestamp() + _SKEW))
    rows = pd.concat([about, values[columns].rename(columns=kept_as)], axis="columns")[is_taken]
    rising = [ERRORED, TIMED_OUT, *(kept_as(each) for each in columns if each == ERRORED or each in never)]
    fresh, new = _unseen(rows, known, [*map(kept_as, columns)], rising, is_urgent=bool(is_intolerable.any()))
    tally = RowTally(
        read=len(read.about),
        new=new,
        completed=len(fresh) - new,
        repeated=len(rows) - len(fresh),
        other_manifest=len(read.about) - int((is_ours | is_taken).sum()),
        other_stage=int((is_ours & ~is_taken).sum()),
    )
    return CountedRows(fresh, tally, notices)


def _files_of(read: Observations) -> str:
    return series(list(read.about["file"].unique()))


def stamped(about: pd.DataFrame, rollouts: Sequence[Rollout]) -> "pd.Series[bool]":
    stamps = (each for each in about["manifest"].unique() if len(each) >= SHORT)
    return about["manifest"].isin([each for each in stamps if any(one.digest.startswith(each) for one in rollouts)])


def _report(rows: pd.DataFrame, column: str, message: str, problems: Problems) -> None:
    places = (f"{file}, row {row}, column {column}" for file, row in zip(rows["file"], rows["row"], strict=True))
    problems.add_many(len(rows), ((place, message) for place in places))


def _check_stamps(
    about: pd.DataFrame,
    is_ours: "pd.Series[bool]",
    is_canary: "pd.Series[bool]",
    rollout: Rollout,
    now: datetime,
    problems: Problems,
) -> None:
    """The requests that failed are the likeliest to lack a stamp or a time, so none is left out for that."""
    own, began = about[is_ours], rollout.began(rollout.stage)
    is_reached = own["stage"].between(1, rollout.stage)
    message = f"expected the number of the stage as the routing file had it, which is now {rollout.stage}."
    _report(own[~is_reached], "stage", message, problems)
    current = own[own["stage"] == rollout.stage]
    since, until = (stamp(datetime.fromtimestamp(each, UTC)) for each in (began, now.timestamp()))
    message = (
        f"expected a time from {since}, when this stage began, to {until}. Check its zone and the gateway's clock."
    )
    _report(current[~current["time"].between(began - _SKEW, now.timestamp() + _SKEW)], "time", message, problems)
    end = datetime.fromisoformat(rollout.rolled_back.at) if rollout.rolled_back else now
    # Until it has read the file, a gateway rightly serves the incumbent without a stamp.
    is_within = about["time"].between(current["time"].min(), end.timestamp()) | (is_canary & (about["time"] >= began))
    lacks_one = ~about["manifest"].str.fullmatch(f"[0-9a-f]{{{SHORT},64}}")
    message = f"it was served during this stage, so it needs the manifest: {rollout.digest[:SHORT]}. Fill it in."
    _report(about[lacks_one & is_within], "manifest", message, problems)


def _routes(rollout: Rollout) -> dict[str, Route]:
    return {OWN: rollout.route} | ({INCUMBENT: other} if (other := rollout.manifest.incumbent) else {})


def arms_of(about: pd.DataFrame, rollout: Rollout) -> "pd.Series[str]":
    """By the name in the routing file or, where that leaves no doubt, by the candidate's."""
    routes = _routes(rollout)
    by_name = {folded(route.candidate): arm for arm, route in routes.items()}
    by_name = by_name if len(by_name) == len(routes) else {}
    by_name |= {folded(route.model): arm for arm, route in routes.items()}
    return about["model"].map({name: by_name.get(folded(name)) for name in about["model"].unique()}).astype("str")


def _check_models(unknown: pd.DataFrame, rollout: Rollout, problems: Problems) -> None:
    strangers = unknown.drop_duplicates("model")
    expected = series([quoted(route.model) for route in _routes(rollout).values()], last="or")
    faults = (
        (f"{file}, row {row}", f"found the model {quoted(model)}, expected {expected}. Correct it, or leave it out.")
        for file, row, model in zip(strangers["file"], strangers["row"], strangers["model"], strict=True)
    )
    problems.add_many(len(strangers), faults)


def _unseen(
    rows: pd.DataFrame, known: pd.DataFrame, columns: list[str], rising: list[str], *, is_urgent: bool
) -> tuple[pd.DataFrame, int]:
    """And how many of them are wholly new. A blank may be filled in later, and a failure may be found.

    Any other change is refused, unless that would lose a failure which is never tolerated. The first word then stands.
    """
    numbers = dict.fromkeys([*_ABOUT, *columns], float)
    if not (rows["id"].isin(known["id"]).any() or rows.duplicated(KEY).any()):  # as usual, there is nothing to merge
        return rows[[*KEY, *numbers]].astype(numbers).sort_values(KEY, ignore_index=True), len(rows)
    own, earlier = (each.set_index(KEY)[list(numbers)].astype(float) for each in (rows, known))
    earlier = earlier[earlier.index.isin(own.index)]
    together = pd.concat([earlier, own]).groupby(level=KEY)
    least, most, merged = together.min(), together.max(), together.first()
    clashes = (least < most).assign(time=most["time"] - least["time"] >= 1)  # exports round differently
    # An error of the incumbent's that is added later would help the canary.
    is_helped = clashes[ERRORED] & (clashes.index.get_level_values("arm") == INCUMBENT)
    # With the error, a log may well correct its success or its duration.
    clashes.loc[clashes[ERRORED] & ~is_helped, columns] = False
    clashes[rising], merged[rising] = False, most[rising]
    clashes[ERRORED], clashes[IN_DOUBT] = is_helped, False
    merged[IN_DOUBT] = own[IN_DOUBT].groupby(level=KEY).max().combine_first(merged[IN_DOUBT])  # the last word
    if not is_urgent:
        _refuse_clashes(rows, clashes[clashes.any(axis="columns")])
    is_fresh = ((merged != earlier.reindex(merged.index)) & merged.notna()).any(axis="columns")
    return merged[is_fresh].reset_index(), len(merged) - len(earlier)


def _refuse_clashes(rows: pd.DataFrame, clashes: pd.DataFrame) -> None:
    def fault(arm: str, name: str) -> tuple[str, str]:
        last = rows[(rows["arm"] == arm) & (rows["id"] == name)].iloc[-1]
        differing = clashes.loc[[(arm, name)]].iloc[0]
        what = series([str(each).removeprefix(kept_as("")) for each in differing.index[differing]])
        cause = f"the observation {quoted(name)} is there already, with another {what}, and each counts once."
        return (
            f"{last['file']}, row {last['row']}",
            f"{cause} If it is the same request, keep its first values. If not, give it its own id.",
        )

    problems = Problems()
    problems.add_many(len(clashes), (fault(*key) for key in clashes.index))
    problems.raise_if_any()
