import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from sites import Site

import newsprism
from newsprism.examples import EXAMPLES
from newsprism.runtime.settings import use

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def examples():
    return {article.id: article for article in newsprism.read(EXAMPLES)}


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [sys.executable, "-m", "newsprism", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | environment,
        )

    return run


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or a list of JSON Lines rows in the scratch folder."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row, default=str) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def empty_cache(tmp_path):
    before = use()
    yield use(cache=tmp_path / "cache").cache
    use(before)


@pytest.fixture
def collection(tmp_path):
    with newsprism.Collection(tmp_path / "news.db") as opened:
        yield opened


@pytest.fixture
def new_site():
    """Start a local site. Each has a port of its own, and so counts as another host."""
    sites = []
    yield lambda tls=None: sites.append(Site(tls)) or sites[-1]
    for site in sites:
        site.close()


@pytest.fixture
def names(monkeypatch):
    """The addresses of each name. No other is looked up, and no proxy is set."""
    table, look_up = {"localhost": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"]}, socket.getaddrinfo

    def answer(host, port, *_, **__):
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = table[host]() if callable(table[host]) else table[host]
        return [found for one in addresses for found in look_up(one, port, type=socket.SOCK_STREAM)]

    monkeypatch.setattr(socket, "getaddrinfo", answer)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return table


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (executable := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_page(browser):
    """Open a file, and fail if it logs an error or asks for anything else."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url)
    )

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not faults


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, examples):
    """A small random BERT with a tokenizer for the invented texts, saved as a model folder."""
    import torch
    from invented import labelled_rows
    from transformers import BertConfig, BertModel, BertTokenizer

    texts = [row["text"] for row in labelled_rows()] + [article.full_text for article in examples.values()]
    tokenizer = BertTokenizer().train_new_from_iterator(texts, 2000)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    folder = tmp_path_factory.mktemp("bert")
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory, tiny_bert):
    """A small random CLIP, saved as a model folder."""
    import torch
    from transformers import AutoTokenizer, CLIPConfig, CLIPImageProcessorPil, CLIPModel

    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    text = {
        "vocab_size": len(tokenizer),
        "bos_token_id": tokenizer.cls_token_id,
        "eos_token_id": tokenizer.sep_token_id,
    }
    torch.manual_seed(0)
    config = CLIPConfig(
        text_config=sizes | text,
        vision_config=sizes | {"image_size": 32, "patch_size": 16},
        projection_dim=16,
    )
    folder = tmp_path_factory.mktemp("clip")
    for part in (
        CLIPModel(config),
        tokenizer,
        CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32),
    ):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_graph(tmp_path_factory):
    """A graph folder with names for some of the examples' places and subjects, and random vectors."""
    import numpy as np

    from newsprism.research.knowledge import EMBEDDINGS
    from newsprism.research.knowledge.concepts import import_aliases
    from newsprism.research.knowledge.store import save_embedding

    english = [
        "Naxos",
        "ferry",
        "coast guard",
        "cholera",
        "Mozambique",
        "Lyon",
        "tram",
        "earthquake",
        "Japan",
        "Chile",
        "mosaic",
    ]
    foreign = {"cholera": {"ru": ["холеры"], "pt": ["cólera"]}, "Japan": {"zh": ["日本"]}}
    folder = tmp_path_factory.mktemp("graph")
    rows = ({"id": name, "labels": {"en": name}, "aliases": foreign.get(name)} for name in english)
    (folder / "names.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    import_aliases(folder / "names.jsonl", folder)
    for seed, name in enumerate(EMBEDDINGS):
        vectors = np.random.default_rng(seed).normal(size=(len(english), 32)).astype(np.float32)
        save_embedding(folder, name, english, vectors, vectors[:1])
    return folder
