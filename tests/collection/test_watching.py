import ipaddress
import json
from itertools import pairwise

import pytest
from sites import page_of, rss, trickle

import newsprism
from newsprism import Polling
from newsprism.net.guard import is_public

LOCAL = Polling(allow_private=True, spacing=0)


@pytest.fixture
def two(examples):
    return [examples["ferry-en"], examples["cholera-en"]]


def texts(collection):
    return sorted(row["text"] for row in collection.rows())


def test_full_articles_are_fetched_once_and_polls_are_conditional(collection, site, two):
    collection.feeds.add(site.publish(two))
    feed, tags = site.pages["/feed.xml"], {"ETag": '"v1"', "Last-Modified": "Tue, 04 Mar 2025 09:00:00 GMT"}
    site.pages["/feed.xml"] = lambda r: (
        (304, {}, "") if r.headers["If-None-Match"] == '"v1"' else (200, tags, feed)
    )
    assert [poll.added for poll in collection.watch(LOCAL)] == [2]
    assert texts(collection) == sorted(article.text for article in two)
    site.requests.clear()
    assert [(poll.added, poll.error) for poll in collection.watch(LOCAL)] == [(0, None)]
    [(_, _, headers)] = site.requests
    assert headers["If-Modified-Since"] == tags["Last-Modified"]


def test_a_removed_article_does_not_come_back(collection, site, two):
    collection.feeds.add(site.publish(two))
    collection.watch(LOCAL)
    collection.remove(collection.entries()[0].id)
    collection.watch(LOCAL)
    assert len(collection) == 1


def test_ids_are_scoped_by_feed(collection, site):
    for name in ("Ferry runs aground", "Trams stop"):
        site.pages[f"/{len(name)}"] = rss([("1", name, "", "")])
        collection.feeds.add(f"{site.url}/{len(name)}")
    collection.watch(LOCAL)
    assert len(collection) == 2


def test_robots_and_spacing_are_obeyed_also_after_a_redirect(collection, site, two, examples):
    collection.feeds.add(site.publish([*two, examples["strike-en"]]))
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /chol*-en\nDisallow: /secret"
    site.pages["/strike-en"] = (302, {"Location": "/secret"}, "")
    [poll] = collection.watch(Polling(allow_private=True, spacing=0.5))
    assert site.asked() == ["/feed.xml", "/robots.txt", "/ferry-en", "/strike-en"]
    assert all(later[1] - earlier[1] > 0.25 for earlier, later in pairwise(site.requests))
    assert "robots.txt" in poll.notice
    assert sorted(row["partial"] for row in collection.rows()) == [False, True, True]


def test_retry_after_outlasts_the_process(cli, site):
    site.pages["/feed.xml"] = (429, {"Retry-After": "3600"}, "")
    first = cli("watch", f"{site.url}/feed.xml", "--once")
    assert (first.returncode, "429" in first.stderr) == (3, True)
    cli("watch", "--once")
    assert site.asked() == ["/feed.xml"]
    [feed] = map(json.loads, cli("feeds").stdout.splitlines())
    assert (feed["status"], feed["last_success"]) == ("failing", None)


def test_a_page_that_failed_is_fetched_later(collection, site, two):
    collection.feeds.add(site.publish(two[:1]))
    page, site.pages["/ferry-en"] = site.pages["/ferry-en"], (500, {}, "")
    collection.watch(LOCAL)
    [summary] = collection.rows()
    site.pages["/ferry-en"] = page
    collection.watch(LOCAL)
    [whole] = collection.rows()
    assert (summary["partial"], whole["partial"], whole["text"]) == (True, False, two[0].text)
    assert whole["story"] == summary["story"]


def test_slow_and_broken_feeds_are_named_and_hold_up_no_other(collection, new_site, two):
    slow, broken, good = new_site(), new_site(), new_site()
    slow.pages["/"], broken.pages["/"] = trickle, page_of("Welcome", "Not a feed.")
    for url in (slow.url + "/", broken.url + "/", good.publish(two)):
        collection.feeds.add(url)
    collection.watch(Polling(allow_private=True, spacing=0, timeout=2))
    first, second, third = collection.feeds.all()
    assert "within 2 seconds" in first.error
    assert "not an RSS" in second.error
    assert (first.status, third.status, third.title, len(collection)) == (
        "failing",
        "working",
        "Island Courier",
        2,
    )
    assert good.requests[0][1] < first.last_error.timestamp()


