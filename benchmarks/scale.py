"""Measure growth: all the real articles, a million profiles, what candidates miss, and a cluster."""

import hashlib
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
import psutil
from collection import large_collection
from common import NEWSPRISM, STORY_SETS, head, main, memory_of, read, real_articles, throughput
from scipy.sparse import csr_array

from newsprism import Article
from newsprism.clustering.assign import assign
from newsprism.clustering.candidates import candidate_pairs
from newsprism.clustering.copies import find_originals
from newsprism.clustering.linkage import link
from newsprism.clustering.same_event import same_event
from newsprism.clustering.table import ProfileTable, as_fractions
from newsprism.profile import Profile, profile_articles
from newsprism.shelf import Lazy, Shelf, picked
from newsprism.text.bags import Bag
from newsprism.training.data import content_only
from newsprism.weights import Weights

MILLION = 1_000_000


def growth(data: Path, folder: Path) -> None:
    everything, rates = real_articles(data, folder), []
    count = everything.read_bytes().count(b"\n")
    for size, path in ((count // 10, head(everything, count // 10)), (count, everything)):
        rates.append(throughput("stories", size, NEWSPRISM, "stories", path, "-o", folder / "stories.jsonl"))
    print(f"Ten times the articles take {10 * rates[0] / rates[1]:.1f} times as long")


def elsewhere(profile: Profile, world: int) -> Profile:
    """The profile in another world, which has other words and names, and its vectors turned another way.

    Each world has the real one's stories and copies, and shares no story with any other.
    """

    def renamed(bag: Bag) -> Bag:
        keys = (bag.keys.astype(np.int64) + world * 123_456_791) % (2**31 - 1)
        return Bag(np.sort(keys).astype(np.uint32), bag.weights[keys.argsort()])

    return replace(
        profile,
        fingerprint=hashlib.sha256(f"{world}{profile.fingerprint}".encode()).hexdigest(),
        vector=np.roll(profile.vector, 29 * world),
        gist=np.roll(profile.gist, 29 * world),
        words=renamed(profile.words),
        names=renamed(profile.names),
        sketch=profile.sketch ^ np.uint32(world << 27),
    )


def million(data: Path, folder: Path) -> None:
    with closing(sqlite3.connect(large_collection(data, folder))) as connection:
        real, texts = (
            Shelf().extend(
                row[0] for row in connection.execute(f"SELECT CAST({part} AS BLOB) FROM {table} ORDER BY row")
            )
            for part, table in (("profile", "profiles"), ("article", "contents"))
        )
    worlds, rows = np.divmod(np.random.default_rng(0).permutation(MILLION), len(real))
    shelf = Shelf().extend(
        elsewhere(Profile.unpack(real[row]), int(world)).pack()
        for world, row in zip(worlds, rows, strict=True)
    )
    start = time.perf_counter()
    with memory_of(psutil.Process()) as memory:
        found = assign(picked(Lazy(texts, Article.unpack), rows), Lazy(shelf, Profile.unpack), 0, Weights())
    minutes, stories = (time.perf_counter() - start) / 60, len(set(found.groups.tolist()))
    print(f"{MILLION:,} profiles in {stories:,} stories: {minutes:.1f} minutes, {max(memory):.1f} GB")


class AllCosines(ProfileTable):
    """The same cosines, worked out at once for every pair."""

    def __init__(self, profiles: list[Profile]) -> None:
        super().__init__(profiles)
        self.known = {"leads": self.leads.astype(np.float32) @ self.leads.astype(np.float32).T}
        for kind, bags in self.bags.items():
            columns = np.unique(bags.indices, return_inverse=True)[1]
            rows = as_fractions(csr_array((bags.data, columns, bags.indptr)))
            self.known[kind] = (rows @ rows.T).toarray()

    def cosines(self, kind: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.known[kind][a, b]


def candidates(data: Path, folder: Path) -> None:
    files = [
        data / "semeval/articles.jsonl.gz",
        *(data / f"stories/{name}.jsonl.gz" for name in (*STORY_SETS, "gun-violence")),
    ]
    articles = [content_only(article) for file in files for article in read(file) if article.text][:10_000]
    articles.sort(key=lambda article: article.fingerprint)
    profiles = profile_articles(articles, Weights())
    table = AllCosines([profiles[row] for row in np.unique(find_originals(articles, profiles, Weights()))])
    score, threshold = partial(same_event(Weights()), table), same_event(Weights()).threshold(table.size)
    every = np.stack(np.triu_indices(table.size, 1))
    above, offered = every[:, score(*every) >= threshold.base], np.stack(candidate_pairs(table))
    exhaustive, quick = (
        link(np.arange(table.size), *pairs, score, threshold, table.langs) for pairs in (above, offered)
    )
    a, b = every[:, exhaustive[every[0]] == exhaustive[every[1]]]
    direct = np.isin(a * table.size + b, offered[0] * table.size + offered[1])
    print(
        f"{len(articles):,} articles, {table.size:,} of them no copies; {len(a):,} "
        f"same-story pairs by exhaustive search"
    )
    print(
        f"{np.mean(quick[a] == quick[b]):.1%} share a story through candidates, and "
        f"{direct.mean():.1%} are candidates themselves"
    )


@contextmanager
def two_fresh_workers() -> Iterator[str]:
    """The address of their scheduler. Everything has Dask's default settings, and is bound to loopback."""
    from distributed import Client, LocalCluster

    options = "--host 127.0.0.1 --nworkers 2 --nthreads 1 --dashboard-address 127.0.0.1:0".split()
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        workers = subprocess.Popen(
            [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, *options],
            stderr=subprocess.DEVNULL,
        )
        stack.enter_context(workers)
        stack.callback(workers.terminate)
        stack.enter_context(Client(scheduler)).wait_for_workers(2)
        yield scheduler.scheduler_address


def cluster(data: Path, folder: Path) -> None:
    """In five rounds, since two runs of one command differ by as much as the cluster costs."""
    command = (NEWSPRISM, "stories", head(real_articles(data, folder), 5000, 20_000), "-o")
    here, there, local, spread, same = folder / "local.jsonl", folder / "spread.jsonl", [], [], True
    for _ in range(5):
        local.append(throughput("stories", 5000, *command, here))
        with two_fresh_workers() as address:
            spread.append(throughput("stories, two workers", 5000, *command, there, "--cluster", address))
        same &= here.read_bytes() == there.read_bytes()
    overall, rounds = harmonic_mean(spread) / harmonic_mean(local), np.divide(spread, local)
    print(f"{overall:.1%} of the local rate ({rounds.min():.1%} to {rounds.max():.1%}); same output: {same}")


if __name__ == "__main__":
    main(__doc__, million, growth, candidates, cluster)
