"""A collection under kills, a full disk, and several programs at once."""

import random
import resource
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
from invented import followed, many_rows
from sites import eventually, serving, start

from newsprism import Collection


def whole_articles(path, rows):
    """The ids stored, after checking that the file is sound and that each has all its parts."""
    given = {row["id"]: row["text"] for row in rows}
    with Collection(path) as collection, closing(sqlite3.connect(path)) as connection:
        stored = {row["id"]: row["text"] for row in collection.rows()}
        assert stored.items() <= given.items()
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for count in (
            "count(*) FROM profiles",
            "count(*) FROM signposts",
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
