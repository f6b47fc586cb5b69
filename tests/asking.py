"""Short ways to see what a study asks, and what it gives once that is answered."""

from tests.studies import candidates, plan, result

OK = {"ok": {"better": "higher"}}


def rows(header, *lines):
    return "\n".join([header, *lines]) + "\n"


def two(title, own, theirs, more=""):
    """Candidates a and b, who pass every case. Each has one cell under `title` for each case."""
    lines = [f"{name},c{at},1,{cell}" for name, cells in (("a", own), ("b", theirs)) for at, cell in enumerate(cells)]
    return rows(f"candidate,case,ok,{title}{more}", *lines)


def judged(metrics, trials, source=None, **changes):
    keys = {"metrics": OK | metrics, "weights": {"ok": 1}, "trials": [{"path": "trials.csv"} | (source or {})]}
    return result(plan(**keys | changes), trials)


def asked(record):
    """The key of each open question, with whom it touches."""
    questions = [each for each in record["notices"] if each["severity"] == "question"]
    return {each.get("answer_key", each["code"]): each["fields"]["candidates"] for each in questions}


def figures(record, metric):
    return {name: entry["metrics"][metric] for name, entry in sorted(candidates(record).items())}


def eligible(record):
    return [entry["id"] for entry in record["eligible"]]


def winners(record):
    return record["sensitivity"][0]["winners"]


def noted(record, code, *names):
    """Those fields of the result's one notice with that code."""
    (fields,) = (each["fields"] for each in record["notices"] if each["code"] == code)
    return [fields[name] for name in names]
