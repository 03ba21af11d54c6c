"""Describe pairs of rows of a table in numbers that do not depend on which comes first."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from newsprism.clustering.table import PART_OF, ProfileTable

NEEDS_TRANSFORMER = ("lead", "whitened lead", "headline")
_EITHER_WAY = ("brevity", "shorter length", "longer length", "languages differ", "ending", "phrases")

_SHARED = (
    "words",
    "grams",
    "headlines",
    "names",
    "numbers",
    "localities",
    "countries",
    "weekdays",
    "ending",
    "phrases",
)
_LOG_WORDS_OF_A_LONG_TEXT = 6.5
_SEASON_DAYS = (45, 150)


def direction(feature: str) -> int:
    """Which way a feature may move the score. Fixing this keeps the model sane on unfamiliar news."""
    return -1 if feature.startswith("other") else 0 if feature in _EITHER_WAY else 1


def event_features(table: ProfileTable, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Features of the pairs of rows a[i] and b[i]. Those named "other" speak against one event."""
    lengths = np.minimum(np.sort([table.lengths[a], table.lengths[b]], axis=0), _LOG_WORDS_OF_A_LONG_TEXT)
    return {
        **{kind: table.cosines(kind, a, b) for kind in (*NEEDS_TRANSFORMER, "gist", "headline gist")},
        **_both_ways(
            "headline gist found",
            *(table.cosines("headline gist", *pair, "gist") for pair in ((a, b), (b, a))),
        ),
        **_wording(table, a, b),
        **gap_features(np.abs(table.days[a] - table.days[b])),
        "brevity": np.maximum(5 - lengths[0], 0),
        "shorter length": lengths[0],
        "longer length": lengths[1],
        "languages differ": table.langs[a] != table.langs[b],
    }


def gap_features(days: np.ndarray) -> dict[str, np.ndarray]:
    """A missing date counts as a gap of two days: neither close nor far."""
    return {
        "other day": np.nan_to_num(np.log((1 + np.minimum(days, 365)) / 3)),
        "other season": np.interp(np.nan_to_num(days), _SEASON_DAYS, (0, 1)),
    }


def _wording(table: ProfileTable, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    @cache
    def bags(kind: str) -> tuple[csr_array, csr_array]:
        return table.bags(kind, a), table.bags(kind, b)

    @cache
    def present(kind: str) -> list[csr_array]:
        return [csr_array((np.ones_like(m.data), m.indices, m.indptr), m.shape) for m in bags(kind)]

    def has(kind: str) -> np.ndarray:
        return np.array([np.diff(matrix.indptr) > 0 for matrix in bags(kind)])

    def found(part: str, whole: str) -> np.ndarray:
        """For each side, the share of a part of it that is anywhere in the other's text."""
        sides = zip(bags(part), reversed(present(whole)), strict=True)
        return np.array([_row_sums(own.multiply(other), power=2) for own, other in sides])

    features = {kind: np.sqrt(_row_sums(bags(kind)[0].multiply(bags(kind)[1]))) for kind in _SHARED}
    for kind in ("names", "numbers", "localities", "countries", "weekdays"):
        features[f"other {kind}"] = has(kind).all(axis=0) * (1 - features[kind])
    features["names shared"] = np.log1p(_row_sums(present("names")[0].multiply(present("names")[1])))
    features |= _both_ways("headline grams found", *found("headlines", "grams"))
    for part in ("headline words", "opening words"):
        features |= _both_ways(f"{part} found", *found(part, PART_OF[part]))
    # A text without names or numbers has none to find, and none missing.
    for part in ("subject", "opening names", "opening numbers"):
        shares = found(part, PART_OF[part])
        features[f"{part} found"] = shares.sum(axis=0)
        features |= _both_ways(f"other {part}", *(has(part) - shares))
    # The more of two texts is a template or an outlet's boilerplate, the more a difference tells.
    differences = {
        "headline": 1 - features["headline words found, lesser"],
        **{
            part: features[f"other {part}, greater"]
            for part in ("subject", "opening names", "opening numbers")
        },
    }
    verbatim = features["phrases"] ** 2
    return features | {
        f"other {part} in the same phrases": verbatim * gap for part, gap in differences.items()
    }


def _row_sums(matrix: csr_array, power: int = 1) -> np.ndarray:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return np.bincount(rows, matrix.data**power, matrix.shape[0])


def _both_ways(name: str, one: np.ndarray, other: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{name}, lesser": np.minimum(one, other), f"{name}, greater": np.maximum(one, other)}
