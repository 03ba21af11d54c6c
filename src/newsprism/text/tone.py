"""Sentiment and register, as directions among the multilingual piece vectors.

Each direction runs from one set of invented English sentences to another, so it needs no word list for
each language.
"""

import numpy as np

from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.protocol import Encoder
from newsprism.model import Model, until_refitted

_PLAIN = (
    "The committee met on Tuesday, according to a statement.",
    "The company reported its figures for the quarter.",
    "Officials said the road will be closed for works next week.",
)
TONES = {
    "joy": (
        "What a wonderful, happy day: a great success that everyone loved.",
        "Delighted fans celebrate a brilliant victory with pride and joy.",
        "A beautiful gift brings hope, thanks and smiles.",
    ),
    "grief": (
        "A terrible tragedy: the victims died, and their families mourn in tears.",
        "Many were killed or badly injured in the horrific attack.",
        "He passed away after a painful illness, a sad loss.",
    ),
    "alarm": (
        "Experts warn of a dangerous crisis as fear and panic spread.",
        "The threat is growing, and the risk of collapse is severe.",
        "Emergency: losses mount and things are getting worse.",
    ),
    "anger": (
        "This is a disgrace: corrupt liars and their stupid, shameful policy.",
        "Furious critics condemn the scandal and accuse him of betrayal.",
        "They attack, insult and blame each other in an angry row.",
    ),
    "opinion": (
        "I think we must ask ourselves why, and in my view we should do better.",
        "Perhaps I am wrong, but I believe that it really does not matter.",
        "I remember how I felt when my friends and I were young.",
    ),
    "advice": (
        "Here are ten tips you need to try: find out how you can save.",
        "Buy now, get your discount, click and subscribe for the best offer.",
        "Your guide: what you should know before you choose.",
    ),
    "gossip": (
        "Wow, the star looks so sexy in her new photo, and fans go crazy!",
        "Haha, this funny video of the celebrity couple has gone viral.",
        "The singer reveals a secret about her love life on the show.",
    ),
}


def tone_directions(encoder: Encoder) -> np.ndarray:
    def centre(sentences: tuple[str, ...]) -> np.ndarray:
        return encoder.piece_vectors(np.concatenate([split_pieces(sentence) for sentence in sentences])).mean(
            axis=0
        )

    directions = np.stack([centre(sentences) - centre(_PLAIN) for sentences in TONES.values()])
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


@until_refitted
def _stored_directions(model: Model) -> np.ndarray:
    return model.load("directions")[0]["tones"]


def tone(mean_piece_vector: np.ndarray, model: Model) -> np.ndarray:
    """How far a text leans towards each of `TONES`."""
    return (_stored_directions(model) * mean_piece_vector).sum(axis=1)
