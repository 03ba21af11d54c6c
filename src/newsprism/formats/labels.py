"""Read labelled articles: a user's own table, or LUN's and SLN's files as published."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.formats.articles import read_articles
from newsprism.formats.columns import cell_text, normal_name
from newsprism.formats.options import ReadOptions
from newsprism.formats.sources import files_in, format_of, load

TWO_WAY = ("trusted", "satire")

_LABEL_COLUMNS = ("label", "class", "category", "target")
_LUN_LABELS = {"1": "satire", "2": "hoax", "3": "propaganda", "4": "trusted"}
_LUN_ROW = re.compile(rb'(\xef\xbb\xbf)?"?[1-4]"?,')
_SLN_COLUMN = "satirical1legitimate0"
_SLN_LABELS = {"1": "satire", "0": "trusted"}


@dataclass(frozen=True, slots=True)
class Labelled:
    article: Article
    label: str
    origin: str
    """The name of its file, without extensions."""


def read_labelled(inputs: Iterable[Path], options: ReadOptions, two_way: bool = False) -> list[Labelled]:
    """Labels that differ only in case are one label. `two_way` keeps only satire and trusted."""
    columns = dict(options.columns)
    label_columns = (normal_name(columns.pop("label")),) if "label" in columns else _LABEL_COLUMNS
    options = replace(options, columns=columns, dates=False)
    labelled, spellings = [], {label: label for label in _LUN_LABELS.values()}
    for file in (file for path in inputs for file in files_in(path)):
        articles = read_articles(_lun_articles(file, options) or [file], options)
        labels = [_label(article, label_columns) for article in articles]
        if articles and not any(labels):
            raise InputError(f"{file} has no column of labels. Name it `label`, or use --column label=NAME.")
        for article, label in zip(articles, labels, strict=True):
            if label:
                label = spellings.setdefault(label.lower(), label)
                labelled.append(Labelled(article, label, file.name.partition(".")[0]))
            else:
                options.on_skip(f"{file}: the article {article.id!r} has no label")
    return [item for item in labelled if not two_way or item.label in TWO_WAY]


def _label(article: Article, label_columns: tuple[str, ...]) -> str:
    cells = {normal_name(column): value for column, value in article.extra.items()}
    if _SLN_COLUMN in cells:
        return _SLN_LABELS.get(cell_text(cells[_SLN_COLUMN]).strip(), "")
    return next((cell_text(cells[column]).strip() for column in label_columns if column in cells), "")


def _lun_articles(file: Path, options: ReadOptions) -> list[Article]:
    """LUN has no header: each row is a class number and a text. Other files give nothing."""
    if format_of(file) != "table" or not _LUN_ROW.match((source := load(file)).opening(16)):
        return []
    csv.field_size_limit(2**31 - 1)
    rows = [row for row in csv.reader(source.lines(options.encoding)) if any(row)]
    # Ids 1 to 4 in a first column are not classes if the numbers go on.
    if source.damage or not all(len(row) == 2 and row[0] in _LUN_LABELS for row in rows):
        return []
    articles = []
    for number, (label, text) in enumerate(rows, 1):
        try:
            articles.append(
                Article(id=f"{file.name}:{number}", text=text, extra={"label": _LUN_LABELS[label]})
            )
        except InputError as error:
            options.on_skip(f"{file}, row {number}: {error}")
    return articles
