"""Name the kinds of file that cannot be read yet, so that none is stored as if it were text."""

import re
import zipfile
from contextlib import suppress

from newsprism.formats.sources import Source

_OPENINGS = {
    rb"%PDF-": "a PDF file",
    rb"\{\\rtf": "an RTF document",
    rb"\xd0\xcf\x11\xe0": "an old Word, Excel or Outlook file (.doc, .xls or .msg)",
    rb"%!PS": "a PostScript file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*": "an image",
    rb"ID3[\2-\4]|OggS\0|RIFF.{4}(WAVE|AVI )|\0.{3}ftyp": "a sound or video file",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "a 7z, RAR or tar archive, which must be unpacked first",
    rb"SQLite format 3\0": "an SQLite database, which is opened with --db if it is a collection",
    rb"(?i)(From [^\n]+\n)?(?=[\w-]+:)(?:[^\r\n]+\r?\n){0,400}?"
    rb"(received|mime-version|message-id|return-path):": (
        "an e-mail, or a page saved as one (.eml, .mbox or .mht)"
    ),
    rb"From:[^\r\n]*@[^\r\n]*\r?\n(?:[^\r\n]+\r?\n){0,20}?Subject:": "an e-mail",
}
# What press archives export holds many articles, which must not be taken for one.
_EXPORTS = {
    rb"(?im)(^|>)\s*\d+ of \d+ DOCUMENTS?\s*($|<)": "an export from Nexis",
    rb'<title>Factiva</title>|class="article [a-z]{2}Article"': "an export from Factiva",
    rb'class="DocPublicationName"': "an export from Europresse",
    rb"(?ms)^_{40,}\s*$.{0,4000}?^Publication info:": "an export from ProQuest",
}
_XML_ROOTS = {
    **dict.fromkeys(["urlset", "sitemapindex"], "a sitemap"),
    **dict.fromkeys(["newsml", "newsitem", "newsmessage"], "a NewsML file"),
    "nitf": "a NITF file",
    "svg": "an image",
}
_ZIP_PARTS = {
    "xl/workbook.xml": None,
    "xl/workbook.bin": None,
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "META-INF/container.xml": "an EPUB book",
    "content.xml": "an OpenDocument text",
}
_BYTES_SEARCHED = 200_000


def foreign_kind(source: Source) -> str | None:
    opening = source.opening(4096).removeprefix(b"\xef\xbb\xbf")
    if opening.startswith(b"PK\3\4"):
        return _zipped_kind(source)
    return next((kind for start, kind in _OPENINGS.items() if re.match(start, opening, re.DOTALL)), None)


def export_kind(source: Source) -> str | None:
    opening = source.opening(_BYTES_SEARCHED).replace(b"\0", b"")
    return next((kind for mark, kind in _EXPORTS.items() if re.search(mark, opening)), None)


def xml_kind(root: str) -> str | None:
    return _XML_ROOTS.get(root)


def _zipped_kind(source: Source) -> str | None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(source.rewound()) as archive:
        parts = set(archive.namelist())
        if b"opendocument.spreadsheet" in source.opening(100):
            return None
        kinds = (kind for part, kind in _ZIP_PARTS.items() if part in parts)
        return next(kinds, "a zip archive, which must be unpacked first")
    return None
