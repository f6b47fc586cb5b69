import colorsys
import itertools
import math
import random

import pytest

import scorecard
from scorecard.selection import long_names
from scorecard.selection.charts import labels, pareto, scenarios, style, trials
from tests import studies
from tests.studies import EXAMPLE, TRIAGE, outcome, plan


def points(figure):
    return {
        ids[0]: (trace.name, x, y)
        for trace in figure.data
        if trace.customdata
        for ids, x, y in zip(trace.customdata, trace.x, trace.y, strict=True)
    }


def limits(layout):
    return [shape for shape in layout.shapes if shape.line.dash]


def test_the_scatter_has_each_point_by_id_the_limits_and_no_line():
    figure = scorecard.plots.pareto(scorecard.evaluate(scorecard.load(EXAMPLE)), x="p95_latency_ms")
    assert points(figure) == {
        "candidate-a": ("on the frontier", 2100, 1),
        "candidate-b": ("on the frontier", 1100, 5 / 6),
        "candidate-c": ("dominated", 2400, 5 / 6),
        "candidate-d": ("ineligible", 750, 5 / 6),
        "candidate-e": ("ineligible", 620, 1),
    }
    # The only lines lead from a point to its label, and none joins two points.
    spots = {(x, y) for _, x, y in points(figure).values()}
    lines = [trace for trace in figure.data if "lines" in trace.mode]
    assert spots.isdisjoint(spot for trace in lines for spot in zip(trace.x, trace.y, strict=True))
    assert [(shape.x0, shape.y0) for shape in limits(figure.layout)] == [(0, 0.8), (3000, 0)]
    assert figure.layout.xaxis.type == "linear"


def test_costs_that_span_decades_get_a_log_axis_with_the_limit_in_its_place():
    layout = scorecard.plots.pareto(scorecard.evaluate(studies.loaded(TRIAGE))).layout
    assert layout.xaxis.type == "log"
    assert limits(layout)[1].x0 == 0.02
    assert next(note.x for note in layout.annotations if note.text.startswith("limit")) == math.log10(0.02)


def test_hidden_and_unknown_candidates():
    found = outcome(plan(), studies.TRIALS.replace("700", ""))
    view = pareto.View(x="ms", y="ok")
    assert list(points(pareto.figure(found, view))) == ["a"]
    assert pareto.not_plotted(found, view) == "Not plotted, because a figure is unknown: b."
    hidden = pareto.View(x="ok", y="ok", show_ineligible=False)
    assert list(points(pareto.figure(found, hidden))) == ["a"]


def test_a_colour_holds_across_figures_and_dates():
    found = outcome(studies.fixture())
    colours = style.colours(found)
    assert len(set(colours.values())) == 5
    assert style.colours(found.on(studies.study(studies.fixture()).as_of.replace(year=2030))) == colours
    frontier = next(
        trace
        for trace in pareto.figure(found, pareto.View(x="avg_cost_usd", y="tool_success")).data
        if trace.name == "on the frontier"
    )
    assert list(frontier.marker.color) == [colours["candidate-a"], colours["candidate-b"]]
    assert {line.name: line.line.color for line in scenarios.rank_movement(found).data}.items() <= colours.items()


def test_bars_split_the_score():
    found = outcome(plan())
    bars = [list(trace.x) for trace in scenarios.score_breakdown(found, found.baseline).data if trace.type == "bar"]
    assert bars == [[0.375, 0.5], [0.375, pytest.approx(0.2)]]


def test_the_heat_map_and_the_marked_percentile():
    found = outcome(plan(metrics=plan()["metrics"] | {"ms": {"better": "lower", "max": 999, "aggregate": "p75"}}))
    heat = trials.heat_map(found, found.rules.metrics["ok"], []).figure
    assert list(heat.layout.xaxis.ticktext) == ["y", "x"]
    assert heat.data[0].z.tolist() == [[1, 1], [0.5, 1]]
    assert list(trials.distribution(found, found.rules.metrics["ms"], []).figure.data[-1].x) == [300, 700]


