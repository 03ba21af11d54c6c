"""The commands that follow feeds and queries, and the server."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsprism.cli.options import PATH, Decorator, output_option, stacked
from newsprism.cli.run import Run, with_reading, with_run
from newsprism.cli.stored import db_option, mode_option, opened, with_filter
from newsprism.collection.feeds.settings import Polling
from newsprism.errors import InputError
from newsprism.runtime.progress import log

if TYPE_CHECKING:
    from newsprism.collection.feeds.polling import Poll
    from newsprism.collection.storage.filters import Filter

_DEFAULT_PORT = 8750


def _polling_option(flag: str, name: str, least: float, unit: str, summary: str) -> Decorator:
    default, kind = getattr(Polling, name), click.FloatRange(least)
    return click.option(flag, name, type=kind, default=default, show_default=True, metavar=unit, help=summary)


_polling_options = stacked(
    _polling_option("--every", "minutes", 0.01, "MINUTES", "Between polls of a feed."),
    _polling_option("--spacing", "spacing", 0, "SECONDS", "Between requests to a host."),
    _polling_option("--timeout", "timeout", 0.1, "SECONDS", "For one download."),
    click.option(
        "--pages/--no-pages",
        default=Polling.pages,
        help="Fetch the full articles, or keep what the feeds give.",
    ),
)


@click.command()
@click.argument("sources", metavar="[FEED]...", nargs=-1)
@db_option
@click.option("--once", is_flag=True, help="Poll each feed once and end, as from cron.")
@_polling_options
@with_reading
def watch(run: Run, sources: tuple[str, ...], db: Path, once: bool, **polling: Any) -> None:
    """Follow feeds, and add their articles to a collection.

    FEED is an address or an OPML file. The collection remembers its feeds, so later runs need none.
    """
    from newsprism.article.addresses import is_address, without_login
    from newsprism.formats.feeds import listed_feeds
    from newsprism.formats.sources import load

    def report(poll: Poll) -> None:
        if poll.error:
            run.skip(f"{poll.url}: {poll.error}")
        elif poll.added or poll.notice:
            log.info("%r: %d new%s", poll.url, poll.added, f"; {poll.notice!r}" if poll.notice else "")

    collection = opened(db, create=bool(sources))
    for source in sources:
        try:
            for url in [source] if is_address(source) else listed_feeds(load(Path(source)).whole("feed")):
                collection.feeds.add(url, typed=url == source)
        except InputError as error:
            raise InputError(f"{without_login(source)}: {error}") from error
    if not collection.feeds.all():
        raise click.UsageError("The collection follows no feed yet. Name one, or an OPML file.")
    how = Polling(**polling, allow_private=run.options.allow_private)
    collection.watch(how, stop=None if once else threading.Event(), on_poll=report)


@click.command()
@db_option
@output_option
@click.option(
    "--remove", "unwanted", metavar="ADDRESS_OR_ID", help="Stop following this feed. Its articles stay."
)
@with_run
def feeds(run: Run, db: Path, output: Path | None, unwanted: str | None) -> None:
    """List the feeds that a collection follows, and how each has fared."""
    from newsprism.collection.storage.subscriptions import Subscription
    from newsprism.report import terminal, wording
    from newsprism.report.results import as_row, columns_of

    run.guard([], output, db=db)
    collection = opened(db)
    if unwanted:
        collection.feeds.remove(unwanted)
    followed = collection.feeds.all()
    shown = [
        {"id": feed.id, "feed": feed.url, "status": feed.status, "last article": wording.ago(feed.last_new)}
        | {"problem": feed.error if feed.status == "failing" else feed.notice}
        for feed in followed
    ]
    run.emit(
        map(as_row, followed),
        columns_of(Subscription),
        output,
        lambda: terminal.show_rows(shown, "No feeds."),
    )


@click.command()
@click.argument("query", required=False)
@db_option
@output_option
@mode_option
@click.option(
    "--stories", "list_stories", is_flag=True, help="Give the relevant stories instead of the counts."
)
@click.option("--atom", type=PATH, help="Write the latest hundred stories to this file, as an Atom feed.")
@click.option("--remove", is_flag=True, help="Stop tracking the query.")
@with_run
@with_filter
def track(
    run: Run,
    query: str | None,
    db: Path,
    output: Path | None,
    mode: Any,
    list_stories: bool,
    atom: Path | None,
    remove: bool,
    where: Filter,
) -> None:
    """Save a query, and count its coverage by day, country, language and source.

    Without QUERY, list the saved queries.
    """
    from newsprism.clustering.story import Story
    from newsprism.collection.storage.facets import Tally
    from newsprism.collection.storage.trackers import Tracker
    from newsprism.formats.output import whole_file
    from newsprism.report.atom import ENTRIES, atom_feed
    from newsprism.report.results import as_row, columns_of
    from newsprism.report.terminal import show_rows

    def emit(results: list, kind: type, when_empty: str, shown: tuple[str, ...] = ()) -> None:
        rows = list(map(as_row, results))
        brief = [{name: row[name] for name in shown or row} for row in rows]
        run.emit(rows, columns_of(kind), output, lambda: show_rows(brief, when_empty))

    run.guard([], output, atom, db)
    collection = opened(db)
    if query is None:
        emit(collection.trackers.all(), Tracker, "No query is tracked.")
    elif remove:
        collection.untrack(query, mode=mode)
    else:
        limit = len(collection) if list_stories else ENTRIES if atom else 0
        coverage = collection.coverage(collection.track(query, mode=mode).id, where=where, limit=limit)
        if atom:
            with whole_file(atom, binary=True) as stream:
                stream.write(atom_feed(coverage, f"http://127.0.0.1:{_DEFAULT_PORT}"))
        if list_stories:
            emit(coverage.stories, Story, "No story is relevant so far.", ("id", "headline", "articles"))
        else:
            emit(coverage.tallies, Tally, "No story is relevant so far.")


@click.command()
@db_option
@click.option("--port", type=click.IntRange(0, 65535), default=_DEFAULT_PORT, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs a token.")
@click.option(
    "--token", envvar="NEWSPRISM_TOKEN", help="The password for every request. Better set in NEWSPRISM_TOKEN."
)
@click.option(
    "--translator",
    metavar="[MODEL]",
    is_flag=False,
    flag_value="default",
    help="Offer translations into English, by this model or the default. Needs the translate extra.",
)
@_polling_options
@with_reading
def serve(
    run: Run, db: Path, port: int, host: str, token: str | None, translator: str | None, **polling: Any
) -> None:
    """Serve a collection's web app and HTTP API, and poll its feeds."""
    from newsprism.web import server

    listener = server.listen(host, port, token)
    how = Polling(**polling, allow_private=run.options.allow_private)
    server.serve(opened(db, create=True), listener, how, token, translator)
