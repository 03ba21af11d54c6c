"""Find the training data in a folder. Files kept for reporting, such as `test.csv`, are never opened."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.files.articles import ReadOptions, read_articles
from newsprism.files.columns import cell_text
from newsprism.files.pairs import Pair, read_pairs
from newsprism.files.records import read_records
from newsprism.files.sources import files_in, format_of, load
from newsprism.similarity.scorer import DIMENSIONS, LEAST_ALIKE, MOST_ALIKE

# The official evaluation file abbreviates three of the dimensions.
_SHORT_NAMES = {"Geography": "geo", "Entities": "ent", "Narrative": "nar"}


@dataclass(frozen=True)
class RatedPair:
    a: Article
    b: Article
    ratings: dict[str, float]
    weight: float = 1.0


def ratings_of(pair: Pair) -> dict[str, float]:
    """The ratings in a pair's row, by dimension."""
    ratings = {}
    for name in DIMENSIONS:
        cell = cell_text(pair.columns.get(name.lower(), pair.columns.get(_SHORT_NAMES.get(name, "")))).strip()
        if cell:
            try:
                ratings[name] = float(cell.replace(",", "."))
            except ValueError:
                ratings[name] = math.nan
            if not MOST_ALIKE <= ratings[name] <= LEAST_ALIKE:
                raise InputError(
                    f"{pair.where}: {name} is {cell!r}, but ratings run from 1 (most alike) to 4"
                )
    if "Overall" not in ratings:
        raise InputError(f"{pair.where}: the pair has no rating in a column named Overall")
    return ratings


def content_only(article: Article) -> Article:
    """The article without the fields that could give a label away."""
    return Article(id=article.id, title=article.title, text=article.text, published=article.published)


def rate_pairs(pairs: list[Pair], articles: list[Article], options: ReadOptions) -> list[RatedPair]:
    by_id = {article.id: content_only(article) for article in articles}
    rated = []
    for pair in pairs:
        if missing := [id_ for id_ in (pair.a, pair.b) if id_ not in by_id]:
            options.on_skip(f"{pair.where}: there is no article with the id {missing[0]!r}")
        else:
            rated.append(RatedPair(by_id[pair.a], by_id[pair.b], ratings_of(pair)))
    return rated


def rated_pairs(folder: Path, options: ReadOptions) -> list[RatedPair]:
    """The pairs of every `train*` table in the folder, with the texts of its `articles*`."""
    translated = list(folder.glob("train_translated_pairs.*"))
    tables = [path for path in sorted(folder.glob("train*")) if format_of(path) and path not in translated]
    texts = sorted(folder.glob("articles*"))
    if not (tables and texts):
        raise InputError(
            f"{folder} must hold rated pairs in train.csv, and their texts in articles.jsonl or the like"
        )
    pairs = [pair for table in tables for pair in read_pairs(table, options)]
    rated = rate_pairs(pairs, read_articles(texts, options), options)
    originals = {f"{pair.a.id}_{pair.b.id}": pair for pair in rated}
    for path in translated:
        for record in read_records(load(path), "jsonl", bool):
            if original := originals.get(record.fields.get("pair_id", "")):
                a = Article(id=original.a.id, text=record.fields["text1"])
                b = Article(id=original.b.id, text=record.fields["text2"])
                rated.append(replace(original, a=a, b=b, weight=0.5))
    return rated


def labelled_articles(path: Path, options: ReadOptions) -> list[Article]:
    """Training articles from a file or folder, with their file's name as the column `set`. Dates are left out."""
    articles = []
    for file in files_in(path):
        for article in read_articles([file], replace(options, dates=False)):
            articles.append(replace(article, extra={**article.extra, "set": file.name.partition(".")[0]}))
    return articles
