import gzip
import io
import json
import re
from collections import Counter
from statistics import mean

import pytest
import webencodings
from invented import REPORT, SATIRE
from sites import page_of, rss
from test_reading import read_reporting
from warcio import StatusAndHeaders, WARCWriter

import newsprism
from newsprism.formats.pages import page_fields

NOTICE = (
    "We and our 312 partners use cookies and similar technologies to store and "
    "access information on your device, "
    "to measure audiences and to personalise advertising."
)


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (page_of("Island Courier", f"{NOTICE}\nAccept all\nManage settings"), "consent wall"),
        (
            f'<html><body><div id="cookie-consent"><h1>Hello</h1><p>{NOTICE}</p></div></body></html>',
            "consent wall",
        ),
        (
            page_of(
                "Küstenbote", "Wir und unsere Partner verwenden Cookies, um Inhalte und Werbung anzupassen."
            ),
            "consent wall",
        ),
        (
            page_of(
                "提示",
                "我们使用Cookie来改善您的浏览体验，并向您展示个性化的内容和广告。继续浏览即表示您同意我们的政策。",
            ),
            "consent wall",
        ),
        (
            page_of(
                "404 - Island Courier",
                "Sorry. Try the search box, or go back to our front page for the news.",
            ),
            "error page",
        ),
        (
            page_of("Oops", "The page you are looking for does not exist, or it has been moved elsewhere."),
            "error page",
        ),
        (
            page_of("Just a moment...", "Checking your browser before you reach the Island Courier."),
            "error page",
        ),
        (
            "<html><head><title>Island Courier</title></head><body><div id=app></div></body></html>",
            "no article text|empty",
        ),
        ("", "empty"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_is_no_article_is_refused_with_its_reason(write, page, reason):
    articles, [message] = read_reporting(write("a.html", page))
    assert articles == []
    assert re.search(reason, message)


@pytest.mark.parametrize("banner", [f'<div class="cookie-banner"><p>{NOTICE}</p></div>', f"<p>{NOTICE}</p>"])
def test_a_banner_stays_out_of_the_text(write, banner):
    page = page_of("Fares", REPORT).replace("<article>", f"<article>{banner}")
    assert newsprism.read(write("a.html", page))[0].text == REPORT


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Regulator fines sites over cookies", f'{REPORT}\nOne banner said only "we use cookies".\n{SATIRE}'),
        ("404 passengers rescued", REPORT[:300]),
    ],
)
def test_news_about_such_things_is_news(write, title, text):
    assert newsprism.read(write("a.html", page_of(title, text)))[0].text == text


@pytest.mark.parametrize(
    ("parts", "partial"),
    [
        ({"after": "<div>Subscribe now to continue reading.</div>"}, True),
        ({"head": '<script type="application/ld+json">{"isAccessibleForFree": false}</script>'}, True),
        ({"after": "<footer>Like our work? Subscribe for 4 euros a month.</footer>"}, False),
    ],
)
def test_a_teaser_is_marked_and_gets_no_verdict(write, parts, partial):
    [verdict] = newsprism.check(write("a.html", page_of("Local man stares", SATIRE, **parts)))
    assert (verdict.article.partial, verdict.verdict) == (partial, "unsure" if partial else "satire")


@pytest.mark.parametrize(
    ("stated", "path", "date", "extra"),
    [
        ("2021-03-04T10:00:00+01:00", "2019/01/02/a", "2021-03-04", {"date_source": "metadata"}),
        (None, "2019/01/02/a", "2019-01-02", {"date_source": "address"}),
        ("2021-03", "2019/01/a", None, {}),
        ("2099-03-04", "a", "2099-03-04", {"date_source": "metadata", "date_in_future": True}),
    ],
)
def test_dates_have_a_source_and_are_never_invented(write, stated, path, date, extra):
    head = f'<link rel="canonical" href="https://example.org/{path}">'
    head += f'<meta property="article:published_time" content="{stated}">' if stated else ""
    [article] = newsprism.read(
        write("a.html", page_of("Fares", REPORT, head, after="<footer>© 2018</footer>"))
    )
    assert (article.published and str(article.published.date()), article.extra) == (date, extra)


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("gb2312", "渡轮在海岛附近搁浅，所有乘客都已获救，港口方面正在调查事故原因。"),
        ("shift_jis", "フェリーが島の近くで座礁し、乗客は全員救助されました。原因を調べています。"),
        (
            "windows-1250",
            "Trajekt uvázl na mělčině, všichni cestující byli zachráněni, příčina se vyšetřuje. ",
        ),
        ("windows-1251", "Паром сел на мель у острова, все пассажиры спасены, причины выясняются. "),
    ],
)
def test_legacy_pages_equal_their_twins(write, encoding, sentence):
    def page(charset):
        return page_of(sentence[:8], sentence * 8, f'<meta charset="{charset}">')

    twin = newsprism.read(write("new/a.html", page("utf-8")))
    assert newsprism.read(write("a.html", page(encoding).encode(encoding))) == twin
    assert newsprism.read(write("a.html", page("koi8-r").encode(encoding)), encoding=encoding) == twin


