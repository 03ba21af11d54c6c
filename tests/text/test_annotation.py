"""Names, places, countries, topics and kinds. The texts are invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import ANY_TEXT

import newsprism
from newsprism import Article
from newsprism.examples import EXAMPLES
from newsprism.formats.options import ReadOptions
from newsprism.text.names import name_key
from newsprism.text.plain_forms import plain_form
from newsprism.text.topics import KINDS, TOPICS
from newsprism.training.countries import micro_f1
from newsprism.training.stream import read_stream


def missed(reason):
    """A right value that the packaged model does not give yet. One that does will be noticed."""
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)


def annotated(text, **fields):
    return newsprism.annotate(Article(text=text, **fields))[0]


def spelled(article):
    [found] = newsprism.annotate(article)
    return [(one.field, getattr(article, one.field)[one.start : one.end]) for one in found.entities]


@pytest.mark.parametrize(
    ("lang", "text", "places"),
    [
        ("en", "Police in Munich, Bavaria, said so.", {"Munich", "Bavaria"}),
        ("de", "Die Polizei in München und in Bayern sagte es.", {"Munich", "Bavaria"}),
        pytest.param("it", "La polizia di Monaco di Baviera.", {"Munich"}, marks=missed("tagged as two")),
        pytest.param(
            "zh", "德国慕尼黑警方表示", {"Germany", "Munich"}, marks=missed("tagged as an organisation")
        ),
        ("ar", "قالت الشرطة في ميونخ بألمانيا", {"Germany", "Munich"}),
        ("ru", "Это случилось в Москве и в Германии.", {"Moscow", "Germany"}),
        ("ru", "В Курганской области выпал снег.", {"Kurgan region"}),
        ("pl", "Stało się to w Warszawie.", {"Warsaw"}),
        ("ko", "서울에서 열렸다", {"Seoul"}),
        ("en", "A fire in Ihiala, in Anambra State.", {"Ihiala", "Anambra"}),
        pytest.param("es", "Será una fiesta en Ribadesella.", {"Ribadesella"}, marks=missed("not resolved")),
        ("en", "Reading is nice, the U.S. envoy told us.", {"United States"}),
    ],
)
def test_places(lang, text, places):
    assert {one.name for one in annotated(text, lang=lang).entities if one.level} == places


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("ارتفع عدد المصابين بفيروس كورونا في مصر إلى مئة شخص، بحسب وزارة الصحة.", {"EG"}),
        ("Reporters waited outside the White House in Washington on Tuesday.", {"US"}),
        ("Speaker Nancy Pelosi met the farmers of Ohio on Tuesday.", {"US"}),
        ("Тренер Александр Волков приехал в Казань во вторник.", {"RU"}),
        ("Man stabbed outside a pub in Leeds", {"GB"}),
        ("Storms closed schools in Atlanta and across Georgia on Tuesday.", {"US"}),
        ("Storms closed schools in Tbilisi and across Georgia on Tuesday.", {"GE"}),
        ("A clinic reopened in Beni, in eastern Congo, on Tuesday.", {"CD"}),
        ("Two more people have caught the Marburg virus in Uganda.", {"UG"}),
    ],
)
def test_a_name_is_not_put_in_the_wrong_country(text, countries):
    found = annotated(text)
    assert {one.country for one in found.entities if one.country} == set(found.countries) == countries


def test_the_outlets_domain_settles_a_name():
    text = "A lorry blocked the main street of Perth on Tuesday."
    found = [annotated(text, url=f"https://daily.example.{ending}/1") for ending in ("au", "uk")]
    assert [[one.country for one in own.entities] for own in found] == [["AU"], ["GB"]]


def test_a_region_lies_among_its_towns():
    [place] = annotated("Heavy rain fell across Guangdong on Tuesday.").entities
    assert (place.level, place.country, round(place.lat), round(place.lon)) == ("region", "CN", 23, 113)


def test_names_are_whole_and_without_titles():
    found = annotated(
        "Police Chief Danny Orlick said that the cholera test was paid for by Unicef. Orlick left."
    )
    assert [(one.type, one.name) for one in found.entities if one.name != "Unicef"] == [
        ("person", "Danny Orlick"),
        ("disease", "cholera"),
        ("person", "Danny Orlick"),
    ]


@missed("not tagged")
def test_an_organisation_beside_a_disease():
    found = annotated(
        "Police Chief Danny Orlick said that the cholera test was paid for by Unicef. Orlick left."
    )
    assert ("organisation", "Unicef") in [(one.type, one.name) for one in found.entities]


@missed("the ship is not among the shared names")
def test_a_ship_is_a_shared_name(examples):
    assert "Thalia Star" in newsprism.compare(examples["ferry-en"], examples["ferry-es"]).names.shared


@missed("taken for a disaster")
def test_an_outbreak_with_deaths_is_about_health(examples):
    assert newsprism.annotate(examples["cholera-ru"])[0].topic == "health"


@pytest.mark.parametrize(
    "forms",
    [
        [("Mike Pompeo", "en"), ("Pompeo", "de"), ("Помпео", "ru"), ("مايك بومبيو", "ar")],
        [
            ("Putin", "en"),
            ("Poutine", "fr"),
            ("Владимиром Путиным", "ru"),
            ("Putinowi", "pl"),
            ("Putin'in", "tr"),
        ],
        [("Zelensky", "en"), ("Selenskyj", "de"), ("Зеленского", "ru"), ("Зеленський", "uk")],
        [("Angela Merkel", "en"), ("Merkels", "de"), ("Merkelová", "cs"), ("Меркель", "ru")],
        [("Xi Jinping", "en"), ("习近平", "zh")],
    ],
)
def test_a_person_has_one_key(forms):
    assert len({name_key("person", *form) for form in forms}) == 1


def test_other_people_have_other_keys():
    names = (
        "Putin",
        "Biden",
        "Patton",
        "Merkel",
        "Macron",
        "Kim Jong Un",
        "Moon Jae-in",
        "Carrie Lam",
        "Lim",
    )
    assert len({name_key("person", name, "en") for name in names}) == len(names)


@pytest.mark.parametrize(
    ("type_", "name", "lang", "plain"),
    [
        ("person", "Дмитрия Волкова", "ru", "Дмитрий Волков"),
        ("person", "Ирины Волковой", "ru", "Ирина Волкова"),
        ("person", "Ирина Волкова", "ru", "Ирина Волкова"),
        ("person", "Андрієм Коваленком", "uk", "Андрій Коваленко"),
        ("organisation", "Верховного суда", "ru", "Верховный суд"),
        ("person", "Kaya'nın", "tr", "Kaya"),
    ],
)
def test_plain_forms(type_, name, lang, plain):
    assert plain_form(type_, name, lang) == plain


def test_positions_are_in_the_article_as_it_was_given():
    text = "😀 See https://example.org/Lyon for tea &amp; cake.\n"
    text += "Ｆｕｌｌ ﬁgures: 1,500 people flew from M&#225;laga to New  York."
    assert spelled(Article(title=" SNOW IN ISTANBUL ", text=text)) == [
        ("title", "ISTANBUL"),
        ("text", "M&#225;laga"),
        ("text", "New  York"),
    ]


def test_a_text_that_opens_with_its_title_has_its_names_in_both():
    article = Article(title="Floods reach Lyon", text="Floods reach Lyon\nThe water is now near Avignon.")
    assert spelled(article) == [("title", "Lyon"), ("text", "Lyon"), ("text", "Avignon")]


def test_the_end_of_a_long_text_is_read():
    text = "The water rose a little more during the night, and then it fell. " * 60
    assert spelled(Article(text=text + "It has now reached Avignon.")) == [("text", "Avignon")]


@given(ANY_TEXT, st.sampled_from(["", " in Lyon, said Isla Moncur. ", " ПАРИЖ ", "北京市"]), ANY_TEXT)
def test_any_text_gives_spans_within_it(title, names, text):
    article = Article(title=title + names, text=f"{text}{names}.")
    [found] = newsprism.annotate(article)
    assert (found.topic in TOPICS, found.kind in KINDS, len(found.countries) <= 3) == (True,) * 3
    assert all(0 <= one.start < one.end <= len(getattr(article, one.field)) for one in found.entities)


def test_the_command_gives_what_python_gives(cli):
    rows = list(map(json.loads, cli("annotate", EXAMPLES).stdout.splitlines()))
    assert rows == [one.to_dict() for one in newsprism.annotate(EXAMPLES)]
    cholera = next(row for row in rows if row["id"] == "cholera-en")
    assert (cholera["topic"], cholera["kind"], cholera["countries"]) == ("health", "news", ["MZ"])


def test_countries_and_topics_of_real_news(shared):
    stream = read_stream(shared / "stream", "report", ReadOptions())
    found = newsprism.annotate([stream.articles[seed.row] for seed in stream.seeds])
    assert micro_f1([one.countries for one in found], [seed.countries for seed in stream.seeds]) > 0.82
    assert sum(one.topic == seed.topic for one, seed in zip(found, stream.seeds, strict=True)) > 0.78 * len(
        found
    )
