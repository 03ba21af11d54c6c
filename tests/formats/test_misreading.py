"""Files as people have them: each is read right, or the message names the cause."""

import io
import json
import re
import zipfile
from datetime import UTC

import openpyxl
import pytest
from invented import REPORT, SATIRE
from paths import TESTS
from sites import page_of
from test_reading import read_reporting, table

import newsprism
from newsprism import NewsprismError

CASES = TESTS / "cases" / "misread"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())
ROWS = [
    ["Ferry runs aground off the island", REPORT, "25/03/2024", "Island Courier"],
    ["Local man stares at the harbour", SATIRE, "26/03/2024", "The Lantern"],
]


def sheet_of(header, rows=ROWS, **dialect):
    return table([dict(enumerate(row)) for row in rows], header, **dialect)


def essentials(articles):
    return [[a.title, a.text, a.published and f"{a.published:%d/%m/%Y}"] for a in articles]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_cases(name):
    (articles, _), wanted = read_reporting(CASES / name), dict(EXPECTED[name])
    assert len(articles) == wanted.pop("count")
    assert [word for word in wanted.pop("text_lacks", []) for a in articles if word in a.text] == []
    for field, values in wanted.items():
        for article, value in zip(articles, values, strict=True):
            if field == "text_contains":
                assert value in article.text
            elif field == "published":
                assert f"{article.published.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}".startswith(value)
            else:
                assert getattr(article, field) == value


def test_the_real_exports_are_read_or_named(shared):
    alerts, _ = read_reporting(shared / "exports/google_alerts_atom.xml")
    assert (len({a.source for a in alerts}), {"google.com" in a.url for a in alerts}) == (15, {False})
    assert [len(a.text) > 2000 for a in newsprism.read(shared / "exports/HuffPostCanada.xml")] == [True, True]
    articles, [message] = read_reporting(shared / "exports/wired_main_site.html")
    assert (articles, "front page" in message) == ([], True)


@pytest.mark.parametrize(
    "header", [["Titre", "Texte", "Date", "Source"], ["Kop", "Bericht", "Verschenen", "Krant"], list("ABCD")]
)
def test_unfamiliar_columns_are_known_by_their_content(write, header):
    path = write("a.csv", "Presseschau, März\n\n" + sheet_of(header, delimiter=";"))
    assert essentials(newsprism.read(path)) == [row[:3] for row in ROWS]


def test_what_was_used_is_in_the_result_and_the_terminal(cli, write, tmp_path, collection):
    path = write("in/a.csv", sheet_of(["headline", "copy", "seen", "desk"]))
    other = write("in/notes.docx", "PK")
    [use] = (reading := collection.add(tmp_path / "in").reading).columns
    assert (use.used, use.unused) == ({"headline": "title", "copy": "text", "seen": "published"}, ["desk"])
    assert (sorted(use.by_content), reading.used, list(reading.unused)) == (
        ["copy", "seen"],
        [str(path)],
        [str(other)],
    )
    said = cli("stories", "in").stderr
    assert re.search(r"copy as text \(by its content\).*not used: desk\nNot used: in/notes.docx", said)


@pytest.mark.parametrize(
    ("header", "rows", "option"),
    [
        (["title", "original", "translated"], [["Fares", REPORT, SATIRE]], "--column text="),
        (["title", "from", "to"], [["Fares", "2024-03-01", "2024-03-09"]], "--column published="),
        (["title", "date"], [["A", "24/03/04"], ["B", "24/03/05"]], "ymd"),
        (["title", "date"], [["A", "24/03/04"]], "ymd"),
    ],
)
def test_where_the_content_leaves_a_doubt_it_asks(write, header, rows, option):
    with pytest.raises(NewsprismError, match=option):
        newsprism.read(write("a.csv", sheet_of(header, rows)))


@pytest.mark.parametrize(
    ("dates", "order", "first"),
    [(["24/03/04", "24/03/05"], "ymd", "2024-03-04"), (["25/03/24", "04/03/24"], None, "2024-03-25")],
)
def test_years_of_two_digits(write, dates, order, first):
    path = write("a.csv", sheet_of(["title", "date"], zip("AB", dates, strict=True)))
    assert str(newsprism.read(path, date_order=order)[0].published.date()) == first


