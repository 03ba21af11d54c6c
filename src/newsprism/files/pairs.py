"""Read a table of article pairs, with their ratings where it has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.files.articles import OnSkip, ReadOptions
from newsprism.files.columns import cell_text, normal_name
from newsprism.files.records import Record, detect_format, read_records
from newsprism.files.sources import Source, load

_ID_COLUMNS = (("a", "b"), ("id1", "id2"), ("ida", "idb"))


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    where: str = ""
    columns: dict[str, Any] = field(default_factory=dict, compare=False)
    """The whole row, by lower-case column name without punctuation."""


def _is_pair_header(cells: Sequence[str]) -> bool:
    names = set(map(normal_name, cells))
    return "pairid" in names or any(names.issuperset(columns) for columns in _ID_COLUMNS)


def is_pair_table(path: Path, options: ReadOptions) -> bool:
    if not path.is_file():
        return False
    try:
        first = next(_records(load(path), options), None)
    except (InputError, UnicodeError):
        return False
    return first is not None and _is_pair_header(list(first.fields))


def _records(source: Source, options: ReadOptions) -> Iterator[Record]:
    kind = detect_format(source, _is_pair_header, options.encoding)
    return read_records(
        source, "table" if kind in ("text", "page") else kind, _is_pair_header, options.encoding
    )


def read_pairs(path: Path, options: ReadOptions) -> list[Pair]:
    """The pairs in order, repeats included."""
    try:
        source = load(path)
        records = list(_records(source, options))
    except (InputError, UnicodeError) as error:
        cause = str(error).partition(". Add a header")[0]
        raise InputError(f"{path}: {cause}. A table of pairs has columns a and b, or pair_id.") from error
    pairs = []
    for where, fields, fault in records:
        try:
            if fault:
                raise InputError(fault)
            pairs.append(pair_from_row(fields, where))
        except InputError as error:
            options.on_skip(f"{where}: {error}")
    if source.damage:
        options.on_skip(f"{source.name}: {source.damage}")
    return pairs


def pair_from_row(fields: dict[str, Any], where: str) -> Pair:
    columns = {normal_name(name): value for name, value in fields.items()}
    for first, second in _ID_COLUMNS:
        if (a := cell_text(columns.get(first))) and (b := cell_text(columns.get(second))):
            return Pair(a, b, where, columns)
    ids = cell_text(columns.get("pairid")).strip().split("_")
    if len(ids) != 2 or not all(ids):
        raise InputError("it has neither ids in columns a and b, nor a pair_id of the form ID1_ID2")
    return Pair(ids[0], ids[1], where, columns)


def articles_of(
    pairs: Sequence[Pair], articles: Sequence[Article], on_skip: OnSkip
) -> list[tuple[Article, Article] | None]:
    """Each pair's two articles, or None where one is missing. Stray spaces around an id are forgiven."""
    by_id = {article.id.strip(): article for article in articles} | {
        article.id: article for article in articles
    }
    found: list[tuple[Article, Article] | None] = []
    for pair in pairs:
        a, b = (by_id.get(id_) or by_id.get(id_.strip()) for id_ in (pair.a, pair.b))
        if not (a and b):
            on_skip(f"{pair.where}: there is no article with the id {pair.b if a else pair.a!r}")
        found.append((a, b) if a and b else None)
    return found
