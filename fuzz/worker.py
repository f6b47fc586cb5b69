"""Fuzzing one reader in this process. A finding is saved, and the run goes on."""

import io
import json
import re
import resource
import shutil
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from random import Random
from typing import Any, NoReturn

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from fuzz.mutations import Files, Mutator
from fuzz.targets import TARGETS, Target
from fuzz.values import any_value
from scorecard.base.errors import ScorecardError

_SLOW_SECONDS = 10  # of CPU time; a seed takes under one
_MEMORY = 2 * 1024**3
_BATCH = 50
_KEPT = 200


class TooSlow(BaseException):
    """No Exception, so that no reader takes it for a damaged file."""


class Printed(BaseException):
    """As above."""


class _NoOutput(io.StringIO):
    """A reader that prints would spoil a command's JSON."""

    def write(self, text: str) -> NoReturn:
        raise Printed(text)


def _too_slow(*_: object) -> NoReturn:
    raise TooSlow


def attempt(reader: Target, files: Files) -> str | BaseException:
    """Accepted, refused, or what went wrong. A warning counts, since one from numpy means a bad figure."""
    before = signal.signal(signal.SIGPROF, _too_slow)
    signal.setitimer(signal.ITIMER_PROF, _SLOW_SECONDS)
    try:
        with warnings.catch_warnings(action="error"), redirect_stdout(_NoOutput()):
            try:
                reader.read(dict(files))
            except ScorecardError as error:
                str(error).encode()
                return "refused"
    except (Exception, TooSlow, Printed) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    return "accepted"


def place_of(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((each for each in reversed(frames) if "scorecard" in Path(each.filename).parts[-4:-1]), frames[-1])
    return re.sub(r"[^\w.-]", "", f"{type(error).__name__}-{Path(last.filename).stem}.{last.name}")


def save(folder: Path, files: Files) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def saved(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def batches(reader: Target, folder: Path, size: int, *, seeded: bool = False) -> Callable[[], Counter[str]]:
    """Each call tries `size` inputs. One that was accepted may be mutated further."""
    seeds, kept, counts = reader.seeds(), list[Files](), Counter[str]()

    @settings(
        max_examples=size,
        derandomize=seeded,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 2**64), st.lists(any_value(), min_size=2, max_size=4))
    def one(seed: int, drawn: list[Any]) -> None:
        random = Random(seed) if seeded else Random()  # Hypothesis favours a few small numbers
        files = dict(random.choice(kept if kept and random.random() < 0.4 else seeds))
        names = [name for name in files if re.fullmatch(reader.mutated, name)]
        for name in random.choices(names, k=random.choice([1, 1, 1, 2, 2, 4])):
            files[name] = Mutator(random, drawn).file(name, files[name])
        save(folder / "last", files)  # in case the process dies of it
        outcome = attempt(reader, files)
        if isinstance(outcome, BaseException):
            if not (found := folder / "findings" / place_of(outcome)).exists():
                save(found, files)
            outcome = "failed"
        elif outcome == "accepted":
            kept[:] = [files, *kept[:_KEPT]]
        counts[outcome] += 1

    def batch() -> Counter[str]:
        counts.clear()
        one()
        return counts.copy()

    return batch


def main(name: str, folder: Path, seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 300,) * 2)  # for a hang that no signal handler can end
    batch = batches(TARGETS[name], folder, _BATCH)
    end = time.process_time() + seconds
    while (start := time.process_time()) < end:
        counts = batch()
        with (folder / "counts.jsonl").open("a") as log:
            print(json.dumps({**counts, "seconds": time.process_time() - start}), file=log)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).absolute(), float(sys.argv[3]))
