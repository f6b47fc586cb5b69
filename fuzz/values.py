"""What a mutation puts into a file."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

import scorecard

# fmt: off
NUMBERS = [
    0, 1, -1, 2, 3, 100, 0.5, -0.0, 0.1, 1e-9, 1e-300, 5e-324, 1e15, 1e100, 1e300, 1e308, -1e308,
    2**31, 2**53 + 1, 2**63, 2**64, -(2**63) - 1, 10**30, 10**400, float("nan"), float("inf"), float("-inf"),
]
TEXTS = [
    "", " ", "\t", "\n", "a\nb", "\r", "\0", "\x1b[31m", "\x85", "\xa0", "\u2028", "\u202e", "\ufeff", "\ud800", "😀",
    "İ", "ß", "ǅ", "²", "٣", "①", "模型", "x" * 200, "x" * 201, "x " * 6000, "9" * 5000, "0." + "0" * 5000 + "1",
    "(" * 3000, "1," * 3000, "*a" * 40, "true", "FALSE", "yes", "null", "NaN", "N/A", "inf", "-", "+", ".", ",", "e",
    "1e999", "1e-999", "1e99999999999999999999", "0x10", "0o7", "1_000", "1,200", "1.200", "1.200,5", "1 200", "007",
    "85%", "%", "$1,200", "€3", "12 ms", "1.5 s", "1e308 min", "1e999 ms", "3 µs", "=1+1", "'=1", "#DIV/0!", "Total",
    "Average", "C", "P", "I", '"', "'", "\\", "/", "..", "../x", "**", "*", "[", "[z-a]", "{", "{0}", "{candidate}",
    "%s", "[/b]", "<b>", "a.b", "a.0", "a.²", "a / b", "$file", "{}", "[]", '{"a": 1}', "[PASS]", "[FAIL] (1e999)",
    "2026-12-01", "0001-01-01", "9999-12-31", "2026-02-30", "2026-12-10T14:00:00Z", "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-23:59", "2026-12-10 25:61", "1796911200000", "9999999999", "p0", "p100", "p99.9", "pass^3",
    "pass@1000", "1h", "99999999999d", "urn:x", "http://[", "a" * 64,
]
SYNTAX = [
    b"{", b"}", b"[", b"]", b",", b";", b":", b": ", b"- ", b"? ", b"|", b">", b"#", b'"', b"'", b"\\", b"\n", b"\r",
    b"\t", b"\0", b"\xff", b"\xef\xbb\xbf", b"\\ud800", b"&a ", b"*a", b"<<: *a\n", b"!!str ", b"---\n", b"%YAML 9.9\n",
    b"[" * 2000, b'{"a":' * 2000, b"<a>" * 2000, b"&amp;", b"&#0;", b"<![CDATA[", b"<!DOCTYPE a>", b"\xff" * 8,
]
# fmt: on


@cache
def known_words() -> list[str]:
    """The keys and words that the readers look for, which a random text would never hit."""
    package = Path(scorecard.__file__).parent
    paths = [path for folder in ("plan", "readers", "study") for path in (package / folder).rglob("*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in [*paths, package / "importing/guessing/vocabulary.py"])
    return sorted({*re.findall(r'"([\w$-]{2,30})"', code), *re.findall(r"(?m)^    ([a-z_]+): ", code)})


def any_value() -> st.SearchStrategy[Any]:
    words = st.sampled_from(known_words())
    plain = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=12), words)
    return st.recursive(
        plain, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3), max_leaves=4
    )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
