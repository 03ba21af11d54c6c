"""A graph folder: a safetensors file for each embedding and one for the aliases, all memory-mapped."""

import json
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from newsprism.errors import ModelError
from newsprism.text.sparse import look_up

ALIASES = "aliases"

_TYPES: dict[str, np.dtype] = {"F32": np.dtype("<f4"), "U64": np.dtype("<u8"), "I64": np.dtype("<i8")}
_CHUNK_BYTES = 2**24


def id_keys(ids: Iterable[str]) -> np.ndarray:
    return np.fromiter((xxh3_64_intdigest(id_.encode()) for id_ in ids), np.uint64)


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write safetensors piece by piece. The library's writer would hold a 9 GB matrix in memory."""
    header, offset = {}, 0
    for name, array in arrays.items():
        kind = next(kind for kind, dtype in _TYPES.items() if dtype == array.dtype)
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": [offset, offset + array.nbytes]}
        offset += array.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".partial")
    try:
        with draft.open("wb") as stream:
            stream.write(struct.pack("<Q", len(text)) + text)
            for array in arrays.values():
                for chunk in _chunks(array):
                    stream.write(chunk)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _chunks(array: np.ndarray) -> Iterable[bytes]:
    if not isinstance(array, np.memmap):
        yield array.tobytes()
        return
    # Read through the file, since pages touched in a map count as the process's memory.
    with Path(str(array.filename)).open("rb") as source:
        source.seek(array.offset)
        for start in range(0, array.nbytes, _CHUNK_BYTES):
            yield source.read(min(_CHUNK_BYTES, array.nbytes - start))


def map_arrays(folder: Path, name: str) -> dict[str, np.ndarray]:
    path = folder / f"{name}.safetensors"
    try:
        data = np.asarray(np.memmap(path, np.uint8, "r"))
        start = 8 + int(data[:8].view("<u8")[0])
        return {
            key: data[start:][slice(*entry["data_offsets"])]
            .view(_TYPES[entry["dtype"]])
            .reshape(entry["shape"])
            for key, entry in json.loads(data[8:start].tobytes()).items()
        }
    except (OSError, ValueError, KeyError) as error:
        remedy = "graph aliases FILE" if name == ALIASES else f"graph train TRIPLES --embedding {name}"
        raise ModelError(
            f"Cannot read {path} ({error}). Make it with: newsprism {remedy} -o {folder}"
        ) from error


def save_embedding(
    folder: Path, name: str, ids: Iterable[str], entities: np.ndarray, relations: np.ndarray
) -> None:
    keys = id_keys(ids)
    rows = np.argsort(keys).astype(np.int64)
    write_arrays(
        folder / f"{name}.safetensors",
        {"keys": keys[rows], "rows": rows, "entities": entities, "relations": relations},
    )


class Embedding:
    def __init__(self, folder: Path, name: str) -> None:
        self.arrays = map_arrays(folder, name)

    def vectors(self, keys: np.ndarray) -> np.ndarray:
        """The vectors of those entities that the embedding has."""
        slots, found = look_up(self.arrays["keys"], keys)
        return self.arrays["entities"][self.arrays["rows"][slots[found]]]

    def mean_vector(self, keys: np.ndarray) -> np.ndarray:
        vectors = self.vectors(keys)
        return vectors.sum(axis=0) / max(len(vectors), 1)
