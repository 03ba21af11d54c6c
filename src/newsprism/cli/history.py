"""The commands that show how a collection's articles came, and take an import out."""

from pathlib import Path

import click

from newsprism.cli.options import output_option
from newsprism.cli.run import Run, with_run
from newsprism.cli.stored import db_option, opened
from newsprism.runtime.progress import log


@click.command()
@db_option
@output_option
@with_run
def imports(run: Run, db: Path, output: Path | None) -> None:
    """List each upload, `add` and feed, with what it brought."""
    from newsprism.collection.storage.imports import Import
    from newsprism.report.results import as_row, columns_of
    from newsprism.report.terminal import show_rows

    run.guard([], output, db=db)
    rows = list(map(as_row, opened(db).imports()))
    shown = [{name: row[name] for name in row if name != "notes"} for row in rows]
    run.emit(rows, columns_of(Import), output, lambda: show_rows(shown, "Nothing has been imported."))


@click.command()
@click.argument("import_id", metavar="IMPORT", type=int)
@db_option
@output_option
@with_run
def undo(run: Run, import_id: int, db: Path, output: Path | None) -> None:
    """Take an import out, and restore what it replaced.

    IMPORT is an id from `imports`. Articles that another import has brought too stay. A feed is unfollowed.
    """
    from newsprism.report.results import as_row

    run.guard([], output, db=db)
    done = as_row(opened(db).undo(import_id))
    run.emit([done], list(done), output, lambda: None)
    log.info(
        "Removed: {removed:,} · Restored: {restored:,} · Kept for other imports: {kept:,}".format(**done)
    )


@click.command()
@click.argument("article")
@db_option
@output_option
@with_run
def versions(run: Run, article: str, db: Path, output: Path | None) -> None:
    """Give the earlier versions of an article, the oldest first."""
    from newsprism.collection.storage.versions import VERSION_COLUMNS
    from newsprism.report.terminal import show_rows

    run.guard([], output, db=db)
    rows = [version.to_dict() for version in opened(db).versions(article)]
    shown = [{name: row[name] for name in ("replaced", "title", "published")} for row in rows]
    run.emit(rows, VERSION_COLUMNS, output, lambda: show_rows(shown, "It has had no other version."))
