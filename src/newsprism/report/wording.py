"""The phrases that pages and the terminal share."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from newsprism.credibility.verdict import TRUSTED, UNSURE, Verdict

if TYPE_CHECKING:
    from newsprism.grouping.story import Story
    from newsprism.similarity.evidence import Overlap

CAVEAT = "This judges how a text is written, not whether it is true."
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


def term_heading(kind: str, overlap: "Overlap") -> str:
    """In a script without capitals, what stands for names is the rare words."""
    caseless = any(
        term.upper() == term.lower() for term in (*overlap.shared, *overlap.only_a, *overlap.only_b)
    )
    return "Names, rare words" if kind == "names" and caseless else kind.capitalize()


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


def finding(verdict: str) -> str:
    known = {TRUSTED: "no warning signs", UNSURE: "unsure", "hoax": "reads like a hoax"}
    return known.get(verdict, f"reads like {verdict}")


def verdict(result: Verdict) -> str:
    return f"unsure: {result.reason}" if result.reason else finding(result.verdict)


def tally(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(result.verdict for result in verdicts)
    return " · ".join(f"{finding(name).capitalize()}: {count:,}" for name, count in counts.most_common())
