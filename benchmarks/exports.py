"""The readers of press archives and documents: how their time grows, and what damage does to them."""

import io
import json
import logging
import random
import re
import time
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from common import main, timed

import newsprism

CASES = Path(__file__).parents[1] / "tests/cases/formats"
SECONDS_OF_FUZZING = 10
# For each sample, what stands for all its articles.
ARTICLES = {
    "nexis_classic.txt": r" +1 of 3.*",
    "nexis_classic.html": r"<!-- Hide.*</DIV>\n",
    "nexis_uni.docx": r"<w:p>.*</w:p>",
    "factiva.html": r'<div class="article .*00\d</p></div>',
    "factiva.rtf": r"\\pard News.*\\page\n",
    "europresse.html": r"<article>.*</article>",
    "proquest.txt": r"_{60}.*2024-03-20\n\n",
}


def changed(name: str, change: Callable[[bytes], bytes]) -> bytes:
    """The sample, with its text or its main part changed."""
    content = (CASES / name).read_bytes()
    if not name.endswith(".docx"):
        return change(content)
    with zipfile.ZipFile(io.BytesIO(content)) as given, zipfile.ZipFile(copy := io.BytesIO(), "w") as packed:
        for part in given.namelist():
            packed.writestr(
                part, change(given.read(part)) if part == "word/document.xml" else given.read(part)
            )
    return copy.getvalue()


def repeated(pattern: str, copies: int, content: bytes) -> bytes:
    """Each copy has other texts and ids, or it would count once."""
    found = re.search(pattern.encode(), content, re.DOTALL)
    marks = rb"(?<=with )|(?<=Tram )|(?<=Three )|(?<=ID: )|(?<=EX\xc2\xb7)"
    numbered = (re.sub(marks, b"%d" % n, found[0]).replace(b"ek3e", b"%04d" % n) for n in range(copies))
    return content[: found.start()] + b"".join(numbered) + content[found.end() :]


def growth(data: Path, folder: Path) -> None:
    expected = json.loads((CASES / "expected.json").read_bytes())
    for name, pattern in ARTICLES.items():
        seconds, read = [], partial(newsprism.read, folder / name, on_skip=len)
        for count in (500, 5000):
            copies = -(-count // expected[name]["count"])
            (folder / name).write_bytes(changed(name, partial(repeated, pattern, copies)))
            found = len(read())
            seconds.append(min(timed(read) for _ in range(2)))
        print(
            f"{name:22} {found:,} articles in {seconds[1]:.2f} s; over 500's, {seconds[1] / seconds[0]:.1f}"
        )


def damaged(content: bytes, draw: random.Random) -> bytes:
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(content) + 1)
        end = start + int(draw.expovariate(1 / draw.choice([2, 20, 300])))
        other = draw.randrange(len(content) + 1)
        strange = draw.choice(
            [b"null", b"[]", b"{}", b"0", b"9" * 30, b"\n\n", b":", b"<", b"\\u", b"\0", b'"']
        )
        put = draw.choice(
            [b"", draw.randbytes(2), content[start:end] * 3, content[other : other + 40], strange]
        )
        content = content[:start] + put + content[end:]
    return content


def reshaped(value: object, draw: random.Random) -> object:
    """Valid JSON, with values of the wrong kinds."""
    if draw.random() < 0.04:
        return draw.choice([None, 0, 1.5, True, "", "x", [], {}, [value], {"a": value}, [None], [[]]])
    if isinstance(value, dict):
        return {key: reshaped(one, draw) for key, one in value.items() if draw.random() > 0.03}
    return [reshaped(one, draw) for one in value] if isinstance(value, list) else value


def fuzzing(data: Path, folder: Path) -> None:
    """Any error but newsprism's own stops this."""
    for name in sorted(json.loads((CASES / "expected.json").read_bytes())):
        draw, counts = random.Random(name), Counter()
        until = time.monotonic() + SECONDS_OF_FUZZING
        while time.monotonic() < until:
            content = changed(name, lambda whole, draw=draw: damaged(whole, draw))
            if name.endswith(".json") and draw.random() < 0.6:
                content = json.dumps(reshaped(json.loads((CASES / name).read_bytes()), draw)).encode()
            (folder / name).write_bytes(content)
            counts["runs"] += 1
            with suppress(newsprism.NewsprismError):
                counts["articles"] += len(newsprism.read(folder / name, on_skip=len))
        print(f"{name:22} {counts['runs']:,} damaged files gave {counts['articles']:,} articles", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(__doc__, growth, fuzzing)
