"""What feeds do to their entries, and which articles a collection has afterwards."""

import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pytest
from sites import page_of, rss

from newsprism import Article, Polling

LOCAL = Polling(allow_private=True, spacing=0)
SIGN_IN = (
    "Sign in to your account to manage newsletters, save pieces for later and comment. Forgotten your "
    "password? We will send a link by e-mail. New here? Registering takes under two minutes."
)


@pytest.fixture
def poll(site, collection):
    """Serve these entries, and poll."""

    def run(*entries, path="/feed", **feeds):
        for own, listed in ({path: entries} if entries else {f"/{k}": v for k, v in feeds.items()}).items():
            site.pages[own] = rss(listed)
            collection.feeds.add(site.url + own)
        polls = collection.watch(LOCAL)
        assert [one.error for one in polls if one.error] == []
        return polls

    return run


@pytest.fixture
def entry(site, examples):
    """An entry for an example, whose page is served."""

    def make(name, id_=None, date=None, link=None, **changes):
        article = replace(examples[name], **changes)
        site.pages[(link or f"/{name}").partition("#")[0]] = page_of(article.title, article.text)
        return name if id_ is None else id_, article.title, article.text[:90], link or f"/{name}", date

    return make


def stored(collection, field="text"):
    return sorted(row[field] for row in collection.rows())


def texts(examples, *names):
    return sorted(examples[name].text for name in names)


@pytest.mark.parametrize("one_link", [False, True])
def test_a_feed_that_renumbers_its_items(poll, entry, collection, examples, one_link):
    for pair in (("ferry-en", "strike-en"), ("cholera-en", "ferry-en"), ("dengue-en", "cholera-en")):
        entries = [entry(name, number) for number, name in enumerate(pair, 1)]
        poll(*[(*one[:3], "/") if one_link else one for one in entries])
    assert stored(collection, "title") == sorted(
        examples[name].title for name in ("ferry-en", "strike-en", "cholera-en", "dengue-en")
    )


@pytest.mark.parametrize("ids", [["mon", "tue", "wed"], ["", "", ""]], ids=["new ids", "no ids"])
def test_each_issue_of_a_column_is_kept(poll, entry, collection, examples, ids):
    names = ("ferry-en", "strike-en", "cholera-en")
    for day, (id_, name) in enumerate(zip(ids, names, strict=True), 1):
        poll(entry(name, id_, f"2024-03-0{day}T06:00Z", "/briefing", title="Morning briefing"))
    assert stored(collection) == texts(examples, *names)


@pytest.mark.parametrize(
    "page", [page_of("Sign in", SIGN_IN), f"<html><body><footer><p>{SIGN_IN}</p></footer>"]
)
def test_a_page_about_something_else_leaves_the_summary(poll, entry, site, collection, page):
    ferry = entry("ferry-en")
    site.pages["/ferry-en"] = page
    assert poll(ferry)[0].notice
    assert [(row["text"], row["partial"]) for row in collection.rows()] == [(ferry[2].strip(), True)]


def test_text_that_a_site_repeats_is_no_article(poll, entry, site, collection):
    entries = [entry(name) for name in ("ferry-en", "strike-en", "cholera-en")]
    for _, title, summary, link, _ in entries:
        site.pages[link] = page_of(title, f"{summary}\n{SIGN_IN}\n{SIGN_IN.upper()}")
    poll(*entries)
    assert stored(collection) == sorted(one[2].strip() for one in entries)
    assert stored(collection, "partial") == [True] * 3


@pytest.mark.parametrize("wall", ["403", "teaser", "unmarked teaser"])
def test_a_correction_is_taken_and_the_full_text_stays(poll, entry, site, collection, examples, wall):
    ferry = examples["ferry-en"]
    poll(entry("ferry-en"))
    edited = entry("ferry-en", title=ferry.title.replace("214", "241"))
    notice = "<div>Subscribe now to continue reading.</div>" * (wall == "teaser")
    site.pages["/ferry-en"] = (
        (403, {}, "") if wall == "403" else page_of(edited[1], ferry.text[:140], after=notice)
    )
    poll(edited)
    [row] = collection.rows()
    assert (row["title"], row["text"], row["partial"]) == (edited[1], ferry.text, False)
    assert [version.article.title for version in collection.versions(row["id"])] == [ferry.title]


