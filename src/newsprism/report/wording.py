"""The phrases that pages and the terminal share."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsprism.grouping.story import Story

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


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def time_span(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return ""
    return day(start) if day(start) == day(end) else f"{day(start)} to {day(end)}"


def coverage(story: "Story") -> list[str]:
    parts = [counted(len(story.members), "article")]
    if story.independent_texts < len(story.members):
        parts.append(counted(story.independent_texts, "independent text"))
    if story.outlets:
        parts.append(counted(len(story.outlets), "outlet"))
    return [part for part in (*parts, time_span(story.start, story.end)) if part]


def summary(stories: Sequence["Story"]) -> str:
    articles = counted(sum(len(story.members) for story in stories), "article")
    return f"{articles} in {counted(len(stories), 'story', 'stories')}"
