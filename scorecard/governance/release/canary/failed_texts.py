"""The inputs and outputs of failed requests, until they are triaged.

They lie beside the ledger and never in it, since a customer's words must be able to go again. Change them only under
the ledger's lock.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from scorecard.base.files.writing import write_whole
from scorecard.governance.ledger.discovery import USUAL
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.release.rollouts import Rollout

ROLES = ("input", "output")

Texts = Mapping[str, Mapping[str, str]]  # of each observation, by role


def _file(ledger: Ledger, rollout: Rollout) -> Path:
    folder = ledger.path.parent  # always within a .scorecard folder, which git ignores
    folder = folder if folder.absolute().name == USUAL.parent.name else folder / USUAL.parent
    return folder / "failed-cases" / f"{rollout.digest}.json"


def read(ledger: Ledger, rollout: Rollout) -> Texts:
    """Empty if someone has deleted them, or the ledger was copied without them."""
    with suppress(OSError, ValueError):
        return dict(json.loads(_file(ledger, rollout).read_bytes()))
    return {}


def keep_only(ledger: Ledger, rollout: Rollout, waiting: Collection[str], more: Texts) -> None:
    before = read(ledger, rollout)
    known = {name: {**before.get(name, {}), **more.get(name, {})} for name in waiting}
    if (texts := {name: own for name, own in known.items() if own}) == before:
        return
    if texts:
        write_whole(_file(ledger, rollout), json.dumps(texts).encode(), private=True)
    else:
        _file(ledger, rollout).unlink(missing_ok=True)
