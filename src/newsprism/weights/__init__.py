"""Fitted parameters: for each part, tensors in a safetensors file and settings in a JSON file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from xxhash import xxh3_64

from newsprism.errors import ModelError

FORMAT = 1
# Parts whose format has changed since the first. Their readers still take the earlier ones.
_FORMATS = {"stories": 2}
_SHIPPED = Path(__file__).parent
_DERIVED: list[Any] = []

Derive = TypeVar("Derive", bound=Callable[..., Any])


def until_refitted(derive: Derive) -> Derive:
    """Cache what is derived from weights, until this process saves new ones."""
    _DERIVED.append(cached := cache(derive))
    return cast("Derive", cached)


@dataclass(frozen=True)
class Weights:
    """A folder of fitted parts. The shipped ones stand in for any that it lacks."""

    own: Path | None = None

    @property
    def folder(self) -> Path:
        return self.own or _SHIPPED

    def has(self, part: str) -> bool:
        return (self.folder / f"{part}.json").is_file()

    def _path(self, part: str) -> Path:
        return (self.folder if self.has(part) else _SHIPPED) / f"{part}.json"

    def digest(self, *parts: str) -> str:
        """Changes whenever one of the parts does."""
        digest = xxh3_64()
        for path in map(self._path, parts):
            for file in filter(Path.is_file, (path, path.with_suffix(".safetensors"))):
                digest.update(file.read_bytes())
        return digest.hexdigest()

    def load(self, part: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        path = self._path(part)
        try:
            settings = json.loads(path.read_bytes())
            tensors = load_file(path.with_suffix(".safetensors"))
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelError(f"Cannot read the weights {path.with_suffix('.*')}: {error}") from error
        latest = _FORMATS.get(part, FORMAT)
        if not isinstance(settings, dict) or settings.get("format") not in range(1, latest + 1):
            raise ModelError(f"{path} is not in weights format {latest}. Fit it again with this version.")
        if self.own and settings.get("encoder") not in (None, Weights().digest("encoder")):
            raise ModelError(f"{path} was fitted on another version's encoder. Fit it again with this one.")
        return tensors, settings

    def save(self, part: str, tensors: dict[str, np.ndarray], settings: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{part}.json"
        contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        path.with_suffix(".safetensors").write_bytes(save(contiguous))
        basis = {} if part in ("encoder", "rarity") else {"encoder": Weights().digest("encoder")}
        text = json.dumps(
            {"format": _FORMATS.get(part, FORMAT), **basis, **settings}, indent=1, ensure_ascii=False
        )
        path.write_text(text + "\n", encoding="utf-8")
        for cached in _DERIVED:
            cached.cache_clear()
