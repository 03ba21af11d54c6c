"""Time each verb from the command line, Python and HTTP, on a small and a larger input."""

import json
import tempfile
from functools import partial
from pathlib import Path

from collection import served
from common import NEWSPRISM, head, main, real_articles, run, save, timed

import newsprism


def verbs(data: Path, folder: Path) -> None:
    """Python and HTTP have their models loaded. Each has articles of its own, so that no cache helps."""
    for count in (10, 500):
        with tempfile.TemporaryDirectory() as name, served(Path(name, "http.db")) as http:
            scratch, skip = Path(name), iter(range(40_000 + count, 80_000, 600))
            collection = newsprism.Collection(scratch / "python.db")
            collection.warm_up()
            pairs, db = [(str(n), str(n + 1)) for n in range(0, count, 2)], ("--db", scratch / "command.db")
            table = save(scratch / "pairs.jsonl", ({"a": a, "b": b} for a, b in pairs))

            def fresh(size: int = count, skip=skip) -> list[dict]:
                lines = head(real_articles(data, folder), size, next(skip)).read_bytes().splitlines()
                return [json.loads(line) | {"id": str(number)} for number, line in enumerate(lines)]

            def file(rows: list[dict], scratch: Path = scratch) -> Path:
                return save(scratch / f"{id(rows[0])}.jsonl", rows)

            def post(path: str, body: object, http=http) -> partial:
                return partial(lambda: http.post(f"/api/{path}", json=body).raise_for_status())

            jobs = {
                "stories": (
                    ["stories", file(fresh())],
                    partial(newsprism.stories, fresh()),
                    post("group", fresh()),
                ),
                "score": (
                    ["score", table, file(fresh())],
                    partial(newsprism.score, pairs, fresh()),
                    post("score", {"pairs": pairs, "articles": fresh()}),
                ),
                "check": (
                    ["check", file(fresh())],
                    partial(newsprism.check, fresh()),
                    post("check", fresh()),
                ),
                "compare": (
                    ["compare", file(fresh(1)), file(fresh(1))],
                    partial(newsprism.compare, *fresh(2)),
                    post("compare", dict(zip("ab", fresh(2), strict=True))),
                ),
                "add": (
                    ["add", file(fresh()), *db],
                    partial(collection.add, fresh()),
                    post("articles", fresh()),
                ),
                "search": (
                    ["search", "flood", *db],
                    partial(collection.search, "flood"),
                    partial(http.get, "/api/search?q=flood"),
                ),
                "export": (
                    ["export", *db],
                    partial(collection.export, scratch / "out.jsonl"),
                    partial(http.get, "/api/export"),
                ),
            }
            print(f"{count} articles: seconds by the command line, Python and HTTP")
            for verb, (command, *calls) in jobs.items():
                print(
                    f"  {verb:8} {run(NEWSPRISM, *command)[0]:6.2f}",
                    *(f"{timed(call):6.2f}" for call in calls),
                    flush=True,
                )
            collection.close()


if __name__ == "__main__":
    main(__doc__, verbs)
