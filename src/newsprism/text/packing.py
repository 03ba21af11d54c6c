"""Pack a record of arrays and sparse vectors into bytes, by the names and types of its fields."""

import json
import struct
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate, pairwise, starmap
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from newsprism.text.sparse import SparseVector


class Packer[Record: tuple]:
    """Arrays are single-precision floats, but for those named as `half` precision or as `whole` numbers."""

    def __init__(self, kind: type[Record], half: Collection[str], whole: Collection[str]) -> None:
        fields = dict(_leaves(kind))
        arrays = [name for name, own in fields.items() if own is np.ndarray]
        self._sparse = [name for name, own in fields.items() if own is SparseVector]
        self._plain = [name for name in fields if name not in (*arrays, *self._sparse)]
        self._dense = {
            "<f4": [name for name in arrays if name not in (*half, *whole)],
            "<u4": [*whole],
            "<f2": [*half],
        }
        order = [*self._plain, *self._sparse, *(name for names in self._dense.values() for name in names)]
        self._build = _builder(kind, "", order)
        self._sizes = struct.Struct(f"<I{len(order) - len(self._plain)}H")

    def pack(self, record: Record) -> bytes:
        def get(names: list[str]) -> list:
            return [attrgetter(name)(record) for name in names]

        plain, sparse, dense = (
            json.dumps(get(self._plain)).encode(),
            get(self._sparse),
            map(get, self._dense.values()),
        )
        keys, weights = zip(*sparse, strict=True)
        groups = [(keys, "<u4"), (weights, "<f2"), *zip(dense, self._dense, strict=True)]
        sizes = [len(array) for arrays, _ in groups[1:] for array in arrays]
        packed = (np.concatenate(arrays, dtype=dtype).tobytes() for arrays, dtype in groups)
        return b"".join([self._sizes.pack(len(plain), *sizes), plain, *packed])

    def unpack(self, packed: bytes) -> Record:
        length, *sizes = self._sizes.unpack_from(packed)
        values, at = (
            json.loads(packed[self._sizes.size : self._sizes.size + length]),
            self._sizes.size + length,
        )
        parts, total = _slices(sizes[: len(self._sparse)])
        keys = np.frombuffer(packed, "<u4", total, at)
        weights = np.frombuffer(packed, "<f2", total, at + 4 * total).astype(np.float32)
        # Grouping unpacks each profile several times, and a named tuple's own constructor is slow.
        values += [tuple.__new__(SparseVector, (keys[part], weights[part])) for part in parts]
        at, first = at + 6 * total, len(self._sparse)
        for dtype, names in self._dense.items():
            parts, total = _slices(sizes[first : (first := first + len(names))])
            values += map((array := np.frombuffer(packed, dtype, total, at)).__getitem__, parts)
            at += array.nbytes
        return self._build(values)


def _slices(sizes: list[int]) -> tuple[Iterator[slice], int]:
    return starmap(slice, pairwise(accumulate(sizes, initial=0))), sum(sizes)


def _is_nested(kind: Any) -> bool:
    return hasattr(kind, "_fields") and kind is not SparseVector


def _leaves(kind: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, own in kind.__annotations__.items():
        yield from _leaves(own, f"{prefix}{name}.") if _is_nested(own) else [(prefix + name, own)]


def _builder(kind: Any, prefix: str, order: list[str]) -> Callable[[list], Any]:
    """Makes a record of the values of its leaves, which come in that order."""
    parts = [
        _builder(own, f"{prefix}{name}.", order)
        if _is_nested(own)
        else itemgetter(order.index(prefix + name))
        for name, own in kind.__annotations__.items()
    ]
    return lambda values: tuple.__new__(kind, [part(values) for part in parts])
