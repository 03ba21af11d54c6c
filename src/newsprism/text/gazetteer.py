"""The table of place names, which `benchmarks/places.py` builds, and how a name is looked up in it."""

import json
import re
import shutil
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from anyascii import anyascii
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from newsprism.runtime.cache import cached_folder, once
from newsprism.text.words import UNSPACED
from newsprism.weights import PACKAGED

TABLE = PACKAGED / "places.zip"
COUNTRY, REGION, CITY, TOWN = range(4)
LEVELS = ("country", "region", "locality", "locality")
MAX_WORDS = 5
# The flags of an alias. The lowest two bits say how like the place's own name it sounds, from 0 to 3.
LIKENESS, EVERYDAY = 3, 4
# The marks of keys that are no alias: an alias without its endings, and the first word of a longer one.
STEM, GOES_ON = "*", "+"

# Korean has spaces, but its particles attach to the name.
SEARCHED_AS_SUBSTRING = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
WORD = regex.compile(r"[\p{L}\p{M}\p{N}\u200c\u200d]+")

_VARIANTS = str.maketrans("أإآىیکёїєі", "اااييكеееи", "ًٌٍَُِّْـ")
_CYRILLIC_ENDING = re.compile(r"(?<=[а-я]{3})(?:[ая]ми|[ое](?:го|му)|[аяи]х|[оеиы]м|[аеиоуыьэюяй])+\b")
_ATTACHED_PREFIXES = {"ar": "بولف", "he": "בלמוה"}
_UNINFLECTED = frozenset("ar ca en es fa fr he id it ms nl pt vi zh ja ko th tl".split())
_ENDINGS = ("", "a", "e", "o", "i", "s", "α", "η", "ος")


class Table(NamedTuple):
    keys: np.ndarray
    """Sorted. The places of one key come with the largest first."""
    owners: np.ndarray
    flags: np.ndarray
    places: np.ndarray
    countries: list[str]
    """The ISO code of each number that `places` has for a country. The first is empty, for continents."""


class Found(NamedTuple):
    """The places that a name may mean: entries `start` to `end` of the table."""

    start: int
    end: int
    inflected: bool


@once
def gazetteer_version() -> str:
    """A place is known by its row, so what is stored depends on the table."""
    return xxh3_64_hexdigest(TABLE.read_bytes())


def gazetteer_folder() -> Path:
    return cached_folder(f"places-{gazetteer_version()}", partial(shutil.unpack_archive, TABLE))


@once
def listed(name: str) -> dict:
    return json.loads((gazetteer_folder() / f"{name}.json").read_bytes())


@once
def gazetteer() -> Table:
    arrays = (np.load(gazetteer_folder() / f"{name}.npy", mmap_mode="r") for name in Table._fields[:4])
    keys, owners, flags, places = map(np.asarray, arrays)
    return Table(keys, owners, flags, places, listed("countries")["codes"])


def place_name(place: int) -> str:
    return gazetteer().places["name"][place].decode(errors="ignore")


def lowered(word: str) -> str:
    return word.lower() if word.isascii() else word.replace("İ", "i").lower().translate(_VARIANTS)


def spelling(name: str) -> str:
    """A name as the table spells it. Accents stay, or Spanish "será" would be a town in France."""
    return " ".join(
        word if len(word) <= 3 and word.isupper() else lowered(word) for word in WORD.findall(name)
    )


def cyrillic_stem(spelled: str) -> str:
    return _CYRILLIC_ENDING.sub("", spelled).replace("ь", "").replace("вив", "вов")


def alias_key(spelled: str) -> int:
    """44 bits are enough to tell a million aliases from other words, and pack smaller than 64."""
    return xxh3_64_intdigest(spelled.encode()) >> 20


def entries(spelled: str) -> tuple[int, int]:
    key = alias_key(spelled)
    start = bisect_left(keys := gazetteer().keys.data, key)
    return start, bisect_right(keys, key, start) if start < len(keys) and keys[start] == key else start


@lru_cache(maxsize=2**16)
def look_up_place(name: str, lang: str, surely: bool = False) -> Found | None:
    """What is `surely` a place's name is also tried in Latin letters."""
    for number, form in enumerate(_forms(spelling(name), lang, surely)):
        start, end = entries(form)
        if start < end:
            return Found(start, end, number > 0)
    return None


def _forms(spelled: str, lang: str, surely: bool) -> Iterator[str]:
    yield spelled
    if (stem := cyrillic_stem(spelled)) != spelled:
        yield stem + STEM
    elif len(spelled) > 3 and spelled[0] in _ATTACHED_PREFIXES.get(lang, ""):
        yield spelled[1:]
        yield f"ا{spelled}" if spelled.startswith("لل") else spelled[2:]
    elif lang not in _UNINFLECTED and not "а" <= spelled[:1] <= "я":
        for cut in range(1, min(len(spelled) - 3, 6 if surely else 3)):
            yield from (spelled[:-cut] + ending for ending in _ENDINGS)
    if surely:
        yield anyascii(spelled).lower()
