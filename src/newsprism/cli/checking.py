"""The command that looks for satire, hoaxes and propaganda."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from newsprism.cli.options import (
    cluster_option,
    device_option,
    html_option,
    inputs_argument,
    output_option,
    settings_option,
    system_option,
)
from newsprism.cli.run import Run, with_reading
from newsprism.runtime.progress import log


@click.command()
@inputs_argument
@output_option
@html_option
@system_option
@settings_option
@device_option
@cluster_option
@with_reading
def check(
    run: Run,
    inputs: tuple[str, ...],
    output: Path | None,
    html: Path | None,
    system: str | None,
    settings: dict,
    device: str,
    cluster: str | None,
) -> None:
    """Say which articles read like satire, a hoax or propaganda.

    This judges how a text is written, not whether it is true.
    """
    from newsprism import api
    from newsprism.credibility.verdict import ROW_COLUMNS, Verdict
    from newsprism.report import pages, terminal, wording

    run.guard(inputs, output, html)
    verdicts: Iterable[Verdict] = api.verdicts(
        run.read(inputs, dates=False), system=system, settings=settings, device=device, cluster=cluster
    )
    if html:
        pages.write_verdicts(verdicts := list(verdicts), html)
    counts = Counter[str]()

    def rows() -> Iterator[dict]:
        for verdict in verdicts:
            counts[verdict.verdict] += 1
            yield verdict.to_dict()

    run.emit(rows(), ROW_COLUMNS, output, lambda: terminal.show_verdicts(list(verdicts)))
    if output:
        log.info(wording.tally(counts))
