"""The prompts, tools and settings that are deployed with the chosen model."""

import glob

from scorecard.base.errors import Problems
from scorecard.base.wording import quoted
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.steps import NameThePlan
from scorecard.plan.models.checks import CANDIDATE
from scorecard.plan.models.release import SETUP, Release

NO_SETUP = Obstacle(
    "plan_not_found",
    "An upload or a zip has none of the prompts, tools and settings. Name the plan in its own folder.",
    NameThePlan("release_status"),
)


def _patterns(release: Release | None, candidate: str) -> dict[str, list[str]]:
    written = {kind: getattr(release, kind, []) for kind in SETUP}
    return {kind: [each.replace(CANDIDATE, glob.escape(candidate)) for each in own] for kind, own in written.items()}


def setup_files(folder: PlanFolder, release: Release | None, candidate: str) -> dict[str, dict[str, str]]:
    """Each file's digest, by kind."""
    patterns = _patterns(release, candidate)
    return {kind: folder.digests(folder.matching(own, with_ignored=True)) for kind, own in patterns.items()}


def setup_of(context: StudyContext, candidate: str) -> dict[str, dict[str, str]] | None:
    """None where the plan names some and its folder is not at hand."""
    if context.files.folder:
        return setup_files(context.files.folder, context.governed.release, candidate)
    return None if any(_patterns(context.governed.release, candidate).values()) else {kind: {} for kind in SETUP}


def check_setup(context: StudyContext, candidate: str) -> None:
    """A mistyped path would leave a prompt free to change."""
    problems, folder = Problems(), context.files.folder
    for kind, own in _patterns(context.governed.release, candidate).items():
        for pattern in (each for each in own if folder and not folder.matching([each], with_ignored=True)):
            place = f"{context.governed.file.name}, release.{kind}"
            problems.add(place, f"no file matches {quoted(pattern)}. Paths are relative to the plan.")
    problems.raise_if_any()
