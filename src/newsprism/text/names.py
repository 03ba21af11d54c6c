"""Names of people, bodies and things, with keys that match across scripts."""

import re
from functools import lru_cache
from itertools import groupby

import numpy as np

from newsprism.text.sparse import SparseVector, count_bag, term_key
from newsprism.text.terms import prominence
from newsprism.text.times import calendar_words
from newsprism.text.words import MAX_RARITY, Span, Words

_OPENS_SENTENCE = re.compile(r"[.!?:;\n\"“„«(|–—]")
_SOUNDS = [("ph", "f"), ("x", "ks"), ("dzh", "j"), ("tch", "ch"), ("sch", "sh"), ("ce", "se"), ("ci", "si")]
_CONSONANTS = str.maketrans("cqgpzvw", "kkjbsff", "aeiouyh")


def name_positions(text: Words) -> list[int]:
    """Which words are part of a name. Where a script has no capitals, its rarest words stand in."""
    words, gaps = text
    positions: list[int] = []
    line_start = 0
    for line_end in [*(i for i, gap in enumerate(gaps) if "\n" in gap), len(words)]:
        line = words[line_start:line_end]
        title_case = sum(word.capitalised for word in line) > 0.6 * len(line)
        for i, word in enumerate(line, line_start):
            if word.proper:
                positions.append(i)
            elif word.capitalised:
                if not title_case and i and word.rarity > 1 and not _OPENS_SENTENCE.search(gaps[i]):
                    positions.append(i)
            elif not word.cased and word.rarity >= MAX_RARITY - 1.5 and not word.text[0].isdigit():
                positions.append(i)
        line_start = line_end
    return positions


@lru_cache(maxsize=2**16)
def name_key(folded: str) -> int:
    """The name's consonants, in classes, so that Zelensky meets Selenskyj and Зеленский."""
    sounds = folded
    for spelling, sound in _SOUNDS:
        sounds = sounds.replace(spelling, sound)
    skeleton = "".join(letter for letter, _ in groupby(sounds.translate(_CONSONANTS)))
    return term_key(skeleton[:5] if len(skeleton) >= 4 else folded[:5])


def name_bag(text: Words, positions: list[int]) -> SparseVector:
    names = [text.words[i] for i in positions]
    keys = np.array([name_key(word.folded) for word in names], np.uint32)
    return count_bag(keys, prominence(len(text.words))[positions], np.array([word.rarity for word in names]))


def name_spans(text: Words, positions: list[int], lang: str) -> list[Span[str]]:
    """The names at those positions. Stricter than `name_positions`, being for display."""
    words, gaps = text
    runs: list[list[int]] = []
    for i in positions:
        if words[i].capitalised and words[i].text.lower() not in calendar_words(lang):
            if runs and runs[-1][-1] == i - 1 and gaps[i] in (" ", "-"):
                runs[-1].append(i)
            else:
                runs.append([i])
    # A capital proves nothing at the start of a sentence, nor on a German noun.
    vouched = {
        words[i].text
        for run in runs
        for i in run
        if len(run) > 1
        or words[i].text.isupper()
        or (lang != "de" and i and not _OPENS_SENTENCE.search(gaps[i]))
    }
    return [
        Span(text.phrase(run[0], run[-1] + 1), run[0], run[-1] + 1)
        for run in runs
        if words[run[0]].text in vouched and (len(run) > 1 or len(words[run[0]].text) > 2)
    ]
