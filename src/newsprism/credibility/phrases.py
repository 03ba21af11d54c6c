"""The default's linear model of English words and word pairs, weighted by TF-IDF."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from xxhash import xxh32_intdigest

from newsprism.credibility.checker import Judgement
from newsprism.text.sparse import look_up

PHRASE_LANGUAGE = "en"
_SENTENCE_START = 1


def phrase_keys(sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A key for each word and for each word with the one before it, and the sentence that each is in."""
    split = [sentence.split() for sentence in sentences]
    words = np.array([xxh32_intdigest(word.encode()) for word in chain.from_iterable(split)], np.uint64)
    owners = np.repeat(np.arange(len(split)), [len(sentence) for sentence in split])
    previous = np.where(np.diff(owners, prepend=-1) > 0, np.uint64(_SENTENCE_START), np.roll(words, 1))
    return np.concatenate([words, previous << np.uint64(32) | words]), np.tile(owners, 2)


def damped(counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)


class PhraseModel:
    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self.keys, self.bias = tensors["phrases.keys"], tensors["phrases.bias"]
        self.rarity, self.weights = (
            tensors[f"phrases.{name}"].astype(np.float64) for name in ("rarity", "weights")
        )

    def judge(self, sentences: Sequence[str]) -> Judgement:
        """The logits, and exactly what they would be without each sentence, in time linear in the text."""
        keys, owners = phrase_keys(sentences)
        slots, known = look_up(self.keys, keys)
        terms, term_of, totals = np.unique(slots[known], return_inverse=True, return_counts=True)
        values = damped(totals) * self.rarity[terms]
        product, squares = values @ self.weights[terms], (values**2).sum()

        cells, counts = np.unique(owners[known] * len(terms) + term_of, return_counts=True)
        sentence, term = np.divmod(cells, max(len(terms), 1))
        left = damped(totals[term] - counts) * self.rarity[terms[term]]
        products = np.tile(product, (len(sentences), 1))
        np.add.at(products, sentence, (left - values[term])[:, None] * self.weights[terms[term]])
        squares_left = squares + np.bincount(sentence, left**2 - values[term] ** 2, len(sentences))
        return Judgement(
            product / np.sqrt(max(squares, 1)) + self.bias,
            products / np.sqrt(np.maximum(squares_left, 1))[:, None] + self.bias,
        )
