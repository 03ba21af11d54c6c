"""Group news into stories and compare articles, in 50 languages, offline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsprism.api import compare, read, refit, score, stories
    from newsprism.article import Article
    from newsprism.errors import NewsprismError, SkippedInput
    from newsprism.grouping.story import Story
    from newsprism.report.pages import write_html
    from newsprism.similarity.evidence import Comparison
    from newsprism.similarity.scorer import Scores

__all__ = [
    "Article",
    "Comparison",
    "NewsprismError",
    "Scores",
    "SkippedInput",
    "Story",
    "compare",
    "read",
    "refit",
    "score",
    "stories",
    "write_html",
]

# Names load on first use, so that `newsprism --help` need not import NumPy.
_HOMES = {
    "Article": "article",
    "Comparison": "similarity.evidence",
    "NewsprismError": "errors",
    "Scores": "similarity.scorer",
    "SkippedInput": "errors",
    "Story": "grouping.story",
    "write_html": "report.pages",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'newsprism' has no attribute {name!r}")
    return getattr(import_module(f"newsprism.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
