"""What the benchmarks share."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

import newsprism
from newsprism import Article
from newsprism.fitting.data import content_only

NEWSPRISM = Path(sys.executable).with_name("newsprism")
STORY_SETS = ("ecbplus", "gvc", "ecob-zh", "cstnews")


def read(path: Path) -> list[Article]:
    return newsprism.read(path, date_order="mdy", on_skip=lambda _: None)


def story_set(data: Path, name: str) -> tuple[list[Article], list[str]]:
    """Its articles with only title, text and date, and their gold stories."""
    articles = read(data / "stories" / f"{name}.jsonl.gz")
    return list(map(content_only, articles)), [article.extra["story"] for article in articles]


def real_articles(data: Path, folder: Path) -> Path:
    """A file of all the distinct articles with a body, in a fixed, random order."""
    path = folder / "real.jsonl"
    if not path.exists():
        files = [
            *data.glob("credibility/*/*.jsonl.gz"),
            *data.glob("stories/*.jsonl.gz"),
            data / "semeval/articles.jsonl.gz",
        ]
        distinct = {a.full_text: a for file in sorted(files) for a in read(file) if a.text.strip()}
        articles = sorted(distinct.values(), key=lambda article: article.fingerprint)
        save(
            path,
            (
                {"title": a.title, "text": a.text, "published": a.published, "source": a.source}
                for a in articles
            ),
        )
    return path


def save(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, default=str, ensure_ascii=False) + "\n" for row in rows)
    return path


def head(path: Path, count: int, skip: int = 0) -> Path:
    with path.open("rb") as whole, (part := path.with_stem(f"{skip}-{count}")).open("wb") as file:
        file.writelines(islice(whole, skip, skip + count))
    return part


def run(*command: object, allowed: Sequence[int] = (0,)) -> tuple[float, float]:
    """Seconds, and peak memory in GB. A small parent starts it, since a child inherits its parent's peak."""
    measure = (
        "import os, subprocess as s, sys, time; t = time.time();"
        "_, status, use = os.wait4(s.Popen(sys.argv[1:], stdout=s.DEVNULL, stderr=s.DEVNULL).pid, 0);"
        "print(time.time() - t, use.ru_maxrss * 1024 / 1e9, os.waitstatus_to_exitcode(status))"
    )
    seconds, memory, status = subprocess.check_output(
        [sys.executable, "-c", measure, *map(str, command)]
    ).split()
    if int(status) not in allowed:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return float(seconds), float(memory)


def throughput(label: str, articles: int, *command: object) -> float:
    seconds, memory = run(*command)
    print(
        f"{label:34} {articles:6,} articles {seconds:6.1f} s {articles / seconds:6.1f}/s {memory:5.2f} GB",
        flush=True,
    )
    return articles / seconds


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bcubed(gold: Sequence[Hashable], found: Sequence[Hashable]) -> np.ndarray:
    """Each article's precision and recall."""
    cells, gold_sizes, found_sizes = Counter(zip(gold, found, strict=True)), Counter(gold), Counter(found)
    return np.array(
        [
            (cells[g, f] / found_sizes[f], cells[g, f] / gold_sizes[g])
            for g, f in zip(gold, found, strict=True)
        ]
    )


def f1(precisions_and_recalls: np.ndarray) -> float:
    precision, recall = precisions_and_recalls.mean(axis=0)
    return 2 * precision * recall / (precision + recall)


def main(summary: str, *jobs: Callable[[Path, Path], None]) -> None:
    named = {job.__name__: job for job in jobs}
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="keeps large inputs")
    parser.add_argument("--only", choices=named, nargs="+", default=list(named))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        named[name](arguments.data, arguments.folder)
