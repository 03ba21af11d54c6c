"""Keep a story's counts, dates, headline and names in step with its articles."""

import json
import math
from sqlite3 import Connection

from newsprism.clustering.story import Member, describe
from newsprism.collection.storage.contents import load_article, load_profile
from newsprism.collection.storage.database import column, listed

_ARTICLES_DESCRIBED = 12
# A story must have e times the texts to rank with one that is this much newer.
_COOLING_SECONDS = 2 * 86400


def sum_up(connection: Connection, story: int, anew: bool = False) -> None:
    """`anew` is for when its articles are the same, and their profiles are not."""
    articles, texts, outlets, fresh = connection.execute(
        "SELECT count(*), sum(original IS NULL), count(DISTINCT outlet), max(fresh) "
        "FROM articles WHERE story = ?",
        [story],
    ).fetchone()
    dated = "SELECT published FROM articles WHERE story = ?1 AND published IS NOT NULL ORDER BY time"
    languages = column(
        connection,
        "SELECT lang FROM articles WHERE story = ? GROUP BY lang ORDER BY count(*) DESC",
        story,
    )
    heat = math.log(texts) + fresh / _COOLING_SECONDS
    connection.execute(
        f"""UPDATE stories SET articles = ?2, texts = ?3, outlets = ?4, heat = ?5, languages = ?6,
            start = ({dated} LIMIT 1), "end" = ({dated} DESC LIMIT 1) WHERE number = ?1""",
        (story, articles, texts, outlets, heat, json.dumps(languages)),
    )
    query = """SELECT row FROM articles WHERE story = ? AND original IS NULL
        ORDER BY lang = ? DESC, published IS NULL, time DESC, row LIMIT ?"""
    sample = column(connection, query, story, languages[0], _ARTICLES_DESCRIBED)
    if anew or [listed(sample)] != column(connection, "SELECT sample FROM stories WHERE number = ?", story):
        loaded = ((load_article(connection, row), load_profile(connection, row)) for row in sample)
        seen = describe(
            [(Member(article, profile.lang, None, False), profile) for article, profile in loaded]
        )
        connection.execute(
            "UPDATE stories SET headline = ?, headline_lang = ?, names = ?, sample = ? WHERE number = ?",
            (seen.headline, seen.headline_lang, json.dumps(seen.names), listed(sample), story),
        )
