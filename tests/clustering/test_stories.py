import json
import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import event_of, many_rows
from paths import TESTS
from scipy.cluster.hierarchy import fcluster, linkage

import newsprism
from newsprism import Article, NewsprismError
from newsprism.clustering import candidates
from newsprism.clustering.linkage import Threshold, link
from newsprism.formats.options import ReadOptions
from newsprism.training.stream import read_stream

CASES = TESTS / "cases" / "stories"


def groups(articles, **options):
    return {frozenset(a.id for a in story.articles) for story in newsprism.stories(articles, **options)}


@pytest.mark.parametrize("dated", [True, False])
def test_the_examples_fall_into_their_events(examples, dated):
    articles = [article if dated else replace(article, published=None) for article in examples.values()]
    assert groups(articles) == {
        frozenset(b for b in examples if event_of(b) == event_of(a)) for a in examples
    }


@pytest.mark.parametrize(
    ("a", "b", "stories"),
    [
        ("market-fire", "road-crash", 2),
        ("bakery-fire-1", "school-fire-1", 2),
        ("quake-en", "quake-chile-es", 2),
        ("cholera-en", "dengue-en", 2),
        ("library-sw-1", "maize-sw", 2),
        ("bakery-fire-1", "bakery-fire-2", 1),
        ("ferry-de", "ferry-zh", 1),
        ("library-sw-1", "library-sw-2", 1),
    ],
)
def test_two_articles_on_their_own(examples, a, b, stories):
    assert len(newsprism.stories([examples[a], examples[b]])) == stories


def test_none_and_one(examples):
    assert newsprism.stories([]) == []
    assert groups([examples["chess-pl"]]) == {frozenset(["chess-pl"])}


def test_order_changes_nothing(examples):
    articles = list(examples.values())
    assert newsprism.stories(random.Random(0).sample(articles, len(articles))) == newsprism.stories(articles)


def test_a_story_describes_itself(examples):
    story = newsprism.stories(examples.values())[0]
    assert story.headline == examples["ferry-en"].title
    assert "Thalia Star" in story.names
    assert story.languages[0] == "en"
    assert set(story.languages) == {"en", "de", "es", "ar", "zh"}
    assert (story.start, story.end) == (examples["ferry-en"].published, examples["ferry-update"].published)
    assert (len(story.members), story.independent_texts, len(story.outlets)) == (8, 6, 7)
    copies = {member.article.id: member.copy_of for member in story.members if member.copy_of}
    assert copies == {"ferry-wire-1": "ferry-en", "ferry-wire-2": "ferry-en"}


def test_forty_reprints_are_one_text_and_still_meet_other_reports(examples):
    wire = examples["ferry-en"]
    reprints = [
        replace(
            wire,
            id=f"r{n}",
            source=f"Outlet {n}",
            text=f"By Ada Quill{'a' * n}\n{wire.text} Read on, page {n}.",
        )
        for n in range(40)
    ]
    [story] = newsprism.stories(
        [replace(wire, published=wire.published - timedelta(hours=1)), *reprints, examples["ferry-zh"]]
    )
    assert (story.independent_texts, len(story.outlets)) == (2, 42)


@pytest.mark.parametrize(
    ("id_", "old", "new"),
    [
        ("cholera-en", "200,000", "250,000"),
        ("cholera-en", "nine deaths", "twelve deaths"),
        ("cholera-en", "city of Beira", "city of Quelimane"),
        ("cholera-en", "Munhava", "Chipangara"),
        ("ferry-de", "Piräus", "Heraklion"),
        ("ferry-zh", "3人", "8人"),
    ],
)
def test_an_update_that_changes_a_fact_is_not_a_copy(examples, id_, old, new):
    original = examples[id_]
    assert old in original.text
    [story] = newsprism.stories(
        [original, replace(original, id="update", text=original.text.replace(old, new))]
    )
    assert story.independent_texts == 2


def test_a_round_up_stands_alone_even_between_single_reports(examples):
    stories = newsprism.stories([examples[id_] for id_ in ("ferry-en", "strike-en", "round-up")])
    assert len(stories) == 3
    assert [story.articles[0].id for story in stories if story.members[0].roundup] == ["round-up"]


def test_the_same_kind_of_event_a_year_on_is_another_story(examples):
    a, b = examples["strike-en"], examples["strike-fr"]
    assert len(groups([a, replace(b, published=b.published + timedelta(days=365))])) == 2


def test_breadth(examples):
    narrow, usual, broad = (len(groups(examples.values(), breadth=breadth)) for breadth in (-3, 0, 3))
    assert narrow > usual > broad
    with pytest.raises(NewsprismError, match="breadth"):
        newsprism.stories([], breadth=float("nan"))


@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=6))
def test_every_article_lands_in_exactly_one_story(texts):
    stories = newsprism.stories([Article(id=str(n), text=text) for n, text in enumerate(texts * 2)])
    assert sorted(int(a.id) for story in stories for a in story.articles) == list(range(2 * len(texts)))
    assert len({story.id for story in stories}) == len(stories) <= len(texts)


