"""Run the similarity paper's systems with stand-ins that two cores allow, each beside the default.

Trained systems and predictions are kept in the folder, and are not made again.
"""

import argparse
import json
import random
import time
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import newsprism
from newsprism.catalogue import system_info
from newsprism.encoder.source import REPOSITORY as MINILM
from newsprism.formats.options import ReadOptions
from newsprism.formats.output import write_rows
from newsprism.formats.pairs import read_pairs
from newsprism.training.data import ratings_of

ENGLISH_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DINO = "facebook/dinov2-small"
FAST = {"bfloat16": True}
TUNING = FAST | {"train_embeddings": False, "learning_rate": 5e-5, "warmup": 0.1}
FROZEN_IMAGES = {"image_backbone": DINO, "train_images": False}
GRAPHS = "transe,rotate,complex,distmult,simple,quate"


class Data(NamedTuple):
    training: list[Path]
    pairs: Path
    articles: Path


class Row(NamedTuple):
    system: str
    data: str
    settings: dict[str, Any]


def rows(data: Path, graph: Path) -> dict[str, Row]:
    translated = FAST | {"translations": data / "semeval/translations.jsonl.gz"}
    english_spaces = translated | {"graph": graph, "spaces": f"{GRAPHS},lsa,{ENGLISH_MINILM}"}
    cross = TUNING | {"backbone": MINILM, "max_tokens": 256}
    return {
        "sbert": Row("sbert", "articles", {}),
        "sbert-minilm": Row("sbert", "articles", {"backbone": MINILM}),
        "sbert-tuned": Row("sbert-tuned", "articles", TUNING | {"backbone": MINILM, "learning_rate": 8e-5}),
        "sbert-translated": Row("sbert-translated", "headlines", translated),
        "sbert-translated-tuned": Row(
            "sbert-translated-tuned", "headlines", translated | {"train_embeddings": False}
        ),
        "cross-encoder": Row("cross-encoder", "articles", cross | {"epochs": 1}),
        "kg-similarity": Row("kg-similarity", "headlines", english_spaces),
        "kg-regression": Row("kg-regression", "headlines", english_spaces),
        "kg-native": Row(
            "kg-native", "headlines", FAST | {"graph": graph, "spaces": f"{GRAPHS},lsa,{MINILM}"}
        ),
        "kg-similarity-graphs": Row("kg-similarity", "headlines", english_spaces | {"spaces": GRAPHS}),
        "kg-native-graphs": Row("kg-native", "headlines", {"graph": graph, "spaces": GRAPHS}),
        "clip": Row("clip", "images", {"image_backbone": DINO}),
        "clip-regression": Row(
            "clip-regression", "images", FROZEN_IMAGES | {"learning_rate": 0.01, "epochs": 10}
        ),
        "vit-regression": Row(
            "vit-regression", "images", {"image_backbone": DINO, "epochs": 1, "sample": 96} | FAST
        ),
        "cross-encoder-headlines": Row("cross-encoder", "images", cross),
        "cross-encoder-clip": Row("cross-encoder-clip", "images", cross | FROZEN_IMAGES),
        "cross-encoder-vit": Row(
            "cross-encoder-vit",
            "images",
            cross | FROZEN_IMAGES | {"image_backbone": "google/vit-base-patch16-224"},
        ),
        "adaptive-images": Row("adaptive-images", "images", {"image_backbone": DINO}),
        "adaptive-cross-encoder": Row(
            "adaptive-images",
            "images",
            {"image_backbone": DINO, "text": graph.parent / "cross-encoder-headlines"},
        ),
    }


def headline_data(data: Path, folder: Path) -> Data:
    """The training pairs' titles, and the official evaluation set, which exists only as titles."""
    semeval, titles, pairs = data / "semeval", folder / "titles.jsonl", folder / "title_pairs.csv"
    if not pairs.exists():
        articles = [
            a
            for a in newsprism.read(semeval / "articles.jsonl.gz", on_skip=lambda _: None)
            if a.title.strip()
        ]
        write_rows(({"id": a.id, "lang": a.lang, "title": a.title} for a in articles), [], titles)
        ids = {article.id for article in articles}
        listed = [
            pair
            for name in ("train.csv", "train_headlines.csv")
            for pair in read_pairs(semeval / name, ReadOptions())
        ]
        rated = (
            {"a": p.a, "b": p.b, "Overall": ratings_of(p)["Overall"]} for p in listed if {p.a, p.b} <= ids
        )
        write_rows(rated, ["a", "b", "Overall"], pairs)
    return Data([pairs, titles], semeval / "eval.csv", semeval / "eval_headlines.jsonl.gz")


