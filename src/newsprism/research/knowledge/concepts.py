"""Match the 1- to 3-grams of a text with the names of a graph's entities.

Names and texts lose case, accents, punctuation, English stop words and plural endings. As in the paper,
there is no disambiguation and no longest match, and a name that two entities share is dropped.
"""

import json
import re
import unicodedata
from array import array
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from xopen import xopen
from xxhash import xxh3_64_intdigest

from newsprism.errors import InputError
from newsprism.formats.sources import format_of
from newsprism.research.knowledge.store import ALIASES, map_arrays, write_arrays
from newsprism.text.sparse import look_up
from newsprism.text.words import fold, tokens

ENGLISH = "en"
MAX_WORDS = 3

_MULTIPLIER = 0x9E3779B97F4A7C15
_ENGLISH_WORD = re.compile(r"[^\W_]+")
# Two letters, as in French "on" and "or", are likelier a small word than an abbreviation.
_MIN_LETTERS = 3


class Concepts(NamedTuple):
    entities: np.ndarray
    """The keys of the distinct entities."""
    words: list[str]
    spans: np.ndarray

    def joined(self, other: Concepts) -> Concepts:
        entities, first = np.unique(np.concatenate([self.entities, other.entities]), return_index=True)
        spans = np.concatenate([self.spans, other.spans + len(self.words)])
        return Concepts(entities, self.words + other.words, spans[first])

    def names(self) -> list[str]:
        """Each entity as the text first spells it."""
        return [" ".join(self.words[start:end]).lower() for start, end in self.spans.tolist()]


@lru_cache(maxsize=2**18)
def _word_key(word: str, lang: str) -> int:
    """Zero for a word that is left out."""
    if lang == ENGLISH:
        plain = fold(word)
        if len(plain) < 2 or plain in ENGLISH_STOP_WORDS:
            return 0
        if len(plain) > 3:
            plain = plain[:-3] + "y" if plain.endswith("ies") else re.sub(r"(?<![sui])s$", "", plain)
    else:
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.lower()))
        if plain.isascii() and len(plain) < _MIN_LETTERS:
            return 0
    return xxh3_64_intdigest(f"{lang} {plain}".encode())


def _keyed_words(text: str, lang: str) -> tuple[list[str], list[int]]:
    words = _ENGLISH_WORD.findall(text) if lang == ENGLISH else [word for _, word in tokens(text)]
    keys = [_word_key(word, lang) for word in words]
    return [word for word, key in zip(words, keys, strict=True) if key], [key for key in keys if key]


def _aliases(path: Path) -> Iterator[tuple[str, str, str]]:
    """Entity, language and name, from Wikidata5m's table or from JSON Lines with names by language."""
    by_language = format_of(path) == "jsonl"
    with xopen(path, "rt", encoding="utf-8-sig", threads=0) as lines:
        for line in filter(str.strip, lines):
            if by_language:
                row = json.loads(line)
                names = [*(row.get("labels") or {}).items()]
                names += [
                    (lang, name) for lang, listed in (row.get("aliases") or {}).items() for name in listed
                ]
                yield from ((row["id"], lang, name) for lang, name in names)
            else:
                entity, *cells = line.rstrip("\r\n").split("\t")
                yield from ((entity, ENGLISH, name) for name in cells)


def import_aliases(path: Path, out: Path) -> int:
    """Save the names in `out`, and return how many can be matched."""
    names, owners = array("Q"), array("Q")
    try:
        for entity, lang, name in _aliases(path):
            if 0 < len(keys := _keyed_words(name, lang)[1]) <= MAX_WORDS:
                key = 0
                for word in keys:
                    key = (key * _MULTIPLIER + word) % 2**64
                names.append(key)
                owners.append(xxh3_64_intdigest(entity.encode()))
    except (OSError, EOFError, ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"{path} cannot be read as a table of aliases: {error}") from error
    if not names:
        raise InputError(
            f"{path} has no aliases. Each line should be an id and its names, with tabs between them."
        )
    order = np.argsort(names)
    sorted_names, sorted_owners = np.asarray(names)[order], np.asarray(owners)[order]
    starts = np.flatnonzero(np.r_[True, sorted_names[1:] != sorted_names[:-1]])
    unambiguous = starts[
        np.minimum.reduceat(sorted_owners, starts) == np.maximum.reduceat(sorted_owners, starts)
    ]
    write_arrays(
        out / f"{ALIASES}.safetensors",
        {"names": sorted_names[unambiguous], "entities": sorted_owners[unambiguous]},
    )
    return len(unambiguous)


class ConceptMatcher:
    def __init__(self, folder: Path) -> None:
        arrays = map_arrays(folder, ALIASES)
        self.names, self.entities = arrays["names"], arrays["entities"]

    def match(self, text: str, lang: str = ENGLISH) -> Concepts:
        words, listed = _keyed_words(text, lang)
        grams = [np.array(listed, np.uint64)]
        for extra in range(1, MAX_WORDS):
            grams.append(grams[-1][:-1] * np.uint64(_MULTIPLIER) + grams[0][extra:])
        starts = np.concatenate([np.arange(len(keys)) for keys in grams])
        ends = starts + np.repeat(np.arange(1, MAX_WORDS + 1), [len(keys) for keys in grams])
        # Sorted keys walk the large table in order, which the processor's cache rewards.
        distinct, first = np.unique(np.concatenate(grams), return_index=True)
        slots, found = look_up(self.names, distinct)
        entities, chosen = np.unique(self.entities[slots[found]], return_index=True)
        at = first[found][chosen]
        return Concepts(entities, words, np.stack([starts[at], ends[at]], axis=1))
