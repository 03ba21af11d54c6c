"""A labelled stream's pairs, as they look to users with much news, little news, or only headlines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from newsprism.clustering.table import ProfileTable
from newsprism.clustering.vectors import Spaces
from newsprism.model import Model
from newsprism.runtime.records import picked
from newsprism.text.profile import Profile, profile_articles
from newsprism.training.labels import added_labels
from newsprism.training.lookalikes import MadePair, boilerplate_pairs, rewritten_pairs
from newsprism.training.story_examples import Examples, candidates_among, described, fold_of, joined
from newsprism.training.stream import Stream


class Label(NamedTuple):
    same: float
    weight: float


# Another development of one affair belongs to the story for some users, and not for others.
_LABELS = {"other": Label(0, 1), "related": Label(0.4, 0.3), "same": Label(1, 1)}
_INFERRED_WEIGHT = 0.3
# A random seed's nearest neighbours are all labelled, so if few of those are partners, it has no others.
_FEW_PARTNERS, _STRANGER = 2, Label(0, 0.5)
_REWRITTEN, _BOILERPLATE = 5000, 3000


def headline_profiles(stream: Stream, model: Model) -> list[Profile]:
    return profile_articles([replace(a, text="") if a.title.strip() else a for a in stream.articles], model)


class StreamExamples:
    def __init__(self, stream: Stream, spaces: Spaces) -> None:
        self._stream, self._spaces = stream, spaces
        self._given = _given_labels(stream)
        self._labels = _inferred_labels(stream) | self._given
        self._given_pairs = np.array(list(self._given))
        self._secluded = {
            seed.row for seed in stream.random_seeds if len(seed.same + seed.related) <= _FEW_PARTNERS
        }

    def all(self, whole: Sequence[Profile], headlines: Sequence[Profile], model: Model) -> list[Examples]:
        stream, draw = self._stream, np.random.default_rng(0)
        everything = [np.arange(len(whole))]
        mixed = [(whole, headlines)[side][row] for row, side in enumerate(draw.integers(2, size=len(whole)))]
        few = [self._few(draw) for _ in range(100)]
        return [
            self._among(whole, everything),
            self._among(headlines, everything).weighing(0.3),
            self._among(mixed, everything).weighing(0.15),
            self._among(whole, [stream.thinned(draw) for _ in range(40)]).weighing(0.5),
            self._among(headlines, [stream.thinned(draw) for _ in range(20)]).weighing(0.2),
            self._among(whole, few).weighing(0.3),
            self._made(rewritten_pairs(stream.articles, whole, _REWRITTEN, model), model).weighing(0.5),
            self._made(self._under_boilerplate(whole, draw), model).weighing(0.5),
        ]

    def _few(self, draw: np.random.Generator) -> np.ndarray:
        """A few dozens: each a seed and some of its neighbours."""
        seeds = picked(self._stream.seeds, draw.integers(len(self._stream.seeds), size=8))
        dozens = ([s.row, *draw.permutation(s.same + s.related + s.other)[:11]] for s in seeds)
        return np.unique([row for dozen in dozens for row in dozen])

    def _among(self, profiles: Sequence[Profile], inputs: Iterable[np.ndarray]) -> Examples:
        """For each input: its labelled pairs, and those of its candidate pairs whose label follows."""
        parts = []
        for rows in inputs:
            own = picked(profiles, rows)
            pairs = np.vstack([rows[np.transpose(candidates_among(own))], self._given_pairs])
            pairs = np.unique(pairs[np.isin(pairs, rows).all(axis=1)], axis=0)
            labels = np.array([self._label(a, b) for a, b in pairs.tolist()]).reshape(-1, 2)
            (a, b), (same, weights) = pairs[labels[:, 1] > 0].T, labels[labels[:, 1] > 0].T
            features = described(ProfileTable(own, self._spaces), *rows.searchsorted([a, b]))
            parts.append(Examples(features, same, weights, fold_of(self._stream.stories, a, b)))
        return joined(parts)

    def _label(self, a: int, b: int) -> Label:
        strangers = (a in self._secluded or b in self._secluded) and np.ptp(self._stream.stories[[a, b]])
        return self._labels.get((a, b), _STRANGER if strangers else Label(0, 0))

    def _under_boilerplate(
        self, profiles: Sequence[Profile], draw: np.random.Generator
    ) -> Iterator[MadePair]:
        stream = self._stream
        clear = [(a, b, label.same == 1) for (a, b), label in self._given.items() if label.weight == 1]
        by_outlet = np.lexsort((draw.random(len(profiles)), stream.outlets)).tolist()
        siblings = [
            (a, b, False)
            for a, b in zip(by_outlet[::2], by_outlet[1::2], strict=False)
            if stream.stories[a] != stream.stories[b]
        ]
        pairs = [
            *(some[i] for some in (clear, siblings) for i in draw.permutation(len(some))[: _BOILERPLATE // 2])
        ]
        return boilerplate_pairs(stream.articles, profiles, stream.outlets, pairs)

    def _made(self, made: Iterable[MadePair], model: Model) -> Examples:
        pairs = list(made)
        profiles = profile_articles([article for pair in pairs for article in (pair.a, pair.b)], model)
        a, origins = np.arange(0, len(profiles), 2), np.array([pair.origin for pair in pairs], int)
        # No term is counted, as in an input too small to show which are stock phrases.
        table = ProfileTable(profiles, self._spaces, counted=np.ones(len(profiles), bool))
        same = np.array([pair.same for pair in pairs], float)
        folds = fold_of(self._stream.stories, origins, origins)
        return Examples(described(table, a, a + 1), same, np.ones(len(a)), folds)


def _ordered(a: int, b: int) -> tuple[int, int]:
    return min(a, b), max(a, b)


def _given_labels(stream: Stream) -> dict[tuple[int, int], Label]:
    rows = {article.id: row for row, article in enumerate(stream.articles)}
    labels = {
        _ordered(rows[added["a"]], rows[added["b"]]): _LABELS[added["label"]]
        for added in added_labels("pairs")
        if added["a"] in rows and added["b"] in rows
    }
    for seed, (name, label) in product(stream.seeds, _LABELS.items()):
        labels |= {_ordered(seed.row, row): label for row in getattr(seed, name)}
    return labels


def _inferred_labels(stream: Stream) -> dict[tuple[int, int], Label]:
    """A seed's partners stand to its neighbours as it does."""
    return {
        _ordered(partner, row): label._replace(weight=label.weight * _INFERRED_WEIGHT)
        for (name, label), seed in product(_LABELS.items(), stream.seeds)
        for partner, row in product(seed.same, getattr(seed, name))
    }
