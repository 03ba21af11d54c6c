"""The names, places and numbers of a text, spelled for people to read."""

from collections import Counter
from typing import NamedTuple

from newsprism.text.names import name_key, name_positions, name_spans
from newsprism.text.numbers import find_numbers
from newsprism.text.places import find_places, place_name
from newsprism.text.terms import prominence
from newsprism.text.words import Words


class Term(NamedTuple):
    label: str
    keys: frozenset[int | str]
    weight: float


class Mentions(NamedTuple):
    """Each list has its most prominent term first."""

    names: list[Term]
    places: list[Term]
    numbers: list[Term]


def find_mentions(text: Words, lang: str) -> Mentions:
    weight = prominence(len(text.words)).tolist()
    places = find_places(text, lang)
    in_a_place = {i for _, start, end in places for i in range(start, end)}
    spans = name_spans(text, lang)
    # Scripts without capitals do not mark their names, so a rare word must recur to be shown as one.
    rare = [i for i in name_positions(text) if not text.words[i].cased and len(text.words[i].text) > 1]
    occurrences = Counter(text.words[i].key for i in rare)
    spans += [(i, i + 1) for i in rare if occurrences[text.words[i].key] > 1]
    names = [
        Term(
            text.phrase(start, end),
            frozenset(
                name_key(word.folded) for word in text.words[start:end] if word.proper or not word.cased
            ),
            weight[start] * max(word.rarity for word in text.words[start:end]) * min(end - start, 2),
        )
        for start, end in spans
        if not in_a_place.issuperset(range(start, end))
    ]
    return Mentions(
        merge_terms([name for name in names if name.keys]),
        merge_terms(
            [Term(place_name(place), frozenset([place]), weight[start]) for place, start, _ in places]
        ),
        merge_terms(
            [Term(value, frozenset([value]), weight[start]) for value, start, _ in find_numbers(text, lang)]
        ),
    )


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
