"""Read an article once into a profile, on which scoring and grouping are cheap arithmetic."""

import html
import re
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap
from math import isnan, nan

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import piece_vectors, split_pieces, tokenizer
from newsprism.encoder.prepare import WIDTH
from newsprism.encoder.vectors import encode_with_headlines, prepare_encoder, transformer
from newsprism.runtime.jobs import Job
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.runtime.workers import Compute
from newsprism.text.cohesion import COHESION_MEASURES, cohesion
from newsprism.text.form import FORM_MEASURES, form
from newsprism.text.gazetteer import gazetteer_version
from newsprism.text.language import SUPPORTED, identifier, language_counts, language_of
from newsprism.text.mentions import pack_key_terms
from newsprism.text.names import name_bag, name_positions
from newsprism.text.numbers import find_numbers, number_bag
from newsprism.text.opening import Opening, ending, opening
from newsprism.text.places import Geography, find_places, gazetteer, geography
from newsprism.text.sparse import SparseVector
from newsprism.text.terms import gram_bag, piece_bag, shingles, word_bag
from newsprism.text.times import Times, find_times
from newsprism.text.tone import TONES, tone
from newsprism.text.words import Words, lexicon
from newsprism.weights import Weights, until_refitted

_MAX_TERMS = 384
_MAX_GRAMS = 768
_SKETCH = 12
_PIECES_FOR_COHESION = 1500
_ADDRESS = re.compile(r"https?://\S+")
WORTH_PROCESSES = 400
# Raise this when a change to the code changes profiles, and stored ones are made again.
_VERSION = 2
# Fingerprint, language, day, and the sizes of twenty bags and the sketch.
_HEADER = struct.Struct("<32s4sd21H")
_MEASURES = list(pairwise(accumulate([0, 3, len(FORM_MEASURES), len(TONES), len(COHESION_MEASURES)])))


@dataclass(frozen=True, slots=True)
class Profile:
    fingerprint: str
    lang: str
    day: float | None
    """Days from 1970 to publication."""
    vector: np.ndarray
    """The transformer's reading of the title and lead; zero for a language that it does not know."""
    headline_vector: np.ndarray
    """Its reading of the headline, in the light of the lead."""
    gist: np.ndarray
    """The weighted mean of the whole text's piece vectors."""
    pieces: SparseVector
    words: SparseVector
    grams: SparseVector
    headline_pieces: SparseVector
    headline_grams: SparseVector
    names: SparseVector
    numbers: SparseVector
    places: Geography
    times: Times
    opening: Opening
    ending: SparseVector
    form: np.ndarray
    tone: np.ndarray
    cohesion: np.ndarray
    sketch: np.ndarray
    """The lowest hashes of the text's word triples, which a reprint is bound to share."""
    key_terms: bytes
    """Names and places to show, packed, since few profiles are ever asked for them."""

    @property
    def supported(self) -> bool:
        return self.lang in SUPPORTED

    def pack(self) -> bytes:
        """About 10 kB. Every profile that is compared has been through this, and so has its rounding."""
        bags = [
            *(self.pieces, self.words, self.grams, self.headline_pieces, self.headline_grams),
            *(self.names, self.numbers, self.places.localities, self.places.countries, *self.times),
            *(*self.opening, self.ending),
        ]
        keys = [*(bag.keys for bag in bags), self.sketch]
        day = nan if self.day is None else self.day
        parts = (
            np.concatenate([self.places.centre, self.form, self.tone, self.cohesion], dtype="<f4"),
            np.concatenate(keys, dtype="<u4"),
            np.concatenate(
                [self.vector, self.headline_vector, self.gist, *(bag.weights for bag in bags)], dtype="<f2"
            ),
        )
        header = _HEADER.pack(bytes.fromhex(self.fingerprint), self.lang.encode(), day, *map(len, keys))
        return b"".join([header, *(part.tobytes() for part in parts), self.key_terms])

    @classmethod
    def unpack(cls, packed: bytes) -> "Profile":
        fingerprint, lang, day, *sizes = _HEADER.unpack_from(packed)
        measures = np.frombuffer(packed, "<f4", _MEASURES[-1][1], _HEADER.size)
        keys = np.frombuffer(packed, "<u4", sum(sizes), _HEADER.size + measures.nbytes)
        start = _HEADER.size + measures.nbytes + keys.nbytes
        halves = np.frombuffer(packed, "<f2", 3 * WIDTH + sum(sizes[:-1]), start)
        weights = halves[3 * WIDTH :].astype(np.float32)
        # Grouping unpacks each profile several times, and a named tuple's own constructor is slow.
        spans = starmap(slice, pairwise(accumulate([0, *sizes[:-1]])))
        bags = [tuple.__new__(SparseVector, (keys[span], weights[span])) for span in spans]
        pieces, words, grams, headline_pieces, headline_grams, names, numbers = bags[:7]
        centre, layout, tones, cohesive = (measures[i:j] for i, j in _MEASURES)
        vector, headline_vector, gist = halves[: 3 * WIDTH].reshape(3, -1)
        return cls(
            *(fingerprint.hex(), lang.rstrip(b"\0").decode(), None if isnan(day) else day),
            *(vector, headline_vector, gist),
            *(pieces, words, grams, headline_pieces, headline_grams, names, numbers),
            places=Geography(bags[7], bags[8], centre),
            times=Times(*bags[9:13]),
            opening=Opening(*bags[13:19]),
            ending=bags[19],
            form=layout,
            tone=tones,
            cohesion=cohesive,
            sketch=keys[len(weights) :],
            key_terms=packed[start + halves.nbytes :],
        )


