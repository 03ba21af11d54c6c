"""Which kind of incident a lead reports, if any.

Local papers describe a fire and a road accident in the same phrases, with the same places and the same
spokesman. Nearly all their words agree, so the kind of incident has to be read on its own.
"""

import numpy as np

from newsprism.cache import once
from newsprism.encoder.pieces import piece_vectors, split_pieces
from newsprism.encoder.vectors import encode
from newsprism.weights import Weights, until_refitted

INCIDENTS = {
    "fire": (
        "a fire",
        "a blaze that gutted the building",
        "flames that burned for hours",
        "an explosion and fire",
    ),
    "road": ("a road accident", "a collision between a bus and a car", "a lorry crash on the highway"),
    "air": ("a plane crash", "a helicopter crash", "an aircraft accident after take-off"),
    "rail": ("a train derailment", "a railway accident", "a train crash"),
    "boat": ("a boat that capsized", "a drowning", "the sinking of a ferry"),
    "weather": ("a flood", "a storm with heavy rain", "a landslide after the rains", "a hurricane"),
    "earthquake": ("an earthquake", "a strong tremor", "a quake of magnitude six"),
    "violence": ("a shooting", "a stabbing", "an attack by gunmen", "an armed robbery"),
    "disease": ("a cholera outbreak", "an epidemic of the virus", "a wave of infections"),
}
# Every kind is set in the same invented frames, so that only the kind tells their vectors apart.
_FRAMES = (
    "One person has died in {}, a spokesman for the authorities said.",
    "Several people were taken to hospital on Monday after {} in the district.",
    "Officials are looking into the cause of {}.",
)
_NO_INCIDENT = ("an incident", "an event", "a meeting", "a protest", "a match", "a dispute")
# Each is a single word piece.
_KEYWORDS = {
    "fire": "fire Feuer пожар",
    "road": "road bus Unfall ДТП",
    "air": "plane",
    "rail": "train",
    "boat": "boat",
    "weather": "storm flood",
    "earthquake": "terremoto",
    "violence": "shot shooting gun",
    "disease": "virus",
}
_OPENING_PIECES = 48
_KEYWORD_COSINE = 0.55
_KEYWORD_GAIN = 1.4
_SHARPNESS = 25
_MARGIN = 0.2


def incident_directions() -> np.ndarray:
    def centre(phrases: tuple[str, ...]) -> np.ndarray:
        return encode([split_pieces(frame.format(phrase)) for frame in _FRAMES for phrase in phrases]).mean(
            axis=0
        )

    directions = np.stack([centre(phrases) for phrases in INCIDENTS.values()]) - centre(_NO_INCIDENT)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


@until_refitted
def _stored_directions(weights: Weights) -> np.ndarray:
    return weights.load("directions")[0]["incidents"]


@once
def _keyword_vectors() -> list[np.ndarray]:
    return [piece_vectors(split_pieces(_KEYWORDS[kind])) for kind in INCIDENTS]


def incident_shares(lead_vector: np.ndarray, pieces: np.ndarray, weights: Weights) -> np.ndarray:
    """The probability of each of `INCIDENTS`. What is left to 1 is the probability of none."""
    leaning = (_stored_directions(weights) * lead_vector).sum(axis=1)
    # A lead full of names leans only a little, so a keyword or its translation near the start confirms it.
    opening = piece_vectors(pieces[:_OPENING_PIECES])
    named = np.array(
        [(opening @ keywords.T).max(initial=0) >= _KEYWORD_COSINE for keywords in _keyword_vectors()]
    )
    odds = np.exp(_SHARPNESS * (leaning * (1 + _KEYWORD_GAIN * named) - _MARGIN))
    return (odds / (1 + odds.sum())).astype(np.float32)


def incident_conflict(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Near 1 where both leads clearly report an incident, and share no kind."""
    return np.maximum(np.minimum(a.sum(axis=-1), b.sum(axis=-1)) - np.sqrt(a * b).sum(axis=-1), 0)


def conflict_certainty(conflict: np.ndarray) -> np.ndarray:
    """From 0 to 1. A slight conflict is only one lead read less surely than the other."""
    return np.interp(conflict, (0.4, 0.9), (0, 1))
