"""Describe a pair of profiles in numbers that do not depend on which comes first."""

import math
from functools import partial

import numpy as np

from newsprism.encoder.protocol import Encoder
from newsprism.text.form import FORM_MEASURES
from newsprism.text.profile import Profile
from newsprism.text.sparse import SparseVector, cosine, shared_weights
from newsprism.text.tone import TONES

_ALIGNED_PIECES = 96
_CORE_PIECES = 20
# Unrelated pieces lie below this cosine, and translations of each other well above it.
_UNRELATED = 0.3
_EARTH_RADIUS_KM = 6371


def pair_features(a: Profile, b: Profile, encoder: Encoder) -> dict[str, float]:
    """Features by name. Only "lead cosine" rests on the transformer."""
    if (b.fingerprint, b.lang) < (a.fingerprint, a.lang):
        a, b = b, a
    return (
        _content(a, b, encoder)
        | _entities(a, b)
        | _geography(a, b)
        | _time(a, b)
        | _style(a, b)
        | _tone(a, b)
    )


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    return float((a.astype(np.float32) * b).sum())


def _alignment(encoder: Encoder, a: SparseVector, b: SparseVector) -> tuple[float, float]:
    """How much of each bag has a near synonym or translation in the other: the lesser share first."""
    if not (len(a.keys) and len(b.keys)):
        return 0.0, 0.0
    closeness = np.maximum(
        encoder.piece_vectors(a.keys) @ encoder.piece_vectors(b.keys).T - _UNRELATED, 0
    ) / (1 - _UNRELATED)
    shares = _dot(closeness.max(axis=1), a.weights**2), _dot(closeness.max(axis=0), b.weights**2)
    return min(shares), max(shares)


def _content(a: Profile, b: Profile, encoder: Encoder) -> dict[str, float]:
    alignment = partial(_alignment, encoder)
    whole_a, whole_b = a.pieces.heaviest(_ALIGNED_PIECES), b.pieces.heaviest(_ALIGNED_PIECES)
    least, most = alignment(whole_a, whole_b)
    return {
        "lead cosine": _dot(a.vector, b.vector),
        "gist cosine": _dot(a.gist, b.gist),
        "alignment, lesser": least,
        "alignment, greater": most,
        "core alignment": sum(alignment(whole_a.heaviest(_CORE_PIECES), whole_b.heaviest(_CORE_PIECES))),
        "headline alignment": sum(alignment(a.headline_pieces, b.headline_pieces)),
        "headline in other text": alignment(a.headline_pieces, whole_b)[1]
        + alignment(b.headline_pieces, whole_a)[1],
        "pieces": cosine(a.pieces, b.pieces) ** 0.5,
        "words": cosine(a.words, b.words) ** 0.5,
        "grams": cosine(a.grams, b.grams) ** 0.5,
        "headline grams": cosine(a.headline_grams, b.headline_grams) ** 0.5,
        "headline grams in other text": (
            cosine(a.headline_grams, b.grams) + cosine(b.headline_grams, a.grams)
        )
        ** 0.5,
        "languages differ": float(a.lang != b.lang),
    }


def _overlap(name: str, a: SparseVector, b: SparseVector) -> dict[str, float]:
    """Agreement, and how much there was to agree on: two texts without numbers do not disagree."""
    in_a, in_b = shared_weights(a, b)
    fewer = min(len(a.keys), len(b.keys))
    return {
        name: _dot(in_a, in_b) ** 0.5,
        f"{name} shared": math.log1p(len(in_a)),
        f"{name} unshared": math.log1p(fewer - len(in_a)),
    }


def _entities(a: Profile, b: Profile) -> dict[str, float]:
    return _overlap("names", a.names, b.names) | _overlap("numbers", a.numbers, b.numbers)


def _agreement(a: SparseVector, b: SparseVector) -> float:
    """From -1 where the two name different things to 1 where they name the same; 0 if either is silent."""
    return 2 * cosine(a, b) ** 0.5 - 1 if len(a.keys) and len(b.keys) else 0.0


def _geography(a: Profile, b: Profile) -> dict[str, float]:
    here, there = a.places, b.places
    nearness = 0.0
    if here.centre.any() and there.centre.any():
        kilometres = _EARTH_RADIUS_KM * float(np.linalg.norm(here.centre - there.centre))
        nearness = math.log(1000 / (50 + kilometres))
    return _overlap("localities", here.localities, there.localities) | {
        "locality agreement": _agreement(here.localities, there.localities),
        "country agreement": _agreement(here.countries, there.countries),
        "nearness": nearness,
        "placeless": float(not here.centre.any()) + float(not there.centre.any()),
    }


def _time(a: Profile, b: Profile) -> dict[str, float]:
    features = {
        f"{name} agreement": _agreement(in_a, in_b)
        for name, in_a, in_b in zip(a.times._fields, a.times, b.times, strict=True)
    }
    # Zero, as for a missing date, is a gap of four days: neither close nor far.
    gap = 0.0 if a.day is None or b.day is None else math.log((1 + min(abs(a.day - b.day), 365)) / 5)
    return features | {"publication gap": gap}


def _style(a: Profile, b: Profile) -> dict[str, float]:
    gaps = np.abs(a.form - b.form).tolist()
    features = {f"{name} gap": gap for name, gap in zip(FORM_MEASURES, gaps, strict=True)}
    return features | {"shorter length": float(min(a.form[0], b.form[0]))}


def _tone(a: Profile, b: Profile) -> dict[str, float]:
    features: dict[str, float] = {}
    for name, x, y in zip(TONES, a.tone.tolist(), b.tone.tolist(), strict=True):
        features |= {f"{name} gap": abs(x - y), name: x + y}
    return features
