import json
from contextlib import suppress
from dataclasses import replace

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import event_of

from newsprism import Collection, Filter, NewsprismError
from newsprism.examples import EXAMPLES
from newsprism.report.charts import timeline


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Collection(tmp_path_factory.mktemp("search") / "news.db") as collection:
        collection.add(EXAMPLES)
        yield collection


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    "query", ["passengers saved from a ship on the rocks", "спасение пассажиров с парома", "渡轮搁浅"]
)
def test_meaning_crosses_languages(stored, query):
    hits = stored.search(query, limit=4)
    assert {event_of(hit.id) for hit in hits} - {"round"} == {"ferry"}
    assert {hit.lang for hit in stored.search(query, limit=10) if event_of(hit.id) == "ferry"} >= {
        "en",
        "de",
        "es",
        "zh",
    }
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_name_deep_in_a_text_is_found(stored):
    assert "Melidonis" in stored.article(stored.search("Melidonis")[0].id).text


def test_by_a_whole_article(stored, examples):
    hits = stored.search(
        replace(examples["strike-fr"], id="mine", text=examples["strike-fr"].text[:200]), limit=2
    )
    assert {event_of(id_) for id_ in ids(hits)} == {"strike"}


@pytest.mark.parametrize(
    ("query", "test"),
    [
        ('"ran aground"', lambda text: "ran aground" in text),
        ("“aground ran”", lambda text: False),
        ("cholera OR dengue", lambda text: any(word in text for word in ("cholera", "choléra", "dengue"))),
        (
            "naxos AND NOT (ferry OR ferri)",
            lambda text: "naxos" in text and "ferry" not in text and "ferri" not in text,
        ),
        ('"搁浅"', lambda text: "搁浅" in text),
        ("纳克索斯 AND 214", lambda text: "纳克索斯" in text),
        ('"FAHRE"', lambda text: "fähre" in text),
        ("Melido* OR zzz", lambda text: "melido" in text),
    ],
)
def test_exact_words(stored, examples, query, test):
    assert set(ids(stored.search(query, limit=50))) == {
        a.id for a in examples.values() if test(a.full_text.lower())
    }


@pytest.mark.parametrize("query", ["NOT ferry", "ferry AND", '"ferry', "(ferry", "ferry)", " "])
def test_a_malformed_query_is_explained(stored, query):
    with pytest.raises(NewsprismError, match="query"):
        stored.search(query, mode="exact")


@given(
    st.lists(
        st.text(max_size=6)
        | st.sampled_from(["AND", "OR", "NOT", "(", ")", '"', "*", "title:", "NEAR", "ferry"])
    )
)
def test_no_query_crashes(stored, words):
    for mode in ("exact", "meaning"):
        with suppress(NewsprismError):
            assert len(stored.search(" ".join(words), mode=mode, limit=3)) <= 3


@pytest.mark.parametrize("query", ["ferry accident", "Naxos OR Lyon OR Beira"])
@pytest.mark.parametrize(
    ("where", "test"),
    [
        (Filter(lang="German"), lambda hit: hit.lang == "de"),
        (Filter(source="island courier"), lambda hit: hit.outlet == "Island Courier"),
        (Filter(since="2031-03-04", until="4 March 2031"), lambda hit: hit.published.day == 4),
        (Filter(country="Mozambique"), lambda hit: event_of(hit.id) in ("cholera", "round")),
    ],
)
def test_filters(stored, query, where, test):
    hits = stored.search(query, where=where)
    assert hits
    assert all(map(test, hits))


@pytest.mark.parametrize(
    "where", [Filter(lang="Elvish"), Filter(country="Atlantis"), Filter(since="01/02/2031")]
)
def test_an_unclear_filter_is_refused(stored, where):
    with pytest.raises(NewsprismError):
        stored.search("ferry", where=where)


def test_pages_of_results_join_up(stored):
    assert stored.search("fire", limit=4) + stored.search("fire", limit=4, offset=4) == stored.search(
        "fire", limit=8
    )


@pytest.mark.parametrize(
    ("query", "events"),
    [
        ("cholera outbreak", {"cholera"}),
        ("earthquake", {"quake", "quake-chile"}),
        ("earthquake in Chile", {"quake-chile"}),
        ("measles outbreak", set()),
        ("interest rates", set()),
        ("dengue OR mosaic", {"dengue", "mosaic"}),
    ],
)
def test_tracking_gathers_what_is_relevant_and_nothing_else(stored, query, events):
    coverage = stored.coverage(stored.track(query).id)
    assert {event_of(stored.entries(story.id)[0].id) for story in coverage.stories} - {"round"} == events


def test_tracking_over_time(cli, collection, examples, tmp_path):
    collection.add([examples["ferry-en"], examples["dengue-en"]])
    assert cli("track", "cholera outbreak", "--db", "news.db").stdout == ""
    collection.add(examples["cholera-en"])
    result = cli("track", "cholera outbreak", "--db", "news.db", "--atom", "feed.atom")
    counts = {(row["by"], row["key"]): row for row in map(json.loads, result.stdout.splitlines())}
    assert (counts["language", "en"]["articles"], counts["language", "en"]["share"]) == (1, 0.3333)
    assert counts["country", "MZ"]["share"] == 1
    assert counts["day", str(examples["cholera-en"].published.date())]["stories"] == 1
    feed = feedparser.parse((tmp_path / "feed.atom").read_bytes())
    assert (feed.bozo, [entry.title for entry in feed.entries]) == (False, [examples["cholera-en"].title])
    cli("track", "cholera outbreak", "--db", "news.db", "--remove")
    assert collection.trackers.all() == []


def test_the_command(cli, collection, examples, write):
    collection.add(EXAMPLES)
    rows = list(
        map(
            json.loads,
            cli("search", "tram strike", "--db", "news.db", "--lang", "fr", "-n", 1).stdout.splitlines(),
        )
    )
    assert [(row["id"], row["story"], row["score"] > 0) for row in rows] == [
        ("strike-fr", collection.entry("strike-en").story, True)
    ]
    like = cli("search", "--like", write("a.txt", examples["cholera-en"].full_text), "--db", "news.db")
    assert json.loads(like.stdout.splitlines()[0])["story"] == collection.entry("cholera-en").story


def test_undated_articles_make_no_spike_on_the_day_of_adding(collection, examples):
    undated = [replace(examples[id_], published=None) for id_ in ("cholera-fr", "chess-pl")]
    collection.add([examples["cholera-en"], *undated])
    tallies = collection.coverage(collection.track("cholera outbreak").id).tallies
    days = [(tally.key, tally.articles, tally.share) for tally in tallies if tally.by == "day"]
    assert days == [("2031-03-05", 1, 1), ("undated", 1, 0.5)]
    assert sum(bar.articles for bar in timeline(tallies)) == 1


def test_several_sources_are_all_kept(cli, examples):
    cli("add", EXAMPLES)
    sources = [examples[name].source for name in ("ferry-de", "chess-pl")]
    exported = cli("export", "--source", sources[0], "--source", sources[1]).stdout.splitlines()
    assert {json.loads(line)["source"] for line in exported} == set(sources)
    assert cli("stories", EXAMPLES, "--column", "text=a", "--column", "text=b").returncode == 2


def test_a_query_that_is_not_tracked_cannot_be_removed(cli):
    cli("add", EXAMPLES)
    cli("track", "cholera")
    assert [cli("track", query, "--remove").returncode for query in ("cholrea", "cholera")] == [1, 0]
    assert cli("track").stdout == ""