@pytest.mark.parametrize(
    "change",
    [{"date": "2024-03-09T06:00Z"}, {"title": "Passengers safe ashore"}, {"id_": "new"}, {"link": "/moved"}],
    ids=lambda change: next(iter(change)),
)
def test_what_was_removed_stays_removed(poll, entry, collection, change):
    poll(entry("ferry-en", date="2024-03-01T06:00Z"))
    collection.remove(stored(collection, "id"))
    changed = entry("ferry-en", **{"date": "2024-03-01T06:00Z"} | change)
    poll(changed)
    poll(changed, path="/other")
    assert len(collection) == 0


def test_a_removed_article_comes_back_from_a_file_only_when_asked(collection, examples):
    collection.add(examples["ferry-en"])
    collection.remove("ferry-en")
    assert [(one.outcome, one.story) for one in collection.add(examples["ferry-en"])] == [("removed", None)]
    assert [one.outcome for one in collection.add(examples["ferry-en"], restore=True)] == ["added"]
    assert [one.outcome for one in collection.add(examples["ferry-en"])] == ["unchanged"]


def test_what_went_for_its_age_comes_back_from_a_file_but_not_from_a_feed(poll, entry, collection, examples):
    poll(entry("strike-en"))
    collection.add(examples["ferry-en"])
    collection.remove(before="2200-01-01")
    poll(entry("strike-en", date="2024-03-09T06:00Z"))
    collection.add(examples["ferry-en"])
    assert stored(collection, "id") == ["ferry-en"]


@pytest.mark.parametrize("anchored", [True, False])
def test_each_post_of_a_live_blog_has_its_own_text(poll, site, collection, examples, anchored):
    posts = [examples[name] for name in ("ferry-en", "strike-en")]
    parts = (f"<div {f'id={a.id}' * anchored}><h2>{a.title}</h2><p>{a.text}</p></div>" for a in posts)
    site.pages["/live"] = (
        f"<html><title>Live</title><body><main><h1>Live</h1>{''.join(parts)}</main></body></html>"
    )
    poll(*[(a.id, a.title, a.text[:90], f"/live#{a.id}") for a in posts])
    wanted = [" ".join((a.text if anchored else a.text[:90]).split()) for a in posts]
    assert stored(collection) == sorted(wanted)


def test_an_entry_in_two_feeds_is_one_article_also_when_it_is_edited(poll, entry, site, collection, examples):
    def both(**changes):
        return entry("ferry-en", "a-1", **changes), entry(
            "ferry-en", "b-7", link="/ferry-en?utm_source=b", **changes
        )

    (first, second), title = both(), "Ferry runs aground off Naxos, 241 passengers rescued"
    poll(world=[first], top=[second])
    first_edited, second_edited = both(title=title)
    poll(world=[first_edited], top=[second])
    poll(world=[first_edited], top=[second_edited], late=[first])
    assert stored(collection, "title") == [title]


def test_a_file_and_a_feed_share_their_articles(poll, entry, site, collection, examples):
    poll(entry("ferry-en"))
    own = replace(examples["ferry-en"], id="mine", url=f"{site.url}/ferry-en/?utm_medium=mail")
    [addition] = collection.add(own)
    assert (len(collection), addition.given_id, collection.entry("mine").id) == (1, "mine", addition.id)


def test_reprints_and_the_parts_of_a_template_stay_apart(collection, examples):
    ferry = examples["ferry-en"]
    for outlet in ("a", "b"):
        collection.add(Article(title=ferry.title, text=ferry.text, url=f"https://{outlet}.example/ferry"))
    for town in ("Velmora", "Orsley"):
        text = f"Expect rain in {town} until the evening, with a light wind from the west and a high of nine."
        collection.add(Article(id="1", title=f"The forecast for {town} on Monday", text=text))
    assert len(collection) == 4


