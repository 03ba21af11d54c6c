"""The encoder in PyTorch, for training. Its teacher of names has the same form, and is wider."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from newsprism.encoder.pieces import SHAPES, encoder_ids, piece_shapes
from newsprism.encoder.reading import VECTOR_SCALE
from newsprism.encoder.tags import TAGS
from newsprism.encoder.transformer import END, HEADS, START

Tensors = Mapping[str, torch.Tensor]

TABLE = "embeddings.word_embeddings.weight"
BERT_NAMES = {
    "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "out_proj": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "ffn_in": ["intermediate.dense"],
    "ffn_out": ["output.dense"],
    "ffn_norm": ["output.LayerNorm"],
}


class Reading(NamedTuple):
    vectors: torch.Tensor
    starts: torch.Tensor
    """The state of each text's start mark."""
    states: torch.Tensor
    """Those of all pieces, text after text."""


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv, self.out_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.ffn_in, self.ffn_out = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.attention_norm, self.ffn_norm = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)

    def forward(self, states: torch.Tensor, masks: Sequence[torch.Tensor]) -> torch.Tensor:
        """`states` has a row for each position of each group of texts, and `masks` one for each text."""
        groups = self.qkv(states).split([mask.numel() for mask in masks])
        attended = torch.cat(list(map(_attention, groups, masks, strict=True)))
        states = self.attention_norm(states + self.out_proj(attended))
        return self.ffn_norm(states + self.ffn_out(functional.gelu(self.ffn_in(states))))


def _attention(qkv: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Written out, since PyTorch's own takes five times as long to differentiate on a processor."""
    query, key, value = qkv.view(*mask.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4).contiguous()
    scores = query * query.shape[-1] ** -0.5 @ key.mT + mask[:, None, None]
    return (scores.softmax(dim=-1) @ value).transpose(1, 2).reshape(mask.numel(), -1)


class Network(nn.Module):
    """The base model's embeddings stay frozen, and `shapes` and the `tuned` rows' `changes` are added."""

    def __init__(self, base: Tensors, layers: int, classes: int = 1, tuned: Sequence[int] = ()) -> None:
        super().__init__()
        self._base, width = base, base[TABLE].shape[1]
        self.centre, self.tuned = base[TABLE].mean(dim=0), np.array(tuned, np.int32)
        self._slots = torch.zeros(len(base[TABLE]), dtype=torch.long)
        self._slots[list(tuned)] = torch.arange(1, len(tuned) + 1)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(SHAPES, width), freeze=False)
        self.changes = nn.Embedding.from_pretrained(
            torch.zeros(len(tuned) + 1, width), freeze=False, padding_idx=0, sparse=True
        )
        self.tags, self.classes = nn.Linear(width, TAGS), nn.Linear(2 * width, classes)

    def with_base_layers(self) -> Self:
        for number, layer in enumerate(self.layers):
            name = f"encoder.layer.{number}"
            layer.load_state_dict(
                {
                    f"{ours}.{kind}": torch.cat([self._base[f"{name}.{part}.{kind}"] for part in parts])
                    for ours, parts in BERT_NAMES.items()
                    for kind in ("weight", "bias")
                }
            )
        return self

    def copy(self) -> Self:
        return deepcopy(self, {id(self._base): self._base})

    def rows(self, ids: torch.Tensor, tuning: bool) -> torch.Tensor:
        changes = self.changes(self._slots[ids])
        return self._base[TABLE][ids] + (changes if tuning else changes.detach())

    def forward(self, texts: Sequence[np.ndarray], tuning_rows: bool = False) -> Reading:
        groups = _of_like_length(texts)
        marked = [torch.tensor([START, *encoder_ids(pieces).tolist(), END]) for pieces in texts]
        padded = [nn.utils.rnn.pad_sequence([marked[row] for row in rows], True, 1) for rows in groups]
        ids = torch.cat([group.flatten() for group in padded])
        positions = torch.cat([torch.arange(group.shape[1]).repeat(len(group)) for group in padded])
        embedded = (
            self.rows(ids, tuning_rows)
            + self.shapes(torch.from_numpy(piece_shapes())[ids])
            + self._base["embeddings.position_embeddings.weight"][positions]
            + self._base["embeddings.token_type_embeddings.weight"][0]
        )
        gain, bias = (self._base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        kind = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        states = functional.layer_norm(embedded, gain.shape, gain, bias, eps=1e-12).to(kind)
        masks = [(group == 1).to(kind) * -1e4 for group in padded]
        with torch.autocast("cpu", enabled=kind == torch.bfloat16):
            for layer in self.layers:
                states = layer(states, masks)

        firsts = (positions == 0).nonzero()[np.argsort(np.concatenate(groups)), 0]
        spans = [torch.arange(len(text)) + first for text, first in zip(marked, firsts, strict=True)]
        owners = torch.arange(len(texts)).repeat_interleave(torch.tensor(list(map(len, spans))))
        states = states.float()
        sums = torch.zeros(len(texts), len(gain)).index_add(
            0, owners, states.index_select(0, torch.cat(spans))
        )
        inner = states.index_select(0, torch.cat([span[1:-1] for span in spans]))
        return Reading(functional.normalize(sums, dim=1), states[firsts], inner)

    def class_logits(self, reading: Reading) -> torch.Tensor:
        return self.classes(torch.cat([reading.starts, VECTOR_SCALE * reading.vectors], dim=1))


def _of_like_length(texts: Sequence[np.ndarray]) -> list[list[int]]:
    groups: list[list[int]] = []
    for row in sorted(range(len(texts)), key=lambda row: -len(texts[row])):
        if not groups or len(texts[row]) + 4 < 0.85 * len(texts[groups[-1][0]]):
            groups.append([])
        groups[-1].append(row)
    return groups
