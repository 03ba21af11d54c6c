"""A collection mends its stories, and leaves its user's edits alone."""

import json
import lzma
import random
from dataclasses import asdict, replace

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import followed
from paths import TESTS
from sites import serving
from test_collection import groups, placed, sql

import newsprism
from newsprism import Collection, NewsprismError
from newsprism.examples import EXAMPLES

RELEASED = TESTS / "released"


def in_a_batch(articles, **options):
    return {frozenset(a.id for a in story.articles) for story in newsprism.stories(articles, **options)}


def heap_up(collection, path, ids):
    """Put articles in one story as a worse model would have, which is not as a user would."""
    home = collection.entry(ids[0]).story
    for id_ in ids:
        collection.merge(collection.entry(id_).story, home)
    sql(path, "UPDATE articles SET held = 0")
    return home


@pytest.fixture
def released(tmp_path):
    (tmp_path / "old.db").write_bytes(lzma.decompress((RELEASED / "format-1.db.xz").read_bytes()))
    with Collection(tmp_path / "old.db") as opened:
        yield opened


def test_a_first_addition_gives_the_stories_of_a_batch(collection):
    collection.add(EXAMPLES)
    assert placed(collection) == {
        a.id: story.id for story in newsprism.stories(EXAMPLES) for a in story.articles
    }


def test_a_story_that_a_new_article_touches_splits_and_its_larger_part_keeps_the_id(
    collection, examples, tmp_path
):
    ids = ["strike-en", "ferry-en", "ferry-wire-1", "ferry-de"]
    collection.add([examples[id_] for id_ in ids])
    heap = heap_up(collection, tmp_path / "news.db", ids)
    collection.mark(heap, pinned=True)
    cursor = collection.changes()[-1].cursor
    [added] = collection.add(examples["strike-fr"])
    assert placed(collection) == dict.fromkeys(ids, heap) | dict.fromkeys(
        ["strike-en", "strike-fr"], added.story
    )
    assert [(change.kind, change.story, change.articles) for change in collection.changes(cursor)] == [
        ("shrunk", heap, ("strike-en",)),
        ("created", added.story, ("strike-en",)),
        ("grown", added.story, ("strike-fr",)),
    ]
    assert (collection.story(heap).pinned, collection.story(added.story).pinned) == (True, False)
    assert "Naxos" in collection.story(heap).headline


def test_a_large_story_goes_on_growing_without_being_taken_apart_each_time(collection, examples, tmp_path):
    wire = examples["ferry-en"]
    reports = [replace(wire, id=f"r{n}", text=wire.text.replace("214", str(300 + n))) for n in range(48)]
    collection.add(reports[:44])
    assert len({added.story for report in reports[44:] for added in collection.add(report)}) == 1
    assert sql(tmp_path / "news.db", "SELECT texts, texts_when_grouped FROM stories") == [(48, 44)]


def test_regrouping_sheds_wrong_merges_and_a_second_one_changes_nothing(cli, collection, examples, tmp_path):
    collection.add(EXAMPLES)
    heap = heap_up(collection, tmp_path / "news.db", list(examples))
    result = cli("regroup", "--db", "news.db")
    assert json.loads(result.stdout)["stories"] == len(in_a_batch(EXAMPLES))
    assert (groups(placed(collection)), collection.entry("ferry-en").story) == (in_a_batch(EXAMPLES), heap)
    assert followed(map(asdict, changes := collection.changes())) == placed(collection)
    assert (collection.regroup().moved, collection.changes()) == (0, changes)


def test_a_breadth_is_kept_and_changed_only_by_regrouping(cli, tmp_path):
    assert cli("add", EXAMPLES, "--db", "n.db", "--breadth", -3).returncode == 0
    refused = cli("add", EXAMPLES, "--db", "n.db", "--breadth", 2)
    assert (refused.returncode, "regroup --breadth 2" in refused.stderr) == (1, True)
    with Collection(tmp_path / "n.db") as collection:
        assert (collection.breadth, groups(placed(collection))) == (-3, in_a_batch(EXAMPLES, breadth=-3))
        with pytest.raises(NewsprismError, match="breadth runs"):
            collection.regroup(breadth=4)
        with serving(tmp_path / "n.db") as url:
            assert httpx.post(f"{url}/api/regroup", json={"breadth": 0}, timeout=60).json()["moved"] > 0
        assert (collection.breadth, groups(placed(collection))) == (0, in_a_batch(EXAMPLES))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_the_latest_move_or_merge_outlasts_additions_and_regrouping(tmp_path_factory, examples, seed):
    draw = random.Random(seed)
    articles = draw.sample(list(examples.values())[:20], 20)
    with Collection(tmp_path_factory.mktemp("edits") / "n.db") as collection:
        collection.add(articles[:10])
        for _ in range(draw.randint(1, 4)):
            before = placed(collection)
            id_, other = draw.sample(list(before), 2)
            if merged := draw.random() < 0.5:
                collection.merge(before[id_], before[other])
            else:
                collection.move(id_, draw.choice([None, before[other]]))
        edited = placed(collection)
        together = [each for each in edited if edited[each] == edited[id_]] if merged else [id_]
        left = [] if merged else [each for each in edited if before[id_] == edited[each] != edited[id_]]
        for article in articles[10:]:
            collection.add(article)
        collection.regroup(breadth=draw.choice([-3, 0, 3]))
        after = placed(collection)
        if not merged or before[id_] != before[other]:
            assert len({after[each] for each in together}) == 1
        assert after[id_] not in [after[each] for each in left]
        assert followed(map(asdict, collection.changes())) == after
        assert all(after[entry.copy_of] == entry.story for entry in collection.entries() if entry.copy_of)


def test_a_collection_of_format_1_opens_whole(released):
    stored = json.loads((RELEASED / "format-1.json").read_bytes())
    rows = [{name: row[name] for name in stored["rows"][0]} for row in released.rows()]
    assert rows == stored["rows"]
    assert [[c.cursor, c.kind, c.story, list(c.articles), c.into] for c in released.changes()] == stored[
        "changes"
    ]
    assert released.search("tram drivers stop work")[0].id.startswith("strike")
    assert released.coverage(released.trackers.all()[0].id).article_count == 3
    assert [feed.url for feed in released.feeds.all()] == ["https://example.org/feed.xml"]
    assert released.verdict("ferry-en") == newsprism.check(released.article("ferry-en"))[0]
    assert released.story(released.entry("strike-en").story).pinned
    assert [len(story.articles) for story in released.stories("dismissed")] == [1]
    assert [{name: row[name] for name in stored["rows"][0]} for row in released.rows()] == rows


def test_a_collection_of_format_1_sheds_its_wrong_merges_and_keeps_its_users_edits(released, examples):
    before = placed(released)
    notices = {id_ for id_ in before if id_.isupper()}
    assert len({before[id_] for id_ in notices}) == 2
    released.regroup()
    after = placed(released)
    assert len({after[id_] for id_ in notices}) == 6
    assert {id_: after[id_] for id_ in after.keys() - notices} == {
        id_: before[id_] for id_ in after.keys() - notices
    }
    assert released.add(examples["dengue-es"])[0].story == after["cholera-en"]
    assert followed(map(asdict, released.changes())) == placed(released)


def test_weights_fitted_on_the_first_encoder_are_refused_with_the_command():
    with pytest.raises(newsprism.NewsprismError, match="Fit it again with: newsprism refit DATA -o "):
        newsprism.stories(EXAMPLES, system=RELEASED / "format-1-weights")
