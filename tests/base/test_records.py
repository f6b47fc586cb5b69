import json
from datetime import date
from typing import Any

from scorecard.base.records import Record, json_text


class Example(Record):
    files: dict[str, str]
    anything: Any
    day: date
    absent: int | None = None


def test_a_name_that_is_not_utf_8_survives_as_a_key_and_all_is_plain_data():
    name = "caf\udce9.csv"
    record = Example(files={name: name}, anything={name: (1, 2.0)}, day=date(2026, 12, 1))
    expected = {"files": {name: name}, "anything": {name: [1, 2.0]}, "day": "2026-12-01"}
    assert record.as_json() == json.loads(json_text(record)) == expected
