"""Every page and action of the web app, in a real browser against a real server."""

import csv
from contextlib import contextmanager
from dataclasses import replace

import pytest
from invented import REPORT, SATIRE, many_rows
from playwright.sync_api import expect
from sites import serving

from newsprism import Article, Collection
from newsprism.examples import EXAMPLES

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    db = tmp_path_factory.mktemp("web") / "news.db"
    with serving(db, "--allow-private", "--spacing", 0) as url, Collection(db) as collection:
        yield url, collection


@pytest.fixture
def stored(server):
    """The served collection, emptied."""
    _, collection = server
    collection.remove(before="2200-01-01")
    for feed in collection.feeds.all():
        collection.feeds.remove(feed.id)
    for tracker in collection.trackers.all():
        collection.trackers.remove(tracker.id)
    return collection


@contextmanager
def tab(browser, url, **options):
    """A page that must log no error, and ask no other host for anything."""
    page, faults = browser.new_page(base_url=url, **options), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
    page.on(
        "dialog",
        lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog.message),
    )
    yield page
    page.close()
    assert not faults


@pytest.fixture
def page(browser, server, stored):
    with tab(browser, server[0]) as opened:
        yield opened


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def follow(scope, name):
    scope.get_by_role("link", name=name).first.click()


def test_the_first_run_and_the_front_page(page, stored):
    page.goto("/")
    press(page, "Load the examples")
    expect(page.locator(".story").first).to_contain_text("8 articles")
    expect(page.locator("#growing")).to_contain_text("in a day")
    press(page, "Mark as seen")
    expect(page.locator("#new")).to_contain_text("Nothing new")
    stored.add(Article(title="Fares rise", text=REPORT))
    page.reload()
    expect(page.locator("#new li")).to_have_text(["Fares rise 1 article English"])
    follow(page, "All new stories")
    expect(page.locator(".story").first).to_contain_text("new")


@pytest.mark.parametrize(
    ("label", "value", "count"),
    [
        ("Language", "Arabic", 1),
        ("Country", "Mozambique", 1),
        ("Source", "Harbour Bulletin", 1),
        ("From", "2040-01-01", 0),
    ],
)
def test_filters(page, stored, examples, label, value, count):
    stored.add([a for id_, a in examples.items() if id_.startswith(("ferry", "cholera-e", "cholera-p"))])
    page.goto("/")
    page.get_by_text("Filter by date").click()
    field = page.locator(".filters label", has_text=label).locator("input, select").first
    field.fill(value) if label == "From" else field.select_option(label=value)
    press(page, "Apply")
    page.wait_for_url("**country=*")
    expect(page.locator(".story")).to_have_count(count)
    follow(page, "Clear")
    expect(page.locator(".story")).to_have_count(2)


def test_an_upload_shows_its_progress_and_skipped_rows(page, write):
    page.goto("/")
    files = [
        write("many.jsonl", many_rows(240)),
        write("odd.csv", "Story;Date\nFerry aground;01/02/2031\n;x\n"),
    ]
    page.get_by_label("Spreadsheets").set_input_files(files[0])
    press(page, "Upload")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("240 articles added")
    follow(page, "Add more")
    page.get_by_label("Spreadsheets").set_input_files(files[1])
    page.get_by_text("If a file is not understood").click()
    page.get_by_label("The column with the text").fill("Story")
    page.get_by_label("01/02/2031 means").select_option("dmy")
    press(page, "Upload")
    expect(page.get_by_role("status")).to_contain_text("1 article added")
    expect(page.locator("#skipped li")).to_contain_text(["odd.csv:3"])
    page.goto("/stories?order=largest")
    follow(page, "Next")
    follow(page, "Previous")
    expect(page.locator(".story")).to_have_count(25)


