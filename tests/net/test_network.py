"""Fetching, against local servers: TLS, proxies, redirects, robots.txt and the guard."""

import base64
import gzip
import json
import ssl
import threading

import pytest
import trustme
from invented import REPORT
from sites import Proxy, page_of, rss
from test_reading import read_reporting

import newsprism
from newsprism import Polling
from newsprism.errors import InputError
from newsprism.net.download import Request, download, tls_context

pytestmark = pytest.mark.usefixtures("names")

LOCAL = Polling(allow_private=True, spacing=0)
PAGE = page_of("Fares", REPORT)
# Only ever an answer to the guard's look-up. Nothing connects to it.
PUBLIC = "2600::1"


@pytest.fixture
def secure_site(new_site, monkeypatch, tmp_path):
    """Start a site whose certificate, from an authority that is trusted for the test, has the given name."""
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    tls_context.cache_clear()

    def start(name, issuer=authority):
        issuer.issue_cert(name).configure_cert(context := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))
        (site := new_site(context)).pages["/a"] = PAGE
        return site

    yield start
    tls_context.cache_clear()


def test_https_needs_a_good_certificate(secure_site):
    assert newsprism.read(f"{secure_site('localhost').url}/a")[0].text == REPORT
    for bad in (secure_site("other.example"), secure_site("localhost", trustme.CA())):
        articles, [message] = read_reporting(f"{bad.url}/a")
        assert (articles, "CERTIFICATE_VERIFY_FAILED" in message, bad.requests) == ([], True, [])


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_behind_a_proxy_that_alone_knows_the_name(secure_site, monkeypatch, scheme):
    with Proxy(secure_site("courier.example")) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{proxy.address}")
        assert download(Request("https://courier.example/a", 10**6), 10).body == PAGE.encode()
        assert proxy.asked[0].startswith("courier.example")
        with pytest.raises(InputError, match="CERTIFICATE_VERIFY_FAILED"):
            download(Request("https://other.example/a", 10**6), 10)


def test_no_proxy_goes_by_name(site, new_site, names, monkeypatch):
    site.pages["/a"], names["courier.example"] = PAGE, ["127.0.0.1"]
    with Proxy(new_site()) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        monkeypatch.setenv("NO_PROXY", "courier.example")
        assert len(newsprism.read(f"http://courier.example:{site.port}/a")) == 1
        assert proxy.asked == []


@pytest.mark.parametrize("host", ["127.0.0.1", "inner.example", "intranet", "printer.local"])
def test_the_guard_holds_behind_a_proxy(site, names, monkeypatch, host):
    names["inner.example"] = ["127.0.0.1"]
    site.pages["/a"] = (302, {"Location": f"http://{host}/b"}, "")
    with Proxy(site) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        with pytest.raises(InputError, match="--allow-private"):
            download(Request("http://courier.example/a", 10**6), 10)
        assert proxy.asked == ["http://courier.example/a"]


def test_a_name_that_turns_private_after_it_was_checked_gets_no_request(site, names):
    answers = iter([[PUBLIC]])
    names["courier.example"] = lambda: next(answers, ["127.0.0.1"])
    with pytest.raises(InputError, match="--allow-private"):
        download(Request(f"http://courier.example:{site.port}/a", 10**6), 10)
    assert site.requests == []


def test_each_address_of_a_host_is_tried(site, names):
    site.pages["/a"], names["courier.example"] = PAGE, ["127.0.0.2", "127.0.0.1"]
    assert len(newsprism.read(f"http://courier.example:{site.port}/a")) == 1


def test_a_look_up_that_hangs_does_not_outlast_the_deadline(names):
    released, answered = threading.Event(), []
    names["courier.example"] = lambda: answered.append(released.wait(60)) or ["127.0.0.1"]
    with pytest.raises(InputError, match=r"within 0\.2 seconds"):
        download(Request("http://courier.example/", 10**6), 0.2)
    assert answered == []
    released.set()


def test_redirects_keep_cookies_and_links_resolve_against_their_end(site):
    feed = rss([("1", "Ferry runs aground", "", "ferry")])
    site.pages["/feed"] = (302, {"Location": "/news/feed", "Set-Cookie": "consent=1; Path=/"}, "")
    site.pages["/news/feed"] = lambda r: feed if r.headers["Cookie"] == "consent=1" else (403, {}, "")
    assert newsprism.read(f"{site.url}/feed")[0].url == f"{site.url}/news/ferry"


def test_a_password_is_sent_to_its_server_and_shown_nowhere(cli, site, new_site, examples):
    ferry, other = examples["ferry-en"], new_site()
    login = "Basic " + base64.b64encode(b"desk:hunter2").decode()
    entries = [("", ferry.title, "", "/ferry"), ("", "Lost", "", "/lost"), ("", "Away", "", f"{other.url}/a")]
    for path, content in (("/feed", rss(entries)), ("/ferry", page_of(ferry.title, ferry.text))):
        site.pages[path] = lambda r, content=content: (
            content if r.headers["Authorization"] == login else (401, {}, "")
        )
    secret = site.url.replace("://", "://desk:hunter2@")
    runs = [
        cli("watch", f"{secret}/feed", f"{secret}/absent", "--once", "--allow-private", "--spacing", 0),
        cli("stories", f"{secret}/feed", f"{secret}/ferry", f"{secret}/absent"),
        cli("compare", f"{secret}/feed", f"{secret}/ferry"),
        *map(cli, ("feeds", "imports", "export")),
    ]
    assert [run.args[3] for run in runs if "hunter2" in run.stdout + run.stderr] == []
    assert ferry.text in [json.loads(line)["text"] for line in runs[-1].stdout.splitlines()]
    assert {headers["Authorization"] for _, _, headers in other.requests} == {None}