def test_an_article_at_two_addresses_of_its_site_is_stored_once_and_stays_still(collection, examples):
    twice = [
        replace(examples["ferry-en"], id="", url=f"https://a.example/{part}/ferry")
        for part in ("news", "sea")
    ]
    outcomes = [one.outcome for _ in range(2) for one in collection.add(twice)]
    assert (outcomes, stored(collection, "url")) == (["added", *["unchanged"] * 3], [twice[0].url])


def test_entries_that_all_link_to_the_home_page_are_not_edits_of_each_other(poll, collection):
    for title in ("Photo: the mayor smiles", "Photo: the mayor waves"):
        poll(("", title, f"{title.upper()} at the opening of the bridge", "/"))
    assert len(collection) == 2


def test_an_old_file_does_not_take_a_correction_back(collection, examples):
    old = examples["ferry-en"]
    new = replace(old, text=old.text.replace("214", "241"))
    outcomes = [collection.add(one)[0].outcome for one in (old, new, old, replace(new, text=""))]
    assert (outcomes, stored(collection)) == (["added", "replaced", "unchanged", "unchanged"], [new.text])


@dataclass
class Item:
    """An article of the random histories. Its `mark` is in every version of its title."""

    mark: str
    words: list
    body: list
    link: str
    date: datetime
    failing: bool = False


def history(draw, site):
    """Serve one state of two feeds after another, and give the marks of the articles shown so far."""

    def words(count):
        return ["".join(draw.choices("abcdefghiklmnoprstuvy", k=draw.randint(3, 9))) for _ in range(count)]

    kinds = {
        path: draw.choice(["steady", "numbered", "rotated", "link", "none", "one"]) for path in ("/a", "/b")
    }
    listed, shown, dated = {"/a": [], "/b": []}, set(), draw.random() < 0.7
    for step in range(6):
        for item in {id(item): item for items in listed.values() for item in items}.values():
            item.failing = draw.random() < 0.25
            match draw.choice(["title", "text", "date", "link", None, None]):
                case "title":
                    item.words[draw.randrange(len(item.words))] = words(1)[0]
                case "text":
                    item.body[draw.randrange(len(item.body))] = words(1)[0]
                case "date":
                    item.date += timedelta(hours=draw.choice([1, 30]))
                case "link":
                    item.link += "x"
        for _ in range(draw.randint(1, 3)):
            mark, title = words(1)[0] + "q" + words(1)[0], words(6)
            date = datetime(2024, 3, 1 + step, draw.randrange(24), draw.randrange(60), tzinfo=UTC)
            item = Item(mark, title, title[:3] + words(70), f"/{mark}", date, draw.random() < 0.25)
            for path in draw.choice([["/a"], ["/b"], ["/a", "/b"]]):
                listed[path] = [item, *listed[path][:3]]
        for path, items in listed.items():
            entries = []
            for number, item in enumerate(items, 1):
                title, link = " ".join([item.mark, *item.words]), item.link + f"?utm_source={path[1]}"
                site.pages[link] = (500, {}, "") if item.failing else page_of(title, " ".join(item.body))
                ids = {
                    "steady": item.mark,
                    "numbered": number,
                    "rotated": words(2)[0] + str(step),
                    "one": "news",
                }
                id_ = (ids | {"link": site.url + link}).get(kinds[path])
                entries.append((id_, title, " ".join(item.body[:18]), link, dated and item.date.isoformat()))
                shown.add(item.mark)
            site.pages[path] = rss(entries)
        yield shown


@pytest.mark.parametrize("seed", range(25))
def test_no_history_of_feeds_loses_an_article_or_doubles_one(site, collection, seed):
    for path in ("/a", "/b"):
        collection.feeds.add(site.url + path)
    for shown in history(random.Random(seed), site):
        assert [poll.error for poll in collection.watch(LOCAL)] == [None, None]
        assert sorted(title.split()[0] for title in stored(collection, "title")) == sorted(shown)
