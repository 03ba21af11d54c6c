import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsprism import Article
from newsprism.model import Model
from newsprism.text.doc import Doc
from newsprism.text.language import language_of
from newsprism.text.mentions import find_mentions
from newsprism.text.names import name_key
from newsprism.text.numbers import find_numbers
from newsprism.text.sentences import MAX_SENTENCE_CHARACTERS, sentence_spans
from newsprism.text.sparse import weighted_bag
from newsprism.text.times import find_times
from newsprism.text.words import Span, fold


def doc(text, lang):
    return Doc(Article(text=text), Model(), lang)


def words(text, lang):
    return doc(text, lang).words


@pytest.mark.parametrize(
    ("lang", "text", "places"),
    [
        ("en", "Police in Munich, Bavaria, said so.", {"Munich", "Bavaria"}),
        ("de", "Die Polizei in München und in Bayern sagte es.", {"Munich", "Bavaria"}),
        ("it", "La polizia di Monaco di Baviera.", {"Munich"}),
        ("zh", "德国慕尼黑警方表示", {"Germany", "Munich"}),
        ("ar", "قالت الشرطة في ميونخ بألمانيا", {"Germany", "Munich"}),
        ("ru", "Это случилось в Москве и в Германии.", {"Moscow", "Germany"}),
        ("pl", "Stało się to w Warszawie.", {"Warsaw"}),
        ("ko", "서울에서 열렸다", {"Seoul"}),
        ("en", "A fire in Ihiala, in Anambra State.", {"Ihiala", "Anambra"}),
        ("es", "Será una fiesta en Ribadesella.", {"Ribadesella"}),
        ("en", "Reading is nice, the U.S. envoy told us.", {"United States"}),
    ],
)
def test_places(lang, text, places):
    assert {term.label for term in find_mentions(doc(text, lang)).places} == places


@pytest.mark.parametrize(
    ("lang", "text", "values"),
    [
        ("en", "1,500.5 tonnes, seven ships and 12, 13 or 14km", ["1500.5", "7", "12", "13", "14"]),
        ("de", "1.500,5 Tonnen und sieben Schiffe", ["1500.5", "7"]),
        ("fr", "200\u202f000 doses en 2020 350 fois", ["200000", "2020", "350"]),
        ("ar", "١٥٠٠ طن", ["1500"]),
        ("zh", "共214名乘客", ["214"]),
    ],
)
def test_numbers(lang, text, values):
    assert [number.value for number in find_numbers(words(text, lang), lang)] == values


def test_a_day_is_the_same_in_any_language():
    spellings = {
        "en": "on March 4",
        "de": "am 4. März",
        "es": "el 4 de marzo",
        "ru": "4 марта",
        "zh": "3月4日",
    }
    texts = {lang: words(text, lang) for lang, text in spellings.items()}
    days = {tuple(find_times(text, find_numbers(text, lang), lang).days.keys) for lang, text in texts.items()}
    assert len(days) == 1
    assert days != {()}


def test_names_meet_across_spellings():
    assert len({name_key(fold(name)) for name in ("Zelensky", "Selenskyj", "Зеленский")}) == 1
    assert name_key("merkel") != name_key("macron")


def test_a_surname_is_the_same_name_as_the_full_one():
    text = doc("Yesterday the baker Isla Moncur spoke. Nobody doubts Moncur.", "en")
    assert [term.label for term in find_mentions(text).names] == ["Isla Moncur"]


@pytest.mark.parametrize(
    ("text", "declared", "lang"),
    [
        ("Police Arrest Man After Chase", None, "en"),
        ("Fähre läuft vor Naxos auf Grund", None, "de"),
        ("Fähre läuft vor Naxos auf Grund", "German", "de"),
        ("anything", "pt-BR", "pt"),
        ("சென்னையில் இன்று கனமழை பெய்தது", None, "ta"),
        ("😀 123", None, "und"),
    ],
)
def test_language(text, declared, lang):
    assert language_of(text, declared) == lang


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("zh", ["他说：“你好。”", "然后走了。"]),
        ("ar", ["وصل الوزير، ثم غادر. ", "هل سيعود؟"]),
        ("tr", ["Dr. Kaya geldi. ", "Sonra gitti."]),
        ("en", ["😀 Mr. Quill wrote a\nwrapped line.", "Next came a run-on\n", "And a line"]),
    ],
)
def test_sentences(lang, sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, lang)] == [s.strip() for s in sentences]


@given(st.text(), st.integers(1, 60), st.sampled_from(["en", "zh", "ar", "th", "und"]))
def test_sentences_cover_any_text_in_order(part, repeats, lang):
    text = part * repeats
    spans = sentence_spans(text, lang)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
    assert all(0 < end - start <= MAX_SENTENCE_CHARACTERS for start, end in spans)


@given(st.lists(st.integers(1, 4), max_size=30), st.integers(1, 20))
def test_the_heaviest_terms_stay_and_ties_go_to_the_lowest_key(weights, count):
    ranked = sorted(range(len(weights)), key=lambda key: -weights[key])
    assert weighted_bag(dict(enumerate(weights))).heaviest(count).keys.tolist() == sorted(ranked[:count])


def test_a_span_is_located_in_the_article_as_it_was_given():
    text = (
        "😀 See https://example.org/Lyon for R&amp;D.\nＦｕｌｌ ﬁgures: 1,500 LEFT M&#225;LAGA for New  York."
    )
    read = Doc(Article(title=" FERRY LEAVES ISTANBUL ", text=text), Model(), "en")
    located = map(
        read.locate,
        [*read.numbers, *read.places[:1], Span("", len(read.words.words) - 5, len(read.words.words) - 3)],
    )
    assert [(at.field, getattr(read.article, at.field)[at.start : at.end]) for at in located] == [
        ("text", "1,500"),
        ("title", "ISTANBUL"),
        ("text", "LEFT M&#225;LAGA"),
    ]


def test_every_word_of_the_examples_is_where_it_is_said_to_be(examples):
    for article in examples.values():
        read = Doc(article, Model())
        for number, word in enumerate(read.words.words):
            field, start, end = read.locate(Span(word.text, number, number + 1))
            assert fold(word.text) in fold(getattr(article, field)[start:end])
