"""Changing a file: its bytes, or one part of its structure, so that the rest still reads."""

import codecs
import copy
import csv
import gzip
import io
import json
import re
import sys
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from fuzz.values import NUMBERS, SYNTAX, TEXTS, as_text, known_words

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

Files = dict[str, bytes]
Slot = tuple[Any, Any]  # a list or an object, and a key of it
# An earlier mutation may have broken the structure, and the format may not hold the value.
_UNFIT = (
    *(ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, OSError, EOFError),
    *(csv.Error, yaml.YAMLError, zipfile.BadZipFile, zlib.error, ZstdError, pa.ArrowException),
)
_ARROW_TYPES = (
    *(pa.string(), pa.large_string(), pa.binary(), pa.bool_(), pa.int8(), pa.uint64(), pa.float16(), pa.float32()),
    *(pa.decimal128(38, 9), pa.date32(), pa.timestamp("ms", "UTC"), pa.duration("s"), pa.time64("us"), pa.null()),
)


def members_of(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _slots(value: Any, shape: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Slot]]:
    if isinstance(value, dict | list) and len(shape) < 12:
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            inner = (*shape, "" if isinstance(value, list) else str(key))
            yield inner, (value, key)
            yield from _slots(value[key], inner)


class Mutator:
    def __init__(self, random: Random, drawn: list[Any]) -> None:
        self._random = random
        self._drawn = drawn

    def file(self, name: str, data: bytes) -> bytes:
        if self._chance(0.88):
            with suppress(*_UNFIT):
                return self._by_structure(name, data)(data)
        return self._bytes(data)

    def _by_structure(self, name: str, data: bytes) -> Callable[[bytes], bytes]:
        if data.startswith(b"PK"):
            return self._zip
        if data.startswith(b"\x1f\x8b"):
            return lambda packed: gzip.compress(self.file(name.removesuffix(".gz"), gzip.decompress(packed)), 1)
        if data.startswith(b"PAR1"):
            return self._parquet
        by_ending = {"json": self._json, "jsonl": self._lines, "yaml": self._yaml, "csv": self._csv}
        return self._xml if data.startswith(b"<") else by_ending.get(name.rpartition(".")[2], self._bytes)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _value(self, old: Any = None) -> Any:
        """Mostly of the old one's type, which gets past the first check."""
        pick = self._random.choice
        if self._chance(0.6):
            if isinstance(old, bool):
                return not old
            if isinstance(old, int | float):
                return pick(NUMBERS)
            if isinstance(old, str):
                return pick([pick(TEXTS), pick(TEXTS), old + pick(TEXTS), old.upper(), pick(known_words())])
        kinds: list[list[Any]] = [NUMBERS, TEXTS, self._drawn, self._drawn, [None, [], {}, [None], [[]], [{}]]]
        return copy.deepcopy(pick(pick(kinds)))

    def _text(self, old: str) -> str:
        is_number = re.fullmatch(r"[-\d.]+", old) and self._chance(0.6)
        return as_text(self._value(0 if is_number else old))

    def _bytes(self, data: bytes) -> bytes:
        random = self._random
        # Zip and Parquet keep their tables at the end.
        at = random.randint(max(0, len(data) - 400) if self._chance(0.2) else 0, len(data))
        head, tail, span = data[:at], data[at:], random.choice([1, 1, 2, 4, 16, 200])
        encoding = random.choice(["utf-16", "utf-16-be", "utf-32", "utf-8-sig", "cp1252", "gbk"])
        ways: list[Callable[[], bytes]] = [
            lambda: head + random.randbytes(span) + tail[span:],
            lambda: head + bytes(byte ^ 1 << random.randrange(8) for byte in tail[:1]) + tail[1:],
            lambda: head + random.choice([b"\0", b"\xff", b"\x7f"]) * span + tail[span:],
            lambda: head + random.choice(SYNTAX) + tail,
            lambda: head + _utf8(random.choice(TEXTS)) + tail,
            lambda: head + tail[span:],
            lambda: head + tail[:span] * random.choice([2, 50]) + tail[span:],
            lambda: head,
            lambda: data.replace(b"\n", random.choice([b"\r\n", b"\r", b"\n\n"])),
            lambda: codecs.encode(data.decode(errors="replace"), encoding, "replace"),
        ]
        return random.choice(ways)()

    def tree(self, value: Any) -> Any:
        """Each kind of place is as likely as another, however often it is repeated."""
        top, random, known = [value], self._random, set(known_words())
        by_shape = defaultdict(list)
        for shape, slot in _slots(top):
            by_shape[shape].append(slot)
        weights = [8 if known.issuperset(filter(None, shape)) else 1 for shape in by_shape]
        alike = random.choices(list(by_shape.values()), weights)[0]
        holder, key = random.choice(alike)
        lender, lent = random.choice(alike if self._chance(0.5) else random.choice(list(by_shape.values())))
        new = copy.deepcopy(lender[lent]) if self._chance(0.2) else self._value(holder[key])
        way, word = random.random(), random.choice(known_words() if self._chance(0.6) else TEXTS)
        for holder, key in reversed(alike) if self._chance(0.3) else [random.choice(alike)]:
            if way < 0.65:
                holder[key] = new
            elif way < 0.8:
                del holder[key]
            elif isinstance(holder, list):
                holder.insert(key, copy.deepcopy(holder[key]))
            else:
                holder[word] = holder.pop(key) if way < 0.88 else new
        return top[0] if top else None

    def _trees(self, value: Any, size: int) -> Any:
        """Most of a tool's long file is never read, so one change would seldom matter."""
        for _ in range(self._random.randint(1, 8) if size > 10_000 else 1):
            value = self.tree(value)
        return value

    def _json(self, data: bytes) -> bytes:
        value = json.loads(data)
        if isinstance(value, dict) and "payload" in value and self._chance(0.7):
            value["payload"] = b64encode(self.file(".json", b64decode(value["payload"]))).decode()
            return json.dumps(value, indent=2).encode()
        return json.dumps(self._trees(value, len(data))).encode()

    def _lines(self, data: bytes) -> bytes:
        return "\n".join(map(json.dumps, self._trees(list(map(json.loads, data.splitlines())), len(data)))).encode()

    def _yaml(self, data: bytes) -> bytes:
        value = json.loads(json.dumps(yaml.safe_load(data), default=str))
        return yaml.safe_dump(self.tree(value), sort_keys=False, default_flow_style=self._chance(0.2)).encode()

    def _csv(self, data: bytes) -> bytes:
        random, written = self._random, io.StringIO()
        rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
        row, way = random.choice(rows), random.random()
        at = random.randrange(len(row))
        new = self._text(row[at])
        if way < 0.4:
            row[at] = new
        elif way < 0.5:
            rows[0][at] = random.choice(known_words()) + random.choice(["", "", " (ms)", " (%)", " ($)"])
        elif way < 0.7:
            old = row[at] if self._chance(0.5) else None
            for each in rows[1:]:
                each[at] = new if old in (None, each[at]) else each[at]
        elif way < 0.8:
            for each in rows:
                each.append(random.choice(known_words()) if each is rows[0] else random.choice([each[at], new]))
        elif way < 0.85:
            rows = [each[:at] + each[at + 1 :] for each in rows]
        elif way < 0.9:
            rows = rows[: random.choice([1, 2, 3, len(rows) - 1])]
        else:
            rows.insert(random.randint(0, len(rows)), random.choice([row, [new], [], [new, *row[1:]]]))
        csv.writer(written, delimiter=random.choice(",,,,,,,,;\t|")).writerows(rows)
        return _utf8(written.getvalue())

    def _xml(self, data: bytes) -> bytes:
        text, random = data.decode(), self._random
        is_element = self._chance(0.25)
        pattern = r"<(\w+)[^<>]*(?:/>|>.*?</\1>)" if is_element else r'(?<==")[^"]*(?=")|(?<=>)[^<>]+(?=<)'
        start = random.randrange(len(text))
        found = list(re.compile(pattern, re.DOTALL).finditer(text, start if is_element else 0))
        old, other = random.choice(found), random.choice(found)[0]
        new = escape(self._text(old[0]), {'"': "&quot;"})
        new = random.choice(["", old[0] * 2, other] if is_element else [new, new, other])
        return _utf8(text[: old.start()] + new + text[old.end() :])

    def _zip(self, data: bytes) -> bytes:
        members, random = members_of(data), self._random
        weights = [6 if re.search("sheet|Strings|header|start|manifest|samples/", name) else 1 for name in members]
        name, way = random.choices(list(members), weights)[0], random.random()
        if way < 0.85:
            members[name] = self.file(name, members[name])
        else:
            other = random.choice([f"../{name}", f"/{name}", f"a\\{name}", f"{name}/x", name.upper(), self._text(name)])
            content = members.pop(name) if way < 0.95 else members[name]
            members |= {other: content} if way > 0.89 else {}
        return zipped(members)

    def _parquet(self, data: bytes) -> bytes:
        table, random = pq.read_table(pa.BufferReader(data)), self._random
        at, way = random.randrange(table.num_columns), random.random()
        name, column = table.column_names[at], table.column(at)
        cells = column.to_pylist()
        new = self._value(random.choice(cells))
        if way < 0.3:
            cells[random.randrange(len(cells))] = new if isinstance(new, type(cells[0])) else None
            column = pa.array(cells)
        elif way < 0.5:
            column = pa.array([random.choice([new, new, None]) for _ in cells])
        elif way < 0.8:
            start = column if self._chance(0.5) else pa.array([random.choice([0, 1, 2**40, None]) for _ in cells])
            column = start.cast(random.choice(_ARROW_TYPES), safe=False)
        elif way < 0.9:
            column = column.dictionary_encode()
        else:
            name = random.choice([*table.column_names, self._text(name)])
        metadata = table.schema.metadata or {}
        table = table.set_column(at, name, column).slice(0, random.choice([0, 1, *[len(cells)] * 20]))
        if self._chance(0.1):
            metadata = {key: self.file(".json", value) for key, value in metadata.items()}
        buffer = io.BytesIO()
        options = {"row_group_size": random.choice([3, 1000]), "compression": random.choice(["none", "zstd"])}
        pq.write_table(table.replace_schema_metadata(metadata), buffer, use_dictionary=self._chance(0.7), **options)
        return buffer.getvalue()
