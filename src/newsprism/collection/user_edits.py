"""A user's moves and merges, which later grouping must leave standing."""

from functools import partial

import numpy as np

from newsprism.clustering.copies import find_originals
from newsprism.collection.contents import load_article, load_profiles
from newsprism.collection.database import column
from newsprism.collection.editing import Editor
from newsprism.collection.storage.members import members_at, texts_of
from newsprism.runtime.records import MappedSequence
from newsprism.weights import Weights


def move(editor: Editor, row: int, into: int | None) -> int:
    """Move an article and its copies to a story, or to a new one, and keep the two stories apart."""
    [article] = members_at(editor.connection, [row])
    others = "SELECT 1 FROM articles WHERE story = ?1 AND row != ?2 AND original IS NOT ?2 LIMIT 1"
    source, alone = article.story, not column(editor.connection, others, article.story, row)
    if into == source or (alone and into is None):
        return source
    editor.unfold([row])
    if alone and into:
        editor.merge(source, into)
    else:
        into = into or editor.new_story(article.fingerprint, article.id)
        editor.connection.execute(
            "INSERT OR IGNORE INTO apart VALUES (:a, :b), (:b, :a)", {"a": source, "b": into}
        )
        editor.shift([row], source, into)
    editor.connection.execute("UPDATE articles SET held = 1 WHERE row = ?1 OR original = ?1", [row])
    _fold_copies(editor, into)
    return into


def merge(editor: Editor, story: int, into: int) -> None:
    """The articles that the two have now stay together for good."""
    if story != into:
        editor.merge(story, into)
        editor.connection.execute("UPDATE articles SET held = 1 WHERE story = ?", [into])
        _fold_copies(editor, into)


def _fold_copies(editor: Editor, story: int) -> None:
    """A copy that was parted from its original is a copy again when the two meet."""
    texts = texts_of(editor.connection, story)
    rows, free = [text.row for text in texts], np.array([not text.held for text in texts])
    articles = MappedSequence(rows, partial(load_article, editor.connection))
    originals = find_originals(articles, load_profiles(editor.connection, rows), Weights(), settled=free)
    for row, original in zip(rows, originals, strict=True):
        if row != rows[original]:
            editor.fold(row, rows[original], story)
