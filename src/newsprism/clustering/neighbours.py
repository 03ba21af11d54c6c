"""Articles as vectors, and each one's nearest others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from newsprism.clustering.candidates import index_entries, nearest
from newsprism.clustering.pairs import distinct_pairs
from newsprism.clustering.vectors import unit_rows
from newsprism.runtime.records import picked
from newsprism.runtime.results import Results
from newsprism.text.profile import Profile

_BLOCK = 8192


@dataclass(frozen=True, slots=True, eq=False)
class Embedding:
    id: str
    lang: str
    vector: np.ndarray = field(repr=False)
    """Of unit length. It stands for the title and the lead."""

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "lang": self.lang, "vector": self.vector.astype(float).round(5).tolist()}


class Embeddings(Results[Embedding]):
    @property
    def vectors(self) -> np.ndarray:
        """A row for each article."""
        return np.array([one.vector for one in self], np.float32)


@dataclass(frozen=True, slots=True)
class Edge:
    a: str
    b: str
    similarity: float
    """The cosine of their vectors."""


def embeddings(ids: Sequence[str], profiles: Sequence[Profile]) -> Embeddings:
    return Embeddings(
        Embedding(id_, profile.lang, unit_rows(profile.vector[None].astype(np.float32))[0])
        for id_, profile in zip(ids, profiles, strict=True)
    )


def edges(ids: Sequence[str], profiles: Sequence[Profile], count: int, least: float) -> Results[Edge]:
    """Each pair once, the most alike first."""
    # Sorted, so that ties do not depend on the input's order.
    order = sorted(range(len(ids)), key=ids.__getitem__)
    if len(order) < 2:
        return Results()
    entries = index_entries(profiles := picked(profiles, order))
    # Each finds itself too.
    asking, found = nearest(entries, entries, np.ones(len(ids), bool), count + 1, least)
    a, b = distinct_pairs(asking, found, len(ids))
    vectors, cosines = embeddings(ids, profiles).vectors, np.empty(len(a))
    for start in range(0, len(a), _BLOCK):
        block = slice(start, start + _BLOCK)
        ours, theirs = vectors.take(a[block], axis=0), vectors.take(b[block], axis=0)
        cosines[block] = np.vecdot(ours, theirs)
    return Results(
        Edge(ids[order[a[at]]], ids[order[b[at]]], round(float(cosines[at]), 4))
        for at in np.argsort(-cosines, kind="stable")
        if cosines[at] >= least
    )
