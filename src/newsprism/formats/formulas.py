"""Keep a spreadsheet from running the text of a CSV file, in a way that can be read back."""

import re

# An id such as -4 or @desk cannot call anything, and stays as it is.
_FORMULA = re.compile(r"'*\s*(=|[+@-](?![\w.+-]*$))")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text
