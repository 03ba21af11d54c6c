"""A stream of news in which some articles, the seeds, have labelled neighbours; and its measures."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from newsprism.article import Article
from newsprism.formats.articles import read_articles
from newsprism.formats.options import ReadOptions
from newsprism.training.data import content_only

ABSENT = -1
"""The group of an article that was not among those grouped."""

_SEEDS_OF_A_THINNED_STREAM = 30
# One story in this many teaches the encoder nothing, so that what it remembers of the rest can be measured.
_UNSEEN_STORIES = 8


class Seed(NamedTuple):
    """An article and its neighbours, as rows."""

    row: int
    same: list[int]
    related: list[int]
    other: list[int]
    across: list[int]
    random: bool
    kind: str
    topic: str | None
    countries: list[str] | None

    @property
    def roundup(self) -> bool:
        return self.kind == "roundup"


class PairCounts(NamedTuple):
    right: int
    joined: int
    same: int

    @property
    def precision(self) -> float:
        return self.right / max(self.joined, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.same, 1)

    def f_score(self, beta: float = 1) -> float:
        return (1 + beta**2) * self.right / max(beta**2 * self.same + self.joined, 1)


@dataclass(frozen=True)
class Stream:
    articles: list[Article]
    """With only title, text and date."""
    outlets: np.ndarray
    seeds: list[Seed]
    addresses: list[str]

    @cached_property
    def random_seeds(self) -> list[Seed]:
        return [seed for seed in self.seeds if seed.random]

    @cached_property
    def lone_seeds(self) -> list[Seed]:
        return [seed for seed in self.random_seeds if not (seed.same or seed.related)]

    @cached_property
    def stories(self) -> np.ndarray:
        """A number for each article, shared by those that a chain of labels calls the same."""
        ends = np.array([(seed.row, row) for seed in self.seeds for row in seed.same]).T
        graph = coo_array((np.ones(ends.shape[1]), ends), shape=(len(self.articles),) * 2)
        return connected_components(graph, directed=False)[1]

    @cached_property
    def seen(self) -> np.ndarray:
        """For each article, whether its story may teach the encoder."""
        return self.stories % _UNSEEN_STORIES > 0

    def with_address(self, row: int) -> Article:
        return replace(self.articles[row], url=self.addresses[row] or None)

    def thinned(self, draw: np.random.Generator) -> np.ndarray:
        """The rows that someone would get who follows the outlets of a few dozen random seeds."""
        rows = [seed.row for seed in self.random_seeds]
        chosen = draw.choice(rows, min(_SEEDS_OF_A_THINNED_STREAM, len(rows)), replace=False)
        return np.flatnonzero(np.isin(self.outlets, self.outlets[chosen]))

    def spread(self, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The groups of some rows, as a group for every article."""
        everywhere = np.full(len(self.articles), ABSENT)
        everywhere[rows] = groups
        return everywhere

    def pair_counts(self, *groupings: np.ndarray, across: bool = False) -> PairCounts:
        """Over the random seeds' same and other pairs, pooled. `across` keeps those in two languages."""
        a, b, same, differ = self._measured_pairs
        ours, theirs = np.array(groupings)[:, a], np.array(groupings)[:, b]
        present = (ours != ABSENT) & (theirs != ABSENT) & (differ >= across)
        joined, same = present & (ours == theirs), present & (same > 0)
        return PairCounts(int((joined & same).sum()), int(joined.sum()), int(same.sum()))

    def loners(self, groups: np.ndarray) -> float:
        """The share of the lone seeds that have none of their neighbours in their group."""
        return float(np.mean([groups[seed.row] not in groups[seed.other] for seed in self.lone_seeds]))

    @cached_property
    def _measured_pairs(self) -> np.ndarray:
        pairs = [
            (seed.row, row, row in seed.same, row in seed.across)
            for seed in self.random_seeds
            for row in seed.same + seed.other
        ]
        return np.array(pairs).T


def read_stream(folder: Path, part: str, options: ReadOptions) -> Stream:
    """The articles in `PART.*`, and the seeds in `PART-labels.jsonl`."""
    articles = read_articles(sorted(folder.glob(f"{part}.*")), options)
    rows = {article.id: row for row, article in enumerate(articles)}
    seeds = [
        Seed(
            row=rows[label["id"]],
            **{key: [rows[id_] for id_ in label[key]] for key in ("same", "related", "other", "across")},
            random=label["sample"] == "random",
            kind=label["kind"],
            topic=label.get("topic"),
            countries=label.get("countries"),
        )
        for label in map(json.loads, (folder / f"{part}-labels.jsonl").read_bytes().splitlines())
    ]
    outlets = np.unique([article.source_or_host or "" for article in articles], return_inverse=True)[1]
    return Stream(
        list(map(content_only, articles)), outlets, seeds, [article.url or "" for article in articles]
    )
