"""The commands that group and compare."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsprism.cli.options import (
    PATH,
    breadth_option,
    cluster_option,
    device_option,
    html_option,
    inputs_argument,
    output_option,
    settings_option,
    system_option,
)
from newsprism.cli.run import Run, with_reading, with_run
from newsprism.cli.stored import opened, with_filter
from newsprism.examples import EXAMPLES
from newsprism.runtime.progress import log

if TYPE_CHECKING:
    from newsprism.clustering.story import Story
    from newsprism.collection.storage.filters import Filter


@click.command()
@inputs_argument
@output_option
@html_option
@breadth_option(default=0)
@system_option
@device_option
@cluster_option
@click.option(
    "--db", type=click.Path(path_type=Path, dir_okay=False), help="List this collection's stories instead."
)
@click.option(
    "--order",
    type=click.Choice(["top", "growing", "new", "largest", "dismissed"]),
    help="With --db: top, unless given. Only new and largest have single reports.",
)
@click.option("-n", "--limit", type=click.IntRange(1), help="With --db: how many stories to give.")
@with_reading
@with_filter
def stories(
    run: Run,
    inputs: tuple[str, ...],
    output: Path | None,
    html: Path | None,
    breadth: float,
    system: str | None,
    device: str,
    cluster: str | None,
    db: Path | None,
    order: Any,
    limit: int | None,
    where: Filter,
) -> None:
    """Group articles into stories, or list those of a collection.

    INPUT is a table, JSON, text, page, feed or WARC file, a folder of these, an address, or - for standard
    input.
    """
    if db and (inputs or breadth or system):
        raise click.UsageError("--db lists stored stories, and takes no INPUT, --breadth or --system.")
    if db:
        run.guard([db], output, html, db)
        _list_stored(run, opened(db).stories(order or "top", where=where, limit=limit or -1), output, html)
        return
    if order or limit or where.to_dict():
        raise click.UsageError("Filters, --order and --limit are for a collection. Name one with --db.")
    from newsprism.catalogue.selection import model_for
    from newsprism.text.profile import WORTH_PROCESSES, start_loading

    run.guard(inputs, output, html)
    articles = run.read(inputs)
    if 0 < len(articles) < WORTH_PROCESSES and device == "cpu" and not cluster:
        start_loading(model_for(system, "stories"))
    # These load meanwhile.
    from newsprism import api
    from newsprism.clustering.story import ROW_COLUMNS, story_rows
    from newsprism.report import pages, terminal, wording

    found = api.stories(articles, breadth=breadth, system=system, device=device, cluster=cluster)
    if html:
        pages.write_html(found, html)
    run.emit(story_rows(found, articles), ROW_COLUMNS, output, lambda: terminal.show_stories(found))
    if output:
        log.info(wording.summary(found))


def _list_stored(run: Run, found: list[Story], output: Path | None, html: Path | None) -> None:
    from newsprism.clustering.story import STORY_COLUMNS
    from newsprism.report import pages, terminal
    from newsprism.report.results import as_row

    if html:
        pages.write_html(found, html)
    run.emit(map(as_row, found), STORY_COLUMNS, output, lambda: terminal.show_stories(found))


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--json", "as_json", is_flag=True, help="Print the scores and evidence as JSON.")
@html_option
@system_option
@with_reading
def compare(run: Run, a: str, b: str, as_json: bool, html: Path | None, system: str | None) -> None:
    """Say how alike two articles are, and why."""
    from newsprism import api
    from newsprism.catalogue.selection import model_for
    from newsprism.formats.articles import only_article
    from newsprism.text.profile import start_loading

    run.guard([a, b], html=html)
    start_loading(model_for(system, "similarity"))
    comparison = api.compare(*(only_article(run.read([path]), path) for path in (a, b)), system=system)
    if html:
        from newsprism.report.pages import write_html

        write_html(comparison, html)
    if as_json:
        click.echo(json.dumps(comparison.to_dict(), ensure_ascii=False))
    else:
        from newsprism.report.terminal import show_comparison

        show_comparison(comparison)


@click.command()
@click.argument("pairs", type=PATH)
@inputs_argument
@output_option
@system_option
@settings_option
@device_option
@cluster_option
@with_reading
def score(
    run: Run,
    pairs: Path,
    inputs: tuple[str, ...],
    output: Path | None,
    system: str | None,
    settings: dict,
    device: str,
    cluster: str | None,
) -> None:
    """Score many pairs of articles.

    PAIRS is a table of article ids, in columns a and b or as SemEval's pair_id.
    """
    from newsprism import api
    from newsprism.formats.pairs import read_pairs
    from newsprism.report.terminal import show_scores

    run.guard([pairs, *inputs], output)
    listed = read_pairs(pairs, run.options)
    scores = api.score(
        listed,
        run.read(inputs),
        system=system,
        settings=settings,
        device=device,
        cluster=cluster,
        on_skip=run.skip,
    )
    columns = list(api.Scores("", "").to_dict())
    labelled = any("pairid" in pair.columns for pair in listed)
    columns = ["pair_id"] * labelled + columns
    rows = (
        ({"pair_id": pair.columns.get("pairid")} if labelled else {}) | scored.to_dict()
        for pair, scored in zip(listed, scores, strict=True)
    )
    run.emit(rows, columns, output, lambda: show_scores(scores))


@click.command()
@html_option
@with_run
def demo(run: Run, html: Path | None) -> None:
    """Group a few dozen invented articles."""
    from newsprism import api
    from newsprism.report import pages, terminal

    run.guard([EXAMPLES], html=html)
    found = api.stories(EXAMPLES)
    click.echo("These articles, and the people and outlets in them, are invented.\n")
    terminal.show_stories(found)
    if html:
        pages.write_html(found, html)
        log.info("Wrote %s", html)
