"""`scorecard size`."""

import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.wording import no_such, quoted, series
from scorecard.cli.printing import Format, FormatOption, print_report
from scorecard.cli.running import emit

if TYPE_CHECKING:
    from scorecard.metrics.metric import Metric
    from scorecard.planning.sizing import Aim, Sizing

_NUMBER = re.compile(r"([0-9]{1,15}(?:\.[0-9]{0,15})?|\.[0-9]{1,15}) ?(%?)")


def size(
    pilot: Annotated[
        Path | None, typer.Argument(metavar="[PILOT]", help="A study whose pairing, repeats and costs to use.")
    ] = None,
    lead: Annotated[str | None, typer.Option(metavar="SIZE", help="Find a lead of this size, such as 5%.")] = None,
    equal_within: Annotated[
        str | None, typer.Option(metavar="MARGIN", help="Show that two candidates are equal within this margin.")
    ] = None,
    gate: Annotated[str | None, typer.Option(metavar="LIMIT", help="Show that a rate passes this limit.")] = None,
    rate: Annotated[
        str | None, typer.Option("--rate", metavar="RATE", help="Without a pilot, the success that you expect.")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="The pilot's metric that is meant.", show_default="success")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(min=1, max=limits.CANDIDATES, metavar="N", help="How many will be run.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, max=limits.REPEATS, metavar="N", help="The trials of each case.")
    ] = None,
    cost: Annotated[
        float | None,
        typer.Option(min=0, max=1e9, metavar="AMOUNT", help="Of one trial, in USD or the pilot's currency."),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Say how many cases and repeats it takes to find a lead, to show two equal or to pass a gate, and their cost."""
    from scorecard.base.records import json_text
    from scorecard.planning import size_records, size_report
    from scorecard.planning.sizing import FLAGS, SUCCESS, from_a_rate

    aims: dict[Aim, str | None] = {"lead": lead, "equal": equal_within, "gate": gate}
    if len(given := [(aim, typed) for aim, typed in aims.items() if typed is not None]) != 1:
        raise refusal("size", f"it needs one aim. Give {series(list(FLAGS.values()), last='or')}, such as --lead 5%.")
    aim, typed = given[0]
    if aim != "gate" and candidates == 1:
        raise refusal("--candidates", "one candidate has nobody to be compared with. Give 2 or more.")
    if pilot and rate is None:
        sizing = _from_the_pilot(pilot, metric, aim, typed, candidates, repeats, cost)
    elif pilot or rate is None:
        raise refusal(
            "size", "it works from a pilot study or from an expected rate. Give PILOT or --rate, and not both."
        )
    elif metric:
        raise refusal("--metric", "only a pilot has metrics. Leave it out.")
    else:
        amount, expected = _amount(FLAGS[aim], typed, SUCCESS), _amount("--rate", rate, SUCCESS)
        sizing = from_a_rate(aim, amount, expected, candidates or (1 if aim == "gate" else 2), repeats or 1, cost)
    if output is Format.JSON:
        emit(json_text(size_records.as_record(sizing)))
    else:
        print_report(size_report.report_of(sizing), output)


def _from_the_pilot(
    path: Path,
    name: str | None,
    aim: "Aim",
    typed: str,
    candidates: int | None,
    repeats: int | None,
    cost: float | None,
) -> "Sizing":
    from scorecard.base import progress
    from scorecard.confidence.resampling.uncertainty import uncertainty_of
    from scorecard.loading import load_path
    from scorecard.planning.pilot import Pilot
    from scorecard.planning.sizing import FLAGS
    from scorecard.selection.outcome import select

    outcome = select(load_path(path))
    if name and name not in outcome.rules.metrics:
        raise refusal("--metric", no_such("metric", name, list(outcome.rules.metrics)))
    metric = outcome.rules.metrics[name] if name else outcome.rules.success
    amount = _amount(FLAGS[aim], typed, metric)
    with progress.on_stderr() as tell:
        return Pilot(uncertainty_of(outcome, tell), metric).sizing(aim, amount, candidates, repeats, cost)


def _amount(flag: str, typed: str, metric: "Metric") -> float:
    """A bare 5 is refused for a rate, since then 0.5 could be half a point or fifty."""
    found = _NUMBER.fullmatch(typed.strip())
    number = Decimal(found[1]) if found else Decimal(0)
    if metric.is_rate:
        if 0 < (share := number / 100 if found and found[2] else number) < 1:
            return float(share)
        raise refusal(flag, f"found {quoted(typed)}, expected a share between 0 and 1. For 5 points, write 5% or 0.05.")
    if not (found and number) or (found[2] and metric.unit != "%"):
        unit = f" in {metric.unit}" if metric.unit else ""
        raise refusal(flag, f"found {quoted(typed)}, expected a number above 0, as {metric.label} is given{unit}.")
    return float(number)
