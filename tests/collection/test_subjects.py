"""Topics, countries and names in a collection, and reading its articles again for them."""

import csv
import json
import lzma
import signal

import httpx
import pytest
from invented import many_rows
from paths import TESTS
from sites import eventually, serving, start
from test_collection import sql

import newsprism
from newsprism import Collection, Filter, NewsprismError
from newsprism.examples import EXAMPLES


def passing(collection, **where):
    return {entry.id for entry in collection.entries(where=Filter(**where))}


def test_a_collection_says_what_annotate_says(collection, tmp_path):
    collection.add(EXAMPLES)
    collection.export(tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    for one in newsprism.annotate(EXAMPLES):
        row = rows[one.id]
        assert (row["topic"], row["kind"], set(json.loads(row["countries"]))) == (
            one.topic,
            one.kind,
            {*one.countries},
        )
    assert "Graça Tembane" in [name["name"] for name in json.loads(rows["cholera-en"]["entities"])]


def test_filters(collection):
    collection.add(EXAMPLES)
    assert (
        {"cholera-en", "cholera-pt", "cholera-fr"}
        <= passing(collection, topic="Health")
        <= passing(collection, kind="news")
    )
    assert "ferry-en" not in passing(collection, topic="health")
    for name in ("Beira", "beira", "Мозамбик", "place:MZ"):
        assert {"cholera-en", "cholera-ru"} <= (found := passing(collection, entity=name))
        assert all(id_.startswith("cholera") for id_ in found - {"round-up"})
    with pytest.raises(NewsprismError, match="'sports' is not a topic"):
        passing(collection, topic="sports")


def test_a_released_collection_gains_topics_and_names(tmp_path):
    (tmp_path / "old.db").write_bytes(lzma.decompress((TESTS / "released/format-1.db.xz").read_bytes()))
    with Collection(tmp_path / "old.db") as collection:
        assert "ferry-en" in passing(collection, entity="Naxos", topic="disaster")


@pytest.fixture(scope="module")
def outdated(tmp_path_factory):
    with Collection(path := tmp_path_factory.mktemp("outdated") / "a.db") as collection:
        collection.add(many_rows(1500))
    sql(path, "UPDATE profiles SET version = 'old', profile = x'00'")
    return path.read_bytes()


def stale(path):
    return sql(path, "SELECT count(*) FROM profiles WHERE version = 'old'")[0][0]


def test_reading_again_can_be_interrupted(outdated, tmp_path, cli):
    (db := tmp_path / "a.db").write_bytes(outdated)
    with start("search", "ferry", "--db", db) as run:
        eventually(lambda: stale(db) < 1500)
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert (run.returncode, 0 < (left := stale(db)) < 1500) == (130, True)
    result = cli("search", "ferry", "--db", db)
    assert (f"so {left:,} stored articles are read again" in result.stderr, stale(db)) == (True, 0)


def test_the_server_answers_while_it_reads_again(outdated, tmp_path):
    (db := tmp_path / "a.db").write_bytes(outdated)
    new, word = [{"title": "Tram drivers stop work"}], many_rows(1)[0]["title"].split()[0]
    with serving(db) as url, httpx.Client(base_url=url, timeout=60) as http:
        refused = http.post("/api/articles", json=new)
        assert (refused.status_code, "of 1,500 stored articles" in refused.json()["detail"]) == (503, True)
        assert http.get("/api/search", params={"q": word}).json()["items"]
        assert "of 1,500 stored articles have been read again" in http.get("/").text
        eventually(lambda: http.post("/api/articles", json=new).is_success)
    assert stale(db) == 0
