"""Layers over a batch of fully connected sentence graphs. `mask` says which nodes are real."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def neighbours(mask: Tensor) -> Tensor:
    """Who hears whom: every other real sentence. A sentence with no others, and padding, hear themselves."""
    itself = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
    others = mask[:, :, None] & mask[:, None, :] & ~itself
    return others | (itself & ~others.any(dim=2, keepdim=True))


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[..., None], -torch.inf).amax(dim=1)


class GraphConvolution(nn.Module):
    """ReLU(D^-1/2 A D^-1/2 H W), after Kipf and Welling."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)

    def forward(self, nodes: Tensor, mask: Tensor, edges: Tensor | None = None) -> Tensor:
        adjacency = neighbours(mask) * (1.0 if edges is None else edges.clamp(min=1e-3))
        scale = adjacency.sum(dim=2).rsqrt()
        return torch.relu(self.linear(scale[:, :, None] * adjacency * scale[:, None, :] @ nodes))


class GraphAttention(nn.Module):
    """Equations 1 to 3 of the paper's supplement, with the heads concatenated."""

    def __init__(self, inputs: int, outputs: int, heads: int = 1) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(inputs, heads * outputs, bias=False)
        # W' [Wh_i || Wh_j] is the sum of one term for i and one for j.
        self.attend = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, outputs, 2)))

    def forward(self, nodes: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The new nodes, and the attention (batch x heads x attending x attended)."""
        projected = self.project(nodes).unflatten(2, (self.heads, -1)).transpose(1, 2)
        as_listener, as_speaker = (projected @ self.attend).unbind(dim=3)
        scores = functional.leaky_relu(as_listener[..., :, None] + as_speaker[..., None, :], 0.2)
        attention = scores.masked_fill(~neighbours(mask)[:, None], -torch.inf).softmax(dim=3)
        return functional.elu(attention @ projected).transpose(1, 2).flatten(2), attention


class SelfAttention(nn.Module):
    """Scaled dot-product attention, added to its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, 1, batch_first=True)

    def forward(self, nodes: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        heard, attention = self.attention(
            nodes, nodes, nodes, key_padding_mask=~mask, average_attn_weights=False
        )
        return nodes + heard, attention
