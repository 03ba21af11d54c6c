"""Store and load an article, and what is derived from it alone."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from newsprism.article import Article
from newsprism.clustering.candidates import index_entries
from newsprism.collection.storage.database import AMONG, Row, column, listed
from newsprism.collection.storage.sightings import stored_under
from newsprism.credibility.verdict import Verdict
from newsprism.errors import NotFound
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence
from newsprism.text.countries import main_countries
from newsprism.text.mentions import unpack_key_terms
from newsprism.text.profile import Profile, profile_version


def row_of(connection: Connection, id_: str) -> int:
    if rows := column(connection, "SELECT row FROM articles WHERE id = ?", id_) or stored_under(
        connection, id_
    ):
        return rows[0]
    raise NotFound(f"There is no article with the id {id_!r}.")


def last_row(connection: Connection) -> int:
    return column(connection, "SELECT coalesce(max(row), 0) FROM articles")[0]


def still_stored(connection: Connection, rows: Iterable[int]) -> list[int]:
    """Those of the rows that this connection sees, in order. The shared index may list others."""
    return column(connection, f"SELECT row FROM articles WHERE row {AMONG} ORDER BY row", listed(rows))


def load_article(connection: Connection, row: int) -> Article:
    return Article.unpack(column(connection, "SELECT article FROM contents WHERE row = ?", int(row))[0])


def load_packed(connection: Connection, row: int) -> bytes:
    return column(connection, "SELECT profile FROM profiles WHERE row = ?", int(row))[0]


def load_profile(connection: Connection, row: int) -> Profile:
    return Profile.unpack(load_packed(connection, row))


def load_profiles(connection: Connection, rows: Sequence[int]) -> Sequence[Profile]:
    return MappedSequence(rows, lambda row: load_profile(connection, row))


class NewProfiles:
    """Freshly made profiles, in each of the forms that placing and storing need."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self._packed, self.profiles = packed, list(map(Profile.unpack, packed))
        self.entries = index_entries(self.profiles)

    def save(self, connection: Connection, rows: Sequence[int], model: Model) -> None:
        version = profile_version(model)
        for row, packed, entry in zip(rows, self._packed, self.entries, strict=True):
            connection.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?)", (row, version, packed))
            connection.execute("INSERT OR REPLACE INTO index_entries VALUES (?, ?)", (row, entry.tobytes()))
        for row, profile, codes in zip(
            rows, self.profiles, main_countries(self.profiles, model), strict=True
        ):
            _save_subjects(connection, row, profile, codes)


def _save_subjects(connection: Connection, row: int, profile: Profile, countries: list[str]) -> None:
    connection.execute(
        "UPDATE articles SET topic = ?, kind = ? WHERE row = ?", (profile.topic, profile.kind, row)
    )
    for table in ("countries", "names"):
        connection.execute(f"DELETE FROM {table} WHERE row = ?", [row])
    connection.executemany("INSERT INTO countries VALUES (?, ?)", [(row, code) for code in countries])
    terms = enumerate(unpack_key_terms(profile.key_terms))
    names = [(row, rank, term.type, term.label(profile.lang), term.key) for rank, term in terms]
    connection.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?)", names)


def load_subjects(connection: Connection, row: int) -> dict[str, Any]:
    """An article's topic, kind, main countries and main names."""
    names = connection.execute("SELECT type, name, key FROM names WHERE row = ? ORDER BY rank", [row])
    return dict(connection.execute("SELECT topic, kind FROM articles WHERE row = ?", [row]).fetchone()) | {
        "countries": column(connection, "SELECT country FROM countries WHERE row = ?", row),
        "entities": list(map(dict, names)),
    }


def load_verdict(connection: Connection, row: int, version: str) -> Verdict | None:
    found = column(connection, "SELECT verdict FROM verdicts WHERE row = ? AND version = ?", row, version)
    return Verdict.unpack(found[0], load_article(connection, row)) if found else None


def save_verdict(connection: Connection, row: int, version: str, verdict: Verdict) -> None:
    """The article may have been removed while it was being judged."""
    connection.execute(
        "INSERT OR REPLACE INTO verdicts SELECT row, ?, ? FROM articles WHERE row = ?",
        (version, verdict.pack(), row),
    )


def article_count(connection: Connection) -> int:
    return column(connection, "SELECT count(*) FROM articles")[0]


def stored_row(connection: Connection, id_: str) -> Row | None:
    return connection.execute("SELECT * FROM articles WHERE id = ?", [id_]).fetchone()


def rows_before(connection: Connection, moment: float) -> list[int]:
    return column(connection, "SELECT row FROM articles WHERE time < ?", moment)


def rows_of(connection: Connection, story: int | None, ids: Iterable[str]) -> list[int]:
    """Those of a story, and those with these ids."""
    return column(connection, f"SELECT row FROM articles WHERE story = ? OR id {AMONG}", story, listed(ids))


def stale_rows(connection: Connection, model: Model) -> list[int]:
    """Those that another model profiled, story by story from the latest."""
    query = """SELECT row FROM articles
        WHERE row IN (SELECT row FROM profiles WHERE version < ?1 OR version > ?1) ORDER BY story DESC, row"""
    return column(connection, query, profile_version(model))


def stories_all_read(connection: Connection, rows: Iterable[int], model: Model) -> list[int]:
    """Those of these rows' stories in which no profile is stale."""
    query = f"""SELECT DISTINCT story FROM articles own WHERE row {AMONG} AND NOT EXISTS (
        SELECT 1 FROM articles JOIN profiles USING (row) WHERE story = own.story AND version != ?)"""
    return column(connection, query, listed(rows), profile_version(model))
