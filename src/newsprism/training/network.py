"""Fit a small network in which each feature can move the result only its own way."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from newsprism.clustering.network import Network

_UNITS = 16
_STEPS = 300
_RIDGE, _OUTPUT_RIDGE = 1.0, 0.2


def fit_network(
    table: np.ndarray, directions: Sequence[int], targets: np.ndarray, weights: np.ndarray, seed: int
) -> Network:
    """The log odds of `targets`, which may lie between 0 and 1. A direction is 1, -1, or 0 for either."""
    mean, spread = table.mean(axis=0), table.std(axis=0)
    scale = 1 / np.where(spread > 1e-6, spread, np.inf)
    points, targets, weights = (x.astype(np.float32) for x in ((table - mean) * scale, targets, weights))
    signs, draw = np.array(directions), np.random.default_rng(seed)
    hidden = draw.normal(size=(len(signs), _UNITS))
    start = Network(
        np.where(signs[:, None], 0.075 * np.abs(hidden) * signs[:, None], 0.3 * hidden),
        *(draw.normal(size=_UNITS), np.full(_UNITS, 0.5), np.zeros(len(signs)), np.array([-2.0])),
    )
    allowed = _flat((signs.repeat(_UNITS), np.zeros(_UNITS), np.ones(_UNITS), signs, np.zeros(1)))
    ridge = _flat(
        [np.full(x.size, r) for x, r in zip(start, (_RIDGE, 0, _OUTPUT_RIDGE, _RIDGE, 0), strict=True)]
    )

    def shaped(flat: np.ndarray) -> Network:
        parts = np.split(flat.astype(np.float32), np.cumsum([part.size for part in start])[:-1])
        return Network(*(part.reshape(like.shape) for part, like in zip(parts, start, strict=True)))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        network = shaped(flat)
        units = np.tanh(points @ network.hidden + network.biases)
        logits = units @ network.output + points @ network.linear + network.constant
        errors = weights * (expit(logits) - targets)
        inner = (1 - units**2) * errors[:, None] * network.output
        gradient = _flat((points.T @ inner, inner.sum(axis=0), errors @ units, errors @ points, errors.sum()))
        value = (weights * (np.logaddexp(0, logits) - targets * logits)).sum(dtype=float)
        return value + ridge @ flat**2 / 2, gradient + ridge * flat

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in allowed]
    found = shaped(
        minimize(
            loss, _flat(start), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}
        ).x
    )
    hidden, linear = found.hidden * scale[:, None], found.linear * scale
    return Network(hidden, found.biases - mean @ hidden, found.output, linear, found.constant - mean @ linear)


def averaged(networks: Sequence[Network]) -> Network:
    """One network that gives the mean of several."""
    hidden, biases, output, linear, constant = zip(*networks, strict=True)
    return Network(
        *(np.hstack(hidden), np.hstack(biases), np.hstack(output) / len(networks)),
        *(np.mean(linear, axis=0), np.mean(constant, axis=0)),
    )


def _flat(parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.ravel(part) for part in parts], dtype=float)
