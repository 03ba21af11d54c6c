"""Read JSON and JSON Lines as numbered records. A bad one costs only itself."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from newsprism.formats.columns import ARTICLE_COLUMNS, normal_name
from newsprism.formats.limits import MAX_ROW_CHARACTERS, json_depth_fault
from newsprism.formats.record import NOT_DECODED, Record, has_undecoded_bytes
from newsprism.formats.sources import Source

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LIST_KEYS = ("articles", "items", "results", "data", "rows", "pairs", "stories", "records")
_ANSWERS = (("response", "results"), ("response", "docs"), ("response", "content"), ("articles", "results"))
_BYTES_THAT_SHOW_THE_LAYOUT = 4 * 2**20


def json_records(source: Source, named_lines: bool, encoding: str | None) -> Iterator[Record]:
    """The content decides between one document and an object on each line, since extensions often lie."""
    encoding = encoding or json.detect_encoding(source.opening(4))
    opening = source.opening(_BYTES_THAT_SHOW_THE_LAYOUT).decode(encoding, "ignore")
    one_per_line = re.match(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\S", opening)
    if one_per_line or (named_lines and not re.match(r"\s*(\[\s*\{|\{\s*\n)", opening)):
        return _lines(source.name, source.lines(encoding))
    return _document(source.name, source.whole("JSON document").decode(encoding, "surrogateescape"))


def _record(where: str, value: Any, spelled: str = "") -> Record:
    if fault := NOT_DECODED if has_undecoded_bytes(spelled) else json_depth_fault(spelled):
        return Record(where, {}, fault)
    return Record(where, value) if isinstance(value, dict) else Record(where, {}, "it is not a JSON object")


def _fault(error: Exception, spelled: str) -> str:
    cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    return json_depth_fault(spelled) or f"it is not valid JSON ({cause})"


def _lines(name: str, lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        where = f"{name}:{number}"
        if len(line) > MAX_ROW_CHARACTERS:
            yield Record(where, {}, f"the line is longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
        elif not line.isspace():
            try:
                record = _record(where, json.loads(line, strict=False), line)
            except (ValueError, RecursionError) as error:
                yield Record(where, {}, _fault(error, line))
            else:
                answer = _service_answer(record.fields)
                yield from _items(where, *answer) if answer else [record]


def _is_article(value: dict[str, Any], listed: str) -> bool:
    """An article may have a list of its own. A list of articles may have a title, but has no text."""
    texts = ARTICLE_COLUMNS["text"].split()
    has_text = any(
        normal_name(key) in texts and isinstance(cell, str) and cell for key, cell in value.items()
    )
    return has_text or ("title" in value and not any(isinstance(item, dict) for item in value[listed]))


def _document(name: str, text: str) -> Iterator[Record]:
    """Decode an array item by item, so that each has its line and a broken tail spares the rest."""
    decoder = json.JSONDecoder(strict=False)
    in_array = bool(re.match(r"\s*\[", text))
    position = text.index("[") + 1 if in_array else 0
    line, counted = 1, 0
    while True:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        if in_array and text.startswith("]", position):
            position, in_array = position + 1, False
            continue
        if position == len(text) and not in_array:
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            fault = f"{_fault(error, text[position:])}, and the file cannot be read beyond it"
            yield Record(f"{name}:{getattr(error, 'lineno', line)}", {}, fault)
            return
        record = _record(f"{name}:{line}", value, text[counted:position])
        wrapped = next((key for key in _LIST_KEYS if isinstance(record.fields.get(key), list)), None)
        if wrapped and not in_array and not _is_article(value, wrapped):
            yield from _items(name, wrapped, value[wrapped])
        elif answer := _service_answer(record.fields):
            yield from _items(f"{name}:{line}", *answer)
        else:
            yield record


def _items(name: str, key: str, items: Iterable[Any]) -> Iterator[Record]:
    return (_record(f"{name}, item {number} of {key!r}", item) for number, item in enumerate(items, 1))


def _service_answer(value: dict[str, Any]) -> tuple[str, list[Any]] | None:
    """Where a service has put its articles, and those."""
    if "type" in value and isinstance(messages := value.get("messages"), list):
        channel = {"channel": {"name": value.get("name"), "id": value.get("id")}}
        return "messages", [one | channel if isinstance(one, dict) else one for one in messages]
    for outer, inner in _ANSWERS:
        if isinstance(value.get(outer), dict) and isinstance(found := value[outer].get(inner), list | dict):
            return inner, found if isinstance(found, list) else [found]
    return None
