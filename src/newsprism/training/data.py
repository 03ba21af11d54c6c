"""Find the training data in a folder. Files kept for reporting, such as `test.csv`, are never opened."""

import csv
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.formats.articles import read_articles
from newsprism.formats.columns import cell_text
from newsprism.formats.kinds import read_records
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import Pair, is_pair_table, read_pairs, rows_of
from newsprism.formats.sources import Source, format_of, load
from newsprism.similarity.scorer import DIMENSIONS, LEAST_ALIKE, MOST_ALIKE

# The official evaluation file abbreviates three of the dimensions.
_SHORT_NAMES = {"Geography": "geo", "Entities": "ent", "Narrative": "nar"}
# It also has a few ratings of 5, which lie outside the scale.
_OTHER = 5
_STS_BEST = 5
_PASSAGES, _SENTENCES = 25, 8


@dataclass(frozen=True)
class RatedPair:
    a: Article
    b: Article
    ratings: dict[str, float]
    weight: float = 1.0

    @property
    def input(self) -> tuple[Article, Article]:
        return self.a, self.b


def ratings_of(pair: Pair, bounded: bool = True) -> dict[str, float]:
    """The ratings in a pair's row, by dimension. Predictions need not be `bounded` by the scale."""
    ratings = {}
    for name in DIMENSIONS:
        cell = cell_text(pair.columns.get(name.lower(), pair.columns.get(_SHORT_NAMES.get(name, "")))).strip()
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            value = math.nan
        if MOST_ALIKE <= value <= LEAST_ALIKE or (math.isfinite(value) and not bounded):
            ratings[name] = value
        elif cell and not (name != "Overall" and LEAST_ALIKE < value <= _OTHER):
            raise InputError(f"{pair.where}: {name} is {cell!r}, but ratings run from 1 (most alike) to 4")
    if "Overall" not in ratings:
        raise InputError(f"{pair.where}: the pair has no rating in a column named Overall")
    return ratings


def json_rows(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    return (dict(record.fields) for path in paths for record in read_records(load(path), "jsonl", bool))


def passages(paths: Sequence[Path]) -> list[Article]:
    """From each file of sentences in one language, a few texts as long as a short article."""
    articles = []
    for rows in (list(json_rows([path])) for path in paths):
        for some in (
            rows[first :: len(rows) // _SENTENCES + 1] for first in range(min(_PASSAGES, len(rows)))
        ):
            articles.append(Article(text="\n".join(row["text"] for row in some), lang=some[0]["lang"]))
    return articles


def content_only(article: Article) -> Article:
    """The article without the fields that could give a label away."""
    return Article(id=article.id, title=article.title, text=article.text, published=article.published)


def rate_pairs(pairs: list[Pair], articles: list[Article], options: ReadOptions) -> list[RatedPair]:
    found = zip(pairs, rows_of(pairs, [article.id for article in articles], options.on_skip), strict=True)
    return [RatedPair(articles[rows[0]], articles[rows[1]], ratings_of(pair)) for pair, rows in found if rows]


def rated_pairs(folder: Path, options: ReadOptions) -> list[RatedPair]:
    """The pairs of every `train*` table in the folder, with the texts of its `articles*`.

    Where the folder has machine translations of these, they add pairs in other languages.
    """
    translated = list(folder.glob("train_translated_pairs.*"))
    tables = [path for path in sorted(folder.glob("train*")) if format_of(path) and path not in translated]
    texts = sorted(folder.glob("articles*"))
    if not (tables and texts):
        raise InputError(
            f"{folder} must hold rated pairs in train.csv, and their texts in a file named articles.*"
        )
    pairs = [pair for table in tables for pair in read_pairs(table, options)]
    rated = rate_pairs(pairs, list(map(content_only, read_articles(texts, options))), options)
    originals = {f"{pair.a.id}_{pair.b.id}": pair for pair in rated}
    for path in translated:
        for record in read_records(load(path), "jsonl", bool):
            if original := originals.get(record.fields.get("pair_id", "")):
                a = Article(id=original.a.id, text=record.fields["text1"])
                b = Article(id=original.b.id, text=record.fields["text2"])
                rated.append(replace(original, a=a, b=b, weight=0.5))
    for path in folder.glob("translations.*"):
        rows = (record.fields for record in read_records(load(path), "jsonl", bool))
        english = {row["id"]: row["title"] for row in rows if (row.get("title") or "").strip()}
        for pair in originals.values():
            if pair.a.title.strip() and pair.a.id in english and pair.b.id in english:
                a, b = replace(pair.a, text=""), replace(pair.b, title=english[pair.b.id], text="")
                rated.append(replace(pair, a=a, b=b, weight=0.3))
    return rated


def read_rated(data: Sequence[Path], options: ReadOptions) -> list[RatedPair] | None:
    """Tables of rated pairs and files of their articles, in any order; or STS-B's files as published.

    None if no file has pairs.
    """
    sentences, pairs, texts = [], [], []
    for path in data:
        source = _opened(path)
        if source and (found := _sts_pairs(source)):
            sentences += found
        elif source and is_pair_table(source, options):
            pairs += read_pairs(path, options)
        else:
            texts.append(path)
    if not (sentences or pairs):
        return None
    return sentences + rate_pairs(pairs, read_articles(texts, options), options)


def _opened(path: Path) -> Source | None:
    """None for a folder, and for a file whose fault the reader of articles will report."""
    with suppress(InputError):
        return load(path) if path.is_file() else None
    return None


def _sts_pairs(source: Source) -> list[RatedPair]:
    """STS-B has no header: each row is two sentences and a score from 0 to 5. Other files give nothing."""
    if format_of(source.path) != "table":
        return []
    try:
        rows = [(a, b, float(score)) for a, b, score in filter(None, csv.reader(source.lines()))]
    except ValueError, csv.Error:
        return []
    step = (LEAST_ALIKE - MOST_ALIKE) / _STS_BEST
    return [
        RatedPair(Article(text=a), Article(text=b), {"Overall": LEAST_ALIKE - step * score})
        for a, b, score in rows
    ]
