"""Gradient descent in which each core works on a batch of its own, and which can be resumed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from newsprism.research.encoder.network import Network
from newsprism.runtime.progress import log, progress_bar

Task = Callable[[Network, np.random.Generator], torch.Tensor]
"""Draws a batch, and gives its loss."""

TOKENS_PER_BATCH = 2048

_STEPS_PER_CHECKPOINT = 200
# New parts start from nothing, and a row of the table is seldom in a batch.
_HEAD_HASTE, _ROW_HASTE = 4, 4


def descend(
    network: Network, tasks: Sequence[Task], steps: int, rate: float, kept: Path, threads: int = 1
) -> Network:
    """Each step adds up the gradients of all `tasks`. The checkpoint `kept` also seeds the draws."""
    layers = list(network.layers.parameters())
    heads = [*network.shapes.parameters(), *network.tags.parameters(), *network.classes.parameters()]
    groups = [{"params": layers, "haste": 1}, {"params": heads, "haste": _HEAD_HASTE}]
    optimisers = [
        torch.optim.AdamW(groups, rate, (0.9, 0.98), weight_decay=0, fused=True),
        torch.optim.SparseAdam([{"params": [network.changes.weight], "haste": _ROW_HASTE}], rate),
    ]
    parameters, done, recent = [*layers, *heads, network.changes.weight], 0, []
    if kept.exists():
        done, weights, states = torch.load(kept, weights_only=True)
        network.load_state_dict(weights)
        for optimiser, state in zip(optimisers, states, strict=False):
            optimiser.load_state_dict(state)

    def gradients(step: int, number: int) -> Sequence[torch.Tensor | None]:
        loss = tasks[number](network, np.random.default_rng([step, number, *kept.name.encode()]))
        recent.append(loss.item())
        return torch.autograd.grad(loss, parameters, allow_unused=True)

    with (
        progress_bar(kept.stem.capitalize(), steps - done, "steps") as bar,
        ThreadPoolExecutor(threads) as pool,
    ):
        for step in range(done, steps):
            each = pool.map(gradients, [step] * len(tasks), range(len(tasks)))
            for parameter, parts in zip(parameters, zip(*each, strict=True), strict=True):
                given = [part for part in parts if part is not None]
                parameter.grad = sum(given[1:], given[0]) if given else None
            torch.nn.utils.clip_grad_norm_(parameters[:-1], 1.0, foreach=True)
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = rate * group["haste"] * min((step + 1) / (0.05 * steps), 1 - step / steps)
                optimiser.step()
            bar.update()
            if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == steps:
                log.info("%s, step %d: loss %.3f", kept.stem, step + 1, np.mean(recent))
                recent.clear()
                states = [optimiser.state_dict() for optimiser in optimisers if step + 1 < steps]
                keep((step + 1, network.state_dict(), states), kept)
    return network


def keep(tensors: object, path: Path) -> None:
    torch.save(tensors, unfinished := path.with_suffix(".unfinished"))
    unfinished.replace(path)


def mixed(shares: dict[Task, float]) -> Task:
    """One of the tasks, by chance."""

    def task(network: Network, random: np.random.Generator) -> torch.Tensor:
        chances = np.array(list(shares.values()))
        return list(shares)[random.choice(len(shares), p=chances / chances.sum())](network, random)

    return task


def batches(lengths: Sequence[int]) -> list[slice]:
    """Consecutive texts, about a batch's tokens at a time."""
    numbers = np.cumsum(np.array(lengths) + 2) // TOKENS_PER_BATCH
    starts = np.unique(numbers, return_index=True)[1].tolist()
    return list(map(slice, starts, [*starts[1:], len(lengths)], strict=False))
