"""A story as people see it: its headline, key names, languages, time span, outlets and independent texts."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from newsprism.article import Article
from newsprism.clustering.pipeline import Context, cluster
from newsprism.clustering.reprints import came_later
from newsprism.clustering.vectors import unit_rows
from newsprism.model import Model
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.records import picked
from newsprism.runtime.results import brief
from newsprism.text.language import SUPPORTED
from newsprism.text.mentions import merge_terms, unpack_key_terms
from newsprism.text.profile import Profile

ROW_COLUMNS = (
    *("id", "story", "title", "lang", "lang_supported", "published", "source", "url", "copy_of", "roundup"),
    *("story_headline", "story_names", "story_languages", "story_start", "story_end"),
    *("story_articles", "story_texts", "story_outlets", "copy_is_later"),
)
STORY_COLUMNS = (
    *("id", "headline", "headline_lang", "names", "languages", "articles", "independent_texts", "outlets"),
    *("start", "end", "created", "pinned", "dismissed", "growth"),
)
# Each step unpacks the profiles again, unless they are so few that they can be held.
_PROFILES_HELD = 5000
_ARTICLES_READ_FOR_NAMES = 12
_NEARLY_CENTRAL = 0.97
_KEY_NAMES = 3
_KEY_PLACES = 2


@dataclass(frozen=True, slots=True)
class Member:
    article: Article
    lang: str
    copy_of: str | None
    """The id of the article that stands for its text: the earliest, as far as the dates show."""
    roundup: bool
    copy_is_later: bool = False
    """The dates show that it came after that article. Otherwise either may be the reprint."""


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    headline: str
    headline_lang: str
    names: tuple[str, ...]
    languages: tuple[str, ...]
    """The commonest first."""
    outlets: Sequence[str]
    independent_texts: int
    start: datetime | None
    end: datetime | None
    members: Sequence[Member]
    """In order of publication. A collection loads them, and the outlets, when they are first asked for."""
    created: datetime | None = None
    """When a collection began it."""
    pinned: bool = False
    dismissed: bool = False
    growth: int | None = None
    """Among a collection's growing stories, the articles of its latest 24 hours."""

    def __repr__(self) -> str:
        return brief(self, "id", "headline", "independent_texts", "languages")

    def to_dict(self) -> dict[str, Any]:
        """The `STORY_COLUMNS`, in which articles and outlets are counted."""
        counts = {"articles": len(self.members), "outlets": len(self.outlets)}
        return {name: counts[name] if name in counts else getattr(self, name) for name in STORY_COLUMNS}

    @property
    def articles(self) -> list[Article]:
        return [member.article for member in self.members]

    @property
    def unsupported_languages(self) -> tuple[str, ...]:
        return tuple(lang for lang in self.languages if lang not in SUPPORTED)


def find_stories(
    articles: Sequence[Article],
    profiles: Sequence[Profile],
    breadth: float,
    model: Model,
    abridged: bool = False,
) -> list[Story]:
    """The stories, those with the most independent texts first. `abridged` ones hold only openings."""
    if not articles:
        return []
    if len(profiles) <= _PROFILES_HELD:
        profiles = profiles[:]
    keys = [(profile.fingerprint, article.id) for article, profile in zip(articles, profiles, strict=True)]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    ids = [keys[row][1] for row in order]
    del keys
    articles, profiles = picked(articles, order), picked(profiles, order)
    groups, originals, roundups, _ = cluster(articles, profiles, Context.empty(len(ids)), breadth, model)
    by_group = np.argsort(groups, kind="stable")
    stories = []
    with progress_bar("Naming", len(articles)) as bar:
        for rows in np.split(by_group, np.flatnonzero(np.diff(groups[by_group])) + 1):
            group = []
            for row in rows.tolist():
                article, profile, original = articles[row], profiles[row], originals[row]
                copy_of = None if original == row else ids[original]
                later = original != row and came_later(article.published, articles[original].published)
                group.append(
                    (Member(article, profile.lang, copy_of, bool(roundups[row]), bool(later)), profile)
                )
            story = describe(group)
            if abridged:
                members = (replace(member, article=member.article.abridged()) for member in story.members)
                story = replace(story, members=tuple(members))
            stories.append(story)
            bar.update(len(rows))
    return sorted(stories, key=lambda story: (-story.independent_texts, -len(story.members), story.id))


