"""A judge beside the people, in sentences and tables."""

import math
from collections.abc import Iterator

from scorecard.base.precision import significant
from scorecard.base.wording import count, series
from scorecard.document.blocks import Block, Bullets, Finding
from scorecard.document.grid import Cell, Grid, named
from scorecard.measuring.judge_check import JudgeCheck, SideBySide
from scorecard.metrics.agreement import Agreement
from scorecard.metrics.formats import amount_text, figure_text, fixed, plain_number
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval
from scorecard.selection.judges.uncorrected import unchecked_in_the_score
from scorecard.selection.outcome import Outcome
from scorecard.selection.switching import chosen

TITLE = "The judge and the people"
_DISAGREEMENTS_LISTED = 10
_KAPPA = "Kappa is the agreement beyond chance: 1 is perfect, and 0 is no better than guessing."


def whose_lead(outcome: Outcome) -> str:
    if len(outcome.eligible) < 2 or not (metrics := unchecked_in_the_score(outcome)):
        return ""
    what = series([each.label for each in metrics], most=3)
    return f"Any lead in {what} is the judge's: a model gave those scores, and no human labels correct them."


def how_checked(outcome: Outcome) -> str:
    found = [check.overall for check in outcome.measurements.judges.values()]
    cases = min((each.cases for each in found if each), default=0)
    return (
        f"People checked the judge on {count(cases, 'case')}."
        if cases and outcome.eligible and not outcome.short_of_labels
        else ""
    )


def changed_choice(outcome: Outcome) -> str:
    if not outcome.rules.checked_metrics or outcome.short_of_labels or not (ours := chosen(outcome)):
        return ""
    if (theirs := chosen(outcome.by_the_judges_alone)) == ours:
        return ""
    whom = series(theirs, most=3, last="or") or "nobody"
    return f"People's labels change the choice: the judge alone would choose {whom}."


def labels_lacking(outcome: Outcome) -> str:
    """Where that alone keeps somebody out, so that it is too early to choose."""
    most_needed = outcome.measurements.labels_needed.max(axis=1)
    if not (needed := {name: int(most_needed[name]) for name in outcome.short_of_labels if most_needed[name]}):
        return ""
    whom = "each candidate" if len(needed) == len(outcome.candidates) else series(list(needed), most=3)
    most = f"{'' if len(set(needed.values())) == 1 else 'up to '}{count(max(needed.values()), 'more case')}"
    return f"To check the judge, people must first label {most} for {whom}."


def sections(outcome: Outcome) -> Iterator[Block]:
    if not outcome.measurements.judges:
        return
    alone = outcome.by_the_judges_alone
    for check in outcome.measurements.judges.values():
        yield Bullets([str(finding(check)), *biases(check)])
        yield table(outcome, alone, check)
        yield disagreements(check)


def finding(check: JudgeCheck) -> Finding:
    if not (found := check.overall):
        return Finding(f"On {check.metric.plain_label}, there are no labels yet to check the judge by.")
    agreement = found.agreement
    said = f"On {check.metric.plain_label}, the judge agrees with people in {_percent(agreement.share)} of "
    share, kappa = _share_cell(agreement), _kappa_cell(agreement)
    detail = [f"The likely range is {share.note}."] if agreement.share_range else []
    if not math.isnan(agreement.kappa):
        detail.append(f"Kappa is {kappa.in_one_line if agreement.kappa_range else kappa.text}.")
    return Finding(f"{said}{count(agreement.answers, 'labelled answer')}.", " ".join(detail))


