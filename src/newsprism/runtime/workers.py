"""Spread per-article work over the cores, or over a Dask cluster."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from newsprism.errors import InputError, ModelError
from newsprism.runtime.cache import once
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.settings import Settings, settings, use

Pool = AbstractContextManager[tuple[Executor, int]]
"""An executor, and how many tasks it runs at once."""

_CLUSTER_SECONDS = 30


def core_count() -> int:
    return settings().threads or _usable_cores()


@once
def _usable_cores() -> int:
    """loky also reads a container's quota."""
    from loky import cpu_count

    return cpu_count()


@dataclass(frozen=True)
class Compute:
    """Where the per-article work runs."""

    device: str = "cpu"
    cluster: str | None = None
    """The address of a Dask scheduler."""


def map_chunks[Item, Result](
    work: Callable[[Sequence[Item]], Sequence[Result]],
    items: Sequence[Item],
    description: str,
    chunk_size: int = 64,
    unit: str = "articles",
    pool: Pool | None = None,
    ahead: int = 0,
) -> Iterator[Result]:
    """Yield what `work` makes of each chunk of `items`, in order.

    Only a few chunks are under way at once, or `ahead` items for a caller that pauses to work on so many.
    """
    with (
        pool or threads() as (executor, width),
        progress_bar(description, len(items), unit) as bar,
    ):
        size = max(1, min(chunk_size, -(-len(items) // width)))
        pending: deque[Future[Sequence[Result]]] = deque()
        for start in range(0, len(items), size):
            pending.append(executor.submit(work, items[start : start + size]))
            last = start + size >= len(items)
            while len(pending) > (0 if last else max(3 * width, ahead // size)):
                results = pending.popleft().result()
                bar.update(len(results))
                yield from results


def in_threads[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterable[Result]:
    """`map`, for array arithmetic that releases the interpreter lock."""
    if len(items) < 4:
        return map(work, items)
    with threads(core_count()) as (pool, _):
        return list(pool.map(work, items))


@once
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def threads(count: int | None = None) -> Iterator[tuple[Executor, int]]:
    """Threads start at once and share the model, but only its encoder runs side by side."""
    # One thread more than cores keeps the encoder fed while another is busy in Python.
    count = count or core_count() + 1
    pool = ThreadPoolExecutor(count)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield pool, count
    finally:
        pool.shutdown(cancel_futures=True)


def can_use_processes() -> bool:
    return core_count() > 1 and not multiprocessing.current_process().daemon


@contextmanager
def processes() -> Iterator[tuple[Executor, int]]:
    """Twice as fast as threads, after a second to start. loky's need no `__main__` guard in a script."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    one_core = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
    pool = ProcessPoolExecutor(
        core_count(), initializer=_serve_only, initargs=[os.getpid(), settings()], env=one_core
    )
    try:
        # The workers have the cores, and BLAS's threads would spin while they wait for one.
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield pool, core_count()
    except BrokenProcessPool as error:
        raise ModelError(
            "A worker process died, perhaps for lack of memory. NEWSPRISM_THREADS sets how many there are."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _serve_only(parent: int, inherited: Settings) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    import psutil

    def watch() -> None:
        # On Windows, `os.getppid` goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    use(inherited, threads=1)
    # The caches of words hold a few hundred thousand tuples, which the collector would keep going through.
    gc.set_threshold(50_000, 20, 100)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@once
def keep_freed_memory() -> None:
    """Dask has its workers hand back each freed buffer, and the encoder frees thousands a second."""
    if os.environ.get("MALLOC_TRIM_THRESHOLD_") == "65536" and platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 256 * 2**20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 * 2**20)


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ModelError(
            "--cluster needs Dask. In newsprism's folder, run: pip install '.[cluster]'"
        ) from error
    try:
        client = Client(address, timeout=_CLUSTER_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {address} ({error}).") from error
    with client:
        try:
            client.wait_for_workers(1, _CLUSTER_SECONDS)
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (TimeoutError, KilledWorker, CancelledError) as error:
            raise ModelError(f"The cluster at {address} could not do the work: {error!r}") from error
