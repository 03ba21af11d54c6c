"""Which articles to keep and which to drop: within one set, or as overlaps with another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from newsprism.article import Article
from newsprism.clustering.copies import find_originals
from newsprism.clustering.reprints import came_later
from newsprism.model import Model
from newsprism.runtime.records import picked
from newsprism.runtime.results import Results
from newsprism.text.profile import Profile
from newsprism.text.sparse import cosine


@dataclass(frozen=True, slots=True)
class Duplicate:
    """What becomes of an article. The fields from `reason` on are for one that is dropped."""

    id: str
    source: str | None
    kept: bool
    reason: Literal["exact", "reprint"] | None = None
    duplicate_of: str | None = None
    duplicate_of_source: str | None = None
    similarity: float | None = None
    """The cosine of their words."""
    copy_is_later: bool = False


class Deduplication(Results[Duplicate]):
    articles: Sequence[Article] = ()

    @property
    def selected(self) -> Results[Article]:
        return Results(self.articles[row] for row, one in enumerate(self) if one.kept)

    @property
    def filtered(self) -> Results[Duplicate]:
        return Results(one for one in self if not one.kept)

    @property
    def duplicate_ratio(self) -> float:
        return len(self.filtered) / max(len(self), 1)

    @property
    def exact_duplicate_ratio(self) -> float:
        return sum(one.reason == "exact" for one in self) / max(len(self), 1)


def deduplicate(
    articles: Sequence[Article], profiles: Sequence[Profile], own: int | None, model: Model
) -> Deduplication:
    """Given `own`, only that many articles are judged, and only by whether the rest have their text."""
    keys = [(profile.fingerprint, article.id) for article, profile in zip(articles, profiles, strict=True)]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), int)
    originals = np.empty_like(order)
    originals[order] = order[
        find_originals(picked(articles, order), picked(profiles, order), model, np.zeros(len(order), bool))
    ]
    theirs = {originals[row]: row for row in order.tolist() if own is not None and row >= own}
    twins = {keys[row][0]: row for row in order.tolist() if own is not None and row >= own}

    def judged(row: int) -> Duplicate:
        article = articles[row]
        other = (
            int(originals[row]) if own is None else twins.get(keys[row][0], theirs.get(originals[row], row))
        )
        if other == row:
            return Duplicate(article.id, article.source_or_host, kept=True)
        original = articles[other]
        return Duplicate(
            *(article.id, article.source_or_host, False),
            reason="exact" if keys[row][0] == keys[other][0] else "reprint",
            duplicate_of=original.id,
            duplicate_of_source=original.source_or_host,
            similarity=min(round(float(cosine(profiles[row].words, profiles[other].words)), 3), 1),
            copy_is_later=came_later(article.published, original.published),
        )

    found = Deduplication(map(judged, range(len(keys) if own is None else own)))
    found.articles = articles
    return found
