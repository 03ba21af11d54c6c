"""Files that hold one article: plain text and web pages."""

from typing import Any

from newsprism.errors import InputError
from newsprism.files.sources import Source

_LONGEST_TITLE = 200


def text_fields(source: Source, encoding: str | None) -> dict[str, Any]:
    """A short first line that is not a sentence of running text is the title."""
    text = source.text(encoding).replace("\r\n", "\n").replace("\r", "\n").strip()
    first, _, rest = text.partition("\n")
    set_apart = not rest.partition("\n")[0].strip()
    runs_on = rest[:1].islower() or first.rstrip().endswith((".", ",", "。"))
    if len(first) <= _LONGEST_TITLE and (set_apart or not runs_on):
        return {"title": first.strip(), "text": rest.strip()}
    return {"text": text}


def page_fields(source: Source, encoding: str | None) -> dict[str, Any]:
    import trafilatura

    page = trafilatura.bare_extraction(
        source.text(encoding) if encoding else source.data,
        with_metadata=True,
        include_comments=False,
        # The extensive search would make a date of a copyright year.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if page is None or isinstance(page, dict) or not page.text:
        raise InputError("the page has no article text")
    return {
        "title": page.title,
        "text": page.text,
        "published": page.date,
        "source": page.sitename,
        "url": page.url,
        "image": page.image,
    }
