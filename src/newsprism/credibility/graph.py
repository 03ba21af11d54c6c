"""The default's sentence graph, in NumPy. `research/credibility/default.py` trains it."""

from collections.abc import Mapping, Sequence

import numpy as np

from newsprism.credibility.checker import Judgement, softmax

WINDOW = 24
CONTEXT_FEATURES = 4
VECTOR_SCALE = 10
MEAN_SCALE, MAX_SCALE = 2.0, 0.5


def context_features(vectors: np.ndarray, sentences: Sequence[str], subsets: np.ndarray) -> np.ndarray:
    """In each subset: a sentence's length, its fit with the rest and with the last, and if it leads."""
    cosines = (vectors @ vectors.T)[subsets[:, :, None], subsets[:, None, :]]
    position = np.arange(subsets.shape[1])
    features = [
        np.log(np.array([len(sentence) for sentence in sentences]) / 100 + 0.1)[subsets],
        4 * cosines.mean(axis=2) - 1.5,
        (3 * cosines[:, position, position - 1] - 1) * (position > 0),
        np.broadcast_to(2 * (position == 0), subsets.shape),
    ]
    return np.stack(features, axis=2, dtype=np.float32)


class SentenceGraph:
    """A dense layer on each sentence, two heads of graph attention, then mean and max pooling."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors = tensors

    def judge(self, vectors: np.ndarray, sentences: Sequence[str], explain: bool = True) -> Judgement:
        """One window's logits, and the same with each sentence left out."""
        count = len(sentences)
        [logits], _ = self.forward(vectors, sentences, np.arange(count)[None])
        if count == 1 or not explain:
            return Judgement(logits, np.zeros((count * explain, len(logits))))
        others = np.nonzero(~np.eye(count, dtype=bool))[1].reshape(count, count - 1)
        return Judgement(logits, self.forward(vectors, sentences, others)[0])

    def forward(
        self, vectors: np.ndarray, sentences: Sequence[str], subsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Logits and attention for the graph of each row of sentence numbers."""
        t, vectors, size = self.tensors, vectors.astype(np.float32), subsets.shape[1]
        meaning = VECTOR_SCALE * vectors @ t["node.weight"][:, :-CONTEXT_FEATURES].T + t["node.bias"]
        context = context_features(vectors, sentences, subsets) @ t["node.weight"][:, -CONTEXT_FEATURES:].T
        nodes = np.maximum(meaning[subsets] + context, 0)

        attend = t["graph.attend"]
        projected = (
            (nodes @ t["graph.project.weight"].T).reshape(*subsets.shape, len(attend), -1).swapaxes(1, 2)
        )
        terms = projected @ attend
        scores = terms[..., :, None, 0] + terms[..., None, :, 1]
        scores = np.maximum(scores, 0.2 * scores)
        if size > 1:
            scores[..., np.arange(size), np.arange(size)] = -np.inf
        attention = softmax(scores)
        heard = (attention @ projected).swapaxes(1, 2).reshape(*subsets.shape, -1)

        states = np.concatenate([nodes, np.where(heard > 0, heard, np.expm1(np.minimum(heard, 0)))], axis=2)
        pooled = np.concatenate([MEAN_SCALE * states.mean(axis=1), MAX_SCALE * states.max(axis=1)], axis=1)
        return pooled @ t["output.weight"].T + t["output.bias"], attention
