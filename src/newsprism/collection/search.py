"""Search by meaning, by a whole article, or by exact words."""

from heapq import nlargest
from sqlite3 import Connection

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import cosines, index_entries
from newsprism.collection.contents import load_packed, load_profile, still_stored
from newsprism.collection.database import column
from newsprism.collection.filters import Filter
from newsprism.collection.index import Index
from newsprism.collection.relevance import Query
from newsprism.collection.words import Mode, all_words, is_exact, match_expression
from newsprism.errors import InputError
from newsprism.similarity.scorer import score_pairs
from newsprism.text.profile import Profile, profile_job
from newsprism.weights import Weights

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
    connection: Connection, index: Index, query: str | Article, mode: Mode, where: Filter, count: int
) -> list[tuple[int, float]]:
    """Rows with their scores, the best first."""
    count = min(count, MAX_RESULTS)
    if isinstance(query, Article):
        scores = _by_article(connection, index.entries(connection), query, where, count)
    elif is_exact(query := checked_query(query), mode):
        scores = _latest_matches(connection, match_expression(query), where, MAX_RESULTS, ranked=True)
    else:
        scores = _by_meaning(connection, index.entries(connection), query, where, count)
    return nlargest(count, scores.items(), key=lambda match: match[::-1])


def _by_meaning(
    connection: Connection, entries: np.ndarray, text: str, where: Filter, count: int
) -> dict[int, float]:
    query = Query(text)
    closeness = _closeness(connection, entries, query.entry, where)
    # A name deep in a text leaves no trace in its vector.
    literal = list(_latest_matches(connection, all_words(text), where, _LITERAL_MATCHES, ranked=False))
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
    connection: Connection, entries: np.ndarray, article: Article, where: Filter, count: int
) -> dict[int, float]:
    """The score is the pair's `similarity`."""
    query = "SELECT row FROM articles WHERE id = ? AND fingerprint = ?"
    stored = column(connection, query, article.id, article.fingerprint)
    [own] = [load_packed(connection, stored[0])] if stored else profile_job(Weights()).run([article])
    nearest = _highest(
        _closeness(connection, entries, index_entries([Profile.unpack(own)]), where), count + 20
    )
    rows = still_stored(connection, entries["row"][nearest].tolist())
    packed = [own, *(load_packed(connection, row) for row in rows)]
    scores = score_pairs(
        [(0, other) for other in range(1, len(packed))], [""] * len(packed), packed, Weights()
    )
    return {row: score.similarity or 0 for row, score in zip(rows, scores, strict=True)}


def _latest_matches(
    connection: Connection, expression: str, where: Filter, count: int, ranked: bool
) -> dict[int, float]:
    """If `ranked`, the score is BM25, with the title counting three times."""
    condition, values = where.condition()
    query = f"""
        SELECT words.rowid, {"-bm25(words, 3, 1)" if ranked else 0}
        FROM words CROSS JOIN articles ON row = words.rowid
        WHERE words MATCH ? AND {condition} ORDER BY words.rowid DESC LIMIT ?"""
    return dict(connection.execute(query, [expression, *values, count]).fetchall())


def _closeness(connection: Connection, entries: np.ndarray, query: np.ndarray, where: Filter) -> np.ndarray:
    [closeness], (condition, values) = cosines(query, entries["entry"]), where.condition()
    if values:
        [rows] = column(connection, f"SELECT group_concat(row) FROM articles WHERE {condition}", *values)
        closeness[~np.isin(entries["row"], np.fromstring(rows or "", np.int64, sep=","))] = -np.inf
    return closeness


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    best = np.argpartition(values, -count)[-count:] if len(values) > count else np.arange(len(values))
    return best[values[best] > -np.inf]
