import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsprism import Article
from newsprism.model import Model
from newsprism.text.doc import Doc
from newsprism.text.language import language_of
from newsprism.text.names import word_key
from newsprism.text.numbers import find_numbers
from newsprism.text.outlets import without_attribution
from newsprism.text.reading import tag_whole
from newsprism.text.sentences import MAX_SENTENCE_CHARACTERS, sentence_spans
from newsprism.text.sparse import weighted_bag
from newsprism.text.times import find_times
from newsprism.text.words import fold


def doc(text, lang):
    return Doc(Article(text=text), Model(), lang)


def words(text, lang):
    return doc(text, lang).words


@pytest.mark.parametrize(
    ("lang", "text", "values"),
    [
        ("en", "1,500.5 tonnes, seven ships and 12, 13 or 14km", ["1500.5", "7", "12", "13", "14"]),
        ("de", "1.500,5 Tonnen und sieben Schiffe", ["1500.5", "7"]),
        ("fr", "200\u202f000 doses en 2020 350 fois", ["200000", "2020", "350"]),
        ("ar", "١٥٠٠ طن", ["1500"]),
        ("zh", "共214名乘客", ["214"]),
        ("en", "On May 3 200 people came", ["3", "200"]),
        ("en", "twenty-five boats, two hundred and five crew, one dog", ["25", "205"]),
        ("en", "5 million doses, $2.5bn and 3 m of rope", ["5000000", "2500000000", "3"]),
        ("fr", "vingt-cinq bateaux et 1,2 million de doses", ["25", "1200000"]),
        ("ru", "5 млн доз и 12 тысяч шприцев", ["5000000", "12000"]),
        ("zh", "500万剂", ["5000000"]),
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
    assert len({word_key(fold(name)) for name in ("Zelensky", "Selenskyj", "Зеленский")}) == 1
    assert word_key("merkel") != word_key("macron")


@pytest.mark.parametrize(
    "text", ["Crowds filled Times Square.", "The Post Office shut.", "Hurricane Ida – the storm came ashore."]
)
def test_a_subject_is_no_attribution(text):
    assert without_attribution(text) == text


@pytest.mark.parametrize(
    "lead_in", ["New York – ", "LAGOS (Wire) — ", "The Velmora Times - ", "Cape Town - "]
)
def test_a_dateline_is_one(lead_in):
    assert without_attribution(f"{lead_in}A storm came ashore.").strip() == "A storm came ashore."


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


def test_every_word_of_the_examples_is_where_it_is_said_to_be(examples):
    for article in examples.values():
        tag_whole([read := Doc(article, Model())], Model())
        for word, at in zip(read.words.words, read.words.ends(), strict=True):
            field, start, end = read.locate(at - len(word.text), at)
            assert fold(word.text) in fold(getattr(article, field)[start:end])
