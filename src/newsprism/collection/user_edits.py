"""A user's moves and merges, which later grouping must leave standing."""

from functools import partial

import numpy as np

from newsprism.clustering.copies import find_originals
from newsprism.collection.storage.contents import load_article, load_profiles
from newsprism.collection.storage.editor import Editor
from newsprism.collection.storage.members import members_at, texts_of
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence


def move(editor: Editor, row: int, into: int | None, model: Model) -> int:
    """Move an article and its copies to a story, or to a new one, and keep the two stories apart."""
    [article] = members_at(editor.connection, [row])
    source, alone = article.story, not editor.has_others(article.story, row)
    if into == source or (alone and into is None):
        return source
    editor.unfold([row])
    if alone and into:
        editor.merge(source, into)
    else:
        into = into or editor.new_story(article.fingerprint, article.id)
        editor.keep_apart(source, into)
        editor.shift([row], source, into)
    editor.hold(row=row)
    _fold_copies(editor, into, model)
    return into


def merge(editor: Editor, story: int, into: int, model: Model) -> None:
    """The articles that the two have now stay together for good."""
    if story != into:
        editor.merge(story, into)
        editor.hold(story=into)
        _fold_copies(editor, into, model)


def _fold_copies(editor: Editor, story: int, model: Model) -> None:
    """A copy that was parted from its original is a copy again when the two meet."""
    texts = texts_of(editor.connection, story)
    rows, free = [text.row for text in texts], np.array([not text.held for text in texts])
    articles = MappedSequence(rows, partial(load_article, editor.connection))
    originals = find_originals(articles, load_profiles(editor.connection, rows), model, settled=free)
    for row, original in zip(rows, originals, strict=True):
        if row != rows[original]:
            editor.fold(row, rows[original], story)
