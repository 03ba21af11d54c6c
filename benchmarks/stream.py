"""Measure stories on the report hours of the labelled stream: in a batch, and in a collection."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import main

import newsprism
from newsprism import Article, Collection
from newsprism.formats.options import ReadOptions
from newsprism.training.stream import Stream, read_stream

DRAWS = 50
ARRIVING_TOGETHER = 200

Grouper = Callable[[Sequence[Article]], dict[str, str]]


@cache
def report(data: Path) -> Stream:
    return read_stream(data / "stream", "report", ReadOptions())


def in_a_batch(articles: Sequence[Article]) -> dict[str, str]:
    return {article.id: story.id for story in newsprism.stories(articles) for article in story.articles}


def as_headlines(articles: Sequence[Article]) -> dict[str, str]:
    return in_a_batch([replace(a, text="") if a.title.strip() else a for a in articles])


def in_a_collection(articles: Sequence[Article], shuffled: bool) -> dict[str, str]:
    arriving = sorted(articles, key=lambda article: article.published)
    if shuffled:
        arriving = [arriving[i] for i in np.random.default_rng(0).permutation(len(arriving))]
    with tempfile.TemporaryDirectory() as scratch, Collection(Path(scratch, "news.db")) as collection:
        for start in range(0, len(arriving), ARRIVING_TOGETHER):
            collection.add(arriving[start : start + ARRIVING_TOGETHER])
        return {row["id"]: row["story"] for row in collection.rows()}


def grouped(stream: Stream, rows: np.ndarray, group: Grouper) -> np.ndarray:
    stories = group(articles := [stream.articles[row] for row in rows])
    return stream.spread(
        rows, np.unique([stories[article.id] for article in articles], return_inverse=True)[1]
    )


def whole(label: str, stream: Stream, group: Grouper) -> None:
    groups = grouped(stream, np.arange(len(stream.articles)), group)
    pairs, across = stream.pair_counts(groups), stream.pair_counts(groups, across=True)
    print(
        f"{label:28} pair F1 {pairs.f_score():.3f} (P {pairs.precision:.3f}, R {pairs.recall:.3f}),"
        f" across languages {across.f_score():.3f}, loners {stream.loners(groups):.3f}",
        flush=True,
    )


def pooled(label: str, stream: Stream, inputs: list[np.ndarray], group: Grouper) -> None:
    pairs = stream.pair_counts(*(grouped(stream, rows, group) for rows in inputs))
    print(
        f"{label:28} precision {pairs.precision:.3f}, recall {pairs.recall:.3f}, of {pairs.same} pairs",
        flush=True,
    )


def thinned(stream: Stream) -> list[np.ndarray]:
    draw = np.random.default_rng(0)
    return [stream.thinned(draw) for _ in range(DRAWS)]


def batch(data: Path, folder: Path) -> None:
    whole("Batch", stream := report(data), in_a_batch)
    pooled("Batch, thinned", stream, thinned(stream), in_a_batch)


def scant(data: Path, folder: Path) -> None:
    whole("Headlines", stream := report(data), as_headlines)
    draw = np.random.default_rng(0)
    dozens = [[s.row, *draw.permutation(s.same + s.related + s.other)[:11]] for s in stream.random_seeds]
    pooled("A seed and 11 neighbours", stream, list(map(np.unique, dozens)), in_a_batch)


def collection(data: Path, folder: Path) -> None:
    for label, shuffled in (("In time order", False), ("Shuffled", True)):
        whole(label, stream := report(data), group := partial(in_a_collection, shuffled=shuffled))
        pooled(f"{label}, thinned", stream, thinned(stream), group)


if __name__ == "__main__":
    main(__doc__, batch, scant, collection)
