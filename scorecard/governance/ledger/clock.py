"""The time. Nothing below `governance/` asks for it."""

import re
from datetime import UTC, date, datetime, timedelta

from scorecard.base.dates import parse_date
from scorecard.base.errors import refusal


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day_to_come(place: str, typed: str, today: date) -> date:
    """A date, or a number of days from today such as `90d`."""
    if days := re.fullmatch(r"([0-9]{1,5}) ?(d|days?)", typed.strip().lower()):
        return today + timedelta(days=int(days[1]))
    try:
        day = parse_date(typed)
    except ValueError as error:
        raise refusal(place, f"{error} Or give the days from today, such as 90d.") from None
    if day < today:
        raise refusal(place, f"{day} has passed: today is {today} (UTC). Give a later day.")
    return day
