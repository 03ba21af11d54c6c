"""What every trainable system is: settings, what it learned from its data, and layers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from newsprism.catalogue import DESCRIPTION_FILE, system_class
from newsprism.errors import InputError, ModelError
from newsprism.model import FORMAT
from newsprism.runtime.progress import progress_bar

Settings = dict[str, Any]

_WEIGHTS_FILE = "system.safetensors"
# Settings that may name a file or folder, which a saved system must find from anywhere.
_PLACES = ("backbone", "image_backbone", "translator", "translations", "graph", "spaces", "text", "edges")
_ARRAY = "arrays:"


class System(nn.Module):
    """A variant chooses `defaults`, builds its layers, and says how to `prepare` and run its input."""

    defaults: ClassVar[Settings] = {
        "epochs": 10,
        "batch_size": 32,
        "optimiser": "adam",
        "learning_rate": 1e-3,
        "weight_decay": 1e-5,
        "warmup": 0.0,
        "validation_share": 0.1,
        "bfloat16": False,
        "seed": 0,
    }
    metric_name: ClassVar[str] = "metric"

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        """`learned` is what `build_vocabulary` found, and is saved as JSON."""
        super().__init__()
        self.settings, self.learned = settings, learned
        self.arrays: dict[str, np.ndarray] = {}
        self.register_buffer("_anchor", torch.zeros(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.get_buffer("_anchor").device

    @classmethod
    def all_defaults(cls) -> Settings:
        return {
            key: value
            for ancestor in reversed(cls.__mro__)
            for key, value in vars(ancestor).get("defaults", {}).items()
        }

    @classmethod
    def configure(cls, overrides: Mapping[str, Any]) -> Settings:
        settings = with_overrides(cls.all_defaults(), overrides)
        return settings | {key: _located(settings[key]) for key in _PLACES if key in settings}

    @classmethod
    def build_vocabulary(cls, examples: Sequence[Any], settings: Settings) -> dict[str, Any]:
        """What must be known before the layers can be built, such as labels and vocabulary."""
        return {}

    def learn(self, examples: Sequence[Any]) -> None:
        """Fit what needs no gradients, into `learned` and `arrays`. This runs before the training loop."""

    def prepare(self, inputs: Sequence[Any]) -> list[Any]:
        """Do once for each input whatever training does not change. `forward` gets lists of the results."""
        return list(inputs)

    def length(self, item: Any) -> int:
        """Items of like length share a batch, to save padding."""
        return 0

    def loss(self, outputs: Tensor, examples: Sequence[Any]) -> Tensor:
        raise NotImplementedError

    def metric(self, outputs: Tensor, examples: Sequence[Any]) -> float:
        """The validation figure that picks the best epoch. Higher is better."""
        raise NotImplementedError

    def run(self, items: Sequence[Any]) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.settings["bfloat16"]):
            return self(items).float()

    @torch.no_grad()
    def outputs(self, items: Sequence[Any]) -> Tensor:
        """The outputs for prepared items, in their order."""
        self.eval()
        order = sorted(range(len(items)), key=lambda i: self.length(items[i]))
        size, parts = self.settings["batch_size"], []
        with progress_bar("Predicting", len(items), "items") as bar:
            for start in range(0, len(order), size):
                parts.append(self.run([items[i] for i in order[start : start + size]]).cpu())
                bar.update(len(parts[-1]))
        return torch.cat(parts)[torch.tensor(order).argsort()]

    def own_tensors(self) -> dict[str, Tensor]:
        """All that training can change. Frozen backbones are loaded again by name."""
        frozen = {
            name for name, tensor in self.named_parameters(remove_duplicate=False) if not tensor.requires_grad
        }
        tensors = {name: tensor for name, tensor in self.state_dict().items() if name not in frozen}
        tensors |= {_ARRAY + name: torch.from_numpy(array) for name, array in self.arrays.items()}
        return {name: tensor.cpu().clone().contiguous() for name, tensor in tensors.items()}

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        arrays = {name for name in tensors if name.startswith(_ARRAY)}
        self.arrays.update({name.removeprefix(_ARRAY): tensors[name].numpy() for name in arrays})
        self.load_state_dict(self.state_dict() | {name: tensors[name] for name in tensors.keys() - arrays})

    def save(self, folder: Path, name: str, training: Mapping[str, Any]) -> None:
        # `save_file` would make it readable by its owner alone.
        (folder / _WEIGHTS_FILE).write_bytes(save(self.own_tensors()))
        description = {"format": FORMAT, "name": name, "settings": self.settings, "training": training}
        text = json.dumps(description | {"learned": self.learned}, indent=1, ensure_ascii=False)
        (folder / DESCRIPTION_FILE).write_text(text, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, overrides: Mapping[str, Any] | None = None) -> Self:
        try:
            description = json.loads((folder / DESCRIPTION_FILE).read_bytes())
            if description["format"] != FORMAT:
                raise ValueError(f"it is not in format {FORMAT}")
            tensors = load_file(folder / _WEIGHTS_FILE)
            kind = system_class(description["name"])
            system = kind(
                kind.configure(description["settings"] | dict(overrides or {})), description["learned"]
            )
            system.restore(tensors)
        except InputError:
            raise
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"Cannot load the system in {folder}: {error}") from error
        if not isinstance(system, cls):
            raise ModelError(f"{folder} holds {description['name']}, which is a system for another task.")
        return system


def with_overrides(defaults: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    if unknown := set(overrides) - set(defaults):
        raise InputError(f"There is no setting {min(unknown)!r}, only: {', '.join(sorted(defaults))}")
    settings = {**defaults, **{key: _like(defaults[key], value, key) for key, value in overrides.items()}}
    if settings["batch_size"] < 1:
        raise InputError("batch_size must be at least 1")
    return settings


def _located(value: Any) -> Any:
    if isinstance(value, list):
        return [_located(item) if "/" in item or "\\" in item else item for item in value]
    is_path = isinstance(value, str) and value not in ("", "default", "cosine") and Path(value).exists()
    return str(Path(value).resolve()) if is_path else value


def _like(default: Any, value: Any, key: str) -> Any:
    """`value`, which may come from a command line, as the type of the setting's default."""
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[str(value).lower()]
        if isinstance(default, list):
            return list(filter(None, value.split(","))) if isinstance(value, str) else list(value)
        converted = type(default)(value)
        if isinstance(converted, int | float) and not converted >= 0:
            raise ValueError(value)
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{value!r} is no value for {key}, whose default is {default!r}") from error
    return converted


def torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0]}") from error
    return device


def padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Rows of unequal length as one tensor, and the mask of what is real."""
    batch = nn.utils.rnn.pad_sequence(list(rows), batch_first=True)
    lengths = torch.tensor([len(row) for row in rows], device=batch.device)
    return batch, torch.arange(batch.shape[1], device=batch.device) < lengths[:, None]


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