@pytest.mark.parametrize(
    ("media_type", "content", "named"),
    [
        ("application/pdf", "%PDF-1.4\n1 0 obj", "PDF"),
        ("text/html", "%PDF-1.4\n1 0 obj", "PDF"),
        ("application/xml", '<?xml version="1.0"?><urlset><url><loc>/a</loc></url></urlset>', "sitemap"),
        ("text/css", "body { margin: 0 }\n" * 30, "text/css"),
    ],
)
def test_what_is_no_page_becomes_no_article(site, collection, media_type, content, named):
    site.pages["/a"] = (200, {"Content-Type": media_type}, content)
    site.pages["/feed"] = rss([("1", "Fares", "A summary.", "/a")])
    articles, [message] = read_reporting(f"{site.url}/a")
    assert (articles, named in message) == ([], True)
    collection.feeds.add(f"{site.url}/feed")
    assert named in collection.watch(LOCAL)[0].notice
    assert [row["text"] for row in collection.rows()] == ["A summary."]


@pytest.mark.parametrize("declared", [True, False], ids=["in the page", "by the server"])
@pytest.mark.parametrize(
    ("label", "codec", "sentence"),
    [
        ("Shift_JIS", "cp932", "①髙橋さんのフェリーが島の近くで座礁し、乗客は全員救助されました。"),
        ("euc-kr", "cp949", "똠방각하 여객선이 섬 근처에서 좌초했으며 승객은 모두 구조되었습니다."),
        ("iso-8859-1", "cp1252", "Le ferry s’est échoué, et un “billet” coûte 4 € de plus."),
        ("iso-8859-9", "cp1254", "Feribot “karaya” oturdu, yolcuların tümü sağ kurtarıldı…"),
    ],
)
def test_charset_labels_mean_what_they_mean_to_a_browser(site, label, codec, sentence, declared):
    page = page_of("News", sentence * 6, f'<meta charset="{label}">' * declared).encode(codec)
    site.pages["/a"] = (200, {"Content-Type": "text/html" + f"; charset={label}" * (not declared)}, page)
    assert newsprism.read(f"{site.url}/a")[0].text == sentence * 6


@pytest.mark.parametrize(
    ("rules", "fetched"),
    [
        ("User-agent: news\nDisallow: /", True),
        ("User-agent: news\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: NewsPrism/1.0\nAllow: /", True),
        ("User-agent: *\nDisallow: /private\n" + "# padding\n" * 120_000, True),
        ("User-agent: *\nDisallow: /ferry\n" + "# padding\n" * 120_000, False),
    ],
    ids=["another's group", "everyone's", "ours", "large", "large, and forbidding"],
)
def test_which_robots_rules_are_ours(site, collection, examples, rules, fetched):
    collection.feeds.add(site.publish([examples["ferry-en"]]))
    site.pages["/robots.txt"] = rules
    collection.watch(LOCAL)
    assert ("/ferry-en" in site.asked()) == fetched


@pytest.mark.parametrize("way", ["home page", "feed://", "gzip"])
def test_other_ways_to_name_a_feed(site, collection, examples, way):
    url = site.publish([examples["ferry-en"]])
    site.pages["/"] = page_of(
        "Home", "Welcome.", '<link rel=alternate type="application/rss+xml" href=feed.xml>'
    )
    site.pages["/feed.gz"] = gzip.compress(site.pages["/feed.xml"].encode())
    given = {
        "home page": f"{site.url}/",
        "feed://": url.replace("http:", "feed:"),
        "gzip": f"{site.url}/feed.gz",
    }
    collection.feeds.add(given[way], typed=True)
    assert [(poll.added, poll.error) for poll in collection.watch(Polling(spacing=0, pages=False))] == [
        (1, None)
    ]


@pytest.mark.parametrize(("status", "remembered"), [(301, True), (302, False)])
def test_a_feed_that_has_moved_for_good_is_asked_there(site, collection, examples, status, remembered):
    old = site.publish([examples["ferry-en"]], "/old")
    collection.feeds.add(old)
    collection.watch(LOCAL)
    new = site.publish([examples["ferry-en"], examples["strike-en"]], "/new")
    site.pages["/old"] = (status, {"Location": "/new"}, "")
    collection.watch(LOCAL)
    site.requests.clear()
    collection.feeds.add(old)
    collection.watch(LOCAL)
    assert site.asked() == (["/new"] if remembered else ["/old", "/new"])
    assert ([feed.url for feed in collection.feeds.all()], len(collection)) == (
        [new if remembered else old],
        2,
    )


def test_a_feed_that_is_gone_is_left_alone(site, collection):
    site.pages["/feed"] = (410, {}, "")
    for _ in range(2):
        collection.feeds.add(f"{site.url}/feed")
        collection.watch(LOCAL)
    assert (site.asked(), "no longer polled" in collection.feeds.all()[0].error) == (["/feed"], True)


def test_removing_a_feed_stops_its_import(site, collection, examples):
    feed = collection.feeds.add(site.publish(list(examples.values())[:4]))
    first = f"/{next(iter(examples))}"
    page = site.pages[first]
    site.pages[first] = lambda _: collection.feeds.remove(feed.id) or page
    collection.watch(LOCAL)
    assert (len(collection), site.asked()) == (0, ["/feed.xml", "/robots.txt", first])
