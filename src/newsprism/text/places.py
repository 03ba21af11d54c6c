"""Find the countries, provinces and towns that a text mentions, under one id in every language."""

import json
from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, MatchKind
from babel import Locale

from newsprism.runtime.cache import once
from newsprism.text.gazetteer import (
    COUNTRY,
    MAX_WORDS,
    SEARCHED_AS_SUBSTRING,
    TOWN,
    alias_key,
    alias_word,
    gazetteer_folder,
)
from newsprism.text.sparse import SparseVector, look_up, term_key, weighted_bag
from newsprism.text.terms import prominence
from newsprism.text.words import MAX_RARITY, Span, Words

_INFLECTING = frozenset("bs cs el et fi hr hu hy ka lt lv mn pl ru sk sl sr uk".split())
_ATTACHED_PREFIXES = {"ar": "بولف", "he": "בלמוה"}
_UNSPACED_LANGUAGES = frozenset(["zh", "ja", "ko", "th", "lo", "km", "my"])
_MAIN_COUNTRY = 0.4
_JOINERS = frozenset([" ", "-", ". ", ".", "'", "’"])


Mention = Span[int]
"""Its value is the place's row in the gazetteer."""


class Geography(NamedTuple):
    """Where an article is set."""

    localities: SparseVector
    countries: SparseVector
    centre: np.ndarray
    """The weighted mean of its places as points on the unit sphere; zero where it names none."""


@once
def gazetteer() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    folder = gazetteer_folder()
    keys, owners, places = (
        np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("keys", "owners", "places")
    )
    return np.asarray(keys), np.asarray(owners), np.asarray(places)


@once
def _unspaced_names() -> tuple[AhoCorasick, list[int]]:
    names = json.loads((gazetteer_folder() / "unspaced.json").read_bytes())
    return AhoCorasick(list(names), matchkind=MatchKind.LeftmostLongest), list(names.values())


def place_name(place: int) -> str:
    return gazetteer()[2]["name"][place].decode(errors="ignore")


@once
def _country_codes() -> dict[int, str]:
    return {term_key(code.decode()): code.decode() for code in np.unique(gazetteer()[2]["country"])}


def main_countries(places: Geography) -> list[str]:
    """The ISO codes of the countries that an article is about, not of those that it mentions in passing."""
    keys, weights = places.countries
    return [_country_codes()[key] for key in keys[weights >= _MAIN_COUNTRY].tolist()]


def country_name(code: str) -> str:
    return Locale("en").territories.get(code, code)


def find_places(text: Words, lang: str) -> list[Mention]:
    """Mentions in reading order. The longest name wins, and of places with one name, the largest."""
    keys, owners, places = gazetteer()
    candidates = _candidates(text, lang)
    wanted = np.array([alias_key(spelling) for spelling, _, _ in candidates], np.uint64)
    slots, known = look_up(keys, wanted)
    mentions: list[Mention] = []
    for hit in np.flatnonzero(known):
        _, start, end = candidates[hit]
        place = int(owners[slots[hit]])
        taken = bool(mentions) and start < mentions[-1].end
        if not taken and _reads_as_a_place(text, start, end, places["kind"][place], lang):
            mentions.append(Span(place, start, end))
    # A town whose name is also a fairly common word needs another place in its country to vouch for it.
    countries = Counter(places["country"][place] for place in {mention.value for mention in mentions})
    mentions = [
        mention
        for mention in mentions
        if places["kind"][mention.value] != TOWN
        or countries[places["country"][mention.value]] > 1
        or max(word.rarity for word in text.words[mention.start : mention.end]) >= MAX_RARITY
    ]
    if lang in _UNSPACED_LANGUAGES:
        mentions = sorted(mentions + _find_unspaced(text), key=lambda mention: mention.start)
    return mentions


def _candidates(text: Words, lang: str) -> list[tuple[str, int, int]]:
    words, gaps = text
    prefixes = _ATTACHED_PREFIXES.get(lang, "")
    found = []
    for start, first in enumerate(words):
        if not first.capitalised and (
            first.cased or lang in _UNSPACED_LANGUAGES or first.rarity < 1.5 or first.text[0].isdigit()
        ):
            continue
        spelling = alias_word(first.text)
        spellings = [(spelling, start, start + 1)]
        for end in range(start + 1, min(start + MAX_WORDS, len(words))):
            if gaps[end] not in _JOINERS:
                break
            spelling += " " + alias_word(words[end].text)
            if words[end].capitalised or not words[end].cased:
                spellings.append((spelling, start, end + 1))
        for spelling, _, end in reversed(spellings):
            found.append((spelling, start, end))
            if first.text[0] in prefixes:
                found.append((spelling[1:], start, end))
            if lang in _INFLECTING and first.proper:
                stems = (spelling[: len(spelling) - cut] for cut in range(4) if len(spelling) - cut >= 4)
                found.extend((stem + "*", start, end) for stem in stems)
    return found


def _reads_as_a_place(text: Words, start: int, end: int, kind: int, lang: str) -> bool:
    words, gaps = text
    first = words[start]
    if kind != COUNTRY and end == start + 1 and first.cased and not first.proper:
        return False
    # Many small towns share a name with people, who tend to come with a second name.
    after_a_name = start > 0 and gaps[start] == " " and words[start - 1].proper and lang != "de"
    before_a_name = end < len(words) and gaps[end] == " " and words[end].proper
    return kind != TOWN or not (after_a_name or before_a_name)


def _find_unspaced(text: Words) -> list[Mention]:
    names, owners = _unspaced_names()
    parts = [gap + word.text for word, gap in zip(*text, strict=True)]
    ends = np.array(list(accumulate(map(len, parts))))
    joined = "".join(parts)
    return [
        Span(owners[name], int(ends.searchsorted(start, "right")), int(ends.searchsorted(end)) + 1)
        for name, start, end in names.find_matches_as_indexes(joined)
        if SEARCHED_AS_SUBSTRING.match(joined, start)
    ]


def geography(mentions: list[Mention], word_count: int) -> Geography:
    records = gazetteer()[2][[mention.value for mention in mentions]]
    weights = prominence(word_count)[[mention.start for mention in mentions]]
    # A small town's name is more often a false match than a city's or a country's.
    trust = weights * np.where(records["kind"] == TOWN, 0.4, 1)
    localities: dict[int, float] = defaultdict(float)
    countries: dict[int, float] = defaultdict(float)
    for mention, country, kind, weight, trusted in zip(
        mentions, records["country"].tolist(), records["kind"].tolist(), weights, trust, strict=True
    ):
        countries[term_key(country.decode())] += trusted
        if kind != COUNTRY:
            localities[mention.value] += weight
    centre = (trust[:, None] * records["position"]).sum(axis=0) / (trust.sum() or 1)
    damped = {place: weight**0.7 for place, weight in localities.items()}
    return Geography(weighted_bag(damped), weighted_bag(countries), centre.astype(np.float32))
