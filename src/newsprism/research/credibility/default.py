"""The default's sentence graph in torch, for training. `credibility/graph.py` runs it without torch."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from newsprism.credibility.graph import CONTEXT_FEATURES, MAX_SCALE, MEAN_SCALE, VECTOR_SCALE
from newsprism.credibility.verdict import LABELS
from newsprism.research.credibility.layers import GraphAttention, max_pool
from newsprism.research.loop import fit
from newsprism.research.system import Settings, System, masked_mean, padded
from newsprism.training.credibility import GraphExample

_HIDDEN, _HEAD_WIDTH, _HEADS = 96, 24, 2
_NOISE = 0.6


class DefaultGraph(System):
    """Takes, for each article, its sentence vectors and their context features."""

    defaults: ClassVar[Settings] = {
        "epochs": 4,
        "batch_size": 64,
        "optimiser": "adamw",
        "learning_rate": 3e-3,
        "weight_decay": 0.1,
        "warmup": 0.1,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.node = nn.Linear(learned["width"] + CONTEXT_FEATURES, _HIDDEN)
        self.graph = GraphAttention(_HIDDEN, _HEAD_WIDTH, _HEADS)
        self.dropout = nn.Dropout(0.3)
        self.output = nn.Linear(2 * (_HIDDEN + _HEADS * _HEAD_WIDTH), len(LABELS))

    def length(self, item: tuple[np.ndarray, np.ndarray]) -> int:
        return len(item[0])

    def forward(self, items: Sequence[tuple[np.ndarray, np.ndarray]]) -> Tensor:
        (vectors, mask), (context, _) = (
            padded([torch.from_numpy(item[i]) for item in items]) for i in (0, 1)
        )
        vectors = VECTOR_SCALE * vectors.float()
        if self.training:
            # A shift of the whole article makes its subject a less reliable clue than its manner.
            shift = torch.rand(len(items), 1, vectors.shape[2]) + torch.rand(1, *vectors.shape[1:]) - 1
            vectors = vectors + _NOISE * shift
        nodes = self.node(torch.cat([vectors, context], dim=2)).relu()
        states = torch.cat([nodes, self.graph(nodes, mask)[0]], dim=2)
        mean = masked_mean(states, mask)
        return self.output(
            self.dropout(torch.cat([MEAN_SCALE * mean, MAX_SCALE * max_pool(states, mask)], dim=1))
        )

    def loss(self, outputs: Tensor, examples: Sequence[GraphExample]) -> Tensor:
        # Only the classes that occur in an article's language compete, so its language tells nothing.
        absent = ~torch.from_numpy(np.stack([example.rivals for example in examples]))
        targets = torch.tensor([example.label for example in examples])
        losses = nn.functional.cross_entropy(outputs.masked_fill(absent, -1e4), targets, reduction="none")
        return (losses * torch.tensor([example.weight for example in examples])).mean()


def train_graph(examples: Sequence[GraphExample]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    system = DefaultGraph(DefaultGraph.configure({}), {"width": examples[0].input[0].shape[1]})
    fit(system, examples, [], None)
    return {name: tensor.numpy() for name, tensor in system.own_tensors().items()}
