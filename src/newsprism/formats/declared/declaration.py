"""The three kinds of declaration, and what reads by them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from newsprism.formats.columns import ARTICLE_COLUMNS, TEXT_SUBSTITUTES, normal_name
from newsprism.formats.declared.values import language_tag
from newsprism.formats.record import Record
from newsprism.runtime.progress import log

Fields = dict[str, Any]
Path = str | Callable[[Any], Any]
"""Alternatives between bars, of which the first with a value counts; or a function of the record."""

_KNOWN_COLUMNS = frozenset([*" ".join(ARTICLE_COLUMNS.values()).split(), *TEXT_SUBSTITUTES])


class Export(NamedTuple):
    """A press archive's download."""

    name: str
    kinds: tuple[str, ...]
    """Of file. `split` is given a page's markup, or any other's text."""
    mark: re.Pattern[str]
    split: Callable[[str], Iterable[Fields]]
    stated: Callable[[str], int | None] = lambda _: None
    """How many articles it says that it has."""
    total: Callable[[str], int | None] = lambda _: None
    """How many the search found, of which a download may have only some."""

    def records(self, content: str, file: str) -> Iterator[Record]:
        read = 0
        for read, fields in enumerate(self.split(content), 1):
            yield Record(f"{file}, article {read}", complete(fields))
        if (stated := self.stated(content)) not in (None, read):
            yield Record(
                file,
                {},
                f"this export from {self.name} says that it has {stated:,} articles, and {read:,} were found",
            )
        elif not read:
            yield Record(file, {}, f"it is an export from {self.name}, but no article was found in it")
        elif not stated and (total := self.total(content) or 0) > read:
            log.warning("%s has %s of the %s articles that its search found", file, f"{read:,}", f"{total:,}")


class Service(NamedTuple):
    """The rows of a service's answer, in JSON or a table."""

    name: str
    marks: tuple[str, ...]
    """The columns by which its rows are known, each with alternatives between bars."""
    fields: Mapping[str, Path]
    skips: Callable[[Fields], bool] = lambda _: False
    """Rows that are no articles."""

    def knows(self, row: Fields) -> bool:
        return all(any(name in row for name in mark.split("|")) for mark in self.marks)

    def read(self, row: Fields) -> Fields:
        """Its other plain columns are kept."""
        found = {
            field: path(row) if callable(path) else pick(row, path) for field, path in self.fields.items()
        }
        used = {one for path in self.fields.values() if isinstance(path, str) for one in path.split("|")}
        others = {
            column: cell
            for column, cell in row.items()
            if column not in used
            and normal_name(column) not in _KNOWN_COLUMNS
            and isinstance(cell, str | float | int)
            and len(str(cell)) < 200
            and not (len(str(cell)) > 30 and str(cell) in str(found.get("text")))
        }
        return others | complete(found)


class Wire(NamedTuple):
    """XML, read without its namespaces. A path is XPath, and an element gives its paragraphs."""

    name: str
    roots: tuple[str, ...]
    items: str
    fields: Mapping[str, Path]


def complete(fields: Fields) -> Fields:
    """A field that is left out would be looked for among the other columns."""
    blank = dict.fromkeys(("title", "text", "published", "url"), "")
    return (
        blank
        | {name: value for name, value in fields.items() if value}
        | {"lang": language_tag(fields.get("lang"))}
    )


def pick(row: Any, path: str) -> Any:
    """A dot goes into an object, or into each object of a list."""
    for alternative in path.split("|"):
        value = row
        for step in alternative.split("."):
            if isinstance(value, list):
                value = [item[step] for item in value if isinstance(item, dict) and item.get(step)]
            else:
                value = value.get(step) if isinstance(value, dict) else None
        if value:
            return value
    return None
