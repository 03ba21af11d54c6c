"""Read a plain text file as one article."""

from typing import Any

from newsprism.errors import InputError
from newsprism.formats.limits import MAX_BYTES, check_size
from newsprism.formats.record import NOT_DECODED, has_undecoded_bytes
from newsprism.formats.sources import Source

_LONGEST_TITLE = 200


def text_fields(source: Source, encoding: str | None) -> dict[str, Any]:
    check_size(source.size, MAX_BYTES["text file"], "text file")
    text = "".join(source.lines(encoding))
    if has_undecoded_bytes(text):
        raise InputError(NOT_DECODED)
    return split_title(text)


def split_title(text: str) -> dict[str, Any]:
    """A short first line that is not a sentence of running text is the title."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    first, _, rest = text.partition("\n")
    set_apart = not rest.partition("\n")[0].strip()
    runs_on = rest[:1].islower() or first.rstrip().endswith((".", ",", "。"))
    if len(first) <= _LONGEST_TITLE and (set_apart or not runs_on):
        return {"title": first.strip(), "text": rest.strip()}
    return {"text": text}
