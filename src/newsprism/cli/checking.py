"""The command that looks for satire, hoaxes and propaganda."""

from pathlib import Path

import click

from newsprism.cli.run import (
    Run,
    device_option,
    html_option,
    inputs_argument,
    output_option,
    settings_option,
    system_option,
    with_run,
)
from newsprism.progress import log


@click.command()
@inputs_argument
@output_option
@html_option
@system_option
@settings_option
@device_option
@with_run
def check(
    run: Run,
    inputs: tuple[Path, ...],
    output: Path | None,
    html: Path | None,
    system: str | None,
    settings: dict,
    device: str,
) -> None:
    """Say which articles read like satire, a hoax or propaganda.

    This judges how a text is written, not whether it is true.
    """
    from newsprism import api
    from newsprism.credibility.verdict import ROW_COLUMNS
    from newsprism.report import pages, terminal, wording

    run.guard(inputs, output, html)
    verdicts = api.check(run.read(inputs, dates=False), system=system, settings=settings, device=device)
    if html:
        pages.write_verdicts(verdicts, html)
    run.emit(
        (verdict.to_dict() for verdict in verdicts),
        ROW_COLUMNS,
        output,
        lambda: terminal.show_verdicts(verdicts),
    )
    if output:
        log.info(wording.tally(verdicts))
