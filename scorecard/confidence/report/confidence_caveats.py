"""What a reader must know before trusting a range or a verdict."""

from collections.abc import Iterator

from scorecard.base.wording import count, quoted, series
from scorecard.confidence.report import unpaired
from scorecard.confidence.report.runaways import about_the_allowance
from scorecard.confidence.report.verdicts import thin_for, units_text
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.metrics.formats import heading
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.selection.report.caveats import caveats_on_figures

_UNEVEN = 0.75  # units that are worth less than this share of their number get a caveat


def caveats(found: Uncertainty) -> list[str]:
    if found.unpaired:
        return [*caveats_on_figures(found.outcome), *unpaired.caveats(found.unpaired)]
    own = [*_on_resampling(found), *_on_clusters(found), *_on_ranges(found)] if found.has_enough else []
    return [*caveats_on_figures(found.outcome), *own]


def _on_resampling(found: Uncertainty) -> Iterator[str]:
    outcome, cluster = found.outcome, found.outcome.rules.cluster
    what = f"clusters of cases with the same {quoted(cluster)}" if cluster else "cases"
    yield (
        f"A resample is the study run again on paper: {found.units:,} {what}, drawn at random from these, some twice "
        f"and some not at all, and the same for every candidate. There are {RESAMPLES:,}. A likely range holds the "
        "true figure about 19 times in 20."
    )
    yield (
        "This measures only the luck of which cases were picked. It cannot tell whether they stand for the real work, "
        "or whether a model or its speed has changed since."
    )
    yield (
        f"What happens in fewer than about 3 of {found.units:,} {'clusters' if cluster else 'cases'} may not have "
        "happened here at all. If that is something extreme, the range of a mean is too narrow."
    )
    if len(outcome.candidates) > 1 and (allowance := about_the_allowance(outcome.rules, found.runaways)):
        yield allowance
    if outcome.study.must_pass:
        yield "Must-pass cases are named and not sampled, so that gate is the same in every resample."
    if len(outcome.scenarios) > 1 and len(outcome.eligible) > 1:
        yield "Each scenario is tested on its own. Choosing one because its lead is real would undo that test."


def _on_clusters(found: Uncertainty) -> Iterator[str]:
    if (clusters := found.outcome.study.clusters) is None:
        yield (
            "Cases are taken to be unrelated. If several share a source, such as a document, these ranges are too "
            "narrow: name that column as the plan's cluster."
        )
    elif blank := int((clusters == "").sum()):
        yield f"There is no cluster for {count(blank, 'case')}, so each stands alone."
    if found.worth < _UNEVEN * found.units:
        yield (
            f"A few of the {units_text(found)} hold most of the trials, so together they are worth only about "
            f"{found.worth:,.0f} of equal size."
        )


def _on_ranges(found: Uncertainty) -> Iterator[str]:
    outcome = found.outcome
    for name, metric in outcome.rules.metrics.items():
        ranged = [each for each in outcome.candidates if found.interval(each, name)]
        if unbounded := [each for each in ranged if found.resampled[each].metrics[name].is_open]:
            why = (
                "other cases could give a new extreme"
                if metric.aggregate.extreme
                else "it takes more cases to close it"
            )
            score = (
                " Scores and leads then allow for the end of its scale." if outcome.rules.is_weighted(metric) else ""
            )
            who = "every candidate" if len(unbounded) == len(outcome.candidates) > 1 else series(unbounded)
            yield f"{heading(metric)} has an open-ended range for {who}: {why}.{score}"
        if thin := thin_for(found, name, outcome.candidates):
            units = "clusters" if outcome.rules.cluster else "cases"
            why = f"fewer than {FEWEST_UNITS} {units} have a value"
            why += ", or too few verdicts link it with the others" if metric.aggregate.reads_pairs else ""
            yield f"{heading(metric)} has no range for {series(thin)}: {why}."
