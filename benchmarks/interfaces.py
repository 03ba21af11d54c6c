"""Time each command from the command line, Python and HTTP, on a small and a large input.

Python and HTTP have their models loaded. Each interface has articles of its own, so that no cache helps.
Labels and ratings are arbitrary, since only time is measured.
"""

import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice, permutations
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
from collection import served
from common import NEWSPRISM, main, real_articles, run, save, timed

import newsprism
from newsprism import Collection, Polling

SIZES = (12, 2000)

Call = Callable[[], object]
Jobs = Iterator[tuple[str, list[object], Call, Call | None]]
"""For each command: its name, its arguments, and the same from Python and through HTTP."""


class Inputs:
    def __init__(self, rows: Iterator[dict], size: int, scratch: Path) -> None:
        self._rows, self.size, self.scratch, self._names = rows, size, scratch, count()

    def articles(self) -> list[dict]:
        return [
            row | {"id": str(number), "label": ("trusted", "satire")[number % 2]}
            for number, row in enumerate(islice(self._rows, self.size))
        ]

    def long_article(self) -> dict:
        return {"text": "\n".join(row["text"] for row in islice(self._rows, 1 + self.size // 100))}

    def pairs(self, many: int) -> list[tuple[str, str]]:
        every = permutations(map(str, range(self.size)), 2)
        return list(islice(every, 0, None, max(1, self.size * (self.size - 1) // many)))[:many]

    def path(self, suffix: str = "") -> Path:
        return self.scratch / f"{next(self._names)}{suffix}"

    def file(self, rows: list[dict] | None = None) -> Path:
        return save(self.path(".jsonl"), rows or self.articles())

    def ratings(self) -> Path:
        (folder := self.path()).mkdir()
        save(folder / "articles.jsonl", self.articles())
        pairs = enumerate(self.pairs(max(self.size // 2, 60)))
        save(folder / "train.jsonl", ({"a": a, "b": b, "Overall": 1 + n % 4} for n, (a, b) in pairs))
        return folder

    def feed(self) -> str:
        items = "".join(
            f"<item><guid>{row['id']}</guid><title>{row['id']}</title><description>"
            f"{escape(''.join(filter(str.isprintable, row['text'])))}</description></item>"
            for row in self.articles()
        )
        (path := self.path(".xml")).write_text(
            f'<rss version="2.0"><channel>{items}</channel></rss>', "utf-8"
        )
        return path.name


def ask(http: httpx.Client, method: str, path: str, body: object = None) -> Call:
    return lambda: http.request(method, f"/api/{path}", json=body).raise_for_status()


def without_storing(inputs: Inputs, http: httpx.Client) -> Jobs:
    post, articles, pairs = partial(ask, http, "POST"), inputs.articles, inputs.pairs(10 * inputs.size)
    yield "stories", [inputs.file()], partial(newsprism.stories, articles()), post("group", articles())
    yield (
        "score",
        [inputs.file([{"a": a, "b": b} for a, b in pairs]), inputs.file()],
        partial(newsprism.score, pairs, articles()),
        post("score", {"pairs": pairs, "articles": articles()}),
    )
    yield "check", [inputs.file()], partial(newsprism.check, articles()), post("check", articles())
    long = inputs.long_article
    yield (
        "compare",
        [inputs.file([long()]), inputs.file([long()])],
        partial(newsprism.compare, long(), long()),
        post("compare", {"a": long(), "b": long()}),
    )
    yield "systems", [], newsprism.systems, ask(http, "GET", "systems")


def fitting(inputs: Inputs) -> Jobs:
    yield (
        "train",
        ["gat", inputs.file(), "-o", inputs.path(), "--set", "epochs=1"],
        partial(newsprism.train, "gat", inputs.file(), inputs.path(), settings={"epochs": 1}),
        None,
    )
    yield "evaluate", [inputs.file()], partial(newsprism.evaluate, inputs.file()), None
    yield (
        "refit",
        [inputs.ratings(), "-o", inputs.path()],
        partial(newsprism.refit, inputs.ratings(), inputs.path()),
        None,
    )


def stored(inputs: Inputs, own: Collection, db: Path, http: httpx.Client, site: str) -> Jobs:
    def job(name: str, arguments: list[object], call: Call, request: Call) -> Jobs:
        yield name, [*arguments, "--db", db], call, request

    get, post = partial(ask, http, "GET"), partial(ask, http, "POST")
    yield from job(
        "add", [inputs.file()], partial(own.add, inputs.articles()), post("articles", inputs.articles())
    )
    yield from job("search", ["flood"], partial(own.search, "flood"), get("search?q=flood"))
    post("trackers", {"query": "flood"})()
    yield from job("track", ["flood"], partial(own.coverage, own.track("flood").id), get("trackers/1"))
    yield from job("export", [], partial(own.export, inputs.path(".jsonl")), get("export"))
    yield from job("move", ["0"], partial(own.move, "0"), ask(http, "PATCH", "articles/0", {"story": None}))
    with Collection(db) as commands:
        two = [commands.entry(id_).story for id_ in "01"]
    first, second = (http.get(f"/api/articles/{id_}").json()["story"] for id_ in "01")
    merging = partial(own.merge, own.entry("0").story, own.entry("1").story)
    yield from job("merge", [*two], merging, post(f"stories/{first}/merge", {"into": second}))
    yield from job("regroup", [], own.regroup, post("regroup", {}))
    removing = ask(http, "DELETE", "articles?before=2200-01-01")
    yield from job("remove", ["--before", "2200-01-01"], partial(own.remove, before="2200-01-01"), removing)
    own.feeds.add(f"{site}/{inputs.feed()}", typed=True)
    yield from job(
        "watch",
        [f"{site}/{inputs.feed()}", "--once", "--no-pages"],
        partial(own.watch, Polling(pages=False)),
        post("addresses", {"urls": [f"{site}/{inputs.feed()}"]}),
    )
    yield from job("feeds", [], own.feeds.all, get("feeds"))
    yield from job("imports", [], own.imports, get("imports"))
    # The second import of each collection is what was polled.
    yield from job("undo", [2], partial(own.undo, 2), ask(http, "DELETE", "imports/2"))


@contextmanager
def local_site(folder: Path) -> Iterator[str]:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def commands(data: Path, folder: Path) -> None:
    with real_articles(data, folder).open("rb") as lines:
        for size in SIZES:
            print(f"{size} articles: seconds by the command line, Python and HTTP")
            with tempfile.TemporaryDirectory() as scratch:
                time_all(Inputs(map(json.loads, lines), size, Path(scratch)))


def time_all(inputs: Inputs) -> None:
    db = inputs.path(".db")
    with (
        served(inputs.path(".db"), "--allow-private") as http,
        Collection(inputs.path(".db")) as own,
        local_site(inputs.scratch) as site,
    ):
        own.warm_up()
        for jobs in (without_storing(inputs, http), fitting(inputs), stored(inputs, own, db, http, site)):
            for name, arguments, *calls in jobs:
                seconds = [run(NEWSPRISM, name, *arguments)[0], *map(timed, filter(None, calls))]
                print(f"  {name:9}", *(f"{each:6.2f}" for each in seconds), flush=True)
    start = time.perf_counter()
    with served(db) as http:
        http.get("/").raise_for_status()
        print(f"  {'serve':9} {time.perf_counter() - start:6.2f}, until the front page is shown")


if __name__ == "__main__":
    main(__doc__, commands)