def biases(check: JudgeCheck) -> Iterator[str]:
    metric, found = check.metric, check.overall
    for name, bias in list(check.favoured.items())[:3]:
        yield f"The judge favours {name}: it overrates it by {_amount(metric, bias.amount)} more than it does the rest."
    if found and found.agreement.share_range and not check.favoured and len(check.study.facts) > 1:
        yield "These labels show no favour for any one candidate beyond chance."
    if (length := check.for_length) and length.is_real:
        which, (low, high) = "long" if length.amount > 0 else "short", sorted(map(abs, length.interval))
        yield (
            f"The judge favours {which} answers. Of answers that people rated alike, it rates the {which}er half "
            f"better by {_amount(metric, length.amount)} ({_amount(metric, low)} to {_amount(metric, high)})."
        )
    elif length:
        most = _amount(metric, max(map(abs, length.interval)))
        yield f"The judge shows no liking for long or short answers beyond chance. Any is probably under {most}."
    elif found and check.study.answer_lengths is None:
        yield "These files have neither the answers nor their lengths, so a liking for long answers cannot be seen."


def table(outcome: Outcome, alone: Outcome, check: JudgeCheck) -> Grid:
    metric = check.metric
    is_verdict = check.is_pass_or_fail and metric.better == "higher"
    kinder, harsher = ("Only the judge passes", "Only people pass") if is_verdict else ("Judge kinder", "Judge harsher")
    header = [Cell("Candidate"), Cell("Judge alone"), Cell("Corrected"), Cell("Labelled answers")]
    header += [Cell("Agreement"), Cell("Kappa"), Cell(kinder), Cell(harsher)]

    def row(name: str, found: SideBySide | None) -> list[Cell]:
        figures = [Cell(figure_text(metric, each.figures[metric.name][name])) for each in (alone, outcome)]
        if not found:
            return [named(name), *figures, Cell("0"), *[Cell("unknown")] * 2, *[Cell("0")] * 2]
        agreement, (answers, *counts) = found.agreement, (found.agreement.answers, found.kinder, found.harsher)
        cells = [Cell(f"{answers:,}"), _share_cell(agreement), _kappa_cell(agreement)]
        return [named(name), *figures, *cells, *(Cell(f"{each:,}") for each in counts)]

    rows = [row(name, check.of(name)) for name in outcome.by_rank]
    about = f"The corrected figure is an estimate of what people would say of all answers. {_KAPPA}"
    return Grid(f"The judge and the people on {metric.plain_label}, by candidate", header, rows, prose={0}, about=about)


def disagreements(check: JudgeCheck) -> Grid:
    trials, listed = check.study.trials, check.disagreements[:_DISAGREEMENTS_LISTED]
    rows = [
        [Cell(trials["case"].iloc[row]), named(trials["candidate"].iloc[row])]
        + [Cell(verdict_text(check, each[at])) for each in (check.scores, check.labels)]
        for at, row in zip(listed, check.rows[listed], strict=True)
    ]
    which = f"{len(listed):,} of {len(check.disagreements):,}" if len(check.disagreements) > len(listed) else "all"
    header = [*map(Cell, ("Case", "Candidate", "Judge", "People"))]
    return Grid(f"Disagreements on {check.metric.plain_label} to read ({which})", header, rows, prose={0, 1})


def verdict_text(check: JudgeCheck, value: float) -> str:
    if check.is_pass_or_fail and value in (0, 1):
        return ("fail", "pass")[int(value)] if check.metric.better == "higher" else ("no", "yes")[int(value)]
    return plain_number(significant(value, 4))


def _share_cell(agreement: Agreement) -> Cell:
    bounds = agreement.share_range
    return Cell(_percent(agreement.share), " to ".join(map(_percent, bounds)) if bounds else "")


def _kappa_cell(agreement: Agreement) -> Cell:
    def text(*values: float) -> str:
        return " to ".join(fixed(min(each, 0.99) if each < 1 else each, 2).replace("-", "−") for each in values)

    bounds: Interval | tuple[()] = agreement.kappa_range or ()
    return Cell("undefined") if math.isnan(agreement.kappa) else Cell(text(agreement.kappa), text(*bounds))


def _percent(share: float) -> str:
    return f"{fixed(100 * (min(max(share, 0.001), 0.999) if 0 < share < 1 else share), 1).removesuffix('.0')}%"


def _amount(metric: Metric, amount: float) -> str:
    return amount_text(metric, significant(abs(amount), 2)).replace("percentage ", "")
