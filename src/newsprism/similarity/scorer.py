"""Rate pairs of profiles on SemEval's seven dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from newsprism.errors import ModelError
from newsprism.model import Model, until_refitted
from newsprism.runtime.records import MappedSequence
from newsprism.runtime.workers import can_use_processes, map_chunks, processes, threads
from newsprism.similarity.features import pair_features
from newsprism.similarity.heads import Head
from newsprism.similarity.lookalikes import with_floors
from newsprism.text.profile import Profile

DIMENSIONS = ("Overall", "Geography", "Entities", "Time", "Narrative", "Style", "Tone")
MOST_ALIKE, LEAST_ALIKE = 1.0, 4.0
_WORTH_PROCESSES = 4000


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


def score_pairs(
    pairs: Sequence[tuple[int, int]], ids: Sequence[str], packed: Sequence[bytes], model: Model
) -> list[Scores]:
    """The scores of pairs of rows of `ids` and of their `packed` profiles."""
    both = MappedSequence(pairs, lambda pair: (packed[pair[0]], packed[pair[1]]))
    pool = processes() if len(pairs) >= _WORTH_PROCESSES and can_use_processes() else threads(1)
    ratings = map_chunks(partial(_rate_chunk, model=model), both, "Scoring", 128, "pairs", pool)
    return [Scores(ids[a], ids[b], **rated) for (a, b), rated in zip(pairs, ratings, strict=True)]


def _rate_chunk(pairs: Sequence[tuple[bytes, bytes]], model: Model) -> list[dict[str, Any]]:
    unpack = cache(Profile.unpack)
    return scorer(model).rate([(unpack(a), unpack(b)) for a, b in pairs])


class Scorer:
    def __init__(self, model: Model) -> None:
        tensors, settings = model.load("similarity")
        self.dimensions: list[str] = [name.lower() for name in settings["dimensions"]]
        self.features: list[str] = settings["features"]
        self._model = model
        self.floors: bool = settings["floors"]
        self.head = Head.from_tensors(tensors, "head")

    def rate(self, pairs: Sequence[tuple[Profile, Profile]]) -> list[dict[str, Any]]:
        """For each pair, the fields of its `Scores` but for the ids."""
        features = [pair_features(a, b, self._model.encoder) for a, b in pairs]
        return list(map(self._finish, pairs, features, self._predict(features).tolist(), strict=True))

    def _predict(self, features: list[dict[str, float]]) -> np.ndarray:
        try:
            table = np.array([[row[name] for name in self.features] for row in features])
        except KeyError as error:
            raise ModelError(
                f"These weights need a feature {error} of another version. Refit them."
            ) from error
        return self.head.predict(table).clip(MOST_ALIKE, LEAST_ALIKE)

    def _finish(
        self, pair: tuple[Profile, Profile], features: dict[str, float], ratings: list[float]
    ) -> dict[str, Any]:
        (a, b), scores = pair, dict(zip(self.dimensions, ratings, strict=True))
        if a.fingerprint == b.fingerprint:
            scores = dict.fromkeys(self.dimensions, MOST_ALIKE)
        elif self.floors:
            scores = with_floors(scores, pair, features, self._model)
        unsupported = tuple(sorted({profile.lang for profile in pair if not profile.supported}))
        return {name: round(value, 4) for name, value in scores.items()} | {
            "unsupported_languages": unsupported
        }


scorer = until_refitted(Scorer)
