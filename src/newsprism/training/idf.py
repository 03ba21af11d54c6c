"""Count in how many articles of each language each word piece occurs."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import PIECE_COUNT, piece_surprisal, split_pieces
from newsprism.errors import InputError
from newsprism.model import Model
from newsprism.text.doc import readable_text
from newsprism.text.language import language_of
from newsprism.text.words import MAX_RARITY, RARITY_STEPS

_MIN_ARTICLES = 300
# Texts of about one length give every language the same scale.
_PIECES_READ = 512


def fit_rarity(articles: Iterable[Article], out: Model) -> None:
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(PIECE_COUNT, np.int32))
    totals: Counter[str] = Counter()
    for article in articles:
        text = readable_text(article)
        lang = language_of(text, article.lang)
        counts[lang][np.unique(split_pieces(text)[:_PIECES_READ])] += 1
        totals[lang] += 1
    languages = {lang: total for lang, total in sorted(totals.items()) if total >= _MIN_ARTICLES}
    if not languages:
        raise InputError(f"Term weights need {_MIN_ARTICLES} articles in at least one language.")

    tensors, lines = {}, []
    for lang, total in languages.items():
        rarity = -np.log((counts[lang] + 0.5) / (total + 1))
        listed = np.flatnonzero((counts[lang] > 0) & (rarity < MAX_RARITY))
        tensors[f"{lang}.pieces"] = listed.astype(np.int32)
        tensors[f"{lang}.rarity"] = np.maximum(np.rint(rarity[listed] * RARITY_STEPS), 1).astype(np.uint8)
        lines.append(_line_from_surprisal(piece_surprisal()[listed], rarity[listed], counts[lang][listed]))
    line = np.median(lines, axis=0).round(4).tolist()
    out.save("rarity", tensors, {"languages": languages, "from_surprisal": line})


def _line_from_surprisal(
    surprisal: np.ndarray, rarity: np.ndarray, counts: np.ndarray
) -> tuple[float, float]:
    """The line that gives surprisal the mean and spread of rarity. Least squares would flatten it."""
    means = [np.average(values, weights=counts) for values in (surprisal, rarity)]
    variances = np.cov(surprisal, rarity, aweights=counts).diagonal()
    slope = np.sqrt(variances[1] / variances[0])
    return slope, means[1] - slope * means[0]