def describe(group: list[tuple[Member, Profile]]) -> Story:
    group.sort(key=lambda item: (item[1].day is None, item[1].day, item[0].copy_of is not None))
    members = [member for member, _ in group]
    languages = Counter(member.lang for member in members)
    independent = [(member, profile) for member, profile in group if member.copy_of is None]
    central, profiles = zip(*_most_telling(independent, languages)[:_ARTICLES_READ_FOR_NAMES], strict=True)
    dates = [member.article.published for member in members if member.article.published]
    first, first_profile = independent[0]
    return Story(
        id=story_id(first_profile.fingerprint, first.article.id),
        headline=central[0].article.title_or_opening,
        headline_lang=central[0].lang,
        names=_key_names(profiles),
        languages=tuple(lang for lang, _ in languages.most_common()),
        outlets=tuple(sorted({outlet for member in members if (outlet := member.article.source_or_host)})),
        independent_texts=len(independent),
        start=min(dates, default=None),
        end=max(dates, default=None),
        members=tuple(members),
    )


def _most_telling(
    texts: list[tuple[Member, Profile]], languages: Counter[str]
) -> list[tuple[Member, Profile]]:
    """Titled texts in the commonest language first; of those, the latest that is nearly most central.

    Early reports give a score or a toll that no longer holds.
    """
    vectors = unit_rows(
        np.array([2 * profile.headline_vector + profile.gist for _, profile in texts], np.float32)
    )
    centrality = vectors @ vectors.mean(axis=0)
    standing = [(bool(member.article.title.strip()), languages[member.lang]) for member, _ in texts]
    best = max(zip(standing, centrality, strict=True))[1]

    def rank(i: int) -> tuple:
        day, central = texts[i][1].day, centrality[i] >= _NEARLY_CENTRAL * best
        return standing[i], central, day if central and day is not None else -np.inf, centrality[i]

    return [texts[i] for i in sorted(range(len(texts)), key=rank, reverse=True)]


def story_id(*origin: str) -> str:
    return "s" + hashlib.sha256("".join(origin).encode()).hexdigest()[:12]


def _key_names(profiles: Sequence[Profile]) -> tuple[str, ...]:
    """Names are shown as the headline's language spells them, and ranked by all languages."""
    each, lang = [unpack_key_terms(profile.key_terms) for profile in profiles], profiles[0].lang
    own = [
        term for terms, profile in zip(each, profiles, strict=True) if profile.lang == lang for term in terms
    ]
    shown = {term.key: term for term in merge_terms(own)}
    # What only a few of its texts name is an aside, a cited outlet or a misreading.
    texts = Counter(term.key for term in chain.from_iterable(each))
    common = [term for term in merge_terms(chain.from_iterable(each)) if 3 * texts[term.key] > len(each)]
    ranked = [shown[term.key] for term in common if term.key in shown]
    names, places = (
        [term for term in ranked if (term.type == "place") == wanted] for wanted in (False, True)
    )
    return tuple(dict.fromkeys(term.label(lang) for term in names[:_KEY_NAMES] + places[:_KEY_PLACES]))


def story_rows(stories: Sequence[Story], articles: Iterable[Article]) -> Iterator[dict[str, Any]]:
    """A row of `ROW_COLUMNS` for each of `articles`, in their order."""

    def iso(moment: datetime | None) -> str | None:
        return moment.isoformat() if moment else None

    placed = {member.article.id: (story, member) for story in stories for member in story.members}
    for article in articles:
        story, member = placed[article.id]
        own = (
            article.id,
            story.id,
            article.title,
            member.lang,
            member.lang in SUPPORTED,
            iso(article.published),
        )
        origin = (article.source_or_host, article.url, member.copy_of, member.roundup)
        shared = (story.headline, story.names, story.languages, iso(story.start), iso(story.end))
        counts = (len(story.members), story.independent_texts, len(story.outlets), member.copy_is_later)
        yield dict(zip(ROW_COLUMNS, (*own, *origin, *shared, *counts), strict=True))
