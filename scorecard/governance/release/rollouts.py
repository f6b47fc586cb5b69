"""The state machine of a release, derived from the ledger's events.

    manifest ── promote ──▶ stage 1 ── canary: promote, then promote ──▶ … ──▶ all traffic
                               └──────────── rollback, from any stage ─────────────┴──▶ rolled back

One verdict to roll back bars every later promotion of that manifest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scorecard.governance.chain import Event
from scorecard.governance.ledger import Book
from scorecard.governance.release.records import CANARY, MANIFEST, PROMOTE, ROLLBACK, TRIAGE, Manifest, Route
from scorecard.study.errors import refusal
from scorecard.study.release import Stage
from scorecard.study.wording import quoted, series

SHORT = 12  # characters of a digest, where people read it


@dataclass(frozen=True)
class Rollout:
    made: Event
    manifest: Manifest
    events: Sequence[Event]  # since

    @property
    def digest(self) -> str:
        return str(self.made.data["manifest"])

    @cached_property
    def stages(self) -> list[Stage]:
        canary = self.manifest.canary_plan
        return canary.stages if canary else []

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    @property
    def promoted(self) -> Event | None:
        return next(reversed(self.of_kind(PROMOTE)), None)

    @property
    def stage(self) -> int:
        """From 1, or 0 before it has had traffic."""
        return int(self.promoted.data["stage"]) if self.promoted else 0

    @property
    def next_stage(self) -> int:
        return len(self.stages) if self.manifest.in_place else self.stage + 1

    @property
    def is_at_last_stage(self) -> bool:
        return 0 < self.stage == len(self.stages)

    @property
    def judged(self) -> Event | None:
        """The latest verdict on this stage."""
        return next((each for each in reversed(self.of_kind(CANARY)) if each.data["stage"] == self.stage), None)

    @property
    def condemned(self) -> Event | None:
        return next((each for each in self.of_kind(CANARY) if each.data["verdict"] == "rollback"), None)

    @property
    def rolled_back(self) -> Event | None:
        return next(iter(self.of_kind(ROLLBACK)), None)

    @property
    def is_over(self) -> bool:
        return bool(self.condemned or self.rolled_back)

    @property
    def route(self) -> Route:
        return self.manifest.route(self.digest)


class Rollouts(NamedTuple):
    study: str
    all: Sequence[Rollout]
    last_move: Event | None

    def find(self, digest: str | None) -> Rollout | None:
        return next((each for each in self.all if each.digest == digest), None)

    @property
    def latest(self) -> Rollout | None:
        return self.all[-1] if self.all else None

    @property
    def last_moved(self) -> Rollout | None:
        return self.find(self.last_move.data["manifest"]) if self.last_move else None

    @property
    def serving(self) -> Route | None:
        """The release that has traffic, or else whoever a rollback gave it to."""
        if (rollout := self.last_moved) is None:
            return None
        return rollout.manifest.fallback if rollout.rolled_back else rollout.route

    @property
    def live(self) -> Rollout | None:
        return self.find(self.serving.manifest) if self.serving else None

    def has_moved_since(self, rollout: Rollout) -> bool:
        return self.last_move is not None and self.last_move.number > rollout.made.number

    def meant(self, typed: str | None) -> Rollout | None:
        """The one that moved last. An earlier one that has its traffic back must be named."""
        if typed is None:
            return self.last_moved
        known = {each.digest: each for each in (self.last_moved, self.live) if each}
        start = typed.strip().lower()
        if len(start) >= SHORT and (found := [each for digest, each in known.items() if digest.startswith(start)]):
            return found[0]
        choices = series([digest[:SHORT] for digest in known], last="or") or "one once it has been promoted"
        raise refusal("--manifest", f"{quoted(typed)} is no manifest that has traffic, or had it last. Name {choices}.")


def rollouts_in(book: Book, study: str) -> Rollouts:
    own = [event for event in book.events if event.study == study]
    since = [event for event in own if event.kind in (CANARY, PROMOTE, ROLLBACK, TRIAGE)]
    rollouts = [
        Rollout(
            event,
            Manifest.model_validate(book.document(event.data["statement"])),
            [each for each in since if each.data["manifest"] == event.data["manifest"]],
        )
        for event in own
        if event.kind == MANIFEST
    ]
    return Rollouts(study, rollouts, next((each for each in reversed(since) if each.kind in (PROMOTE, ROLLBACK)), None))
