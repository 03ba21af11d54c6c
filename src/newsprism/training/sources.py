"""Where the data for each part of a model lies."""

from pathlib import Path
from typing import NamedTuple

from newsprism.model import Model
from newsprism.training.credibility_data import PublisherOf, named_publisher


class Sources(NamedTuple):
    pairs: Path
    """A folder with `train*` and `articles*`."""
    stories: list[Path]
    stream: Path | None
    labelled: Path | None
    names: list[Path]
    """Sentences with their people, organisations and places marked."""
    diseases: list[Path]
    disease_names: list[Path]
    languages: list[Path]
    places: list[Path]
    """Texts with their places resolved."""
    floors: bool = False
    """Whether the ratings are of whether two articles report one event. Others may mean something else."""
    publisher_of: PublisherOf = named_publisher
    start: Model = Model()
    """Its encoder is the one that training carries on from."""

    @classmethod
    def found_in(cls, data: Path) -> Sources:
        stream, labelled = data / "stream", data / "credibility" / "train"
        names, diseases, disease_names, languages, places = (
            sorted(data.glob(own))
            for own in (
                "names/train*",
                "diseases/train*",
                "diseases/names*",
                "languages/train/*",
                "places/train*",
            )
        )
        return cls(
            data,
            sorted(data.glob("stories/train*")),
            stream if (stream / "fit-labels.jsonl").is_file() else None,
            labelled if labelled.is_dir() else None,
            *(names, diseases, disease_names, languages, places),
        )
