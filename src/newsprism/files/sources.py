"""Turn the paths that a user names into files' contents, decompressed."""

import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from newsprism.errors import InputError

STANDARD_INPUT = Path("-")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "table",
    ".tsv": "table",
    ".xlsx": "workbook",
    ".txt": "text",
    ".html": "page",
    ".htm": "page",
}
MAX_EXPANSION = 200
_ALWAYS_ALLOWED_BYTES = 200 * 2**20


@dataclass(frozen=True)
class Source:
    path: Path
    data: bytes
    damage: str | None = None
    """Why `data` is only the start of the file."""

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else str(self.path)

    def text(self, encoding: str | None = None) -> str:
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(
            self.data, [encoding] if encoding else [], user_encodings=["utf-8"]
        ).unicode_markup
        if text is None or text.count("\0") > 1 + len(text) / 100:
            raise InputError("it is not text in any usual encoding; if it is text, name one with --encoding")
        return text.replace("\0", "")


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_of(path: Path) -> str | None:
    return FORMATS.get(uncompressed_name(path).suffix.lower())


def files_in(path: Path) -> Iterator[Path]:
    """The path itself or, for a folder, the files of known formats at any depth."""
    if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110  Path.exists raises on long text.
        raise InputError(f"{str(path)[:200]}: no such file or folder")
    if path == STANDARD_INPUT or not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        if not hidden and format_of(file) and file.is_file() and not _is_downloader_leftover(file):
            yield file


def _is_downloader_leftover(file: Path) -> bool:
    """SemEval's downloader keeps each page beside the JSON made from it, and a log of failures."""
    page_with_json = file.suffix == ".html" and file.stem.isdigit() and file.with_suffix(".json").exists()
    return page_with_json or file.name.startswith("inaccessible_urls_")


def load(path: Path) -> Source:
    from xopen import xopen

    try:
        raw = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    limit = max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * len(raw))
    data = io.BytesIO()
    try:
        with xopen(io.BufferedReader(io.BytesIO(raw)), "rb", threads=0) as stream:
            while chunk := stream.read1(2**16):  # type: ignore[attr-defined]
                data.write(chunk)
                if data.tell() > limit:
                    raise InputError(f"it expands to over {limit:,} bytes, the limit for a file of its size")
    except (EOFError, OSError, zlib.error, lzma.LZMAError, ImportError) as error:
        return Source(path, data.getvalue(), f"decompression stopped after {data.tell():,} bytes ({error})")
    return Source(path, data.getvalue())
