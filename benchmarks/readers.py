"""Time each reader at a usual size and at ten times that, and the refusal of input past a limit."""

import gzip
import io
import json
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from common import NEWSPRISM, head, main, read, real_articles, run, timed
from warcio import StatusAndHeaders, WARCWriter
from xlsxwriter import Workbook

import newsprism
from newsprism import Article
from newsprism.formats.output import write_rows


def page(rows: list[dict]) -> bytes:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for row in rows for line in row["text"].splitlines())
    return (
        f"<html><head><meta "
        f"charset=utf-8><title>T</title></head><body><article>{paragraphs}</article></body></html>"
    ).encode()


def feed(rows: list[dict]) -> bytes:
    items = "".join(
        f"<item><title>{escape(r['title'])}</title><description>{escape(r['text'])}</description></item>"
        for r in rows
    )
    return f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()


def archive(rows: list[dict]) -> bytes:
    writer, headers = (
        WARCWriter(stream := io.BytesIO()),
        StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1"),
    )
    for number, row in enumerate(rows):
        writer.write_record(
            writer.create_warc_record(
                f"https://example.org/{number}", "response", io.BytesIO(page([row])), http_headers=headers
            )
        )
    return stream.getvalue()


def compare(label: str, small: Callable[[], object], large: Callable[[], object]) -> None:
    usual, tenfold = (min(timed(work) for _ in range(3)) for work in (small, large))
    print(f"{label:28} {1000 * usual:6.1f} ms, then {1000 * tenfold:7.1f} ms: {tenfold / usual:4.1f} times")


def growth(data: Path, folder: Path) -> None:
    rows = [{"title": a.title, "text": a.text[:30_000]} for a in read(head(real_articles(data, folder), 600))]
    makers = {
        "html": (3, page),
        "txt": (3, lambda part: "\n".join(row["text"] for row in part).encode()),
        "rss": (50, feed),
        "warc": (20, archive),
    }
    for suffix in ("jsonl", "json", "csv", "csv.gz", "xlsx", "parquet", *makers):
        count, make = makers.get(suffix, (500, None))
        paths = [folder / f"{times}.{suffix}" for times in (1, 10)]
        for times, path in zip((1, 10), paths, strict=True):
            part = [
                row | {"text": f"{n} {row['text']}".replace("\n", f" {n}\n")}
                for n in range(times)
                for row in rows[:count]
            ]
            path.write_bytes(make(part)) if make else write_rows(part, ["title", "text"], path)
        compare(suffix, *(partial(read, path) for path in paths))

    english = " ".join(a.text for a in read(data / "stories/ecbplus.jsonl.gz"))
    verbs = {
        "stories": newsprism.stories,
        "check": newsprism.check,
        "compare": lambda a: newsprism.compare(a, Article(text=a.text[99:])),
    }
    for name, verb in verbs.items():
        compare(
            f"{name}, one article",
            *(partial(verb, Article(text=english[:length])) for length in (5000, 50_000)),
        )


def limits(data: Path, folder: Path) -> None:
    with Workbook(folder / "far.xlsx") as book:
        book.add_worksheet().write_column(1_000_000, 16_000, ["title"])
    files = {
        "bomb.jsonl.gz": gzip.compress(bytes(10**8)) * 200,
        "deep.json": b"[" * 5_000_000,
        "long.jsonl": json.dumps({"text": "word " * 3_000_000}).encode(),
        "row.csv": b"text\n" + b"word " * 40_000_000,
        "large.html": b"<p>word</p>" * 10_000_000,
        "large.rss": b"<rss>" + b" " * 60_000_000,
    }
    for name in (*files, "far.xlsx"):
        if name in files:
            (folder / name).write_bytes(files[name])
        seconds, memory = run("prlimit", "--as=2000000000", NEWSPRISM, "stories", folder / name, allowed=[1])
        print(f"{name:14} refused in {seconds:.1f} s, {memory:.2f} GB")
        (folder / name).unlink()


if __name__ == "__main__":
    main(__doc__, growth, limits)
