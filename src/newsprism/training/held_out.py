"""Cosines for the pairs that the encoder was tuned on, each from a version of it that had not seen the pair.

The shipped encoder knows those pairs too well, so a head fitted on its own cosines would trust it too far.
"""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from newsprism.model import Model
from newsprism.text.sparse import look_up
from newsprism.training.data import RatedPair


def _keys(pairs: Sequence[RatedPair]) -> np.ndarray:
    spelled = ("".join(sorted(article.fingerprint for article in pair.input)) for pair in pairs)
    return np.array([xxh3_64_intdigest(both.encode()) for both in spelled], np.uint64)


def held_out_tensors(pairs: Sequence[RatedPair], cosines: np.ndarray) -> dict[str, np.ndarray]:
    keys, first = np.unique(_keys(pairs), return_index=True)
    return {"held_out.keys": keys, "held_out.cosines": cosines[first].astype(np.float32)}


def unflattered(
    cosines: np.ndarray, earlier: np.ndarray, honest: np.ndarray, ratings: Sequence[float]
) -> np.ndarray:
    """An encoder's `cosines`, less what it remembers from an earlier one that was tuned on the pairs.

    `earlier` are that one's own cosines, and `honest` its held-out ones. No pair is left to tell memory from
    skill, so as much of their difference is taken off as leaves the new encoder no better than the old.
    """
    tried = cosines - np.linspace(0, 1, 51)[:, None] * (earlier - honest)
    fits = -np.corrcoef([ratings, honest, *tried])[0, 1:]
    return tried[np.abs(fits[1:] - fits[0]).argmin()]


def honest_cosines(
    pairs: Sequence[RatedPair], cosines: Sequence[float] | np.ndarray, model: Model
) -> np.ndarray:
    """`cosines`, with the held-out one in place of each that the encoder was tuned on."""
    tensors, _ = model.load("encoder")
    if "held_out.keys" not in tensors:
        return np.asarray(cosines)
    slots, tuned_on = look_up(tensors["held_out.keys"], _keys(pairs))
    return np.where(tuned_on, tensors["held_out.cosines"][slots], cosines)