def test_a_saved_pages_frames_are_not_articles(write, tmp_path):
    write("Fares.html", page_of("Fares", REPORT))
    write("Fares_files/advert.html", page_of("Advert", SATIRE))
    assert [article.id for article in newsprism.read(tmp_path)] == ["Fares"]


@pytest.mark.parametrize("packed", [True, False])
def test_a_cut_archive_gives_its_whole_records_and_says_where_it_broke(write, packed):
    archive, ends = io.BytesIO(), []
    writer = WARCWriter(archive, gzip=packed)
    for number in range(3):
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        body = io.BytesIO(page_of(f"Report {number}", REPORT).encode())
        writer.write_record(
            writer.create_warc_record(f"https://example.org/{number}", "response", body, http_headers=headers)
        )
        ends.append(archive.tell())
    assert [len(part) for part in read_reporting(write("a.warc", archive.getvalue()))] == [3, 0]
    for cut in range(ends[1] + 3, ends[2] - 30, 37):
        articles, skipped = read_reporting(write("a.warc", archive.getvalue()[:cut]))
        assert [article.title for article in articles] == ["Report 0", "Report 1"]
        assert re.search(r"(at byte|after) [\d,]+", skipped[0])


def test_a_feeds_markup_becomes_text_and_repeated_ids_stay_distinct(write):
    entries = [
        ("1", "Fish & chips", "<p>One &lt; two.</p><script>x()</script><p>Three.</p>", ""),
        ("1", "Other", "", ""),
    ]
    first, second = newsprism.read(write("a.xml", rss(entries)))
    assert (first.title, first.text, first.source, first.published) == (
        "Fish & chips",
        "One < two.\nThree.",
        "Island Courier",
        None,
    )
    assert first.id != second.id


def test_a_cut_feed_gives_its_whole_entries_and_says_so(write):
    content = rss([("1", "Ferry aground", "", ""), ("2", "Trams stop", "", "")])
    articles, [message] = read_reporting(write("a.xml", content[: content.index("</item>") + 10]))
    assert (articles[0].title, "faulty XML" in message) == ("Ferry aground", True)


def listed(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def test_the_real_pages(shared):
    scores = []
    for gold in listed(shared / "html/gold.jsonl"):
        [article] = newsprism.read(shared / "html" / gold["file"])
        if gold["text"]:
            unit = r"\w" if gold["lang"] in ("zh", "ja") else r"\w+"
            found, wanted = (Counter(re.findall(unit, text.lower())) for text in (article.text, gold["text"]))
            scores.append(2 * (found & wanted).total() / (found.total() + wanted.total()))
        else:
            markup = gzip.decompress((shared / "html" / gold["file"]).read_bytes())
            assert article.text == page_fields(webencodings.decode(markup, gold["encoding"])[0])["text"]
    assert (len(scores), mean(scores) >= 0.9) == (55, True)


def test_the_real_feeds(shared):
    for gold in listed(shared / "feeds/index.jsonl"):
        articles, skipped = read_reporting(shared / "feeds" / gold["file"])
        assert len(articles) == gold["entries"], gold["file"]
        assert articles[0].title == " ".join(gold["first_title"].split())
        assert skipped == []


def test_the_real_archives(shared):
    assert [len(newsprism.read(path)) for path in shared.glob("warc/*.warc*")] == [1, 1, 1]
