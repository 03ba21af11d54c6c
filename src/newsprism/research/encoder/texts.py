"""Texts to train the encoder on, and stand-ins for the forty languages that have none."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
import torch
from babel import Locale, localedata

from newsprism.article import Article
from newsprism.encoder.pieces import PIECE_COUNT, base_vectors, split_pieces, tokenizer
from newsprism.encoder.truncation import MAX_PIECES, pieces_read
from newsprism.text.doc import readable_text
from newsprism.text.language import SUPPORTED, language_of
from newsprism.training.data import RatedPair

_CHARACTERS_READ = 1500
_OPENING = 28
_GLOSSED_PIECES = 24_000
_PIECES_PER_GLOSSARY = 12_000
_MIN_SCRIPT_PIECES = 1200
_MIN_GLOSS_COSINE = 0.28


class Text(NamedTuple):
    lang: str
    title: np.ndarray
    body: np.ndarray

    @classmethod
    def of(cls, article: Article) -> "Text":
        readable = readable_text(replace(article, text=article.text[:_CHARACTERS_READ] or article.title))
        title, _, body = readable.partition("\n") if article.title.strip() else ("", "", readable)
        return cls(language_of(readable, article.lang), pieces_read(split_pieces(title)), split_pieces(body))


def language_shares(texts: Sequence[Text]) -> np.ndarray:
    """How often to draw each text, so that a language counts as the square root of its size."""
    sizes = Counter(text.lang for text in texts)
    shares = np.array([sizes[text.lang] ** -0.5 * (sizes[text.lang] >= 50) for text in texts])
    return shares / shares.sum()


class Glosser:
    """Rewrites a text piece by piece in another script or language, by nearness in the embedding table."""

    def __init__(self, texts: Sequence[Text]) -> None:
        counts = np.bincount(np.concatenate([part for text in texts for part in text[1:]]))
        sources = np.argsort(-counts, kind="stable")[:_GLOSSED_PIECES]
        vectors = torch.from_numpy(base_vectors(sources)).bfloat16()
        self.glossaries = []
        for targets in _vocabularies():
            table = torch.from_numpy(base_vectors(targets)).bfloat16()
            best = [(block @ table.T).float().max(dim=1) for block in vectors.split(512)]
            cosines, nearest = (torch.cat(parts).numpy() for parts in zip(*best, strict=True))
            glossary = np.arange(PIECE_COUNT, dtype=np.int32)
            glossary[sources] = np.where(cosines >= _MIN_GLOSS_COSINE, targets[nearest], sources)
            self.glossaries.append(glossary)

    def __call__(self, pieces: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
        """The text glossed, `share` of the time."""
        if random.random() >= share:
            return pieces
        return self.glossaries[random.integers(len(self.glossaries))][pieces]


def _vocabularies() -> list[np.ndarray]:
    """The pieces of each script. A large script is dealt into several, which stand in for its languages."""
    scripts = defaultdict(list)
    for piece, text in enumerate(tokenizer().id_to_piece(list(range(PIECE_COUNT)))):
        if text[-1].isalpha():
            scripts[unicodedata.name(text[-1], "?").split()[0]].append(piece)
    unknown = ("BENGALI", "TAMIL", "TELUGU", "KANNADA", "MALAYALAM", "SINHALA", "ETHIOPIC", "ORIYA", "LAO")
    return [
        np.array(pieces[start::parts])
        for script, pieces in scripts.items()
        if len(pieces) >= _MIN_SCRIPT_PIECES and script not in (*unknown, "KHMER", "GURMUKHI")
        for parts in [max(1, round(len(pieces) / _PIECES_PER_GLOSSARY))]
        for start in range(parts)
    ]


class Phrasebook:
    """Lists of countries, currencies, units and months, as the Unicode CLDR has them in each language."""

    def __init__(self) -> None:
        self.names = {lang: _cldr_names(lang) for lang in sorted(SUPPORTED) if localedata.exists(lang)}
        self.keys = {lang: sorted(names.keys() & self.names["en"]) for lang, names in self.names.items()}

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The same few names in a random language and in English."""
        lang = list(self.names)[random.integers(len(self.names))]
        keys = [self.keys[lang][i] for i in random.integers(len(self.keys[lang]), size=count)]
        foreign, english = (" ".join(self.names[code][key] for key in keys) for code in (lang, "en"))
        return split_pieces(foreign)[:MAX_PIECES], split_pieces(english)[:MAX_PIECES]


def _cldr_names(lang: str) -> dict[str, str]:
    locale = Locale(lang)
    kinds = {
        "territory": locale.territories,
        "month": locale.months["format"]["wide"],
        "day": locale.days["format"]["wide"],
        "unit": {key: names.get("long", "") for key, names in locale.unit_display_names.items()},
        "currency": {key: locale.currencies.get(key, "") for key in list(Locale("en").currencies)[::3]},
    }
    return {f"{kind} {key}": name for kind, names in kinds.items() for key, name in names.items() if name}


def with_openings_as_titles(texts: Sequence[Text]) -> list[Text]:
    return [
        text if len(text.title) else Text(text.lang, text.body[:_OPENING], text.body[_OPENING:])
        for text in texts
    ]


def across_translations(pairs: Sequence[RatedPair]) -> list[Text]:
    """Titles with the body of the same article in another language. Ratings are not looked at."""
    versions = defaultdict(list)
    for article in {article.fingerprint: article for pair in pairs for article in pair.input}.values():
        versions[article.id].append(
            Text.of(article) if article.text else Text.of(article)._replace(body=np.empty(0, int))
        )
    return [
        Text(f"{one.lang}-{other.lang}" if "en" in (one.lang, other.lang) else "other", one.title, other.body)
        for texts in versions.values()
        for one, other in permutations(with_openings_as_titles(texts), 2)
        if one.lang != other.lang
    ]
