"""The files in a zip archive."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from newsprism.errors import InputError
from newsprism.formats.limits import check_expansion
from newsprism.formats.sources import Source, format_of, is_clutter
from newsprism.runtime.records import scratch_file

_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


@contextmanager
def opened_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(source.rewound())
    except _FAULTS as error:
        raise InputError(f"it is not a readable zip archive ({error})") from error
    with archive:
        check_expansion(source.size, sum(member.file_size for member in archive.infolist()))
        yield archive


def zip_members(source: Source) -> Iterator[tuple[Path, Callable[[], Source] | None]]:
    """Each file's path and, if it is of a kind that a folder's would be read for, how to open it."""
    with opened_zip(source) as archive:
        unpacked = 0

        def opened(member: zipfile.ZipInfo) -> Source:
            nonlocal unpacked
            try:
                with archive.open(member) as stream:
                    shutil.copyfileobj(stream, copy := scratch_file())
            except _FAULTS as error:
                cause = "it has a password" if member.flag_bits & 1 else f"it cannot be unpacked ({error})"
                raise InputError(cause) from error
            own = Source(copy, f"{source.name}/{member.filename}", Path(member.filename))
            check_expansion(source.size, unpacked := unpacked + own.size)
            return own

        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not (member.filename.endswith("/") or is_clutter(path := Path(member.filename))):
                yield path, partial(opened, member) if format_of(path) else None
