"""The recipe of the packaged model: which public sets it is fitted on, and what is kept out for the tests."""

import argparse
import logging
import re
import tempfile
from pathlib import Path

from first_encoder import first_encoder

from newsprism.api import fit_parts
from newsprism.article import Article
from newsprism.formats.labels import Labelled
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.training.credibility_data import named_publisher
from newsprism.training.sources import Sources

# LUN-test's publishers stay unseen, also where another site reposts or cites them.
_TEST_PUBLISHERS = re.compile(r"(?i)borowitz|clickhole|dc ?gazette|natural ?news|newstarget")
_TEST_HOSTS = ("newyorker.com",)
# Hoaxes that crowd workers wrote and nobody published; partisan posts that were mostly rated true; and a
# set without sentence boundaries.
_WEAK_LABELS = {("perez_rosas_crowd", "hoax"), ("buzzfeed_webis", "propaganda"), ("arabic_satire", "satire")}
_SAME_PUBLISHER = {"presstv.ir": "presstv.com"}


def from_test_publisher(article: Article) -> bool:
    return article.source in _TEST_HOSTS or bool(_TEST_PUBLISHERS.search(f"{article.source} {article.text}"))


def publisher_of(item: Labelled) -> str | None:
    if (item.origin, item.label) in _WEAK_LABELS or from_test_publisher(item.article):
        return None
    return _SAME_PUBLISHER.get(name := named_publisher(item), name)


def sources(data: Path) -> Sources:
    return Sources.found_in(data)._replace(
        pairs=data / "semeval",
        stories=sorted(data.glob("stories/gun-violence.*")),
        names=sorted(data.glob("names/commercial/train-*")),
        diseases=[data / "outbreaks/band-train.jsonl.gz"],
        disease_names=[data / "outbreaks/disease-names-biocaster.jsonl.gz"],
        places=[data / f"places/{name}.jsonl.gz" for name in ("lgl", "geowebnews", "ina-geoparser")],
        floors=True,
        publisher_of=publisher_of,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", choices=["similarity", "stories", "credibility", "encoder"])
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with tempfile.TemporaryDirectory() as scratch:
        data = sources(given.data)
        if given.only == "encoder":
            data = data._replace(start=first_encoder(Path(scratch)))
        fit_parts(data, Model(given.out), given.only, ReadOptions())
