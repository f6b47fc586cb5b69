"""The files around a plan, hashed again only once they have changed. For showing: every write hashes them afresh."""

import time
from collections.abc import Iterable
from pathlib import Path

from scorecard.governance.ledger.plan_folder import PlanFolder

Known = dict[str, tuple[tuple[int, ...], dict[str, str]]]  # each file's state, with its digest under its name
SETTLED_NS = 3 * 10**9  # a second change within one tick of a file system's clock leaves the same times


class CachedPlanFolder(PlanFolder):
    def __init__(self, folder: Path, ledger: Path, known: Known) -> None:
        super().__init__(folder, ledger)
        self._known = known

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        return {shown: digest for name in sorted(names) for shown, digest in self._digest(name).items()}

    def _digest(self, name: str) -> dict[str, str]:
        path, now = self.path / name, time.time_ns()
        try:
            stat = path.stat()
        except OSError:
            return super().digests([name])  # which says why
        state = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        if (known := self._known.get(name)) and known[0] == state:
            return known[1]
        digest = super().digests([name])
        if now - max(stat.st_mtime_ns, stat.st_ctime_ns) > SETTLED_NS:
            self._known[name] = state, digest
        return digest
