import math

import pytest
import torch

from newsprism.research.credibility.layers import GraphAttention, GraphConvolution

NODES = [[1.0, 0.0], [0.0, 2.0], [-1.0, -1.0]]
W = [[1.0, 2.0], [0.0, -1.0]]
W_PRIME = [0.5, -1.0, 1.0, 0.25]


def attention_layer():
    layer = GraphAttention(2, 2)
    layer.project.weight.data = torch.tensor(W)
    layer.attend.data = torch.tensor(W_PRIME).view(1, 2, 2).mT
    return layer


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def elu(x):
    return x if x > 0 else math.exp(x) - 1


def test_attention_follows_the_papers_equations():
    projected = [[dot(row, node) for row in W] for node in NODES]
    assert projected == [[1, 0], [4, -2], [-3, 1]]
    padded = torch.tensor([[*NODES, [9.0, 9.0]]])
    states, attention = attention_layer()(padded, torch.tensor([[True, True, True, False]]))
    for i in range(3):
        e = {j: dot(W_PRIME, projected[i] + projected[j]) for j in range(3) if j != i}
        odds = {j: math.exp(value if value > 0 else 0.2 * value) for j, value in e.items()}
        alpha = [odds.get(j, 0) / sum(odds.values()) for j in range(3)]
        assert attention[0, 0, i].tolist() == pytest.approx([*alpha, 0])
        assert states[0, i].tolist() == pytest.approx(
            [elu(dot(alpha, column)) for column in zip(*projected, strict=True)], abs=1e-6
        )


def test_a_lone_sentence_attends_to_itself():
    states, attention = attention_layer()(
        torch.tensor([[NODES[1], [9.0, 9.0]]]), torch.tensor([[True, False]])
    )
    assert attention[0, 0, 0].tolist() == [1, 0]
    assert states[0, 0].tolist() == pytest.approx([4, elu(-2)])


def test_convolution_weighs_its_neighbours():
    layer = GraphConvolution(1, 1)
    layer.linear.weight.data, layer.linear.bias.data = torch.ones(1, 1), torch.zeros(1)
    nodes, mask = torch.tensor([[[1.0], [2.0], [4.0]]]), torch.ones(1, 3, dtype=torch.bool)
    assert layer(nodes, mask).flatten().tolist() == pytest.approx([3, 2.5, 1.5])
    edges = torch.tensor([[[1, 1, 0.25], [1, 1, 0.25], [0.25, 0.25, 1]]])
    assert layer(nodes, mask, edges)[0, 0].item() == pytest.approx(
        2 / 1.25 + 0.25 * 4 / math.sqrt(1.25 * 0.5)
    )
