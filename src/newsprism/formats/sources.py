"""Turn the paths that a user names into files' contents, decompressed."""

import gzip
import io
import lzma
import os
import shutil
import sys
import weakref
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from newsprism.errors import InputError
from newsprism.formats.encodings import encoding_of
from newsprism.formats.limits import MAX_BYTES, MAX_ROW_CHARACTERS, check_expansion, check_size
from newsprism.runtime.records import scratch_file

STANDARD_INPUT = Path("-")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
FORMATS = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    ".json": "json",
    **dict.fromkeys([".csv", ".tsv"], "table"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    ".docx": "word",
    ".pdf": "pdf",
    ".rtf": "rtf",
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".eml", ".mbox", ".mht", ".mhtml"], "mail"),
    ".zip": "zip",
    ".parquet": "parquet",
    ".txt": "text",
    **dict.fromkeys([".html", ".htm", ".xhtml"], "page"),
    **dict.fromkeys([".rss", ".atom", ".rdf", ".xml"], "feed"),
    ".warc": "archive",
}
_NOTES = ("readme.md", "sources.md", "license.md", "changelog.md")
_COMPRESSED_OPENINGS = (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_BYTES_THAT_SHOW_THE_ENCODING = 32 * 2**20


class Served(NamedTuple):
    """What a server said of a download."""

    url: str
    """Where the redirects ended."""
    media_type: str
    charset: str | None


class Source:
    """A file's or a download's contents, which can be read more than once."""

    def __init__(
        self, raw: IO[bytes], name: str, path: Path | None = None, served: Served | None = None
    ) -> None:
        self.name, self.path, self.served = name, path, served
        self.damage: str | None = None
        """Why the contents are only the start of the file."""
        self._stream = raw
        weakref.finalize(self, raw.close)
        start = self.opening(8)
        if start.startswith(_COMPRESSED_OPENINGS) or (start[:3], start[4:7]) == (b"BZh", b"1AY"):
            self._stream = scratch_file()
            weakref.finalize(self, self._stream.close)
            self._decompress(raw, start.startswith(_COMPRESSED_OPENINGS[0]))
        self.size = self._stream.seek(0, os.SEEK_END)

    def _decompress(self, raw: IO[bytes], is_gzip: bool) -> None:
        from xopen import xopen

        raw.seek(0)
        try:
            # xopen's faster gzip would drop the block before a break.
            with gzip.open(raw) if is_gzip else xopen(raw, "rb", threads=0) as stream:
                while chunk := stream.read1(2**16):  # type: ignore[union-attr]
                    self._stream.write(chunk)
                    check_expansion(raw.tell(), self._stream.tell())
        except (EOFError, OSError, zlib.error, lzma.LZMAError, ImportError) as error:
            self.damage = f"decompression stopped after {self._stream.tell():,} bytes ({error})"

    def rewound(self) -> IO[bytes]:
        self._stream.seek(0)
        return self._stream

    def opening(self, count: int) -> bytes:
        return self.rewound().read(count)

    def whole(self, kind: str) -> bytes:
        """All the bytes, within the limit for that kind of file."""
        check_size(self.size, MAX_BYTES[kind], kind)
        return self.rewound().read()

    def encoding(self) -> str:
        sample = self.opening(_BYTES_THAT_SHOW_THE_ENCODING)
        if not (whole := len(sample) == self.size and not self.damage):
            sample = sample[: sample.rfind(b"\n") + 1].removesuffix(b"\0") or sample
        return encoding_of(sample, self.served and self.served.charset, whole)

    def text(self, kind: str, encoding: str | None = None) -> str:
        """All of a page or a feed."""
        return self.whole(kind).decode(encoding or self.encoding(), "replace").lstrip("\ufeff")

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        """Each line with its end. Undecodable bytes become lone surrogates, and an overlong line is cut."""
        if not self.size:
            return
        encoding = encoding or self.encoding()
        text = io.TextIOWrapper(self.rewound(), encoding, "surrogateescape", newline="")
        try:
            line = text.readline(MAX_ROW_CHARACTERS + 1).removeprefix("\ufeff")
            while line:
                yield line.replace("\0", "")
                while line and line[-1] not in "\r\n":
                    line = text.readline(2**20)
                line = text.readline(MAX_ROW_CHARACTERS + 1)
        finally:
            if not text.closed:
                text.detach()


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_of(path: Path | None) -> str | None:
    return FORMATS.get(uncompressed_name(path).suffix.lower()) if path else None


def files_in(path: Path, on_other: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """The path itself or, for a folder, the files of known formats at any depth."""
    if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110  Path.exists raises on long text.
        raise InputError(f"{str(path)[:200]}: no such file or folder")
    if path == STANDARD_INPUT or not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        if not is_clutter(file.relative_to(path)) and file.is_file() and not _is_leftover(file):
            if format_of(file):
                yield file
            else:
                on_other(file)


def is_clutter(relative: Path) -> bool:
    """Hidden files, a folder's own notes, and the list that Nexis Uni puts beside its articles."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    return hidden or relative.name.lower() in _NOTES or relative.stem.endswith("_doclist")


def _is_leftover(file: Path) -> bool:
    """What lies beside the articles: a saved page's frames, or the pages and log of SemEval's downloader."""
    page_with_json = file.suffix == ".html" and file.stem.isdigit() and file.with_suffix(".json").exists()
    saved_page = file.parent.name.removesuffix("_files")
    in_a_page = saved_page != file.parent.name and any(
        (file.parent.parent / f"{saved_page}{suffix}").exists() for suffix in (".html", ".htm")
    )
    return page_with_json or in_a_page or file.name.startswith("inaccessible_urls_")


def load(path: Path) -> Source:
    try:
        if path == STANDARD_INPUT:
            return Source(_copied(sys.stdin.buffer), "standard input")
        if path.is_file():
            return Source(path.open("rb"), str(path), path)
        with path.open("rb") as pipe:
            return Source(_copied(pipe), str(path), path)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error


def _copied(pipe: IO[bytes]) -> IO[bytes]:
    shutil.copyfileobj(pipe, copy := scratch_file())
    return copy
