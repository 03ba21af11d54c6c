"""The public verbs. The command line is a thin layer over these."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from newsprism.article import Article
from newsprism.catalogue import DEFAULT, SystemInfo, Task, all_systems, import_research, system_info
from newsprism.catalogue.selection import Location, Running, checker_for, model_for, rater_for
from newsprism.credibility.verdict import UNTESTED_LANGUAGE, Verdict
from newsprism.errors import InputError
from newsprism.formats.articles import (
    ArticleInput,
    Articles,
    SpooledArticles,
    only_article,
    read,
    read_articles,
    spool_articles,
)
from newsprism.formats.options import ReadArguments, ReadOptions
from newsprism.formats.pairs import Pairs, read_pairs, rows_of
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.runtime.results import Results
from newsprism.runtime.workers import Compute
from newsprism.similarity.evidence import Comparison, explain
from newsprism.similarity.scorer import Scores, score_pairs
from newsprism.text.annotation import Annotation, annotation_job
from newsprism.text.doc import Doc
from newsprism.text.language import language_counts
from newsprism.text.profile import Profile, profiles_of, spooled_profiles, warn_of_unsupported
from newsprism.text.reading import tag_whole

if TYPE_CHECKING:
    from newsprism.clustering.duplicates import Deduplication
    from newsprism.clustering.neighbours import Edge, Embeddings
    from newsprism.clustering.story import Story
    from newsprism.evaluation.run import Evaluation
    from newsprism.training.sources import Sources

_MOST_NEIGHBOURS = 1000


def stories(
    articles: Articles,
    *,
    breadth: float = 0,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Results[Story]:
    """Group articles into stories, the best covered first.

    `breadth` runs from -3, for only the closest reports, to 3, which takes in follow-ups and related events.
    """
    from newsprism.clustering.pipeline import checked_breadth
    from newsprism.clustering.story import find_stories

    checked_breadth(breadth)
    model, listed = model_for(system, "stories"), _read(articles, ReadOptions(**reading))
    with _profiled(listed, model, Compute(device, cluster)) as profiles:
        return Results(find_stories(listed, profiles, breadth, model, isinstance(listed, SpooledArticles)))


def score(
    pairs: Pairs,
    articles: Articles,
    *,
    system: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Results[Scores]:
    """Score pairs of article ids, given as a path, a data frame or a list. The result has one item per pair.

    A pair whose article is missing is described to `on_skip`, and its scores are None.
    """
    rater, options = rater_for(system, Running(device, settings or {}, cluster)), ReadOptions(**reading)
    listed, spooled = read_pairs(pairs, options), spool_articles(articles, options)
    ids = [article.id for article in spooled]
    found = rows_of(listed, ids, options.on_skip, spooled.reading.repeated_ids)
    distinct = list(dict.fromkeys(filter(None, found)))
    scored = dict(zip(distinct, rater.rate_rows(distinct, spooled), strict=True))
    return Results(
        scored[both] if both else Scores(pair.a, pair.b) for pair, both in zip(listed, found, strict=True)
    )


def compare(
    a: ArticleInput, b: ArticleInput, *, system: Location | None = None, **reading: Unpack[ReadArguments]
) -> Comparison:
    """Score two articles and gather the evidence. A string is a path; give text as `Article(text=...)`."""
    model = model_for(system, "similarity")
    first, second = (Doc(only_article(read(item, **reading), item), model) for item in (a, b))
    model.prepare()
    packed = [profile.pack() for profile in profiles_of([first, second], model)]
    warn_of_unsupported(Counter([first.lang, second.lang]))
    [scores] = score_pairs([(0, 1)], [first.article.id, second.article.id], packed, model)
    first, second = whole = [Doc(doc.article, model, doc.lang) for doc in (first, second)]
    tag_whole(whole, model)
    return explain(first, second, scores, model)


def annotate(
    articles: Articles,
    *,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Results[Annotation]:
    """Give each article's topic, kind and main countries, and the names in it."""
    return Results(annotations(articles, system=system, device=device, cluster=cluster, **reading))


