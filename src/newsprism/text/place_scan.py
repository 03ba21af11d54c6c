"""Names in the gazetteer among a text's words. That is cheap, and reaches where the tagger has not read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, MatchKind

from newsprism.runtime.cache import once
from newsprism.text.gazetteer import (
    GOES_ON,
    MAX_WORDS,
    SEARCHED_AS_SUBSTRING,
    TOWN,
    Found,
    cyrillic_stem,
    entries,
    gazetteer,
    listed,
    look_up_place,
    spelling,
)
from newsprism.text.words import MAX_RARITY, Span, Word, Words

_UNSPACED_LANGUAGES = frozenset(["zh", "ja", "ko", "th", "lo", "km", "my"])
_JOINERS = frozenset([" ", "-", ". ", ".", "'", "’"])


def scan_places(text: Words, lang: str) -> list[Span[Found]]:
    """In reading order. The longest name wins."""
    words, gaps = text
    found: list[Span[Found]] = []
    uncased = lang not in _UNSPACED_LANGUAGES
    for start in [i for i, word in enumerate(words) if word.capitalised or (uncased and not word.cased)]:
        alone, goes_on = _first_word(words[start], lang)
        if (alone or goes_on) and not (found and start < found[-1].end):
            end = start + 1
            while goes_on and end < min(start + MAX_WORDS, len(words)) and gaps[end] in _JOINERS:
                end += 1
            for last in range(end - 1, start, -1):
                if longer := look_up_place(text.phrase(start, last + 1), lang):
                    found.append(Span(longer, start, last + 1))
                    break
            else:
                found += [Span(alone, start, start + 1)] if alone else []
    return found if uncased else sorted([*found, *_unspaced(text, lang)], key=lambda span: span.start)


@lru_cache(maxsize=2**17)
def _first_word(word: Word, lang: str) -> tuple[Found | None, bool]:
    """What it names alone, and whether a longer name begins with it."""
    if word.text[0].isdigit() or (word.rarity < 1 and not word.capitalised):
        return None, False
    start, end = entries(cyrillic_stem(spelling(word.text)) + GOES_ON)
    alone = look_up_place(word.text, lang) if len(word.text) > 1 else None
    if alone and (level := gazetteer().places["level"][gazetteer().owners[alone.start]]):
        # Most words that spell a small town are something else.
        rare = word.rarity >= MAX_RARITY and word.cased and not alone.inflected
        alone = alone if (word.proper or not word.cased) and (level < TOWN or rare) else None
    return alone, start < end


@once
def _unspaced_names() -> AhoCorasick:
    return AhoCorasick(listed("unspaced")["names"], matchkind=MatchKind.LeftmostLongest)


def _unspaced(text: Words, lang: str) -> Iterator[Span[Found]]:
    joined, ends = "".join(gap + word.text for word, gap in zip(*text, strict=True)), text.ends()
    for _, start, end in _unspaced_names().find_matches_as_indexes(joined):
        if SEARCHED_AS_SUBSTRING.match(joined, start) and (found := look_up_place(joined[start:end], lang)):
            yield Span(found, bisect_right(ends, start), bisect_left(ends, end) + 1)
