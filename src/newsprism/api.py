"""The public verbs. The command line is a thin layer over these."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsprism.article import Article
from newsprism.credibility.verdict import UNTESTED_LANGUAGE, Verdict
from newsprism.dates import DateOrder
from newsprism.errors import InputError
from newsprism.files.articles import ArticleInput, OnSkip, ReadOptions, read_articles, warn_of_skip
from newsprism.files.pairs import Pair, articles_of, pair_from_row, read_pairs
from newsprism.profile import profiles_with_notice
from newsprism.progress import log
from newsprism.research.catalogue import SystemInfo, Task, all_systems, import_research
from newsprism.selection import DEFAULT, Location, Running, checker_for, default_weights, rater_for
from newsprism.similarity.evidence import Comparison, explain
from newsprism.similarity.scorer import Scores, scorer
from newsprism.text.language import language_counts
from newsprism.weights import Weights

if TYPE_CHECKING:
    from newsprism.evaluation.run import Evaluation
    from newsprism.grouping.story import Story

Articles = ArticleInput | Iterable[ArticleInput]
Pairs = Location | Iterable[Pair | Sequence[str] | Mapping[str, Any]]

MAX_BREADTH = 3


def read(
    articles: Articles,
    *,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    on_skip: OnSkip = warn_of_skip,
) -> list[Article]:
    """Read articles from paths of files or folders, from mappings, or from a list of these.

    `columns` maps an article's field to the column that holds it, and `date_order` settles dates such
    as 01/02/2024. A bad row is left out and described to `on_skip`, which by default warns.
    """
    return _read(articles, ReadOptions(columns or {}, date_order, encoding, on_skip))


def stories(articles: Articles, *, breadth: float = 0, system: Location | None = None) -> "list[Story]":
    """Group articles into stories, the best covered first.

    `breadth` runs from -3, for only the closest reports, to 3, which takes in follow-ups and related events.
    """
    from newsprism.grouping.story import find_stories

    if not -MAX_BREADTH <= breadth <= MAX_BREADTH:
        raise InputError(f"breadth runs from {-MAX_BREADTH} to {MAX_BREADTH}, and {breadth} is outside that")
    weights, listed = default_weights(system, "stories"), read(articles)
    return find_stories(listed, profiles_with_notice(listed, weights), breadth, weights)


def score(
    pairs: Pairs,
    articles: Articles,
    *,
    system: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    on_skip: OnSkip = warn_of_skip,
) -> list[Scores]:
    """Score pairs of article ids, given as a table's path or as a list. The result has one item per pair.

    A pair whose article is missing is described to `on_skip`, and its scores are None.
    """
    rater = rater_for(system, Running(device, settings or {}))
    listed = _pairs(pairs, ReadOptions(on_skip=on_skip))
    found = articles_of(listed, read(articles, on_skip=on_skip), on_skip)
    distinct = list(dict.fromkeys(filter(None, found)))
    scored = dict(zip(distinct, rater.rate(distinct), strict=True))
    return [
        scored[both] if both else Scores(pair.a, pair.b) for pair, both in zip(listed, found, strict=True)
    ]


def compare(a: ArticleInput, b: ArticleInput, *, system: Location | None = None) -> Comparison:
    """Score two articles and gather the evidence. A string is a path; give text as `Article(text=...)`."""
    weights = default_weights(system, "similarity")
    first, second = (only_article(read(item), item) for item in (a, b))
    profiles = profiles_with_notice([first, second], weights)
    [scores] = scorer(weights).score([("a", "b")], dict(zip("ab", profiles, strict=True)))
    languages = (profiles[0].lang, profiles[1].lang)
    return explain(first, second, languages, replace(scores, a=first.id, b=second.id), weights)


def check(
    articles: Articles,
    *,
    system: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> list[Verdict]:
    """Say how each article reads: like satire, a hoax or propaganda, with no warning signs, or unsure.

    This judges how a text is written, not whether it is true.
    """
    checker = checker_for(system, Running(device, settings or {}))
    verdicts = checker.check(_read(articles, ReadOptions(dates=False)))
    if untested := Counter(verdict.lang for verdict in verdicts if verdict.reason == UNTESTED_LANGUAGE):
        log.warning(
            "The model has not been shown to work in these languages, so it is unsure: %s",
            language_counts(untested),
        )
    return verdicts


def systems() -> list[SystemInfo]:
    """The papers' systems, and any that other packages add."""
    return all_systems()


def train(
    system: str,
    data: Location | Iterable[Location],
    out: Location,
    *,
    settings: Mapping[str, Any] | None = None,
    sample: int | None = None,
    two_way: bool = False,
    device: str = "cpu",
) -> None:
    """Train one of `systems()` on files of labelled articles, or of rated pairs and their articles."""
    training = import_research("newsprism.research.training")
    training.train(system, _paths(data), Path(out), settings or {}, device, sample, two_way, ReadOptions())


def evaluate(
    data: Location | Iterable[Location],
    *systems: Location,
    two_way: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> "list[Evaluation]":
    """Measure systems, or else the default, on files like those that `train` takes."""
    from newsprism.evaluation.run import evaluate

    return evaluate(
        _paths(data), systems or [DEFAULT], two_way, Running(device, settings or {}), ReadOptions()
    )


def refit(data: Location, out: Location, *, only: Task | None = None) -> None:
    """Fit the default system to the data in a folder, and save it in `out` for use as `system`."""
    refit_parts(Path(data), Path(out), only, ReadOptions())


def refit_parts(data: Path, out: Path, only: str | None, options: ReadOptions) -> None:
    from newsprism.fitting import refit

    corpus = data / "credibility" / "train"
    if only == "credibility" or (only is None and corpus.is_dir()):
        train_graph = import_research("newsprism.research.credibility.default").train_graph
        refit.refit_credibility(corpus if corpus.is_dir() else data, train_graph, Weights(out), options)
    if only != "credibility":
        refit.refit_similarity(data, Weights(out), options)


def only_article(articles: list[Article], origin: object) -> Article:
    if len(articles) != 1:
        name = origin if isinstance(origin, str | os.PathLike) else "The input"
        raise InputError(
            f"{name} holds {len(articles)} articles, and compare needs one. For many pairs, use score."
        )
    return articles[0]


def _pairs(pairs: Pairs, options: ReadOptions) -> list[Pair]:
    if isinstance(pairs, str | os.PathLike):
        return read_pairs(Path(pairs), options)
    listed = []
    for number, pair in enumerate(pairs, 1):
        if isinstance(pair, Mapping):
            pair = pair_from_row(dict(pair), f"pair {number}")
        elif not isinstance(pair, Pair):
            if isinstance(pair, str) or len(pair) != 2:
                raise InputError(f"pair {number} is {pair!r}, not two ids")
            pair = Pair(str(pair[0]), str(pair[1]), f"pair {number}")
        listed.append(pair)
    return listed


def _read(articles: Articles, options: ReadOptions) -> list[Article]:
    single = isinstance(articles, Article | Mapping | str | os.PathLike) or not isinstance(articles, Iterable)
    inputs: Any = [articles] if single else articles
    return read_articles(inputs, options)


def _paths(data: Location | Iterable[Location]) -> list[Path]:
    return [Path(data)] if isinstance(data, str | os.PathLike) else [Path(path) for path in data]
