"""What makes a system read its articles in English."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from newsprism.article import Article
from newsprism.formats.articles import read_articles
from newsprism.formats.options import ReadOptions
from newsprism.research.similarity.base import PairSystem
from newsprism.research.system import Settings
from newsprism.research.translation import DEFAULT_MODEL, Translator
from newsprism.runtime.progress import log
from newsprism.text.language import language_of


class Translating(PairSystem):
    """Takes English from `translations`, a file of articles with the same ids, or else from a model."""

    defaults: ClassVar[Settings] = {"translations": "", "translator": DEFAULT_MODEL, "prompt": ""}

    def readable(self, articles: Sequence[Article]) -> Sequence[Article]:
        if not self.settings["translations"]:
            return Translator(self.settings["translator"], self.settings["prompt"], self.device).articles(
                articles
            )
        options = ReadOptions(on_skip=log.debug, dates=False)
        ready = {article.id: article for article in read_articles([self.settings["translations"]], options)}
        readable, missing = [], 0
        for article in articles:
            if language_of(article.full_text, article.lang) == "en":
                readable.append(article)
            elif (english := ready.get(article.id)) and (english.title or article.text):
                readable.append(
                    replace(article, title=english.title, text=article.text and english.text, lang="en")
                )
            else:
                readable.append(article)
                missing += 1
        if missing:
            log.warning(
                "Articles read in their own language, since the file has no translation of them: %d", missing
            )
        return readable
