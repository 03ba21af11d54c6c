import csv
import json
import os
import pty
import subprocess
import sys

import pytest

import newsprism
from newsprism.examples import EXAMPLES
from newsprism.similarity.scorer import DIMENSIONS


def rows_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_stories_from_a_pipe_to_a_pipe(cli, examples):
    quechua = {"id": "rain-qu", "lang": "qu", "title": "Hatun para Qusqu llaqtapi wasikunata urmachin"}
    result = cli("stories", "-", stdin=EXAMPLES.read_text(encoding="utf-8") + json.dumps(quechua))
    rows = {row["id"]: row for row in rows_of(result)}
    assert result.returncode == 0
    assert list(rows) == [*examples, "rain-qu"]
    assert rows["ferry-en"]["story"] == rows["ferry-ar"]["story"] != rows["strike-en"]["story"]
    assert (rows["maize-sw"]["lang"], rows["maize-sw"]["lang_supported"]) == ("sw", True)
    assert not rows["rain-qu"]["lang_supported"]
    assert "Quechua" in result.stderr


def test_a_terminal_gets_text_without_the_articles_control_codes(write):
    path = write("a.jsonl", [{"title": "Storm [bold]warning \x1b]0;owned\x07 issued"}])
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-m", "newsprism", "stories", path], stdout=theirs, check=True)
    shown = os.read(ours, 10_000).decode()
    assert "Storm [bold]warning" in shown
    assert "1 article in 1 story" in shown
    assert "\x1b]0;" not in shown


def test_a_bad_row_is_reported_and_changes_the_exit_status(cli, write):
    result = cli("stories", write("a.jsonl", '{"id": 1, "title": "Rain"}\nnonsense\n'))
    assert result.returncode == 3
    assert "a.jsonl:2" in result.stderr
    assert [row["id"] for row in rows_of(result)] == ["1"]


def test_an_empty_file_is_no_error(cli, write):
    result = cli("stories", write("a.jsonl", ""), "--html", "a.html")
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stories", "absent.csv"], "no such file"),
        (["stories", "a.csv", "-o", "a.csv"], "will not be overwritten"),
        (["stories", ".", "--html", "a.csv"], "will not be overwritten"),
        (["stories", "a.csv", "-o", "out.docx"], "extension"),
        (["stories", "a.csv", "-o", "absent/out.csv"], "can be written"),
        (["stories", "a.csv", "--encoding", "klingon"], "not a known encoding"),
        (["compare", "a.csv", "a.csv"], "holds 2 articles"),
        (["score", "a.csv", "a.csv"], "columns a and b"),
        (["stories", "a.csv", "--system", "absent"], "absent"),
    ],
)
def test_mistakes_get_a_message_and_harm_nothing(cli, write, arguments, message):
    path = write("a.csv", "id,title\n1,Rain\n2,Snow\n")
    result = cli(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert path.read_text() == "id,title\n1,Rain\n2,Snow\n"


def test_a_table_of_results_holds_no_formula(cli, write, tmp_path):
    cli("stories", write("a.jsonl", [{"id": "-4", "title": '=HYPERLINK("x")'}]), "-o", "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["title"]) == ("-4", '\'=HYPERLINK("x")')


@pytest.mark.parametrize(
    "table", ["A;B\n ferry-en ;ferry-de\nferry-en;x\n", "pair_id\nferry-en_ferry-de\nferry-en_x\n"]
)
def test_score_gives_a_row_for_every_pair(cli, write, table):
    result = cli("score", write("pairs.csv", table), EXAMPLES)
    scored, missing = rows_of(result)
    assert result.returncode == 3
    assert "pairs.csv:3" in result.stderr
    assert (scored["a"], scored["b"], missing["b"], missing["Overall"]) == ("ferry-en", "ferry-de", "x", None)
    assert all(1 <= scored[name] < 2.5 for name in DIMENSIONS)


def test_compare(cli, write, examples):
    a, b = (write(f"{id_}.txt", examples[id_].full_text) for id_ in ("ferry-en", "ferry-es"))
    [result] = rows_of(cli("compare", a, b, "--json"))
    assert result["similarity"] > 0.6
    assert "Kyma Lines" in result["names"]["shared"]
    assert "Kyma Lines" in cli("compare", a, b).stdout


@pytest.mark.parametrize(
    ("code", "heavy"),
    [("import newsprism.cli", "numpy"), (f"import newsprism; newsprism.stories({str(EXAMPLES)!r})", "torch")],
)
def test_what_is_not_imported(code, heavy):
    subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; assert {heavy!r} not in sys.modules"], check=True
    )


@pytest.mark.parametrize("downloader", ["encoder.source", "research.backbones"])
def test_downloads_send_no_telemetry(downloader, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
    code = f"import newsprism.{downloader}; from huggingface_hub import constants"
    subprocess.run([sys.executable, "-c", f"{code}; assert constants.HF_HUB_DISABLE_TELEMETRY"], check=True)


def test_nothing_contacts_the_network(write, tmp_path):
    script = f"""
import sys
from newsprism.cli import main
contacts = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and
contacts.append(event))
for command in ("stories", "check", "add"):
    main([command, {str(EXAMPLES)!r}], standalone_mode=False)
main(["search", "ferry"], standalone_mode=False)
assert not contacts
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def test_the_stories_of_a_collection(cli, tmp_path):
    cli("add", EXAMPLES)
    with newsprism.Collection(tmp_path / "newsprism.db") as stored:
        everything, cholera = [story.id for story in stored.stories()], stored.entry("cholera-en").story
    assert [row["id"] for row in rows_of(cli("stories", "--db", "newsprism.db"))] == everything
    narrowed = cli("stories", "--db", "newsprism.db", "--country", "MZ", "--order", "largest", "-n", 1)
    assert [row["id"] for row in rows_of(narrowed)] == [cholera]
    assert cli("stories", EXAMPLES, "--country", "MZ").returncode == 2
