"""Texts with their pieces tagged: by people, or by a larger teacher that learns from those."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from newsprism.encoder.pieces import piece_kinds, split_pieces, tokenizer
from newsprism.encoder.tags import OUTSIDE, TAGS, beginning
from newsprism.encoder.truncation import MAX_PIECES, telling
from newsprism.research.encoder.descent import batches, descend
from newsprism.research.encoder.network import Network, Reading
from newsprism.research.encoder.vectors import distance
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.workers import in_threads
from newsprism.training.data import json_rows

TEACHER = "FacebookAI/xlm-roberta-base"

# The top layers of a masked language model add little to tagging.
_TEACHER_LAYERS = 8
_SENTENCES_PER_STEP = 40
_TYPES = {"virus": "disease", "country": "place", "province": "place", "city": "place"}
_WITH_A_DISEASE = 0.06


class Tagged(NamedTuple):
    lang: str
    pieces: np.ndarray
    tags: np.ndarray
    """For each piece, each tag's probability. All are zero where nothing is known."""


def tagged_sentences(paths: Sequence[Path]) -> list[Tagged]:
    return [_tagged(row) for row in json_rows(paths)]


def disease_sentences(paths: Sequence[Path]) -> list[Tagged]:
    """These mark only diseases and places, and not every mention, so other capitalised words are unknown."""
    found = []
    for row in json_rows(paths):
        if any(_TYPES.get(span["type"], span["type"]) == "disease" for span in row["spans"]):
            sentence = _tagged(row)
            words = np.cumsum(piece_kinds()[0, sentence.pieces])
            capitals = [
                text.lstrip("▁")[:1].isupper() for text in tokenizer().id_to_piece(sentence.pieces.tolist())
            ]
            sentence.tags[np.isin(words, words[capitals]), OUTSIDE] = 0
            found.append(sentence)
    return found


def _tagged(row: dict) -> Tagged:
    split = tokenizer().encode_as_offset_mapping(row["text"])
    pieces = np.array(split["ids"], np.int32)[:MAX_PIECES]
    starts, ends = np.reshape(split["offsets"], (-1, 2))[:MAX_PIECES].T
    tags = np.zeros(len(pieces), int)
    for span in sorted(row["spans"], key=lambda span: span["end"] - span["start"]):
        inside = np.flatnonzero((ends > span["start"]) & (starts < span["end"]))
        tags[inside] = _name_tags(_TYPES.get(span["type"], span["type"]), len(inside))
    return Tagged(row["lang"], pieces, np.eye(TAGS, dtype=np.float16)[tags])


def _name_tags(type_: str, length: int) -> np.ndarray:
    return beginning(type_) + (np.arange(length) > 0)


class Sentences:
    """Draws each language by the square root of its size, and slips in diseases: only English has any."""

    def __init__(self, tagged: list[Tagged], disease_lists: Sequence[Path]) -> None:
        self.tagged, sizes = tagged, Counter(sentence.lang for sentence in tagged)
        shares = np.array([sizes[sentence.lang] ** -0.3 for sentence in tagged])
        self._totals, self._diseases = np.cumsum(shares / shares.sum()), defaultdict(list)
        for row in json_rows(disease_lists):
            for name in row["names"] if row["group"] == "humandisease" else ():
                name = re.sub(r"\(.*?\)|\s(?=-)|(?<=-)\s", "", name).strip()
                name = name.replace(" ", "") if row["lang"] in ("zh", "ja", "th") else name
                if 1 < len(split_pieces(name)) <= 8 and (len(name) > 5 or not name.isascii()):
                    self._diseases[row["lang"]].append(split_pieces(name))

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, list[Tagged]]:
        rows = self._totals[:-1].searchsorted(random.random(count))
        return rows, [self._with_a_disease(self.tagged[row], random) for row in rows]

    def task(self, vectors: torch.Tensor, network: Network, random: np.random.Generator) -> torch.Tensor:
        """Each sentence should keep the vector that it has in `vectors`."""
        rows, drawn = self.draw(60, random)
        # The opening of a long text is read without its little words.
        kept = [telling(one.pieces) if random.random() < 0.3 else slice(None) for one in drawn]
        reading = network([one.pieces[own] for one, own in zip(drawn, kept, strict=True)])
        tags = [one.tags[own] for one, own in zip(drawn, kept, strict=True)]
        return 3 * tag_loss(network, reading, tags) + 0.5 * distance(reading.vectors, vectors[rows].float())

    def _with_a_disease(self, sentence: Tagged, random: np.random.Generator) -> Tagged:
        lang, pieces, tags = sentence
        named = np.flatnonzero(tags[:, beginning("disease")])
        if len(named) and self._diseases and random.random() < 0.4:
            lang, start = random.choice(list(self._diseases)), named[0]
            end = start + 1 + np.pad(tags[start + 1 :, beginning("disease") + 1], (0, 1)).argmin()
        else:
            free = np.flatnonzero(piece_kinds()[0, pieces] & (tags[:, OUTSIDE] > 0))
            if not (lang in self._diseases and len(free) and random.random() < _WITH_A_DISEASE):
                return sentence
            start = end = random.choice(free)
        name = self._diseases[lang][random.integers(len(self._diseases[lang]))]
        own = np.eye(TAGS, dtype=np.float16)[_name_tags("disease", len(name))]
        spliced = (
            np.concatenate([old[:start], new, old[end:]]) for old, new in ((pieces, name), (tags, own))
        )
        return Tagged(sentence.lang, *spliced)


def tag_loss(network: Network, reading: Reading, tags: Sequence[np.ndarray]) -> torch.Tensor:
    """`tags` are those of the first texts that were read."""
    wanted = torch.from_numpy(np.concatenate(tags)).float()
    logits = network.tags(reading.states[: len(wanted)])
    return -(wanted * logits.log_softmax(dim=1)).sum() / wanted.sum().clamp(min=1000)


def train_teacher(sentences: Sentences, steps: int, kept: Path) -> Network:
    weights = load_file(hf_hub_download(TEACHER, "model.safetensors"))
    base = {name.removeprefix("roberta."): tensor for name, tensor in weights.items()}
    # RoBERTa counts positions from 2.
    base["embeddings.position_embeddings.weight"] = base["embeddings.position_embeddings.weight"][2:]

    def task(network: Network, random: np.random.Generator) -> torch.Tensor:
        _, pieces, tags = zip(*sentences.draw(_SENTENCES_PER_STEP, random)[1], strict=True)
        return tag_loss(network, network(pieces), tags)

    return descend(Network(base, _TEACHER_LAYERS).with_base_layers(), [task], steps, 1e-4, kept)


def taught_tags(teacher: Network, texts: Sequence[np.ndarray]) -> torch.Tensor:
    """The probabilities of the tags of all pieces, text after text."""
    with progress_bar("Tagging", len(texts), "texts") as bar:

        @torch.no_grad()
        def tags(batch: slice) -> torch.Tensor:
            bar.update(len(texts[batch]))
            return teacher.tags(teacher(texts[batch]).states).softmax(dim=1).half()

        return torch.cat([torch.empty(0, TAGS).half(), *in_threads(tags, batches(list(map(len, texts))))])
