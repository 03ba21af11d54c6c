import bz2
import csv
import gzip
import io
import json
import lzma
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import newsprism
from newsprism import Article, NewsprismError, SkippedInput

ROWS = [
    {
        "id": "007",
        "title": "Café reopens",
        "text": 'It said, "welcome".\nAll; came.',
        "published": "2031-03-25",
    },
    {"id": "1234567890123456789", "title": "东京下雪", "text": "", "published": "2031-03-04"},
]
EXPECTED = [Article(**row) for row in ROWS]
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def table(rows=ROWS, header=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header or list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def read_reporting(path, **options):
    skipped = []
    return newsprism.read(path, on_skip=skipped.append, **options), skipped


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES),
        ("a.jsonl", JSON_LINES.replace("\n", "\r\n\r\n").encode("utf-16")),
        ("a.json", JSON_LINES),
        ("a.json", json.dumps(ROWS, indent=2).encode("utf-8-sig")),
        ("a.json", json.dumps({"status": "ok", "articles": ROWS})),
        ("a.JSONL.GZ", gzip.compress(JSON_LINES.encode())),
        ("a.jsonl.bz2", bz2.compress(JSON_LINES.encode())),
        ("a.csv.xz", lzma.compress(table().encode())),
        ("a.csv", table().encode("utf-8-sig")),
        ("a.csv", "sep=;\n" + table(delimiter=";")),
        ("a.csv", "Headlines\nExported in March,,,\n\n" + table() + ",,,\n\n"),
        ("a.csv", table(header=[" ID", "Headline", "BODY", "Publish Date"])),
        ("a.csv", table().replace("2031-03-25", "25/03/2031").replace("2031-03-04", "04/03/2031")),
        ("a.csv", table().replace("2031-03-25", "3/25/2031").replace("2031-03-04", "3/4/2031")),
        ("a.txt", table(delimiter="\t").encode("utf-16")),
        ("no-extension", JSON_LINES),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_every_form_gives_the_same_articles(write, name, content):
    assert read_reporting(write(name, content)) == (EXPECTED, [])


