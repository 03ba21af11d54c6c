"""Between the network and the encoder's file."""

import numpy as np
import torch

from newsprism.encoder.changes import packed_changes, unpacked_changes
from newsprism.research.encoder.network import Network, Tensors


def shipped_tensors(network: Network) -> dict[str, np.ndarray]:
    """Each layer's matrices in int8, with the step of each row."""
    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    for name, matrix in list(tensors.items()):
        if name.startswith("layers") and matrix.ndim == 2:
            step = tensors[name.replace("weight", "step")] = np.abs(matrix).max(axis=1, keepdims=True) / 127
            tensors[name] = np.rint(matrix / step).astype(np.int8)
    changes = tensors.pop("changes.weight")[1:]
    return tensors | packed_changes(network.tuned, changes)


def network_from(
    base: Tensors, tensors: dict[str, np.ndarray], layers: int, classes: int, more_rows: np.ndarray
) -> Network:
    """A head for another number of `classes` starts afresh."""
    rows, changes = unpacked_changes(tensors)
    network = Network(base, layers, classes, [*rows, *np.setdiff1d(more_rows, rows)])
    with torch.no_grad():
        network.changes.weight[1 : 1 + len(rows)] = torch.from_numpy(changes).view(-1, len(network.centre))
        for name, parameter in network.named_parameters():
            if name in tensors and tensors[name].shape == parameter.shape:
                step = tensors.get(name.replace("weight", "step"), 1) if parameter.ndim == 2 else 1
                parameter.copy_(torch.from_numpy(tensors[name] * step))
    return network
