"""Topics and kinds for a whole stream, from its few labels.

This teacher may see an article's address and its neighbours, which the encoder will not.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph

from newsprism.training.labels import added_labels
from newsprism.training.stream import Stream

_NEIGHBOURS, _NEAR = 8, 0.45


class Classes(NamedTuple):
    names: list[str]
    chances: np.ndarray
    """A row for each article."""
    labelled: list[int]


def given_labels(stream: Stream, field: str) -> dict[int, str]:
    rows = {article.id: row for row, article in enumerate(stream.articles)}
    added = {
        rows[label["id"]]: label[field]
        for label in added_labels("classes")
        if label["id"] in rows and label[field]
    }
    return added | {seed.row: label for seed in stream.seeds if (label := getattr(seed, field))}


def features_of(stream: Stream, vectors: np.ndarray, static: np.ndarray) -> csr_array:
    texts = [f"{article.title} {article.text}" for article in stream.articles]
    paths = TfidfVectorizer(token_pattern=r"[a-z]{3,}", min_df=2, binary=True).fit_transform(stream.addresses)
    words = TfidfVectorizer(min_df=min(5, len(texts)), sublinear_tf=True).fit_transform(texts)
    lengths = np.log1p([[len(article.title), len(article.text)] for article in stream.articles])
    marks = [[min(text.count(mark) / (len(text) + 200) * 300, 1) for mark in "?!$%"] for text in texts]
    dense = np.hstack(
        [
            vectors,
            1.5 * (static - static.mean(axis=0)),
            (lengths - lengths.mean(axis=0)) / 5,
            np.array(marks) / 3,
        ]
    )
    return csr_array(hstack([dense, 0.7 * paths, 0.7 * words]))


def spread_labels(features: csr_array, labels: dict[int, str], vectors: np.ndarray | None) -> Classes:
    """Given `vectors`, near neighbours have a say: they share a topic, though not a kind."""
    rows = list(labels)
    model = LogisticRegression(
        alpha=1 / 8, class_weight="balanced" if vectors is None else None, max_iter=200, tol=1e-3
    )
    chances = model.fit(features[rows], list(labels.values())).predict_proba(features)
    given = np.array(list(labels.values()))[:, None] == model.classes_
    chances[rows] = given
    if vectors is not None:
        near = kneighbors_graph(vectors, _NEIGHBOURS, mode="distance", metric="cosine")
        near.data = np.maximum(1 - near.data / _NEAR, 0)
        chances = (chances + near @ chances) ** 1.5
        chances[rows] = given
    return Classes(model.classes_.tolist(), chances / chances.sum(axis=1, keepdims=True), rows)
