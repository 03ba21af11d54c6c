"""Measure a collection: its stories, its search, its speed when large, and how it bears kills and crowds."""

import json
import random
import re
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from common import (
    NEWSPRISM,
    STORY_SETS,
    head,
    main,
    read,
    real_articles,
    run,
    story_set,
    throughput,
    timed,
)

import newsprism
from newsprism import Collection
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import read_pairs
from newsprism.training.data import content_only
from newsprism.training.metrics import bcubed, bcubed_f1

STORED = 80_000
SUBJECTS = {
    "earthquake": "quake",
    "plane crash": "(plane|aircraft|airliner|flight).*(crash|down)|crash.*(plane|aircraft)",
    "oil prices": r"\b(oil|crude)\b.*(price|barrel)|price.*\boil",
    "Australian bushfires": "australia.*fire|fire.*australia",
    "refugees": "refugee|migrant",
    "Brexit": "brexit",
    "school closures": "school.*(clos|suspend)|(clos|suspend).*school",
    "vaccine": "vaccin",
    "cholera outbreak": "cholera",
    "measles outbreak": "measles",
    "whale stranding": "whale",
    "chess championship": "chess",
}
SEARCH_LANGUAGES = ("ar", "de", "es", "ru", "tr", "zh")


def stories(data: Path, folder: Path) -> None:
    print("BCubed F1: stories; add in batches of 20 by date, the undated in the file's order; and shuffled")
    for name in STORY_SETS:
        articles, gold = story_set(data, name)
        runs = [{a.id: story.id for story in newsprism.stories(articles) for a in story.articles}]
        for listed in (articles, random.Random(0).sample(articles, len(articles))):
            arriving = sorted(listed, key=lambda a: a.published.timestamp() if a.published else 0)
            with tempfile.TemporaryDirectory() as scratch, Collection(Path(scratch, "news.db")) as collection:
                for start in range(0, len(arriving), 20):
                    collection.add(arriving[start : start + 20])
                runs.append({row["id"]: row["story"] for row in collection.rows()})
        figures = (bcubed_f1(bcubed(gold, [run[a.id] for a in articles])) for run in runs)
        print(f"  {name:10}", *(f"{figure:.3f}" for figure in figures))


def search(data: Path, folder: Path) -> None:
    articles = read(data / "stories/ntrex.jsonl.gz")
    stored = {a.id: a for a in articles if a.lang in SEARCH_LANGUAGES}
    with tempfile.TemporaryDirectory() as scratch, Collection(Path(scratch, "news.db")) as collection:
        collection.add(map(content_only, stored.values()))
        found = [
            sum(
                stored[hit.id].extra["document"] == english.extra["document"]
                for hit in collection.search(english.title, limit=10)
            )
            for english in articles
            if english.lang == "en"
        ]
    print(
        f"Of {len(found)} English headlines, {np.mean(np.array(found) > 0):.1%} find "
        f"their article in the top ten"
    )
    print(f"and so do {sum(found) / len(stored):.1%} of the {len(stored)} translations")


def tracking(data: Path, folder: Path) -> None:
    """On training articles, labelled by patterns in the English translations of their headlines."""
    english = {a.id: a.title for a in read(data / "semeval/translations.jsonl.gz")}
    ids = {id_ for pair in read_pairs(data / "semeval/train.csv", ReadOptions()) for id_ in (pair.a, pair.b)}
    articles = [
        content_only(a) for a in read(data / "semeval/articles.jsonl.gz") if a.id in ids and a.id in english
    ]
    with Collection(folder / "tracking.db") as collection:
        collection.add(articles)
        for query, pattern in SUBJECTS.items():
            wanted = {a.id for a in articles if re.search(pattern, english[a.id], re.I)}
            coverage = collection.coverage(tracker := collection.track(query).id, limit=len(articles))
            found = {
                entry.id for story in coverage.stories for entry in collection.entries(story.id, limit=999)
            }
            print(
                f"  {query:24} labelled {len(wanted):3}, gathered {len(found):3}, both "
                f"{len(wanted & found):3}"
            )
            collection.trackers.remove(tracker)


def large_collection(data: Path, folder: Path) -> Path:
    if not (db := folder / "large.db").exists():
        throughput("add", STORED, NEWSPRISM, "add", head(real_articles(data, folder), STORED), "--db", db)
        print(f"The file has {db.stat().st_size / 1e9:.2f} GB")
    return db


