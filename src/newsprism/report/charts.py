"""The numbers behind a chart over time. The bars are HTML, so that labels in any script are plain text."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from newsprism.collection.storage.facets import UNDATED, Tally

_MOST_BARS, _FEWEST_BARS = 60, 7


class Bar(NamedTuple):
    first: date
    last: date
    articles: int


def timeline(tallies: Sequence[Tally]) -> list[Bar]:
    """A bar for each day, empty ones too; over a long time, for each run of days."""
    days = {
        date.fromisoformat(tally.key): tally
        for tally in tallies
        if tally.by == "day" and tally.key != UNDATED
    }
    if not days:
        return []
    span = max((max(days) - min(days)).days + 1, _FEWEST_BARS)
    start, width = max(days) - timedelta(span - 1), -(-span // _MOST_BARS)
    counts = [0] * -(-span // width)
    for day, tally in days.items():
        counts[(day - start).days // width] += tally.articles
    return [
        Bar(start + timedelta(i * width), start + timedelta(min((i + 1) * width, span) - 1), count)
        for i, count in enumerate(counts)
    ]