def test_a_workbook_with_a_title_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["March export"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_reporting(tmp_path / "a.xlsx") == (EXPECTED, [])


@pytest.mark.parametrize(
    "bad", [b"{broken", b"[1]", b'{"id": "x"}', b'{"text": {"a": 1}}', b'{"text": "caf\xe9"}', b"[" * 100_000]
)
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_bad_json_line_costs_only_itself(write, bad, line):
    lines = JSON_LINES.encode().splitlines()
    lines.insert(line - 1, bad)
    articles, [message] = read_reporting(write("a.jsonl", b"\n".join(lines)))
    assert articles == EXPECTED
    assert f"a.jsonl:{line}:" in message


@pytest.mark.parametrize("bad", ['9,"never closed,x,', "9,one,two,,too many", "9,,,", "stray line"])
def test_a_bad_table_row_costs_only_itself(write, bad):
    header, rest = table().split("\r\n", 1)
    articles, [message] = read_reporting(write("a.csv", f"{header}\n{bad}\n{rest}"))
    assert articles == EXPECTED
    assert "a.csv:2:" in message


def test_a_bad_row_warns_by_default(write):
    with pytest.warns(SkippedInput, match="a.jsonl:3"):
        assert newsprism.read(write("a.jsonl", JSON_LINES + "{")) == EXPECTED


def test_a_cut_file_gives_its_whole_records_and_says_so(write):
    lines = "".join(json.dumps({"id": n, "title": f"Report {n**3}"}) + "\n" for n in range(20_000))
    packed = gzip.compress(lines.encode())
    articles, skipped = read_reporting(write("a.jsonl.gz", packed[: len(packed) // 2]))
    assert [article.title for article in articles] == [f"Report {n**3}" for n in range(len(articles))]
    assert len(articles) > 5000
    assert "decompression stopped" in skipped[-1]


def test_a_huge_cell_loads_and_one_past_the_limit_is_refused(write):
    rows = [{"id": "big", "text": "word " * 200_000}, {"id": "bigger", "text": "word " * 500_000}]
    [article], [message] = read_reporting(write("a.csv", table(rows)))
    assert article.text == rows[0]["text"]
    assert "2,000,000" in message


@pytest.mark.parametrize(
    ("content", "remedy", "option"),
    [
        ("title,date\nA,01/02/2031\n", "--date-order", {"date_order": "dmy"}),
        ("title,body,content\nA,B,C\n", "--column text=", {"columns": {"text": "content"}}),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(write, content, remedy, option):
    path = write("a.csv", content)
    with pytest.raises(NewsprismError, match=remedy):
        newsprism.read(path)
    assert len(newsprism.read(path, **option)) == 1


def test_a_chosen_column_must_exist(write):
    with pytest.raises(NewsprismError, match="no column 'Texte'"):
        newsprism.read(write("a.csv", table()), columns={"text": "Texte"})


def test_two_articles_with_one_id_are_both_kept_and_named(write, caplog):
    path = write(
        "a.jsonl", [{"id": 1, "title": "One"}, {"id": "1", "title": "Two"}, {"id": 2, "title": "Three"}]
    )
    first, second, _ = newsprism.read(path)
    assert (first.id, second.id[:2], second.title) == ("1", "1~", "Two")
    assert re.search(r"a.jsonl:1 and .*a.jsonl:2", caplog.text)
    with pytest.warns(SkippedInput, match="several articles have the id '1'"):
        assert newsprism.score([("1", "2")], path)[0].overall is None


def test_derived_ids_depend_on_content_and_outlet_alone():
    a, b, c = (Article(title="Rain", source=source) for source in ("Lantern", "Lantern", "Courier"))
    assert a.id == b.id != c.id
    assert Article(id=0, title="Rain").id == "0"


def test_a_folder_of_documents(write, tmp_path):
    paragraph = (
        "The river rose by two metres overnight, and the council closed the old bridge to traffic. " * 4
    )
    write("news/flood.txt", f"River rises\r\n\r\n{paragraph}")
    write("news/.hidden.txt", "not news")
    write(
        "news/deep/page.html",
        "<html><head><title>Bridge shut</title>"
        '<meta property="article:published_time" content="2021-03-04">'
        "</head><body><nav>Home</nav>"
        f"<article><h1>Bridge shut</h1><p>{paragraph}</p></article></body></html>",
    )
    page, text = newsprism.read(tmp_path / "news")
    assert (text.id, text.title, text.text) == ("flood", "River rises", paragraph.strip())
    assert (page.id, page.title, page.published.day) == ("page", "Bridge shut", 4)
    assert paragraph.strip() in page.text


def test_files_with_one_name_keep_distinct_ids(write):
    assert len({a.id for a in newsprism.read([write("a/x.txt", "One"), write("b/x.txt", "Two")])}) == 2


def test_the_downloaders_layout(write, tmp_path):
    saved = {
        "title": "T",
        "text": "B",
        "publish_date": "Wed Feb 26 00:00:00 2020",
        "keywords": [],
        "tags": ["x"],
    }
    write(
        "dump/12/3412.json", json.dumps(saved | {"meta_keywords": ["k"], "top_image": "i.jpg", "summary": ""})
    )
    write("dump/12/3412.html", "<html></html>")
    write("dump/inaccessible_urls_1.csv", "a,b\n")
    [article], skipped = read_reporting(tmp_path / "dump")
    assert (article.id, article.keywords, article.topics, article.image) == ("3412", ("k",), ("x",), "i.jpg")
    assert (article.published.month, skipped) == (2, [])


def test_the_real_downloaders_files(shared):
    files = sorted(shared.glob("semeval/downloader/*/*.json"))
    articles = newsprism.read(shared / "semeval/downloader")
    assert [(a.id, a.text) for a in articles] == [(f.stem, json.loads(f.read_text())["text"]) for f in files]


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\n",;'), min_size=1),
        min_size=1,
    )
)
def test_any_text_survives_a_table(tmp_path_factory, texts):
    rows = [{"id": str(number), "text": f"x{text}"} for number, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_text(table(rows), encoding="utf-8", newline="")
    assert newsprism.read(path) == [Article(**row) for row in rows]


def test_values_typed_between_spaces_are_read_without_them(write):
    [typed, saved] = newsprism.read(
        write("a.csv", 'id | title | text\n 7 | Ferry | Aground.\n8 |Tram |" On. "\n')
    )
    assert (typed.id, typed.title, typed.text) == ("7", "Ferry", "Aground.")
    assert (saved.id, saved.title, saved.text) == ("8 ", "Tram ", " On. ")
