"""Import GraphVite's Wikidata5m pickles without running their code or loading their matrices.

The few classes that such a file names are replaced by inert stand-ins, and any other is refused. Long runs
of bytes are stepped over, and later copied from the file.
"""

import pickle
import struct
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

import numpy as np

from newsprism.errors import InputError
from newsprism.research.knowledge.store import save_embedding


class _Run(NamedTuple):
    offset: int
    size: int


class _Mapping(dict):
    def __setstate__(self, state: object) -> None:
        """An EasyDict repeats its items as state."""


class _Call:
    """Records what a NumPy constructor would have been given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.state = arguments, ()

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Reader(pickle._Unpickler):
    dispatch: ClassVar[dict] = dict(pickle._Unpickler.dispatch)

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(stream)
        self.stream = stream

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("easydict", "EasyDict"):
            return _Mapping
        if module.partition(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
        ):
            return _Call
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which GraphVite's files never do")

    def _step_over(self, length_format: str) -> None:
        [size] = struct.unpack(length_format, self.stream.read(struct.calcsize(length_format)))
        self.append(_Run(self.stream.tell(), size))  # type: ignore[attr-defined]
        self.stream.seek(size, 1)

    # A frame is only a hint to read ahead, and may hold a whole matrix.
    dispatch[pickle.FRAME[0]] = lambda self: self.stream.read(8)
    dispatch[pickle.SHORT_BINBYTES[0]] = lambda self: self._step_over("<B")
    dispatch[pickle.BINBYTES[0]] = lambda self: self._step_over("<I")
    dispatch[pickle.BINBYTES8[0]] = lambda self: self._step_over("<Q")
    dispatch[pickle.BYTEARRAY8[0]] = lambda self: self._step_over("<Q")
    dispatch[pickle.READONLY_BUFFER[0]] = lambda self: None


def _matrix(path: Path, array: _Call) -> np.memmap:
    if array.state:
        _, shape, dtype, column_major, run = array.state
    else:
        run, dtype, shape, order = array.arguments
        column_major = order != "C"
    layout = dtype.arguments[0], dtype.state[1], column_major
    if layout != ("f4", "<", False) or run.size != 4 * shape[0] * shape[1]:
        raise ValueError("its embeddings are not row-major float32 matrices")
    return np.memmap(path, "<f4", "r", run.offset, shape)


def import_graphvite(path: Path, name: str, out: Path) -> int:
    """Save the file's embedding in `out`, and return its number of entities."""
    try:
        with path.open("rb") as stream:
            model = _Reader(stream).load()
        # Up to version 0.2.0, GraphVite kept everything on one level.
        graph, solver = model.get("graph", model), model.get("solver", model)
        ids = graph["id2entity"]
        entities, relations = (_matrix(path, solver[f"{part}_embeddings"]) for part in ("entity", "relation"))
        if len(ids) != len(entities):
            raise ValueError(f"it has {len(ids):,} entity ids for {len(entities):,} vectors")
        save_embedding(out, name, ids, entities, relations)
    except (
        pickle.UnpicklingError,
        struct.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        OSError,
    ) as error:
        raise InputError(
            f"{path} cannot be imported as a GraphVite model: {error or type(error).__name__}"
        ) from error
    return len(ids)
