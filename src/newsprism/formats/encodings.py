"""Which encoding some bytes are in."""

import re

from newsprism.errors import InputError

_DECLARES = re.compile(rb"(?i)<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=")


def encoding_of(content: bytes, label: str | None = None, whole: bool = True) -> str:
    """`label` is a server's, and means what it means to a browser."""
    import chardet
    import webencodings

    named = getattr(getattr(webencodings.lookup(label or ""), "codec_info", None), "name", None)
    # Servers say Latin-1 when they were told nothing. The other two are not encodings of text.
    if named in ("replacement", "x-user-defined") or (named == "cp1252" and _DECLARES.search(content[:4096])):
        named = None
    found = chardet.detect(
        content,
        max_bytes=len(content) or 1,
        prefer_superset=whole,
        compat_names=False,
        include_encodings=[named, "utf-8", "utf-8-sig", "utf-16"] if named else None,
        no_match_encoding=named or "cp1252",
    )["encoding"]
    if not found:
        raise InputError("it is not text in any usual encoding; if it is text, name one with --encoding")
    return "utf-8" if found == "ascii" else found
