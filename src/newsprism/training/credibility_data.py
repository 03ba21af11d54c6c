"""Choose and weigh the articles that the default checker learns from."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from xxhash import xxh3_64_intdigest

from newsprism.credibility.checker import Reading, read
from newsprism.credibility.verdict import LABELS, TRUSTED
from newsprism.errors import InputError
from newsprism.formats.labels import Labelled
from newsprism.runtime.workers import map_chunks, threads
from newsprism.text.outlets import without_own_name

FOLDS = 4

_MOST_PER_PUBLISHER = {TRUSTED: 300}
_MOST_OTHERWISE = 600
_FULL_WEIGHT_ARTICLES = 30


@dataclass(frozen=True)
class Corpus:
    readings: list[Reading]
    labels: np.ndarray
    langs: np.ndarray
    publishers: np.ndarray
    folds: np.ndarray
    """Each publisher lies in one fold."""
    evenness: np.ndarray
    """Weights by which a large publisher counts as the square root of its size."""

    def balanced_weights(self) -> np.ndarray:
        """Weights that also make each language's classes equal. A language with one class teaches nothing."""
        weights = self.evenness.copy()
        for lang in np.unique(self.langs):
            rows = self.langs == lang
            totals = np.bincount(self.labels[rows], weights[rows])
            classes = np.count_nonzero(totals)
            weights[rows] *= (classes > 1) * totals.sum() / classes / totals[self.labels[rows]]
        return weights / weights[weights > 0].mean()


PublisherOf = Callable[[Labelled], str | None]
"""None leaves the article out."""


def named_publisher(item: Labelled) -> str:
    """Where the publisher is unknown, the whole file counts as one."""
    return item.article.source or item.origin


def usable(labelled: Sequence[Labelled], publisher_of: PublisherOf) -> list[tuple[Labelled, str]]:
    """The articles to learn from, with their publishers, of which none has very many."""
    if unknown := {item.label for item in labelled} - set(LABELS):
        raise InputError(
            f"The default's labels are {', '.join(LABELS)}, not {min(unknown)!r}. For others, use train."
        )
    kept, counts = [], Counter[tuple]()
    for item in sorted(labelled, key=lambda item: xxh3_64_intdigest(item.article.text.encode())):
        counts[key := (publisher := publisher_of(item), item.label, item.article.lang)] += 1
        if publisher and counts[key] <= _MOST_PER_PUBLISHER.get(item.label, _MOST_OTHERWISE):
            kept.append((item, publisher))
    return kept


def training_corpus(labelled: Sequence[Labelled], publisher_of: PublisherOf = named_publisher) -> Corpus:
    kept = usable(labelled, publisher_of)

    def read_chunk(chunk: Sequence[tuple[Labelled, str]]) -> list[Reading]:
        articles = (item.article for item, _ in chunk)
        return [read(replace(a, title="-", text=without_own_name(a.text, a.source or ""))) for a in articles]

    readings = list(map_chunks(read_chunk, kept, "Reading", pool=threads(1)))
    rows = [(reading, *pair) for reading, pair in zip(readings, kept, strict=True) if reading.sentences]
    keys = [(publisher, LABELS.index(item.label), reading.lang) for reading, item, publisher in rows]
    publishers, labels, langs = (np.array(column) for column in zip(*keys, strict=True))
    sizes = Counter(keys)
    evenness = np.minimum(1, np.sqrt(_FULL_WEIGHT_ARTICLES / np.array([sizes[key] for key in keys])))
    return Corpus([row[0] for row in rows], labels, langs, publishers, _folds(publishers, labels), evenness)


def _folds(publishers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Deal the publishers, largest first, to the fold that has least of their main class."""
    publisher_of = np.unique(publishers, return_inverse=True)[1]
    counts = np.zeros((publisher_of.max() + 1, len(LABELS)))
    np.add.at(counts, (publisher_of, labels), 1)
    load, fold_of = np.zeros((FOLDS, len(LABELS))), np.empty(len(counts), int)
    for publisher in np.argsort(-counts.sum(axis=1), kind="stable"):
        fold_of[publisher] = load[:, counts[publisher].argmax()].argmin()
        load[fold_of[publisher]] += counts[publisher]
    return fold_of[publisher_of]
