"""Data frames, Parquet and workbooks, limits on input, and output files."""

import gzip
import io
import json
import random
import signal
import subprocess
import zipfile

import openpyxl
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from invented import many_rows
from sites import eventually, start
from test_reading import EXPECTED, JSON_LINES, ROWS, read_reporting, table

import newsprism
from newsprism import NewsprismError
from newsprism.examples import EXAMPLES
from newsprism.formats.output import write_rows


@pytest.mark.parametrize(
    "make",
    [
        pandas.DataFrame,
        lambda rows: pandas.DataFrame(rows).set_index("id").astype({"published": "datetime64[ns]"}),
        lambda rows: pandas.DataFrame([*rows, {}]).convert_dtypes().replace("", pandas.NA),
        lambda rows: polars.DataFrame(rows).rename({"title": "Headline"}),
        pyarrow.Table.from_pylist,
        iter,
    ],
)
def test_frames_give_the_same_articles(make):
    assert read_reporting(make(ROWS)) == (EXPECTED, [])


def test_parquet_with_typed_columns(tmp_path):
    frame = pandas.DataFrame(ROWS).astype({"published": "datetime64[ns]"})
    frame.assign(id=[7, 1234567890123456789]).to_parquet(tmp_path / "a.parquet")
    assert [(a.id, a.published) for a in newsprism.read(tmp_path)] == [
        (a.id.lstrip("0"), a.published) for a in EXPECTED
    ]


def test_an_id_that_a_float_has_rounded_is_not_passed_off():
    articles, [message] = read_reporting(
        pandas.DataFrame({"id": [1234567890123456789, None], "title": ["A", "B"]})
    )
    assert ([article.title for article in articles], "lost its last digits" in message) == (["B"], True)


def workbook(cells, old=b"", new=b""):
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved)
    with zipfile.ZipFile(saved) as given, zipfile.ZipFile(changed, "w") as copy:
        for name in given.namelist():
            copy.writestr(name, given.read(name).replace(old, new))
    return changed.getvalue()


def test_a_long_number_in_a_workbook_keeps_its_digits(write):
    content = workbook(
        {"A1": "id", "B1": "title", "A2": 4242, "B2": "T"}, b">4242<", b">1234567890123456789<"
    )
    assert newsprism.read(write("a.xlsx", content))[0].id == "1234567890123456789"


@pytest.mark.parametrize(
    "content",
    [
        "id,indexed_date,language,media_name,media_url,publish_date,title,url\n9,2031-04-01,de,bote.example,x,2031-03-04,T,https://bote.example/1",
        "url,url_mobile,title,seendate,socialimage,domain,language\nhttps://bote.example/1,,T,20310304T101500Z,,bote.example,German",
    ],
    ids=["Media Cloud", "GDELT"],
)
def test_monitoring_services_tables(write, content):
    [[member]] = (story.members for story in newsprism.stories(write("a.csv", content)))
    assert (member.lang, member.article.source, str(member.article.published.date())) == (
        "de",
        "bote.example",
        "2031-03-04",
    )


def test_a_late_date_settles_the_order_for_earlier_rows_once(write):
    articles, skipped = read_reporting(
        write("a.csv", "title,date\nA,2031-01-09\n,x\nB,01/02/2031\nC,25/12/2031\n")
    )
    assert ([article.published.month for article in articles], len(skipped)) == ([1, 2, 12], 1)


