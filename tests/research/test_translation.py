import pytest
import torch

from newsprism import Article
from newsprism.research import translation
from newsprism.research.translation import Translator, is_degenerate

GERMAN = Article(
    title="Der Hund ist groß.", text="Das Haus ist alt. Die Stadt hat eine neue Schule.", lang="de"
)


@pytest.fixture
def translator(empty_cache, monkeypatch):
    return Translator("google/flan-t5-small", "", torch.device("cpu"))


def test_a_real_model_translates_and_is_then_cached(translator, monkeypatch):
    english = Article(text="Left alone.\nAs it is.", lang="en")
    first = translator.articles([GERMAN, english])
    assert "house" in first[0].text.lower()
    assert "school" in first[0].text.lower()
    assert (first[0].id, first[0].lang, first[1]) == (GERMAN.id, "en", english)

    monkeypatch.setattr(translation, "pretrained", None)
    assert translator.articles([GERMAN, english]) == first


def test_a_sentence_that_loops_stays_as_it_was(translator, monkeypatch, caplog):
    def looping(model, tokenizer, prompts):
        return ["the the the the the" if "Haus" in prompt else "Fine." for prompt in prompts]

    monkeypatch.setattr(translation, "_generate", looping)
    assert translator.articles([GERMAN])[0].text == "Das Haus ist alt. Fine."
    assert "left untranslated" in caplog.text


@pytest.mark.parametrize(
    ("english", "source", "degenerate"),
    [
        ("a new law, a new law, a new law, a new law, a", "Ein Gesetz", True),
        ("", "Ein Gesetz", True),
        ("No, no, no, no, no, no!", "Nein, nein, nein, nein, nein, nein!", False),
        ("It cost 1000000000 euros.", "Es kostete eine Milliarde.", False),
    ],
)
def test_what_counts_as_a_loop(english, source, degenerate):
    assert is_degenerate(english, source) == degenerate
