"""Teach the encoder more languages: a text's vector should be that of its English translation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from babel import Locale, localedata
from sklearn.linear_model import Ridge
from torch.nn import functional

from newsprism.encoder.pieces import PIECE_COUNT, encoder_ids, piece_surprisal
from newsprism.encoder.tags import TAGS
from newsprism.encoder.truncation import MAX_PIECES
from newsprism.research.encoder.descent import TOKENS_PER_BATCH
from newsprism.research.encoder.labse import UNKNOWN_TO_LABSE
from newsprism.research.encoder.names import tag_loss
from newsprism.research.encoder.network import Network
from newsprism.research.encoder.vectors import distance, ranking_loss, short_query, static_vectors
from newsprism.text.language import identifier
from newsprism.training.data import json_rows

_ENGLISH_FOR_LABSE = 7000
_NAMES_PER_PHRASE = 3
_RIVALS = 1024
_TEXTS_FOR_ROWS = 384
# A row is tuned if its piece is this many times as frequent in a new language as in any known one.
_OVER_KNOWN, _OVER_ALL = 4, 15


class Sentence(NamedTuple):
    lang: str
    text: str
    english: str | None


def read_sentences(paths: Sequence[Path]) -> list[Sentence]:
    given = [
        Sentence(row["lang"], f"{row.get('title', '')}\n{row['text']}".strip(), row.get("english"))
        for row in json_rows(paths)
    ]
    return [one for one in given if one.english or one.lang not in UNKNOWN_TO_LABSE]


def for_labse(sentences: Sequence[Sentence]) -> tuple[list[str], list[str]]:
    """The texts without a translation, and English ones, on which LaBSE's space is mapped to ours."""
    english = sorted({one.english for one in sentences if one.english})
    chosen = np.random.default_rng(0).permutation(len(english))[:_ENGLISH_FOR_LABSE]
    return [one.text for one in sentences if not one.english], [english[row] for row in chosen]


def phrases() -> Iterator[Sentence]:
    """Lists of countries, months and weekdays, as the Unicode CLDR has them in each language."""
    random, english = np.random.default_rng(0), _cldr_names("en")
    for lang in sorted(lang for lang in identifier().labels if len(lang) == 2 and localedata.exists(lang)):
        names = _cldr_names(lang)
        keys = random.permutation([key for key in sorted(names.keys() & english) if names[key] != key])
        for start in range(0, len(keys), _NAMES_PER_PHRASE):
            some = keys[start : start + _NAMES_PER_PHRASE]
            yield Sentence(lang, *(" ".join(own[key] for key in some) for own in (names, english)))


def _cldr_names(lang: str) -> dict[str, str]:
    locale = Locale(lang)
    dates = {"month": locale.months["format"]["wide"], "day": locale.days["format"]["wide"]}
    named = {f"{kind} {key}": name for kind, names in dates.items() for key, name in names.items()}
    return {**locale.territories, **{key: name for key, name in named.items() if not name[-1].isdigit()}}


def rows_to_tune(
    new: Iterable[tuple[str, np.ndarray]], known: Iterable[tuple[str, np.ndarray]]
) -> np.ndarray:
    """The rows of pieces that belong to the new languages. Each text comes with its language."""
    rates, counts, langs = _rates(new)
    others = _rates((lang, pieces) for lang, pieces in known if lang not in langs)[0]
    limit = np.maximum(_OVER_KNOWN * others, _OVER_ALL * np.exp(-piece_surprisal()))
    return encoder_ids(np.flatnonzero((counts >= 2) & (rates > limit)))


def _rates(texts: Iterable[tuple[str, np.ndarray]]) -> tuple[np.ndarray, np.ndarray, set[str]]:
    """Each piece's highest frequency in a language, its count in all, and the languages with enough text."""
    by_language, rates, totals = defaultdict(list), np.zeros(PIECE_COUNT), np.zeros(PIECE_COUNT)
    for lang, pieces in texts:
        by_language[lang].append(pieces)
    joined = {lang: np.concatenate(own) for lang, own in by_language.items()}
    for pieces in joined.values():
        totals += (counts := np.bincount(pieces, minlength=PIECE_COUNT))
        rates = np.maximum(rates, counts / max(len(pieces), 20_000))
    return rates, totals, {lang for lang, pieces in joined.items() if len(pieces) > 5000}


