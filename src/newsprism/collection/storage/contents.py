"""Store and load an article, and what is derived from it alone."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from newsprism.article import Article
from newsprism.clustering.candidates import index_entries
from newsprism.collection.storage.database import AMONG, Row, column, listed
from newsprism.collection.storage.sightings import stored_under
from newsprism.credibility.verdict import Verdict
from newsprism.errors import NotFound
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence
from newsprism.text.places import main_countries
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
        for row, packed, profile, entry in zip(rows, self._packed, self.profiles, self.entries, strict=True):
            connection.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?)", (row, version, packed))
            connection.execute("INSERT OR REPLACE INTO index_entries VALUES (?, ?)", (row, entry.tobytes()))
            connection.execute("DELETE FROM countries WHERE row = ?", [row])
            countries = [(row, code) for code in main_countries(profile.places)]
            connection.executemany("INSERT INTO countries VALUES (?, ?)", countries)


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


def stale_rows(connection: Connection, model: Model, limit: int = -1) -> list[int]:
    query = "SELECT row FROM profiles WHERE version < ?1 OR version > ?1 LIMIT ?2"
    return column(connection, query, profile_version(model), limit)
