"""Time the knowledge-graph tools at Wikidata5m's scale, on generated files of the same structure."""

import itertools
import pickle
import sys
import tempfile
import time
import types
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import NEWSPRISM, main, read, run

ENTITIES = 500_000


class EasyDict(dict):
    __module__ = "easydict"

    def __init__(self, items: dict) -> None:
        super().__init__(items)
        vars(self).update(items)


def write_pickle(path: Path) -> None:
    sys.modules["easydict"] = types.SimpleNamespace(EasyDict=EasyDict)  # type: ignore[assignment]
    ids = [f"Q{number}" for number in range(ENTITIES)]
    graph = {"id2entity": ids, "entity2id": EasyDict({id_: row for row, id_ in enumerate(ids)})}
    vectors = np.random.default_rng(0).random((ENTITIES, 512), np.float32)
    solver = {"entity_embeddings": vectors, "relation_embeddings": vectors[:800].copy()}
    with path.open("wb") as stream:
        pickle.dump(EasyDict({"graph": EasyDict(graph), "solver": EasyDict(solver)}), stream, protocol=4)


def write_aliases(path: Path, texts: list[str]) -> None:
    """The texts' own words, and pairs of the commoner ones, so that many n-grams match."""
    counts = Counter(
        word for text in texts for word in text.lower().split() if word.isalpha() and len(word) > 3
    )
    words = [word for word, _ in counts.most_common()]
    pairs = map(
        " ".join, itertools.product([word for word in words[300:] if not word.endswith("s")][:2400], repeat=2)
    )
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"Q{number}\t{name}\n" for number, name in enumerate(itertools.chain(words, pairs)))


def generated(data: Path, _: Path) -> None:
    semeval = read(data / "semeval/articles.jsonl.gz")
    texts = [article.full_text for article in semeval if article.lang == "en" and article.text]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child frees its gigabyte, and keeps the stand-in for easydict to itself.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_pickle, folder / "transe_generated.pkl").result()
            writer.submit(write_aliases, folder / "aliases.txt", texts).result()
        for kind, file in (("import", "transe_generated.pkl"), ("aliases", "aliases.txt")):
            print(
                "graph {}: {:.0f} s, {:.2f} GB".format(
                    kind, *run(NEWSPRISM, "graph", kind, folder / file, "-o", folder)
                )
            )

        from newsprism.research.knowledge.concepts import ConceptMatcher
        from newsprism.research.similarity.knowledge import best_subset

        matcher, start = ConceptMatcher(folder), time.perf_counter()
        found = sum(len(matcher.match(text).entities) for text in texts)
        rate = len(texts) / (time.perf_counter() - start)
        print(f"{len(matcher.names):,} aliases: {rate:.0f} articles/s, {found // len(texts)} concepts each")

    random, start = np.random.default_rng(0), time.perf_counter()
    best_subset(random.random((3, 5000, 10), np.float32), random.random(5000, np.float32))
    print(f"All 1,023 combinations of ten spaces on 5,000 pairs: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main(__doc__, generated)
