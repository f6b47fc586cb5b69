"""Who signed what."""

from collections.abc import Iterator

from scorecard.base.wording import series
from scorecard.document.grid import SYMBOLS, Cell, Grid, listed, of_words
from scorecard.plan.models.signatures import Signing
from scorecard.selection.outcome import Outcome

_KEY_ID_SHOWN = 12
_WORDS = {"missing": "unsigned", "untrusted": "another key"}


def signings_of(outcome: Outcome) -> list[Signing]:
    return [each.on(outcome.as_of) for each in outcome.study.signings]


def table(outcome: Outcome) -> Grid:
    rows = []
    for each in sorted(signings_of(outcome), key=lambda each: each.state == "valid"):
        status = "pass" if each.state == "valid" else "fail"
        rows.append(
            [
                Cell(each.file),
                Cell(f"{SYMBOLS[status]} {_WORDS.get(each.state, each.state)}", tone=status, tip=str(each)),
                Cell(each.signer or "–", note=f"key {each.key_id[:_KEY_ID_SHOWN]}" if each.key_id else ""),
                Cell(str(each.signed_on or "–")),
                Cell(str(each.expires_on or ("no end" if each.signer else "–"))),
                listed(each.candidates, most=4),
            ]
        )
    header = ("File", "Signature", "Signed by", "Signed on", "Good through", "Holds trials of")
    return of_words("Who signed what", header, rows)


def scope(outcome: Outcome) -> str:
    effect = "A file that fails blocks the candidates whose trials it holds."
    effect = effect if outcome.rules.requirements.signatures else "The plan requires no signatures: none is a gate."
    return f"As of {outcome.as_of}. {effect} A signature shows who wrote a file, not that the trials were run well."


def caveats(outcome: Outcome) -> Iterator[str]:
    rules, faulty = outcome.rules, [each for each in signings_of(outcome) if each.state != "valid"]
    if faulty and not rules.requirements.signatures:
        files = series([each.file for each in faulty])
        yield f"There is no valid signature for {files}. That blocks nobody: the plan does not require signatures."
    if altered := series([each.file for each in faulty if each.state == "altered"]):
        yield f"Nobody can tell whose trials {altered} held when signed. Some of an eligible candidate's may be gone."
    doubted = {name for each in faulty for name in each.candidates}
    if rules.incumbent in doubted:
        yield "The incumbent's trials have no valid signature, so every comparison with it is in doubt too."
    if causes := sorted(doubted & {name for each in outcome.study.coverage.omissions for name in each.not_run_by}):
        yield f"Cases are left out for everyone because of {series(causes)}, whose trials have no valid signature."
