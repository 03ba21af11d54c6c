"""Know a file by its first bytes. Kinds that cannot be read are named, so that none is stored as text."""

import re

from newsprism.errors import InputError
from newsprism.formats.limits import MAX_BYTES
from newsprism.formats.sources import Source
from newsprism.formats.zips import opened_zip

_READABLE = {
    rb"%PDF-": "pdf",
    rb"\{\\rtf": "rtf",
    rb"(?i)(From [^\n]+\n)?(?=[\w-]+:)(?:[^\r\n]+\r?\n){0,400}?"
    rb"(received|mime-version|message-id|return-path):": "mail",
    rb"(From [^\n]+\n)?From:[^\r\n]*@[^\r\n]*\r?\n(?:[^\r\n]+\r?\n){0,20}?Subject:": "mail",
}
_FOREIGN = {
    rb"%!PS": "a PostScript file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*": "an image",
    rb"ID3[\2-\4]|OggS\0|RIFF.{4}(WAVE|AVI )|\0.{3}ftyp": "a sound or video file",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "a 7z, RAR or tar archive, which must be unpacked first",
    rb"SQLite format 3\0": "an SQLite database, which is opened with --db if it is a collection",
}
_READABLE_PARTS = {"xl/workbook.xml": "workbook", "xl/workbook.bin": "workbook", "word/document.xml": "word"}
_FOREIGN_PARTS = {
    "ppt/presentation.xml": "a PowerPoint file",
    "META-INF/container.xml": "an EPUB book",
    "META-INF/manifest.xml": "an OpenDocument text, which must be saved as .docx first",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Foreign(InputError):
    def __init__(self, kind: str) -> None:
        super().__init__(f"it is {kind}" if ", which" in kind else f"it is {kind}, which cannot be read")


def signed_kind(source: Source) -> str | None:
    opening = source.opening(4096).removeprefix(b"\xef\xbb\xbf")
    if opening.startswith(b"PK\3\4"):
        return _zipped_kind(source)
    if opening.startswith(_OLD_OFFICE):
        content = source.opening(MAX_BYTES["document"])
        holds = [name.encode("utf-16-le") in content for name in ("Workbook\0", "Book\0", "WordDocument\0")]
        if any(holds[:2]) and not holds[2]:
            return "workbook"
        raise Foreign("an old Word or Outlook file, which must be saved as .docx or .eml first")
    for start, kind in _FOREIGN.items():
        if re.match(start, opening, re.DOTALL):
            raise Foreign(kind)
    return next((kind for start, kind in _READABLE.items() if re.match(start, opening, re.DOTALL)), None)


def _zipped_kind(source: Source) -> str:
    if b"opendocument.spreadsheet" in source.opening(100):
        return "workbook"
    with opened_zip(source) as archive:
        parts = set(archive.namelist())
    if readable := parts & _READABLE_PARTS.keys():
        return _READABLE_PARTS[min(readable)]
    if foreign := parts & _FOREIGN_PARTS.keys():
        raise Foreign(_FOREIGN_PARTS[min(foreign)])
    return "zip"
