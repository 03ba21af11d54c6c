"""A model from a folder, with an encoder of its own."""

import json
from itertools import combinations

import numpy as np
import pytest
from invented import many_rows

import newsprism
from newsprism import Collection, NewsprismError
from newsprism.encoder.pieces import PIECE_COUNT
from newsprism.model import Model

WIDTH = 48


def toy_encoder(folder):
    table = np.random.default_rng(0).normal(size=(PIECE_COUNT, WIDTH)).astype(np.float16)
    Model(folder).save("encoder", {"table": table}, {"kind": "static"})
    return folder


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    data, folder = tmp_path_factory.mktemp("data"), toy_encoder(tmp_path_factory.mktemp("toy"))
    rows = [row | {"story": number // 3} for number, row in enumerate(many_rows(240))]
    (data / "stories").mkdir()
    for name in ("articles.jsonl", "stories/train.jsonl"):
        (data / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    rated = (
        f"{a['id']},{b['id']},{4 - 3 * (a['story'] == b['story'])}\n" for a, b in combinations(rows[:15], 2)
    )
    (data / "train.csv").write_text("a,b,Overall\n" + "".join(rated))
    newsprism.refit(data, folder)
    return folder


def test_a_toy_encoder_of_another_width_groups_and_searches(toy, tmp_path):
    rows = many_rows(30, seed=1)
    events = {frozenset(row["id"] for row in rows[start : start + 3]) for start in range(0, 30, 3)}
    assert {
        frozenset(a.id for a in story.articles) for story in newsprism.stories(rows, system=toy)
    } == events
    with Collection(tmp_path / "a.db", system=toy) as collection:
        collection.add(rows)
    with Collection(tmp_path / "a.db") as collection:
        assert (collection.model.encoder.width, len(collection.stories("new"))) == (WIDTH, 10)
        assert {hit.id for hit in collection.search(rows[12]["title"], limit=3)} == {"1-12", "1-13", "1-14"}


def test_a_collection_changes_its_model_and_says_when_it_is_gone(toy, tmp_path):
    (moved := tmp_path / "model").mkdir()
    for file in toy.iterdir():
        (moved / file.name).symlink_to(file)
    rows, db = many_rows(9, seed=1), tmp_path / "a.db"
    for system in (None, moved):
        with Collection(db, system=system) as collection:
            collection.add(rows)
            assert collection.search(rows[3]["title"])[0].id in ("1-3", "1-4", "1-5")
    moved.rename(tmp_path / "elsewhere")
    with pytest.raises(NewsprismError, match="regroup --system"):
        Collection(db)
    with Collection(db, system="default") as collection:
        assert len(collection.search(rows[3]["title"])) == 9


def test_parts_that_were_fitted_on_another_encoder_are_refused_with_the_command(tmp_path):
    with pytest.raises(NewsprismError, match=f"newsprism refit DATA -o {tmp_path}"):
        Collection(tmp_path / "a.db", system=toy_encoder(tmp_path))
