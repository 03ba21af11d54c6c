"""Fit the geocoder: to texts whose places people have resolved, and to the countries of a stream's seeds."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from newsprism.article import Article
from newsprism.model import Model
from newsprism.runtime.workers import map_chunks
from newsprism.text.doc import Doc
from newsprism.text.gazetteer import COUNTRY, REGION, Found, gazetteer
from newsprism.text.geocoding import Candidates, candidates, chances, surest_mentions, with_support
from newsprism.text.reading import read_docs, tag_whole
from newsprism.training.data import json_rows
from newsprism.training.stream import Stream

NEAR_KM, NEAR_A_COUNTRY_KM = 161, 2000

_NEAR_A_REGION_KM = 500
_PENALTY = 0.5
# A city of this size may be named in passing by an article that is set elsewhere.
_WORLD_CITY = 5.7


class Example(NamedTuple):
    found: Candidates
    right: np.ndarray
    """For each candidate."""
    nowhere: np.ndarray
    """For each toponym, whether it may be none of them. Where all answers are right, nothing is learned."""


def kilometres(lat: np.ndarray | float, lon: np.ndarray | float, place: dict) -> np.ndarray:
    ours, theirs = np.radians(lat), math.radians(place["lat"])
    along = np.cos(ours) * math.cos(theirs) * np.cos(np.radians(lon - place["lon"]))
    return 6371 * np.arccos(np.clip(np.sin(ours) * math.sin(theirs) + along, -1, 1))


def fit_geocoder(resolved: Sequence[Path], stream: Stream | None, out: Model) -> None:
    def of_texts(rows: Sequence[dict]) -> list[list[Example]]:
        opened, whole = ([Doc(Article(text=row["text"]), out, row["lang"]) for row in rows] for _ in range(2))
        read_docs(opened, out)
        tag_whole(whole, out)
        return [
            [one for doc in both for one in _resolved(doc, row)]
            for *both, row in zip(opened, whole, rows, strict=True)
        ]

    def of_seeds(seeds: Sequence[tuple[Article, list[str]]]) -> list[list[Example]]:
        read_docs(docs := [Doc(article, out) for article, _ in seeds], out)
        return [list(_set_in(doc, countries)) for doc, (_, countries) in zip(docs, seeds, strict=True)]

    seeds = [
        (stream.with_address(seed.row) if seed.row % 2 else stream.articles[seed.row], seed.countries)
        for seed in (stream.seeds if stream else ())
        if stream and seed.countries
    ]
    parts = [
        *map_chunks(of_texts, list(json_rows(resolved)), "Tagging"),
        *map_chunks(of_seeds, seeds, "Tagging"),
    ]
    examples = [example for part in parts for example in part]
    alone = _fitted(examples)
    together = _fitted(
        [one._replace(found=with_support(one.found, chances(one.found, alone))) for one in examples]
    )
    out.save("geocoder", {"alone": alone, "together": together}, {"texts": len(parts)})


def _candidates(doc: Doc) -> Iterator[tuple[list[Found], Candidates, np.ndarray]]:
    if surest := surest_mentions(span.value for span in doc.toponyms):
        found = candidates(list(surest.values()), doc.setting)
        yield list(surest), found, gazetteer().places[found.places]


def _resolved(doc: Doc, row: dict) -> Iterator[Example]:
    spelled = {own.found: doc.words.phrase(start, end).lower() for own, start, end in doc.toponyms}
    known = {place["name"].lower().rstrip("."): place for place in row["places"]}
    unknown = {place["name"].lower() for place in row["unresolved"]}
    for names, found, places in _candidates(doc):
        right, nowhere = np.zeros(len(places), bool), np.ones(len(names), bool)
        limits = np.array([NEAR_A_COUNTRY_KM, _NEAR_A_REGION_KM, NEAR_KM, NEAR_KM])[places["level"]]
        for number, name in enumerate(map(spelled.__getitem__, names)):
            own = found.toponyms == number
            if (
                meant := [known[name]]
                if name in known
                else [one for part, one in known.items() if part in name or name in part]
            ):
                right |= own & (kilometres(places["lat"], places["lon"], meant[0]) < limits)
                nowhere[number] = not right[own].any()
            elif name in unknown:
                right |= own
            else:
                # Some sets leave out countries that act or that name a team.
                right |= own & (places["level"] == COUNTRY)
        yield Example(found, right, nowhere)


def _set_in(doc: Doc, countries: list[str]) -> Iterator[Example]:
    for _, found, places in _candidates(doc):
        inside = np.isin(
            places["country"],
            [gazetteer().countries.index(code) for code in countries if code in gazetteer().countries],
        )
        nowhere = np.bincount(found.toponyms, inside) == 0
        famous = (places["level"] <= REGION) | (places["size"] > _WORLD_CITY)
        yield Example(found, inside | (famous & nowhere[found.toponyms]), nowhere)


def _fitted(examples: Sequence[Example]) -> np.ndarray:
    """The weights under which the right answers are likeliest."""
    starts = np.cumsum([0, *(len(one.nowhere) for one in examples)])
    owners = np.concatenate(
        [one.found.toponyms + start for one, start in zip(examples, starts, strict=False)]
    )
    table = np.concatenate([one.found.features for one in examples]).astype(float)
    right, nowhere = (np.concatenate(own) for own in list(zip(*examples, strict=True))[1:])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(table @ weights, -50, 50))
        every, wanted = 1 + np.bincount(owners, odds), nowhere + np.bincount(owners, odds * right)
        slope = (odds / every[owners] - odds * right / wanted[owners]) @ table
        return np.log(every / wanted).sum() + _PENALTY * weights @ weights, slope + 2 * _PENALTY * weights

    return minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)
