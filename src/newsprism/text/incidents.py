"""Which kind of incident a lead reports, if any.

Local papers describe a fire and a road accident in the same phrases, with the same places and the same
spokesman. Nearly all their words agree, so the kind of incident has to be read on its own.
"""

import numpy as np

from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.protocol import Encoder
from newsprism.encoder.vectors import encode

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
_SHARPNESS, _MARGIN = 25, 0.2


def incident_directions(encoder: Encoder) -> np.ndarray:
    def centre(phrases: tuple[str, ...]) -> np.ndarray:
        framed = [split_pieces(frame.format(phrase)) for frame in _FRAMES for phrase in phrases]
        return encode(encoder, framed).mean(axis=0)

    directions = np.stack([centre(phrases) for phrases in INCIDENTS.values()]) - centre(_NO_INCIDENT)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def incident_conflict(a: np.ndarray, b: np.ndarray, directions: np.ndarray) -> float:
    """Near 1 where two leads' vectors both clearly report an incident, and share no kind."""
    odds = np.exp(_SHARPNESS * (np.array([directions @ a, directions @ b]) - _MARGIN))
    shares = odds / (1 + odds.sum(axis=1, keepdims=True))
    return max(float(shares.sum(axis=1).min() - np.sqrt(shares.prod(axis=0)).sum()), 0)
