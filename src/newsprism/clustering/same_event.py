"""A cheap score of whether two articles report the same event, and the score that makes a story."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from newsprism.clustering.features import event_features
from newsprism.clustering.format_1 import Format1Head
from newsprism.clustering.linkage import PairScore, Threshold
from newsprism.clustering.network import Network
from newsprism.clustering.table import ProfileTable
from newsprism.clustering.vectors import Spaces, Whitening
from newsprism.model import Model, until_refitted
from newsprism.runtime.workers import in_threads

MAX_BREADTH = 3

# A few articles say little about their input, so they are counted with this many of an ordinary stream.
_IMAGINED_TEXTS, _IMAGINED_SHARE = 20, 0.5
_BLOCK = 1024


class Head(Protocol):
    def predict(self, table: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class SameEvent:
    """The log odds of one event. The "lexical" head serves languages that the transformer does not know."""

    spaces: Spaces
    heads: Mapping[str, tuple[Sequence[str], Head]]
    """For each head, its features and its model."""
    ordinary: Threshold = Threshold(0)  # noqa: RUF009
    allowances: Sequence[Sequence[float]] = ((0, 0),)
    """Points of a line: the share of an input's texts that have a partner, and the allowance there."""

    def __call__(self, table: ProfileTable, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        def block(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            return self.rate(event_features(table, a, b), table.supported[a] & table.supported[b])

        return in_blocks(block, a, b)

    def rate(self, features: Mapping[str, np.ndarray], supported: np.ndarray) -> np.ndarray:
        scores = np.empty(len(supported), np.float32)
        for name, rows in (("full", supported), ("lexical", ~supported)):
            names, head = self.heads[name]
            scores[rows] = head.predict(
                np.stack([features[name] for name in names], axis=1, dtype=float)[rows]
            )
        return scores

    def threshold(self, share: float, breadth: float = 0) -> Threshold:
        """Where most texts have a partner, one that seems to stand alone has more likely been missed."""
        allowance = float(np.interp(share, *np.transpose(self.allowances)))
        # Someone who asks for only the closest reports does not want the benefit of the doubt.
        kept = min(1 + breadth / MAX_BREADTH, 1)
        return Threshold(self.ordinary.base - breadth, self.ordinary.ease, kept * allowance)

    def tensors(self) -> dict[str, np.ndarray]:
        heads: dict[str, Any] = {name: head for name, (_, head) in self.heads.items()}
        return self.spaces.tensors() | {
            key: tensor for name, head in heads.items() for key, tensor in head.tensors(name).items()
        }


def partnered(size: int, a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, whether one of its candidates more likely than not reports the same event."""
    return np.isin(np.arange(size), [a[scores > 0], b[scores > 0]])


def partnered_share(with_partner: int, texts: int) -> float:
    return (with_partner + _IMAGINED_SHARE * _IMAGINED_TEXTS) / (texts + _IMAGINED_TEXTS)


def in_blocks(measure: PairScore, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A measure of any number of pairs, on all cores and in little memory."""
    blocks = in_threads(lambda i: measure(a[i : i + _BLOCK], b[i : i + _BLOCK]), range(0, len(a), _BLOCK))
    return np.concatenate([np.empty(0, np.float32), *blocks])


@until_refitted
def same_event(model: Model) -> SameEvent:
    tensors, settings = model.load("stories")
    if settings["format"] == 1:
        old = {name: Format1Head(tensors, settings, name) for name in settings["features"]}
        heads = {name: (head.features, head) for name, head in old.items()}
        return SameEvent(same_event(Model()).spaces, heads, Threshold(settings["threshold"]))
    return SameEvent(
        Spaces(model.encoder, *(Whitening.from_tensors(tensors, name) for name in ("lead", "gist"))),
        {name: (names, Network.from_tensors(tensors, name)) for name, names in settings["features"].items()},
        Threshold(settings["threshold"], settings["ease"]),
        settings["allowances"],
    )
