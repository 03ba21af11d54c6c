"""The names, places and numbers of a text, spelled for people to read."""

import json
from collections import Counter
from typing import NamedTuple

from newsprism.text.doc import Doc
from newsprism.text.names import name_key, name_positions, name_spans
from newsprism.text.places import Mention, place_name
from newsprism.text.terms import prominence
from newsprism.text.words import Span, Words

_OPENING_WORDS = 200
_KEY_TERMS = 6


class Term(NamedTuple):
    label: str
    keys: frozenset[int | str]
    weight: float


class Mentions(NamedTuple):
    """Each list has its most prominent term first."""

    names: list[Term]
    places: list[Term]
    numbers: list[Term]


def find_mentions(doc: Doc) -> Mentions:
    weight = prominence(len(doc.words.words)).tolist()
    numbers = [Term(value, frozenset([value]), weight[start]) for value, start, _ in doc.numbers]
    return Mentions(*_names_and_places(doc.words, doc.names, doc.places, doc.lang), merge_terms(numbers))


def pack_key_terms(doc: Doc) -> str:
    """The opening's first few names and places, from which stories are labelled."""
    opening = Words(doc.words.words[:_OPENING_WORDS], doc.words.gaps[:_OPENING_WORDS])
    # A line that is cut short may read as title case, or no longer.
    names = doc.names if len(doc.words.words) <= _OPENING_WORDS else name_positions(opening)
    kinds = _names_and_places(
        opening, names, [place for place in doc.places if place.end <= _OPENING_WORDS], doc.lang
    )
    return json.dumps(
        [[(t.label, sorted(t.keys), round(t.weight, 2)) for t in terms[:_KEY_TERMS]] for terms in kinds]
    )


def unpack_key_terms(packed: str) -> list[list[Term]]:
    return [
        [Term(label, frozenset(keys), weight) for label, keys, weight in terms]
        for terms in json.loads(packed)
    ]


def _names_and_places(
    text: Words, positions: list[int], places: list[Mention], lang: str
) -> tuple[list[Term], list[Term]]:
    weight = prominence(len(text.words)).tolist()
    in_a_place = {i for _, start, end in places for i in range(start, end)}
    spans = name_spans(text, positions, lang)
    # Scripts without capitals do not mark their names, so a rare word must recur to be shown as one.
    rare = [i for i in positions if not text.words[i].cased and len(text.words[i].text) > 1]
    occurrences = Counter(text.words[i].key for i in rare)
    spans += [Span(text.words[i].text, i, i + 1) for i in rare if occurrences[text.words[i].key] > 1]
    names = [
        Term(
            label,
            frozenset(
                name_key(word.folded) for word in text.words[start:end] if word.proper or not word.cased
            ),
            weight[start] * max(word.rarity for word in text.words[start:end]) * min(end - start, 2),
        )
        for label, start, end in spans
        if not in_a_place.issuperset(range(start, end))
    ]
    spots = [Term(place_name(place), frozenset([place]), weight[start]) for place, start, _ in places]
    return merge_terms([name for name in names if name.keys]), merge_terms(spots)


def merge_terms(terms: list[Term]) -> list[Term]:
    """One term for each thing: "Moncur" adds its weight to "Isla Moncur"."""
    totals: dict[frozenset, Term] = {}
    for term in terms:
        first = totals.get(term.keys, term._replace(weight=0))
        totals[term.keys] = first._replace(weight=first.weight + term.weight)
    merged: list[Term] = []
    owners: dict[int | str, int] = {}
    for term in sorted(totals.values(), key=lambda term: (-min(len(term.keys), 2), -term.weight)):
        fuller = next((owners[key] for key in sorted(term.keys, key=str) if key in owners), None)
        if fuller is not None and (term.keys <= merged[fuller].keys or term.keys >= merged[fuller].keys):
            merged[fuller] = merged[fuller]._replace(weight=merged[fuller].weight + term.weight)
        else:
            for key in term.keys:
                owners.setdefault(key, len(merged))
            merged.append(term)
    return sorted(merged, key=lambda term: (-term.weight, term.label))