def annotations(
    articles: Articles,
    *,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Iterator[Annotation]:
    """`annotate`, an article at a time."""
    job = annotation_job(model_for(system), Compute(device, cluster))
    with job.results(listed := _read(articles, ReadOptions(**reading, dates=False))) as records:
        for row, article in enumerate(listed):
            yield Annotation.unpack(article.id, records[row])


def embed(
    articles: Articles,
    *,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Embeddings:
    """Give each article's vector, in one space for all languages. The list's `vectors` is their matrix."""
    from newsprism.clustering.neighbours import embeddings

    listed = _read(articles, ReadOptions(**reading, dates=False))
    with _profiled(listed, model_for(system), Compute(device, cluster)) as profiles:
        return embeddings([article.id for article in listed], profiles)


def neighbours(
    articles: Articles,
    *,
    k: int = 10,
    threshold: float = 0.5,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Results[Edge]:
    """Pair each article with its `k` nearest others, down to a similarity of `threshold`."""
    from newsprism.clustering.neighbours import edges

    if not (1 <= k <= _MOST_NEIGHBOURS and 0 <= threshold <= 1):
        raise InputError(f"k runs from 1 to {_MOST_NEIGHBOURS:,}, and the threshold from 0 to 1.")
    listed = _read(articles, ReadOptions(**reading, dates=False))
    with _profiled(listed, model_for(system), Compute(device, cluster)) as profiles:
        return edges([article.id for article in listed], profiles, k, threshold)


def dedupe(
    articles: Articles,
    *,
    against: Articles | None = None,
    system: Location | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Deduplication:
    """Say which articles are copies or reprints of another or, given `against`, of one of those."""
    from newsprism.clustering.duplicates import deduplicate

    own, model = _read(articles, options := ReadOptions(**reading)), model_for(system)
    others = () if against is None else _read(against, options)
    both = MappedSequence(range(-len(own), len(others)), lambda at: (own if at < 0 else others)[at])
    with _profiled(both, model, Compute(device, cluster)) as profiles:
        return deduplicate(both, profiles, None if against is None else len(own), model)


def check(
    articles: Articles,
    *,
    system: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Results[Verdict]:
    """Say how each article reads: like satire, a hoax or propaganda, with no warning signs, or unsure.

    This judges how a text is written, not whether it is true.
    """
    return Results(
        verdicts(articles, system=system, settings=settings, device=device, cluster=cluster, **reading)
    )


def verdicts(
    articles: Articles,
    *,
    system: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    **reading: Unpack[ReadArguments],
) -> Iterator[Verdict]:
    """`check`, a verdict at a time."""
    checker, untested = checker_for(system, Running(device, settings or {}, cluster)), Counter[str]()
    for verdict in checker.stream(_read(articles, ReadOptions(**reading, dates=False))):
        if verdict.reason == UNTESTED_LANGUAGE:
            untested[verdict.lang] += 1
        yield verdict
    if untested:
        log.warning(
            "The model has not been shown to work in these languages, so it is unsure: %s",
            language_counts(untested),
        )


def systems() -> Results[SystemInfo]:
    """The papers' systems, and any that other packages add."""
    return Results(all_systems())


def train(
    system: str,
    data: Location | Iterable[Location],
    out: Location,
    *,
    settings: Mapping[str, Any] | None = None,
    sample: int | None = None,
    two_way: bool = False,
    device: str = "cpu",
    **reading: Unpack[ReadArguments],
) -> None:
    """Train one of `systems()` on files of labelled articles, or of rated pairs and their articles."""
    if system == DEFAULT:
        if settings or sample or two_way or len(folders := _paths(data)) != 1:
            raise InputError("The default is trained on one folder, as by refit, and has no settings.")
        refit(folders[0], out, **reading)
        return
    # The name is checked first, so that nobody installs torch only to hear of a typing error.
    system_info(system)
    import_research("newsprism.research.training").train(
        system, _paths(data), Path(out), settings or {}, device, sample, two_way, ReadOptions(**reading)
    )


def evaluate(
    data: Location | Iterable[Location],
    *systems: Location,
    two_way: bool = False,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    **reading: Unpack[ReadArguments],
) -> Results[Evaluation]:
    """Measure systems, or else the default, on files like those that `train` takes."""
    from newsprism.evaluation.run import evaluate

    running = Running(device, settings or {})
    return Results(evaluate(_paths(data), systems or [DEFAULT], two_way, running, ReadOptions(**reading)))


def refit(
    data: Location,
    out: Location,
    *,
    only: Task | Literal["stories", "encoder"] | None = None,
    **reading: Unpack[ReadArguments],
) -> None:
    """Fit the default system to the data in a folder, and save it in `out` for use as `system`."""
    from newsprism.training.sources import Sources

    fit_parts(Sources.found_in(Path(data)), Model(Path(out).resolve()), only, ReadOptions(**reading))


def fit_parts(data: Sources, out: Model, only: str | None, options: ReadOptions) -> None:
    from newsprism.training import refit

    if only == "encoder":
        import_research("newsprism.research.encoder.recipe").train_encoder(data, out, options)
    elif only == "stories":
        refit.refit_stories(data, out, options)
    else:
        if only == "credibility" or (only is None and data.labelled):
            train_graph = import_research("newsprism.research.credibility.default").train_graph
            refit.refit_credibility(data, train_graph, out, options)
        if only != "credibility":
            refit.refit_similarity(data, out, options)


def _read(articles: Articles, options: ReadOptions) -> Sequence[Article]:
    return articles if isinstance(articles, SpooledArticles) else read_articles(articles, options)


@contextmanager
def _profiled(articles: Sequence[Article], model: Model, compute: Compute) -> Iterator[Sequence[Profile]]:
    with spooled_profiles(articles, model, compute) as packed:
        yield MappedSequence(packed, Profile.unpack)


def _paths(data: Location | Iterable[Location]) -> list[Path]:
    return [Path(data)] if isinstance(data, str | os.PathLike) else [Path(path) for path in data]
