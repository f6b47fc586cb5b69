"""What a check's result is about, as digests, and whether that has changed since. Ledgers hold these for good."""

from scorecard.governance.ledger import trial_digests
from scorecard.governance.ledger.chain import digest_of, sha256
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.trial_digests import ANSWERS, TRIALS
from scorecard.governance.ledger.watched_files import WatchedFiles, searched_by
from scorecard.plan.digest import canonical, rule_of
from scorecard.plan.models.checks import Check

_PARTS = {
    "check": "the check has changed",
    "scripts": "a script or an anchor of the check has changed",
    "subject": "the subject has changed",
    "searched": "a file that it searches has changed",
    "facts": "what the candidate declares has changed",
    "trial_files": "the trial files have changed",
}


def judged_by(governed: GovernedStudy, files: WatchedFiles, check: Check, candidate: str | None) -> dict[str, str]:
    rule = {key: value for key, value in rule_of(check).items() if key not in ("owner", "needs")}
    parts = {
        "check": sha256(canonical(rule)),
        "scripts": digest_of(files.scripts.get(check.id, {})),
        "subject": files.subject or "unknown",
    }
    return parts | (
        _by_hand(governed, candidate) if check.is_by_hand else _by_machine(governed, files, check, candidate)
    )


def _by_machine(governed: GovernedStudy, files: WatchedFiles, check: Check, candidate: str | None) -> dict[str, str]:
    """A command may read anything in the trial files, and running it again costs nobody's time."""
    study, folder = governed.study, files.folder
    parts = {"trial_files": digest_of(sorted(file.sha256 for file in study.inputs[1:]) if study else [])}
    if folder and check.files:
        names = set[str]().union(*searched_by(folder, check, candidate).values())
        parts["searched"] = digest_of(folder.digests(names))
    return parts


def _by_hand(governed: GovernedStudy, candidate: str | None) -> dict[str, str]:
    if candidate is None:
        return {} if governed.protocol.subject else governed.all_trials
    declared = {"deployment", "capabilities", "data_policy"}
    facts = sha256(canonical(governed.facts[candidate].model_dump(include=declared, exclude_defaults=True)))
    return {"facts": facts} | governed.trials.get(candidate, {}) | governed.answers.get(candidate, {})


def why_lapsed(judged: dict[str, str], context: StudyContext, check: Check, candidate: str | None) -> str | None:
    now = judged_by(context.governed, context.files, check, candidate)
    for part, words in _PARTS.items():
        if part in now and judged.get(part) != now[part]:
            return words
    for part in (TRIALS, ANSWERS):
        if part in judged and part not in now:
            return f"the {part} that it was about are not at hand"
    # A licence can be signed off before anything is run. Answers cannot be judged before they exist.
    if check.kind == "judge" and TRIALS in now and TRIALS not in judged:
        return "it was given before there were trials"
    return "the trials have changed" if trial_digests.differ(judged, now) else None
