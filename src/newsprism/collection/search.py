"""Search by meaning, by a whole article, or by exact words."""

from heapq import nlargest

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import cosines, index_entries
from newsprism.collection.relevance import Query
from newsprism.collection.storage.contents import load_packed, load_profile, still_stored, stored_row
from newsprism.collection.storage.database import Connection
from newsprism.collection.storage.filters import Filter, passing_rows
from newsprism.collection.storage.index import Index
from newsprism.collection.storage.words import Mode, all_words, is_exact, latest_matches, match_expression
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.similarity.scorer import score_pairs
from newsprism.text.profile import Profile, profile_job

MAX_RESULTS = 5000
MAX_QUERY_CHARACTERS = 2000
# Each page of results is cut from the same ranking, as long as it lies within these.
_RERANKED = 100
_LITERAL_MATCHES = 30


def checked_query(query: str) -> str:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"The query has {len(query):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}. "
            "Search by an article instead."
        )
    if not query.strip():
        raise InputError("The query is empty.")
    return " ".join(query.encode(errors="replace").decode().split())


def best_matches(
    connection: Connection,
    index: Index,
    query: str | Article,
    mode: Mode,
    where: Filter,
    count: int,
    model: Model,
) -> list[tuple[int, float]]:
    """Rows with their scores, the best first."""
    count = min(count, MAX_RESULTS)
    if isinstance(query, Article):
        scores = _by_article(connection, index.entries(connection), query, where, count, model)
    elif is_exact(query := checked_query(query), mode):
        scores = latest_matches(connection, match_expression(query), where, MAX_RESULTS, ranked=True)
    else:
        scores = _by_meaning(connection, index.entries(connection), Query(query, model), where, count)
    return nlargest(count, scores.items(), key=lambda match: match[::-1])


def _by_meaning(
    connection: Connection, entries: np.ndarray, query: Query, where: Filter, count: int
) -> dict[int, float]:
    closeness = _closeness(connection, entries, query.entry, where)
    # A name deep in a text leaves no trace in its vector.
    literal = list(latest_matches(connection, all_words(query.text), where, _LITERAL_MATCHES, ranked=False))
    positions = np.union1d(
        _highest(closeness, max(count, _RERANKED)), np.flatnonzero(np.isin(entries["row"], literal))
    )
    return relevances(connection, query, entries["row"][positions], closeness[positions])


def relevances(
    connection: Connection, query: Query, rows: np.ndarray, closeness: np.ndarray
) -> dict[int, float]:
    cosine = dict(zip(rows.tolist(), closeness.tolist(), strict=True))
    return {
        row: query.relevance(cosine[row], load_profile(connection, row))
        for row in still_stored(connection, cosine)
    }


def _by_article(
    connection: Connection, entries: np.ndarray, article: Article, where: Filter, count: int, model: Model
) -> dict[int, float]:
    """The score is the pair's `similarity`."""
    row = stored_row(connection, article.id)
    same = row and row["fingerprint"] == article.fingerprint
    [own] = [load_packed(connection, row["row"])] if row and same else profile_job(model).run([article])
    nearest = _highest(
        _closeness(connection, entries, index_entries([Profile.unpack(own)]), where), count + 20
    )
    rows = still_stored(connection, entries["row"][nearest].tolist())
    packed = [own, *(load_packed(connection, row) for row in rows)]
    scores = score_pairs([(0, other) for other in range(1, len(packed))], [""] * len(packed), packed, model)
    return {row: score.similarity or 0 for row, score in zip(rows, scores, strict=True)}


def _closeness(connection: Connection, entries: np.ndarray, query: np.ndarray, where: Filter) -> np.ndarray:
    [closeness] = cosines(query, entries["entry"])
    if (passing := passing_rows(connection, where)) is not None:
        closeness[~np.isin(entries["row"], passing)] = -np.inf
    return closeness


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    best = np.argpartition(values, -count)[-count:] if len(values) > count else np.arange(len(values))
    return best[values[best] > -np.inf]
