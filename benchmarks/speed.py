"""Time whole processes, beside sentence-transformers. Run it on a quiet Linux machine."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from common import NEWSPRISM, run, save, throughput

import newsprism
from newsprism.credibility.checker import read
from newsprism.encoder.source import REPOSITORY
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import read_pairs

MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
HERE = Path(__file__).parent


def latency(label: str, *command: object) -> None:
    print(f"{label:30} {statistics.median(run(*command)[0] for _ in range(5)):.2f} s, the median of five")


def save_articles(data: Path, pairs: Path, texts: Path) -> list[newsprism.Article]:
    ids = {id_ for pair in read_pairs(pairs, ReadOptions()) for id_ in (pair.a, pair.b)}
    articles = [
        a for a in newsprism.read(data / "semeval/articles.jsonl.gz", on_skip=lambda _: None) if a.id in ids
    ]
    save(texts, ({"id": a.id, "title": a.title, "text": a.text, "published": a.published} for a in articles))
    return articles


def peer_model(peer_python: str) -> Path:
    if not (int8 := Path("build/peer-int8")).exists():
        run(peer_python, HERE / "peer_export.py", REPOSITORY, int8)
    return int8


def time_stream(data: Path, peer_python: str, folder: Path) -> None:
    articles, output = newsprism.read(data / "stream/report.jsonl.xz"), folder / "out.jsonl"
    rows = ({"id": a.id, "title": a.title, "text": a.text, "published": a.published} for a in articles)
    texts, int8 = save(folder / "stream.jsonl", rows), peer_model(peer_python)
    ours = throughput("stories", len(articles), NEWSPRISM, "stories", texts, "-o", output)
    theirs = throughput("the peer", len(articles), peer_python, HERE / "peer_stories.py", int8, texts, output)
    print(f"stories is {ours / theirs:.2f} times as fast")


def time_matching(data: Path, peer_python: str, folder: Path) -> None:
    pairs, texts, output = data / "semeval/train.csv", folder / "articles.jsonl", folder / "out.jsonl"
    articles = save_articles(data, pairs, texts)
    downloaded = sorted(data.glob("semeval/downloader/*/*.json"))[:2]
    run(NEWSPRISM, "compare", *downloaded)

    latency("--help", NEWSPRISM, "--help")
    latency("compare, JSON files", NEWSPRISM, "compare", *downloaded)
    latency("compare, web pages", NEWSPRISM, "compare", *sorted(data.glob("html/*.html.gz"))[:2])
    int8 = peer_model(peer_python)
    ours = throughput("score", len(articles), NEWSPRISM, "score", pairs, texts, "-o", output)
    theirs = throughput(
        "the peer, int8 ONNX", len(articles), peer_python, HERE / "peer.py", int8, pairs, texts, output
    )
    print(f"score is {ours / theirs:.2f} times as fast")
    # ONNX Runtime has no such switch, so this ratio is the least that it would be on such a processor.
    held = (
        "env",
        "CT2_FORCE_CPU_ISA=AVX2",
        "ONEDNN_MAX_CPU_ISA=AVX2",
        "OPENBLAS_CORETYPE=Haswell",
        NEWSPRISM,
    )
    older = throughput("score, held to AVX2", len(articles), *held, "score", pairs, texts, "-o", output)
    print(f"held to AVX2, while the peer is not, {older / theirs:.2f} times")
    grouping = throughput("stories", len(articles), NEWSPRISM, "stories", texts, "-o", output)
    adding = throughput("add", len(articles), NEWSPRISM, "add", texts, "--db", folder / "news.db")
    print(f"add runs at {adding / grouping:.0%} of the rate of stories")


def time_checking(data: Path, peer_python: str, folder: Path) -> None:
    path, sentences = data / "credibility/test/sln.jsonl.gz", folder / "sentences.jsonl"
    articles = newsprism.read(path, date_order="mdy")
    save(sentences, (read(article).words for article in articles))
    ours = throughput("check", len(articles), NEWSPRISM, "check", path, "-o", folder / "out.jsonl")
    theirs = throughput(
        "sentence-transformers", len(articles), peer_python, HERE / "peer_check.py", sentences
    )
    print(f"check is {ours / theirs:.2f} times as fast")


def time_sbert(data: Path, peer_python: str, folder: Path) -> None:
    pairs, texts, output = folder / "pairs.csv", folder / "articles.jsonl", folder / "out.jsonl"
    pairs.write_text("".join((data / "semeval/train.csv").read_text().splitlines(keepends=True)[:101]))
    count = len(save_articles(data, pairs, texts))
    ours = throughput("sbert", count, NEWSPRISM, "score", pairs, texts, "-o", output, "--system", "sbert")
    theirs = throughput(
        "sentence-transformers", count, peer_python, HERE / "peer.py", MPNET, pairs, texts, output
    )
    print(f"sbert is {ours / theirs:.2f} times as fast")


def main() -> None:
    jobs = {"matching": time_matching, "stream": time_stream, "checking": time_checking, "sbert": time_sbert}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python", help="the Python of an environment with sentence-transformers")
    parser.add_argument("--only", choices=jobs)
    arguments = parser.parse_args()
    os.environ.pop("NEWSPRISM_VECTORS", None)
    with tempfile.TemporaryDirectory() as folder:
        for name in [arguments.only] if arguments.only else jobs:
            jobs[name](arguments.data, arguments.peer_python, Path(folder))


if __name__ == "__main__":
    main()
