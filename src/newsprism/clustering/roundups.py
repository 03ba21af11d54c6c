"""Find round-ups: articles made of several unrelated stories, which must not join them or join one of them.

Shared terms name the suspects. A suspect is a round-up if one passage of it reports the same event as one
article, and another passage the same event as an unrelated article.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from newsprism.article import Article
from newsprism.clustering.same_event import same_event
from newsprism.clustering.table import ProfileTable
from newsprism.profile import Profile, profile_job
from newsprism.shelf import picked
from newsprism.text.bags import cosine
from newsprism.text.sentences import sentence_spans
from newsprism.text.terms import gram_bag
from newsprism.text.words import lexicon
from newsprism.weights import Weights

_MIN_OVERLAP = 0.18
_MIN_PASSAGE_OVERLAP = 0.24
# Translations share fewer spellings.
_ACROSS_LANGUAGES = 1.5
_MIN_NAME_OVERLAP = 0.17
_MIN_BALANCE = 0.35
_MAX_OVERLAP_BETWEEN_PARTS = 0.25
# By wording alone, a round-up seldom scores less than this with a story that it has.
_PARTLY_THE_SAME = -3.25
_UNRELATED = -2.0
_SAME_EVENT = 0.5
_SENTENCES_READ = 80
_BLOCK = 512


def find_roundups(
    articles: Sequence[Article],
    profiles: Sequence[Profile],
    table: ProfileTable,
    candidates: tuple[np.ndarray, np.ndarray],
    weights: Weights,
    settled: int = 0,
) -> np.ndarray:
    """Whether each row is a round-up. The first `settled` are known not to be."""
    confirmable, passages = [], []
    for whole, *parts in _suspects(table, *candidates, weights, settled).tolist():
        if found := _passages(articles[whole], profiles[whole].lang, picked(profiles, parts), weights):
            confirmable.append((whole, *parts))
            passages += found
    roundups = np.zeros(table.size, bool)
    with closing(profile_job(weights).run(passages)) as packed:
        for start in range(0, len(confirmable), _BLOCK):
            wholes, reports = np.split(np.array(confirmable[start : start + _BLOCK]), [1], axis=1)
            compared = [
                *picked(profiles, reports.ravel()),
                *map(Profile.unpack, islice(packed, reports.size)),
            ]
            score = partial(same_event(weights), ProfileTable(compared, table.counts))
            report = np.arange(reports.size)
            own = score(report + reports.size, report).reshape(-1, 2).min(axis=1)
            crossed = score(report + reports.size, report ^ 1).reshape(-1, 2).max(axis=1)
            roundups[wholes[(own >= _SAME_EVENT) & (crossed <= _UNRELATED)]] = True
    return roundups


def _suspects(
    table: ProfileTable, a: np.ndarray, b: np.ndarray, weights: Weights, settled: int
) -> np.ndarray:
    """Rows of an article and two that each share much with it, and nothing with each other."""
    score = partial(same_event(weights), table)
    named = table.cosines("names", a, b) >= _MIN_NAME_OVERLAP
    a, b = a[named], b[named]
    overlap = table.cosines("grams", a, b) * np.where(table.langs[a] == table.langs[b], 1, _ACROSS_LANGUAGES)
    close = np.flatnonzero(overlap >= _MIN_OVERLAP)
    close = close[score(a[close], b[close], leads=False) >= _PARTLY_THE_SAME]
    whole, part = np.concatenate([a[close], b[close]]), np.concatenate([b[close], a[close]])
    overlap = np.tile(overlap[close], 2)
    order = np.lexsort((part, -overlap, whole))
    whole, part, overlap = whole[order], part[order], overlap[order]

    # The closest neighbour may be another round-up, so the next two take a turn in its place.
    found = []
    for rank in range(3):
        lead = whole.searchsorted(whole) + rank
        rows = np.flatnonzero((np.arange(len(whole)) > lead) & (whole >= settled))
        rows = rows[overlap[rows] >= _MIN_BALANCE * overlap[lead[rows]]]
        between = table.cosines("grams", part[rows], part[lead[rows]])
        rows = rows[between <= _MAX_OVERLAP_BETWEEN_PARTS * overlap[rows]]
        rows = rows[score(part[rows], part[lead[rows]]) <= _UNRELATED]
        found.append(np.stack([whole[rows], part[lead[rows]], part[rows]], axis=1))
    suspects = np.concatenate(found)
    return suspects[np.unique(suspects[:, 0], return_index=True)[1]]


def _passages(article: Article, lang: str, parts: Sequence[Profile], weights: Weights) -> list[Article]:
    """For each of two parts, the sentences of the article that are far closer to it than to the other."""
    sentences = [
        article.text[start:end] for start, end in sentence_spans(article.text, lang)[:_SENTENCES_READ]
    ]
    words = [lexicon(lang, weights).split(sentence).words for sentence in sentences]
    bags = list(map(gram_bag, words))
    closeness = np.array([[cosine(bag, part.grams) for bag in bags] for part in parts])
    passages = []
    for part, (own, other) in zip(parts, (closeness, closeness[::-1]), strict=True):
        clear = own * (own > 2.5 * other)
        chosen = np.flatnonzero(clear > 0.4 * clear.max(initial=0))[:4]
        overlap = cosine(gram_bag([word for i in chosen for word in words[i]]), part.grams)
        if overlap * (1 if part.lang == lang else _ACROSS_LANGUAGES) < _MIN_PASSAGE_OVERLAP:
            return []
        passages.append(replace(article, title="", text=" ".join(sentences[i] for i in chosen), lang=lang))
    return passages
