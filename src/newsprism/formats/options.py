"""How to read the input, where it does not say so itself."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from newsprism.article.dates import DateOrder
from newsprism.errors import InputError, SkippedInput
from newsprism.formats.columns import ARTICLE_COLUMNS
from newsprism.formats.reading import Reading

OnSkip = Callable[[str], None]


def warn_of_skip(message: str) -> None:
    warnings.warn(message, SkippedInput, stacklevel=2)


class ReadArguments(TypedDict, total=False):
    """How to read, as the public verbs take it."""

    columns: Mapping[str, str]
    """For an article's field, the column that holds it."""
    date_order: DateOrder | None
    """Settles dates such as 01/02/2024."""
    encoding: str | None
    allow_private: bool
    on_skip: OnSkip
    """Hears of each bad row, which is left out. By default it warns."""


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    encoding: str | None = None
    on_skip: OnSkip = warn_of_skip
    dates: bool = True
    """Work that has no use for dates should not stop at an ambiguous one."""
    allow_private: bool = False
    """Whether links and redirects may lead to private or local addresses."""
    reading: Reading = field(default_factory=Reading)
    """Is told what was used."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.columns or {})
        if unknown := set(self.columns) - {*ARTICLE_COLUMNS, "label"}:
            raise InputError(f"{min(unknown)!r} is not a field of an article: {', '.join(ARTICLE_COLUMNS)}")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"{self.encoding!r} is not a known encoding") from error
