"""The commands that give vectors, neighbours and duplicates."""

from pathlib import Path
from typing import Any

import click

from newsprism.cli.options import (
    cluster_option,
    device_option,
    inputs_argument,
    output_option,
    stacked,
    system_option,
)
from newsprism.cli.run import Run, with_reading
from newsprism.runtime.progress import log

_ROWS_SHOWN = 40
_usual = stacked(inputs_argument, output_option, system_option, device_option, cluster_option)


def _show(rows: list[dict[str, Any]], when_empty: str) -> None:
    from newsprism.report.terminal import show_rows

    show_rows(rows[:_ROWS_SHOWN], when_empty)
    if len(rows) > _ROWS_SHOWN:
        click.echo(f"These are {_ROWS_SHOWN} of {len(rows):,}. For all of them, use -o FILE.")


@click.command()
@_usual
@with_reading
def embed(run: Run, inputs: tuple[str, ...], output: Path | None, **running: Any) -> None:
    """Give a vector for each article, in one space for all languages."""
    from newsprism import api

    run.guard(inputs, output)
    found = api.embed(run.read(inputs, dates=False), **running)
    shown = [{"id": one.id, "lang": one.lang, "vector": f"{len(one.vector)} numbers"} for one in found]
    run.emit((one.to_dict() for one in found), ("id", "lang", "vector"), output, lambda: _show(shown, ""))


@click.command()
@click.option(
    "-k", type=int, default=10, show_default=True, help="How many neighbours each article may have."
)
@click.option("--threshold", type=float, default=0.5, show_default=True, help="The least similarity.")
@_usual
@with_reading
def neighbours(run: Run, inputs: tuple[str, ...], output: Path | None, **running: Any) -> None:
    """Give the pairs of articles that are nearest to each other, as an edge list."""
    from newsprism import api
    from newsprism.report.results import as_row

    run.guard(inputs, output)
    rows = list(map(as_row, api.neighbours(run.read(inputs, dates=False), **running)))
    run.emit(rows, ("a", "b", "similarity"), output, lambda: _show(rows, "No two articles are so alike."))


@click.command()
@click.option("--against", metavar="INPUT", multiple=True, help="Drop only what these articles also have.")
@_usual
@with_reading
def dedupe(
    run: Run, inputs: tuple[str, ...], output: Path | None, against: tuple[str, ...], **running: Any
) -> None:
    """Say which articles to keep, and which are copies or reprints of another."""
    from newsprism import api
    from newsprism.clustering.duplicates import Duplicate
    from newsprism.report.results import as_row, columns_of

    run.guard([*inputs, *against], output)
    found = api.dedupe(run.read(inputs), against=run.read(against) if against else None, **running)
    shown = [
        {"dropped": one.id, "reason": one.reason, "duplicate of": one.duplicate_of} for one in found.filtered
    ]
    run.emit(map(as_row, found), columns_of(Duplicate), output, lambda: _show(shown, "Nothing to drop."))
    shares = f"{found.duplicate_ratio:.1%}; exact: {found.exact_duplicate_ratio:.1%}"
    log.info("Dropped: %s", f"{len(shown):,} of {len(found):,} ({shares})")
