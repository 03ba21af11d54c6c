"""Read an article once into a profile, on which scoring and grouping are cheap arithmetic."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.encoder.pieces import tokenizer
from newsprism.encoder.reading import Reading
from newsprism.model import Model, until_refitted
from newsprism.runtime.jobs import Job
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.runtime.workers import Compute
from newsprism.text.cohesion import cohesion
from newsprism.text.doc import Doc
from newsprism.text.form import form
from newsprism.text.gazetteer import gazetteer, gazetteer_version
from newsprism.text.language import SUPPORTED, identifier, language_counts
from newsprism.text.mentions import pack_key_terms
from newsprism.text.names import name_bag
from newsprism.text.numbers import number_bag
from newsprism.text.opening import Opening, ending, opening
from newsprism.text.packing import Packer
from newsprism.text.places import Geography, geography
from newsprism.text.reading import read_docs
from newsprism.text.sparse import SparseVector
from newsprism.text.terms import gram_bag, piece_bag, shingles, word_bag
from newsprism.text.times import Times, find_times
from newsprism.text.tone import tone

_MAX_TERMS = 384
_MAX_GRAMS = 768
_SKETCH = 12
_PIECES_FOR_COHESION = 1500
WORTH_PROCESSES = 400
# Raise this when a change to the code changes profiles, and stored ones are made again.
_VERSION = 4


class Profile(NamedTuple):
    fingerprint: str
    lang: str
    day: float | None
    """Days from 1970 to publication."""
    vector: np.ndarray
    """The transformer's reading of the title and lead."""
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
    key_terms: str
    """Names and places to show, packed, since few profiles are ever asked for them."""
    topic: str | None
    kind: str | None

    @property
    def supported(self) -> bool:
        return self.lang in SUPPORTED

    def pack(self) -> bytes:
        """About 10 kB. Every profile that is compared has been through this, and so has its rounding."""
        return _PACKER.pack(self)

    @staticmethod
    def unpack(packed: bytes) -> Profile:
        return _PACKER.unpack(packed)


_PACKER = Packer(Profile, half=("vector", "headline_vector", "gist"), whole=("sketch",))


@until_refitted
def profile_version(model: Model) -> str:
    parts = model.digest("encoder", "rarity", "directions", "geocoder", "countries")
    return f"{_VERSION}-{parts}-{gazetteer_version()}"


def _prepare(model: Model) -> None:
    model.prepare()
    gazetteer()


def start_loading(model: Model) -> None:
    """Load in the background, and side by side, what each takes a few tenths of a second."""
    _prepare(model)
    pool = ThreadPoolExecutor()
    for load in (identifier, tokenizer, partial(model.encoder.prepare, "cpu")):
        pool.submit(load)
    pool.shutdown(wait=False)


def profile_job(model: Model, compute: Compute = Compute()) -> Job:
    work, version = partial(_profile_chunk, model), partial(profile_version, model)
    return Job("Reading", work, version, partial(_prepare, model), compute, WORTH_PROCESSES)


def profile_articles(articles: Sequence[Article], model: Model) -> list[Profile]:
    return [Profile.unpack(packed) for packed in profile_job(model).run(articles)]


@contextmanager
def spooled_profiles(
    articles: Sequence[Article], model: Model, compute: Compute = Compute()
) -> Iterator[Sequence[bytes]]:
    """Packed profiles for any number of articles, with a notice of unsupported languages."""
    with profile_job(model, compute).results(articles) as records:
        warn_of_unsupported(Counter(profile.lang for profile in MappedSequence(records, Profile.unpack)))
        yield MappedSequence(records, bytes)


def warn_of_unsupported(langs: Counter[str]) -> None:
    if unsupported := Counter({lang: count for lang, count in langs.items() if lang not in SUPPORTED}):
        message = "Unsupported languages, in which reports of one event are often missed: %s"
        log.warning(message, language_counts(unsupported))


def _profile_chunk(model: Model, articles: Sequence[Article], device: str) -> list[bytes]:
    return [profile.pack() for profile in profiles_of([Doc(one, model) for one in articles], model, device)]


def profiles_of(docs: Sequence[Doc], model: Model, device: str = "cpu") -> list[Profile]:
    return [_profile(doc, own, model) for doc, own in zip(docs, read_docs(docs, model, device), strict=True)]


def _profile(doc: Doc, reading: Reading, model: Model) -> Profile:
    words, pieces, headline, published = (
        doc.words,
        doc.pieces,
        doc.headline_words.words,
        doc.article.published,
    )
    all_pieces = piece_bag(pieces, doc.lexicon)
    table = model.encoder.piece_vectors(all_pieces.keys)
    gist = np.einsum("i,ij->j", all_pieces.weights, table)
    slots = all_pieces.keys.searchsorted(pieces)
    counts = np.bincount(slots, minlength=len(table)).astype(np.float32)
    body = slice(len(doc.headline_pieces), len(doc.headline_pieces) + _PIECES_FOR_COHESION)
    return Profile(
        fingerprint=doc.article.fingerprint,
        lang=doc.lang,
        day=published.timestamp() / 86400 if published else None,
        vector=reading.vector,
        headline_vector=reading.headline_vector,
        gist=(gist / (np.linalg.norm(gist) or 1)).astype(np.float16),
        pieces=all_pieces.heaviest(_MAX_TERMS),
        words=word_bag(words.words).heaviest(_MAX_TERMS),
        grams=gram_bag(words.words).heaviest(_MAX_GRAMS),
        headline_pieces=piece_bag(doc.headline_pieces, doc.lexicon),
        headline_grams=gram_bag(headline),
        names=name_bag(words, doc.names).heaviest(_MAX_TERMS),
        numbers=number_bag(doc.numbers, len(words.words)).heaviest(_MAX_TERMS),
        places=geography(doc.places, doc.demonyms, doc.setting, len(headline), len(words.words)),
        times=find_times(words, doc.numbers, doc.lang),
        opening=opening(words, len(headline), doc.names, doc.numbers),
        ending=ending(words, len(headline)),
        form=form(words),
        tone=tone(np.einsum("i,ij->j", counts, table) / max(len(pieces), 1), model),
        cohesion=cohesion(
            words, len(headline), doc.names, table, slots[body], doc.lexicon.piece_rarity[pieces[body]] ** 2
        ),
        sketch=shingles(words.words)[:_SKETCH].copy(),
        topic=reading.topic,
        kind=reading.kind,
        key_terms=pack_key_terms(doc),
    )
