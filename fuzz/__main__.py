"""Gives each reader its minutes of CPU time, prints a table, and fails if a finding still stands.

Counts and findings stay in the folder, so a second run goes on where the first stopped. `--minutes 0` only replays.
"""

import argparse
import json
import subprocess
import sys
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.targets import TARGETS
from fuzz.worker import attempt, save, saved

_DIED = "died"


def _counts(folder: Path) -> Counter[str]:
    log, counts = folder / "counts.jsonl", Counter[str]()
    for line in log.read_text().splitlines() if log.exists() else ():
        counts.update(json.loads(line))
    return counts


def _fuzz(name: str, folder: Path, seconds: float) -> None:
    for _ in range(10):
        if (left := seconds - _counts(folder)["seconds"]) <= 0:
            return
        if code := subprocess.run([sys.executable, "-m", "fuzz.worker", name, folder, str(left)]).returncode:
            save(folder / "findings" / f"{_DIED}{code}", saved(folder / "last"))


def _still_stands(name: str, finding: Path) -> bool:
    if finding.name.startswith(_DIED):
        print(f"{finding}: the process died of this. Remove the folder once that is fixed.", file=sys.stderr)
        return True
    if isinstance(outcome := attempt(TARGETS[name], saved(finding)), str):
        return False
    print(finding, "".join(traceback.format_exception(outcome, limit=-6)), sep="\n", file=sys.stderr)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=f"all by default: {', '.join(TARGETS)}")
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time for each")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"))
    options = parser.parse_args()
    names = options.readers or list(TARGETS)
    if unknown := set(names) - TARGETS.keys():
        parser.error(f"there is no reader {min(unknown)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda name: _fuzz(name, options.folder / name, options.minutes * 60), names))

    rows, standing = ["| reader | CPU minutes | inputs | accepted | findings |", "|---|---|---|---|---|"], 0
    for name in names:
        counts, findings = _counts(options.folder / name), sorted((options.folder / name).glob("findings/*"))
        standing += sum(_still_stands(name, finding) for finding in findings)
        tried = counts["accepted"] + counts["refused"] + counts["failed"]
        share = counts["accepted"] / max(tried, 1)
        rows.append(f"| {name} | {counts['seconds'] / 60:.1f} | {tried:,} | {share:.0%} | {len(findings)} |")
    print(*rows, f"\nFindings that still stand: {standing}", sep="\n")
    return bool(standing)


if __name__ == "__main__":
    sys.exit(main())
