"""Measure systems against labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from newsprism.credibility.checker import Checker, read
from newsprism.errors import InputError
from newsprism.formats.labels import Labelled
from newsprism.training.metrics import macro_f1

_MAPS_PER_LABEL = 2
_SENTENCES_IN_A_MAP = range(4, 17)


@dataclass(frozen=True)
class AttentionMap:
    label: str
    predicted: str
    sentences: list[str]
    attention: list[list[float]]


@dataclass(frozen=True)
class LabelEvaluation:
    """One system's labels against the gold ones. The confusion matrix has a row for each gold label."""

    system: str
    labels: list[str]
    gold: np.ndarray
    predicted: np.ndarray
    """Positions in `labels`, as `gold` has them."""
    attention_maps: Callable[[], list[AttentionMap]]
    """A few for each label, worked out when they are asked for."""

    @property
    def confusion(self) -> np.ndarray:
        return confusion_matrix(self.gold, self.predicted, labels=range(len(self.labels)))

    def to_dict(self) -> dict[str, Any]:
        precision, recall, f1, support = precision_recall_fscore_support(
            self.gold, self.predicted, labels=range(len(self.labels)), zero_division=0
        )
        classes = {
            label: {"precision": precision[i], "recall": recall[i], "f1": f1[i], "articles": int(support[i])}
            for i, label in enumerate(self.labels)
        }
        return {
            "system": self.system,
            "articles": int(support.sum()),
            "accuracy": float(self.confusion.trace() / support.sum()),
            "macro_f1": macro_f1(self.gold, self.predicted),
            "macro_precision": float(precision[support > 0].mean()),
            "classes": classes,
            "confusion": self.confusion.tolist(),
        }


def evaluate_labels(
    name: str, checker: Checker, labelled: Sequence[Labelled], two_way: bool
) -> LabelEvaluation:
    """With `two_way`, the system chooses only among the labels that the data has."""
    known = {label.lower(): label for label in checker.labels}
    if unknown := {item.label for item in labelled if item.label.lower() not in known}:
        raise InputError(
            f"The data has the label {min(unknown)!r}, but {name} knows only {', '.join(checker.labels)}."
        )
    if not labelled:
        raise InputError("There is no labelled article to evaluate on.")
    gold = [known[item.label.lower()] for item in labelled]
    labels = [label for label in checker.labels if not two_way or label in gold]
    verdicts = checker.stream([item.article for item in labelled], explain=False)
    predicted = [max(labels, key=verdict.probabilities.__getitem__) for verdict in verdicts]
    rows, columns = (np.array([labels.index(label) for label in side]) for side in (gold, predicted))

    maps = partial(_attention_maps, checker, labelled, gold, predicted)
    return LabelEvaluation(name, labels, rows, columns, maps)


def _attention_maps(
    checker: Checker, labelled: Sequence[Labelled], gold: list[str], predicted: list[str]
) -> list[AttentionMap]:
    maps = []
    for label in checker.labels:
        chosen = [i for i, each in enumerate(gold) if each == label and labelled[i].article.text.strip()]
        readings = [(i, read(labelled[i].article)) for i in chosen[:200]]
        readings.sort(key=lambda item: len(item[1].sentences) not in _SENTENCES_IN_A_MAP)
        for i, reading in readings[:_MAPS_PER_LABEL]:
            if reading.sentences and (attention := checker.attention(reading)) is not None:
                text = labelled[i].article.text
                sentences = [text[s.start : s.end] for s in reading.sentences[: len(attention)]]
                maps.append(AttentionMap(label, predicted[i], sentences, attention.tolist()))
    return maps
