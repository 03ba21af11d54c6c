"""The whole training, which takes about an hour on two cores with bfloat16. Each stage can be resumed."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.source import WEIGHTS_FILE, model_files
from newsprism.encoder.truncation import MAX_PIECES
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.research.encoder import languages, names
from newsprism.research.encoder.classes import Classes, features_of, given_labels, spread_labels
from newsprism.research.encoder.descent import Task, descend, keep, mixed
from newsprism.research.encoder.glosses import Glosser
from newsprism.research.encoder.labse import labse_vectors
from newsprism.research.encoder.network import Network
from newsprism.research.encoder.news import PAIRS_PER_STEP, Events, Openings, Ratings, article_pieces
from newsprism.research.encoder.shipping import network_from, shipped_tensors
from newsprism.research.encoder.vectors import all_static_vectors, read_vectors
from newsprism.runtime.workers import core_count, in_threads
from newsprism.training.data import RatedPair, rated_pairs
from newsprism.training.held_out import held_out_tensors, honest_cosines, unflattered
from newsprism.training.similarity import pair_folds, with_variants
from newsprism.training.sources import Sources
from newsprism.training.stream import read_stream

STEPS = {"teacher": 900, "rows": 700, "tasks": 3400}

_FOLDS = 4
_TAUGHT_SENTENCES = 12_000


def train_encoder(data: Sources, out: Model, options: ReadOptions) -> None:
    """With each task that there is data for."""
    out.folder.mkdir(parents=True, exist_ok=True)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        Training(data, out.folder, options).run(out)
    finally:
        torch.set_num_threads(threads)
    for kept in out.folder.glob("*.checkpoint"):
        kept.unlink()


def _cosines(network: Network, pairs: list[RatedPair]) -> np.ndarray:
    texts = [article_pieces(pair.input[side]) for side in (0, 1) for pair in pairs]
    left, right = read_vectors(network, texts).float().chunk(2)
    return (left * right).sum(dim=1).numpy()


class Training:
    def __init__(self, data: Sources, folder: Path, options: ReadOptions) -> None:
        self._data, self._folder = data, folder
        self.pairs = with_variants(rated_pairs(data.pairs, options))
        self.stream = read_stream(data.stream, "fit", options) if data.stream else None
        rated = {article.fingerprint: article for pair in self.pairs for article in pair.input}
        self.openings = Openings(self.stream.articles if self.stream else list(rated.values()))
        tagged = names.tagged_sentences(data.names) + names.disease_sentences(data.diseases)
        self.sentences = names.Sentences(tagged, data.disease_names) if data.names else None
        tensors, self._settings = data.start.load("encoder")
        base = load_file(model_files()[WEIGHTS_FILE])
        self._network = partial(network_from, base, tensors, self._settings["layers"])
        self.before = self._network(len(tensors["classes.bias"]), np.empty(0, int))

    def run(self, out: Model) -> None:
        settings = self._settings | {f"{field}s": one.names for field, one in self.classes.items()}
        network = self._network(len(settings["topics"]) + len(settings["kinds"]), self.rows_to_tune)
        if self.translations:
            descend(network, [self.translations.rows_task], STEPS["rows"], 2e-4, self._path("rows"))
        task = self.tasks()
        descend(network, [task, task], STEPS["tasks"], 2e-4, self._path("tasks"), core_count())

        # Ratings that the starting encoder has learned can no longer be held out, and are not gone over.
        honest = honest_cosines(self.pairs, np.full(len(self.pairs), np.nan), self._data.start)
        new, cosines = np.isnan(honest), np.full(len(self.pairs), np.nan)
        if new.sum() >= PAIRS_PER_STEP:
            cosines[new] = self._learn_ratings(network, task, list(compress(self.pairs, new)))
        if len(known := list(compress(self.pairs, ~new))) >= PAIRS_PER_STEP:
            now, before = (_cosines(one, known) for one in (network, self.before))
            cosines[~new] = unflattered(now, before, honest[~new], [p.ratings["Overall"] for p in known])
        held_out = held_out_tensors(list(compress(self.pairs, kept := ~np.isnan(cosines))), cosines[kept])
        out.save("encoder", shipped_tensors(network) | held_out, settings)

    def _learn_ratings(self, network: Network, task: Task, pairs: list[RatedPair]) -> np.ndarray:
        """Gives each pair's cosine from the fold that had not seen it."""
        folds, cosines = pair_folds(pairs, _FOLDS), np.empty(len(pairs))

        def tuned(fold: int) -> dict[str, torch.Tensor]:
            seen, own = list(compress(pairs, folds != fold)), network.copy()
            tasks, steps = [Ratings(seen, self.openings.gloss).task, task], len(seen) // PAIRS_PER_STEP
            descend(own, tasks, steps, 7e-5, self._path(f"fold-{fold}"))
            cosines[folds == fold] = _cosines(own, list(compress(pairs, folds == fold)))
            return own.state_dict()

        # The mean of the folds' weights has learned from every pair, and needs no run of its own.
        states = list(in_threads(tuned, np.unique(folds).tolist()))
        network.load_state_dict({name: sum(one[name] for one in states) / len(states) for name in states[0]})
        return cosines

    def tasks(self) -> Task:
        openings, shares = self.openings, dict[Task, float]()
        openings.gloss = Glosser(openings.pieces, self._data.start.encoder)
        openings.tags = self._taught("tags of articles", openings.uncut)
        shares[openings.task] = 0.24
        if self.stream:
            openings.teach(list(self.classes.values()))
            seeds = [seed for seed in self.stream.seeds if self.stream.seen[seed.row]]
            shares[Events(self.stream, seeds, openings).task] = 0.12
        if self.sentences:
            shares[partial(self.sentences.task, self.sentence_vectors)] = 0.26
        if translations := self.translations:
            longer = np.flatnonzero([len(pieces) >= 25 for pieces in translations.pieces])
            rows = np.random.default_rng(0).permutation(longer)[:_TAUGHT_SENTENCES].tolist()
            tags = self._taught("tags of sentences", [translations.pieces[row] for row in rows])
            translations.tags, shares[translations.task] = dict(zip(rows, tags, strict=True)), 0.38
        return mixed(shares)

    @cached_property
    def sentence_vectors(self) -> torch.Tensor:
        return self._vectors(
            "vectors of names", [one.pieces for one in self.sentences.tagged] if self.sentences else []
        )

    @cached_property
    def classes(self) -> dict[str, Classes]:
        self.openings.vectors = self._vectors("vectors of articles", self.openings.pieces)
        if not self.stream:
            return {}
        vectors, seen = self.openings.vectors.float().numpy(), self.stream.seen
        static = all_static_vectors(self.before, self.openings.whole).float().numpy()
        features, found = features_of(self.stream, vectors, static), {}
        for field, near in (("topic", vectors), ("kind", None)):
            labels = given_labels(self.stream, field).items()
            found[field] = spread_labels(features, {row: own for row, own in labels if seen[row]}, near)
        return found

    @cached_property
    def _foreign(self) -> list[tuple[languages.Sentence, np.ndarray]]:
        given = languages.read_sentences(self._data.languages)
        return [
            (one, split_pieces(one.text)[:MAX_PIECES])
            for one in [*given, *(languages.phrases() if given else ())]
        ]

    @cached_property
    def rows_to_tune(self) -> np.ndarray:
        known = list(zip(self.openings.langs, self.openings.whole, strict=True))
        known += [(one.lang, one.pieces) for one in self.sentences.tagged] if self.sentences else []
        return languages.rows_to_tune(((one.lang, pieces) for one, pieces in self._foreign), known)

    @cached_property
    def translations(self) -> languages.Translations | None:
        if not self._foreign:
            return None
        sentences, pieces = map(list, zip(*self._foreign, strict=True))
        english = {
            text: split_pieces(text)[:MAX_PIECES]
            for text in sorted({one.english for one in sentences} - {None})
        }
        untranslated, anchors = languages.for_labse(languages.read_sentences(self._data.languages))
        labse = self._kept("labse", lambda: labse_vectors(untranslated + anchors)) if untranslated else None
        places, wanted = {text: row for row, text in enumerate(english)}, []
        stand_ins = iter(range(len(english), len(english) + len(untranslated)))
        rows = [places[one.english] if one.english else next(stand_ins) for one in sentences]
        texts = list(english.values())
        for vectors in (self._vectors("vectors of English", texts), all_static_vectors(self.before, texts)):
            guessed = (
                [languages.mapped(labse, vectors[[places[text] for text in anchors]])]
                if labse is not None
                else []
            )
            wanted.append(torch.cat([vectors, *guessed])[rows])
        originals = [english.get(one.english) for one in sentences]
        return languages.Translations(
            [one.lang for one in sentences], pieces, originals, (wanted[0], wanted[1])
        )

    @cached_property
    def _teacher(self) -> Network:
        if not self.sentences:
            return self.before
        return names.train_teacher(self.sentences, STEPS["teacher"], self._path("teacher"))

    def _taught(self, name: str, texts: list[np.ndarray]) -> list[np.ndarray]:
        tags = self._kept(name, lambda: names.taught_tags(self._teacher, texts)).numpy()
        return np.split(tags, np.cumsum(list(map(len, texts)), dtype=int))[:-1]

    def _vectors(self, name: str, texts: list[np.ndarray]) -> torch.Tensor:
        return self._kept(name, lambda: read_vectors(self.before, texts))

    def _kept(self, name: str, make: Callable[[], torch.Tensor]) -> torch.Tensor:
        if not self._path(name).exists():
            keep(make(), self._path(name))
        return torch.load(self._path(name), weights_only=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.checkpoint"
