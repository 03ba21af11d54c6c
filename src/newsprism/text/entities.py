"""People, organisations, places and diseases that the tagger found, carried through the rest of a text."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from newsprism.encoder.tags import TYPES
from newsprism.text.gazetteer import COUNTRY, MAX_WORDS, WORD, gazetteer, look_up_place, place_name
from newsprism.text.geocoding import NOWHERE, Toponym
from newsprism.text.language import language_of
from newsprism.text.names import name_key, name_words, sound_of
from newsprism.text.place_scan import scan_places
from newsprism.text.tagging import Tag
from newsprism.text.words import Span, Words


class Name(NamedTuple):
    type: str
    name: str
    """The fullest of its spellings in the text, or the gazetteer's."""
    key: str
    place: int = NOWHERE


def word_spans(tags: Sequence[Tag], ends: list[int]) -> list[Span[Tag]]:
    """The words that each tag covers, given where each word `ends`."""
    spans = (
        Span(
            tag,
            bisect_right(ends, tag.start),
            bisect_left(ends, tag.end - 1, bisect_right(ends, tag.start)) + 1,
        )
        for tag in tags
    )
    return [span._replace(end=min(span.end, len(ends))) for span in spans if span.start < len(ends)]


def agreed(tags: Sequence[Tag], text: str, lang: str) -> list[Tag]:
    """Where one name is a person's in some mentions and not in others, the surer side wins."""
    sounds = [[sound_of(word, lang) for word in name_words(text[tag.start : tag.end])] for tag in tags]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, own in zip(tags, sounds, strict=True):
        for name in {" ".join(own), *(own[-1:] if tag.type == "person" else ())}:
            votes[name][tag.type] += tag.confidence  # type: ignore[assignment]
    winners = (votes[" ".join(own)].most_common(1)[0][0] for own in sounds)
    return [
        tag._replace(type=winner) if "person" in (winner, tag.type) else tag
        for tag, winner in zip(tags, winners, strict=True)
    ]


def names_of(tagged: Sequence[Span[Tag]], text: str, lang: str) -> list[Span[Name]]:
    """Forms that differ in their endings get the shortest. One word of a person's name stands for all."""
    spelled = [(tag.type, " ".join(text[tag.start : tag.end].split())) for tag, _, _ in tagged]
    stems = {
        one: tuple(word[0].lower() + sound_of(word, lang) for word in name_words(one[1])) for one in spelled
    }
    names: dict[tuple, Name] = {}
    for type_, name in sorted(stems, key=lambda one: len(one[1])):
        names.setdefault((type_, stems[type_, name]), Name(type_, name, name_key(type_, name, lang)))
    whole = [
        (own, names[type_, own]) for (type_, _), own in stems.items() if type_ == "person" and len(own) > 1
    ]
    # A surname outranks a first name, and an earlier person a later.
    for words in (slice(-1), slice(-1, None)):
        names |= {("person", (stem,)): name for own, name in reversed(whole) for stem in own[words]}
    return [
        Span(names[one[0], stems[one]], start, end)
        for one, (_, start, end) in zip(spelled, tagged, strict=True)
    ]


def carried(named: Sequence[Span[Name]], text: Words, rest: Sequence[int], lang: str) -> list[Span[Name]]:
    """The later mentions, at the positions `rest`, of people and of what has a name of one word."""
    known: dict[str, Name] = {}
    for entity in (span.value for span in named if span.value.type != "place"):
        if len(words := name_words(entity.name)) == 1 or entity.type == "person":
            known |= {sound_of(word, lang): entity for word in words if len(word) > 2}
    found: list[Span[Name]] = []
    for at in rest if known else ():
        if own := known.get(sound_of(text.words[at].text, lang)):
            if found and found[-1].end == at and found[-1].value is own:
                found[-1] = found[-1]._replace(end=at + 1)
            else:
                found.append(Span(own, at, at + 1))
    return found


def toponyms(
    tagged: Sequence[Span[Tag]], later: Sequence[Span[Name]], text: str, words: Words, read: int, lang: str
) -> Iterator[Span[Toponym]]:
    """The tagger's places, and the gazetteer's names among the other words. The first `read` were tagged."""
    taken = {i for _, start, end in later for i in range(start, end)}
    for tag, start, end in tagged:
        if tag.type != "organisation" or is_country(text[tag.start : tag.end], lang):
            taken.update(range(start, end))
            if tag.type in ("place", "organisation") and (
                own := _toponym(text[tag.start : tag.end], tag, lang)
            ):
                yield Span(own, start, end)
    for found, start, end in scan_places(words, lang):
        if taken.isdisjoint(range(start, end)):
            beside = (start > 0 and words.gaps[start] == " " and words.words[start - 1].proper) or (
                end < len(words.words) and words.gaps[end] == " " and words.words[end].proper
            )
            yield Span(Toponym(found, 0, start < read, beside_a_name=beside), start, end)


def is_country(name: str, lang: str) -> bool:
    """A country that acts is still a place, whatever some of the tagger's teachers say."""
    table, found = gazetteer(), look_up_place(name, lang)
    return bool(found and table.places["level"][table.owners[found.start]] == COUNTRY)


def _toponym(name: str, tag: Tag, lang: str) -> Toponym | None:
    """The longest part that is known, as of "eastern Congo" or "Anambra State"."""
    words, confidence = WORD.findall(name)[: MAX_WORDS + 2], round(tag.confidence, 1)
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            part = " ".join(words[start : start + length])
            if (length == len(words) or not part.islower()) and (found := look_up_place(part, lang, True)):
                return Toponym(found, confidence, partial=length < len(words))
    return None


def name_of_place(place: int) -> Name:
    record = gazetteer().places[place]
    country = gazetteer().countries[record["country"]]
    own = (
        country
        if country and record["level"] == COUNTRY
        else record["geonames"] or f"{country}-{place_name(place)}"
    )
    return Name("place", place_name(place), f"place:{own}", place)


def keys_of(typed: str) -> list[str]:
    """What a key, or a name that someone has typed, may stand for. A place's name means the largest."""
    if typed.partition(":")[0] in TYPES:
        return [typed]
    lang, table = language_of(typed), gazetteer()
    forms = {typed, typed.upper(), typed.title()} if typed.islower() or typed.isupper() else {typed}
    places = (look_up_place(form, lang, True) for form in forms)
    keys = {name_of_place(int(table.owners[found.start])).key for found in places if found}
    # The key of "Hong Kong" as a person's name would be that of anyone called Kong.
    return sorted(
        keys
        | {
            name_key(type_, form, lang)
            for type_ in TYPES
            for form in forms
            if type_ != "person" or not (keys and " " in form)
        }
    )