def test_pairs_come_in_frames_and_any_table(write):
    wanted = newsprism.score([("ferry-en", "ferry-de")], EXAMPLES)
    pairs = {"A": ["ferry-en"], "B": ["ferry-de"]}
    for given in (
        pandas.DataFrame(pairs),
        polars.DataFrame(pairs),
        write("p.csv", "My pairs\n\nA;B\r\nferry-en;ferry-de\r\n;"),
    ):
        assert newsprism.score(given, EXAMPLES) == wanted


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.jsonl.gz", lambda: gzip.compress(bytes(10**7)) * 100, "limit is 200 times"),
        (
            "a.jsonl",
            lambda: '{"title": "T", "x": ' + "[" * 200 + "]" * 200 + "}",
            "201 deep, and the limit is 100",
        ),
        ("a.json", lambda: '{"x": ' * 50_000, "50,000 deep, and the limit is 100"),
        ("a.csv", lambda: "title\n" + "x" * 21_000_000, "limit of 20,000,000"),
        ("a.html", lambda: "<html>" + " " * 20_000_000, "20,000,006 bytes, and the limit for a page"),
        ("a.txt", lambda: "word " * 2_000_001, "10,000,005 bytes, and the limit"),
        ("a.xlsx", lambda: workbook({"A1": "title", "XFD90000": "x"}), "1,474,560,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_with_the_limit(write, name, make, message):
    articles, [skipped] = read_reporting(write(name, make()))
    assert (articles, message in skipped) == ([], True)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.warc", "a.xml"])
def test_a_file_that_is_not_what_its_name_says(write, name):
    articles, [message] = read_reporting(write(name, "Nothing of the kind."))
    assert (articles, name in message) == ([], True)


def test_a_cut_table_drops_its_last_part_row(write):
    rows = many_rows(3000)
    packed = gzip.compress(table(rows).encode())
    articles, skipped = read_reporting(write("a.csv.gz", packed[: len(packed) // 2]))
    assert [(a.text, a.lang) for a in articles] == [(row["text"], "en") for row in rows[: len(articles)]]
    assert (len(articles) > 1000, "decompression stopped" in skipped[-1]) == (True, True)


def test_a_formula_stays_text_in_a_workbook_and_parquet_is_typed(cli, write, tmp_path):
    path = write("a.jsonl", [{"id": "007", "title": "=1+1"}])
    for name in ("out.xlsx", "out.parquet"):
        assert cli("stories", path, "-o", name).returncode == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["A2"].value, sheet["C2"].value, sheet["C2"].data_type) == ("007", "=1+1", "s")
    [row] = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert (row["id"], row["story_articles"], row["story_languages"]) == ("007", 1, [row["lang"]])


def test_a_text_too_long_for_a_cell_is_not_cut_and_the_old_file_stays(write):
    path = write("out.xlsx", "earlier")
    with pytest.raises(NewsprismError, match="32,767"):
        write_rows([{"text": "x" * 40_000}], ["text"], path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_a_file_that_is_piped_in_is_not_overwritten(write):
    path = write("a.jsonl", JSON_LINES)
    with path.open() as piped, start("stories", "-o", path, stdin=piped) as command:
        assert "also an input" in command.stderr.read()
    assert path.read_text(encoding="utf-8") == JSON_LINES


def test_an_interrupted_run_ends_quietly_and_resumes(cli, write, tmp_path, monkeypatch):
    from newsprism.runtime.settings import settings

    (cache := tmp_path / "cache").mkdir()
    newsprism.stories(EXAMPLES)
    for folder in settings().cache.glob("*-*"):
        (cache / folder.name).symlink_to(folder)
    monkeypatch.setenv("NEWSPRISM_CACHE", str(cache))
    path = write("a.jsonl", many_rows(1500))
    with start("stories", path, "-o", tmp_path / "out.jsonl") as command:
        eventually(lambda: any(file.stat().st_size > 200_000 for file in cache.glob("unfinished/*")))
        command.send_signal(signal.SIGINT)
        assert ("Traceback" in command.stderr.read(), command.wait()) == (False, 130)
    assert not list(tmp_path.glob("*out.jsonl"))
    resumed = cli("stories", path)
    assert "Resuming after" in resumed.stderr
    assert not any(file.stat().st_size for file in cache.glob("unfinished/*"))
    assert resumed.stdout == cli("stories", path).stdout


def test_a_closed_pipe_ends_quietly(write):
    with start("check", write("a.jsonl", many_rows(400)), stdout=subprocess.PIPE) as command:
        assert json.loads(command.stdout.readline())["id"] == "0-0"
        command.stdout.close()
        assert command.stderr.read() == ""


def test_damage_anywhere_in_a_parquet_file_is_told_or_harmless(tmp_path, capfd):
    path, draw, told = tmp_path / "a.parquet", random.Random(0), []
    pyarrow.parquet.write_table(pyarrow.table({"title": [f"Tram {n} stops" for n in range(9)]}), path)
    whole = path.read_bytes()
    for at in draw.sample(range(len(whole)), 40):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        before = len(told)
        assert len(newsprism.read(path, on_skip=told.append)) == 9 or len(told) > before
    assert any("not a readable Parquet file" in message for message in told)
    assert not capfd.readouterr().err
