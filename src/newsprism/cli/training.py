"""The commands that fit models."""

from pathlib import Path

import click

from newsprism.cli.run import PATH, Run, with_run
from newsprism.progress import log


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True, file_okay=False))
@click.option("-o", "--output", type=PATH, required=True, help="The folder to save the weights in.")
@with_run
def refit(run: Run, data: Path, output: Path) -> None:
    """Fit the default system to a folder of data.

    For your own ratings, DATA holds train.csv (a, b, Overall) and articles.jsonl or the like. Use the
    result with --system.
    """
    from newsprism.fitting.refit import refit
    from newsprism.weights import Weights

    refit(data, Weights(output), run.options)
    log.info("Saved in %s", output)
