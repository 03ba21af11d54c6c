"""Measure the default's accuracy on the sets kept for reporting, from title, text and date alone."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from common import STORY_SETS, main, read, story_set

import newsprism
from newsprism.evaluation.ratings import RatingEvaluation
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import read_pairs
from newsprism.report.evaluation import show_evaluation
from newsprism.training.data import content_only, rate_pairs, ratings_of
from newsprism.training.metrics import bcubed, bcubed_f1

DRAWS = 1000


def resampled(units: Sequence[np.ndarray], figure: Callable[[np.ndarray], float]) -> np.ndarray:
    """The figure of all the units' rows, and then of each bootstrap sample of the units."""
    samples = [range(len(units)), *np.random.default_rng(0).integers(len(units), size=(DRAWS, len(units)))]
    return np.array([figure(np.concatenate([units[i] for i in sample])) for sample in samples])


def with_interval(figures: np.ndarray) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(figures[0], *np.percentile(figures[1:], (2.5, 97.5)))


def similarity(pairs_file: Path, articles_file: Path) -> None:
    articles = list(map(content_only, read(articles_file)))
    rows = read_pairs(pairs_file, ReadOptions())
    languages = ["-".join(sorted({row.columns["url1lang"], row.columns["url2lang"]})) for row in rows]
    pairs = rate_pairs(rows, articles, ReadOptions())
    show_evaluation([RatingEvaluation(pairs_file.name, pairs, languages, newsprism.score(rows, articles))])


def grouped(articles: list[newsprism.Article]) -> dict[str, str]:
    """The story of each article id."""
    return {article.id: story.id for story in newsprism.stories(articles) for article in story.articles}


def story_sets(data: Path) -> None:
    print("BCubed F1, resampling gold stories")
    table = []
    for name in STORY_SETS:
        articles, gold = story_set(data, name)
        run = grouped(articles)
        rows = bcubed(gold, [run[article.id] for article in articles])
        table.append(resampled([rows[np.array(gold) == story] for story in sorted(set(gold))], bcubed_f1))
        print(
            f"  {name:10}",
            with_interval(table[-1]),
            "precision {:.3f}, recall {:.3f}".format(*rows.mean(axis=0)),
        )
    print(f"  {'mean':10}", with_interval(np.mean(table, axis=0)))


def multilingual_stories(data: Path) -> None:
    articles = [content_only(article) for article in read(data / "semeval/articles.jsonl.gz") if article.text]
    pairs = read_pairs(data / "semeval/test.csv", ReadOptions())
    clear = [pair for pair in pairs if not 1.5 < ratings_of(pair)["Overall"] < 3]
    run = grouped(articles)
    rows = [np.array([[ratings_of(pair)["Overall"] <= 1.5, run[pair.a] == run[pair.b]]]) for pair in clear]
    figures = resampled(rows, lambda both: 2 * both.all(axis=1).sum() / both.sum())
    print(f"Same-story F1 on the {len(clear)} clear pairs of test.csv:", with_interval(figures))
    across = [pair for pair in clear if pair.columns["url1lang"] != pair.columns["url2lang"]]
    joined = [run[pair.a] == run[pair.b] for pair in across if ratings_of(pair)["Overall"] <= 1.5]
    print(f"Recall on its {len(joined)} same-story pairs across languages: {np.mean(joined):.3f}")


def ratings(data: Path, folder: Path) -> None:
    similarity(data / "semeval/test.csv", data / "semeval/articles.jsonl.gz")
    similarity(data / "semeval/eval.csv", data / "semeval/eval_headlines.jsonl.gz")


def stories(data: Path, folder: Path) -> None:
    story_sets(data)
    multilingual_stories(data)


if __name__ == "__main__":
    main(__doc__, ratings, stories)