def test_links_and_redirects_do_not_reach_private_addresses(cli, new_site, two, write):
    outer, inner = new_site(), new_site()
    inner.publish(two)
    outer.pages["/feed"] = rss([("1", "A link inward", "Summary.", f"{inner.url}/ferry-en")])
    outer.pages["/moved"] = (302, {"Location": f"{inner.url}/feed.xml"}, "")
    opml = write("feeds.opml", f'<opml><body><outline xmlUrl="{inner.url}/feed.xml"/></body></opml>')
    watched = cli("watch", f"{outer.url}/feed", f"{outer.url}/moved", opml, "--once", "--spacing", 0)
    read = cli("stories", f"{outer.url}/moved", opml)
    assert (watched.stderr.count("--allow-private"), read.stderr.count("--allow-private")) == (3, 2)
    assert inner.requests == []
    assert len(cli("stories", opml, "--allow-private").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "100.64.0.1",
        "224.0.0.1",
        "::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "fd00::1",
        "64:ff9b:1::808:808",
        "2002:a00:1::",
        "fec0::1",
    ],
)
def test_what_counts_as_private(address):
    assert not is_public(ipaddress.ip_address(address))


def test_a_link_to_a_file_is_not_opened(collection, site, write):
    site.pages["/feed"] = rss(
        [("1", "Headline", "Summary.", write("secret.html", page_of("S", "Secret. " * 50)).as_uri())]
    )
    collection.feeds.add(f"{site.url}/feed")
    [poll] = collection.watch(LOCAL)
    assert (texts(collection), "only http" in poll.notice) == (["Summary."], True)


def test_addresses_are_input_to_any_command(cli, site, two):
    feed = site.publish(two)
    site.pages["/old"] = (
        200,
        {"Content-Type": "text/html; charset=koi8-r"},
        page_of("Паром", "Паром сел на мель. " * 9).encode("koi8-r"),
    )
    assert [article.title for article in newsprism.read([feed, f"{site.url}/old"])] == [
        *(a.title for a in two),
        "Паром",
    ]
    compared = cli("compare", f"{site.url}/ferry-en", f"{site.url}/cholera-en", "--json")
    assert json.loads(compared.stdout)["a"] == f"{site.url}/ferry-en"


def news_sitemap(site, articles):
    site.publish(articles, "/unlisted.xml")
    news = "<news:publication_date>2024-03-14</news:publication_date><news:title>{}</news:title>"
    urls = (
        f"<url><loc>{site.url}/{a.id}</loc><news:news>{news.format(a.title)}</news:news></url>"
        for a in articles
    )
    return f'<urlset xmlns:news="http://www.google.com/schemas/sitemap-news/0.9">{"".join(urls)}</urlset>'


def test_a_home_page_leads_to_its_news_sitemap_whatever_its_name_of_the_day(collection, site, two):
    def publish(day, articles):
        listed = (f"<sitemap><loc>{site.url}/{name}.xml</loc></sitemap>" for name in ("pages", f"news-{day}"))
        site.pages["/index.xml"] = f"<sitemapindex>{''.join(listed)}</sitemapindex>"
        site.pages[f"/news-{day}.xml"] = news_sitemap(site, articles)

    site.pages |= {
        "/": page_of("Island Courier", "Welcome."),
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
    }
    collection.feeds.add(site.url + "/")
    for day in (1, 2):
        publish(day, two[:day])
        assert [(poll.added, poll.error) for poll in collection.watch(LOCAL)] == [(1, None)]
    assert texts(collection) == sorted(article.text for article in two)
    assert site.asked().count("/") == 1


def test_a_feed_is_found_in_its_usual_place(collection, site, two):
    site.pages["/"] = page_of("Island Courier", "Welcome.")
    collection.feeds.add(site.url + "/")
    assert "neither one nor a news sitemap" in collection.watch(LOCAL)[0].error
    site.publish(two, "/feed")
    assert [poll.added for poll in collection.watch(LOCAL)] == [2]
