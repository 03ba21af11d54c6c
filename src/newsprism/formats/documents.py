"""Read Word, RTF, PDF, Markdown and text files: as a press archive's export, or else as one article."""

import re
from collections.abc import Iterator
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.declared.declaration import complete
from newsprism.formats.declared.exports import export_of
from newsprism.formats.limits import MAX_BYTES, check_size
from newsprism.formats.markup import text_of
from newsprism.formats.pdf import pdf_lines, reflowed
from newsprism.formats.plain_text import split_title
from newsprism.formats.record import Record
from newsprism.formats.sources import Source
from newsprism.formats.zips import opened_zip

_FRONT_MATTER = re.compile(r"(?s)\s*(?:---|\+\+\+)\n(.{0,10000}?)\n(?:---|\+\+\+) *\n")
_SETTING = re.compile(r"""(?m)^(title|date|source|url|lang) *[:=] *["']?(.*?)["']?$""")


def document_records(source: Source, kind: str, own_id: str | None, encoding: str | None) -> Iterator[Record]:
    if kind == "markdown":
        yield Record(source.name, _markdown(source.text("text file", encoding)) | {"id": own_id})
        return
    if kind == "pdf":
        # A line of a page is no paragraph, and a headline of two lines would be misread.
        if export := export_of("\n".join(lines := pdf_lines(source)), "word"):
            raise InputError(f"it is an export from {export.name} as PDF. Download it as Word, RTF or HTML")
        text = reflowed(lines)
    else:
        text = (_word if kind == "word" else _rtf)(source).replace("\xa0", " ")
    if export := export_of(text, kind):
        yield from export.records(text, source.name)
    else:
        yield Record(source.name, split_title(text) | {"id": own_id})


def _word(source: Source) -> str:
    import docx
    from docx.text.paragraph import Paragraph

    with opened_zip(source) as package:
        check_size(
            sum(part.file_size for part in package.infolist()), MAX_BYTES["document"], "document, unpacked,"
        )
    try:
        document = docx.Document(source.rewound())
        # Those in tables too, but not those of text boxes, which Word stores twice.
        paragraphs = document.element.body.xpath(".//w:p[not(ancestor::w:p)]")
        return "\n".join(Paragraph(one, document).text for one in paragraphs)
    except Exception as error:  # python-docx raises whatever its parts do.
        raise InputError(f"it is not a readable Word document ({type(error).__name__})") from error


def _rtf(source: Source) -> str:
    from striprtf.striprtf import rtf_to_text

    content = source.whole("document").decode("cp1252", "replace")
    try:
        # It gives the two halves of an emoji apart.
        return (
            rtf_to_text(content, errors="replace")
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "replace")
        )
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"it is not a readable RTF document ({type(error).__name__})") from error


def _markdown(content: str) -> dict[str, Any]:
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(content := content.replace("\r\n", "\n"))
    given = dict(_SETTING.findall(front[1])) if front else {}
    text = text_of(MarkdownIt().enable("table").render(content[front.end() if front else 0 :]))
    fields = (
        {"title": given["title"], "text": text.removeprefix(f"{given['title']}\n")}
        if given.get("title")
        else split_title(text)
    )
    return complete({"published": given.pop("date", None)} | given | fields)
