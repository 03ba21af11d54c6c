"""The public verbs. The command line is a thin layer over these."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsprism.article import Article
from newsprism.dates import DateOrder
from newsprism.errors import InputError, ModelError
from newsprism.files.articles import ArticleInput, OnSkip, ReadOptions, read_articles, warn_of_skip
from newsprism.files.pairs import Pair, pair_from_row, read_pairs
from newsprism.profile import Profile, profile_articles
from newsprism.progress import log
from newsprism.similarity.evidence import Comparison, explain
from newsprism.similarity.scorer import Scores, scorer
from newsprism.text.language import language_name
from newsprism.weights import Weights

if TYPE_CHECKING:
    from newsprism.grouping.story import Story

Articles = ArticleInput | Iterable[ArticleInput]
Location = str | os.PathLike[str]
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
    single = isinstance(articles, Article | Mapping | str | os.PathLike) or not isinstance(articles, Iterable)
    inputs: Any = [articles] if single else articles
    return read_articles(inputs, ReadOptions(columns or {}, date_order, encoding, on_skip))


def stories(articles: Articles, *, breadth: float = 0, system: Location | None = None) -> "list[Story]":
    """Group articles into stories, the best covered first.

    `breadth` runs from -3, for only the closest reports, to 3, which takes in follow-ups and related events.
    """
    from newsprism.grouping.story import find_stories

    if not -MAX_BREADTH <= breadth <= MAX_BREADTH:
        raise InputError(f"breadth runs from {-MAX_BREADTH} to {MAX_BREADTH}, and {breadth} is outside that")
    weights, listed = _weights(system, "stories"), read(articles)
    return find_stories(listed, _profiles(listed, weights), breadth, weights)


def score(
    pairs: Pairs, articles: Articles, *, system: Location | None = None, on_skip: OnSkip = warn_of_skip
) -> list[Scores]:
    """Score pairs of article ids, given as a table's path or as a list. The result has one item per pair.

    A pair whose article is missing is described to `on_skip`, and its scores are None.
    """
    weights = _weights(system, "similarity")
    listed = _pairs(pairs, ReadOptions(on_skip=on_skip))
    by_id = {article.id: article for article in read(articles, on_skip=on_skip)}
    known = {}
    for pair in listed:
        if missing := [id_ for id_ in (pair.a, pair.b) if id_ not in by_id]:
            on_skip(f"{pair.where}: there is no article with the id {missing[0]!r}")
        else:
            known[pair.a, pair.b] = None
    needed = list(dict.fromkeys(id_ for pair in known for id_ in pair))
    profiles = dict(zip(needed, _profiles([by_id[id_] for id_ in needed], weights), strict=True))
    scores = scorer(weights).score([(a, b) for a, b in known], profiles)
    scored = dict(zip(known, scores, strict=True))
    return [scored.get((pair.a, pair.b)) or Scores(pair.a, pair.b) for pair in listed]


def compare(a: ArticleInput, b: ArticleInput, *, system: Location | None = None) -> Comparison:
    """Score two articles and gather the evidence. A string is a path; give text as `Article(text=...)`."""
    weights = _weights(system, "similarity")
    first, second = (only_article(read(item), item) for item in (a, b))
    profiles = _profiles([first, second], weights)
    [scores] = scorer(weights).score([("a", "b")], dict(zip("ab", profiles, strict=True)))
    languages = (profiles[0].lang, profiles[1].lang)
    return explain(first, second, languages, replace(scores, a=first.id, b=second.id), weights)


def refit(data: Location, out: Location, *, on_skip: OnSkip = warn_of_skip) -> None:
    """Fit the default system to the data in a folder, and save it in `out` for use as `system`."""
    from newsprism.fitting.refit import refit

    refit(Path(data), Weights(Path(out)), ReadOptions(on_skip=on_skip))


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


def _weights(system: Location | None, part: str) -> Weights:
    if system is None or system == "default":
        return Weights()
    weights = Weights(Path(system).resolve())
    if not weights.has(part):
        raise ModelError(f"{system} is not a folder with a fitted {part}.json. `newsprism refit` makes one.")
    return weights


def _profiles(articles: Sequence[Article], weights: Weights) -> list[Profile]:
    profiles = profile_articles(articles, weights)
    if unsupported := Counter(profile.lang for profile in profiles if not profile.supported):
        listed = ", ".join(f"{language_name(lang)} ({count:,})" for lang, count in unsupported.most_common())
        log.warning(
            "Unsupported languages, matched by their wording and mainly within the language: %s", listed
        )
    return profiles
