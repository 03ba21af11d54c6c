"""Measure the default's accuracy on the sets kept for reporting, from title, text and date alone."""

import argparse
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

import newsprism
from newsprism.evaluation.ratings import RatingEvaluation
from newsprism.files.articles import ReadOptions
from newsprism.files.pairs import read_pairs
from newsprism.fitting.data import content_only, rate_pairs, ratings_of
from newsprism.grouping.story import find_stories
from newsprism.profile import profile_articles
from newsprism.report.evaluation import show_evaluation
from newsprism.weights import Weights

STORY_SETS = ("ecbplus", "gvc", "ecob-zh", "cstnews")


def bcubed_f1(gold: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    cells, gold_sizes, found_sizes = Counter(zip(gold, found, strict=True)), Counter(gold), Counter(found)
    precision = sum(count**2 / found_sizes[group] for (_, group), count in cells.items()) / len(gold)
    recall = sum(count**2 / gold_sizes[story] for (story, _), count in cells.items()) / len(gold)
    return 2 * precision * recall / (precision + recall)


def similarity(pairs_file: Path, articles_file: Path) -> None:
    articles = [content_only(article) for article in newsprism.read(articles_file, on_skip=lambda _: None)]
    rows = read_pairs(pairs_file, ReadOptions())
    languages = ["-".join(sorted({row.columns["url1lang"], row.columns["url2lang"]})) for row in rows]
    pairs = rate_pairs(rows, articles, ReadOptions())
    show_evaluation([RatingEvaluation(pairs_file.name, pairs, languages, newsprism.score(rows, articles))])


def grouped(articles: list[newsprism.Article], breadths: Sequence[float]) -> list[dict[str, str]]:
    """For each breadth, the story of each article id."""
    articles = [content_only(article) for article in articles]
    profiles = profile_articles(articles, Weights())
    runs = (find_stories(articles, profiles, breadth, Weights()) for breadth in breadths)
    return [{article.id: story.id for story in stories for article in story.articles} for stories in runs]


def story_sets(data: Path, breadths: Sequence[float]) -> None:
    print("BCubed F1 at breadth", *breadths)
    table = []
    for name in STORY_SETS:
        articles = newsprism.read(data / "stories" / f"{name}.jsonl.gz")
        gold = [article.extra["story"] for article in articles]
        table.append([bcubed_f1(gold, [run[a.id] for a in articles]) for run in grouped(articles, breadths)])
        print(f"  {name:10}", *(f"{value:.3f}" for value in table[-1]))
    print(f"  {'mean':10}", *(f"{value:.3f}" for value in np.mean(table, axis=0)))


def multilingual_stories(data: Path, pairs_name: str, breadths: Sequence[float]) -> None:
    articles = newsprism.read(data / "semeval" / "articles.jsonl.gz", on_skip=lambda _: None)
    pairs = read_pairs(data / "semeval" / pairs_name, ReadOptions())
    clear = [pair for pair in pairs if not 1.5 < ratings_of(pair)["Overall"] < 3]
    same = np.array([ratings_of(pair)["Overall"] <= 1.5 for pair in clear])
    figures = []
    for run in grouped([article for article in articles if article.text], breadths):
        together = np.array([run[pair.a] == run[pair.b] for pair in clear])
        figures.append(f"{2 * (same & together).sum() / (same.sum() + together.sum()):.3f}")
    print(f"Same-story F1 on the {len(clear)} clear pairs of {pairs_name}:", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--thresholds", action="store_true", help="sweep breadth on the sets that may choose it"
    )
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.thresholds:
        breadths = (-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5)
        story_sets(data, breadths)
        multilingual_stories(data, "train.csv", breadths)
        return
    similarity(data / "semeval/test.csv", data / "semeval/articles.jsonl.gz")
    similarity(data / "semeval/eval.csv", data / "semeval/eval_headlines.jsonl.gz")
    story_sets(data, [0])
    multilingual_stories(data, "test.csv", [0])


if __name__ == "__main__":
    main()