def image_data(data: Path, folder: Path) -> Data:
    """Half the stories each for training and test, a third of the images removed, and no syndicated copies.

    Every pair within a story is rated 1. As many pairs across stories are rated 4: half of them those with
    the most headline words in common, and half at random.
    """
    draw = random.Random(0)
    articles = [
        a for a in newsprism.read((data / "images/index.jsonl").resolve()) if not a.extra["same_headline_as"]
    ]
    bare = set(draw.sample([article.id for article in articles], len(articles) // 3))
    records = (
        {"id": a.id, "title": a.title, "lang": "en", "image": None if a.id in bare else a.image}
        for a in articles
    )
    write_rows(records, [], folder / "pictured.jsonl")
    stories = sorted({article.extra["story"] for article in articles})
    draw.shuffle(stories)
    for name, part in (("train", stories[::2]), ("test", stories[1::2])):
        pairs = list(combinations([article for article in articles if article.extra["story"] in part], 2))
        same = [(a, b) for a, b in pairs if a.extra["story"] == b.extra["story"]]
        other = [(a, b) for a, b in pairs if a.extra["story"] != b.extra["story"]]
        other.sort(
            key=lambda pair: -len(set(pair[0].title.lower().split()) & set(pair[1].title.lower().split()))
        )
        other = other[: len(same) // 2] + draw.sample(other[len(same) // 2 :], len(same) // 2)
        rated = (
            {"a": a.id, "b": b.id, "Overall": rating}
            for rating, side in ((1, same), (4, other))
            for a, b in side
        )
        write_rows(rated, ["a", "b", "Overall"], folder / f"pictured_{name}.csv")
    return Data(
        [folder / "pictured_train.csv", folder / "pictured.jsonl"],
        folder / "pictured_test.csv",
        folder / "pictured.jsonl",
    )


def predictions(label: str, row: Row, data: Data, folder: Path) -> Path:
    path, settings, started = folder / f"{label}.csv", dict(row.settings), time.monotonic()
    if not path.exists():
        system: str | Path = row.system
        if row.system != "default" and system_info(row.system).needs_training:
            system, sample = folder / label, settings.pop("sample", None)
            if not (folder / label / "system.json").exists():
                newsprism.train(row.system, data.training, system, settings=settings, sample=sample)
            settings = {}
        scores = newsprism.score(
            data.pairs, data.articles, system=system, settings=settings, on_skip=lambda _: None
        )
        write_rows((each.to_dict() for each in scores), ["a", "b", "Overall"], path)
        print(f"{label}: {time.monotonic() - started:.0f} s")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="with a subfolder `graph` made by `newsprism graph`")
    parser.add_argument("labels", nargs="*")
    arguments = parser.parse_args()
    data, folder, semeval = arguments.data, arguments.folder, arguments.data / "semeval"
    texts = semeval / "articles.jsonl.gz"
    sets = {
        "articles": Data(
            [semeval / "train.csv", semeval / "train_headlines.csv", texts], semeval / "test.csv", texts
        ),
        "headlines": headline_data(data, folder),
        "images": image_data(data, folder),
    }
    table = rows(data, folder / "graph")
    for label in arguments.labels or table:
        row, on = table[label], sets[table[label].data]
        files = [
            predictions(f"default-{row.data}", Row("default", row.data, {}), on, folder),
            predictions(label, row, on, folder),
        ]
        default, result = (each.to_dict() for each in newsprism.evaluate([on.pairs, on.articles], *files))
        figures = {"r": result["dimensions"]["Overall"], "default": default["dimensions"]["Overall"]["r"]}
        print(label, json.dumps(figures | {"p": result["difference"]["p"]}), flush=True)


if __name__ == "__main__":
    main()