@until_refitted
def profile_version(weights: Weights) -> str:
    return f"{_VERSION}-{weights.digest('encoder', 'rarity', 'directions')}-{gazetteer_version()}"


def _prepare() -> None:
    prepare_encoder()
    gazetteer()


def start_loading_models() -> None:
    """Load in the background, and side by side, what each takes a few tenths of a second."""
    _prepare()
    pool = ThreadPoolExecutor()
    for load in (identifier, tokenizer, lambda: transformer("cpu")):
        pool.submit(load)
    pool.shutdown(wait=False)


def profile_job(weights: Weights, compute: Compute = Compute()) -> Job:
    return Job("Reading", _profile_chunk, profile_version, _prepare, weights, compute, WORTH_PROCESSES)


def profile_articles(articles: Sequence[Article], weights: Weights) -> list[Profile]:
    return [Profile.unpack(packed) for packed in profile_job(weights).run(articles)]


@contextmanager
def spooled_profiles(
    articles: Sequence[Article], weights: Weights, compute: Compute = Compute()
) -> Iterator[Sequence[bytes]]:
    """Packed profiles for any number of articles, with a notice of unsupported languages."""
    with profile_job(weights, compute).results(articles) as records:
        langs = Counter(
            MappedSequence(records, lambda packed: _HEADER.unpack_from(packed)[1].rstrip(b"\0").decode())
        )
        if unsupported := Counter({lang: count for lang, count in langs.items() if lang not in SUPPORTED}):
            log.warning(
                "Unsupported languages, matched by wording and mainly within the language: %s",
                language_counts(unsupported),
            )
        yield MappedSequence(records, bytes)


def readable_text(article: Article) -> str:
    """Title and text without addresses and HTML entities, and not in capitals throughout."""
    return _readable(article.full_text)


def readable_headline(article: Article) -> str:
    """How `readable_text` begins: with the title, or else with a first line."""
    return _readable(article.title.strip() or article.text.strip().partition("\n")[0]).partition("\n")[0][
        :200
    ]


def _readable(text: str) -> str:
    lines = _ADDRESS.sub(" ", html.unescape(text)).splitlines()
    return "\n".join(line.title().replace("i\u0307", "i") if line.isupper() else line for line in lines)


def article_words(article: Article, lang: str, weights: Weights) -> Words:
    return lexicon(lang, weights).split(readable_text(article))


def _profile_chunk(articles: Sequence[Article], weights: Weights, device: str) -> list[bytes]:
    texts = [readable_text(article) for article in articles]
    langs = [language_of(text, article.lang) for text, article in zip(texts, articles, strict=True)]
    pieces = [split_pieces(text) for text in texts]
    # The encoder gives all texts in a language that it does not know much the same vector.
    known = [row for row, lang in enumerate(langs) if lang in SUPPORTED]
    headlines = [split_pieces(readable_headline(article)) for article in articles]
    vectors = np.zeros((len(articles), 2, WIDTH), np.float16)
    vectors[known] = encode_with_headlines(
        [pieces[i] for i in known], [len(headlines[i]) for i in known], device
    )
    return [
        _profile(article, texts[i], langs[i], pieces[i], headlines[i], vectors[i], weights).pack()
        for i, article in enumerate(articles)
    ]


def _profile(
    article: Article,
    text: str,
    lang: str,
    pieces: np.ndarray,
    headline_pieces: np.ndarray,
    vectors: np.ndarray,
    weights: Weights,
) -> Profile:
    rarities = lexicon(lang, weights)
    words = rarities.split(text)
    headline_words = rarities.split(readable_headline(article)).words
    names, numbers, places = name_positions(words), find_numbers(words, lang), find_places(words, lang)
    all_pieces = piece_bag(pieces, rarities)
    table = piece_vectors(all_pieces.keys)
    gist = np.einsum("i,ij->j", all_pieces.weights, table)
    slots = all_pieces.keys.searchsorted(pieces)
    counts = np.bincount(slots, minlength=len(table)).astype(np.float32)
    body = slice(len(headline_pieces), len(headline_pieces) + _PIECES_FOR_COHESION)
    return Profile(
        fingerprint=article.fingerprint,
        lang=lang,
        day=article.published.timestamp() / 86400 if article.published else None,
        vector=vectors[0],
        headline_vector=vectors[1],
        gist=(gist / (np.linalg.norm(gist) or 1)).astype(np.float16),
        pieces=all_pieces.heaviest(_MAX_TERMS),
        words=word_bag(words.words).heaviest(_MAX_TERMS),
        grams=gram_bag(words.words).heaviest(_MAX_GRAMS),
        headline_pieces=piece_bag(headline_pieces, rarities),
        headline_grams=gram_bag(headline_words),
        names=name_bag(words, names).heaviest(_MAX_TERMS),
        numbers=number_bag(numbers, len(words.words)).heaviest(_MAX_TERMS),
        places=geography(places, len(words.words)),
        times=find_times(words, numbers, lang),
        opening=opening(words, len(headline_words), names, numbers),
        ending=ending(words, len(headline_words)),
        form=form(words),
        tone=tone(np.einsum("i,ij->j", counts, table) / max(len(pieces), 1), weights),
        cohesion=cohesion(
            words, len(headline_words), names, table, slots[body], rarities.piece_rarity[pieces[body]] ** 2
        ),
        sketch=shingles(words.words)[:_SKETCH].copy(),
        key_terms=pack_key_terms(words, places, lang),
    )