def mapped(labse: torch.Tensor, english: torch.Tensor) -> torch.Tensor:
    """LaBSE's vectors in our space. The last of them are of the texts that `english` has our vectors of."""
    ours, theirs = english.float().numpy(), labse.float().numpy()
    predicted = Ridge(0.3).fit(theirs[-len(ours) :], ours).predict(theirs[: -len(ours)])
    return functional.normalize(torch.from_numpy(predicted)).half()


class Translations:
    """Texts, each with the encoder's and the static vector that it should have, and its English if any."""

    def __init__(
        self,
        langs: Sequence[str],
        pieces: Sequence[np.ndarray],
        english: Sequence[np.ndarray | None],
        wanted: tuple[torch.Tensor, torch.Tensor],
    ) -> None:
        self.pieces, self._english, (self._vectors, self._static) = pieces, english, wanted
        self.tags: dict[int, np.ndarray] = {}
        self._rows = [np.flatnonzero(np.array(langs) == lang) for lang in Counter(langs)]
        lengths = np.array(list(map(len, pieces)))
        shares = np.array([min(int(lengths[rows].sum()), 120_000) ** 0.7 for rows in self._rows])
        self._shares = shares / shares.sum()

    def rows_task(self, network: Network, random: np.random.Generator) -> torch.Tensor:
        """The table alone, which learns in a hundredth of the time."""
        rows = random.integers(len(self.pieces), size=_TEXTS_FOR_ROWS).tolist()
        found = static_vectors(network, [self.pieces[row] for row in rows], tuning=True)
        return _loss(found, self._static[rows].float(), self._static, random)

    def task(self, network: Network, random: np.random.Generator) -> torch.Tensor:
        drawn, tokens = [], 0
        while tokens < TOKENS_PER_BATCH:
            drawn.append(rows := self._passage(random))
            tokens += sum(len(self.pieces[row]) for row in rows) + 4
        texts = [np.concatenate([self.pieces[row] for row in rows]) for rows in drawn]
        tags = [self.tags.get(row, np.zeros((len(self.pieces[row]), TAGS))) for rows in drawn for row in rows]
        english = {i: own for i, rows in enumerate(drawn[::2]) if (own := self._english[rows[0]]) is not None}
        reading = network([*texts, *(short_query(own, random) for own in english.values())], tuning_rows=True)
        found, queries = reading.vectors[: len(texts)], reading.vectors[len(texts) :]
        right = torch.eye(len(texts), dtype=torch.bool)[::2][list(english)]
        return (
            _loss(found, self._joined(self._vectors, drawn), self._vectors, random)
            + _loss(
                static_vectors(network, texts, True), self._joined(self._static, drawn), self._static, random
            )
            + 0.05 * ranking_loss(queries @ found.T, right, ~right)
            + tag_loss(network, reading, tags)
        )

    def _passage(self, random: np.random.Generator) -> list[int]:
        """Up to three texts of one language, so that some are as long as an article's opening."""
        rows = random.choice(
            self._rows[random.choice(len(self._rows), p=self._shares)], random.choice([1, 1, 2, 3])
        )
        return rows[np.cumsum([len(self.pieces[row]) for row in rows]) <= MAX_PIECES].tolist()

    def _joined(self, vectors: torch.Tensor, drawn: list[list[int]]) -> torch.Tensor:
        sums = [sum(len(self.pieces[row]) ** 0.7 * vectors[row].float() for row in rows) for rows in drawn]
        return functional.normalize(torch.stack(sums))


def _loss(
    found: torch.Tensor, wanted: torch.Tensor, others: torch.Tensor, random: np.random.Generator
) -> torch.Tensor:
    answers = torch.cat([wanted, others[random.integers(len(others), size=_RIVALS)].float()])
    # One sentence recurs in many languages.
    right, wrong = torch.eye(len(wanted), len(answers), dtype=torch.bool), wanted @ answers.T < 0.8
    return distance(found, wanted) + 0.1 * ranking_loss(found @ answers.T, right, wrong)
