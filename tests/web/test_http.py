import json

import feedparser
import httpx
import pytest
from invented import SATIRE
from sites import eventually, serving

import newsprism
from newsprism.examples import EXAMPLES

ROWS = {row["id"]: row for row in map(json.loads, EXAMPLES.read_text(encoding="utf-8").splitlines())}


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with (
        serving(tmp_path_factory.mktemp("http") / "news.db") as url,
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        client.post("/api/articles", json=list(ROWS.values())).raise_for_status()
        yield client


def test_the_verbs_give_what_python_gives(http):
    a, b = ROWS["ferry-en"], ROWS["ferry-de"]
    compared = http.post("/api/compare", json={"a": a, "b": b}).json()
    assert compared == json.loads(json.dumps(newsprism.compare(a, b).to_dict()))
    [scored] = http.post("/api/score", json={"articles": [a, b], "pairs": [["ferry-en", "ferry-de"]]}).json()
    assert scored["Overall"] == compared["Overall"]
    assert http.post("/api/check", json=[{"text": SATIRE}]).json() == [
        newsprism.check({"text": SATIRE})[0].to_dict()
    ]
    assert {row["story"] for row in http.post("/api/group", json=[a, b]).json()} == {
        newsprism.stories([a, b])[0].id
    }
    assert len(http.get("/api/systems").json()) == len(newsprism.systems())
    assert "/api/changes" in http.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize("path", ["/api/articles", "/api/stories", "/api/search?q=fire"])
def test_paging_covers_everything_once(http, path):
    items, offset = [], 0
    while offset is not None:
        page = http.get(httpx.URL(path).copy_merge_params({"limit": 7, "offset": offset})).json()
        items, offset = items + page["items"], page["next"]
    assert len(items) > 7
    assert items == http.get(httpx.URL(path).copy_merge_params({"limit": 1000})).json()["items"]


def test_an_articles_life(http):
    path = "/api/articles/a%2Fb%3F%20%C3%A9"
    answer = http.post(
        "/api/articles", json=[{"id": "a/b? é", "text": SATIRE, "desk": 4}, {"id": "empty"}]
    ).json()
    assert ([added["outcome"] for added in answer["articles"]], len(answer["skipped"])) == (["added"], 1)
    own, ferry = answer["articles"][0]["story"], http.get("/api/articles/ferry-en").json()["story"]
    assert http.get(path).json()["extra"] == {"desk": 4}
    assert http.get(path.replace("articles", "verdicts")).json()["verdict"] == "satire"
    assert http.post("/api/search", json={"text": SATIRE}).json()["items"][0]["story"] == own
    assert http.post(f"/api/stories/{own}/merge", json={"into": ferry}).json()["articles"] == 9
    assert http.get(f"/api/stories/{own}").json()["id"] == ferry
    moved = http.patch(path, json={"story": None}).json()
    assert http.patch(f"/api/stories/{moved['id']}", json={"pinned": True}).json()["pinned"]
    assert http.delete(path).json() == {"removed": 1}
    assert http.get(path).status_code == 404
    assert http.delete("/api/articles?before=1999-01-01").json() == {"removed": 0}
    assert {json.loads(line)["id"] for line in http.get("/api/export").text.splitlines()} == set(ROWS)


def test_tracking(http):
    path = f"/api/trackers/{http.post('/api/trackers', json={'query': 'cholera outbreak'}).json()['id']}"
    stories = http.get(path).json()["stories"]
    entries = feedparser.parse(http.get(f"{path}/feed.atom").content).entries
    assert [entry.title for entry in entries] == [story["headline"] for story in stories]
    assert any("Mozambique" in http.get(entry.link).text for entry in entries)
    assert "country,MZ" in http.get(f"{path}/counts.csv").text
    assert (http.delete(path).status_code, http.get(path).status_code) == (204, 404)


def test_an_address_sent_to_the_server_does_not_reach_a_private_one(http, site, examples, write):
    feed = site.publish([examples["ferry-en"]])
    assert "private" in http.post("/api/addresses", json={"urls": [feed]}).json()["skipped"][0]
    followed = http.post("/api/feeds", json={"url": feed}).json()
    assert "private" in eventually(lambda: http.get("/api/feeds").json()[0]["error"])
    opml = f'<opml><body><outline xmlUrl="{feed}"/></body></opml>'
    assert http.post("/compare", files={"file_a": ("a.opml", opml)}, data={"text_b": "x"}).status_code == 422
    assert site.requests == []
    assert http.delete(f"/api/feeds/{followed['id']}").status_code == 204


def test_a_local_feed_is_read_as_soon_as_the_server_is_restarted_to_allow_it(site, examples, tmp_path):
    typed = site.publish([examples["ferry-en"]]).removeprefix("http://")
    with serving(tmp_path / "local.db") as url:
        httpx.post(f"{url}/feeds", data={"urls": typed})
        assert "--allow-private" in eventually(lambda: httpx.get(f"{url}/api/feeds").json()[0]["error"])
    with serving(tmp_path / "local.db", "--allow-private", "--spacing", 0) as url:
        [entry] = eventually(lambda: httpx.get(f"{url}/api/articles").json()["items"])
    assert entry["headline"] == examples["ferry-en"].title


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/api/articles", json.dumps([str(EXAMPLES)])),
        ("POST", "/api/addresses", json.dumps({"urls": [str(EXAMPLES)]})),
        ("POST", "/api/articles", "{broken"),
        ("POST", "/api/articles", "[" * 100_000),
        ("POST", "/api/compare", '{"a": {}, "b": {"title": "x"}}'),
        ("POST", "/api/feeds", '{"url": "file:///notes.txt"}'),
        ("POST", "/api/stories/x/merge", '{"into": "\\ud83d"}'),
        ("POST", "/api/group?breadth=9", "[]"),
        ("GET", "/api/search?q=(&mode=exact", None),
        ("GET", "/api/stories?offset=" + "9" * 30, None),
        ("GET", "/api/trackers/" + "9" * 30, None),
        ("GET", "/api/export?since=soon", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_explained(http, method, path, body):
    answer = http.request(method, path, content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code in (400, 404, 422)
    assert answer.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(http, headers):
    assert http.post("/examples", headers=headers).status_code == 403
    assert http.get("/api/export", headers=headers).status_code == 403


def test_a_large_request_is_refused_with_or_without_a_length(http):
    for content in (b" " * 26_000_000, iter([b" " * 1_000_000] * 26)):
        answer = http.post("/api/articles", content=content, headers={"Content-Type": "application/json"})
        assert (answer.status_code, "25,000,000" in answer.text) == (413, True)


def test_a_token(cli, tmp_path):
    assert "needs a token" in cli("serve", "--host", "0.0.0.0").stderr
    with serving(tmp_path / "news.db", "--token", "a-long-secret") as url:
        tries = [
            {},
            {"headers": {"Authorization": "Bearer wrong"}},
            {"headers": {"Authorization": "Bearer a-long-secret"}},
            {"auth": ("", "a-long-secret")},
        ]
        assert [httpx.get(f"{url}/api/stories", **how).status_code for how in tries] == [401, 401, 200, 200]
