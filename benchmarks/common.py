"""What the benchmarks share."""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import psutil

import newsprism
from newsprism import Article
from newsprism.training.data import content_only

NEWSPRISM = Path(sys.executable).with_name("newsprism")
STORY_SETS = ("ecbplus", "gvc", "ecob-zh", "cstnews")

Job = Callable[[Path, Path], None]
"""It is given the data folder, and a folder for large inputs."""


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


@contextmanager
def memory_of(process: psutil.Process) -> Iterator[list[float]]:
    """The memory in GB of the process and its workers together, sampled every 0.2 s."""
    samples, done = [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            with suppress(psutil.Error):
                samples.append(sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e9)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def run(*command: object, allowed: Sequence[int] = (0,)) -> tuple[float, float]:
    """Seconds, and the peak memory."""
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    start = time.perf_counter()
    with memory_of(process) as memory:
        _, status = os.waitpid(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, max(memory)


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


def main(summary: str, *jobs: Job, on_request: Sequence[Job] = ()) -> None:
    named = {job.__name__: job for job in (*jobs, *on_request)}
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="keeps large inputs")
    parser.add_argument("--only", choices=named, nargs="+", default=list(named)[: len(jobs)])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        named[name](arguments.data, arguments.folder)
