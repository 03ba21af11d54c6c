"""The table of place names, which `benchmarks/places.py` builds."""

import shutil
from functools import lru_cache, partial
from pathlib import Path

import regex
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from newsprism.runtime.cache import cached_folder, once
from newsprism.text.words import UNSPACED
from newsprism.weights import PACKAGED

TABLE = PACKAGED / "places.zip"
COUNTRY, PROVINCE, CITY, TOWN = range(4)
MAX_WORDS = 4

# Korean has spaces, but its particles attach to the name.
SEARCHED_AS_SUBSTRING = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
_ARABIC_VARIANTS = str.maketrans("أإآىیک", "اااييك", "ًٌٍَُِّْـ")


@once
def gazetteer_version() -> str:
    """A place is known by its row, so what is stored depends on the table."""
    return xxh3_64_hexdigest(TABLE.read_bytes())


def gazetteer_folder() -> Path:
    return cached_folder(f"places-{gazetteer_version()}", partial(shutil.unpack_archive, TABLE))


@lru_cache(maxsize=2**16)
def alias_word(word: str) -> str:
    """A word as the table spells it. Accents stay, or Spanish "será" would be a town in France."""
    if len(word) <= 3 and word.isupper():
        return word
    return word.replace("İ", "i").lower().translate(_ARABIC_VARIANTS)


def alias_key(spelling: str) -> int:
    return xxh3_64_intdigest(spelling.encode())
