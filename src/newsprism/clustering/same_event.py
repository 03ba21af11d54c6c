"""A cheap score of whether two articles report the same event, and the score that makes a story."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from newsprism.clustering.features import event_features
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


@dataclass(frozen=True)
class SameEvent:
    """The log odds of one event."""

    spaces: Spaces
    features: Sequence[str]
    network: Network
    ordinary: Threshold = Threshold(0)  # noqa: RUF009
    allowances: Sequence[Sequence[float]] = ((0, 0),)
    """Points of a line: the share of an input's texts that have a partner, and the allowance there."""

    def __call__(self, table: ProfileTable, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return in_blocks(lambda a, b: self.rate(event_features(table, a, b)), a, b)

    def rate(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        table = np.stack([features[name] for name in self.features], axis=1, dtype=float)
        return self.network.predict(table).astype(np.float32)

    def threshold(self, share: float, breadth: float = 0) -> Threshold:
        """Where most texts have a partner, one that seems to stand alone has more likely been missed."""
        allowance = float(np.interp(share, *np.transpose(self.allowances)))
        # Someone who asks for only the closest reports does not want the benefit of the doubt.
        kept = min(1 + breadth / MAX_BREADTH, 1)
        return Threshold(self.ordinary.base - breadth, self.ordinary.ease, kept * allowance)

    def tensors(self) -> dict[str, np.ndarray]:
        return self.spaces.tensors() | self.network.tensors("network")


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
    return SameEvent(
        Spaces(model.encoder, *(Whitening.from_tensors(tensors, name) for name in ("lead", "gist"))),
        settings["features"],
        Network.from_tensors(tensors, "network"),
        Threshold(settings["threshold"], settings["ease"]),
        settings["allowances"],
    )
