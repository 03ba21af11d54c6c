"""Find round-ups: digests of unrelated stories, which must not join those stories or tie them together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from newsprism.article import Article
from newsprism.clustering.vectors import headline_gists, headlines, leads
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.protocol import Encoder
from newsprism.encoder.vectors import encode
from newsprism.model import Model, until_refitted
from newsprism.text.profile import Profile
from newsprism.weights.trees import Trees

_BLOCK = 2048
_SHORTEST_PARAGRAPH, _PARAGRAPHS, _PIECES = 60, 6, 64


def find_roundups(articles: Sequence[Article], profiles: Sequence[Profile], model: Model) -> np.ndarray:
    """Whether each is a round-up. That depends on the article alone, so it holds in any company.

    A linear model finds digests, which mostly announce themselves. News in brief shows only in how it changes
    its subject: trees name a few suspects, and the encoder then reads their paragraphs.
    """
    roundups, encoder = np.zeros(len(profiles), bool), model.encoder
    # A model with an encoder of its own has this part only if it was fitted on a labelled stream.
    if not (model.has("roundups") or model.suits_encoder("roundups")):
        return roundups
    slopes, trees, settings = _classifier(model)
    for start in range(0, len(profiles), _BLOCK):
        table = roundup_features(profiles[start : start + _BLOCK], encoder)
        roundups[start : start + _BLOCK] = table @ slopes >= settings["threshold"]
        suspicion, briefs = trees.predict(table[:, measures(encoder)]), settings["briefs"]
        for row in np.flatnonzero(suspicion >= briefs["suspects"]).tolist():
            if not roundups[start + row]:
                score = suspicion[row] + briefs["slope"] * paragraph_likeness(articles[start + row], encoder)
                roundups[start + row] = score >= briefs["threshold"]
    return roundups


def paragraph_likeness(article: Article, encoder: Encoder) -> float:
    """The mean cosine between a few paragraphs from all over the text, or NaN if it has only one."""
    paragraphs = [line for line in article.text.splitlines() if len(line) >= _SHORTEST_PARAGRAPH]
    if len(paragraphs) < 2:
        return np.nan
    chosen = paragraphs[:: -(-len(paragraphs) // _PARAGRAPHS)]
    vectors = encode(encoder, [split_pieces(paragraph[: 8 * _PIECES])[:_PIECES] for paragraph in chosen])
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


def measures(encoder: Encoder) -> slice:
    """The columns of `roundup_features` that are no vectors."""
    return slice(-3 * encoder.width)


def roundup_features(profiles: Sequence[Profile], encoder: Encoder) -> np.ndarray:
    """Measures of how each is written and keeps to one subject; then vectors of its headline and lead."""
    vectors = (headlines(profiles), headline_gists(profiles, encoder), leads(profiles))
    return np.hstack([list(map(_measures, profiles)), *vectors], dtype=np.float32)


def _measures(profile: Profile) -> np.ndarray:
    countries, names = profile.places.countries, profile.names
    variety = np.log1p([len(bag.keys) for bag in (countries, names, profile.times.weekdays)])
    focus = [bag.weights.max() if len(bag.keys) else 0.75 for bag in (countries, names, profile.words)]
    lead_fits = profile.gist.astype(np.float32) @ profile.vector
    return np.hstack([profile.cohesion, profile.form, profile.tone, variety, focus, lead_fits])


@until_refitted
def _classifier(model: Model) -> tuple[np.ndarray, Trees, dict[str, Any]]:
    tensors, settings = model.load("roundups")
    return tensors["slopes"], Trees.from_tensors(tensors, "briefs"), settings
