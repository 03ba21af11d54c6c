"""Give an earlier format's collection its imports and sightings, and take passwords out of its articles."""

import time
from sqlite3 import Connection

from newsprism.article import Article
from newsprism.article.addresses import without_login
from newsprism.article.traits import traits_of
from newsprism.collection.storage import imports, sightings
from newsprism.collection.storage.sightings import Subject
from newsprism.formats.feeds import scope_of

_WITH_ADDRESSES = {
    "articles": ("id", "url", "headline", "outlet"),
    "contents": ("article",),
    "changes": ("articles",),
    "old_entries": ("id",),
    "feeds": ("notice", "error"),
    "stories": ("headline",),
}


def fill(connection: Connection) -> None:
    by_scope = {}
    for number, url in connection.execute("SELECT number, url FROM feeds").fetchall():
        by_scope[scope := scope_of(url)] = imports.start(connection, "feed", without_login(url))
        query = "UPDATE feeds SET scope = ?, import = ? WHERE number = ?"
        connection.execute(query, (scope, by_scope[scope], number))
        if login := url[: len(url) - len(without_login(url).partition("//")[2])].partition("//")[2]:
            _remove_login(connection, login)
    for row, content in connection.execute("SELECT row, article FROM contents"):
        article = Article.unpack(content)
        if (scope := article.id[:10] if article.id[10:11] == ":" else "") not in by_scope:
            scope = ""
            by_scope[scope] = by_scope.get(scope) or imports.start(
                connection, "earlier", "Stored before imports"
            )
        sightings.record(connection, by_scope[scope], [(Subject(article.id), traits_of(article))])
        connection.execute("UPDATE articles SET import = ? WHERE row = ?", (by_scope[scope], row))
    # An entry without an article was removed by the user, or is stored as another feed's.
    gone = connection.execute(
        "SELECT id FROM old_entries WHERE id NOT IN (SELECT id FROM articles)"
    ).fetchall()
    for number, [id_] in enumerate(gone, 1):
        only_id = traits_of(Article(id=id_, title="-"))._replace(title=0)
        sightings.record(connection, None, [(Subject(None, -number), only_id)])
    connection.execute(
        """INSERT OR IGNORE INTO entries SELECT feed, fingerprint, 0, ? FROM old_entries
        WHERE id NOT IN (SELECT id FROM articles)""",
        [time.time()],
    )
    connection.execute("DROP TABLE old_entries")
    connection.execute(
        """UPDATE imports SET (added, started) = (
            SELECT count(*), coalesce(min(added), started) FROM articles WHERE import = imports.number)"""
    )


def _remove_login(connection: Connection, login: str) -> None:
    for table, names in _WITH_ADDRESSES.items():
        for name in names:
            query = f"UPDATE OR IGNORE {table} SET {name} = replace({name}, ?1, '') WHERE instr({name}, ?1)"
            connection.execute(query, [login])
