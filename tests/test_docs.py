import re
import shlex
import subprocess
from itertools import combinations
from pathlib import Path

import httpx
import pytest
from invented import event_of, labelled_rows
from sites import page_of, serving
from test_reading import table

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("src/newsprism/weights/*.md")]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("page", ["python.md", "notebooks.md", "research.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(ROOT / "docs" / page, "python")), {})


@pytest.fixture
def named_files(write, examples, site):
    """The files that the manual's commands name."""
    rows = [{"id": a.id, "title": a.title, "text": a.text} for a in examples.values()]
    for name in ("articles.jsonl", "crawl/a.jsonl", "ratings/articles.jsonl"):
        write(name, rows)
    write("articles.csv", table(rows))
    write("first.html", page_of(rows[0]["title"], rows[0]["text"]))
    write("second.txt", rows[1]["text"])
    write("labelled.csv", table(labelled_rows(16)))
    write("pairs.csv", "a,b\nferry-en,ferry-de\n")
    rated = (
        f"{a},{b},{1 if event_of(a) == event_of(b) else 4}\n" for a, b in list(combinations(examples, 2))[:70]
    )
    write("ratings/train.csv", "a,b,Overall\n" + "".join(rated))
    write("subscriptions.opml", f'<opml><body><outline xmlUrl="{site.url}/feed.xml"/></body></opml>')
    site.publish([examples["ferry-en"]])


@pytest.mark.parametrize(
    "page",
    [
        "../README.md",
        *(f"{name}.md" for name in "stories similarity check collection feeds notebooks training".split()),
    ],
)
def test_the_commands_run(page, cli, named_files, site):
    text = "".join(blocks(ROOT / "docs" / page, "sh")).replace("https://example.org", site.url)
    commands = [
        shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("newsprism ")
    ]
    assert commands
    for command in commands:
        if command[0] != "serve":
            result = cli(*command, *["--once", "--allow-private", "--spacing", 0] * (command[0] == "watch"))
            assert result.returncode == 0, (command, result.stderr)


def test_the_http_page_has_every_route_and_its_example_runs(tmp_path):
    page = ROOT / "docs" / "http.md"
    with serving(tmp_path / "news.db") as url:
        script = blocks(page, "sh")[0].replace("http://127.0.0.1:8750", url)
        assert subprocess.check_output(script, shell=True, text=True).count('"ferry-1"') == 4
        routes = httpx.get(f"{url}/openapi.json").json()["paths"]
    assert [route for route in routes if f"{route}`" not in page.read_text(encoding="utf-8")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
