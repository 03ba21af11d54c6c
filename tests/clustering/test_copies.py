from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

import newsprism
from newsprism import Article, Collection

BODY = (
    "The decision came on Monday after three days of argument in Leeds, and was greeted with shouts from the "
    "gallery. Both sides said they would study the written reasons before deciding what to do next. "
    "Outside, a crowd had waited in the rain since early morning. Police said they did not expect trouble."
)


def copies(*articles):
    members = (member for story in newsprism.stories(articles) for member in story.members)
    return {member.article.id: (member.copy_of, member.copy_is_later) for member in members if member.copy_of}


def stored_copies(collection):
    return {entry.id: (entry.copy_of, entry.copy_is_later) for entry in collection.entries() if entry.copy_of}


@pytest.mark.parametrize("repeated", [True, False])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Leeds decision: bridge is safe", "Leeds decision: bridge is not safe"),
        ("Leeds council approves stadium decision", "Leeds council rejects stadium decision"),
        ("Decision in Leeds: the strike is legal", "Decision in Leeds: the strike is illegal"),
        ("Verdict in Leeds after three days", "No verdict in Leeds after three days"),
        ("Leeds Decision: Mayor Will Resign", "Leeds Decision: Mayor Will Not Resign"),
    ],
)
def test_a_headline_that_says_the_opposite_is_no_copy(one, other, repeated):
    assert not copies(*(Article(title=title, text=f"{title}. " * repeated + BODY) for title in (one, other)))


@pytest.mark.parametrize(
    "title",
    [
        "WATCH: Shouts greet decision in Leeds",
        "Shouts greet decision in Leeds - Harbour Bulletin",
        "Shouts greeted decision in Leeds",
        "Crowd waits in the rain for three days of argument",
    ],
)
def test_a_reprint_may_have_its_own_headline(title):
    assert (
        len(
            copies(
                Article(title="Shouts greet decision in Leeds", text=BODY), Article(title=title, text=BODY)
            )
        )
        == 1
    )


@pytest.mark.parametrize(
    "credit", ["YOUNGSTOWN, Ohio ({}) – ", "({}) ", "A report from the courts desk ({}) follows. "]
)
def test_a_stations_credit_is_no_fact(credit):
    assert len(copies(*(Article(text=credit.format(station) + BODY) for station in ("WYTV", "WKBN")))) == 1


@pytest.mark.parametrize(
    "body",
    [
        "This article is for subscribers. Sign in to read on, or take out a trial for one euro a week "
        "and cancel whenever you like. Subscribers also get our newsletters, the archive and the crossword.",
        "Diese Seite verwendet Cookies. Mit der weiteren Nutzung stimmen Sie unseren Regeln zu.",
    ],
)
def test_unrelated_headlines_over_one_body_are_neither_copies_nor_a_story(examples, body):
    ids = ("ferry-de", "strike-en", "mosaic-en", "cholera-en", "school-fire-1")
    assert len(newsprism.stories([Article(title=examples[id_].title, text=body) for id_ in ids])) == len(ids)


@pytest.mark.parametrize(
    ("first", "second", "later"),
    [
        ("2031-03-04T09:00Z", "2031-03-04T10:00Z", True),
        ("2031-03-04", "2031-03-05", True),
        ("2031-03-04T09:00Z", "2031-03-04T09:00Z", False),
        ("2031-03-04", "2031-03-04T10:00Z", False),
        ("2031-03-04", None, False),
        (None, None, False),
    ],
)
def test_only_dates_say_which_came_first(collection, first, second, later):
    a, b = Article(id="a", text=BODY, published=first), Article(id="b", text=BODY, published=second)
    collection.add([a, b])
    assert [found for _, found in copies(a, b).values()] == [later]
    assert stored_copies(collection) == copies(a, b)
    assert sum(row["copy_is_later"] for row in collection.rows()) == later


@pytest.mark.parametrize("order", list(permutations(["ferry-en", "ferry-wire-1", "ferry-wire-2"])))
def test_the_earliest_is_the_original_whatever_is_added_first(tmp_path, examples, order):
    with Collection(tmp_path / "news.db") as collection:
        [story] = {added.story for id_ in order for added in collection.add(examples[id_])}
        assert stored_copies(collection) == dict.fromkeys(
            ["ferry-wire-1", "ferry-wire-2"], ("ferry-en", True)
        )
        assert collection.story(story).independent_texts == 1


@pytest.mark.parametrize("way_back", ["merge", "move"])
def test_a_copy_that_comes_back_is_a_copy_again(collection, examples, way_back):
    collection.add([examples[id_] for id_ in ("ferry-en", "ferry-wire-1", "ferry-de")])
    home, away = collection.entry("ferry-en").story, collection.move("ferry-wire-1")
    collection.regroup()
    assert (stored_copies(collection), collection.entry("ferry-wire-1").story) == ({}, away)
    collection.merge(away, home) if way_back == "merge" else collection.move("ferry-wire-1", home)
    assert stored_copies(collection) == {"ferry-wire-1": ("ferry-en", True)}
    assert collection.story(home).independent_texts == 2


def test_a_finished_match_is_headed_by_its_result(collection):
    teams = "Norbury Athletic and Castlefield Rovers at Mill Lane on Saturday"
    half_time = Article(
        title="Norbury Athletic lead Castlefield Rovers 1-0 at half-time",
        text=f"Idris Penhale scored the only goal of the first half between {teams}, heading in a corner.",
        published="2031-03-08T15:50Z",
    )
    result = replace(
        half_time,
        id="",
        title="Norbury Athletic and Castlefield Rovers draw 2-2",
        text=f"A late penalty made it 2-2 between {teams}. Idris Penhale had opened the scoring.",
        published=half_time.published + timedelta(hours=1),
    )
    [added] = {added.story for article in (half_time, result) for added in collection.add(article)}
    assert [story.headline for story in newsprism.stories([half_time, result])] == [result.title]
    assert collection.story(added).headline == result.title
