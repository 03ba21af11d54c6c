"""The measures that training and evaluation share."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from sklearn.metrics import f1_score


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r; 0 where either side does not vary."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) > 0 and np.ptp(y) > 0 else 0.0


def macro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    """The mean F1 of the classes that occur in the gold labels."""
    return float(f1_score(gold, predicted, labels=np.unique(gold), average="macro", zero_division=0))


def bcubed(gold: Sequence[Hashable], found: Sequence[Hashable]) -> np.ndarray:
    """Each article's precision and recall."""
    pairs = list(zip(gold, found, strict=True))
    cells, gold_sizes, found_sizes = Counter(pairs), Counter(gold), Counter(found)
    return np.array([(cells[g, f] / found_sizes[f], cells[g, f] / gold_sizes[g]) for g, f in pairs])


def bcubed_f1(precisions_and_recalls: np.ndarray) -> float:
    precision, recall = precisions_and_recalls.mean(axis=0)
    return 2 * precision * recall / (precision + recall)
