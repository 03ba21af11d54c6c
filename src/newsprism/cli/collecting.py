"""The commands that fill, search, edit and export a collection."""

import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsprism.cli.options import (
    breadth_option,
    cluster_option,
    device_option,
    inputs_argument,
    output_option,
)
from newsprism.cli.run import Run, with_reading, with_run
from newsprism.cli.stored import collection_system_option, db_option, mode_option, opened, with_filter
from newsprism.runtime.progress import log

if TYPE_CHECKING:
    from newsprism.collection.storage.filters import Filter

_OUTCOMES = {"removed": "Removed earlier, and left out without --restore"}


@click.command()
@inputs_argument
@db_option
@output_option
@click.option(
    "--replace", is_flag=True, help="Let a different article take the place of a stored one with its id."
)
@click.option("--restore", is_flag=True, help="Take back articles that you have removed.")
@breadth_option(note="A new collection keeps it; `regroup` changes it.")
@collection_system_option
@device_option
@cluster_option
@with_reading
def add(
    run: Run,
    inputs: tuple[str, ...],
    db: Path,
    output: Path | None,
    replace: bool,
    restore: bool,
    breadth: float | None,
    system: str | None,
    device: str,
    cluster: str | None,
) -> None:
    """Store articles in a collection, and place them in its stories.

    If it is interrupted, the same command adds the rest.
    """
    from newsprism.collection.adding import Addition
    from newsprism.report.results import as_row, columns_of

    run.guard(inputs, output, db=db)
    articles = run.read(inputs, storing=True)
    additions = opened(db, create=True, breadth=breadth, system=system).add(
        articles, replace=replace, restore=restore, device=device, cluster=cluster, on_skip=run.skip
    )
    run.emit(map(as_row, additions), columns_of(Addition), output, lambda: None)
    counts = Counter(addition.outcome for addition in additions)
    said = [f"{_OUTCOMES.get(outcome, outcome.capitalize())}: {count:,}" for outcome, count in counts.items()]
    log.info(" · ".join([*said, f"Import {additions.import_id}"]) if said else "Nothing to add")


@click.command()
@click.argument("query", required=False)
@db_option
@output_option
@mode_option
@click.option("--like", metavar="INPUT", help="Search by the whole article in this file or at this address.")
@click.option("-n", "--limit", type=int, default=20, show_default=True, help="How many articles to give.")
@with_reading
@with_filter
def search(
    run: Run,
    query: str | None,
    db: Path,
    output: Path | None,
    mode: Any,
    like: str | None,
    limit: int,
    where: Filter,
) -> None:
    """Find stored articles by meaning, by exact words, or by another article."""
    from newsprism.formats.articles import only_article
    from newsprism.report.results import SEARCH_COLUMNS, search_row
    from newsprism.report.terminal import show_rows
    from newsprism.text.profile import start_loading

    if (query is None) == (like is None):
        raise click.UsageError("Give either a QUERY or --like.")
    run.guard([like] if like else [], output, db=db)
    collection = opened(db)
    start_loading(collection.model)
    wanted = only_article(run.read([like]), like) if like else query or ""
    rows = list(map(search_row, collection.search(wanted, mode=mode, where=where, limit=limit)))
    shown = [{name: row[name] for name in ("score", "lang", "title", "source", "story")} for row in rows]
    run.emit(rows, SEARCH_COLUMNS, output, lambda: show_rows(shown, "No article matches."))


@click.command()
@db_option
@output_option
@with_run
@with_filter
def export(run: Run, db: Path, output: Path | None, where: Filter) -> None:
    """Write out every stored article, with its story and its own columns."""
    from newsprism.formats.output import write_json_lines

    if output and output != Path("-"):
        opened(db).export(output, where=where)
    else:
        write_json_lines(opened(db).rows(where=where), sys.stdout)


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@db_option
@click.option(
    "--before", metavar="DATE", help="Remove all that was published, or else added, before this day."
)
@click.option(
    "--older-than", type=click.IntRange(0, 100_000), metavar="DAYS", help="The same, counted back from now."
)
@with_run
def remove(run: Run, ids: tuple[str, ...], db: Path, before: str | None, older_than: int | None) -> None:
    """Remove articles from a collection, by id or by age."""
    if bool(ids) + (before is not None) + (older_than is not None) != 1:
        raise click.UsageError("Give ids, --before or --older-than.")
    limit = before if older_than is None else datetime.now(UTC) - timedelta(older_than)
    log.info("Removed: %s", f"{opened(db).remove(ids, before=limit):,}")


@click.command()
@click.argument("article")
@click.argument("story", required=False)
@db_option
@with_run
def move(run: Run, article: str, story: str | None, db: Path) -> None:
    """Move an article to a story, or to a new one, and print that story's id."""
    click.echo(opened(db).move(article, story))


@click.command()
@click.argument("story")
@click.argument("into")
@db_option
@with_run
def merge(run: Run, story: str, into: str, db: Path) -> None:
    """Make one story part of another, and print that story's id."""
    click.echo(opened(db).merge(story, into))


@click.command()
@db_option
@output_option
@breadth_option(note="The collection keeps it.")
@collection_system_option
@with_run
def regroup(run: Run, db: Path, output: Path | None, breadth: float | None, system: str | None) -> None:
    """Group all of a collection's articles anew.

    The larger part of a story keeps its id, and your moves and merges stand.
    """
    from newsprism.report.results import as_row

    run.guard([], output, db=db)
    done = as_row(opened(db, system=system).regroup(breadth=breadth))
    run.emit([done], list(done), output, lambda: None)
    log.info(
        "Stories: {stories:,}, from {stories_before:,} · Moved: {moved:,} of {articles:,} articles".format(
            **done
        )
    )
