"""Press archives, services, wires and documents. The samples in `cases/formats` are invented."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import pypdfium2
import pytest
from paths import TESTS
from test_reading import read_reporting

import newsprism
from newsprism.formats.declared.exports import EXPORTS
from newsprism.formats.declared.services import SERVICES
from newsprism.formats.declared.values import date_in
from newsprism.formats.declared.wires import SITEMAP, WIRES

CASES = TESTS / "cases" / "formats"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())
DOCUMENTS = ("pdf", "rtf", "markdown", "mail", "workbook")


def text(name):
    return (CASES / name).read_text(encoding="utf-8")


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def word(paragraphs):
    with zipfile.ZipFile(CASES / "nexis_uni.docx") as sample:
        parts = {name: sample.read(name) for name in sample.namelist()}
    start = parts["word/document.xml"].decode().partition("<w:p>")[0]
    body = "".join(f"<w:p><w:r><w:t>{one}</w:t></w:r></w:p>" for one in paragraphs)
    return zipped(parts | {"word/document.xml": f"{start}{body}</w:body></w:document>"})


def check(articles, wanted):
    assert len(articles) == wanted["count"]
    for field in wanted.keys() & {"title", "source", "partial", "lang"}:
        assert [getattr(article, field) for article in articles] == wanted[field]
    for article, date, part in zip(articles, wanted["published"], wanted["text_contains"], strict=True):
        spelled = article.published and f"{article.published.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        assert (spelled and spelled[: len(date)]) == date
        assert part in article.text
        assert not [unwanted for unwanted in wanted["text_lacks"] if unwanted in article.text]


@pytest.mark.parametrize(
    "kind", [*{one.name: 0 for one in (*EXPORTS, *SERVICES, *WIRES, SITEMAP)}, *DOCUMENTS]
)
def test_every_format_has_a_sample_that_reads_right_by_every_way_in(kind, write, site):
    samples = [name for name, wanted in EXPECTED.items() if wanted["format"] == kind]
    assert samples
    for name in samples:
        content = site.pages[f"/{name}"] = (CASES / name).read_bytes()
        ways = (
            CASES / name,
            write(f"in-{name}/deep/{name}", content).parents[1],
            write(f"{name}.gz", gzip.compress(content)),
            write("all.zip", zipped({f"a/{name}": content, f"__MACOSX/._{name}": b"\0"})),
        )
        # Without a name or a type, Markdown is plain text.
        site.pages[f"/{name}"] = (
            200,
            {"Content-Type": "text/markdown"} if kind == "markdown" else {},
            content,
        )
        for way in (*ways, f"{site.url}/{name}"):
            articles, skipped = read_reporting(way)
            check(articles, EXPECTED[name])
            assert not skipped


def test_real_exports(shared):
    counts = {
        "nexis_sample.TXT": 10,
        "nexis_uni_sample.DOCX": 10,
        "lexisnexis_test_en.html": 2,
        "factiva_test.html": 2,
        "factiva_amcat.htm": 9,
        "europresse_test2.html": 4,
        "nyt_articlesearch.json": 10,
    } | dict.fromkeys(
        ["ninjs14_simple.json", "ninjs21_dpa_text.json", "ap-nitf.xml", "ansa-newsmlg2-text.xml"], 1
    )
    for name, count in counts.items():
        articles, skipped = read_reporting(shared / "exports" / name)
        assert (len(articles), skipped) == (count, [])
        assert all(a.title and a.text and a.published and (a.source or "ninjs14" in name) for a in articles)
        assert not [a.id for a in articles for mark in ("LOAD-DATE", "Load-Date", "<p") if mark in a.text]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_export_may_have_any_encoding_and_line_ends(write, encoding):
    content = text("nexis_classic.txt").lstrip("\ufeff").replace("harbour office", "café’s owner")
    articles = newsprism.read(write("a.TXT", content.replace("\n", "\r\n").encode(encoding)))
    assert (len(articles), "café’s owner" in articles[0].text) == (3, True)


def test_a_cut_export_says_how_many_are_missing(write):
    articles, [message] = read_reporting(write("a.txt", text("nexis_classic.txt").partition("3 of 3")[0]))
    assert (len(articles), "says that it has 3 articles, and 2 were found" in message) == (2, True)


def test_what_looks_like_a_label_stays_in_the_text(write):
    lines = "VELMORA: Boats stayed in.\n\nWHEN: March 14, 2024\n\nNOTE: Bring boots.\n\nA ferry with"
    first = newsprism.read(write("a.txt", text("nexis_classic.txt").replace("A ferry with", lines)))[0]
    assert first.text.startswith(lines.replace("\n\n", "\n"))


@pytest.mark.parametrize(
    "line",
    [
        "March 14, 2024 Thursday",
        "Région, jeudi 14 mars 2024, p. 3",
        "14 de marzo de 2024",
        "2024年3月14日",
        "14 марта 2024 г.",
    ],
)
def test_dates_in_the_users_language(line):
    assert date_in(line) == datetime(2024, 3, 14)


def test_a_time_keeps_its_zone():
    assert date_in("March 14, 2024 Thursday 9:30 PM EST") == datetime(2024, 3, 15, 2, 30, tzinfo=UTC)


def test_a_word_document_is_one_article(write):
    [article] = newsprism.read(
        write("fares.docx", word(["Fares rise", "Tickets cost more.", "End of Document"]))
    )
    assert (article.id, article.title, article.text) == (
        "fares",
        "Fares rise",
        "Tickets cost more.\nEnd of Document",
    )


def test_a_scanned_pdf_says_that_it_has_no_text(tmp_path):
    (document := pypdfium2.PdfDocument.new()).new_page(200, 200)
    document.save(tmp_path / "a.pdf")
    assert "has no text" in read_reporting(tmp_path / "a.pdf")[1][0]


def test_entities_are_not_expanded_and_nothing_is_fetched(write, site):
    secret = write("secret.txt", "Zorblatt")
    declared = (
        f'<!DOCTYPE nitf SYSTEM "{site.url}/a.dtd" [<!ENTITY a SYSTEM "{secret.as_uri()}">'
        f'<!ENTITY b SYSTEM "{site.url}/b"><!ENTITY c "Zorblatt">]><nitf>'
    )
    [article] = newsprism.read(
        write("a.xml", text("nitf.xml").replace("<nitf>", declared).replace("A ferry", "&a;&b;&c;A ferry"))
    )
    opml = f'<opml><body><outline xmlUrl="{site.url}/feed"/></body></opml>'
    index = f"<sitemapindex><sitemap><loc>{site.url}/news.xml</loc></sitemap></sitemapindex>"
    assert len(read_reporting(write("a.zip", zipped({"a.xml": opml, "b.xml": index})))[1]) == 2
    assert (article.text[:7], site.requests) == ("A ferry", [])


def test_a_zip_bomb_is_refused(write):
    [message] = read_reporting(write("a.zip", zipped({"a.txt": bytes(210_000_000)})))[1]
    assert "the limit is 200 times" in message


@pytest.mark.parametrize("name", sorted(EXPECTED))
def test_damage_gives_articles_or_a_message(name, write):
    whole, draw = (CASES / name).read_bytes(), random.Random(name)
    for _ in range(3 if EXPECTED[name]["format"] in ("pdf", "workbook") else 25):
        start, end = sorted(draw.choices(range(1, len(whole)), k=2))
        try:
            articles, _ = read_reporting(write(name, whole[:start] + whole[end:] * draw.randrange(2)))
        except newsprism.NewsprismError:
            continue
        assert all(article.title or article.text for article in articles)


def test_a_table_needs_none_of_the_libraries(write):
    script = "import sys, newsprism.cli; newsprism.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, write("a.csv", "title\nFares rise\n")], text=True
    )
    assert not {"docx", "pypdfium2", "striprtf", "markdown_it"} & set(loaded.split())
