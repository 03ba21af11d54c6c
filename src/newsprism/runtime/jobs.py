"""Run a job on every article, in such a way that a long run can be interrupted and resumed."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from xxhash import xxh3_128

from newsprism.article import Article
from newsprism.errors import ModelError
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence, RecordFile, picked
from newsprism.runtime.settings import settings
from newsprism.runtime.workers import (
    Compute,
    Pool,
    can_use_processes,
    cluster,
    keep_freed_memory,
    map_chunks,
    processes,
    threads,
)

_LONG_RUN = 1000
_SECONDS_KEPT = 7 * 86400


@dataclass(frozen=True)
class Job:
    """Work that turns each article into bytes, here or on another machine."""

    description: str
    work: Callable[[Sequence[Article], str], list[bytes]]
    """Takes the articles and a device."""
    version: Callable[[], str]
    """Changes whenever the bytes would."""
    prepare: Callable[[], object]
    """Downloads and builds what the work needs on first use."""
    compute: Compute
    worth_processes: int
    """From this many articles, processes make up for the time that they take to start."""

    def run(self, articles: Sequence[Article], ahead: int = 0) -> Generator[bytes]:
        if articles:
            task, pool = _Task(self, self.version()), self._pool(len(articles))
            # Users' own columns may hold anything, and no job reads them.
            yield from map_chunks(
                task, MappedSequence(articles, _without_extra), self.description, pool=pool, ahead=ahead
            )

    def _pool(self, articles: int) -> Pool:
        if self.compute.cluster:
            return cluster(self.compute.cluster)
        # On a worker thread, Ctrl-C could not stop a download.
        self.prepare()
        worth_it = articles >= self.worth_processes and self.compute.device == "cpu"
        return processes() if worth_it and can_use_processes() else threads()

    @contextmanager
    def results(self, articles: Sequence[Article]) -> Iterator[RecordFile]:
        """A long run's results stay in the cache folder until the block that uses them has ended well."""
        with ExitStack() as stack:
            path = self._claim(articles, stack) if len(articles) >= _LONG_RUN else None
            records = RecordFile(path)
            stack.callback(records.close)
            if done := len(records):
                log.info("Resuming after %s articles", f"{done:,}")
            yield records.extend(self.run(picked(articles, range(done, len(articles)))))
            if path:
                records.close()
                path.unlink()

    def _claim(self, articles: Sequence[Article], stack: ExitStack) -> Path | None:
        """The file for this job on these articles, unless another run has it or it cannot be had."""
        from filelock import FileLock

        digest = xxh3_128(f"{self.description} {self.version()} {self.compute.device}".encode())
        for article in articles:
            digest.update(
                f"{article.fingerprint}{article.lang}{article.partial}{article.host}{article.source}".encode(
                    errors="replace"
                )
            )
        folder = settings().cache / "unfinished"
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            for left in folder.iterdir():
                if left.stat().st_mtime < time.time() - _SECONDS_KEPT:
                    left.unlink()
            stack.enter_context(FileLock(folder / f"{digest.hexdigest()}.lock", timeout=0))
            return folder / digest.hexdigest()
        return None


def _without_extra(article: Article) -> Article:
    return replace(article, extra={}) if article.extra else article


@dataclass(frozen=True)
class _Task:
    job: Job
    version: str

    def __call__(self, articles: Sequence[Article]) -> list[bytes]:
        job = self.job
        keep_freed_memory()
        if job.version() != self.version:
            raise ModelError(
                "A worker has other weights than this machine. Install the same newsprism on each."
            )
        return job.work(articles, job.compute.device)
