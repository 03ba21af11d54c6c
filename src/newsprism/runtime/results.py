"""Results as rows, and lists of them that turn into data frames."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import import_module
from reprlib import Repr
from typing import Any

from newsprism.errors import NewsprismError

_ITEMS_SHOWN, _CHARACTERS_SHOWN = 3, 160
_SHORT = Repr(maxstring=80, maxother=120)
_DATES = (
    *("published", "added", "created", "start", "end", "story_start", "story_end", "at", "started"),
    *("last_success", "last_new", "last_error"),
)


def row_of(result: Any) -> dict[str, Any]:
    if isinstance(result, Mapping):
        return dict(result)
    return result.to_dict() if hasattr(result, "to_dict") else asdict(result)


def brief(result: Any, *names: str) -> str:
    """A repr of only these attributes."""
    shown = ", ".join(f"{name}={_SHORT.repr(getattr(result, name))}" for name in names)
    return f"{type(result).__name__}({shown})"


def with_real_dates(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A column of dates gets them in UTC, since a frame has one zone for all. The rows are changed."""
    for name in _DATES:
        try:
            given = {at: row[name] for at, row in enumerate(rows) if row.get(name) is not None}
            dates = [
                one if isinstance(one, datetime) else datetime.fromisoformat(one) for one in given.values()
            ]
        except TypeError, ValueError:
            continue
        # One without a zone is in a user's own column of that name.
        if all(one.tzinfo for one in dates):
            for at, one in zip(given, dates, strict=True):
                rows[at][name] = one.astimezone(UTC)
    return rows


class Tabular:
    __slots__ = ()

    def _frame_rows(self) -> list[dict[str, Any]]:
        return [row_of(self)]

    def to_pandas(self) -> Any:
        return _library("pandas").DataFrame(with_real_dates(self._frame_rows()))

    def to_polars(self) -> Any:
        rows = with_real_dates(self._frame_rows())
        return _library("polars").DataFrame(rows, infer_schema_length=None, strict=False)


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise NewsprismError(f"This needs {name}: pip install {name}") from error


class Results[Item](list[Item], Tabular):
    def _frame_rows(self) -> list[dict[str, Any]]:
        return list(map(row_of, self))

    def __repr__(self) -> str:
        shown = [repr(item) for item in self[:_ITEMS_SHOWN]]
        shown = [
            text[: _CHARACTERS_SHOWN - 1] + "…" if len(text) > _CHARACTERS_SHOWN else text for text in shown
        ]
        shown += [f"… and {len(self) - _ITEMS_SHOWN:,} more"] * (len(self) > _ITEMS_SHOWN)
        return "[" + ",\n ".join(shown) + "]"
