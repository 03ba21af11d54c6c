"""The encoder in PyTorch, for training. Its embedding table is the base model's, and stays frozen."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from newsprism.encoder.pieces import encoder_ids
from newsprism.encoder.transformer import END, HEADS, START, WIDTH

BASE_NAMES = {
    "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "narrow_norm": ["output.LayerNorm"],
}


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mix_norm, self.narrow_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        query, key, value = self.attend(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        states = self.mix_norm(states + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.narrow_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Network(nn.Module):
    def __init__(self, base: Mapping[str, torch.Tensor], layers: Sequence[int]) -> None:
        """The base model with only the given layers."""
        super().__init__()
        self._base = base
        self.layers = nn.ModuleList(_Layer() for _ in layers)
        self.load_state_dict(
            {
                f"layers.{ours}.{name}.{kind}": torch.cat(
                    [base[f"encoder.layer.{theirs}.{part}.{kind}"] for part in parts]
                )
                for ours, theirs in enumerate(layers)
                for name, parts in BASE_NAMES.items()
                for kind in ("weight", "bias")
            }
        )

    def states(self, texts: Sequence[np.ndarray]) -> tuple[list[torch.Tensor], torch.Tensor]:
        """Each layer's output, and which of its positions are not padding."""
        rows = [torch.tensor([START, *encoder_ids(pieces).tolist(), END]) for pieces in texts]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=1)
        present = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        embedded = (
            self._base["embeddings.word_embeddings.weight"][ids]
            + self._base["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self._base["embeddings.token_type_embeddings.weight"][0]
        )
        gain, bias = (self._base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        states = [functional.layer_norm(embedded, [WIDTH], gain, bias, eps=1e-12)]
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            for layer in self.layers:
                states.append(layer(states[-1], present))
        return states[1:], present

    def forward(self, texts: Sequence[np.ndarray]) -> torch.Tensor:
        """A unit vector for each text. Texts of like length are padded together."""
        order = sorted(range(len(texts)), key=lambda row: -len(texts[row]))
        groups: list[list[np.ndarray]] = []
        for row in order:
            if not groups or len(texts[row]) + 6 < 0.75 * len(groups[-1][0]) or len(groups[-1]) == 64:
                groups.append([])
            groups[-1].append(texts[row])
        vectors = [pooled(states[-1], present) for states, present in map(self.states, groups)]
        return torch.cat(vectors)[np.argsort(order)]

    def quantised(self) -> dict[str, np.ndarray]:
        """The layers as they ship: each matrix in int8, with the step of each row."""
        tensors = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        for name, matrix in list(tensors.items()):
            if matrix.ndim == 2:
                step = tensors[name.replace("weight", "step")] = (
                    np.abs(matrix).max(axis=1, keepdims=True) / 127
                )
                tensors[name] = np.rint(matrix / step).astype(np.int8)
        return tensors


def pooled(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    return functional.normalize((states.float() * present[..., None]).sum(dim=1), dim=1)