def test_labels_never_overlap_each_other():
    rng = random.Random(1)
    at = {f"vendor/model-{n}": (rng.uniform(20, 760), rng.uniform(20, 520)) for n in range(50)}
    boxes = [each.box for each in labels.place_labels(at, {name: name for name in at}, (780, 540), []).values()]
    assert len(boxes) >= 40
    for one, other in itertools.combinations(boxes, 2):
        assert min(one.right, other.right) <= max(one.left, other.left) or min(one.bottom, other.bottom) <= max(
            one.top, other.top
        )


@pytest.mark.parametrize("is_log", [False, True])
def test_in_a_crowd_each_label_stands_at_its_own_point_or_has_a_line_to_it(is_log):
    where = {f"&lt;{n}&gt;": (50 + n * 37 % 90 * (n % 3) ** 3, 0.5 + n % 7 / 100 + n / 1000) for n in range(20)}
    rows = "".join(f"<{n}>,x,{ok},{ms}\n" for n, (ms, ok) in enumerate(where.values()))
    view = pareto.View(x="ms", y="ok", log_x=is_log, height=525, width=800)
    plot = pareto.figure(outcome(plan(), "candidate,case,ok,ms\n" + rows), view)
    (left, right), (bottom, top) = plot.layout.xaxis.range, plot.layout.yaxis.range

    def pixel(x, y):
        return 800 * ((math.log10(x) if is_log else x) - left) / (right - left), 400 * (y - bottom) / (top - bottom)

    (lines,) = (trace for trace in plot.data if trace.mode == "lines")
    ends = [[pixel(lines.x[at], lines.y[at]) for at in (start, start + 1)] for start in range(0, len(lines.x), 3)]
    drawn = [each for trace in plot.data if trace.text for each in zip(trace.text, trace.x, trace.y, strict=True)]
    assert len(drawn) > len(ends) > 0
    for text, *at in drawn:
        label, point = pixel(*at), pixel(*where[text.removeprefix("<b>").removesuffix("</b>")])
        is_beside = abs(label[1] - point[1]) < 0.01 and abs(label[0] - point[0]) < 20
        assert is_beside or any(math.dist(start, point) < 8 and math.dist(end, label) < 9 for start, end in ends), text


def test_the_first_choice_and_the_incumbent_are_marked():
    figure = scorecard.plots.pareto(scorecard.evaluate(studies.study(plan(incumbent="b"))))
    marked = {trace.name: (trace.x, trace.y) for trace in figure.data if trace.name in ("First choice", "Incumbent")}
    assert marked == {"First choice": ((250,), (0.75,)), "Incumbent": ((600,), (1,))}


def test_the_parts_of_a_score_differ_in_hue():
    figure = scorecard.plots.scores(scorecard.evaluate(studies.loaded(TRIAGE)))
    colours = [bytes.fromhex(trace.marker.color[1:]) for trace in figure.data if trace.type == "bar"]
    hues = sorted(360 * colorsys.rgb_to_hsv(*each)[0] for each in colours)
    assert len(hues) == 4
    assert min(later - earlier for earlier, later in itertools.pairwise([*hues, hues[0] + 360])) > 45


def test_short_names_stay_distinct():
    names = [f"{'a' * 40}{n}{'z' * 40}" for n in range(2)] + [f"{vendor * 30}/model" for vendor in "xy"]
    assert len(set(long_names.short_names(names).values())) == 4


def test_a_free_candidate_is_named_when_a_log_axis_cannot_show_it():
    found = outcome(plan(answers={"zero": "real"}), "candidate,case,ok,ms\na,x,1,0\nb,x,1,2\nc,x,1,900\n")
    assert not style.spans_decades(found.figures["ms"])
    view = pareto.View(x="ms", y="ok", log_x=True)
    assert sorted(points(pareto.figure(found, view))) == ["b", "c"]
    assert pareto.not_plotted(found, view).endswith("no place for 0 or less: a.")


@studies.needs_shared
@pytest.mark.parametrize("name", studies.REAL_STUDIES)
def test_every_frontier_point_of_a_real_study_is_labelled(name):
    result = scorecard.evaluate(studies.loaded(studies.SHARED / "data" / name / "study.yaml"))
    plot = scorecard.plots.pareto(result)
    beside = [text for trace in plot.data for text in trace.text or ()]
    shown = " ".join([*(note.text for note in plot.layout.annotations), *beside, *plot.layout.yaxis.ticktext])
    assert all(candidate[-15:] in shown for candidate in result.to_dict()["pareto_frontier"])
