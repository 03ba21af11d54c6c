"""What the commands on a collection share: its file, and filters."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsprism.cli.options import stacked

if TYPE_CHECKING:
    from newsprism.collection.store import Collection

db_option = click.option(
    "--db",
    type=click.Path(path_type=Path, dir_okay=False),
    envvar="NEWSPRISM_DB",
    default="newsprism.db",
    show_default=True,
    help="The collection's file.",
)
collection_system_option = click.option(
    "--system", metavar="DIR", help="Use this refitted model, or `default`. The collection keeps it."
)
mode_option = click.option(
    "--mode",
    type=click.Choice(["auto", "meaning", "exact"]),
    default="auto",
    help="auto is exact for a query with AND, OR or NOT, or wholly in quotes.",
)
_FILTERS = {
    "since": ("DATE", "Only articles from this day on."),
    "until": ("DATE", "Only articles up to this day."),
    "lang": ("CODE", "Only articles in this language. Repeat it for several."),
    "source": ("NAME", "Only articles from this outlet. Repeat it for several."),
    "country": ("CODE", "Only articles about this country. Repeat it for several."),
    "topic": ("TOPIC", "Only articles on this topic, such as sport or health. Repeat it for several."),
    "kind": ("KIND", "Only news, opinion, roundup or evergreen. Repeat it for several."),
    "entity": ("NAME", "Only articles with this among their main names. Repeat it for several."),
}


def opened(
    db: Path, create: bool = False, breadth: float | None = None, system: str | None = None
) -> Collection:
    """The collection, which is closed when the command ends."""
    from newsprism.collection.store import Collection

    return click.get_current_context().with_resource(
        Collection(db, create=create, breadth=breadth, system=system)
    )


def with_filter(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the filter options, as one argument `where`."""

    @wraps(command)
    def wrapper(*run: Any, **given: Any) -> None:
        from newsprism.collection.storage.filters import Filter

        where = Filter(**{name: given.pop(name) for name in _FILTERS})
        command(*run, where=where, **given)

    options = (
        click.option(f"--{name}", metavar=unit, help=summary, multiple=unit != "DATE")
        for name, (unit, summary) in _FILTERS.items()
    )
    return stacked(*options)(wrapper)
