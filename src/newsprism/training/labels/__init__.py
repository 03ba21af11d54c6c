"""Labels that a model added to the public data, by id. No person has reviewed them."""

import csv
from pathlib import Path


def added_labels(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
