"""Decide where new articles belong, by the steps of `stories` run on them and their stored neighbours."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import candidate_pairs, distinct_pairs
from newsprism.clustering.copies import find_originals
from newsprism.clustering.linkage import DELEGATES, RememberedScores, Threshold, link
from newsprism.clustering.roundups import find_roundups
from newsprism.clustering.same_event import same_event
from newsprism.clustering.table import ProfileTable, TermCounts
from newsprism.collection.contents import NewProfiles, load_article, load_profile, load_profiles, still_stored
from newsprism.collection.database import AMONG, column, listed
from newsprism.collection.index import neighbours
from newsprism.profile import Profile
from newsprism.shelf import Lazy, picked
from newsprism.weights import Weights

_ARTICLES_COUNTED = 3000
# A stored article that scores this far below the threshold seldom has a story that reaches it.
_REACH = 1.0
_NEVER = -1e6


class Group(NamedTuple):
    """New articles, by position, and the stored clusters that they join."""

    new: list[int]
    clusters: list[int]


class Placement(NamedTuple):
    groups: list[Group]
    copies_of_stored: dict[int, int]
    """For the position of a new article, the row of its original."""
    copies_of_new: dict[int, int]
    roundups: set[int]


class RecentTerms:
    """Counts of terms in the latest few thousand articles, which stand for the articles at hand."""

    def __init__(self) -> None:
        self._counts, self._until = TermCounts(), 0

    def forget(self) -> None:
        self._counts, self._until = TermCounts(), 0

    def before(self, connection: Connection) -> TermCounts:
        if self._counts.articles > 4 * _ARTICLES_COUNTED:
            self.forget()
        query = "SELECT row FROM articles WHERE row > ? AND original IS NULL ORDER BY row DESC LIMIT ?"
        self._counts.add(
            load_profiles(connection, column(connection, query, self._until, _ARTICLES_COUNTED))[:]
        )
        return self._counts

    def counted_until(self, row: int) -> None:
        self._until = row


def place(
    connection: Connection,
    entries: np.ndarray,
    counts: TermCounts,
    articles: Sequence[Article],
    made: NewProfiles,
) -> Placement:
    """`articles` are sorted by content. Those that are no copies are added to `counts`."""
    weights = Weights()
    asking, found = neighbours(entries, made.signposts)
    # The index may still list an article that this very batch replaces.
    rows = np.array(still_stored(connection, set(found.tolist())), int)
    present, settled = np.isin(found, rows), len(rows)
    asking, found = asking[present] + settled, rows.searchsorted(found[present])

    # From here on, positions count the stored neighbours first, and then the new articles.
    stored_profile = cache(partial(load_profile, connection))
    pool = [*map(stored_profile, rows.tolist()), *made.profiles]
    texts = Lazy(
        range(len(pool)),
        lambda i: load_article(connection, rows[i]) if i < settled else articles[i - settled],
    )
    originals = find_originals(texts, pool, weights, settled)
    independent = np.flatnonzero(originals == np.arange(len(pool)))
    copies = {
        new: int(original) for new, original in enumerate(originals[settled:]) if original != new + settled
    }
    of_stored = {new: int(rows[original]) for new, original in copies.items() if original < settled}
    of_new = {new: original - settled for new, original in copies.items() if original >= settled}
    if len(copies) == len(articles):
        return Placement([], of_stored, of_new, set())

    distinct = [pool[i] for i in independent]
    counts.add(distinct[settled:])
    among_new = np.stack(candidate_pairs(ProfileTable(distinct[settled:], counts))) + settled
    asked = np.isin(asking, independent)
    with_stored = np.stack([found[asked], independent.searchsorted(asking[asked])])
    a, b = np.concatenate([among_new, with_stored], axis=1)
    a, b = distinct_pairs(a, b, len(distinct))

    table, model = ProfileTable(distinct, counts), same_event(weights)
    roundups = find_roundups(picked(texts, independent), distinct, table, (a, b), weights, settled)
    stored_roundups = column(
        connection, f"SELECT row FROM articles WHERE row {AMONG} AND roundup", listed(rows)
    )
    roundups[:settled] = np.isin(rows, stored_roundups)
    threshold = model.threshold(int(entries["independent"].sum()) + len(distinct) - settled)
    close = ~(roundups[a] | roundups[b]) & (model(table, a, b) >= threshold.base - _REACH)
    groups = _link(
        connection, stored_profile, rows, distinct[settled:], a[close], b[close], counts, threshold
    )
    position = (independent[settled:] - settled).tolist()
    return Placement(
        [group._replace(new=[position[i] for i in group.new]) for group in groups],
        of_stored,
        of_new,
        {position[i] for i in np.flatnonzero(roundups[settled:])},
    )


def _link(
    connection: Connection,
    stored_profile: Callable[[int], Profile],
    rows: np.ndarray,
    new: list[Profile],
    a: np.ndarray,
    b: np.ndarray,
    counts: TermCounts,
    threshold: Threshold,
) -> list[Group]:
    """Link the new articles and the clusters within their reach, each of which sends its delegates."""
    reached = rows[np.unique(a[a < len(rows)])]
    cluster_of = dict(
        connection.execute(
            f"SELECT row, cluster FROM articles WHERE row {AMONG}", [listed(reached)]
        ).fetchall()
    )
    query = """SELECT row, cluster, story FROM articles
        WHERE cluster = ? AND original IS NULL ORDER BY fingerprint LIMIT ?"""
    members = [
        row
        for cluster in sorted(set(cluster_of.values()))
        for row in connection.execute(query, (cluster, DELEGATES))
    ]
    first = {row["cluster"]: i for i, row in reversed(list(enumerate(members)))}
    table = ProfileTable([*(stored_profile(row["row"]) for row in members), *new], counts)
    start = np.array([*(first[row["cluster"]] for row in members), *range(len(members), table.size)])
    position = np.array(
        [*(first.get(cluster_of.get(row), -1) for row in rows.tolist()), *start[len(members) :]]
    )

    stories = np.array([*(row["story"] for row in members), *[0] * len(new)], np.int64)
    parted = column(connection, f"SELECT a << 32 | b FROM apart WHERE a {AMONG}", listed(stories))
    model = partial(same_event(Weights()), table)

    def score(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return np.where(np.isin(stories[i] << 32 | stories[j], parted), _NEVER, model(i, j))

    linked = link(
        start, position[a], position[b], RememberedScores(score, table.size), threshold, table.langs
    ).tolist()
    groups: dict[int, Group] = {}
    for i, number in enumerate(linked[len(members) :]):
        groups.setdefault(number, Group([], [])).new.append(i)
    for cluster, i in first.items():
        if linked[i] in groups:
            groups[linked[i]].clusters.append(cluster)
    return list(groups.values())
