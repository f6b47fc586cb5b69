"""Python that reproduces what a page shows. A name enters only as the repr of a string."""

from scorecard.selection.outcome import Outcome
from scorecard.selection.trial_tables import value_titles

GATES = 'result.gates.pivot(index="candidate", columns="gate", values="status")'
FAILURES = """result.gates.query("status != 'pass'")[["candidate", "gate", "status", "reason"]]"""


def _what_if(outcome: Outcome) -> str:
    return "".join(f", {name}={value!r}" for name, value in outcome.what_if.arguments.items())


def evaluation(outcome: Outcome) -> str:
    return f"result = scorecard.evaluate(study{_what_if(outcome)})"


def analysis(outcome: Outcome) -> str:
    return f"scorecard.analyze(study{_what_if(outcome)})"


def _program(outcome: Outcome, *lines: str) -> str:
    return "\n".join(["import scorecard", "", f'study = scorecard.load("study.zip"{_on_record(outcome)})', *lines])


def _on_record(outcome: Outcome) -> str:
    return ', ledger=".scorecard/ledger.db"' if outcome.study.on_record else ""


def study(outcome: Outcome) -> str:
    return _program(outcome, "print(study)", evaluation(outcome), 'print(result.to_dict()["inputs"])')


def overview(outcome: Outcome) -> str:
    return _program(outcome, evaluation(outcome), "print(result)", f"print({analysis(outcome)}.verdict)")


def gates(outcome: Outcome) -> str:
    return _program(outcome, evaluation(outcome), f"print({GATES})", f"print({FAILURES}.to_string())")


def checklist(outcome: Outcome) -> str:
    return _program(
        outcome,
        evaluation(outcome),
        'for check in result.to_dict().get("checklist", {}).get("checks", []):',
        '    print(check["id"], check["candidate"], check["status"], check["reason"])',
    )


def trade_offs(outcome: Outcome, x: str, y: str) -> str:
    return _program(
        outcome,
        evaluation(outcome),
        'print(result.to_dict()["pareto_frontier"])',
        f"figure = scorecard.plots.pareto(result, x={x!r}, y={y!r})",
        "figure.show()",
    )


def scenario(outcome: Outcome, name: str) -> str:
    return _program(
        outcome,
        evaluation(outcome),
        f"scenario = {name!r}",
        'print(result.rankings[result.rankings["scenario"] == scenario])',
        "figure = scorecard.plots.scores(result, scenario)",
        "figure.show()",
    )


def stakeholders(outcome: Outcome) -> str:
    return _program(
        outcome,
        "# Save the sets as scenarios first.",
        evaluation(outcome),
        'print(result.rankings.pivot(index="candidate", columns="scenario", values="score"))',
    )


def confidence(outcome: Outcome) -> str:
    return _program(outcome, f"print({analysis(outcome)})")


def slices(outcome: Outcome, metric: str) -> str:
    return _program(
        outcome,
        evaluation(outcome),
        'for each in result.to_dict().get("slices", []):',
        f'    figures = {{name: own[{metric!r}] for name, own in each["metrics"].items()}}',
        '    print(each["column"], each["value"], each["winners"], figures)',
    )


def comparison(outcome: Outcome, first: str, second: str) -> str:
    return _program(
        outcome,
        f"found = scorecard.compare(study, {first!r}, {second!r}{_what_if(outcome)})",
        'for key in ("a", "b", "differences", "cases"):',
        "    print(key, found[key])",
    )


def judges(outcome: Outcome) -> str:
    return _program(outcome, f'print(scorecard.evaluate(study{_what_if(outcome)}).to_dict()["judges"])')


def trials(outcome: Outcome, candidates: list[str], metric: str) -> str:
    titles, chosen = value_titles(outcome.study), outcome.rules.metrics[metric]
    column = titles[chosen.column]
    cells = [f'cells = trials.groupby(["candidate", "case"])[{column!r}].mean()']
    if chosen.per:
        both = list(dict.fromkeys([column, per := titles[chosen.per]]))
        cells = [
            f'sums = trials.dropna(subset={both!r}).groupby(["candidate", "case"])[{both!r}].sum()',
            f"cells = sums[{column!r}] / sums[{per!r}].where(sums[{per!r}] != 0)",
        ]
    return _program(
        outcome,
        f"trials = scorecard.evaluate(study{_what_if(outcome)}).trials",
        *([f'trials = trials[trials["candidate"].isin({candidates!r})]'] if candidates else []),
        "print(trials)",
        "# As recorded. The page also counts errors as failures, and follows the plan on gaps and left-out cases.",
        *cells,
        "print(cells.unstack())",
    )


def export(outcome: Outcome, file_names: list[str]) -> str:
    return _program(outcome, f"for name in {file_names!r}:", f"    scorecard.export(study, name{_what_if(outcome)})")
