"""Read an article once into a profile, on which scoring and grouping are cheap arithmetic."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import piece_vectors, split_pieces, tokenizer
from newsprism.encoder.prepare import DIMENSIONS, prepared_folder
from newsprism.encoder.vectors import encode, transformer
from newsprism.progress import log
from newsprism.text.bags import Bag
from newsprism.text.form import form
from newsprism.text.incidents import incident_shares
from newsprism.text.language import SUPPORTED, identifier, language_counts, language_of
from newsprism.text.names import name_bag, name_positions
from newsprism.text.numbers import find_numbers, number_bag
from newsprism.text.places import Geography, find_places, gazetteer, geography
from newsprism.text.terms import gram_bag, piece_bag, shingles, word_bag
from newsprism.text.times import Times, find_times
from newsprism.text.tone import tone
from newsprism.text.words import Words, lexicon
from newsprism.weights import Weights
from newsprism.workers import map_chunks

_MAX_TERMS = 384
_MAX_GRAMS = 768
_SKETCH = 12
_ADDRESS = re.compile(r"https?://\S+")


@dataclass(frozen=True, slots=True)
class Profile:
    fingerprint: str
    lang: str
    day: float | None
    """Days from 1970 to publication."""
    vector: np.ndarray
    """The transformer's reading of the title and lead; zero for a language that it does not know."""
    gist: np.ndarray
    """The weighted mean of the whole text's piece vectors."""
    pieces: Bag
    words: Bag
    grams: Bag
    headline_pieces: Bag
    headline_grams: Bag
    names: Bag
    numbers: Bag
    places: Geography
    times: Times
    form: np.ndarray
    tone: np.ndarray
    incidents: np.ndarray
    sketch: np.ndarray
    """The lowest hashes of the text's word triples, which a reprint is bound to share."""

    @property
    def supported(self) -> bool:
        return self.lang in SUPPORTED


def start_loading_models() -> list[Future]:
    """Load in the background, and side by side, what each takes a few tenths of a second."""
    # The first use downloads and builds, which must stay where Ctrl-C can reach it.
    prepared_folder()
    gazetteer()
    pool = ThreadPoolExecutor()
    loading: list[Future] = [pool.submit(load) for load in (identifier, tokenizer, transformer)]
    pool.shutdown(wait=False)
    return loading


def profile_articles(articles: Sequence[Article], weights: Weights) -> list[Profile]:
    for loading in start_loading_models() if articles else []:
        loading.result()
    return list(map_chunks(lambda chunk: _profile_chunk(chunk, weights), articles, "Reading"))


def profiles_with_notice(articles: Sequence[Article], weights: Weights) -> list[Profile]:
    profiles = profile_articles(articles, weights)
    if unsupported := Counter(profile.lang for profile in profiles if not profile.supported):
        log.warning(
            "Unsupported languages, matched by wording and mainly within the language: %s",
            language_counts(unsupported),
        )
    return profiles


def readable_text(article: Article) -> str:
    """Title and text without addresses and HTML entities, and not in capitals throughout."""
    lines = _ADDRESS.sub(" ", html.unescape(article.full_text)).splitlines()
    return "\n".join(line.title().replace("i\u0307", "i") if line.isupper() else line for line in lines)


def article_words(article: Article, lang: str, weights: Weights) -> Words:
    return lexicon(lang, weights).split(readable_text(article))


def _profile_chunk(articles: Sequence[Article], weights: Weights) -> list[Profile]:
    texts = [readable_text(article) for article in articles]
    langs = [language_of(text, article.lang) for text, article in zip(texts, articles, strict=True)]
    pieces = [split_pieces(text) for text in texts]
    # The encoder gives all texts in a language that it does not know much the same vector.
    known = [row for row, lang in enumerate(langs) if lang in SUPPORTED]
    vectors = np.zeros((len(articles), DIMENSIONS), np.float32)
    vectors[known] = encode([pieces[row] for row in known])
    return [_profile(*parts, weights) for parts in zip(articles, texts, langs, pieces, vectors, strict=True)]


def _profile(
    article: Article, text: str, lang: str, pieces: np.ndarray, vector: np.ndarray, weights: Weights
) -> Profile:
    rarities = lexicon(lang, weights)
    words = rarities.split(text)
    headline = text.partition("\n")[0][:200]
    numbers = find_numbers(words, lang)
    all_pieces = piece_bag(pieces, rarities)
    table = piece_vectors(all_pieces.keys)
    gist = np.einsum("i,ij->j", all_pieces.weights, table)
    counts = np.unique(pieces, return_counts=True)[1].astype(np.float32)
    return Profile(
        fingerprint=article.fingerprint,
        lang=lang,
        day=article.published.timestamp() / 86400 if article.published else None,
        vector=vector.astype(np.float16),
        gist=(gist / (np.linalg.norm(gist) or 1)).astype(np.float16),
        pieces=all_pieces.heaviest(_MAX_TERMS),
        words=word_bag(words.words).heaviest(_MAX_TERMS),
        grams=gram_bag(words.words).heaviest(_MAX_GRAMS),
        headline_pieces=piece_bag(split_pieces(headline), rarities),
        headline_grams=gram_bag(rarities.split(headline).words),
        names=name_bag(words, name_positions(words)).heaviest(_MAX_TERMS),
        numbers=number_bag(numbers, len(words.words)).heaviest(_MAX_TERMS),
        places=geography(find_places(words, lang), len(words.words)),
        times=find_times(words, numbers, lang),
        form=form(words),
        tone=tone(vector, np.einsum("i,ij->j", counts, table) / max(len(pieces), 1), weights),
        incidents=incident_shares(vector, pieces, weights),
        sketch=shingles(words.words)[:_SKETCH].copy(),
    )
