"""Store an article in a story."""

from sqlite3 import Connection

from newsprism.article import Article
from newsprism.text.profile import Profile

_INSERT = f"""
    INSERT INTO articles (
        id, fingerprint, story, held, published, added, time, fresh, lang, outlet, url, headline, roundup
    ) VALUES ({", ".join("?" * 12)}, 0)"""


def insert_article(
    connection: Connection, article: Article, profile: Profile, story: int, added: float, held: bool
) -> int:
    """Its row."""
    moment = article.published.timestamp() if article.published else added
    dates = (article.published and article.published.isoformat(), added, moment, min(moment, added))
    shown = (profile.lang, article.source_or_host, article.url, article.title_or_opening)
    row = (
        connection.execute(_INSERT, (article.id, profile.fingerprint, story, held, *dates, *shown)).lastrowid
        or 0
    )
    connection.execute("INSERT INTO contents VALUES (?, ?)", (row, article.pack().decode()))
    return row
