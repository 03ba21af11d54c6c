"""The command that says what each article is about."""

from pathlib import Path

import click

from newsprism.cli.options import cluster_option, device_option, inputs_argument, output_option, system_option
from newsprism.cli.run import Run, with_reading

_NAMES_SHOWN = 5


@click.command()
@inputs_argument
@output_option
@system_option
@device_option
@cluster_option
@with_reading
def annotate(
    run: Run,
    inputs: tuple[str, ...],
    output: Path | None,
    system: str | None,
    device: str,
    cluster: str | None,
) -> None:
    """Give each article's topic, kind, countries and names.

    Names are of people, organisations, places and diseases, each with its position in the article.
    """
    from newsprism import api
    from newsprism.report.terminal import show_rows
    from newsprism.text.annotation import ROW_COLUMNS

    run.guard(inputs, output)
    found = api.annotations(run.read(inputs, dates=False), system=system, device=device, cluster=cluster)

    def brief(one: api.Annotation) -> dict[str, object]:
        names = list(dict.fromkeys(entity.name for entity in one.entities))
        more = [f"and {len(names) - _NAMES_SHOWN} more"] * (len(names) > _NAMES_SHOWN)
        return one.to_dict() | {
            "countries": " ".join(one.countries),
            "entities": ", ".join(names[:_NAMES_SHOWN] + more),
        }

    run.emit(
        (one.to_dict() for one in found), ROW_COLUMNS, output, lambda: show_rows(list(map(brief, found)))
    )
