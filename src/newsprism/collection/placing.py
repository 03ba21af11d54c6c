"""Group new articles together with the stored stories that they touch, or group a whole collection anew."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import neighbours
from newsprism.clustering.linkage import REPRESENTATIVES
from newsprism.clustering.pairs import distinct_pairs
from newsprism.clustering.pipeline import Assignment, Context, cluster
from newsprism.clustering.same_event import partnered_share, same_event
from newsprism.clustering.table import ProfileTable
from newsprism.clustering.term_counts import TermCounts
from newsprism.collection.storage import members
from newsprism.collection.storage.contents import NewProfiles, load_article, load_profile, load_profiles
from newsprism.collection.storage.database import Connection
from newsprism.collection.storage.members import StoredMember
from newsprism.collection.storage.settings import load_breadth
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence

_RECENT_TEXTS = 3000
# This keeps the cost of adding an article level, however large the collection grows.
_LATEST_COMPARED = 200_000
# A stored article that scores this far below the threshold seldom has a story that reaches it.
_REACH = 0.5
# One neighbour brings its whole story, and each costs a read from the file.
_NEIGHBOURS = 3
# A larger story is taken apart only when it has grown this much, so the work for each article stays level.
_ALWAYS_TAKEN_APART, _GROWTH = 32, 1.25


class Placement(NamedTuple):
    items: Sequence[StoredMember | int]
    """Stored articles, and the positions of new ones."""
    assignment: Assignment


class RecentTerms:
    """Counts of terms in the latest few thousand articles, which stand for the articles at hand."""

    def __init__(self) -> None:
        self._counts, self._until = TermCounts(), 0

    def forget(self) -> None:
        self._counts, self._until = TermCounts(), 0

    def before(self, connection: Connection) -> TermCounts:
        if self._counts.articles > 4 * _RECENT_TEXTS:
            self.forget()
        self._counts.add(
            load_profiles(connection, members.latest_texts(connection, self._until, _RECENT_TEXTS))[:]
        )
        return self._counts

    def counted_until(self, row: int) -> None:
        self._until = row


def place_all(connection: Connection, breadth: float, model: Model) -> Placement:
    stored = members.all_members(connection)
    rows, sides = [member.row for member in stored], np.array([member.story for member in stored])
    context = replace(Context.empty(len(rows)), sides=sides, parted=members.parted_stories(connection))
    articles = MappedSequence(rows, partial(load_article, connection))
    return Placement(stored, cluster(articles, load_profiles(connection, rows), context, breadth, model))


class Placer:
    """Places one batch. Those of its articles that are no copies are added to `counts`."""

    def __init__(
        self,
        connection: Connection,
        counts: TermCounts,
        articles: Sequence[Article],
        made: NewProfiles,
        model: Model,
    ) -> None:
        self._connection, self._counts, self._articles, self._made = connection, counts, articles, made
        self._breadth, self._recent = (
            load_breadth(connection),
            members.recent_partners(connection, _RECENT_TEXTS),
        )
        self._stored_profile, self._model = cache(partial(load_profile, connection)), model

    def place(self, index: np.ndarray) -> Placement:
        stored, intact = self._gather(self._touched(index[-_LATEST_COMPARED:]))
        keys: dict[StoredMember | int, tuple[str, str]] = {m: (m.fingerprint, m.id) for m in stored}
        keys |= {i: (self._made.profiles[i].fingerprint, a.id) for i, a in enumerate(self._articles)}
        items = sorted(keys, key=keys.__getitem__)
        sides = np.array([0 if isinstance(item, int) else item.story for item in items])
        units = np.where(np.isin(sides, intact), -sides, np.arange(len(items)))
        parted = members.parted_stories(self._connection)
        context = Context(sides > 0, units, sides, parted, self._counts, self._recent)
        articles = MappedSequence(
            items,
            lambda i: self._articles[i] if isinstance(i, int) else load_article(self._connection, i.row),
        )
        profiles = [
            self._made.profiles[i] if isinstance(i, int) else self._stored_profile(i.row) for i in items
        ]
        return Placement(items, cluster(articles, profiles, context, self._breadth, self._model))

    def _touched(self, index: np.ndarray) -> list[StoredMember]:
        """The stored texts that a new article comes close to."""
        asking, found = neighbours(self._made.entries, index["entry"], index["independent"], _NEIGHBOURS)
        found = index["row"][found]
        # The index may still list an article that has since been replaced, or found to be a copy.
        near = [m for m in members.members_at(self._connection, np.unique(found)) if not m.original]
        if not near:
            return []
        rows, model = np.array([member.row for member in near]), same_event(self._model)
        present = np.isin(found, rows)
        profiles = [*map(self._stored_profile, rows.tolist()), *self._made.profiles]
        a, b = distinct_pairs(rows.searchsorted(found[present]), asking[present] + len(rows), len(profiles))
        table = ProfileTable(profiles, model.spaces, self._counts, counted=np.ones(len(profiles), bool))
        least = model.threshold(partnered_share(*self._recent), self._breadth).lowest - _REACH
        return [near[i] for i in np.unique(a[model(table, a, b) >= least])]

    def _gather(self, touched: list[StoredMember]) -> tuple[set[StoredMember], list[int]]:
        """The texts of the touched stories; and which stories stay intact, and send only representatives."""
        stored, intact, taken_apart = set(touched), [], []
        for size in members.story_sizes(self._connection, {member.story for member in touched}):
            # A story that a user has edited may have several events, which a few texts cannot stand for.
            if (
                size.edited
                or size.texts <= _ALWAYS_TAKEN_APART
                or size.texts >= _GROWTH * size.texts_when_grouped
            ):
                taken_apart.append(size.story)
                stored.update(members.texts_of(self._connection, size.story))
            else:
                intact.append(size.story)
                stored.update(members.texts_of(self._connection, size.story, REPRESENTATIVES))
        members.mark_grouped(self._connection, taken_apart)
        return stored, intact
