"""What was made of an input: which of its files, sheets and columns were used, and which were not."""

from collections.abc import Iterator
from dataclasses import dataclass, field

_LISTED = 8


@dataclass
class ColumnUse:
    table: str
    """The first table with these columns."""
    used: dict[str, str]
    """For each column that was read, the field that it gave."""
    by_content: list[str]
    """Those of them that were known by their content, and not by their name."""
    unused: list[str]
    """These are kept as an article's own columns."""
    tables: int = 1

    def __str__(self) -> str:
        used = ", ".join(
            column if column.lower() == field else f"{column} as {field}" + self._how(column)
            for column, field in self.used.items()
        )
        more = f" and {self.tables - 1:,} more" if self.tables > 1 else ""
        return f"{self.table}{more}: read {used}" + f"; not used: {_some(self.unused)}" * bool(self.unused)

    def _how(self, column: str) -> str:
        return " (by its content)" * (column in self.by_content)


@dataclass
class Reading:
    used: list[str] = field(default_factory=list)
    """The files, sheets and addresses that gave articles."""
    unused: dict[str, str] = field(default_factory=dict)
    """The others, each with the reason."""
    columns: list[ColumnUse] = field(default_factory=list)
    repeated_ids: list[str] = field(default_factory=list)
    """Ids that several different articles had. The first keeps it, and the others have a suffix."""

    def note_columns(self, use: ColumnUse) -> None:
        for other in self.columns[-100:]:
            if (other.used, other.unused) == (use.used, use.unused):
                other.tables += 1
                return
        self.columns.append(use)

    def name(self, articles: int) -> str:
        """What to call the input in a list."""
        return _some(self.used) or f"{articles:,} article{'s' * (articles != 1)}"

    def lines(self, obvious: bool = True) -> Iterator[str]:
        """As a person would be told. It is `obvious` that a column gave the field of its own name."""
        if len(self.used) > 1:
            yield f"Read {_some(self.used)}"
        for use in self.columns[:_LISTED]:
            if obvious or use.unused or any(column.lower() != own for column, own in use.used.items()):
                yield str(use)
        for reason in dict.fromkeys(self.unused.values()):
            names = [name for name, own in self.unused.items() if own == reason]
            yield f"Not used: {_some(names)} ({reason})"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
