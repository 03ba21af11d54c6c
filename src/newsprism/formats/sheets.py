"""Choose the sheets of a workbook that hold articles."""

from collections.abc import Iterator
from functools import partial

from newsprism.errors import InputError
from newsprism.formats.columns import TEXT_SUBSTITUTES, is_article_header, normal_name
from newsprism.formats.declared.services import as_articles
from newsprism.formats.options import ReadOptions
from newsprism.formats.record import Record
from newsprism.formats.rows import SAMPLE_ROWS, Ambiguous, Located, layout_of, table_articles
from newsprism.formats.sources import Source
from newsprism.formats.tables import NoHeader
from newsprism.formats.workbooks import read_sheets

_NOTHING, _ONLY_PROSE, _ARTICLES = range(3)


def workbook_articles(source: Source, options: ReadOptions) -> Iterator[Located]:
    sheets = read_sheets(source, partial(is_article_header, chosen=options.columns), any_header=True)
    shown = {
        sheet.name: sheet.records if options.columns else list(as_articles(sheet.records))
        for sheet in sheets
        if not sheet.hidden
    }
    codebooks = {name for name in shown if _explains_another(name, shown)}
    ranks = {name: _rank(name, shown[name], options) for name in shown if name not in codebooks}
    least = max([*ranks.values(), _ONLY_PROSE])
    for sheet in sheets:
        if ranks.get(sheet.name) == least:
            options.reading.used.append(sheet.name)
            yield from table_articles(sheet.name, shown[sheet.name].__iter__, options)
        elif sheet.first_row:
            reason = "a codebook" if sheet.name in codebooks else None
            options.reading.unused[sheet.name] = (
                "hidden" if sheet.hidden else reason or "no columns of articles"
            )
    if least not in ranks.values() and not any(sheet.headed and not sheet.records for sheet in sheets):
        if any(sheet.hidden and sheet.records for sheet in sheets):
            raise InputError("its only tables are on hidden sheets")
        raise NoHeader(next(filter(None, (sheet.first_row for sheet in sheets)), ""))


def _columns(records: list[Record]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column for record in records[:SAMPLE_ROWS] for column in record.fields))


def _explains_another(name: str, sheets: dict[str, list[Record]]) -> bool:
    """A codebook has a row for each column of the data."""
    others = {normal_name(c) for other, records in sheets.items() if other != name for c in _columns(records)}
    records = sheets[name][:SAMPLE_ROWS]
    named = sum(
        any(normal_name(str(cell)[:100]) in others - {""} for cell in list(record.fields.values())[:2])
        for record in records
    )
    return bool(records) and named >= len(records) / 2


def _rank(name: str, records: list[Record], options: ReadOptions) -> int:
    """Notes and descriptions are taken for articles only where no sheet has anything better."""
    try:
        layout = layout_of(name, records[:SAMPLE_ROWS], options)
    except Ambiguous:
        return _ARTICLES
    matches, guessed = layout.matches(_columns(records)), {column for _, column in layout.guessed}
    prose = matches["title"] + matches["text"][:1]
    named = [
        column for column in prose if column not in guessed and normal_name(column) not in TEXT_SUBSTITUTES
    ]
    if named or (prose and (len(prose) > 1 or matches["published"] or matches["url"])):
        return _ARTICLES
    return _ONLY_PROSE if prose else _NOTHING