def test_the_day_that_a_row_was_collected_is_not_its_date(write):
    assert (
        newsprism.read(write("a.csv", "title,scraped_at,shares\nFares,2024-03-04,20240304\n"))[0].published
        is None
    )


def test_only_the_sheets_with_articles_are_read(tmp_path):
    book = openpyxl.Workbook()
    for name, rows in {
        "Codebook": [
            ["Variable", "Description"],
            ["Titel", "The headline"],
            ["title", "The same in English"],
        ],
        "Old": [["title"], ["A draft"]],
        "March": [["title", "text", "date"], ROWS[0][:3]],
        "März": [["Titel", "Meldung", "Datum"], ROWS[1][:3]],
    }.items():
        list(map(book.create_sheet(name).append, rows))
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    articles = newsprism.read(path)
    assert essentials(articles) == [row[:3] for row in ROWS]
    assert articles.reading.unused == {f"{path}[Codebook]": "a codebook", f"{path}[Old]": "hidden"}


def test_an_id_that_a_spreadsheet_has_rounded_is_not_passed_off(write):
    articles, [message] = read_reporting(write("a.csv", "id,title\n1.76543E+18,A\n7,B\n"))
    assert ([a.id for a in articles], "lost its last digits" in message) == (["7"], True)


def test_a_tag_that_a_text_quotes_stays():
    text = "The bug let a <b> tag through, and 3 < 4 &copy=1."
    assert newsprism.read([{"text": text}])[0].text == text


def test_stray_quotation_marks_swallow_no_rows(write, caplog):
    content = 'id\ttitle\ttext\n1\t"Stop it\tA\n2\tFares\tB\n3\tEnough"\tC\n'
    assert [a.title for a in newsprism.read(write("a.tsv", content))] == ['"Stop it', "Fares", 'Enough"']
    newsprism.read(write("a.csv", content.replace("\t", ",")))
    assert "seems to hold whole rows" in caplog.text


def test_a_skipped_row_is_named_as_a_spreadsheet_shows_it(write):
    _, [message] = read_reporting(write("a.csv", 'title,text\nA,"one\ntwo\nthree"\nB,C,too many\n'))
    assert "a.csv:5: row 3:" in message


@pytest.mark.parametrize(
    "title", ["Access denied to flood victims in Selwick", "404-metre bridge opens in Selwick"]
)
def test_a_brief_that_starts_like_an_error_is_news(write, title):
    text = "A bridge in Selwick opens on Monday, and flood victims will have access to it first."
    assert newsprism.read(write("a.html", page_of(title, text)))[0].title == title


def test_saved_pages_with_only_what_their_site_repeats(write, tmp_path):
    for number in range(5):
        write(
            f"in/{number}.html",
            page_of(f"Quay report {number}", "Members can sign in here to see everything we publish."),
        )
    write("in/fares.html", page_of("Fares", REPORT))
    articles, skipped = read_reporting(tmp_path / "in")
    assert ([a.title for a in articles], ["site repeats" in one for one in skipped]) == (
        ["Fares"],
        [True] * 5,
    )


def zipped(name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, REPORT)
    return packed.getvalue()


@pytest.mark.parametrize("name", ["a", "a.txt", "a.csv"])
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (f"%PDF-1.4\n({REPORT})", "PDF"),
        (zipped("word/document.xml"), "Word"),
        (zipped("ppt/presentation.xml"), "PowerPoint"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old Word"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "image"),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_a_kind_that_cannot_be_read_is_named(write, name, content, kind):
    articles, [message] = read_reporting(write(name, content))
    assert (articles, kind in message) == ([], True)


def test_an_export_of_many_articles_is_not_taken_for_one(write):
    articles, skipped = read_reporting(
        write("a.txt", f"1 of 2 DOCUMENTS\n{REPORT}\n2 of 2 DOCUMENTS\n{SATIRE}")
    )
    assert ([article.text for article in articles], skipped) == (
        [" ".join(REPORT.split()), " ".join(SATIRE.split())],
        [],
    )


def test_check_gives_the_ids_that_stories_does(write):
    path = write("a.csv", "title,date\nFares rise,2024-03-04\nFares rise,2024-03-05\n")
    assert [verdict.article.id for verdict in newsprism.check(path)] == [a.id for a in newsprism.read(path)]
    assert (
        len(newsprism.check(write("b.csv", "title,date\nFares rise,01/02/2024\nFares rise,01/03/2024\n")))
        == 2
    )
