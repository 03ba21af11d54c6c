"""The options that several commands take."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def stacked(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _assignments(context: click.Context, parameter: click.Parameter, items: Sequence[str]) -> dict[str, str]:
    if malformed := [item for item in items if "=" not in item]:
        raise click.BadParameter(f"{malformed[0]!r} has no equals sign")
    assigned = dict(item.split("=", 1) for item in items)
    if lost := [item for item in items if assigned[item.partition("=")[0]] != item.partition("=")[2]]:
        raise click.BadParameter(f"{lost[0].partition('=')[0]!r} is given more than one value")
    return assigned


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_assignments,
    help="Change a system's setting.",
)
PATH = click.Path(path_type=Path, allow_dash=True)
inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1)
output_option = click.option(
    "-o", "--output", type=PATH, help="Write rows to this .jsonl, .json, .csv, .tsv, .xlsx or .parquet file."
)
html_option = click.option("--html", type=PATH, help="Write a self-contained report to this file.")
system_option = click.option("--system", metavar="NAME_OR_DIR", help="Use a system other than the default.")

device_option = click.option(
    "--device", default="cpu", help="Where the model runs: cpu or cuda; for the papers' systems also mps."
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."
)

reading_options = stacked(
    click.option(
        "--column",
        multiple=True,
        metavar="FIELD=NAME",
        callback=_assignments,
        help="Say which column holds a field: text=Body.",
    ),
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read dates like 01/02/2024."
    ),
    click.option("--encoding", metavar="NAME", help="The input's encoding, where the guess is wrong."),
    click.option(
        "--allow-private", is_flag=True, help="Follow links and redirects to private or local addresses."
    ),
)
running_options = stacked(
    click.option("--model", metavar="DIR", help="Take the encoder from this folder, and download nothing."),
    click.option(
        "-q", "--quiet", is_flag=True, help="Hide progress and notices. Skipped rows are still reported."
    ),
)


def breadth_option(default: float | None = None, note: str = "") -> Decorator:
    summary = "Above 0, stories take in follow-ups and related events; below 0, only the closest reports."
    return click.option("--breadth", type=click.FloatRange(-3, 3), default=default, help=f"{summary} {note}")
