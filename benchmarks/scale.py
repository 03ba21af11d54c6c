"""Measure growth: all the real articles, a million profiles, what candidates miss, and a cluster."""

import hashlib
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
import psutil
from collection import large_collection
from common import NEWSPRISM, head, main, memory_of, read, real_articles, throughput

from newsprism import Article
from newsprism.clustering import pipeline
from newsprism.clustering.linkage import link
from newsprism.clustering.pipeline import Context, Texts
from newsprism.clustering.same_event import same_event
from newsprism.model import Model
from newsprism.runtime.records import MappedSequence, RecordFile, picked
from newsprism.text.profile import Profile, profile_articles
from newsprism.text.sparse import SparseVector
from newsprism.training.data import content_only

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

    def renamed(bag: SparseVector) -> SparseVector:
        keys = (bag.keys.astype(np.int64) + world * 123_456_791) % (2**31 - 1)
        return SparseVector(np.sort(keys).astype(np.uint32), bag.weights[keys.argsort()])

    return profile._replace(
        fingerprint=hashlib.sha256(f"{world}{profile.fingerprint}".encode()).hexdigest(),
        vector=np.roll(profile.vector, 29 * world),
        headline_vector=np.roll(profile.headline_vector, 29 * world),
        gist=np.roll(profile.gist, 29 * world),
        words=renamed(profile.words),
        names=renamed(profile.names),
        sketch=profile.sketch ^ np.uint32(world << 27),
    )


def million(data: Path, folder: Path) -> None:
    with closing(sqlite3.connect(large_collection(data, folder))) as connection:
        real, texts = (
            RecordFile().extend(
                row[0] for row in connection.execute(f"SELECT CAST({part} AS BLOB) FROM {table} ORDER BY row")
            )
            for part, table in (("profile", "profiles"), ("article", "contents"))
        )
    worlds, rows = np.divmod(np.random.default_rng(0).permutation(MILLION), len(real))
    records = RecordFile().extend(
        elsewhere(Profile.unpack(real[row]), int(world)).pack()
        for world, row in zip(worlds, rows, strict=True)
    )
    start = time.perf_counter()
    with memory_of(psutil.Process()) as memory:
        articles, profiles = (
            picked(MappedSequence(texts, Article.unpack), rows),
            MappedSequence(records, Profile.unpack),
        )
        found = pipeline.cluster(articles, profiles, Context.empty(MILLION), 0, Model())
    minutes, stories = (time.perf_counter() - start) / 60, len(set(found.groups.tolist()))
    print(f"{MILLION:,} profiles in {stories:,} stories: {minutes:.1f} minutes, {max(memory):.1f} GB")


def candidates(data: Path, folder: Path) -> None:
    """Every pair of a few thousand articles is scored, so they are of one hour, when partners are many."""
    articles = sorted(map(content_only, read(data / "stream/report.jsonl.xz")), key=lambda a: a.published)[
        :4000
    ]
    articles.sort(key=lambda article: article.fingerprint)
    model, profiles = same_event(Model()), profile_articles(articles, Model())
    texts = Texts(articles, profiles, Context.empty(len(articles)), model.spaces, Model())
    score, size, threshold = partial(model, texts.table), texts.table.size, model.ordinary
    every = np.flatnonzero(~texts.roundups)[np.stack(np.triu_indices((~texts.roundups).sum(), 1))]
    above = every[:, score(*every) >= threshold.lowest]
    exhaustive, quick = (
        link(np.arange(size), *pairs, score, threshold) for pairs in (above, (texts.a, texts.b))
    )
    a, b = every[:, exhaustive[every[0]] == exhaustive[every[1]]]
    direct = np.isin(a * size + b, texts.a * size + texts.b)
    print(f"{size:,} independent texts; {len(a):,} same-story pairs by exhaustive search")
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
