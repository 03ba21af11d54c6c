"""Measure `annotate`: the stream's countries, topics and kinds; names; places; and keys."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import newsprism
from newsprism.formats.options import ReadOptions
from newsprism.text.entities import is_country
from newsprism.text.names import name_key
from newsprism.training.countries import micro_f1
from newsprism.training.data import json_rows
from newsprism.training.geocoder import NEAR_A_COUNTRY_KM, NEAR_KM, kilometres
from newsprism.training.stream import read_stream


def annotated(rows: list[dict]) -> list[newsprism.Annotation]:
    return newsprism.annotate([newsprism.Article(id=str(i), text=row["text"]) for i, row in enumerate(rows)])


def stream(data: Path) -> dict[str, float]:
    given = read_stream(data / "stream", "report", ReadOptions())
    found, seeds = newsprism.annotate([given.articles[seed.row] for seed in given.seeds]), given.seeds
    kinds = [seed.kind for seed in seeds], [one.kind for one in found]
    return {
        "countries": micro_f1([one.countries for one in found], [seed.countries for seed in seeds]),
        "topic": np.mean([one.topic == seed.topic for one, seed in zip(found, seeds, strict=True)]),
        "kind": f1_score(*kinds, labels=["news", "opinion", "evergreen"], average="macro"),
    }


def span_f1(path: Path, limit: int | None = None) -> float:
    """Start, end and type must all be right. These sets do not mark diseases."""
    rows = list(json_rows([path]))[:limit]
    wanted = {(i, s["start"], s["end"], s["type"]) for i, row in enumerate(rows) for s in row["spans"]}
    found = {(i, e.start, e.end, e.type) for i, one in enumerate(annotated(rows)) for e in one.entities}
    found = {span for span in found if span[3] != "disease"}
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def names(data: Path) -> dict[str, float]:
    each = {path.name[5:-9]: span_f1(path) for path in sorted(data.glob("names/commercial/test-*"))}
    return {"mean": np.mean(list(each.values()))} | each


def placed(path: Path) -> float:
    """The share of place names that an entity overlaps, and puts near enough."""
    rows, right = list(json_rows([path])), []
    for row, one in zip(rows, annotated(rows), strict=True):
        for place in row["places"]:
            limit = NEAR_A_COUNTRY_KM if is_country(place["name"], row["lang"]) else NEAR_KM
            own = [e for e in one.entities if e.level and e.start < place["end"] and place["start"] < e.end]
            right.append(any(kilometres(e.lat, e.lon, place) <= limit for e in own))
    return float(np.mean(right))


def places(data: Path) -> dict[str, float]:
    return {name: placed(data / f"places/{name}.jsonl.gz") for name in ("geovirus", "tr-news")}


def keys(data: Path) -> dict[str, float]:
    """Among SlavicNER's mentions of people, over pairs of distinct spellings."""
    rows = json_rows([data / "names/non-commercial/forms-slavicner.jsonl.gz"])
    forms = {
        (form, lang, row["entity"])
        for row in rows
        if row["type"] == "person"
        for lang, form, *_ in row["forms"]
    }
    keyed = [(name_key("person", form, lang), entity) for form, lang, entity in forms]

    def pairs(values: list) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(values).values())

    both, (ours, theirs) = pairs(keyed), map(pairs, zip(*keyed, strict=True))
    return {"precision": both / ours, "recall": both / theirs}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stream, names, places, keys)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    given = parser.parse_args()
    for name in [given.only] if given.only else parts:
        print(name, {key: round(float(value), 3) for key, value in parts[name](given.data).items()})
