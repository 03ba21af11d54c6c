"""A collection under kills, a full disk, and several programs at once."""

import lzma
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from invented import followed, many_rows
from paths import TESTS
from sites import eventually, serving, start

import newsprism
from newsprism import Collection, NewsprismError
from newsprism.collection.storage.index import Index
from newsprism.examples import EXAMPLES
from newsprism.runtime.cache import cached_folder


def whole_articles(path, rows=None):
    """The ids stored, after checking that the file is sound and that each has all its parts."""
    with Collection(path) as collection, closing(sqlite3.connect(path)) as connection:
        stored = {row["id"]: row["text"] for row in collection.rows()}
        assert rows is None or stored.items() <= {(row["id"], row["text"]) for row in rows}
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for count in (
            "count(*) FROM profiles",
            "count(*) FROM index_entries",
            "count(DISTINCT article) FROM sightings",
            "count(*) FROM words_docsize",
            "total(articles) FROM stories",
        ):
            assert connection.execute(f"SELECT {count}").fetchone() == (len(stored),)
    return set(stored)


def test_add_survives_being_killed(write, tmp_path):
    rows, db, draw = many_rows(2400), tmp_path / "news.db", random.Random(0)
    command, stored = ("add", write("rows.jsonl", rows), "--db", db), set()
    for _ in range(3):
        with start(*command) as adding:
            eventually(lambda: (log := db.with_name("news.db-wal")).exists() and log.stat().st_size > 300_000)
            time.sleep(draw.uniform(0, 0.1))
            adding.kill()
        assert stored <= (stored := whole_articles(db, rows))
    with start(*command) as adding:
        assert adding.wait() == 0
    assert len(whole_articles(db, rows)) == len(rows)


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(write, tmp_path):
    rows, db = many_rows(600), tmp_path / "news.db"
    with Collection(db) as collection:
        collection.add(rows[:30])
    limit = db.stat().st_size + 200_000

    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with start("add", write("rows.jsonl", rows), "--db", db, preexec_fn=nearly_full) as adding:
        message = adding.stderr.read()
    assert (adding.returncode, "disk is full" in message, "Traceback" in message) == (1, True, False)
    assert len(whole_articles(db, rows)) == 30


def test_clients_add_watch_and_serve_share_one_file(write, tmp_path, site, examples):
    db, done = tmp_path / "news.db", threading.Event()
    Collection(db).close()

    def client(number):
        draw, statuses, posted = random.Random(number), set(), many_rows(3, seed=100 + number)
        with httpx.Client(base_url=url, timeout=120) as http:
            statuses.add(http.post("/api/articles", json=posted).status_code)
            while not done.wait(0.3):
                path = draw.choice(
                    ["/", "/api/stories", "/api/search?q=bridge", "/api/changes", "/stories?order=growing"]
                )
                statuses.add(http.get(path).status_code)
        return statuses

    with serving(db, "--no-pages") as url, ThreadPoolExecutor(16) as pool:
        clients = pool.map(client, range(16))
        try:
            feed = site.publish(list(examples.values())[:5])
            with (
                start("add", write("rows.jsonl", many_rows(600)), "--db", db) as adding,
                start("watch", feed, "--once", "--no-pages", "--db", db) as watching,
            ):
                assert (adding.wait(), watching.wait()) == (0, 0)
        finally:
            done.set()
        assert set().union(*clients) == {200}
        with Collection(db) as collection:
            eventually(lambda: len(collection) == 600 + 48 + 5)
            stories, cursor = {}, 0
            while (page := httpx.get(f"{url}/api/changes", params={"after": cursor, "limit": 50}).json())[
                "items"
            ]:
                stories, cursor = followed(page["items"], stories), page["cursor"]
            assert stories == {row["id"]: row["story"] for row in collection.rows()}


