"""A name as people would list it. Russian and Ukrainian ones are put in the nominative."""

import re
from functools import lru_cache
from typing import Any

from newsprism.runtime.cache import once

_WORD = re.compile(r"[А-ЯЁІЇЄҐа-яёіїєґ][а-яёіїєґ'’]{2,}")
_MAY_BE_INFLECTED = re.compile(r"[аеиіїоуыюяймх]\b")
_POSSESSIVE = re.compile(r"['’][a-zçğıöşü]{0,6}$")
_OF_A_PERSON = frozenset(["Name", "Surn", "Patr"])


@once
def _analyser(lang: str) -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer(lang=lang)


@lru_cache(maxsize=2**14)
def plain_form(type_: str, name: str, lang: str) -> str:
    if lang in ("en", "tr") and (type_ != "organisation" or lang == "tr"):
        return _POSSESSIVE.sub("", name)
    if lang not in ("ru", "uk") or not (first := _WORD.match(name)) or not _MAY_BE_INFLECTED.search(first[0]):
        return name
    words = _WORD.findall(name)
    plain = dict(
        _person(words, _analyser(lang)) if type_ == "person" else _phrase(words, type_, _analyser(lang))
    )
    # Only endings may change. The dictionary has another word for some forms.
    if any(len(form) > len(word) + 2 for word, form in plain.items()):
        return name
    return _WORD.sub(lambda word: _like(word[0], plain.get(word[0], word[0])), name)


def _like(word: str, plain: str) -> str:
    plain = plain if "ё" in word.lower() else plain.replace("ё", "е")
    return word[0] + plain[1:]


def _nominative(word: str, reading: Any) -> tuple[str, str]:
    return word, (reading.inflect({"nomn"}) or reading).word


def _person(words: list[str], analyser: Any) -> list[tuple[str, str]]:
    """The first word, which is likeliest to be known, gives the case and the gender."""
    readings = [
        [one for one in analyser.parse(word) if "plur" not in one.tag.grammemes and one.tag.case]
        for word in words
    ]
    firsts = [
        one
        for one in readings[0]
        if (_OF_A_PERSON if len(words) > 1 else {"Surn"}) & one.tag.grammemes and one.is_known
    ]
    if not firsts or any(one.tag.case == "nomn" and one.score >= firsts[0].score for one in firsts):
        return []
    case, gender = firsts[0].tag.case, firsts[0].tag.gender
    plain = [_nominative(words[0], firsts[0])]
    for word, own in zip(words[1:], readings[1:], strict=True):
        if agreeing := [one for one in own if one.tag.case == case and one.tag.gender == gender]:
            plain.append(_nominative(word, max(agreeing, key=lambda one: "Surn" in one.tag.grammemes)))
    return plain


def _phrase(words: list[str], type_: str, analyser: Any) -> list[tuple[str, str]]:
    """The first noun, and the adjectives before it, which agree with it."""
    readings = [analyser.parse(word) for word in words[:4]]
    at = next(
        (i for i, own in enumerate(readings) if not any(one.tag.POS == "ADJF" for one in own[:2])), None
    )
    if at is None or (noun := readings[at][0]).tag.POS != "NOUN" or not noun.is_known:
        return []
    # A street is often named in the genitive.
    if not at and (
        type_ == "place" or (len(words) == 1 and any(one.tag.case == "nomn" for one in readings[0]))
    ):
        return []
    wanted = {"nomn", "plur"} if "plur" in noun.tag.grammemes else {"nomn", noun.tag.gender or "masc"}
    adjectives = [next(one for one in own if one.tag.POS == "ADJF") for own in readings[:at]]
    plain = [(word, (one.inflect(wanted) or one).word) for word, one in zip(words, adjectives, strict=False)]
    return [*plain, _nominative(words[at], noun)]
