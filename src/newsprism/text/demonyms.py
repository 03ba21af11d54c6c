"""Words such as "Danish", which point to a country without naming it."""

import re
from functools import cache, lru_cache

from newsprism.text.gazetteer import cyrillic_stem, listed, lowered, spelling

_ENDING = re.compile(r"^ال(?=...)|(?<=\w{4})(?:nes?|e[mnr]|[aeioés]+|ة|ون|ين|[όοηήέάώ]\w?)$")


def demonym_stem(word: str) -> str:
    return _ENDING.sub("", cyrillic_stem(spelling(word)))


@cache
def _demonyms(lang: str) -> tuple[dict[str, str], frozenset[str]]:
    """Each stem's country; and how the stems begin, which rules out most words at less cost."""
    stems = listed("demonyms").get(lang, {})
    return stems, frozenset(stem[:3] for stem in stems)


@lru_cache(maxsize=2**17)
def demonym_country(word: str, lang: str) -> str | None:
    # English gives them capitals, which tell "Polish" from "polish".
    if len(word) < 4 or (lang == "en" and word.islower()):
        return None
    stems, beginnings = _demonyms(lang)
    return stems.get(demonym_stem(word)) if lowered(word).removeprefix("ال")[:3] in beginnings else None
