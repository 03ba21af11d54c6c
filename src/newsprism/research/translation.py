"""Translate into English with a local sequence-to-sequence model, a sentence at a time."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
import transformers

from newsprism.article import Article
from newsprism.research.backbones import pretrained
from newsprism.runtime.progress import log, progress_bar
from newsprism.runtime.settings import settings
from newsprism.text.language import language_name, language_of
from newsprism.text.sentences import sentence_spans

# Apache-licensed, published as safetensors, and trained on all the languages that newsprism supports.
DEFAULT_MODEL = "google/madlad400-3b-mt"

_PROMPTS = {"madlad": "<2en> {text}", "t5": "Translate {language} to English: {text}"}
_BATCH = 16
_LOOP = re.compile(r"(\S.{1,60}?)(?:\s*\1){3,}")


def is_degenerate(translation: str, source: str) -> bool:
    """Empty, or stuck in a loop that the source does not have."""
    looped = any(not found[1].isdigit() for found in _LOOP.finditer(translation))
    return not translation.strip() or (looped and not _LOOP.search(source))


class Translator:
    def __init__(self, model: str, prompt: str = "", device: torch.device | str = "cpu") -> None:
        self.name, self.device = model, device
        known = (known for family, known in _PROMPTS.items() if family in Path(model).name.lower())
        self.prompt = prompt or next(known, "{text}")

    def articles(self, articles: Sequence[Article]) -> list[Article]:
        """The articles in English. A sentence that the model fails on stays as it was, with a notice."""
        langs = [language_of(article.full_text, article.lang) for article in articles]
        split = [
            [
                [(part[start:end], lang) for start, end in sentence_spans(part, lang)]
                for part in (article.title, article.text)
            ]
            for article, lang in zip(articles, langs, strict=True)
        ]
        foreign = [sentence for parts in split for part in parts for sentence in part if sentence[1] != "en"]
        english = self.sentences(list(dict.fromkeys(foreign)))
        if failed := sum(not translation for translation in english.values()):
            log.warning("Sentences left untranslated, since the model looped or gave nothing: %d", failed)
        translated = []
        for article, lang, parts in zip(articles, langs, split, strict=True):
            title, text = (
                " ".join(english.get(sentence) or sentence[0] for sentence in part) for part in parts
            )
            translated.append(
                article if lang == "en" else replace(article, title=title, text=text, lang="en")
            )
        return translated

    @cached_property
    def _loaded(self) -> tuple[transformers.PreTrainedModel, transformers.PreTrainedTokenizerBase]:
        model = pretrained(transformers.AutoModelForSeq2SeqLM, self.name).to(self.device)
        return model, pretrained(transformers.AutoTokenizer, self.name)

    def sentences(self, sentences: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """The English for each text and its language; empty where the model failed."""
        if not sentences:
            return {}
        prompts = {
            (text, lang): self.prompt.replace("{language}", language_name(lang)).replace("{text}", text)
            for text, lang in sentences
        }
        with closing(_opened_cache()) as cache:
            query = "SELECT english FROM translations WHERE model = ? AND prompt = ?"
            found = {
                key: row[0]
                for key, prompt in prompts.items()
                if (row := cache.execute(query, (self.name, prompt)).fetchone())
            }
            new = sorted(prompts.keys() - found.keys(), key=lambda key: (len(key[0]), key))
            with progress_bar("Translating", len(new), "sentences") as bar:
                for start in range(0, len(new), _BATCH):
                    batch = new[start : start + _BATCH]
                    for key, english in zip(
                        batch, _generate(*self._loaded, [prompts[key] for key in batch]), strict=True
                    ):
                        found[key] = "" if is_degenerate(english, key[0]) else english
                        cache.execute(
                            "INSERT OR REPLACE INTO translations VALUES (?, ?, ?)",
                            (self.name, prompts[key], found[key]),
                        )
                    cache.commit()
                    bar.update(len(batch))
        return found


def _opened_cache() -> sqlite3.Connection:
    """A damaged one is started anew."""
    settings().cache.mkdir(parents=True, exist_ok=True)
    path = settings().cache / "translations.sqlite"
    table = "CREATE TABLE IF NOT EXISTS translations (model, prompt, english, PRIMARY KEY (model, prompt))"
    try:
        (cache := sqlite3.connect(path, timeout=60)).execute(table)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        cache.close()
        path.unlink()
        (cache := sqlite3.connect(path, timeout=60)).execute(table)
    return cache


def _generate(
    model: transformers.PreTrainedModel, tokenizer: transformers.PreTrainedTokenizerBase, prompts: list[str]
) -> list[str]:
    """Greedy translations. One that has not ended at twice its source's length comes back empty."""
    inputs = tokenizer(prompts, padding=True, return_tensors="pt", return_token_type_ids=False).to(
        model.device
    )
    limits = (2 * inputs["attention_mask"].sum(dim=1) + 10).tolist()
    outputs = model.generate(**inputs, max_new_tokens=max(limits), do_sample=False, num_beams=1)
    return [
        str(tokenizer.decode(ids, skip_special_tokens=True))
        if tokenizer.eos_token_id in ids[1 : limit + 1]
        else ""
        for ids, limit in zip(outputs.tolist(), limits, strict=True)
    ]
