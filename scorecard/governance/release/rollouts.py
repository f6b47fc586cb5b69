"""The state machine of a release, derived from the ledger's events.

    manifest ── promote ──▶ stage 1 ── canary: promote, then promote ──▶ … ──▶ all traffic
                               └──────────── rollback, from any stage ─────────────┴──▶ rolled back

One verdict to roll back bars every later promotion of that manifest, and of those that renew or resume it.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.ledger.events import (
    ApprovalEvent,
    CanaryEvent,
    Events,
    ManifestEvent,
    PromoteEvent,
    RefusedFileEvent,
    RollbackEvent,
    RolloutEvent,
    RouteEvent,
    RoutingEvent,
    SettlingEvent,
)
from scorecard.governance.ledger.records import Approval, Route
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.obstacles import Obstacle, RefusedError
from scorecard.governance.release.records import Manifest
from scorecard.governance.steps import Promote
from scorecard.metrics.formats import plain_number
from scorecard.plan.models.release import Stage


@dataclass(frozen=True)
class Rollout:
    """A manifest, and what has become of its traffic."""

    made: ManifestEvent
    manifest: Manifest
    events: Events  # since
    rejection: Approval | None  # of its decision
    renewed: Sequence["Rollout"]  # the earlier manifests under which this very model has had traffic without a break
    settled: Collection[int]  # the ledger's refused files that are mended or withdrawn

    @property
    def digest(self) -> str:
        return self.made.manifest

    @cached_property
    def stages(self) -> list[Stage]:
        canary = self.manifest.canary_plan
        return canary.stages if canary else []

    @property
    def stage(self) -> int:
        """From 1, or 0 before it has had traffic."""
        return promoted.stage if (promoted := self.events.last(PromoteEvent)) else 0

    def began(self, stage: int) -> float:
        """In seconds. NaN for a stage that it has not been at."""
        times = (each.at for each in self.events.of_kind(PromoteEvent) if each.stage == stage)
        return next((datetime.fromisoformat(at).timestamp() for at in times), math.nan)

    @property
    def next_stage(self) -> int:
        if self.manifest.resumes and not self.stage:
            return self.manifest.resumes.stage
        return len(self.stages) if self.manifest.in_place else self.stage + 1

    @property
    def is_at_last_stage(self) -> bool:
        return 0 < self.stage == len(self.stages)

    @property
    def latest_verdict(self) -> CanaryEvent | None:
        """The latest verdict on this stage."""
        return next((each for each in reversed(self.events.of_kind(CanaryEvent)) if each.stage == self.stage), None)

    @cached_property
    def rollback_verdict(self) -> CanaryEvent | None:
        """The first verdict to roll back, on it or on one that it renews, unless that only repeats a rollback."""
        events = sorted((each for one in (self, *self.renewed) for each in one.events), key=lambda each: each.number)
        before = Events(takewhile(lambda each: not isinstance(each, RollbackEvent), events))
        return next((each for each in before.of_kind(CanaryEvent) if each.verdict == "rollback"), None)

    @property
    def refused_files(self) -> list[RefusedFileEvent]:
        """Its own, and of those that it renews, that are neither mended nor withdrawn."""
        refused = (each for one in (*self.renewed[::-1], self) for each in one.events.of_kind(RefusedFileEvent))
        return [each for each in refused if each.number not in self.settled]

    @property
    def rolled_back(self) -> RollbackEvent | None:
        return next(iter(self.events.of_kind(RollbackEvent)), None)

    @property
    def is_over(self) -> bool:
        return bool(self.rollback_verdict or self.rolled_back)

    @property
    def route(self) -> Route:
        return self.manifest.route(self.digest)


class Rollouts(NamedTuple):
    """The rollouts of one study."""

    study: str
    all: Sequence[Rollout]
    last_move: RoutingEvent | None
    places: Sequence[str]  # where the routing file has been written, from the ledger; the latest first
    elsewhere: Sequence[Rollout]  # of the ledger's other studies, which may be rollback targets

    def anywhere(self, digest: str | None) -> Rollout | None:
        return next((each for each in (*self.all, *self.elsewhere) if each.digest == digest), None)

    def find(self, digest: str | None) -> Rollout | None:
        return next((each for each in self.all if each.digest == digest), None)

    @property
    def latest(self) -> Rollout | None:
        return self.all[-1] if self.all else None

    @property
    def last_moved(self) -> Rollout | None:
        return self.find(self.last_move.manifest) if self.last_move else None

    @property
    def serving(self) -> Route | None:
        """The release that has traffic, or else whoever a rollback gave it to."""
        if (rollout := self.last_moved) is None:
            return None
        if not rollout.rolled_back:
            return rollout.route
        return rollout.rolled_back.to

    def is_withdrawn(self, route: Route) -> bool:
        """Whether its own rollout is over, or the latest of the same model, such as a renewal."""
        own = self.anywhere(route.manifest)
        related = [*self.all, *(each for each in self.elsewhere if own and each.made.study == own.made.study)]
        started = (each for each in related if each.stage and each.manifest.model_version == route.model)
        latest = max(started, key=lambda each: each.made.number, default=None)
        return any(each.is_over for each in (own, latest) if each)

    def rollback_route(self, leaving: Rollout) -> Route | None:
        """Who gets its traffic on a rollback. A target that has been rolled back since passes it on."""
        route = leaving.manifest.fallback
        for _ in (*self.all, *self.elsewhere):
            if route is None or not (route.model == leaving.route.model or self.is_withdrawn(route)):
                return route
            passed = self.anywhere(route.manifest)
            route = passed.manifest.fallback if passed else None
        return None

    @property
    def live(self) -> Rollout | None:
        return self.find(self.serving.manifest) if self.serving else None

    @property
    def current(self) -> Rollout | None:
        """The one that moved last, unless an earlier one has its traffic back and must now be rolled back too."""
        return self.live if self.live and self.live.rollback_verdict else self.last_moved

    def has_moved_since(self, rollout: Rollout) -> bool:
        routes = filter(None, (rollout.manifest.incumbent, rollout.manifest.fallback))
        is_overtaken = self.last_move is not None and self.last_move.number > rollout.made.number
        return is_overtaken or any(route.manifest and self.is_withdrawn(route) for route in routes)

    def meant(self, typed: str | None) -> Rollout:
        """So that a second rollback goes no further, a healthy release that has its traffic back must be named."""
        if self.current is None:
            raise RefusedError(Obstacle("nothing_live", "No release of this study has had traffic yet.", Promote()))
        if typed is None:
            return self.current
        return _named(typed, filter(None, (self.last_moved, self.live)), "has traffic, or had it last")

    def observed(self, typed: str | None) -> Rollout:
        """Failed cases outlast their release, so any that has had traffic may be named."""
        if typed is None or self.current is None:
            return self.meant(None)
        return _named(typed, (each for each in self.all if each.stage), "has had traffic")


def _named(typed: str, among: Iterable[Rollout], which: str) -> Rollout:
    known, start = {each.digest: each for each in among}, typed.strip().lower()
    if len(start) >= SHORT and (found := [each for digest, each in known.items() if digest.startswith(start)]):
        return found[0]
    choices = series([digest[:SHORT] for digest in known], last="or")
    raise refusal(Argument.MANIFEST, f"{quoted(typed)} is no manifest that {which}. Name {choices}.")


def _renewed_by(manifest: Manifest, earlier: Sequence[Rollout]) -> list[Rollout]:
    """The latest first."""
    before = next(
        (each for each in reversed(earlier) if each.stage and each.route.model == manifest.model_version), None
    )
    return [before, *before.renewed] if before and (manifest.in_place or manifest.resumes) else []


def rollouts_in(tx: Transaction, study: str) -> Rollouts:
    return rollouts_of(tx.events, study, lambda made: tx.document(made.statement, Manifest))


def rollouts_of(events: Events, study: str, manifest_of: Callable[[ManifestEvent], Manifest]) -> Rollouts:
    since, answers = events.of_kind(RolloutEvent), (event.approval for event in events.of_kind(ApprovalEvent))
    rejections = {each.decision: each for each in answers if each.verdict == "reject"}
    settled = {number for each in events.of_kind(SettlingEvent) for number in each.settles}
    every: list[Rollout] = []
    for made in events.of_kind(ManifestEvent):
        manifest, own = manifest_of(made), Events(each for each in since if each.manifest == made.manifest)
        renewed = _renewed_by(manifest, [each for each in every if each.made.study == made.study])
        every.append(Rollout(made, manifest, own, rejections.get(manifest.decision), renewed, settled))
    written = [each for each in reversed(events.of_kind(RoutingEvent)) if each.study == study]
    return Rollouts(
        study=study,
        all=[each for each in every if each.made.study == study],
        last_move=next((each for each in written if not isinstance(each, RouteEvent)), None),
        places=list(dict.fromkeys(each.routing for each in written)),
        elsewhere=[each for each in every if each.made.study != study],
    )


def traffic_text(stage: Stage) -> str:
    return f"{plain_number(stage.traffic)}%"
