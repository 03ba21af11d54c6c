"""Refit whichever parts a data folder has the data for."""

from collections.abc import Mapping, Sequence

import numpy as np

from newsprism.errors import InputError
from newsprism.formats.articles import read_articles
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.text.profile import Profile, profile_articles
from newsprism.text.tone import TONES, tone_directions
from newsprism.training.countries import fit_countries
from newsprism.training.credibility import GraphTrainer, fit_credibility
from newsprism.training.credibility_data import training_corpus
from newsprism.training.data import RatedPair, content_only, passages, rated_pairs
from newsprism.training.floors import fit_floors
from newsprism.training.geocoder import fit_geocoder
from newsprism.training.idf import fit_rarity
from newsprism.training.roundups import fit_roundups
from newsprism.training.similarity import fit_similarity, profiles_by_content, with_variants
from newsprism.training.sources import Sources
from newsprism.training.stories import fit_stories
from newsprism.training.stream import read_stream
from newsprism.training.thresholds import Corpus


def refit_credibility(data: Sources, train_graph: GraphTrainer, out: Model, options: ReadOptions) -> None:
    labelled = read_labelled([data.labelled or data.pairs], options)
    fit_credibility(training_corpus(labelled, data.publisher_of), train_graph, out)


def refit_similarity(data: Sources, out: Model, options: ReadOptions) -> None:
    pairs = rated_pairs(data.pairs, options)
    if data.labelled:
        log.info("Counting terms")
        rated = {article.id: article for pair in pairs if pair.weight == 1 for article in (pair.a, pair.b)}
        trusted = [
            item.article for item in read_labelled([data.labelled], options) if item.label == "trusted"
        ]
        fit_rarity([*trusted, *(article for article in rated.values() if article.text)], out)
    if data.labelled or not out.suits_encoder("directions"):
        out.save("directions", {"tones": tone_directions(out.encoder)}, {"tones": list(TONES)})

    if data.places:
        log.info("Fitting the geocoder")
        fit_geocoder(data.places, read_stream(data.stream, "fit", options) if data.stream else None, out)

    pairs, profiles = _profiled(pairs, out)
    log.info("Fitting the pair scorer")
    fit_similarity(pairs, profiles, out, data.floors)
    if not (data.stream or out.suits_encoder("countries")):
        fit_countries(None, [], list(profiles.values()), out)
    if data.stories or data.stream:
        _refit_stories(data, pairs, profiles, out, options)


def refit_stories(data: Sources, out: Model, options: ReadOptions) -> None:
    if not (data.stories or data.stream):
        raise InputError(f"{data.pairs} has neither stream/fit-labels.jsonl nor a file stories/train.*")
    _refit_stories(data, *_profiled(rated_pairs(data.pairs, options), out), out, options)


def _profiled(pairs: list[RatedPair], model: Model) -> tuple[list[RatedPair], dict[str, Profile]]:
    pairs = with_variants(pairs)
    return pairs, profiles_by_content([article for pair in pairs for article in pair.input], model)


def _refit_stories(
    data: Sources, pairs: Sequence[RatedPair], rated: Mapping[str, Profile], out: Model, options: ReadOptions
) -> None:
    known, stream, whole = None, None, []
    if data.stories:
        given = read_articles(data.stories, options)
        stories = np.unique([str(article.extra["story"]) for article in given], return_inverse=True)[1]
        articles = list(map(content_only, given))
        known = Corpus(articles, profile_articles(articles, out), stories)
    if data.stream:
        stream = read_stream(data.stream, "fit", options)
        whole = profile_articles(stream.articles, out)
        log.info("Fitting the main countries")
        fit_countries(stream, whole, [profile for profile in rated.values() if profile.form[0] > 4], out)
        others = [item.article for item in read_labelled([data.labelled], options)] if data.labelled else []
        log.info("Fitting the classifier of round-ups")
        fit_roundups(stream, whole, list(map(content_only, others)), out)
    log.info("Fitting the same-event score")
    fit_stories(stream, whole, known, pairs, rated, profile_articles(passages(data.languages), out), out)
    if stream:
        fit_floors(stream, whole, pairs, rated, out)
