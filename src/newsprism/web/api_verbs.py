"""The HTTP API's verbs that store nothing."""

from typing import Any

from fastapi import APIRouter

from newsprism import api
from newsprism.clustering.duplicates import Duplicate
from newsprism.clustering.neighbours import Edge
from newsprism.clustering.story import story_rows
from newsprism.web.schemas import Many, PairsToScore, Two, strictly_read

router = APIRouter(prefix="/api", tags=["Without storing"])


@router.post("/group")
def group(articles: Many, breadth: float = 0) -> list[dict[str, Any]]:
    """Group the given articles into stories, as the command `stories` does."""
    read = strictly_read(articles)
    return list(story_rows(api.stories(read, breadth=breadth), read))


@router.post("/compare")
def compare(two: Two) -> dict[str, Any]:
    """Seven scores for two articles, and the evidence for them."""
    return api.compare(*strictly_read([two.a]), *strictly_read([two.b])).to_dict()


@router.post("/score")
def score(body: PairsToScore) -> list[dict[str, Any]]:
    """Seven scores for each pair of ids. They are null where an article is missing."""
    return [
        scores.to_dict()
        for scores in api.score(body.pairs, strictly_read(body.articles), on_skip=lambda _: None)
    ]


@router.post("/annotate")
def annotate(articles: Many) -> list[dict[str, Any]]:
    """Each article's topic, kind and main countries, and the names in it."""
    return [one.to_dict() for one in api.annotate(strictly_read(articles))]


@router.post("/embed")
def embed(articles: Many) -> list[dict[str, Any]]:
    """A vector for each article."""
    return [one.to_dict() for one in api.embed(strictly_read(articles))]


@router.post("/neighbours")
def neighbours(articles: Many, k: int = 10, threshold: float = 0.5) -> list[Edge]:
    """Each article paired with its nearest others."""
    return api.neighbours(strictly_read(articles), k=k, threshold=threshold)


@router.post("/dedupe")
def dedupe(articles: Many) -> list[Duplicate]:
    """Which articles to keep, and which are copies or reprints of another."""
    return api.dedupe(strictly_read(articles))


@router.post("/check")
def check(articles: Many) -> list[dict[str, Any]]:
    """Say how each article reads: like satire, a hoax or propaganda, with no warning signs, or unsure."""
    return [verdict.to_dict() for verdict in api.check(strictly_read(articles))]


@router.get("/systems")
def systems() -> list[dict[str, Any]]:
    """The papers' systems. They are trained and evaluated from the command line."""
    return [info.to_dict() for info in api.systems()]
