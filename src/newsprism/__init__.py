"""Group news into stories, compare articles and spot satire or hoaxes, in 88 languages, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsprism.api import (
        annotate,
        annotations,
        check,
        compare,
        dedupe,
        embed,
        evaluate,
        neighbours,
        refit,
        score,
        stories,
        systems,
        train,
        verdicts,
    )
    from newsprism.article import Article
    from newsprism.clustering.story import Story
    from newsprism.collection.feeds.settings import Polling
    from newsprism.collection.storage.filters import Filter
    from newsprism.collection.store import Collection
    from newsprism.credibility.verdict import Verdict
    from newsprism.errors import NewsprismError, SkippedInput
    from newsprism.formats.articles import read, spool
    from newsprism.report.pages import write_html
    from newsprism.similarity.evidence import Comparison
    from newsprism.similarity.scorer import Scores
    from newsprism.text.annotation import Annotation, Entity

__all__ = [
    "Annotation",
    "Article",
    "Collection",
    "Comparison",
    "Entity",
    "Filter",
    "NewsprismError",
    "Polling",
    "Scores",
    "SkippedInput",
    "Story",
    "Verdict",
    "annotate",
    "annotations",
    "check",
    "compare",
    "dedupe",
    "embed",
    "evaluate",
    "neighbours",
    "read",
    "refit",
    "score",
    "spool",
    "stories",
    "systems",
    "train",
    "verdicts",
    "write_html",
]

# The hub's client reads this once, as it is imported, whichever model it is imported for.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Names load on first use, so that `newsprism --help` need not import NumPy.
_HOMES = {
    "Annotation": "text.annotation",
    "Article": "article",
    "Entity": "text.annotation",
    "Collection": "collection.store",
    "Filter": "collection.storage.filters",
    "Polling": "collection.feeds.settings",
    "Comparison": "similarity.evidence",
    "NewsprismError": "errors",
    "Scores": "similarity.scorer",
    "SkippedInput": "errors",
    "Story": "clustering.story",
    "Verdict": "credibility.verdict",
    "read": "formats.articles",
    "spool": "formats.articles",
    "write_html": "report.pages",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("newsprism")
    if name not in __all__:
        raise AttributeError(f"module 'newsprism' has no attribute {name!r}")
    return getattr(import_module(f"newsprism.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
