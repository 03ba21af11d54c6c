"""The settings of this process. The environment is read here, once, and nowhere else."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from newsprism.errors import InputError


@dataclass(frozen=True)
class Settings:
    cache: Path
    base_model: Path | None
    """A folder with the base model's files, in place of the download."""
    threads: int | None
    vectors: Path | None
    """Where sentence vectors are kept between runs."""


_current: Settings | None = None


def settings() -> Settings:
    return _current or use(_from_environment())


def use(given: Settings | None = None, **changes: Any) -> Settings:
    global _current
    _current = replace(given or settings(), **changes)
    return _current


def _from_environment() -> Settings:
    cache, model, vectors = (
        Path(given) if (given := os.environ.get(f"NEWSPRISM_{name}")) else None
        for name in ("CACHE", "MODEL", "VECTORS")
    )
    if (threads := os.environ.get("NEWSPRISM_THREADS")) and not (threads.isdecimal() and int(threads)):
        raise InputError(f"NEWSPRISM_THREADS must be a positive whole number, not {threads!r}")
    return Settings(cache or user_cache_path("newsprism"), model, int(threads) if threads else None, vectors)
