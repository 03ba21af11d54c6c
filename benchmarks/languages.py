"""Which languages are supported: how often a translation shares a story with its English original."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import main, read

import newsprism
from newsprism.text.language import SUPPORTED, language_code
from newsprism.training.data import content_only

TOGETHER, APART = 0.7, 0.9


def story_of(articles: list[newsprism.Article]) -> dict[str, str]:
    found = newsprism.stories(list(map(content_only, articles)))
    return {article.id: story.id for story in found for article in story.articles}


def cut(article: newsprism.Article) -> newsprism.Article:
    """As most of the translations are: at the first end of a sentence past 1,200 characters."""
    lines = article.text.split("\n")
    count = np.searchsorted(np.cumsum([len(line) + 1 for line in lines]), 1200) + 1
    return replace(article, text="\n".join(lines[:count]))


def ntrex(data: Path, folder: Path) -> None:
    by_language = defaultdict(dict)
    for path in ("stories/ntrex.jsonl.gz", "languages/test/ntrex-more.jsonl.gz"):
        for article in read(data / path):
            by_language[article.lang][article.extra["document"]] = cut(article)
    english, passed = by_language.pop("en"), []
    alone = len(set(story_of(list(english.values())).values()))
    for lang, own in sorted(by_language.items()):
        found = story_of([*english.values(), *own.values()])
        together = np.mean([found[own[key].id] == found[english[key].id] for key in own])
        apart = len({found[article.id] for article in english.values()}) / alone
        passed += [lang] * bool(together >= TOGETHER and apart >= APART)
        listed = "" if (lang in passed) == (language_code(lang) in SUPPORTED) else "  SUPPORTED disagrees"
        print(f"  {lang:7} {together:.2f} with the original; English stories {apart:.2f}{listed}", flush=True)
    print(f"{len(passed)} of {len(by_language)} pass:", *passed)


def sri_lanka(data: Path, folder: Path) -> None:
    articles = read(data / "stories/srilanka.jsonl.gz")
    found, english = story_of(articles), {a.extra["story"]: a for a in articles if a.lang == "en"}
    links = [
        (a, english[a.extra["story"]]) for a in articles if a.lang != "en" and a.extra["story"] in english
    ]
    together = np.mean([found[a.id] == found[b.id] for a, b in links])
    print(f"Of {len(links):,} links to English, in one story: {together:.3f}")


if __name__ == "__main__":
    main(__doc__, ntrex, sri_lanka)
