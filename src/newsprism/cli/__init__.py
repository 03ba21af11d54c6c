"""The command line. Commands import what they need when they run, which keeps `--help` quick."""

import click

from newsprism.cli import (
    annotating,
    checking,
    collecting,
    following,
    graphs,
    history,
    matching,
    training,
    vectors,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="newsprism")
def main() -> None:
    """Group news into stories, compare articles and spot satire or hoaxes, in 88 languages, offline.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some input was skipped, 130 interrupted.
    """


for module in (matching, vectors, annotating, checking, collecting, history, following, training):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
main.add_command(graphs.graph)
