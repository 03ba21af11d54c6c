"""Fit the default checker. Its join and its thresholds come from publishers that each model had not seen."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from newsprism.credibility.checker import is_too_short
from newsprism.credibility.default import joined, suspicion
from newsprism.credibility.graph import WINDOW, SentenceGraph, context_features
from newsprism.credibility.phrases import PHRASE_LANGUAGE, damped, phrase_keys
from newsprism.credibility.vectors import sentence_vectors
from newsprism.credibility.verdict import LABELS
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.runtime.workers import map_chunks
from newsprism.training.credibility_data import FOLDS, Corpus

# A phrase that few publishers use tells of them, not of their class.
_MIN_PUBLISHERS = 10
_PHRASE_RIDGE = 0.1

# The aim is at most 1% of ordinary articles flagged and at least 60% trusted, with room for other news.
_FALSE_ALARMS = 0.008
_TRUSTED_SHARE = 0.7
# What a language must show for its articles to get verdicts.
_MIN_CATCH = 0.3
_MAX_MISSED = 0.15
_MIN_PUBLISHERS_PER_SIDE = 5


class GraphExample(NamedTuple):
    input: tuple[np.ndarray, np.ndarray]
    label: int
    weight: float
    rivals: np.ndarray
    """Which classes occur in the article's language."""


GraphTrainer = Callable[[Sequence[GraphExample]], dict[str, np.ndarray]]


def fit_credibility(corpus: Corpus, train_graph: GraphTrainer, out: Model) -> None:
    english = np.flatnonzero(corpus.langs == PHRASE_LANGUAGE)
    for label, name in enumerate(LABELS):
        if len(set(corpus.folds[english][corpus.labels[english] == label])) < 2:
            raise InputError(
                f"Fitting the default needs English articles labelled {name} from several publishers."
            )
    weights = corpus.balanced_weights()
    tensors, logits = _fit_graph(corpus, weights, train_graph, out)
    phrase_tensors, phrase_logits = _fit_phrases(corpus, english, weights[english])
    both = joined(logits[english], phrase_logits)
    join = LogisticRegression(max_iter=500).fit(both, corpus.labels[english], sample_weight=weights[english])
    logits[english] = join.decision_function(both)
    tensors |= phrase_tensors | {"join.weights": join.coef_.T, "join.bias": join.intercept_}
    out.save("credibility", tensors, _calibrate(corpus, logits))