def test_feeds(page, stored, site, examples, write):
    # Other tests have stored and removed the examples, and a feed does not bring those back.
    text = "The harbour at Velmora reopened on Monday, after nine days in which divers cleared its channel."
    fresh = replace(examples["ferry-en"], id="harbour", title="Harbour reopens", text=text, url=None)
    page.goto("/")
    page.get_by_label("Addresses of").fill(site.publish([fresh]))
    press(page, "Follow")
    expect(page.locator(".status")).to_have_text(["working"])
    opml = write("list.opml", f'<opml><body><outline xmlUrl="{site.url}/gone"/></body></opml>')
    page.get_by_label("OPML file").set_input_files(opml)
    press(page, "Import OPML")
    follow(page, "See the feeds")
    expect(page.locator(".status")).to_have_text(["failing", "working"])
    page.goto("/")
    follow(page, "1 feed is failing")
    expect(page.locator(".problem")).to_contain_text("404")
    press(page, "Remove")
    expect(page.locator(".status")).to_have_text(["working"])
    with stored._database.write() as connection:
        connection.execute("UPDATE feeds SET last_new = last_new - 9 * 86400")
    page.reload()
    expect(page.locator(".status")).to_have_text(["quiet"])
    site.publish(
        [fresh, replace(fresh, id="market", title="Market moves", text="Its stalls go to the square.")]
    )
    press(page, "Check now")
    expect(page.locator(".status")).to_have_text(["working"])
    assert len(stored) == 2


def test_a_story_and_its_actions(page, stored, examples):
    stored.add(EXAMPLES)
    page.goto("/")
    follow(page.locator(".story").first, "Naxos")
    expect(page.locator("aside")).to_contain_text("Greece")
    expect(page.get_by_text(examples["ferry-wire-1"].title)).to_be_hidden()
    page.get_by_text("2 copies of this text").click()
    expect(page.get_by_text(examples["ferry-wire-1"].title)).to_be_visible()
    press(page.locator(".timeline > li", has_text="Fähre"), "Move out")
    expect(page.locator("main")).to_contain_text("7 articles")
    away = stored.entry("ferry-de").story
    follow(page, "Merge with")
    press(page.locator(".story", has_text="Fähre"), "Merge")
    expect(page.locator("main")).to_contain_text("8 articles")
    page.goto(f"/stories/{away}")
    press(page, "Dismiss")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    page.goto("/")
    expect(page.locator("main")).not_to_contain_text("Thalia Star")
    last = page.locator(".story h3").last.inner_text()
    press(page.locator(".story").last, "Pin")
    expect(page.locator(".story h3").first).to_have_text(last)
    press(page, "Unpin")
    follow(page, "All top stories")
    follow(page, "Dismissed")
    press(page, "Restore")
    expect(page.locator(".story")).to_have_count(0)


def test_an_article(page, stored, examples):
    text = f"😀 ﬁne e\u0301. {SATIRE}"
    stored.add([*examples.values(), Article(id="../a?b#c", title="Local man stares", text=text)])
    page.goto("/stories?order=new")
    follow(page, "Local man stares")
    follow(page.locator(".timeline"), "Local man stares")
    expect(page.locator(".verdict")).to_have_text("reads like satire")
    assert page.locator(".text").text_content() == text
    spans = {text[s.start : s.end] for s in stored.verdict("../a?b#c").sentences if s.weight > 0}
    assert set(page.locator("mark.heat").all_text_contents()) == spans != set()
    press(page, "Remove")
    expect(page.locator("main")).not_to_contain_text("Local man")
    page.goto("/article?id=ferry-ar")
    expect(page.locator(".verdict")).to_have_text("unsure")
    expect(page.locator(".text")).to_have_css("direction", "rtl")
    expect(page.locator("#abroad")).to_contain_text(examples["ferry-zh"].title)
    follow(page, "Similar articles")
    expect(page.locator("#results")).to_contain_text(examples["ferry-en"].title)


