"""The measures that training and evaluation share."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r; 0 where either side does not vary."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) > 0 and np.ptp(y) > 0 else 0.0


def confusion_matrix(gold: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts by gold class (rows) and predicted class (columns)."""
    return np.bincount(gold * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's precision, recall and F1."""
    hits, gold, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return (
        hits / np.maximum(predicted, 1),
        hits / np.maximum(gold, 1),
        2 * hits / np.maximum(gold + predicted, 1),
    )


def macro_f1(confusion: np.ndarray) -> float:
    """The mean F1 of the classes that occur in the gold labels."""
    return float(class_scores(confusion)[2][confusion.any(axis=1)].mean())


def bcubed(gold: Sequence[Hashable], found: Sequence[Hashable]) -> np.ndarray:
    """Each article's precision and recall."""
    pairs = list(zip(gold, found, strict=True))
    cells, gold_sizes, found_sizes = Counter(pairs), Counter(gold), Counter(found)
    return np.array([(cells[g, f] / found_sizes[f], cells[g, f] / gold_sizes[g]) for g, f in pairs])


def bcubed_f1(precisions_and_recalls: np.ndarray) -> float:
    precision, recall = precisions_and_recalls.mean(axis=0)
    return 2 * precision * recall / (precision + recall)
