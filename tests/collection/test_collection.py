import json
import random
import sqlite3
from contextlib import closing
from dataclasses import asdict, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import ANY_TEXT, SATIRE, event_of, followed

import newsprism
from newsprism import Article, Collection, NewsprismError
from newsprism.collection.storage import database
from newsprism.examples import EXAMPLES


def placed(collection):
    return {row["id"]: row["story"] for row in collection.rows()}


def groups(stories):
    return {frozenset(id_ for id_ in stories if stories[id_] == story) for story in stories.values()}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("batch", [1, 5, 100])
def test_articles_fall_into_their_events_however_they_arrive(collection, examples, batch):
    articles = sorted(examples.values(), key=lambda article: article.published)
    for start in range(0, len(articles), batch):
        before = placed(collection)
        collection.add(articles[start : start + batch])
        assert all(collection.story(story).id == collection.entry(id_).story for id_, story in before.items())
    assert groups(placed(collection)) == groups({id_: event_of(id_) for id_ in examples})
    ferry = collection.story(collection.entry("ferry-zh").story, languages=["fi", "de"])
    assert (len(ferry.articles), ferry.independent_texts, len(ferry.outlets)) == (8, 6, 7)
    whole = newsprism.stories(EXAMPLES)[0]
    assert (type(ferry), list(ferry.outlets)) == (type(whole), sorted(whole.outlets, key=str.lower))
    assert set(ferry.members) == set(whole.members)
    assert (ferry.headline, collection.entry("ferry-wire-1").copy_of) == (
        examples["ferry-de"].title,
        "ferry-en",
    )


def test_adding_twice_changes_nothing(collection):
    first = collection.add(EXAMPLES)
    rows, changes = list(collection.rows()), collection.changes()
    assert collection.add(EXAMPLES) == [replace(addition, outcome="unchanged") for addition in first]
    assert (list(collection.rows()), collection.changes()) == (rows, changes)


@pytest.mark.parametrize("options", [[], ["--replace"]])
def test_two_spreadsheets_numbered_from_one_cannot_destroy_each_other(cli, write, options):
    cli("add", write("a.csv", "id,title\n1,Ferry runs aground\n"))
    second = write("b.csv", "id,title\n1,Trams stop in Lyon\n2,Mosaic found\n")
    assert [cli("add", second, *options).returncode for _ in range(2)] == [0, 0]
    titles = [json.loads(line)["title"] for line in cli("export").stdout.splitlines()]
    assert sorted(titles) == ["Ferry runs aground", "Mosaic found", "Trams stop in Lyon"]


def test_a_different_article_under_an_id_of_the_users_is_refused_unless_it_is_to_replace(cli, write):
    cli("add", write("a.csv", "id,title\ntop-story,Ferry runs aground\n"))
    second = write("b.csv", "id,title\ntop-story,Trams stop in Lyon\n")
    refused = cli("add", second)
    assert (refused.returncode, "--replace" in refused.stderr) == (3, True)
    assert json.loads(cli("export").stdout)["title"] == "Ferry runs aground"
    assert cli("add", second, "--replace").returncode == 0
    assert json.loads(cli("export").stdout)["title"] == "Trams stop in Lyon"
    assert json.loads(cli("versions", "top-story").stdout)["title"] == "Ferry runs aground"


def test_a_new_text_at_the_same_address_replaces_the_old_and_keeps_its_story(collection, examples):
    old = replace(examples["chess-pl"], url="https://example.org/chess", text="Krótka zapowiedź zebry.")
    [added] = collection.add(old)
    assert collection.add(replace(old, text=examples["chess-pl"].text)) == [
        replace(added, outcome="replaced")
    ]
    assert collection.article(old.id).text == examples["chess-pl"].text
    assert collection.search('"zebry"') == []


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_an_export_gives_everything_back(collection, examples, tmp_path, suffix):
    own = {"desk": "=north", "story": "mine"}
    article = replace(
        examples["ferry-ar"], id="007", lang="ar", keywords=("a, b", "c"), partial=True, extra=own
    )
    collection.add(article)
    collection.export(tmp_path / f"out.{suffix}")
    [back] = newsprism.read(tmp_path / f"out.{suffix}")
    assert back == article
    assert (back.extra["desk"], back.extra["own_story"]) == ("=north", "mine")
    assert back.extra["story"] == collection.entry("007").story


def test_removal(collection, examples):
    collection.add(EXAMPLES)
    story = collection.entry("ferry-en").story
    assert collection.remove("ferry-en") == 1
    assert (collection.entry("ferry-wire-1").copy_of, collection.entry("ferry-wire-2").copy_of) == (
        None,
        "ferry-wire-1",
    )
    assert len(collection.story(story).articles) == 7
    assert "ferry-en" not in [
        hit.id for mode in ("meaning", "exact") for hit in collection.search("Naxos", mode=mode)
    ]
    with pytest.raises(NewsprismError, match="no article"):
        collection.remove(["ferry-de", "absent"])
    collection.remove(before="2031-03-06")
    assert set(placed(collection)) == {
        a.id for a in examples.values() if a.published.isoformat() >= "2031-03-06"
    }
    with pytest.raises(NewsprismError, match="no story"):
        collection.story(story)


