"""The phrases that pages and the terminal share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from newsprism.credibility.verdict import TRUSTED, UNSURE, Verdict
from newsprism.text.language import language_name
from newsprism.text.places import country_name

if TYPE_CHECKING:
    from newsprism.clustering.story import Member, Story
    from newsprism.collection.storage.views import Entry

CAVEAT = "This judges how a text is written, not whether it is true."
NO_SCORE = "nothing to go by"
DIMENSION_QUESTIONS = {
    "Overall": "The same story?",
    "Geography": "The same places?",
    "Entities": "The same people and bodies?",
    "Time": "The same period?",
    "Narrative": "The same course of events?",
    "Style": "Written alike?",
    "Tone": "The same mood?",
}


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def likeness(rating: float) -> str:
    """SemEval's name for the nearest point of its scale."""
    return ("very similar", "somewhat similar", "somewhat dissimilar", "very dissimilar")[round(rating) - 1]


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def day_and_time(moment: datetime) -> str:
    """Midnight stands for a date that came without a time."""
    return day(moment) + (f", {moment:%H:%M}" if moment.hour or moment.minute else "")


def time_span(start: date | None, end: date | None) -> str:
    if start is None or end is None:
        return ""
    return day(start) if day(start) == day(end) else f"{day(start)} to {day(end)}"


def coverage(story: Story) -> list[str]:
    parts = [counted(len(story.members), "article")]
    if story.independent_texts < len(story.members):
        parts.append(counted(story.independent_texts, "independent text"))
    if story.outlets:
        parts.append(counted(len(story.outlets), "outlet"))
    return [part for part in (*parts, time_span(story.start, story.end)) if part]


def copies(of_one_text: Sequence[Member | Entry]) -> str:
    if all(copy.copy_is_later for copy in of_one_text):
        return f"{counted(len(of_one_text), 'copy', 'copies')} of this text"
    return f"{len(of_one_text):,} more with this text; the dates do not show which came first"


def summary(stories: Sequence[Story]) -> str:
    articles = counted(sum(len(story.members) for story in stories), "article")
    return f"{articles} in {counted(len(stories), 'story', 'stories')}"


def finding(verdict: str) -> str:
    known = {TRUSTED: "no warning signs", UNSURE: "unsure", "hoax": "reads like a hoax"}
    return known.get(verdict, f"reads like {verdict}")


def verdict(result: Verdict) -> str:
    return f"unsure: {result.reason}" if result.reason else finding(result.verdict)


def tally(verdicts: Iterable[str] | Counter[str]) -> str:
    return " · ".join(
        f"{finding(name).capitalize()}: {count:,}" for name, count in Counter(verdicts).most_common()
    )


def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def facet_name(facet: str, key: str) -> str:
    return language_name(key) if facet == "language" else country_name(key) if facet == "country" else key


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{share:.1%}" if share >= 0.001 else "<0.1%"
