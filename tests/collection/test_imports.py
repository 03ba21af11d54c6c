"""Imports and undoing them, exports that come back, and what is left of a removed article."""

import json
import lzma
import random
import time
from dataclasses import replace

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import ANY_TEXT, followed, many_rows
from paths import TESTS
from sites import Proxy, eventually, rss, serving, start
from test_collection import placed, sql
from test_durability import whole_articles
from test_misreading import CASES, ROWS, sheet_of

import newsprism
from newsprism import Article, Collection, NewsprismError, Polling
from newsprism.examples import EXAMPLES

LOCAL = Polling(allow_private=True, spacing=0)
RELEASED = TESTS / "released"


def contents(collection):
    return {row["id"]: (row["title"], row["text"], row["published"]) for row in collection.rows()}


def test_undo_takes_out_what_came_and_restores_what_was_replaced(collection, examples):
    ferry, strike, cholera = (examples[name] for name in ("ferry-en", "strike-en", "cholera-en"))
    collection.add([ferry, strike])
    before, stories = contents(collection), placed(collection)
    wrong = collection.add([replace(cholera, id=ferry.id), strike, examples["dengue-en"]], replace=True)
    latest, _ = collection.imports()
    assert (latest.id, latest.articles, latest.added, latest.replaced) == (wrong.import_id, 3, 1, 1)
    undone = collection.undo(latest.id)
    assert (undone.removed, undone.restored, undone.kept) == (1, 1, 1)
    assert (contents(collection), placed(collection), collection.versions(ferry.id)) == (before, stories, [])
    with pytest.raises(NewsprismError, match="no import"):
        collection.undo(latest.id)
    assert collection.add(examples["dengue-en"])[0].outcome == "added"


@pytest.mark.parametrize("seed", range(8))
def test_undoing_in_any_order_is_as_though_the_import_never_came(tmp_path, examples, seed):
    draw, pool = random.Random(seed), list(examples.values())[::6]
    inputs = [
        [
            replace(a, text=f"{a.text} Update {number}.") if draw.random() < 0.5 else a
            for a in draw.sample(pool, 3)
        ]
        for number in range(4)
    ]
    with Collection(tmp_path / "a.db") as collection:
        imports = {collection.add(articles).import_id: articles for articles in inputs}
        for number in draw.sample(list(imports), len(imports)):
            collection.undo(number)
            del imports[number]
            left = [(a.id, a.text) for articles in imports.values() for a in articles]
            stored = {(row["id"], row["text"]) for row in collection.rows()}
            assert stored <= set(left)
            assert {id_ for id_, _ in stored} == {id_ for id_, _ in left}
            changes = [
                {name: getattr(c, name) for name in ("kind", "story", "articles", "into")}
                for c in collection.changes()
            ]
            assert followed(changes, {}) == placed(collection)
    assert sql(
        tmp_path / "a.db", "SELECT (SELECT count(*) FROM versions) + (SELECT count(*) FROM sightings)"
    ) == [(0,)]


def test_undoing_a_feed_unfollows_it_and_spares_what_another_has(collection, site, examples):
    right = collection.feeds.add(site.publish([examples["ferry-en"]], "/right"))
    wrong = collection.feeds.add(site.publish([examples["ferry-en"], examples["strike-en"]], "/wrong"))
    collection.watch(LOCAL)
    collection.undo(wrong.import_id)
    collection.watch(LOCAL)
    assert [entry.headline for entry in collection.entries()] == [examples["ferry-en"].title]
    assert [feed.id for feed in collection.feeds.all()] == [right.id]


def test_the_commands_and_the_routes(cli, write, tmp_path):
    cli("add", write("a.csv", sheet_of(["title", "text", "date", "desk"])))
    [listed] = map(json.loads, cli("imports").stdout.splitlines())
    assert (listed["name"][-5:], listed["articles"], "not used: desk" in listed["notes"][0]) == (
        "a.csv",
        2,
        True,
    )
    with serving(tmp_path / "newsprism.db") as url, httpx.Client(base_url=url, timeout=60) as http:
        posted = http.post("/api/articles", json={"id": "a", "title": "Trams stop", "desk": "x"}).json()
        assert posted["reading"]["columns"][0]["unused"] == ["desk"]
        http.post("/api/articles", json={"id": "a", "title": "Buses too"}, params={"replace": True})
        assert [version["title"] for version in http.get("/api/versions/a").json()] == ["Trams stop"]
        http.post("/examples")
        examples, replacing, *_ = http.get("/api/imports").json()["items"]
        assert (examples["kind"], "The invented examples" in http.get("/imports").text) == ("examples", True)
        http.post(f"/imports/{examples['id']}/undo")
        assert http.delete(f"/api/imports/{replacing['id']}").json()["restored"] == 1
        assert http.delete(f"/api/imports/{replacing['id']}").status_code == 404
    assert json.loads(cli("undo", listed["id"]).stdout)["removed"] == 2
    assert json.loads(cli("export").stdout)["title"] == "Trams stop"


