"""From profiles to groups. A batch and a collection take the same steps: a batch's context is empty."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import candidate_pairs, index_entries
from newsprism.clustering.copies import find_originals
from newsprism.clustering.linkage import RememberedScores, link
from newsprism.clustering.pairs import pair_keys
from newsprism.clustering.roundups import find_roundups
from newsprism.clustering.same_event import MAX_BREADTH, partnered, partnered_share, same_event
from newsprism.clustering.table import ProfileTable
from newsprism.clustering.term_counts import TermCounts
from newsprism.clustering.vectors import Spaces
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.records import picked
from newsprism.text.profile import Profile

_NEVER = -1e6
_SIDES = 2**31


@dataclass(frozen=True)
class Context:
    """What is known beforehand. Each array has a value for each of the articles being grouped."""

    settled: np.ndarray
    """Those grouped before. None of them is a copy of another, and the counts here take them in."""
    units: np.ndarray
    """The group that each starts in."""
    sides: np.ndarray
    parted: Sequence[tuple[int, int]] = ()
    """Pairs of sides, whose articles must not be put together."""
    counts: TermCounts = field(default_factory=TermCounts)
    """Of the terms of recent texts. Grouping adds the new ones."""
    recent: tuple[int, int] = (0, 0)
    """How many of how many recent texts have a partner."""

    @classmethod
    def empty(cls, size: int) -> Context:
        return cls(np.zeros(size, bool), np.arange(size), np.zeros(size, int))


class Assignment(NamedTuple):
    """For each article: its group, the row of its original (maybe itself), and two things about its text."""

    groups: np.ndarray
    originals: np.ndarray
    roundups: np.ndarray
    partnered: np.ndarray


class Texts:
    """The independent texts among some articles, and the pairs of them that are worth scoring."""

    def __init__(
        self,
        articles: Sequence[Article],
        profiles: Sequence[Profile],
        context: Context,
        spaces: Spaces,
        model: Model,
    ) -> None:
        # Left in, copies would fill each other's lists of neighbours and make their words look common.
        self.originals = find_originals(articles, profiles, model, context.settled)
        self.rows, self.slots = np.unique(self.originals, return_inverse=True)
        distinct = picked(profiles, self.rows)
        self.roundups, entries = (
            find_roundups(picked(articles, self.rows), distinct, model),
            index_entries(distinct),
        )
        self.a, self.b = candidate_pairs(entries, ~self.roundups)
        self.table = ProfileTable(distinct, spaces, context.counts, context.settled[self.rows])


def checked_breadth(breadth: float) -> float:
    if not -MAX_BREADTH <= breadth <= MAX_BREADTH:
        raise InputError(f"breadth runs from {-MAX_BREADTH} to {MAX_BREADTH}, and {breadth} is outside that")
    return breadth


def cluster(
    articles: Sequence[Article],
    profiles: Sequence[Profile],
    context: Context,
    breadth: float,
    model: Model,
) -> Assignment:
    """Group articles that the caller has sorted by content, so that input order cannot matter."""
    event = same_event(model)
    with progress_bar("Grouping", 3, "steps") as bar:
        texts = Texts(articles, profiles, context, event.spaces, model)
        bar.update()
        sides, pairs = context.sides[texts.rows], np.reshape(context.parted, (-1, 2))
        parted = pair_keys(pairs[:, 0], pairs[:, 1], _SIDES)

        def allowed_score(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            forbidden = np.isin(pair_keys(sides[a], sides[b], _SIDES), parted)
            return np.where(forbidden, _NEVER, event(texts.table, a, b))

        score = RememberedScores(allowed_score, len(texts.rows))
        units = np.unique(context.units[texts.rows], return_inverse=True)[1]
        between = units[texts.a] != units[texts.b]
        a, b = texts.a[between], texts.b[between]
        has_partner, new = partnered(len(units), a, b, score(a, b)), ~context.settled[texts.rows]
        bar.update()
        share = partnered_share(context.recent[0] + has_partner[new].sum(), context.recent[1] + new.sum())
        groups = link(units, a, b, score, event.threshold(share, breadth))
        bar.update()
    return Assignment(
        groups[texts.slots], texts.originals, texts.roundups[texts.slots], has_partner[texts.slots]
    )
