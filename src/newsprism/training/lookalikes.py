"""Hard pairs made from real articles. A few hours' news has too few templates and paywalls."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.model import Model
from newsprism.text.doc import Doc
from newsprism.text.names import name_positions
from newsprism.text.profile import Profile
from newsprism.text.sentences import sentence_spans
from newsprism.text.words import Word, Words

_LENGTHS = (0, 35, 60, 100, 200, 400)
_PARTLY_REWRITTEN = 0.4
_TELLING = 2.5
_MIN_LINE, _MIN_REPEATS = 40, 3


class MadePair(NamedTuple):
    a: Article
    b: Article
    same: bool
    origin: int
    """The row that it was made from."""


def rewritten_pairs(
    articles: Sequence[Article], profiles: Sequence[Profile], count: int, model: Model
) -> Iterator[MadePair]:
    """An article, and its wording about something else or, for one in four, with only a detail changed."""
    draw, langs = np.random.default_rng(0), np.array([profile.lang for profile in profiles])
    for row in draw.permutation(len(articles))[:count].tolist():
        article, donor = articles[row], articles[int(draw.choice(np.flatnonzero(langs == langs[row])))]
        (text, title), (other, other_title) = (_read(one, langs[row], model) for one in (article, donor))
        length = title + draw.choice(_LENGTHS)
        text = Words(text.words[:length], text.gaps[:length])
        names = {text.words[i].key for i in name_positions(text)}
        subjects, new_subjects = _subjects(text, title), _subjects(other, other_title)
        new_names = [other.words[i] for i in name_positions(other)]
        if not (subjects and new_subjects and new_names) or article is donor:
            continue
        details = sorted(names - {word.key for word in text.words[:title]})
        if same := bool(details) and draw.random() < 0.25:
            swaps, numbers = {int(draw.choice(details)): new_names[0]}, 0.3
        else:
            # Half keep their weightiest word, as when one town has a fire and a flood.
            first = int(len(subjects) > 1 and draw.random() < 0.5)
            swapped = [word.key for word in subjects[first : first + draw.integers(1, 4)]]
            swaps, numbers = dict(zip(swapped, new_subjects, strict=False)), draw.choice((0, 0.7, 1))
            if draw.random() < 0.4:
                swaps |= dict(zip(details, new_names, strict=False))
            if any(key == word.key for key, word in swaps.items()):
                continue
        original, twin = _written(article, text, {}, 0, draw), _written(article, text, swaps, numbers, draw)
        if draw.random() < _PARTLY_REWRITTEN:
            # Most templates are only a frame: some of the sentences are the report's own.
            twin = _partly_rewritten(twin, donor, langs[row], draw)
        yield MadePair(original, twin, same, row)


def _partly_rewritten(article: Article, donor: Article, lang: str, draw: np.random.Generator) -> Article:
    """The article with the donor's sentences in place of about half of those after its first."""
    own, given = (
        [one.text[i:j] for i, j in sentence_spans(one.text[:4000], lang)] for one in (article, donor)
    )
    for place, sentence in enumerate(given[1 : len(own)], 1):
        own[place] = sentence if draw.random() < 0.5 else own[place]
    return replace(article, text=" ".join(own))


def _read(article: Article, lang: str, model: Model) -> tuple[Words, int]:
    """Its words, and how many of them are the headline's."""
    text = Doc(article, model, lang).words
    return text, next((i for i, gap in enumerate(text.gaps) if "\n" in gap), len(text.words))


def _subjects(text: Words, title: int) -> list[Word]:
    """The headline's telling words, the weightiest first. With a body, only those that it takes up."""
    counts = Counter(word.key for word in text.words)
    least = 2 if len(text.words) > title else 1
    words = {w.key: w for w in text.words[:title] if w.rarity >= _TELLING and counts[w.key] >= least}
    telling = (word for word in words.values() if not word.text[0].isdigit())
    return sorted(telling, key=lambda word: -word.rarity * (np.log1p(counts[word.key]) + word.proper))


def _written(
    article: Article, text: Words, swaps: Mapping[int, Word], numbers: float, draw: np.random.Generator
) -> Article:
    """The text with some words swapped, and that share of its numbers changed."""
    changed = {
        word.key: "".join(map(str, draw.integers(1, 10, len(word.text))))
        for word in text.words
        if word.text.isdecimal() and draw.random() < numbers
    } | {key: word.text for key, word in swaps.items()}
    written = "".join(gap + changed.get(word.key, word.text) for word, gap in zip(*text, strict=True))
    title, _, body = written.partition("\n")
    return replace(article, title=title, text=body)


def boilerplate_pairs(
    articles: Sequence[Article],
    profiles: Sequence[Profile],
    outlets: np.ndarray,
    pairs: Sequence[tuple[int, int, bool]],
) -> Iterator[MadePair]:
    """The pairs in one language, cut to a headline or a teaser above a text that a real outlet repeats."""
    draw, repeated = np.random.default_rng(0), _repeated_texts(articles, profiles, outlets)
    for a, b, same in pairs:
        if profiles[a].lang == profiles[b].lang and (texts := repeated.get(profiles[a].lang)):
            shared = "\n".join(draw.choice(texts, draw.integers(1, 4)))
            teaser = draw.choice((0, 0, 15, 40))
            cut = [
                replace(one, text=" ".join(one.text.split()[:teaser]) + "\n" + shared)
                for one in (articles[a], articles[b])
            ]
            yield MadePair(cut[0], cut[1], same, a)


def _repeated_texts(
    articles: Sequence[Article], profiles: Sequence[Profile], outlets: np.ndarray
) -> dict[str, list[str]]:
    """By language, what each outlet has under several headlines."""
    titles = defaultdict(set)
    for article, profile, outlet in zip(articles, profiles, outlets.tolist(), strict=True):
        for line in article.text.splitlines():
            if len(line) >= _MIN_LINE:
                titles[profile.lang, outlet, line].add(article.title)
    lines, texts = defaultdict(list), defaultdict(list)
    for (lang, outlet, line), above in titles.items():
        if len(above) >= _MIN_REPEATS:
            lines[lang, outlet].append(line)
    for (lang, _), own in lines.items():
        texts[lang].append("\n".join(own)[:1500])
    return texts
