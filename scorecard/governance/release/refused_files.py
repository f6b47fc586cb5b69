"""Files of observations that were refused. Their failures are not counted, so they bar promoting until settled."""

from collections.abc import Iterator, Mapping

import pandas as pd

from scorecard.governance.chain import Event, as_bytes, sha256
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.release.choice import parse_person, said
from scorecard.governance.release.counting import OWN, arms_of
from scorecard.governance.release.records import REFUSED_FILE, WITHDRAWAL
from scorecard.governance.release.rollouts import Rollout, rollouts_in
from scorecard.governance.release.watch import Watch
from scorecard.governance.review.gate import Obstacle
from scorecard.sources.observations import Observations, request_ids
from scorecard.study.errors import Problems, refusal
from scorecard.study.fields import parse_words
from scorecard.study.wording import count, printable, series

UNTIL_SETTLED = "Nothing can be promoted until it is sent again, mended, or is withdrawn with a reason."


def record(ledger: Ledger, study: str, watch: Watch, files: Mapping[str, bytes]) -> bool:
    """Whether they now bar a promotion. Only ids are kept, since the reason may quote a cell."""
    found = {name: request_ids(name, data, watch.canary.observations) for name, data in files.items()}
    with ledger.writing() as book:
        if (rollout := rollouts_in(book, study).find(watch.rollout.digest)) is None or rollout.is_over:
            return False
        known = {event.data["sha256"] for event in rollout.refused_files}
        for name in (name for name, data in files.items() if sha256(data) not in known):
            own = sorted(_of_the_canary(found[name], rollout))
            about = {"manifest": rollout.digest, "stage": rollout.stage, "file": name, "sha256": sha256(files[name])}
            book.append(REFUSED_FILE, study, about | {"ids": book.keep(as_bytes(own)), "requests": len(own)})
    return True


def _of_the_canary(about: pd.DataFrame, rollout: Rollout) -> set[str]:
    return set(about.loc[arms_of(about, rollout) == OWN, "id"])


def mended_by(book: Book, rollout: Rollout, files: Mapping[str, bytes], read: Observations) -> list[int]:
    """By the canary's requests, since a log keeps its name from day to day. By name only if none could be read."""
    if not (refused := rollout.refused_files):
        return []
    ids = _of_the_canary(read.about, rollout)

    def is_mended(event: Event) -> bool:
        return ids.issuperset(own) if (own := book.document(event.data["ids"])) else event.data["file"] in files

    return [event.number for event in refused if is_mended(event)]


def against_promoting(rollout: Rollout) -> Iterator[Obstacle]:
    for event in rollout.refused_files:
        requests = event.data["requests"]
        whole = f"with the {count(requests, 'request')} of the canary that it had" if requests else "under that name"
        cause = f"{printable(event.data['file'])} was refused (event {event.number}), so no failure in it is counted."
        command = ("release", "withdraw", str(event.number), "--by", "<name>", "--reason", "<why>")
        yield Obstacle("observations_refused", f"{cause} Mend it and send it again {whole}, or withdraw it.", command)


def withdraw(ledger: Ledger, study: str, number: int, by: str, reason: str) -> Event:
    problems = Problems()
    by = said("name", ledger.speaker(by), parse_person, "your name", problems)
    reason = said("reason", reason, parse_words, "why this file need not count", problems)
    problems.raise_if_any()
    with ledger.writing() as book:
        waiting = {event.number: event for each in rollouts_in(book, study).all for event in each.refused_files}
        if (event := waiting.get(number)) is None:
            others = f"Those that wait are {series([*map(str, waiting)])}." if waiting else "None waits."
            raise refusal("EVENT", f"event {number} is no refused file that waits. {others}")
        about = {key: event.data[key] for key in ("manifest", "file")}
        return book.append(WITHDRAWAL, study, about | {"settles": [number], "by": by, "reason": reason})
