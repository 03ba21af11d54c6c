"""The six embeddings' scores, each as a query made of head and relation, then matched with the tail.

In this form, scoring all tails is one matrix product. PyKEEN's own modules mostly broadcast
instead. Components are interleaved, as in GraphVite's files.
"""

from collections.abc import Callable

import torch
from pykeen.nn import Interaction
from torch import Tensor
from torch.nn import functional


def _complex(x: Tensor) -> Tensor:
    return torch.view_as_complex(x.unflatten(-1, (-1, 2)))


def _complex_product(h: Tensor, r: Tensor) -> Tensor:
    return torch.view_as_real(_complex(h) * _complex(r)).flatten(-2)


def _rotation(h: Tensor, r: Tensor) -> Tensor:
    return _complex_product(h, functional.normalize(r.unflatten(-1, (-1, 2)), dim=-1).flatten(-2))


def _swapped_roles(h: Tensor, r: Tensor) -> Tensor:
    return (h * r).unflatten(-1, (-1, 2)).flip(-1).flatten(-2)


def _hamilton_product(h: Tensor, r: Tensor) -> Tensor:
    a, b, c, d = h.unflatten(-1, (-1, 4)).unbind(-1)
    p, q, u, v = functional.normalize(r.unflatten(-1, (-1, 4)), dim=-1).unbind(-1)
    parts = (
        a * p - b * q - c * u - d * v,
        a * q + b * p + c * v - d * u,
        a * u - b * v + c * p + d * q,
        a * v + b * u - c * q + d * p,
    )
    return torch.stack(parts, dim=-1).flatten(-2)


QUERIES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "transe": torch.add,
    "rotate": _rotation,
    "complex": _complex_product,
    "distmult": torch.mul,
    "simple": _swapped_roles,
    "quate": _hamilton_product,
}
BY_DISTANCE = ("transe", "rotate")


class QueryInteraction(Interaction):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.query, self.by_distance = QUERIES[name], name in BY_DISTANCE

    def forward(self, h: Tensor, r: Tensor, t: Tensor) -> Tensor:
        query = self.query(h, r)
        products = torch.einsum("...d,...d->...", query, t)
        if not self.by_distance:
            return products
        return -(query.square().sum(-1) - 2 * products + t.square().sum(-1)).clamp(min=1e-6).sqrt()
