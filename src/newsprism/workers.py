"""Spread per-article work over the cores.

Threads suffice, since nine tenths of the work is the encoder, which releases the interpreter lock. They
also share one copy of the model, and need no `__main__` guard in a caller's script.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from newsprism.errors import InputError
from newsprism.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """NEWSPRISM_THREADS, or every core that this process may use."""
    if given := os.environ.get("NEWSPRISM_THREADS"):
        if not given.isdecimal() or int(given) < 1:
            raise InputError(f"NEWSPRISM_THREADS must be a positive whole number, not {given!r}")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_chunks(
    work: Callable[[Sequence[Item]], Sequence[Result]],
    items: Sequence[Item],
    description: str,
    chunk_size: int = 64,
    unit: str = "articles",
    threads: int | None = None,
) -> Iterator[Result]:
    """Yield what `work` makes of each chunk of `items`, in order."""
    # One thread more than cores keeps the encoder fed while another is busy in Python.
    threads = threads or core_count() + 1
    size = max(1, min(chunk_size, -(-len(items) // threads)))
    pending: deque[Future[Sequence[Result]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1, "blas"), progress_bar(description, len(items), unit) as bar:
            for start in range(0, len(items), size):
                pending.append(pool.submit(work, items[start : start + size]))
                last = start + size >= len(items)
                while len(pending) > (0 if last else 2 * threads):
                    results = pending.popleft().result()
                    bar.update(len(results))
                    yield from results
    finally:
        pool.shutdown(cancel_futures=True)