def test_later_additions_respect_a_move(collection, examples):
    collection.add([examples[id_] for id_ in ("ferry-en", "ferry-de")])
    home, away = collection.entry("ferry-en").story, collection.move("ferry-de")
    collection.add(EXAMPLES)
    collection.add(
        replace(examples["ferry-de"], text=examples["ferry-de"].text + " Mehr folgt."), replace=True
    )
    assert (collection.entry("ferry-en").story, collection.entry("ferry-de").story) == (home, away)
    assert home != away
    assert collection.entry("ferry-zh").story in (home, away)


def test_later_additions_respect_a_merge_and_the_old_id_resolves(collection, examples):
    ferry, strike = (added.story for added in collection.add([examples["ferry-en"], examples["strike-en"]]))
    assert collection.merge(strike, ferry) == collection.story(strike).id == ferry
    assert {added.story for added in collection.add([examples["ferry-de"], examples["strike-fr"]])} == {ferry}


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_following_the_changes_gives_the_export(tmp_path_factory, examples, seed):
    draw, articles = random.Random(seed), list(examples.values())[:16]
    with Collection(tmp_path_factory.mktemp("changes") / "n.db") as collection:
        for _ in range(12):
            stories = placed(collection)
            action = draw.choice(["add", "add", "replace", "remove", "move", "merge"]) if stories else "add"
            id_, other = draw.choices(list(stories) or [""], k=2)
            if action == "add":
                collection.add(draw.sample(articles, 4), on_skip=lambda _: None)
            elif action == "replace":
                collection.add(
                    [replace(draw.choice(articles), id=each) for each in {id_, other}], replace=True
                )
            elif action == "remove":
                collection.remove(id_)
            elif action == "move":
                collection.move(id_, draw.choice([None, stories[other]]))
            else:
                collection.merge(stories[id_], stories[other])
        stories = placed(collection)
        assert followed(map(asdict, collection.changes())) == stories
        assert {story.id: len(story.members) for story in collection.stories("new")} == {
            story: list(stories.values()).count(story) for story in stories.values()
        }
        assert all(stories[e.copy_of] == e.story for e in collection.entries() if e.copy_of)


def test_another_models_profiles_are_rebuilt_and_ids_stay(collection, tmp_path):
    collection.add(EXAMPLES)
    stories, hits = placed(collection), collection.search("ship on the rocks")
    sql(tmp_path / "news.db", "UPDATE profiles SET version = 'older', profile = x'00'")
    sql(tmp_path / "news.db", "UPDATE index_entries SET entry = x'00'")
    with Collection(tmp_path / "news.db") as reopened:
        assert (reopened.search("ship on the rocks"), placed(reopened)) == (hits, stories)


def test_a_verdict_is_kept(collection, tmp_path):
    collection.add(article := Article(id="a", text=SATIRE))
    assert [collection.verdict("a"), collection.verdict("a")] == newsprism.check(article) * 2
    assert sql(tmp_path / "news.db", "SELECT count(*) FROM verdicts") == [(1,)]


def test_migrations_run_in_order_and_a_later_format_is_refused(collection, examples, tmp_path, monkeypatch):
    collection.add(examples["ferry-en"])
    later = (
        lambda connection: connection.execute("CREATE TABLE notes (note)"),
        lambda connection: connection.execute("INSERT INTO notes SELECT id FROM articles"),
    )
    with monkeypatch.context() as patched:
        patched.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, *later))
        for _ in range(2):
            Collection(tmp_path / "news.db").close()
    assert sql(tmp_path / "news.db", "SELECT * FROM notes") == [("ferry-en",)]
    with pytest.raises(NewsprismError, match="Upgrade newsprism"):
        Collection(tmp_path / "news.db")


def test_other_files_are_left_alone(cli, write, tmp_path):
    sql(tmp_path / "other.db", "CREATE TABLE precious (a)")
    for path in (tmp_path / "other.db", write("notes.db", "my notes " * 200)):
        before, result = path.read_bytes(), cli("add", EXAMPLES, "--db", path)
        assert (result.returncode, "not a newsprism collection" in result.stderr) == (1, True)
        assert path.read_bytes() == before
    assert "does not exist" in cli("search", "x", "--db", "typo.db").stderr
    assert not (tmp_path / "typo.db").exists()


def test_editing_from_the_command_line(cli, collection):
    collection.add(EXAMPLES)
    home = collection.entry("ferry-en").story
    away = cli("move", "ferry-de", "--db", "news.db").stdout.strip()
    assert collection.entry("ferry-de").story == away != home
    assert cli("merge", away, home, "--db", "news.db").stdout.strip() == home
    assert cli("remove", "ferry-de", "--db", "news.db").returncode == 0
    assert cli("remove", "--older-than", 1, "--db", "news.db").returncode == 0
    assert len(collection.story(away).articles) == 7


@settings(max_examples=25)
@given(st.lists(ANY_TEXT.filter(str.strip), min_size=1, max_size=4))
def test_any_text_is_stored_judged_and_found(tmp_path_factory, texts):
    with Collection(tmp_path_factory.mktemp("texts") / "n.db") as collection:
        for number, text in enumerate(texts):
            collection.add(Article(id=str(number), text=text))
            assert all(0 <= hit.score <= 1 for hit in collection.search(Article(text=text)))
            assert all(text[s.start : s.end].strip() for s in collection.verdict(str(number)).sentences)
        assert [row["text"] for row in collection.rows()] == texts
        assert collection.remove(before="2200-01-01") == len(texts)
