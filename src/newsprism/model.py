"""A model is a folder of fitted parts: for each, a safetensors file and a JSON file of settings."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from xxhash import xxh3_64

from newsprism.encoder.protocol import Encoder
from newsprism.encoder.reading import Heads
from newsprism.errors import ModelError
from newsprism.runtime.cache import once
from newsprism.weights import PACKAGED

FORMAT = 1
# Parts whose format has changed since the first. Earlier ones were all fitted on an encoder since replaced.
_FORMATS = {"stories": 2}
_INDEPENDENT_OF_THE_ENCODER = ("encoder", "rarity", "geocoder")
_DERIVED: list[Any] = []


def until_refitted[Derive: Callable[..., Any]](derive: Derive) -> Derive:
    """Cache what is derived from weights, until this process saves new ones."""
    _DERIVED.append(cached := cache(derive))
    return cast("Derive", cached)


@dataclass(frozen=True)
class Model:
    """An encoder and the parts fitted on it. The packaged ones stand in for any that the folder lacks."""

    own: Path | None = None

    @property
    def folder(self) -> Path:
        return self.own or PACKAGED

    def has(self, part: str) -> bool:
        return (self.folder / f"{part}.json").is_file()

    @property
    def encoder(self) -> Encoder:
        return _encoder(self)

    @property
    def heads(self) -> Heads:
        return _heads(self)

    def prepare(self) -> None:
        """Download and build what first use needs."""
        self.encoder.prepare()

    def suits_encoder(self, part: str) -> bool:
        """Whether the part, its own or the packaged one, was fitted on this model's encoder."""
        return self.settings(part).get("encoder") in (None, self.digest("encoder"))

    def _path(self, part: str) -> Path:
        return (self.folder if self.has(part) else PACKAGED) / f"{part}.json"

    def digest(self, *parts: str) -> str:
        """Changes whenever one of the parts does."""
        return _digest(*map(self._path, parts))

    def settings(self, part: str) -> dict[str, Any]:
        path, latest = self._path(part), _FORMATS.get(part, FORMAT)
        try:
            settings = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot read the weights {path}: {error}") from error
        if not isinstance(settings, dict) or settings.get("format") not in range(1, latest + 1):
            raise ModelError(f"{path} is not in weights format {latest}. Fit it again with this version.")
        return settings

    def load(self, part: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        if self.own and not self.suits_encoder(part):
            raise ModelError(
                f"The part {part} of {self.own} was fitted on another encoder. "
                f"Fit it again with: newsprism refit DATA -o {self.own}"
            )
        try:
            return load_file(path := self._path(part).with_suffix(".safetensors")), self.settings(part)
        except (OSError, SafetensorError) as error:
            raise ModelError(f"Cannot read the weights {path}: {error}") from error

    def save(self, part: str, tensors: dict[str, np.ndarray], settings: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{part}.json"
        contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        path.with_suffix(".safetensors").write_bytes(save(contiguous))
        basis = {} if part in _INDEPENDENT_OF_THE_ENCODER else {"encoder": self.digest("encoder")}
        text = json.dumps(
            {"format": _FORMATS.get(part, FORMAT), **basis, **settings}, indent=1, ensure_ascii=False
        )
        path.write_text(text + "\n", encoding="utf-8")
        for cached in _DERIVED:
            cached.cache_clear()


@until_refitted
def _digest(*paths: Path) -> str:
    digest = xxh3_64()
    for path in paths:
        for file in filter(Path.is_file, (path, path.with_suffix(".safetensors"))):
            digest.update(file.read_bytes())
    return digest.hexdigest()


@until_refitted
def _encoder(model: Model) -> Encoder:
    owner = model if model.has("encoder") else Model()
    return _loaded_encoder(owner, owner.digest("encoder"))


@until_refitted
def _heads(model: Model) -> Heads:
    return Heads(*model.load("encoder"), model.encoder.width)


@once
def _loaded_encoder(model: Model, version: str) -> Encoder:
    """A folder names only a kind of encoder, and never code to run."""
    from newsprism.encoder.static import StaticEncoder
    from newsprism.encoder.transformer import Transformer

    kind = model.settings("encoder").get("kind", "transformer")
    if kind not in ("static", "transformer"):
        raise ModelError(f"{model.folder} has an encoder of the unknown kind {kind!r}.")
    if kind == "transformer" and "topics" not in model.settings("encoder"):
        raise ModelError(
            f"The encoder of {model.folder} is of the kind that has been replaced. "
            f"Train it again with: newsprism refit DATA -o {model.folder} --only encoder"
        )
    return (StaticEncoder if kind == "static" else Transformer)(version, partial(model.load, "encoder"))
