"""What one article is about: its topic, kind and countries, and each name in it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from newsprism.article import Article
from newsprism.encoder.truncation import MAX_PIECES
from newsprism.model import Model
from newsprism.runtime.jobs import Job
from newsprism.runtime.results import brief
from newsprism.runtime.workers import Compute
from newsprism.text.countries import main_countries
from newsprism.text.doc import Doc, Field
from newsprism.text.entities import Name
from newsprism.text.gazetteer import LEVELS, REGION, gazetteer
from newsprism.text.geocoding import NOWHERE
from newsprism.text.plain_forms import plain_form
from newsprism.text.profile import profile_job, profiles_of
from newsprism.text.reading import tag_whole
from newsprism.text.tagging import Tag

ROW_COLUMNS = ("id", "lang", "topic", "kind", "countries", "entities")

_WORTH_PROCESSES = 150


@dataclass(frozen=True, slots=True)
class Entity:
    """A mention: the article's `field`, from code point `start` to `end`. A resolved place has the rest."""

    field: Field
    start: int
    end: int
    type: str
    name: str
    key: str
    """The same for other spellings of the name."""
    country: str | None = None
    lat: float | None = None
    lon: float | None = None
    geonames: int | None = None
    level: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None or self.level}


@dataclass(frozen=True, slots=True)
class Annotation:
    id: str
    lang: str
    topic: str | None
    kind: str | None
    countries: tuple[str, ...]
    """The ISO codes of up to three that it is mainly about or set in."""
    entities: tuple[Entity, ...]

    def __repr__(self) -> str:
        return brief(self, "id", "lang", "topic", "kind", "countries")

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ROW_COLUMNS}
        return own | {"countries": list(self.countries), "entities": [one.to_dict() for one in self.entities]}

    @classmethod
    def unpack(cls, id_: str, packed: bytes) -> Annotation:
        lang, topic, kind, countries, entities = json.loads(packed)
        return cls(id_, lang, topic, kind, tuple(countries), tuple(Entity(*one) for one in entities))


def annotation_job(model: Model, compute: Compute) -> Job:
    work = partial(_annotate_chunk, model)
    return replace(
        profile_job(model, compute), description="Annotating", work=work, worth_processes=_WORTH_PROCESSES
    )


def _annotate_chunk(model: Model, articles: Sequence[Article], device: str) -> list[bytes]:
    """Topic, kind and countries are those of the profile, and so the same as in a collection."""
    profiles = profiles_of(docs := [Doc(article, model) for article in articles], model, device)
    long = {
        row: Doc(doc.article, model, doc.lang) for row, doc in enumerate(docs) if len(doc.pieces) > MAX_PIECES
    }
    tag_whole(list(long.values()), model, device)
    packed = []
    for row, (profile, countries) in enumerate(zip(profiles, main_countries(profiles, model), strict=True)):
        doc = long.get(row, docs[row])
        entities = [one for tag, name in doc.tagged_names for one in _mentions(doc, tag, name)]
        entities.sort(key=lambda one: one[0] == "text")
        packed.append(json.dumps([profile.lang, profile.topic, profile.kind, countries, entities]).encode())
    return packed


def _mentions(doc: Doc, tag: Tag, name: Name) -> list[tuple]:
    """Two, where the text opens with the title and so was read for both."""
    about: tuple = (name.type, plain_form(name.type, name.name, doc.lang), name.key)
    if name.place != NOWHERE:
        place = gazetteer().places[name.place]
        position = (round(float(place[axis]), 4) for axis in ("lat", "lon"))
        country, geonames = gazetteer().countries[place["country"]] or None, int(place["geonames"]) or None
        about = (
            name.type,
            name.name,
            name.key,
            country,
            *position,
            geonames,
            LEVELS[place["level"] if country else REGION],
        )
    (field, start, end), title, text = doc.locate(tag.start, tag.end), doc.article.title, doc.article.text
    found = [(field, start, end, *about)]
    if title.strip() and text.strip().startswith(title.strip()):
        shift = title.index(title.strip()) - text.index(title.strip())
        found += [("title", start + shift, end + shift, *about)] * (end + shift <= len(title.rstrip()))
    return found
