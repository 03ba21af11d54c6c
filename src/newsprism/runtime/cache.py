"""Folders that are built once and then shared by every run."""

import json
import os
import tempfile
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from newsprism.errors import ModelError
from newsprism.runtime.settings import settings

_SIZES = "sizes.json"


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The cache folder `name`, which `build` fills on first use. It is built again if a file is cut."""
    folder = settings().cache / name
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not _is_whole(folder):
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    draft = Path(scratch) / name
                    draft.mkdir()
                    build(draft)
                    (draft / _SIZES).write_text(json.dumps(_sizes(draft)))
                    if os.path.lexists(folder):
                        folder.rename(Path(scratch) / "damaged")
                    draft.rename(folder)
    except OSError as error:
        raise ModelError(
            f"Cannot prepare {folder}: {error}. Set NEWSPRISM_CACHE to a writable folder with 400 MB free."
        ) from error
    return folder


def _sizes(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.iterdir() if file.name != _SIZES}


def _is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / _SIZES).read_bytes()).items() <= _sizes(folder).items()
    except OSError, ValueError:
        return False


def once[**Keys, T](load: Callable[Keys, T]) -> Callable[Keys, T]:
    """Like `functools.cache`, but threads that arrive together wait for a single load."""
    loaded: dict[tuple, T] = {}
    lock = threading.Lock()

    @wraps(load)
    def get(*keys: Keys.args, **_: Keys.kwargs) -> T:
        if keys not in loaded:
            with lock:
                if keys not in loaded:
                    loaded[keys] = load(*keys, **_)
        return loaded[keys]

    return get
