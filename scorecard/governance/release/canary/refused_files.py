"""Files of observations that were refused. Their failures are not counted, so they bar promoting until settled."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from scorecard.base.columns import ERRORED
from scorecard.base.errors import Problems, refusal
from scorecard.base.records import Record
from scorecard.base.wording import count, printable, series
from scorecard.governance.ledger.chain import sha256
from scorecard.governance.ledger.events import RefusedFileEvent, WithdrawalEvent
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.canary.counts import INCUMBENT, OWN, arms_of
from scorecard.governance.release.canary.observations import Observations, requests_in
from scorecard.governance.release.canary.rules import CanaryRules
from scorecard.governance.release.decision.choice import parse_person, parse_required
from scorecard.governance.release.rollouts import Rollout, rollouts_in
from scorecard.governance.steps import Withdraw
from scorecard.plan.models.fields import parse_words

UNTIL_SETTLED = "Nothing can be promoted until it is sent again, mended, or is withdrawn with a reason."


class _RequestIds(Record):
    """The canary's requests in a refused file."""

    all: list[str]
    marked: list[str]  # by an error, or by what is never tolerated


def record(ledger: Ledger, study: str, rules: CanaryRules, files: Mapping[str, bytes]) -> bool:
    """Whether they now bar a promotion. Only ids are kept, since the reason may quote a cell."""
    canary = rules.canary
    found = {name: requests_in(name, data, canary.observations, canary.never) for name, data in files.items()}
    with ledger.writing() as tx:
        if (rollout := rollouts_in(tx, study).find(rules.rollout.digest)) is None or rollout.is_over:
            return False
        known = {event.sha256 for event in rollout.refused_files}
        for name in (name for name, data in files.items() if sha256(data) not in known):
            rows, arms = found[name], arms_of(found[name], rollout)
            marked = set(rows.loc[rows["is_marked"] & (arms != INCUMBENT), "id"])  # its model may be misspelt
            ids = _RequestIds(all=sorted({*rows.loc[arms == OWN, "id"], *marked}), marked=sorted(marked))
            event = RefusedFileEvent(
                **tx.header(study),
                manifest=rollout.digest,
                stage=rollout.stage,
                file=name,
                sha256=sha256(files[name]),
                ids=tx.keep_document(ids),
                requests=len(ids.all),
            )
            tx.append(event)
    return True


def mended_by(
    tx: Transaction, rules: CanaryRules, live: Rollout, files: Mapping[str, bytes], read: Observations
) -> list[int]:
    """By the canary's requests and their failures, since a log keeps its name from day to day."""
    if not (refused := live.refused_files):
        return []
    about = read.about[arms_of(read.about, live) == OWN]
    is_marked = (read.values.loc[about.index, rules.canary.never] > 0).any(axis="columns") | (about[ERRORED] == 1)
    ids, marked = set(about["id"]), set(about.loc[is_marked, "id"])

    def is_mended(event: RefusedFileEvent) -> bool:
        if event.requests:
            own = tx.document(event.ids, _RequestIds)
            return ids.issuperset(own.all) and marked.issuperset(own.marked)
        is_as_old = read.about["time"].median() <= datetime.fromisoformat(event.at).timestamp() + 1
        return event.file in files and bool(is_as_old)

    return [event.number for event in refused if is_mended(event)]


def against_promoting(rollout: Rollout) -> Iterator[Obstacle]:
    for event in rollout.refused_files:
        requests = event.requests
        whole = (
            f"with the {count(requests, 'request')} of the canary that it had, and their failures"
            if requests
            else "under that name"
        )
        cause = f"{printable(event.file)} was refused (event {event.number}), so no failure in it is counted."
        fix = f"Mend it and send it again {whole}, or withdraw it."
        yield Obstacle("observations_refused", f"{cause} {fix}", Withdraw(event.number))


def withdraw(ledger: Ledger, study: str, number: int, by: str, reason: str) -> WithdrawalEvent:
    problems = Problems()
    by = parse_required("name", ledger.speaker(by), parse_person, "your name", problems)
    reason = parse_required("reason", reason, parse_words, "why this file need not count", problems)
    problems.raise_if_any()
    with ledger.writing() as tx:
        waiting = {event.number: event for each in rollouts_in(tx, study).all for event in each.refused_files}
        if (event := waiting.get(number)) is None:
            others = f"Those that wait are {series([*map(str, waiting)])}." if waiting else "None waits."
            raise refusal(f"event {number}", f"it is no refused file that waits. {others}")
        about = tx.header(study) | event.model_dump(include={"manifest", "file"})
        return tx.append(WithdrawalEvent(**about, settles=[number], by=by, reason=reason))