def test_compare_by_pasting_uploading_and_picking(page, stored, examples, write):
    stored.add(EXAMPLES)
    page.goto("/compare")
    page.get_by_label("First article's text").fill(examples["ferry-en"].full_text)
    page.get_by_label("Second article's file").set_input_files(write("b.txt", examples["ferry-es"].full_text))
    press(page, "Compare")
    expect(page.locator(".scores tr")).to_have_count(7)
    assert page.locator("mark#a1, mark#b1").count() == 2
    page.goto("/article?id=strike-en")
    follow(page, "Compare with")
    page.get_by_label("Look for an article").fill("mosaic")
    press(page, "Find")
    page.wait_for_url("**q=mosaic")
    follow(page, "Pick")
    expect(page.locator("h1")).to_have_text("These articles are very dissimilar")


def test_search_and_tracking_by_keyboard(page, stored):
    def downloaded(name):
        with page.expect_download() as download:
            follow(page, name)
        with download.value.path().open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    stored.add(EXAMPLES)
    stored.remove("round-up")
    page.goto("/")
    for _ in range(9):
        page.keyboard.press("Tab")
    page.keyboard.type("cholera outbreak\n")
    expect(page.locator(".chart")).to_be_visible()
    assert downloaded("Download CSV")[0]["id"].startswith("cholera")
    page.get_by_role("button", name="Track this query").press("Enter")
    expect(page.locator(".story")).to_have_count(1)
    expect(page.locator("aside")).to_contain_text("Mozambique")
    assert {row["by"] for row in downloaded("Counts as CSV")} == {"day", "country", "language", "source"}
    assert len(downloaded("Stories as CSV")) == 1
    follow(page, "Tracking")
    page.get_by_label("Query to track").fill("interest rates")
    press(page, "Track")
    expect(page.locator("main")).to_contain_text("Nothing relevant so far")
    press(page, "Stop tracking")
    expect(page.locator(".tiles h3")).to_have_text(["cholera outbreak"])
    page.goto("/search?q=ferry+AND")
    expect(page.get_by_role("alert")).to_contain_text("unfinished")


def test_every_page_fits_a_dark_phone_and_keeps_text_as_text(browser, server, stored, examples):
    markup = '"><img src=x onerror=alert(1)><script>alert(2)</script>' + "W" * 90
    odd = replace(examples["ferry-en"], id=markup, title=markup, source=markup, url="javascript:alert(3)")
    stored.add([odd, replace(odd, id="odd", text=odd.text + markup), examples["ferry-de"]])
    story, tracker = stored.entry("odd").story, stored.track(markup, mode="meaning").id
    paths = [
        "/",
        "/stories",
        f"/stories/{story}",
        f"/stories/{story}/merge",
        "/article?id=odd",
        "/search?q=ferry",
    ]
    paths += [
        "/tracking",
        f"/tracking/{tracker}",
        "/compare",
        "/compare?a=odd&b=ferry-de",
        "/feeds",
        "/add",
        "/api",
    ]
    with tab(browser, server[0], viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        for path in paths:
            assert page.goto(path).ok
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
            assert page.locator("main :is(img, script, a[href^=javascript])").count() == 0, path
            expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
        assert page.request.get("/stories/none").status == 404


def test_headlines_come_in_the_readers_language(browser, server, stored, examples):
    stored.add(EXAMPLES)
    with tab(browser, server[0], locale="es-MX") as page:
        page.goto("/")
        expect(page.locator(".story h3").first).to_have_text(examples["ferry-es"].title)
        expect(page.get_by_text("Translate into English")).to_have_count(0)


def test_translations_are_marked(browser, tmp_path, collection):
    collection.add(
        Article(id="de", title="Das Haus ist klein.", text="Der Hund schläft im Garten.", lang="de")
    )
    with (
        serving(tmp_path / "news.db", "--translator", "google/flan-t5-small") as url,
        tab(browser, url) as page,
    ):
        page.goto("/article?id=de")
        page.get_by_role("link", name="Translate into English").click(timeout=120_000)
        expect(page.locator("h1")).to_contain_text("house")
        expect(page.locator("h1 .tag")).to_have_text("machine-translated from German")
        expect(page.locator(".translated")).to_contain_text("machine-translated lead")
        follow(page, "Show the originals")
        expect(page.locator("h1")).to_have_text("Das Haus ist klein.")
