"""The commands that list, fit and measure systems."""

import json
from pathlib import Path
from typing import Any

import click

import newsprism
from newsprism.cli.options import PATH, device_option, html_option, settings_option
from newsprism.cli.run import Run, with_reading
from newsprism.runtime.progress import log

data_argument = click.argument("data", metavar="DATA...", nargs=-1, required=True, type=PATH)
two_way_option = click.option(
    "--two-way", is_flag=True, help="Keep only satire and trusted, as the paper does."
)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print an array of objects.")
def systems(as_json: bool) -> None:
    """List the papers' systems."""
    from newsprism import api

    rows = [info.to_dict() for info in api.systems()]
    if as_json:
        click.echo(json.dumps(rows))
    else:
        from newsprism.report.terminal import show_rows

        show_rows(rows)


@click.command()
@click.argument("system")
@data_argument
@click.option("-o", "--output", type=PATH, required=True, help="The folder to save the system in.")
@click.option(
    "--sample", type=click.IntRange(min=2), help="Use only this many examples, evenly over the labels."
)
@two_way_option
@settings_option
@device_option
@with_reading
def train(
    run: Run,
    system: str,
    data: tuple[Path, ...],
    output: Path,
    sample: int | None,
    two_way: bool,
    settings: dict,
    device: str,
) -> None:
    """Train one of the papers' systems.

    SYSTEM is a name from `newsprism systems`, such as gat-2-heads. DATA is articles with a column of labels,
    or a table of rated pairs and their articles. If training is interrupted, the same command resumes it.
    """
    newsprism.train(
        system, data, output, settings=settings, sample=sample, two_way=two_way, device=device, **run.reading
    )
    log.info("Saved in %s", output)


@click.command()
@data_argument
@click.option("--system", "names", multiple=True, metavar="NAME_OR_DIR", help="Repeat it to compare several.")
@click.option("--json", "as_json", is_flag=True, help="Print an array with an object for each system.")
@html_option
@two_way_option
@settings_option
@device_option
@with_reading
def evaluate(
    run: Run,
    data: tuple[Path, ...],
    names: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    two_way: bool,
    settings: dict,
    device: str,
) -> None:
    """Measure systems against labels or ratings.

    DATA is as for train. Without --system, the default is measured.
    """
    from newsprism.report import evaluation

    run.guard(data, html=html)
    results = newsprism.evaluate(
        data, *names, two_way=two_way, settings=settings, device=device, **run.reading
    )
    if html:
        evaluation.write_evaluation(results, html)
    if as_json:
        click.echo(json.dumps([result.to_dict() for result in results]))
    else:
        evaluation.show_evaluation(results)


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True, file_okay=False))
@click.option("-o", "--output", type=PATH, required=True, help="The folder to save the weights in.")
@click.option(
    "--only",
    type=click.Choice(["similarity", "stories", "credibility", "encoder"]),
    help="Fit just this. The encoder is trained only on request.",
)
@with_reading
def refit(run: Run, data: Path, output: Path, only: Any) -> None:
    """Fit the default system to a folder of data.

    For your own ratings, DATA holds train.csv (a, b, Overall) and articles.jsonl or the like. Use the
    result with --system.
    """
    newsprism.refit(data, output, only=only, **run.reading)
    log.info("Saved in %s", output)
