"""The text of a PDF file, in paragraphs."""

import re
from collections import Counter

from newsprism.errors import InputError
from newsprism.formats.isolation import isolated
from newsprism.formats.sources import Source

# What is in larger type at the top is set apart, as the title.
_PAGES = """
import statistics, pypdfium2
result = []
for page in pypdfium2.PdfDocument(content):
    text = page.get_textpage()
    result.append(text.get_text_range())
    if len(result) == 1 and (count := min(text.count_chars(), 2000)):
        letters = (at for at, letter in enumerate(result[0][:count]) if letter.strip())
        sizes = {at: pypdfium2.raw.FPDFText_GetFontSize(text, at) for at in letters}
        usual = statistics.median(sizes.values() or [0])
        end = next((at for at, size in sizes.items() if size <= 1.1 * usual), 0)
        result[0] = " ".join(result[0][:end].split()) + "\\n\\n" * bool(end) + result[0][end:]
"""


def pdf_lines(source: Source) -> list[str]:
    """Without running heads and page numbers."""
    given = isolated(_PAGES, source.whole("document"), "PDF file")
    pages = [re.sub("[\x02\ufffe](\r\n)?", "", page).strip().splitlines() for page in given]
    if not any(pages):
        raise InputError("this PDF file has no text. If it is a scan, run it through OCR first")
    edges = Counter(
        edge for lines in pages for edge in {re.sub(r"\d+", "0", line) for line in lines[:1] + lines[-1:]}
    )
    return [
        line
        for number, lines in enumerate(pages)
        for at, line in enumerate(lines)
        if at not in (0 if number else None, len(lines) - 1)
        or edges[re.sub(r"\d+", "0", line)] < max(2, len(pages) / 2)
    ]


def reflowed(lines: list[str]) -> str:
    """A paragraph ends with a line that is short. The first stands alone unless the next goes on from it."""
    full = 0.8 * sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = (
        " " if after and (after[0].islower() or (at and len(line) >= full)) else "\n"
        for at, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=True))
    )
    return "".join(line.strip() + end for line, end in zip(lines, ends, strict=True))
