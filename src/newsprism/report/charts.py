"""The numbers behind a chart over time. The bars are HTML, so that labels in any script are plain text."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from newsprism.collection.tallies import Tally

_MOST_BARS, _FEWEST_BARS = 60, 7


class Bar(NamedTuple):
    first: date
    last: date
    articles: int
    share: float


def timeline(tallies: Sequence[Tally]) -> list[Bar]:
    """A bar for each day, empty ones too; over a long time, for each run of days."""
    days = {date.fromisoformat(tally.key): tally for tally in tallies if tally.by == "day"}
    if not days:
        return []
    span = max((max(days) - min(days)).days + 1, _FEWEST_BARS)
    start, width = max(days) - timedelta(span - 1), -(-span // _MOST_BARS)
    counts = [[0, 0.0] for _ in range(-(-span // width))]
    for day, tally in days.items():
        count = counts[(day - start).days // width]
        count[0] += tally.articles
        count[1] += tally.articles / max(tally.share, 1e-4)
    return [
        Bar(
            start + timedelta(i * width),
            start + timedelta(min((i + 1) * width, span) - 1),
            int(part),
            part / (whole or 1),
        )
        for i, (part, whole) in enumerate(counts)
    ]
