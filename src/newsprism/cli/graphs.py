"""The commands that make a graph folder for the knowledge-graph systems."""

import json
from pathlib import Path

import click

from newsprism.cli.options import device_option, settings_option
from newsprism.cli.run import Run, with_run
from newsprism.research.knowledge import EMBEDDINGS
from newsprism.runtime.progress import log

_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
_folder_option = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    required=True,
    help="The graph folder.",
)


@click.group()
def graph() -> None:
    """Make a knowledge graph for the kg- systems."""


@graph.command("train")
@click.argument("triples", type=_FILE)
@_folder_option
@click.option(
    "--embedding",
    "names",
    multiple=True,
    type=click.Choice(EMBEDDINGS),
    help="Train only these, not all six.",
)
@click.option("--test", "held_out", multiple=True, type=_FILE, help="Report filtered MRR on these triples.")
@settings_option
@device_option
@with_run
def _train(
    run: Run,
    triples: Path,
    output: Path,
    names: tuple[str, ...],
    held_out: tuple[Path, ...],
    settings: dict,
    device: str,
) -> None:
    """Train embeddings on a file of tab-separated triples."""
    from newsprism.catalogue import import_research

    train_embedding = import_research("newsprism.research.knowledge.embedding").train_embedding
    for name in names or EMBEDDINGS:
        log.info("Training %s", name)
        figures = train_embedding(name, triples, output, list(held_out), settings, device)
        click.echo(json.dumps({"embedding": name, **figures}))


@graph.command("import")
@click.argument("pickle", type=_FILE)
@_folder_option
@click.option(
    "--embedding", "name", type=click.Choice(EMBEDDINGS), help="Which it is, if the file's name does not say."
)
@with_run
def _import(run: Run, pickle: Path, output: Path, name: str | None) -> None:
    """Import one of GraphVite's Wikidata5m files."""
    from newsprism.research.knowledge.graphvite import import_graphvite

    if (name := name or pickle.name.partition("_")[0]) not in EMBEDDINGS:
        raise click.UsageError("Say which embedding this is with --embedding.")
    log.info("Imported %s for %d entities", name, import_graphvite(pickle, name, output))


@graph.command("aliases")
@click.argument("table", type=_FILE)
@_folder_option
@with_run
def _aliases(run: Run, table: Path, output: Path) -> None:
    """Import the entities' names."""
    from newsprism.research.knowledge.concepts import import_aliases

    log.info("Imported %d names", import_aliases(table, output))
