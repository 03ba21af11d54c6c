"""Read a table of article pairs, with their ratings where it has them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.columns import cell_text, normal_name
from newsprism.formats.frames import frame_records, is_frame
from newsprism.formats.kinds import detect_format, read_records
from newsprism.formats.options import OnSkip, ReadOptions
from newsprism.formats.record import Record
from newsprism.formats.sources import Source, load
from newsprism.formats.tables import NoHeader

_ID_COLUMNS = (("a", "b"), ("id1", "id2"), ("ida", "idb"))


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    where: str = ""
    columns: dict[str, Any] = field(default_factory=dict, compare=False)
    """The whole row, by lower-case column name without punctuation."""


Pairs = str | PathLike[str] | Iterable[Pair | Sequence[str] | Mapping[str, Any]]
"""A path, a data frame or a list."""


def _is_pair_header(cells: Sequence[str]) -> bool:
    names = set(map(normal_name, cells))
    return "pairid" in names or any(names.issuperset(columns) for columns in _ID_COLUMNS)


def is_pair_table(source: Source, options: ReadOptions) -> bool:
    try:
        first = next(_records(source, options), None)
    except InputError, UnicodeError:
        return False
    return first is not None and _is_pair_header(list(first.fields))


def _records(source: Source, options: ReadOptions) -> Iterator[Record]:
    kind = detect_format(source, _is_pair_header, options.encoding)
    yield from read_records(source, kind, _is_pair_header, options.encoding)
    if source.damage:
        yield Record(source.name, {}, source.damage)


def read_pairs(given: Pairs, options: ReadOptions) -> list[Pair]:
    """The pairs in order, repeats included."""
    if isinstance(given, str | PathLike):
        try:
            records = list(_records(load(Path(given)), options))
        except (InputError, UnicodeError) as error:
            cause = error.cause if isinstance(error, NoHeader) else error
            raise InputError(
                f"{given}: {cause}. A table of pairs has columns a and b, or pair_id."
            ) from error
    elif is_frame(given):
        records = list(frame_records(given, "the table of pairs"))
    else:
        return [_listed_pair(item, f"pair {number}") for number, item in enumerate(given, 1)]
    pairs = []
    for where, fields, fault in records:
        try:
            if fault:
                raise InputError(fault)
            pairs.append(_pair_from_row(fields, where))
        except InputError as error:
            options.on_skip(f"{where}: {error}")
    return pairs


def _listed_pair(item: Pair | Sequence[str] | Mapping[str, Any], where: str) -> Pair:
    if isinstance(item, Pair):
        return item
    if isinstance(item, Mapping):
        return _pair_from_row(dict(item), where)
    if isinstance(item, str) or len(item) != 2:
        raise InputError(f"{where} is {item!r}, not two ids")
    return Pair(str(item[0]), str(item[1]), where)


def _pair_from_row(fields: dict[str, Any], where: str) -> Pair:
    columns = {normal_name(name): value for name, value in fields.items()}
    for first, second in _ID_COLUMNS:
        if (a := cell_text(columns.get(first))) and (b := cell_text(columns.get(second))):
            return Pair(a, b, where, columns)
    ids = cell_text(columns.get("pairid")).strip().split("_")
    if len(ids) != 2 or not all(ids):
        raise InputError("it has neither ids in columns a and b, nor a pair_id of the form ID1_ID2")
    return Pair(ids[0], ids[1], where, columns)


def rows_of(
    pairs: Sequence[Pair], ids: Sequence[str], on_skip: OnSkip, repeated: Iterable[str] = ()
) -> list[tuple[int, int] | None]:
    """Where in `ids` each pair's two are, or None where one is missing. Stray spaces are forgiven."""
    rows = {id_.strip(): row for row, id_ in enumerate(ids)} | {id_: row for row, id_ in enumerate(ids)}
    found: list[tuple[int, int] | None] = []
    unclear = {rows[id_] for id_ in repeated if id_ in rows}
    for pair in pairs:
        a, b = (rows.get(id_, rows.get(id_.strip())) for id_ in (pair.a, pair.b))
        if a is None or b is None:
            on_skip(f"{pair.where}: there is no article with the id {pair.a if a is None else pair.b!r}")
        elif a in unclear or b in unclear:
            on_skip(f"{pair.where}: several articles have the id {pair.a if a in unclear else pair.b!r}")
            a = None
        found.append(None if a is None or b is None else (a, b))
    return found
