"""Time whole processes, beside sentence-transformers. Run it on a quiet Linux machine."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import newsprism
from newsprism.files.articles import ReadOptions
from newsprism.files.pairs import read_pairs

NEWSPRISM = Path(sys.executable).with_name("newsprism")


def run(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def throughput(label: str, articles: int, *command: object) -> float:
    seconds, memory = run(*command)
    print(
        f"{label:34} {articles:6,} articles {seconds:6.1f} s {articles / seconds:6.1f} a second {memory:5.2f} GB"
    )
    return articles / seconds


def latency(label: str, *command: object) -> None:
    print(f"{label:34} {statistics.median(run(*command)[0] for _ in range(5)):.2f} s, the median of five")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python", help="the Python of an environment with sentence-transformers")
    arguments = parser.parse_args()
    data, pairs = arguments.data, arguments.data / "semeval/train.csv"
    ids = {id_ for pair in read_pairs(pairs, ReadOptions()) for id_ in (pair.a, pair.b)}
    articles = [
        a for a in newsprism.read(data / "semeval/articles.jsonl.gz", on_skip=lambda _: None) if a.id in ids
    ]

    with tempfile.TemporaryDirectory() as folder:
        texts, output = Path(folder, "articles.jsonl"), Path(folder, "out.jsonl")
        rows = ({"id": a.id, "title": a.title, "text": a.text, "published": a.published} for a in articles)
        texts.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
        downloaded = sorted(data.glob("semeval/downloader/*/*.json"))[:2]
        pages = sorted(data.glob("html/de-*.html.gz"))[:1] + sorted(data.glob("html/us-*.html.gz"))[:1]
        run(NEWSPRISM, "compare", *downloaded)

        latency("--help", NEWSPRISM, "--help")
        latency("compare, JSON files", NEWSPRISM, "compare", *downloaded)
        latency("compare, web pages", NEWSPRISM, "compare", *pages)
        ours = throughput("score", len(articles), NEWSPRISM, "score", pairs, texts, "-o", output)
        peer = Path(__file__).with_name("peer.py")
        theirs = throughput(
            "sentence-transformers", len(articles), arguments.peer_python, peer, pairs, texts, output
        )
        print(f"score is {ours / theirs:.2f} times as fast")
        for label, path in (
            ("stories, the same articles", texts),
            ("stories, srilanka", data / "stories/srilanka.jsonl.gz"),
        ):
            rate = throughput(label, len(newsprism.read(path)), NEWSPRISM, "stories", path, "-o", output)
            print(f"which is {rate / ours:.0%} of score's rate")


if __name__ == "__main__":
    main()
