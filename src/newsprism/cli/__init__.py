"""The command line. Commands import what they need when they run, which keeps `--help` quick."""

import click

from newsprism.cli import matching, training


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="newsprism")
def main() -> None:
    """Group news into stories and compare articles, in 50 languages, offline.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some input was skipped.
    """


for command in (matching.stories, matching.compare, matching.score, matching.demo, training.refit):
    main.add_command(command)
