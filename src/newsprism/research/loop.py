"""The one training loop: seeded, batched, validated each epoch, and able to resume where it stopped."""

import hashlib
import json
import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from newsprism.errors import InputError
from newsprism.research.system import System
from newsprism.runtime.progress import log, progress_bar

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 300

_OPTIMISERS = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}
_BATCHES_SORTED_TOGETHER = 20


@dataclass
class _Progress:
    run: str
    step: int = 0
    metrics: list[float] = field(default_factory=list)


def split_by_group(groups: Sequence[str | None], share: float, seed: int) -> tuple[list[int], list[int]]:
    """Training and validation rows, with each group wholly on one side. A row without a group is its own."""
    members: dict[object, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group or row, []).append(row)
    listed = list(members.values())
    wanted, held_out = share * len(groups), list[int]()
    for i in np.random.default_rng(seed).permutation(len(listed)):
        if len(held_out) < wanted and len(held_out) + len(listed[i]) <= 2 * wanted:
            held_out += listed[i]
    return sorted(set(range(len(groups))) - set(held_out)), sorted(held_out)


def fit(
    system: System, training: Sequence[Any], validation: Sequence[Any], folder: Path | None
) -> list[float]:
    """Train on examples, which each have an `input`, and keep the best epoch. Returns each epoch's metric."""
    settings = system.settings
    parameters = [parameter for parameter in system.parameters() if parameter.requires_grad]
    if not (parameters and settings["epochs"]):
        return []
    if settings["optimiser"] not in _OPTIMISERS:
        raise InputError(f"optimiser must be one of {', '.join(_OPTIMISERS)}")
    optimiser = _OPTIMISERS[settings["optimiser"]](
        parameters, weight_decay=settings["weight_decay"], fused=True
    )
    items = system.prepare([example.input for example in (*training, *validation)])
    items, validation_items = items[: len(training)], items[len(training) :]
    per_epoch = math.ceil(len(items) / settings["batch_size"])
    total = per_epoch * settings["epochs"]

    progress = _Progress(_identify(system, [*training, *validation]) if folder else "")
    best: dict[str, torch.Tensor] = {}
    checkpoint = folder / CHECKPOINT_FILE if folder else None
    if checkpoint and checkpoint.exists():
        progress, best = _resume(checkpoint, system, optimiser, progress.run)
    saved = time.monotonic()
    with progress_bar("Training", total, "steps") as bar:
        bar.update(progress.step)
        for epoch in range(progress.step // per_epoch, settings["epochs"]):
            system.train()
            for batch in _batches(system, items, epoch)[progress.step % per_epoch :]:
                # Seeding each step lets a resumed run draw the same dropout as an unbroken one.
                torch.manual_seed(settings["seed"] * total + progress.step)
                optimiser.param_groups[0]["lr"] = _learning_rate(settings, progress.step, total)
                system.loss(system.run([items[i] for i in batch]), [training[i] for i in batch]).backward()
                torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
                optimiser.step()
                optimiser.zero_grad()
                progress.step += 1
                bar.update()
                epoch_done = progress.step % per_epoch == 0
                if epoch_done and validation:
                    metric = system.metric(system.outputs(validation_items), validation)
                    log.info("Epoch %d: validation %s %.3f", epoch + 1, system.metric_name, metric)
                    # On few examples an early epoch can be perfect by luck, so ties go to the later.
                    if metric >= max(progress.metrics, default=-math.inf):
                        best = system.own_tensors()
                    progress.metrics.append(metric)
                if (
                    checkpoint
                    and progress.step < total
                    and (epoch_done or time.monotonic() > saved + CHECKPOINT_SECONDS)
                ):
                    _save_checkpoint(checkpoint, system, optimiser, progress, best)
                    saved = time.monotonic()
    system.restore(best)
    return progress.metrics


def _batches(system: System, items: Sequence[Any], epoch: int) -> list[list[int]]:
    random = np.random.default_rng([system.settings["seed"], epoch])
    size = system.settings["batch_size"]
    order, pool = random.permutation(len(items)).tolist(), size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(order), pool):
        order[start : start + pool] = sorted(
            order[start : start + pool], key=lambda i: system.length(items[i])
        )
    return [order[i * size : (i + 1) * size] for i in random.permutation(math.ceil(len(order) / size))]


def _learning_rate(settings: dict[str, Any], step: int, total: int) -> float:
    """Constant or, with a warm-up, rising and then falling in straight lines."""
    if not (peak := settings["warmup"] * total):
        return settings["learning_rate"]
    return settings["learning_rate"] * min((step + 1) / peak, (total - step) / max(total - peak, 1), 1)


def _identify(system: System, examples: Sequence[Any]) -> str:
    digest = hashlib.sha256(json.dumps([type(system).__name__, system.settings], sort_keys=True).encode())
    for example in examples:
        digest.update(repr(example).encode())
    return digest.hexdigest()


def _save_checkpoint(
    path: Path,
    system: System,
    optimiser: torch.optim.Optimizer,
    progress: _Progress,
    best: dict[str, torch.Tensor],
) -> None:
    tensors = {f"now/{name}": tensor for name, tensor in system.own_tensors().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor.cpu() for name, tensor in state.items()}
    draft = path.with_suffix(".partial")
    save_file(tensors, draft, {"progress": json.dumps(asdict(progress))})
    draft.replace(path)


def _resume(path: Path, system: System, optimiser: torch.optim.Optimizer, run: str) -> tuple[_Progress, dict]:
    parts: dict[str, dict[str, torch.Tensor]] = {}
    with safe_open(path, "pt") as stored:
        progress = _Progress(**json.loads(stored.metadata()["progress"]))
        if progress.run != run:
            raise InputError(
                f"{path} is from a run with other data or settings. Delete it, or use another folder."
            )
        for key in stored.keys():  # noqa: SIM118  The handle is not a mapping.
            part, name = key.split("/", 1)
            parts.setdefault(part, {})[name] = stored.get_tensor(key).clone()
    system.restore(parts.pop("now"))
    best = parts.pop("best", {})
    optimiser.load_state_dict(
        optimiser.state_dict() | {"state": {int(index): part for index, part in parts.items()}}
    )
    log.info("Resuming at step %d", progress.step)
    return progress, best
