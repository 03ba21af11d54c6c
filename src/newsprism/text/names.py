"""Keys under which the spellings of a name meet, across endings and scripts."""

import re
from functools import lru_cache
from itertools import groupby

import numpy as np
import regex

from newsprism.text.sparse import SparseVector, count_bag, term_key
from newsprism.text.terms import prominence
from newsprism.text.words import MAX_RARITY, Words, fold

_OPENS_SENTENCE = re.compile(r"[.!?:;\n\"“„«(|–—]")
_SOUNDS = [("ph", "f"), ("x", "ks"), ("dzh", "j"), ("tch", "ch"), ("sch", "sh"), ("ce", "se"), ("ci", "si")]
_CONSONANTS = str.maketrans("cqgpzvw", "kkjbsff", "aeiouyh")
_WITH_VOWELS = str.maketrans("cqgpzvwouey", "kkjbsffaaii", "h")
_ENDING = re.compile(r"(?<=...)(?:(?<=[sc]k)[eio]+[ghj]o|[aeiouy]m|(?<=[iy])j|[aeiouys])+$")
_ENDINGS_OF_A_LANGUAGE = {
    **dict.fromkeys(("pl", "uk"), re.compile(r"(?<=...)[oe][vw]i$")),
    **dict.fromkeys(("cs", "sk"), re.compile(r"(?<=...)ov(?:[aei]|ou|ej)$")),
}
# A word, without what an apostrophe joins to its end.
_WORD = regex.compile(r"([\p{L}\p{M}\p{N}]+)(?:['’]\p{Ll}{1,6}\b(?<=\p{Latin}))?")
_HAN = regex.compile(r"\p{Han}{3}")
_LITTLE_WORDS = frozenset(
    "the of de la le el al der die das inc ltd corp co plc gmbh ag fc ooo pao jr sr".split()
)


def name_positions(text: Words) -> list[int]:
    """Which words look like part of a name. Where a script has no capitals, its rarest words stand in."""
    words, gaps = text
    positions: list[int] = []
    line_start = 0
    for line_end in [*(i for i, gap in enumerate(gaps) if "\n" in gap), len(words)]:
        line = words[line_start:line_end]
        title_case = sum(word.capitalised for word in line) > 0.6 * len(line)
        for i, word in enumerate(line, line_start):
            if word.proper:
                positions.append(i)
            elif word.capitalised:
                if not title_case and i and word.rarity > 1 and not _OPENS_SENTENCE.search(gaps[i]):
                    positions.append(i)
            elif not word.cased and word.rarity >= MAX_RARITY - 1.5 and not word.text[0].isdigit():
                positions.append(i)
        line_start = line_end
    return positions


def _sounds(folded: str, classes: dict[int, int | None]) -> str:
    for spelling, sound in _SOUNDS:
        folded = folded.replace(spelling, sound)
    return "".join(letter for letter, _ in groupby(folded.translate(classes)))


def consonants(folded: str) -> str:
    """In classes, so that Zelensky meets Selenskyj and Зеленский."""
    return _sounds(folded, _CONSONANTS)


@lru_cache(maxsize=2**16)
def word_key(folded: str) -> int:
    """Looser than a name's key: for weighing how much two texts share, and not for showing."""
    skeleton = consonants(folded)
    return term_key(skeleton[:5] if len(skeleton) >= 4 else folded[:5])


def name_bag(text: Words, positions: list[int]) -> SparseVector:
    names = [text.words[i] for i in positions]
    keys = np.array([word_key(word.folded) for word in names], np.uint32)
    return count_bag(keys, prominence(len(text.words))[positions], np.array([word.rarity for word in names]))


def name_words(name: str) -> list[str]:
    words = _WORD.findall(name)
    return [word for word in words if fold(word) not in _LITTLE_WORDS] or words


@lru_cache(maxsize=2**16)
def sound_of(word: str, lang: str) -> str:
    """Its consonants, and its vowels too where those are too few to tell names apart."""
    folded = fold(word)
    if (word.isupper() and len(word) <= 4) or len(folded) <= 3 or not folded.isalpha():
        return folded
    if "\u0590" <= word[0] <= "\u06ff":
        folded = re.sub("(?<=.)w", "u", folded.removeprefix("l") if word.startswith("ال") else folded)
    if own := _ENDINGS_OF_A_LANGUAGE.get(lang):
        folded = own.sub("", folded)
    stem = _ENDING.sub("", re.sub("(?<=[^aeiou])j(?=[aeiou])", "i", folded))
    return (
        skeleton
        if len(skeleton := consonants(stem)) >= 4
        else re.sub("[ai]+(?=[ai])", "", _sounds(stem, _WITH_VOWELS))
    )


@lru_cache(maxsize=2**16)
def name_key(type_: str, name: str, lang: str) -> str:
    """A person's is of the surname, which is all that many mentions have."""
    words = name_words(name)
    if type_ == "person" and words:
        # Chinese names are known abroad by their last part too.
        last = words[-1][1:] if _HAN.fullmatch(words[-1]) else words[-1]
        words = [last] if len(fold(last)) > 3 or len(words) <= 2 else words
    return f"{type_}:{'-'.join(sound_of(word, lang) for word in words)}"