@pytest.mark.parametrize(
    ("header", "options"),
    [
        (["title", "text", "date", "source"], {"date_order": "mdy"}),
        (["title", "text", "scraped", "desk"], {}),
        (["text", "title", "scraped", "desk"], {}),
    ],
    ids=["date order", "unknown names", "swapped names"],
)
def test_a_file_that_is_added_again_once_corrected_is_stored_once(collection, write, header, options):
    rows = [[*row[:2], date, row[3]] for row, date in zip(ROWS, ["03/04/2024", "05/04/2024"], strict=True)]
    collection.add(newsprism.read(write("a.csv", sheet_of(header, rows)), **options))
    right = newsprism.read(
        write("a.csv", sheet_of(["title", "text", "date", "source"], rows)), date_order="dmy"
    )
    assert [addition.outcome for addition in collection.add(right)] == ["replaced"] * 2
    assert sorted(contents(collection).values()) == sorted(
        (a.title, a.text, a.published.isoformat()) for a in right
    )


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
@settings(max_examples=6)
@given(st.lists(ANY_TEXT, min_size=3, max_size=3))
def test_adding_an_export_changes_nothing(tmp_path_factory, suffix, texts):
    folder = tmp_path_factory.mktemp("export")
    awkward = ["=1+1", "'=x", "- A list", " @desk says", "<p>A &amp; B</p>", "One… [+20 chars]", *texts]
    with Collection(folder / "a.db") as collection:
        collection.add(
            Article(title=text, text=f"{text} {n}", extra={"summary": text}) for n, text in enumerate(awkward)
        )
        collection.add(
            [Article(id="=A1", title="Only a title", extra={"summary": "Mine."}), CASES / "newsapi.json"]
        )
        rows, changes = list(collection.rows()), collection.changes()
        collection.export(path := folder / f"out.{suffix}")
        assert {addition.outcome for addition in collection.add(path)} == {"unchanged"}
        assert (list(collection.rows()), collection.changes()) == (rows, changes)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") == (suffix in ("csv", "tsv"))


@pytest.mark.parametrize("way", ["remove", "undo"])
def test_no_word_of_a_removed_article_stays_in_the_file(collection, examples, tmp_path, way):
    collection.add(EXAMPLES)
    secret = Article(
        id="s", title="Zorblatt resigns", text="Zorblatt quixotically resigned from the ferry board."
    )
    imports = [
        collection.add(one).import_id for one in (secret, replace(secret, text=f"{secret.text} Twice."))
    ]
    collection.verdict("s")
    collection.merge(collection.entry("s").story, collection.entry("ferry-en").story)
    list(map(collection.undo, imports)) if way == "undo" else collection.remove("s")
    left = b"".join(file.read_bytes() for file in tmp_path.glob("news.db*")).lower()
    assert (b"orblatt" in left, b"uixotical" in left, b"naxos" in left) == (False, False, True)


def test_kills_during_watch_and_undo_lose_nothing(tmp_path, site):
    draw, db, rows = random.Random(0), tmp_path / "news.db", many_rows(1200)
    edited = [row | {"text": row["text"] + " It was updated."} for row in rows[:600]]
    entries = many_rows(240, seed=5)
    with Collection(db) as collection:
        collection.add(rows[:600])
        before = contents(collection)
        wrong = collection.add(edited + rows[600:]).import_id
        for number in range(12):
            listed = [
                (f"e{row['id']}", row["title"], row["text"], f"/{row['id']}") for row in entries[number::12]
            ]
            site.pages[f"/{number}"] = rss(listed)
            collection.feeds.add(f"{site.url}/{number}", typed=True)

    def kill_while_writing(*command):
        log = db.with_name("news.db-wal")
        with start(*command, "--db", db) as running:
            eventually(lambda: running.poll() is not None or (log.exists() and log.stat().st_size > 30_000))
            time.sleep(draw.uniform(0, 0.15))
            interrupted = running.poll() is None
            running.kill()
        assert whole_articles(db) >= set(before)
        return interrupted

    watch = ("watch", "--once", "--no-pages", "--spacing", 0)
    assert sum(kill_while_writing(*command) for command in [watch, ("undo", wrong)] * 10) >= 10
    with Collection(db) as collection:
        if wrong in [one.id for one in collection.imports()]:
            collection.undo(wrong)
        collection.watch(replace(LOCAL, pages=False))
        after = contents(collection)
    assert after.items() >= before.items()
    assert sorted(text for _, text, _ in after.values()) == sorted(
        row["text"] for row in rows[:600] + entries
    )


def test_a_collection_of_format_1_polls_its_feeds_without_doubling_anything(
    tmp_path, site, names, monkeypatch
):
    stored = json.loads((RELEASED / "format-1-feeds.json").read_text("utf-8").replace("desk:hunter2@", ""))
    (tmp_path / "old.db").write_bytes(lzma.decompress((RELEASED / "format-1-feeds.db.xz").read_bytes()))
    site.pages = stored["pages"] | {f"/{file.stem}": file.read_text("utf-8") for file in CASES.glob("*.xml")}
    site.pages["/world"] = site.pages["/world"].replace("06:30:00 CET", "09:30:00 CET")
    with Collection(tmp_path / "old.db") as collection, Proxy(site) as proxy:
        # The feeds' addresses have a port that is not ours to choose.
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        pairs = zip(collection.rows(), stored["rows"], strict=True)
        assert [{name: row[name] for name in old} for row, old in pairs] == stored["rows"]
        assert sum(one.articles for one in collection.imports()) == len(stored["rows"])
        for pages in (False, True):
            polls = collection.watch(replace(LOCAL, pages=pages))
            assert {(poll.added, poll.error) for poll in polls} == {(0, None)}
        after = contents(collection)
    assert set(after) == {row["id"] for row in stored["rows"]}
    assert all(after[row["id"]][1] == row["text"] for row in stored["rows"] if len(row["text"]) > 300)
    assert ("2024-03-14T20:30:00+00:00" in str(after), "town hall in spring" in str(after)) == (True, False)