@contextmanager
def served(db: Path, *options: str) -> Iterator[httpx.Client]:
    with subprocess.Popen(
        [NEWSPRISM, "serve", "--db", db, "--port", "0", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(
                base_url=re.search(r"http://\S+", server.stderr.readline())[0], timeout=300
            ) as http:
                yield http
        finally:
            server.terminate()


def unseen(data: Path, folder: Path, count: int) -> list[dict]:
    """Real articles that the large collection lacks."""
    rows = map(json.loads, head(real_articles(data, folder), count, STORED).read_bytes().splitlines())
    return [row | {"id": f"{time.time()}-{number}"} for number, row in enumerate(rows)]


def latency(data: Path, folder: Path) -> None:
    db, draw = large_collection(data, folder), random.Random(0)
    with served(db) as http:

        def measure(label: str, requests: list[tuple[str, dict]], method: str = "GET") -> None:
            def ask(path: str, given: dict) -> None:
                http.request(
                    method, path, **{"params" if method == "GET" else "json": given}
                ).raise_for_status()

            seconds = [timed(partial(ask, *request)) for request in requests]
            median, slow = 1000 * np.percentile(seconds, (50, 95))
            print(
                f"{label:28} {len(seconds):4} requests, median {median:4.0f} ms, 95th "
                f"percentile {slow:4.0f} ms"
            )

        new = unseen(data, folder, 200)
        titles = [row["title"] or row["text"][:60] for row in new]
        words = [draw.choice(re.findall(r"\w+", title) or ["news"]).lower() for title in titles]
        largest = [story["id"] for story in http.get("/api/stories?order=largest&limit=40").json()["items"]]
        filters = [
            {},
            {"lang": "en"},
            {"lang": "tr"},
            {"country": "LK"},
            {"country": "IS"},
            {"source": "none"},
        ]
        filters = 5 * [
            *filters,
            {"since": "2016-01-01", "until": "2016-12-31"},
            {"since": "2020-01-01", "lang": "de"},
        ]
        queries = ("cholera outbreak", "election", "police AND shooting")
        tracked = [http.post("/api/trackers", json={"query": query}).json()["id"] for query in queries]
        print(f"First look at three tracked queries: {timed(partial(http.get, '/tracking')):.1f} s")

        measure("add one", [("/api/articles", row) for row in new], "POST")
        measure("search by meaning", [("/api/search", {"q": t, "mode": "meaning"}) for t in titles])
        measure(
            "the same, filtered",
            [("/api/search", {"q": t, "mode": "meaning"} | f) for t, f in zip(titles, filters, strict=False)],
        )
        measure("search by exact words", [("/api/search", {"q": word, "mode": "exact"}) for word in words])
        measure("search by an article", [("/api/search", row) for row in new[:60]], "POST")
        measure("front page", [("/", given) for given in filters])
        for order in ("top", "growing", "new", "largest", "dismissed"):
            measure(f"stories page, {order}", [("/stories", {"order": order} | given) for given in filters])
        measure("search page", [("/search", {"q": title, "mode": "meaning"}) for title in titles[:60]])
        measure("a large story's page", [(f"/stories/{id_}", {}) for id_ in largest])
        measure("tracking page", [("/tracking", {})] * 20)
        measure("a tracked query's page", [(f"/tracking/{id_}", {}) for id_ in tracked * 10])
        measure("feeds page", [("/feeds", {})] * 20)
        measure("an article's first view", [("/article", {"id": row["id"]}) for row in new[:100]])
    with Collection(db) as collection:
        collection.remove(row["id"] for row in new)


def kills(data: Path, folder: Path) -> None:
    articles, draw, counts = head(real_articles(data, folder), 5600), random.Random(0), []
    given = {article.id: article.text for article in read(articles)}
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "news.db")
        for mid_write in [False, True] * 10:
            with subprocess.Popen(
                [NEWSPRISM, "add", articles, "--db", db], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as adding:
                # Half the kills come just as a batch is being written, and the rest at any time.
                log, start = Path(f"{db}-wal"), time.time()
                while (
                    mid_write
                    and not (log.exists() and log.stat().st_size > 10**5)
                    and time.time() < start + 60
                ):
                    time.sleep(0.002)
                time.sleep(draw.uniform(0, 0.06 if mid_write else 3))
                assert adding.poll() is None, "it finished before the kill"
                adding.kill()
            with Collection(db) as collection, closing(sqlite3.connect(db)) as connection:
                stored = {row["id"]: row["text"] for row in collection.rows()}
                assert stored.items() <= given.items()
                assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert connection.execute("SELECT count(*) FROM profiles").fetchone() == (len(stored),)
            counts.append(len(stored))
        run(NEWSPRISM, "add", articles, "--db", db)
        with Collection(db) as collection:
            assert {row["id"]: row["text"] for row in collection.rows()} == given
    print("Whole articles after each kill:", *counts, "and the same command stored all", len(given))


def crowd(data: Path, folder: Path) -> None:
    rows, articles = unseen(data, folder, 2000), head(real_articles(data, folder), 3000)
    with tempfile.TemporaryDirectory() as scratch, served(db := Path(scratch, "news.db")) as http:
        end = time.time() + 60

        def client(number: int) -> Counter[int]:
            draw, statuses = random.Random(number), Counter()
            while time.time() < end:
                if draw.random() < 0.15:
                    answer = http.post("/api/articles", json=draw.choice(rows))
                else:
                    answer = http.get(
                        draw.choice(
                            ["/", "/api/stories", "/api/changes", "/api/search?q=election", "/stories"]
                        )
                    )
                statuses[answer.status_code] += 1
            return statuses

        with (
            subprocess.Popen(
                [NEWSPRISM, "add", articles, "--db", db, "-q"], stdout=subprocess.DEVNULL
            ) as adding,
            ThreadPoolExecutor(16) as pool,
        ):
            print("Statuses for sixteen clients:", dict(sum(pool.map(client, range(16)), Counter())))
            print("add was still running:", adding.poll() is None, "and ended with", adding.wait())
        followed, cursor = {}, 0
        while (page := http.get("/api/changes", params={"after": cursor}).json())["items"]:
            cursor = page["cursor"]
            for change in page["items"]:
                followed |= dict.fromkeys(change["articles"], change["story"])
                if change["into"]:
                    followed |= {
                        id_: change["into"] for id_, story in followed.items() if story == change["story"]
                    }
        exported = {
            row["id"]: row["story"] for row in map(json.loads, http.get("/api/export").content.splitlines())
        }
        print(
            f"Following the cursor gives the export's stories, for {len(exported):,} articles:",
            followed == exported,
        )


if __name__ == "__main__":
    main(__doc__, stories, search, tracking, latency, kills, crowd)
