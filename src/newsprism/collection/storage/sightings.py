"""Each form in which an import has shown an article. A removed article's sightings stay, and keep it out."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from newsprism.article.traits import IdKind, Traits, key
from newsprism.collection.storage.database import AMONG, column, listed

# A title such as "Letters", or a link to a home page, may be on thousands.
_LATEST = 25
_LOOKALIKES = " UNION ".join(
    f"SELECT * FROM (SELECT article, removed FROM sightings WHERE {name} {test}"
    f" ORDER BY number DESC LIMIT {_LATEST})"
    for name, test in [
        *[("id", "= :id"), ("address", "= :address"), ("article", "= :given"), ("article", "= :suffixed")],
        *[(name, f"= :{part}") for name in ("title", "text") for part in ("title", "text")],
    ]
)


class Subject(NamedTuple):
    """A stored article's id, or the row that a removed one had."""

    article: str | None
    removed: int = 0


def lookalikes(connection: Connection, traits: Traits, given: str, suffixed: str) -> list[Subject]:
    """Those that share an id, an address, a title or a text."""
    keys = {name: getattr(traits, name) or None for name in ("id", "address", "title", "text")}
    return [
        Subject(*row)
        for row in connection.execute(_LOOKALIKES, keys | {"given": given, "suffixed": suffixed})
    ]


def seen_as(connection: Connection, subject: Subject) -> list[Traits]:
    test = "removed = ? AND removed != 0" if subject.removed else "article = ?"
    query = f"SELECT traits FROM sightings WHERE {test} ORDER BY number DESC LIMIT {2 * _LATEST}"
    return list(map(Traits.unpack, column(connection, query, subject.removed or subject.article)))


def form_of(traits: Traits) -> int:
    """A feed that gives an entry a new id or date on every poll must not leave a row each time."""
    return key(f"{traits.wording} {traits.address} {traits.id_kind == IdKind.OWN and traits.id}")


def record(connection: Connection, import_: int | None, seen: Iterable[tuple[Subject, Traits]]) -> None:
    rows = []
    for subject, traits in seen:
        keys = (part or None for part in (traits.address, *traits.wording))
        rows.append((*subject, import_, form := form_of(traits), traits.id, *keys, traits.pack()))
        if subject.removed:
            query = "DELETE FROM sightings WHERE removed = ? AND removed != 0 AND form = ?"
            connection.execute(query, (subject.removed, form))
    connection.executemany(
        "INSERT OR REPLACE INTO sightings (article, removed, import, form, id, address, title, text, traits)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        rows,
    )


def mark_removed(connection: Connection, rows: Iterable[int]) -> None:
    connection.execute(
        f"""UPDATE sightings
        SET article = NULL, removed = (SELECT row FROM articles WHERE id = sightings.article)
        WHERE article IN (SELECT id FROM articles WHERE row {AMONG})""",
        [listed(rows)],
    )


def mark_pruned(connection: Connection, rows: Iterable[int]) -> None:
    connection.executemany("INSERT INTO pruned VALUES (?)", ([row] for row in rows))


def was_pruned(connection: Connection, removed: int) -> bool:
    return bool(column(connection, "SELECT 1 FROM pruned WHERE removed = ?", removed))


def forget(connection: Connection, removed: Iterable[int]) -> None:
    connection.execute(f"DELETE FROM sightings WHERE removed != 0 AND removed {AMONG}", [listed(removed)])


def stored_under(connection: Connection, id_: str) -> list[int]:
    """The row of the article that came with this id of a user's, but was already stored with another."""
    query = "SELECT row, traits FROM sightings JOIN articles ON articles.id = article WHERE sightings.id = ?"
    found = connection.execute(query, [key(id_)])
    return [row for row, traits in found if Traits.unpack(traits).id_kind in (IdKind.NUMBER, IdKind.OWN)]


def other_imports(connection: Connection, id_: str, import_: int, like: Traits | None = None) -> list[int]:
    """Those that have shown the article too, or shown it with the wording of `like`."""
    query = "SELECT import, title, text FROM sightings WHERE article = ? AND import != ? ORDER BY number"
    return [
        other
        for other, title, text in connection.execute(query, (id_, import_))
        if like is None or like.wording == (title or 0, text or 0)
    ]
