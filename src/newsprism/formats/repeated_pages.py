"""Leave out the pages of an input that have nothing but a text which their site repeats."""

from collections import defaultdict
from collections.abc import Sequence

from newsprism.article import Article
from newsprism.formats.aboutness import is_about
from newsprism.formats.options import OnSkip

_MANY = 5


class PageLocation(str):
    """Where a page was read, as against a row."""


class RepeatedPages:
    def __init__(self) -> None:
        self._pages: dict[tuple[str | None, int], dict[int, str]] = defaultdict(dict)

    def see(self, row: int, where: str, article: Article) -> None:
        """An article that is served at several addresses is about its headline."""
        if isinstance(where, PageLocation) and not is_about(article.text, article.title, ""):
            self._pages[article.source_or_host, hash(article.text)][row] = where

    def kept(self, count: int, on_skip: OnSkip) -> Sequence[int]:
        unwanted = {
            row: where for same in self._pages.values() if len(same) >= _MANY for row, where in same.items()
        }
        for where in unwanted.values():
            on_skip(f"{where}: its text is one that the site repeats on many pages")
        return [row for row in range(count) if row not in unwanted] if unwanted else range(count)
