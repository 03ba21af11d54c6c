"""Whether a text is about a headline, judged by their wording in any script."""

import re

# Of the real stream's headlines, 94% reach this in their own text, and 4% in another of their outlet's.
_ABOUT = 0.3
_CHARACTERS_READ = 3000
_RUN_LENGTHS = ((re.compile("[\u3040-\u9fff]"), 2), (re.compile("[\uac00-\ud7af]"), 3), (re.compile(""), 5))


def is_about(text: str, title: str, summary: str) -> bool:
    """A sign-in page may quote the headline, and that shows nothing."""
    rest = text[:_CHARACTERS_READ].replace(title, "") if len(text) < _CHARACTERS_READ / 3 else text
    return _share_found(title, rest) >= _ABOUT or _share_found(summary[:300], text) >= _ABOUT


def shares_wording(headline: str, text: str) -> bool:
    return _share_found(headline, text) > _ABOUT / 2


def _share_found(part: str, text: str) -> float:
    part, text = (re.sub(r"[\W_]+", " ", one[:_CHARACTERS_READ].casefold()).strip() for one in (part, text))
    length = next(length for script, length in _RUN_LENGTHS if script.search(part))
    runs = {part[start : start + length] for start in range(len(part) - length + 1)}
    return sum(run in text for run in runs) / max(len(runs), 1)