def _fit_graph(
    corpus: Corpus, weights: np.ndarray, train_graph: GraphTrainer, model: Model
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The graph fitted on everything, and each article's logits from a graph that had not seen its fold."""
    openings = [reading.words[:WINDOW] for reading in corpus.readings]
    vectors = list(map_chunks(partial(sentence_vectors, model.encoder), openings, "Encoding"))
    rivals = {
        lang: np.bincount(corpus.labels[corpus.langs == lang], minlength=len(LABELS)) > 0
        for lang in set(corpus.langs)
    }
    examples = {}
    for row in np.flatnonzero(weights):
        whole = np.arange(len(openings[row]))[None]
        [context] = context_features(vectors[row].astype(np.float32), openings[row], whole)
        label, weight = int(corpus.labels[row]), float(weights[row])
        examples[row] = GraphExample((vectors[row], context), label, weight, rivals[corpus.langs[row]])

    logits = np.empty((len(openings), len(LABELS)))
    for fold in range(FOLDS):
        log.info("Fitting the sentence graph without fold %d of %d", fold + 1, FOLDS)
        graph = SentenceGraph(
            train_graph([example for row, example in examples.items() if corpus.folds[row] != fold])
        )
        for row in np.flatnonzero(corpus.folds == fold):
            logits[row] = graph.judge(vectors[row], openings[row], explain=False).logits
    return train_graph(list(examples.values())), logits


def _fit_phrases(
    corpus: Corpus, rows: np.ndarray, weights: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    log.info("Fitting the phrase model")
    found = [np.unique(phrase_keys(corpus.readings[row].words)[0], return_counts=True) for row in rows]
    keys, columns = np.unique(np.concatenate([keys for keys, _ in found]), return_inverse=True)
    starts = np.cumsum([0, *(len(keys) for keys, _ in found)])
    values = damped(np.concatenate([counts for _, counts in found])).astype(np.float32)
    common = np.bincount(columns) >= _MIN_PUBLISHERS
    table, keys = (
        csr_array((values, columns.astype(np.int32), starts.astype(np.int32)))[:, common],
        keys[common],
    )
    publishers = np.unique(corpus.publishers[rows], return_inverse=True)[1]

    def fit(train: np.ndarray) -> tuple[np.ndarray, np.ndarray, Any, csr_array]:
        present = (table[train] > 0).astype(np.float32)
        by_publisher = csr_array(
            (np.ones(train.sum(), np.float32), (publishers[train], np.arange(train.sum())))
        )
        kept = ((by_publisher @ present) > 0).sum(axis=0) >= _MIN_PUBLISHERS
        rarity = (1 + np.log(train.sum() / present.sum(axis=0)[kept])).astype(np.float32)
        features = normalize(csr_array(table[:, kept].multiply(rarity)))
        model = LogisticRegression(alpha=_PHRASE_RIDGE, max_iter=200, tol=2e-5)
        return (
            kept,
            rarity,
            model.fit(features[train], corpus.labels[rows][train], sample_weight=weights[train]),
            features,
        )

    logits = np.empty((len(rows), len(LABELS)))
    for fold in range(FOLDS):
        unseen = corpus.folds[rows] == fold
        _, _, model, features = fit(~unseen)
        logits[unseen] = model.decision_function(features[unseen])
    kept, rarity, model, _ = fit(np.ones(len(rows), bool))
    parts = {
        "keys": keys[kept],
        "rarity": rarity.astype(np.float16),
        "weights": model.coef_.T.astype(np.float16),
    }
    return {f"phrases.{name}": part for name, part in (parts | {"bias": model.intercept_}).items()}, logits


def _calibrate(corpus: Corpus, logits: np.ndarray) -> dict[str, Any]:
    """Thresholds for the languages that earn them, and how every language did on unseen publishers."""
    scores = suspicion(logits)
    long_enough = np.array([not is_too_short(reading) for reading in corpus.readings])
    thresholds, measured = {}, {}
    for lang in np.unique(corpus.langs).tolist():
        ordinary, suspect = (
            long_enough & (corpus.langs == lang) & side for side in (corpus.labels == 0, corpus.labels > 0)
        )
        if len(set(corpus.folds[ordinary])) < 2:
            continue
        # Each fold is measured at thresholds that the other folds chose.
        by_fold = [_limits(scores[ordinary & (corpus.folds != fold)]) for fold in range(FOLDS)]
        limits = np.array(by_fold)[corpus.folds]
        trusted, flagged = scores <= limits[:, 0], scores >= limits[:, 1]

        def share(outcome: np.ndarray, rows: np.ndarray) -> float | None:
            return round(float(outcome[rows].mean()), 4) if rows.any() else None

        publishers = [len(set(corpus.publishers[side])) for side in (ordinary, suspect)]
        measured[lang] = {
            "ordinary articles, publishers": [int(ordinary.sum()), publishers[0]],
            "suspect articles, publishers": [int(suspect.sum()), publishers[1]],
            "ordinary labelled trusted": share(logits.argmax(axis=1) == 0, ordinary),
            "ordinary flagged": share(flagged, ordinary),
            "ordinary trusted": share(trusted, ordinary),
            "suspect flagged": share(flagged, suspect),
            "suspect trusted": share(trusted, suspect),
            "flagged by class": {
                name: share(flagged, suspect & (corpus.labels == i)) for i, name in enumerate(LABELS) if i
            },
        }
        if (
            min(publishers) >= _MIN_PUBLISHERS_PER_SIDE
            and flagged[suspect].mean() >= _MIN_CATCH
            and trusted[suspect].mean() <= _MAX_MISSED
        ):
            thresholds[lang] = dict(
                zip(("trust below", "flag above"), _limits(scores[ordinary]), strict=True)
            )
    return {"articles": len(logits), "thresholds": thresholds, "on unseen publishers": measured}


def _limits(ordinary_scores: np.ndarray) -> tuple[float, float]:
    """Bounded so that a trusted article's likeliest label is trusted, and a flagged one's is not."""
    low, high = np.quantile(ordinary_scores, (_TRUSTED_SHARE, 1 - _FALSE_ALARMS)).round(5).tolist()
    return min(low, 0.49), max(high, 0.76)
