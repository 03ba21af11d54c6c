"""Find wire copies, and the original of each."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from newsprism.article import Article
from newsprism.clustering.reprints import Wording, is_reprint
from newsprism.model import Model
from newsprism.text.profile import Profile
from newsprism.text.sparse import cosine

_MIN_COSINE = 0.6
_MAX_DAYS = 30
_ORIGINALS_PER_HASH = 8
_ORIGINALS_COMPARED = 4


def find_originals(
    articles: Sequence[Article], profiles: Sequence[Profile], model: Model, settled: np.ndarray
) -> np.ndarray:
    """Each article's original, which may be itself: the earliest, then longest, text that it reprints.

    Of two `settled` articles, neither is a copy of the other.
    """

    @lru_cache(maxsize=1024)
    def worded(row: int) -> Wording:
        return Wording(articles[row], profiles[row].lang, model)

    def reprints(row: int, other: int) -> bool:
        ours, theirs = profiles[row], profiles[other]
        return ours.fingerprint == theirs.fingerprint or (
            cosine(ours.words, theirs.words) >= _MIN_COSINE
            and not _MAX_DAYS < abs(days[row] - days[other]) < np.inf
            and is_reprint(worded(row), worded(other))
        )

    days, lengths, sketches = [], [], []
    for profile in profiles:
        days.append(np.inf if profile.day is None else profile.day)
        lengths.append(float(profile.form[0]))
        sketches.append(profile.sketch.tobytes())
    hashes, counts = np.unique(np.frombuffer(b"".join(sketches), np.uint32), return_counts=True)
    holders: dict[int, list[int]] = {key: [] for key in hashes[counts > 1].tolist()}

    originals = np.arange(len(articles))
    for row in sorted(
        range(len(articles)), key=lambda row: (days[row], not settled[row], -lengths[row], row)
    ):
        sketch = memoryview(sketches[row]).cast("I")
        shared = [holders[key] for key in sketch if key in holders]
        earlier = Counter(
            other
            for rows in shared
            for other in rows[-_ORIGINALS_PER_HASH:]
            if not (settled[row] and settled[other])
        )
        # One hash in common is a stock phrase, unless the text has few more.
        likely = (
            other for other, count in earlier.most_common(_ORIGINALS_COMPARED) if count > len(sketch) // 8
        )
        if (found := next((other for other in likely if reprints(row, other)), None)) is not None:
            originals[row] = found
        else:
            for rows in shared:
                rows.append(row)
    return originals
