"""Dates as people spell them. A spelling that could be two different days is refused."""

import re
from datetime import date

from scorecard.base.places import described

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_MIDNIGHT = re.compile(r"[t ]0?0:00(:00(\.0+)?)?(z|\+00:00)?$")
_GAP = r"[-/., ]+"
_SPELLINGS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?P<year>\d{{4}}){_GAP}(?P<month>\d\d?|[a-z]+){_GAP}(?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        rf"(?P<day>\d\d?){_GAP}(?P<month>[a-z]+){_GAP}(?P<year>\d{{4}})",
        rf"(?P<month>[a-z]+){_GAP}(?P<day>\d\d?){_GAP}(?P<year>\d{{4}})",
    )
]
_YEAR_LAST = re.compile(rf"\d\d?{_GAP}\d\d?{_GAP}\d{{2,4}}")


def parse_date(value: object) -> date:
    found = f"found {described(value)}"
    text = _MIDNIGHT.sub("", value.strip().lower()) if isinstance(value, str) and len(value) < 50 else ""
    if match := next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None):
        month = int(match["month"]) if match["month"].isdigit() else _MONTHS.get(match["month"], 0)
        try:
            return date(int(match["year"]), month, int(match["day"]))
        except ValueError:
            raise ValueError(f"{found}, which is no day of the calendar. Write YYYY-MM-DD.") from None
    if _YEAR_LAST.fullmatch(text):
        raise ValueError(f"{found}, where the order of day and month is ambiguous. Write YYYY-MM-DD.")
    raise ValueError(f"{found}, expected a date written YYYY-MM-DD.")