@pytest.mark.parametrize("released", [False, True])
def test_a_collection_that_cannot_be_written_can_be_searched(tmp_path, monkeypatch, released):
    (db := tmp_path / "disk" / "news.db").parent.mkdir()
    if released:
        db.write_bytes(lzma.decompress((TESTS / "released/format-1.db.xz").read_bytes()))
    else:
        with Collection(db) as collection:
            collection.add(EXAMPLES)
    # Root may write anywhere, so the system's answer is stood in for, and the folder is compared.
    before, may = db.read_bytes(), os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: db.parent not in Path(path, "x").parents and may(path, mode)
    )
    with Collection(db) as collection:
        assert collection.search("tram drivers stop work")[0].id.startswith("strike")
        assert collection.verdict("ferry-en").article.id == "ferry-en"
        with pytest.raises(NewsprismError, match="read-only"):
            collection.remove("ferry-en")
        assert list(db.parent.iterdir()) == [db]
    assert db.read_bytes() == before


def test_a_cache_with_a_cut_file_is_built_again(empty_cache):
    built = []

    def table():
        return (
            cached_folder("table", lambda folder: built.append((folder / "rows").write_text("whole")))
            / "rows"
        )

    table().write_text("who")
    assert ([table().read_text(), table().read_text()], len(built)) == (["whole"] * 2, 2)


def test_replacing_an_article_reads_only_the_entries_that_changed(collection, examples, monkeypatch):
    collection.add(EXAMPLES)
    collection.search("ferry")
    read, append = [], Index._append
    monkeypatch.setattr(
        Index, "_append", lambda self, rows, *rest: read.extend(rows) or append(self, rows, *rest)
    )
    collection.add(replace(examples["chess-pl"], text=examples["chess-pl"].text + " Brawo."))
    collection.remove("ferry-en")
    with collection._database.read() as connection:
        kept, count = collection._index.entries(connection), len(read)
        fresh = Index(collection.model.encoder.width).entries(connection)
    assert (count, kept["row"].tolist(), kept["entry"].tobytes()) == (
        1,
        fresh["row"].tolist(),
        fresh["entry"].tobytes(),
    )
    assert kept["independent"][kept["row"].searchsorted(fresh["row"][fresh["independent"]])].all()


def test_what_is_stored_is_made_again_when_its_code_or_its_places_change(tmp_path):
    shutil.copytree(
        Path(newsprism.__file__).parent, tmp_path / "newsprism", ignore=shutil.ignore_patterns("*.pyc")
    )
    script = (
        "from newsprism.credibility.default import *;"
        "from newsprism.text.profile import profile_version;"
        "print(verdict_version(Model()), profile_version(Model()))"
    )

    def versions():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    before = versions()
    with (tmp_path / "newsprism/credibility/phrases.py").open("a") as code:
        code.write("CHANGED = True\n")
    with (tmp_path / "newsprism/weights/places.zip").open("ab") as places:
        places.write(b"changed")
    assert [old != new for old, new in zip(before, versions(), strict=True)] == [True, True]


def test_the_core_count_heeds_a_containers_quota(monkeypatch):
    monkeypatch.delenv("NEWSPRISM_THREADS", raising=False)
    script = (
        "import loky.backend.context as loky; loky._cpu_count_cgroup = lambda _: 1;"
        "from newsprism.runtime.workers import core_count; print(core_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def test_a_worker_ends_with_its_parent_where_the_system_goes_on_naming_it():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        script = (
            "import os, time; from newsprism.runtime.workers import _serve_only, settings;"
            f"os.getppid = lambda: {parent.pid};"
            f"_serve_only({parent.pid}, settings()); print(flush=True); time.sleep(100)"
        )
        with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as worker:
            worker.stdout.readline()
            assert worker.poll() is None
            parent.kill()
            assert worker.wait() == 1


def test_the_sql_needs_nothing_from_sqlite_3_35():
    source = "".join(file.read_text("utf-8") for file in Path(newsprism.__file__).parent.rglob("*.py"))
    assert ("INSERT INTO" in source, "RETURNING" in source, "DROP COLUMN" in source) == (True, False, False)