@given(st.integers(2, 8), st.integers(0, 1000))
def test_linkage_is_average_linkage(size, seed):
    scores = np.random.default_rng(seed).normal(size=(size, size))
    scores += scores.T.copy()
    a, b = np.triu_indices(size, 1)
    ours = link(np.arange(size), a, b, lambda i, j: scores[i, j], Threshold(0))
    exact = fcluster(linkage(100 - scores[a, b], "average"), 100, "distance")
    assert np.array_equal(ours[a] == ours[b], exact[a] == exact[b])


def test_a_large_story_links_up_from_few_scores():
    size, asked = 5000, []
    a = np.repeat(np.arange(size), 5)
    b = (a + 2 * np.random.default_rng(0).integers(1, size // 2, len(a))) % size

    def score(i, j):
        asked.append(len(i))
        return np.where(i % 2 == j % 2, 1 + np.sin(i + j) / 2, -1)

    assert len(set(link(np.arange(size), a, b, score, Threshold(0)))) == 2
    assert sum(asked) < size**2 / 4


@pytest.mark.parametrize(
    "texts",
    [
        (
            "One man has died after Saturday's fire at the Ogbete Timber Market in Udenu District of "
            "Enugu. Mr Chidi Nwakobi, who speaks for the State Emergency and Rescue Corps (SERC) in "
            "Enugu, confirmed the death to reporters.",
            "One man has died after Tuesday's road crash of a bus at Obollo junction in Nsukka District of "
            "Enugu. Mr Chidi Nwakobi, who speaks for the State Emergency and Rescue Corps (SERC) in "
            "Enugu, confirmed the death to reporters.",
        ),
        (
            "A fire destroyed a furniture warehouse on Canal Road in Leeds on Monday night. Sixty "
            "firefighters attended, the Valley Fire and Rescue Service said. The cause is under "
            "investigation.",
            "Two people were hurt in a fire in a block of flats on Birch Avenue in Leeds on Thursday. "
            "Twenty firefighters attended, the Valley Fire and Rescue Service said. The cause is under "
            "investigation.",
        ),
        ("Strong earthquake shakes northern Japan", "Un fuerte sismo sacude el norte de Chile"),
    ],
    ids=["one spokesman", "one town", "two countries"],
)
def test_look_alikes_in_stock_phrases_stay_apart(texts):
    assert len(newsprism.stories([Article(text=text) for text in texts])) == 2


def test_reports_join_though_their_headlines_share_no_word(examples):
    a, b = replace(examples["bakery-fire-1"], title="Blaze guts shop"), examples["bakery-fire-2"]
    assert not set(a.title.lower().split()) & set(b.title.lower().split())
    assert len(newsprism.stories([a, b, examples["school-fire-1"]])) == 2


def test_reports_written_to_one_template_stay_apart():
    stories = newsprism.stories(many_rows(240))
    events = [{int(article.id.split("-")[1]) // 3 for article in story.articles} for story in stories]
    assert len(stories) <= 80
    assert sum(len(found) == 1 for found in events) >= 72


def test_a_round_up_of_unlike_incidents_stands_alone(examples):
    parts = [examples[id_] for id_ in ("ferry-en", "bakery-fire-1")]
    text = "\n".join(". ".join(part.text.split(". ")[:2]) + "." for part in parts)
    stories = newsprism.stories([*parts, Article(id="both", title="News in brief", text=text)])
    assert [m.article.id for story in stories for m in story.members if m.roundup] == ["both"]


@pytest.mark.parametrize("name", json.loads((CASES / "expected.json").read_bytes()))
def test_templates_reversals_and_boilerplate(name, collection):
    expected, stories = (
        json.loads((CASES / "expected.json").read_bytes())[name],
        newsprism.stories(CASES / name),
    )
    copies = sum(bool(member.copy_of) for story in stories for member in story.members)
    assert expected.items() <= {"stories": len(stories), "copies": copies}.items()
    for article in newsprism.read(CASES / name):
        collection.add(article)
    assert len(collection.stories("new")) == len(stories)


def test_forecasts_stay_apart_among_articles_that_all_have_partners(examples):
    forecasts = newsprism.read(CASES / "weather30.jsonl")[:6]
    found = groups([*newsprism.read(many_rows(90)), *forecasts])
    assert found >= {frozenset([forecast.id]) for forecast in forecasts}


def test_an_index_finds_the_neighbours_that_a_scan_does(examples, monkeypatch):
    scanned = groups(examples.values())
    monkeypatch.setattr(candidates, "_QUERIES_SCANNED", 0)
    assert groups(examples.values()) == scanned


def test_accuracy_holds_on_the_stream(shared):
    stream = read_stream(shared / "stream", "report", ReadOptions())
    story = {a.id: number for number, s in enumerate(newsprism.stories(stream.articles)) for a in s.articles}
    found = np.array([story[article.id] for article in stream.articles])
    assert stream.pair_counts(found).f_score() >= 0.92
    assert stream.pair_counts(found, across=True).f_score() >= 0.89
    assert stream.loners(found) >= 0.90
