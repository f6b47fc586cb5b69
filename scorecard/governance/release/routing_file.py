"""The file that the gateway reads. Scorecard moves no traffic itself."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.precision import as_written
from scorecard.base.records import Record
from scorecard.base.wording import printable
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.history import path_at
from scorecard.governance.ledger.records import Route
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.rollouts import Rollout, Rollouts
from scorecard.governance.steps import RollBack
from scorecard.plan.models.fields import parse_text
from scorecard.plan.models.release import ALL_TRAFFIC

_USUAL_NAME = "routing.json"


class Routing(Record):
    """The routing file, as the ledger has it."""

    format: Literal[1]
    study: str
    manifest: str | None
    stage: int | None
    shares: dict[str, float]
    on_rollback: dict[str, float]
    rolled_back: str | None


class FoundRouting(Record):
    """A routing file on disk, however damaged: enough to know whose it is, so that a rollback can write it anew."""

    model_config = ConfigDict(extra="allow")

    study: Any
    manifest: Any
    shares: Any
    on_rollback: Any
    rolled_back: Any

    def says(self, routing: Routing) -> bool:
        return dict(self) == dict(routing)

    def after_a_rollback(self) -> "FoundRouting":
        """From the file alone, for when the ledger cannot be used."""
        moved = {"manifest": None, "stage": None, "shares": self.on_rollback, "rolled_back": self.manifest}
        return FoundRouting(**dict(self) | moved)


def _all_to(route: Route | None) -> dict[str, float]:
    return {route.model: 1.0} if route else {}


def routing_of(rollouts: Rollouts) -> Routing | None:
    """None before the first promotion."""
    if (moved := rollouts.last_moved) is None:
        return None
    live, serving = rollouts.live, rollouts.serving
    return Routing(
        format=1,
        study=rollouts.study,
        manifest=serving.manifest if serving else None,
        stage=live.stage if live else None,
        shares=_shares(live) if live else _all_to(serving),
        on_rollback=_all_to(serving if moved.rolled_back else rollouts.rollback_route(moved)),
        rolled_back=moved.digest if moved.rolled_back else None,
    )


def _shares(rollout: Rollout) -> dict[str, float]:
    share, incumbent = as_written(rollout.stages[rollout.stage - 1].traffic) / ALL_TRAFFIC, rollout.manifest.incumbent
    rest = {incumbent.model: float(1 - share)} if incumbent and share < 1 else {}
    return {rollout.manifest.model_version: float(share)} | rest


def _located(ledger: Ledger, place: str) -> Path:
    path = Path(os.path.normpath(path_at(ledger, place)))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def usual_place(ledger: Ledger, rollouts: Rollouts) -> Path:
    """Where it was last written, or else beside the ledger."""
    return _located(ledger, next(iter(rollouts.places), _USUAL_NAME))


def copies(ledger: Ledger, rollouts: Rollouts) -> dict[Path, FoundRouting]:
    """Every place where it was written and still is. After a mistyped path, the gateway may read any of them."""
    found = {path: _however_damaged(path) for path in (_located(ledger, place) for place in rollouts.places)}
    return {path: each for path, each in found.items() if each and each.study == rollouts.study}


def read_routing(path: Path) -> FoundRouting | None:
    """None if it is absent, no routing file, or damaged: what it says may be handed to the gateway."""
    found = _however_damaged(path)
    with suppress(ValueError, RecursionError):
        if found and parse_text(found.study) and _are_shares(found.shares) and _are_shares(found.on_rollback):
            json.dumps(dict(found), allow_nan=False, ensure_ascii=False, indent=2).encode()
            return found
    return None


def _are_shares(found: Any) -> bool:
    return isinstance(found, dict) and all(type(each) in (int, float) and 0 <= each <= 1 for each in found.values())


def _however_damaged(path: Path) -> FoundRouting | None:
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size <= limits.MEGABYTE:
            return FoundRouting.model_validate(json.loads(path.read_bytes()))
    return None


def against_the_file(ledger: Ledger, rollouts: Rollouts) -> Iterator[Obstacle]:
    """Writing it again would undo a rollback that was made while the ledger could not be used."""
    named = (rollouts.find(each.rolled_back) for each in copies(ledger, rollouts).values())
    if rollout := next((each for each in named if each and not each.rolled_back), None):
        reason = f"The routing file says that {rollout.route.model} was rolled back without the ledger. Record that."
        yield Obstacle("rolled_back", reason, RollBack(rollout.digest, needs_reason=False))


def _is_free(path: Path, study: str) -> bool:
    """By what it says and not by who wrote it, so that anyone with the ledger can move the traffic."""
    if not os.path.exists(path) or (path.is_file() and not path.stat().st_size):  # noqa: PTH110 (Path's can raise)
        return True
    return (found := _however_damaged(path)) is not None and found.study == study


def check_is_free(path: Path, study: str) -> None:
    if not _is_free(path, study):
        cause = f"{printable(str(path))} is not this study's routing file."
        raise refusal(Argument.ROUTING, f"{cause} Move it away, or name another.")


def make_room(path: Path, study: str) -> tuple[Path, str]:
    """For a rollback, which must neither wait nor destroy a file. Where to write, and what people must be told."""
    if _is_free(path, study):
        return path, ""
    real = Path(os.path.realpath(path))
    beside = real.with_stem(f"{real.stem}-{os.urandom(3).hex()}")
    if real.is_file() and not read_routing(real):  # it may be this study's, damaged, and the gateway looks only here
        with suppress(OSError):
            real.rename(beside)
            return path, printable(f"What was at {path} is no routing file. It is kept as {beside.name}.")
    return beside, printable(f"{path} is not this study's routing file any more. Point the gateway to {beside}.")
