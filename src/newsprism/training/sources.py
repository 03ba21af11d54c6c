"""Where the data for each part of a model lies."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from newsprism.article import Article
from newsprism.training.credibility_data import PublisherOf, named_publisher


class Sources(NamedTuple):
    pairs: Path
    """A folder with `train*` and `articles*`."""
    stories: list[Path]
    stream: Path | None
    labelled: Path | None
    floors: bool = False
    """Whether the ratings are of whether two articles report one event. Others may mean something else."""
    publisher_of: PublisherOf = named_publisher
    unseen: Callable[[Article], bool] = lambda _: False
    """Articles that the encoder must not read."""

    @classmethod
    def found_in(cls, data: Path) -> "Sources":
        stream, labelled = data / "stream", data / "credibility" / "train"
        return cls(
            data,
            sorted(data.glob("stories/train*")),
            stream if (stream / "fit-labels.jsonl").is_file() else None,
            labelled if labelled.is_dir() else None,
        )
