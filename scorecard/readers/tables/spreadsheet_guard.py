"""The apostrophe that keeps a spreadsheet from running a cell as a formula, put on and taken off."""

import re

_FORMULA = r"\s*[=+@-]|[\t\r]"


def guarded(text: str) -> str:
    # Text that already looks guarded gets one more, so that taking one off restores it.
    return f"'{text}" if re.match(rf"'*(?:{_FORMULA})", text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and re.match(rf"'+(?:{_FORMULA})", text) else text
