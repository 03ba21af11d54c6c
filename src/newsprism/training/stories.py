"""Fit the same-event score and its thresholds: to a labelled stream, known stories and rated pairs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from newsprism.clustering.features import direction
from newsprism.clustering.network import Network
from newsprism.clustering.same_event import SameEvent, same_event
from newsprism.clustering.vectors import Spaces, Whitening, gists, leads
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.runtime.workers import in_threads
from newsprism.text.profile import Profile
from newsprism.training.data import RatedPair
from newsprism.training.forgetting import as_if_unseen
from newsprism.training.metrics import bcubed, bcubed_f1
from newsprism.training.network import averaged, fit_network
from newsprism.training.story_examples import FOLDS, Examples, joined, rated_examples, story_examples
from newsprism.training.stream import Stream
from newsprism.training.stream_examples import StreamExamples, headline_profiles
from newsprism.training.thresholds import Corpus, Setting, Trial, choose_thresholds

# Known stories give many times more pairs than the labels do, all on one subject.
_KNOWN_STORY_WEIGHT = 0.15
_RUNS = 2
_THINNED_DRAWS = 100
_SHARES_ALONE = (0.25, 0.05)
_TOPICS, _TOPICAL_ARTICLES = 40, 150
# Among few stories a wrong merge stands out, so precision counts for more.
_THINNED_BETA = 0.8
_LANGUAGE_EMPHASIS, _MIN_OF_A_LANGUAGE, _SHRINKAGE = 3, 10, 0.1


def fit_stories(
    stream: Stream | None,
    whole: Sequence[Profile],
    known: Corpus | None,
    pairs: Sequence[RatedPair],
    rated: Mapping[str, Profile],
    foreign: Sequence[Profile],
    out: Model,
) -> None:
    """There must be a stream, whose profiles are `whole`, or known stories, or both.

    `foreign` are texts in more languages, which show the whitening what sets those apart.
    """
    headlines: Sequence[Profile] = headline_profiles(stream, out) if stream else []
    # Whitening takes thousands of articles on all subjects, which only a stream is sure to have.
    sample = [*whole, *headlines[::3], *list(rated.values())[::3], *foreign]
    spaces = _spaces(sample, out) if stream or out.has("encoder") else same_event(Model()).spaces
    if stream:
        whole, headlines = as_if_unseen(stream, whole), as_if_unseen(stream, headlines)
    parts = [rated_examples(pairs, rated, spaces, out)]
    if known:
        own = story_examples(known.profiles, known.stories, spaces).partly_undated(0.5)
        parts.append(own.weighing(_KNOWN_STORY_WEIGHT if stream else 1))
    if stream:
        parts += [
            part.partly_undated(0.25) for part in StreamExamples(stream, spaces).all(whole, headlines, out)
        ]
    examples = joined(parts)
    names = list(examples.features)
    networks = list(in_threads(partial(_fit_without, examples, names), range(FOLDS)))
    log.info("Choosing thresholds")
    trial = partial(Trial, models=[SameEvent(spaces, names, own) for own in networks], model=out)
    settings, labelled = [], []
    if stream:
        corpus = Corpus(stream.articles, whole, stream.stories)
        settings = _stream_settings(stream, whole, partial(trial, corpus))
        # An article of the stream without labels may have partners all the same.
        labelled.append((corpus, np.array([seed.row for seed in stream.lone_seeds], int)))
    if known:
        labelled.append((known, np.arange(len(known.stories))))
    for alone in _SHARES_ALONE:
        covered = [trial(own, _well_covered(own.stories, rows, alone)) for own, rows in labelled]
        settings.append(Setting(covered, partial(_mean_bcubed, covered)))
    threshold, allowances = choose_thresholds(settings[0], settings[1:])
    final = SameEvent(spaces, names, averaged(networks), threshold, allowances)
    chosen = {"threshold": threshold.base, "ease": threshold.ease, "allowances": allowances}
    figures = _cross_validated(stream, settings, final) if stream else {}
    out.save("stories", final.tensors(), {**chosen, **figures, "features": names})


def _spaces(sample: Sequence[Profile], model: Model) -> Spaces:
    return Spaces(model.encoder, _whitening(leads(sample), sample), _whitening(gists(sample), sample))


def _whitening(vectors: np.ndarray, profiles: Sequence[Profile]) -> Whitening:
    langs = np.array([profile.lang for profile in profiles])[vectors.any(axis=1)]
    vectors = vectors[vectors.any(axis=1)]
    centred = vectors - (mean := vectors.mean(axis=0))
    codes, counts = np.unique(langs, return_counts=True)
    centres = np.array([centred[langs == code].mean(axis=0) for code in codes[counts >= _MIN_OF_A_LANGUAGE]])
    centres = centres.reshape(-1, vectors.shape[1])
    covariance = np.cov(centred.T)
    variances, axes = np.linalg.eigh(
        covariance + _LANGUAGE_EMPHASIS * centres.T @ centres / max(len(centres), 1)
    )
    fitted = Whitening(mean, axes / np.sqrt(variances + _SHRINKAGE * covariance.diagonal().mean()))
    return Whitening.from_tensors(fitted.tensors("as saved"), "as saved")


def _fit_without(examples: Examples, names: list[str], fold: int) -> Network:
    # Most candidates are plain strangers, and one in five of those can stand for the rest.
    plain = (examples.same == 0) & (examples.features["lead"] < 0.55) & (examples.features["words"] < 0.3)
    rows = (examples.folds != fold) & (~plain | (np.random.default_rng(fold).random(len(plain)) < 0.2))
    table = np.stack([examples.features[name][rows] for name in names], axis=1)
    weights = examples.weights * np.where(plain, 5, 1)
    fit = partial(fit_network, table, list(map(direction, names)), examples.same[rows], weights[rows])
    return averaged([fit(seed=fold + FOLDS * run) for run in range(_RUNS)])


def _well_covered(stories: np.ndarray, labelled: np.ndarray, share_alone: float) -> np.ndarray:
    """The rows of an input in which all but a share of the articles have partners."""
    sizes = np.bincount(stories)[stories]
    covered, alone = np.flatnonzero(sizes >= min(3, sizes.max())), labelled[sizes[labelled] == 1]
    return np.union1d(
        covered,
        np.random.default_rng(0).permutation(alone)[: int(len(covered) * share_alone / (1 - share_alone))],
    )


def _mean_bcubed(trials: Sequence[Trial], groupings: list[np.ndarray]) -> float:
    runs = zip(trials, groupings, strict=True)
    return float(
        np.mean([bcubed_f1(bcubed(trial.stories.tolist(), found.tolist())) for trial, found in runs])
    )


def _spread(stream: Stream, trials: Sequence[Trial], groupings: list[np.ndarray]) -> list[np.ndarray]:
    return [stream.spread(trial.rows, groups) for trial, groups in zip(trials, groupings, strict=True)]


def _stream_settings(
    stream: Stream, profiles: Sequence[Profile], trial: Callable[[np.ndarray], Trial]
) -> list[Setting]:
    """The whole stream; the stream thinned; and what a search finds: one story and its look-alikes."""

    def setting(inputs: list[np.ndarray], beta: float) -> Setting:
        trials = list(map(trial, inputs))
        return Setting(
            trials, lambda found: stream.pair_counts(*_spread(stream, trials, found)).f_score(beta)
        )

    draw = np.random.default_rng(1)
    thinned = [stream.thinned(draw) for _ in range(_THINNED_DRAWS)]
    vectors, sizes = leads(profiles), np.bincount(stream.stories)[stream.stories]
    firsts = np.unique(stream.stories, return_index=True)[1]
    largest = firsts[np.argsort(-sizes[firsts], kind="stable")[:_TOPICS]]
    topical = [np.argsort(-(vectors @ vectors[row]))[:_TOPICAL_ARTICLES] for row in largest]
    return [setting([np.arange(len(vectors))], 1), setting(thinned, _THINNED_BETA), setting(topical, 1)]


def _cross_validated(
    stream: Stream, settings: list[Setting], model: SameEvent
) -> dict[str, dict[str, float]]:
    def grouped(trials: Sequence[Trial]) -> list[np.ndarray]:
        return _spread(stream, trials, [one.groups(model.threshold(one.share)) for one in trials])

    [whole], thinned = (grouped(setting.trials) for setting in settings[:2])
    sparse = stream.pair_counts(*thinned)
    figures = {
        "pair F1": stream.pair_counts(whole).f_score(),
        "across languages": stream.pair_counts(whole, across=True).f_score(),
        "loners": stream.loners(whole),
        "thinned precision": sparse.precision,
        "thinned recall": sparse.recall,
    }
    return {"cross-validated": {name: round(figure, 3) for name, figure in figures.items()}}
