"""What every command shares: reading its input, writing its rows, and its exit status."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsprism.cli.options import reading_options, running_options
from newsprism.errors import InputError, NewsprismError
from newsprism.runtime.progress import log
from newsprism.runtime.settings import use

if TYPE_CHECKING:
    from newsprism.article import Article

EXIT_SKIPPED, EXIT_INTERRUPTED = 3, 130
_RECORDED = (
    *("breadth", "k", "threshold", "device", "date_order", "query", "mode", "order"),
    *("since", "until", "lang", "source", "country", "topic", "kind", "entity"),
)


def _printable(message: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", message)


def _settings() -> dict[str, Any]:
    """What the command was asked, but for paths and addresses, which may be private."""
    given = (context := click.get_current_context()).params
    own = {name: given[name] for name in _RECORDED if given.get(name) not in (None, (), {})}
    return {"command": context.info_name, **own, "system": Path(given.get("system") or "default").name}


class Run:
    """One run of a command."""

    def __init__(
        self,
        column: Mapping[str, str],
        date_order: Any = None,
        encoding: str | None = None,
        allow_private: bool = False,
    ) -> None:
        from newsprism.formats.options import ReadOptions

        columns = {field.lower(): name for field, name in column.items()}
        self.reading: Any = {"columns": columns, "date_order": date_order, "encoding": encoding}
        self.reading |= {"allow_private": allow_private, "on_skip": self.skip}
        self.options = ReadOptions(**self.reading)
        self.skipped = 0

    def skip(self, message: str) -> None:
        self.skipped += 1
        click.echo(_printable(f"Skipped {message}"), err=True)

    def read(self, inputs: Sequence[str], dates: bool = True, storing: bool = False) -> Sequence[Article]:
        from newsprism import spool
        from newsprism.formats.sources import STANDARD_INPUT

        if not inputs and sys.stdin.isatty():
            raise click.UsageError("Name a file or folder of articles, or pipe them in.")
        skipped_before = self.skipped
        articles = spool(inputs or [STANDARD_INPUT], dates=dates, **self.reading)
        for line in articles.reading.lines(obvious=storing):
            log.info("%s", _printable(line))
        if not articles and self.skipped > skipped_before:
            raise InputError("No article could be read.")
        return articles

    def guard(
        self,
        inputs: Sequence[str | Path],
        output: Path | None = None,
        html: Path | None = None,
        db: Path | None = None,
    ) -> None:
        from newsprism.formats.output import OUTPUT_SUFFIXES, check_destination

        if output and html and output.resolve() == html.resolve():
            raise click.UsageError("-o and --html name the same file.")
        for path, suffixes in ((output, OUTPUT_SUFFIXES), (html, None)):
            if path and not (path is output and path == Path("-")):
                # A file that is piped in is an input too.
                check_destination(path, [*inputs, *filter(Path.is_file, [Path("/dev/stdin")])], suffixes)
                if db and path.resolve() == db.resolve():
                    raise InputError(f"{path} is the collection, and will not be overwritten")

    def emit(
        self,
        rows: Iterable[Mapping[str, Any]],
        columns: Sequence[str],
        output: Path | None,
        show: Callable[[], None],
    ) -> None:
        """Rows go to the file; without one, a terminal gets `show` and a pipe gets JSON Lines."""
        from newsprism.formats.output import write_json_lines, write_rows

        if output and output != Path("-"):
            write_rows(rows, columns, output, _settings())
        elif sys.stdout.isatty() and not output:
            show()
        else:
            write_json_lines(rows, sys.stdout)


def with_run(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a `Run`, and turn its errors into messages."""

    @wraps(command)
    def wrapper(model: str | None, quiet: bool, **given: Any) -> None:
        reading = {
            name: given.pop(name) for name in ("date_order", "encoding", "allow_private") if name in given
        }
        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.ERROR if quiet else logging.INFO)
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        try:
            if model:
                use(base_model=Path(model))
            run = Run(given.pop("column", {}), **reading)
            command(run, **given)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # click ends quietly on a closed pipe.
        except KeyboardInterrupt:
            sys.exit(EXIT_INTERRUPTED)
        except (NewsprismError, OSError) as error:
            raise click.ClickException(_printable(str(error))) from error
        if run.skipped:
            click.echo(f"Rows or files skipped: {run.skipped:,}", err=True)
            sys.exit(EXIT_SKIPPED)

    return running_options(wrapper)


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """`with_run`, for a command that reads the user's files or addresses."""
    return reading_options(with_run(command))
