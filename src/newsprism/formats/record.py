"""A row of any file, before it is made into an article or a pair."""

import re
from typing import Any, NamedTuple

NOT_DECODED = "it is not valid in the file's encoding; name the right one with --encoding"

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Record(NamedTuple):
    where: str
    fields: dict[str, Any]
    fault: str | None = None


def has_undecoded_bytes(text: str) -> bool:
    return not text.isascii() and bool(_UNDECODED_BYTE.search(text))
