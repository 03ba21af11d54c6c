"""Exact search: the index of words, and queries with phrases, AND, OR and NOT."""

import re
import unicodedata
from sqlite3 import Connection
from typing import Literal, get_args

import regex

from newsprism.article import Article
from newsprism.collection.storage.database import column
from newsprism.collection.storage.filters import Filter
from newsprism.errors import InputError
from newsprism.text.words import UNSPACED

Mode = Literal["auto", "meaning", "exact"]

_OPERATORS = ("AND", "OR", "NOT")
# Each such character is indexed as a word, so that a phrase finds any run of them.
_UNSPACED = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
_TOKEN = re.compile(r'"[^"]*"\*?|[()]|[^\s()"]+')
_QUOTES = str.maketrans("“”„«»「」", '"""""""')
_MAX_TOKENS = 200


def index_words(connection: Connection, row: int, article: Article, remove: bool = False) -> None:
    """The index holds no text, so removing an article takes the words that it was added with."""
    connection.execute(
        "INSERT INTO words (words, rowid, title, text) VALUES (?, ?, ?, ?)",
        ("delete" if remove else None, row, _indexed(article.title), _indexed(article.text)),
    )


def _indexed(text: str) -> str:
    """Changing this needs a migration that fills the index anew."""
    if text.isascii():
        return text
    return _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text)).replace("İ", "i")


def is_exact(query: str, mode: Mode) -> bool:
    """In auto mode, a query is exact if it has an operator or is all quotation."""
    if mode not in get_args(Mode):
        raise InputError(f"mode is auto, meaning or exact, not {mode!r}")
    if mode != "auto":
        return mode == "exact"
    tokens = _TOKEN.findall(query.translate(_QUOTES))
    has_operator = any(token in _OPERATORS for token in tokens)
    return has_operator or (bool(tokens) and all(token.startswith('"') for token in tokens))


def all_words(query: str) -> str:
    return " ".join(map(_phrase, query.split()[:_MAX_TOKENS])) or '""'


def match_expression(query: str) -> str:
    """The query in SQLite's syntax. Every term is quoted, so nothing else of that syntax can be reached."""
    query = query.translate(_QUOTES)
    tokens = _TOKEN.findall(query)
    if len(tokens) > _MAX_TOKENS or query.count("(") > 20:
        raise InputError(f"The limit for a query is {_MAX_TOKENS} terms and 20 pairs of brackets.")
    parts: list[str] = []
    depth, wants_term = 0, True
    for token in tokens:
        if token == "NOT" and parts[-1:] == ["AND"]:
            parts[-1] = token
        elif token in (*_OPERATORS, ")"):
            depth -= token == ")"
            if wants_term or depth < 0:
                raise InputError(f"In the query, {token} needs a term before it, as in: cholera NOT vaccine")
            parts.append(token)
            wants_term = token != ")"
        elif token == "(" or any(map(str.isalnum, token)):
            parts += ["AND"] * (not wants_term) + [token if token == "(" else _phrase(token)]
            depth, wants_term = depth + (token == "("), token == "("
    if wants_term or depth or query.count('"') % 2:
        raise InputError("The query is unfinished: it lacks a word, a closing bracket or a quotation mark.")
    return " ".join(parts)


def _phrase(term: str) -> str:
    return '"' + _indexed(re.sub(r'["*\0]', " ", term)) + '"' + "*" * term.endswith("*")


def latest_matches(
    connection: Connection, expression: str, where: Filter, count: int, ranked: bool
) -> dict[int, float]:
    """If `ranked`, the score is BM25, with the title counting three times."""
    condition, values = where.condition()
    query = f"""
        SELECT words.rowid, {"-bm25(words, 3, 1)" if ranked else 0}
        FROM words CROSS JOIN articles ON row = words.rowid
        WHERE words MATCH ? AND {condition} ORDER BY words.rowid DESC LIMIT ?"""
    return dict(connection.execute(query, [expression, *values, count]).fetchall())


def matches_after(connection: Connection, query: str, row: int) -> list[int]:
    statement = "SELECT rowid FROM words WHERE words MATCH ? AND rowid > ?"
    return column(connection, statement, match_expression(query), row)
