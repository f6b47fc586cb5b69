"""A study's rounds in words: how far they are, who was stopped, and what that saved."""

import math
from collections.abc import Iterator

import numpy as np

from scorecard.base.columns import ERRORED
from scorecard.base.wording import count, quoted, series
from scorecard.document.blocks import Block, Paragraph
from scorecard.document.grid import Cell, Grid, named
from scorecard.metrics.formats import money_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.rounds.savings import Savings, savings_of
from scorecard.study.rounds.turns import NEVER
from scorecard.study.study import Study

TITLE = "Rounds"


def progress(study: Study) -> str:
    """For the brief. Empty for a study without rounds."""
    if not (rounds := study.rounds):
        return ""
    so_far = f"Only {rounds.complete} of {rounds.total} rounds {'is' if rounds.complete == 1 else 'are'} complete."
    return saved(study) if rounds.is_finished else f"{so_far} {saved(study)}".strip()


def saved(study: Study) -> str:
    """Empty while nobody is stopped."""
    if not (study.rounds and study.stopped):
        return ""
    found, planned = savings_of(study, study.rounds), count(study.rounds.schedule.trials, "trial")
    money = f" and about {text}" if (text := _money(found, found.money)) else ""
    saves = f", which saves {found.all_trials:,} of {planned}{money}" if found.all_trials else ""
    return f"{_were(study, f'{len(study.stopped):,} of {len(study.facts):,} candidates')} stopped early{saves}."


def _money(found: Savings, amount: float) -> str:
    return money_text(found.costs.metric, amount) if found.costs and not math.isnan(amount) else ""


def _were(study: Study, who: str) -> str:
    return f"{who} {'was' if len(study.stopped) == 1 else 'were'}"


def left_out(study: Study) -> str:
    """Wherever other weights, limits or prices are tried."""
    if not study.stopped:
        return ""
    who = _were(study, series(study.stopped, most=3))
    return f"{who} stopped early and so left out, and might win under other weights, limits or prices."


def caveats(study: Study) -> Iterator[str]:
    if not (rounds := study.rounds):
        return
    if not rounds.is_finished:
        due = count(len(rounds.due), "trial")
        yield f"Round {rounds.complete + 1} of {rounds.total} lacks {due}, so the result is provisional."
    if rounds.stops:
        yield left_out(study)
        yield "A stopped candidate's figures are over fewer cases than the others', and tend to understate it."
    yield from uncounted(study)


def uncounted(study: Study) -> Iterator[str]:
    """The trials that are kept, and enter no figure."""
    if not (rounds := study.rounds):
        return
    turns = rounds.turns
    if early := int(np.count_nonzero(~rounds.counted & (turns.round != NEVER))):
        yield f"The figures leave out {count(early, 'trial')} run out of turn, until such a trial's round is compared."
    if spare := turns.spare_repeats:
        asked = count(rounds.schedule.repeats, "trial")
        said = f"The plan asks for {asked} of each case, so the figures leave out {count(spare, 'later repeat')}."
        has_errors = study.trials[ERRORED][rounds.counted].any()
        yield (
            f"{said} A rerun replaces no error: remove a trial whose error was not the candidate's."
            if has_errors
            else said
        )
    if strays := sorted(study.trials["case"][turns.case < 0].unique()):
        listed = series([quoted(case) for case in strays], most=4)
        yield f"The figures leave out {count(len(strays), 'case')} that the plan does not list: {listed}."


def section(outcome: Outcome) -> Iterator[Block]:
    study = (outcome.declared or outcome).study
    if not (rounds := study.rounds):
        return
    ends = series([f"{rounds.schedule.cases_through(at + 1):,}" for at in range(rounds.total)], most=12)
    yield Paragraph(f"The rounds end after {ends} cases. {progress(study)}".strip())
    found = savings_of(study, rounds)
    rows = [
        [
            named(name),
            Cell(str(stop.round), count(rounds.schedule.cases_through(stop.round), "case")),
            Cell(stop.reason),
            Cell(count(found.trials[name], "trial"), _money(found, found.money_of(name))),
        ]
        for name, stop in sorted(rounds.stops.items(), key=lambda pair: (pair[1].round, pair[0]))
    ]
    yield Grid("Who was stopped early", [*map(Cell, ("Candidate", "After round", "Why", "Saved"))], rows, prose={0, 2})
