"""Rate pairs of profiles on SemEval's seven dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from newsprism.errors import ModelError
from newsprism.profile import Profile
from newsprism.shelf import Lazy
from newsprism.similarity.features import pair_features
from newsprism.similarity.heads import Head
from newsprism.similarity.lookalikes import with_floors
from newsprism.weights import Weights
from newsprism.workers import map_chunks, threads

DIMENSIONS = ("Overall", "Geography", "Entities", "Time", "Narrative", "Style", "Tone")
MOST_ALIKE, LEAST_ALIKE = 1.0, 4.0


@dataclass(frozen=True, slots=True)
class Scores:
    """How alike two articles are, from 1 (most alike) to 4. A dimension that was not rated is None."""

    a: str
    b: str
    overall: float | None = None
    geography: float | None = None
    entities: float | None = None
    time: float | None = None
    narrative: float | None = None
    style: float | None = None
    tone: float | None = None
    unsupported_languages: tuple[str, ...] = ()

    @property
    def similarity(self) -> float | None:
        """Overall on a scale from 0 (unrelated) to 1 (the same)."""
        return None if self.overall is None else round((LEAST_ALIKE - self.overall) / 3, 6)

    def to_dict(self) -> dict[str, Any]:
        ratings = {name: getattr(self, name.lower()) for name in DIMENSIONS}
        unsupported = " ".join(self.unsupported_languages) or None
        return {
            "a": self.a,
            "b": self.b,
            **ratings,
            "similarity": self.similarity,
            "unsupported_languages": unsupported,
        }


class Scorer:
    """Two heads: "full", and "lexical" for pairs with a language that the transformer does not know."""

    def __init__(self, weights: Weights) -> None:
        tensors, settings = weights.load("similarity")
        self.dimensions: list[str] = settings["dimensions"]
        self.features: dict[str, list[str]] = settings["features"]
        self.floors: bool = settings["floors"]
        self.heads = {name: Head.from_tensors(tensors, name) for name in self.features}

    def score(
        self, pairs: Sequence[tuple[int, int]], ids: Sequence[str], profiles: Sequence[Profile]
    ) -> list[Scores]:
        """The scores of pairs of rows of `ids` and `profiles`."""
        both = Lazy(pairs, lambda pair: (profiles[pair[0]], profiles[pair[1]]))
        ratings = map_chunks(self._rate_chunk, both, "Scoring", unit="pairs", pool=threads(1))
        return [Scores(ids[a], ids[b], **rated) for (a, b), rated in zip(pairs, ratings, strict=True)]

    def _rate_chunk(self, pairs: Sequence[tuple[Profile, Profile]]) -> list[dict[str, Any]]:
        ratings = np.empty((len(pairs), len(self.dimensions)))
        features = [pair_features(a, b) for a, b in pairs]
        head_names = ["full" if a.supported and b.supported else "lexical" for a, b in pairs]
        for name in set(head_names):
            rows = [row for row, head in enumerate(head_names) if head == name]
            try:
                table = np.array(
                    [[features[row][feature] for feature in self.features[name]] for row in rows]
                )
            except KeyError as error:
                raise ModelError(
                    f"These weights need a feature {error} of another version. Refit them."
                ) from error
            ratings[rows] = self.heads[name].predict(table)
        names, rated = [name.lower() for name in self.dimensions], []
        for (a, b), described, row in zip(
            pairs, features, ratings.clip(MOST_ALIKE, LEAST_ALIKE).tolist(), strict=True
        ):
            scores = dict(zip(names, row, strict=True))
            if a.fingerprint == b.fingerprint:
                scores = dict.fromkeys(names, MOST_ALIKE)
            elif self.floors:
                scores = with_floors(scores, a, b, described)
            unsupported = tuple(sorted({profile.lang for profile in (a, b) if not profile.supported}))
            rounded = {name: round(value, 4) for name, value in scores.items()}
            rated.append({**rounded, "unsupported_languages": unsupported})
        return rated


scorer = cache(Scorer)
