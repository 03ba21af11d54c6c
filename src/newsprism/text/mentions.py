"""The names, places and numbers of a text, for people to read."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from newsprism.text.doc import Doc
from newsprism.text.plain_forms import plain_form
from newsprism.text.terms import prominence

_KEY_TERMS = 24


class Term(NamedTuple):
    type: str
    name: str
    key: str
    weight: float

    def label(self, lang: str) -> str:
        return plain_form(self.type, self.name, lang)


def entity_terms(doc: Doc) -> list[Term]:
    weight = prominence(len(doc.words.words)).tolist()
    return merge_terms(Term(*entity[:3], weight[start]) for entity, start, _ in doc.entities)


def number_terms(doc: Doc) -> list[Term]:
    weight = prominence(len(doc.words.words)).tolist()
    return merge_terms(Term("number", value, value, weight[start]) for value, start, _ in doc.numbers)


def pack_key_terms(doc: Doc) -> str:
    terms = entity_terms(doc)[:_KEY_TERMS]
    return json.dumps([(*term[:3], round(term.weight, 1)) for term in terms], ensure_ascii=False)


def unpack_key_terms(packed: str) -> list[Term]:
    return [Term(*term) for term in json.loads(packed)]


def merge_terms(terms: Iterable[Term]) -> list[Term]:
    """One for each key, the most prominent first. It has the weightiest spelling, a full name if any is."""
    spellings: dict[str, dict[tuple[str, str], float]] = {}
    for type_, name, key, weight in terms:
        own = spellings.setdefault(key, {})
        own[type_, name] = own.get((type_, name), 0) + weight
    merged = (
        Term(*max(own, key=lambda one: (" " in one[1], own[one])), key, sum(own.values()))
        for key, own in spellings.items()
    )
    return sorted(merged, key=lambda term: (-term.weight, term.name))
