import json
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from invented import event_of
from PIL import Image

import newsprism
from newsprism import NewsprismError
from newsprism.catalogue import system_class, system_info
from newsprism.research.similarity.knowledge import best_subset, joint_cosines

PAPER = """sbert sbert-translated sbert-tuned sbert-translated-tuned clip clip-cross clip-regression
vit-regression kg-similarity kg-regression cross-encoder cross-encoder-clip cross-encoder-vit""".split()
TESTED = [*PAPER, "adaptive-images", "kg-native", "sentence-similarity"]


@pytest.fixture(scope="module")
def data(tmp_path_factory, examples):
    """Rated pairs. Reports of one event have one picture; every fourth has none, or a broken one."""
    folder, rows = tmp_path_factory.mktemp("pairs"), []
    for number, article in enumerate(examples.values()):
        noise = np.random.default_rng(list(event_of(article.id).encode())).integers(
            256, size=(4, 4, 3), dtype=np.uint8
        )
        Image.fromarray(noise).resize((40, 40)).save(folder / f"{article.id}.png")
        image = f"{article.id}.png" if number % 4 else "articles.jsonl" if number % 8 else None
        rows.append(
            {"id": article.id, "title": article.title, "text": article.text, "image": image, "tags": ["news"]}
        )
    english = {event_of(a.id): a for a in examples.values() if a.id.endswith("-en")}
    translations = [
        {"id": id_, "title": a.title, "text": a.text} for id_ in examples if (a := english.get(event_of(id_)))
    ]
    for name, records in (("articles", rows), ("translations", translations)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    every = list(combinations(examples, 2))
    same = [(a, b) for a, b in every if event_of(a) == event_of(b)]
    rated = [(*pair, 1) for pair in same] + [(*pair, 4) for pair in every[::13] if pair not in same]
    (folder / "pairs.csv").write_text(
        "a,b,Overall\n" + "".join(f"{a},{b},{rating}\n" for a, b, rating in rated)
    )
    return SimpleNamespace(
        pairs=folder / "pairs.csv", articles=folder / "articles.jsonl", folder=folder, rated=rated
    )


def test_no_system_is_left_untested():
    assert sorted(TESTED) == sorted(info.name for info in newsprism.systems() if info.task == "similarity")


@pytest.mark.parametrize("name", TESTED)
def test_each_system_fits_saves_loads_and_scores(
    name, data, tmp_path, tiny_bert, tiny_clip, tiny_graph, monkeypatch
):
    stand_ins = {
        "backbone": tiny_bert,
        "image_backbone": tiny_clip,
        "max_tokens": 48,
        "graph": tiny_graph,
        "spaces": ["transe", "quate", "lsa", "statistics", str(tiny_bert)],
        "translations": data.folder / "translations.jsonl",
        "epochs": 12,
        "learning_rate": 0.003,
        "validation_share": 0,
    }
    kind = system_class(name)
    settings = {key: value for key, value in stand_ins.items() if key in kind.all_defaults()}
    trained, save = [], kind.save
    monkeypatch.setattr(kind, "save", lambda system, *rest: (trained.append(system), save(system, *rest)))
    newsprism.train(name, [data.pairs, data.articles], tmp_path, settings=settings)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}

    scores = newsprism.score(data.pairs, data.articles, system=tmp_path)
    overall = [each.overall for each in scores]
    assert all(1 <= rating <= 4 for rating in overall)
    assert {each.tone for each in scores} == {None}
    assert np.corrcoef(overall, [rating for *_, rating in data.rated])[0, 1] > (
        0.3 if system_info(name).needs_training else 0
    )

    by_id = {article.id: article for article in newsprism.read(data.articles)}
    before_saving = trained[0].rate([(by_id[b], by_id[a]) for a, b, _ in data.rated[::20]])
    assert [each.overall for each in before_saving] == pytest.approx(overall[::20], abs=2e-3)


def test_sbert_is_the_cosine_of_the_reference_vectors(examples):
    from safetensors.torch import load_file

    from newsprism.encoder.pieces import split_pieces
    from newsprism.encoder.source import REPOSITORY, WEIGHTS_FILE, model_files
    from newsprism.research.encoder.network import Network

    pair = examples["ferry-en"], examples["quake-zh"]
    [scores] = newsprism.score(
        [[a.id for a in pair]], pair, system="sbert", settings={"backbone": REPOSITORY}
    )
    base = Network(load_file(model_files()[WEIGHTS_FILE]), 12).with_base_layers()
    a, b = (
        base([split_pieces(f"{article.title} {article.text}")[:126] for article in pair])
        .vectors.detach()
        .numpy()
    )
    assert scores.similarity == pytest.approx(a @ b, abs=0.02)


def test_the_papers_rules_for_missing_images(data, tiny_clip):
    from newsprism.research.images import ImageBackbone

    def similarity(system, a, b):
        return newsprism.score(
            [(a, b)], data.articles, system=system, settings={"image_backbone": tiny_clip}
        )[0].similarity

    missing, corrupt = "ferry-en", "ferry-de"
    assert similarity("clip", "ferry-es", "ferry-ar") == 1
    assert similarity("clip", "ferry-es", missing) == similarity("clip", "ferry-es", corrupt) == 0.5

    clip, articles = ImageBackbone(str(tiny_clip), False), {a.id: a for a in newsprism.read(data.articles)}
    texts = clip.encode_texts([articles[id_].full_text for id_ in (missing, corrupt, "ferry-es")])
    [image] = clip.encode([data.folder / "ferry-es.png"])
    cosines = torch.cosine_similarity(texts[:1], torch.stack([texts[1], texts[2], image])).tolist()
    assert similarity("clip-cross", missing, corrupt) == pytest.approx(max(cosines[0], 0), abs=1e-3)
    assert similarity("clip-cross", missing, "ferry-es") == pytest.approx(
        max(np.mean(cosines[1:]), 0), abs=1e-3
    )

    Image.new("RGB", (50, 50), "white").save(data.folder / "white.png")
    assert torch.allclose(*clip.encode([None, data.folder / "white.png"]), atol=1e-5)


def test_without_both_images_the_adaptive_system_is_its_text_system(data, tiny_clip, tmp_path):
    newsprism.train(
        "adaptive-images", [data.pairs, data.articles], tmp_path, settings={"image_backbone": tiny_clip}
    )
    pairs = [("ferry-en", "ferry-zh"), ("ferry-zh", "ferry-ar")]
    text, adaptive = (newsprism.score(pairs, data.articles, system=system) for system in (None, tmp_path))
    assert adaptive[0].overall == pytest.approx(text[0].overall, abs=1e-3)
    assert adaptive[1].overall < text[1].overall


def test_the_search_finds_the_spaces_that_matter():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 300, 6, 5))
    products = np.stack([(a * b).sum(2), (a * a).sum(2), (b * b).sum(2)])
    joined_a, joined_b = (side[:, [1, 4]].reshape(300, -1) for side in (a, b))
    gold = (joined_a * joined_b).sum(1) / np.linalg.norm(joined_a, axis=1) / np.linalg.norm(joined_b, axis=1)
    chosen = best_subset(products, gold)
    assert chosen.nonzero()[0].tolist() == [1, 4]
    assert np.allclose(joint_cosines(products, chosen[None])[:, 0], gold)


def test_evaluating_systems_and_files_together(cli, data, write, open_page, tmp_path, tiny_graph):
    newsprism.train(
        "kg-native",
        [data.pairs, data.articles],
        tmp_path / "kg",
        settings={"graph": tiny_graph, "spaces": "transe"},
    )
    write("wrong.csv", "a,b,Overall\n" + "".join(f"{b},{a},{5 - rating}\n" for a, b, rating in data.rated))
    systems = [word for name in ("default", "kg", "wrong.csv") for word in ("--system", name)]
    result = cli("evaluate", data.pairs, data.articles, *systems, "--json", "--html", "a.html")
    default, _, wrong = json.loads(result.stdout)

    overall = [each.overall for each in newsprism.score(data.pairs, data.articles)]
    figure = default["dimensions"]["Overall"]
    assert figure["r"] == pytest.approx(
        np.corrcoef(overall, [rating for *_, rating in data.rated])[0, 1], abs=1e-4
    )
    assert figure["interval"][0] < figure["r"] < figure["interval"][1]
    assert "en" in default["languages"]
    assert wrong["dimensions"]["Overall"]["r"] == -1
    assert wrong["difference"]["r"] == pytest.approx(-1 - figure["r"], abs=1e-3)
    assert wrong["difference"]["p"] < 0.01

    page = open_page(tmp_path / "a.html")
    assert page.locator("#distributions .histogram").count() == page.locator(".errors").count() == 3
    assert "naxos" in page.inner_text(".concepts")
    assert page.locator(".disagreement").count() == 4


def test_a_system_is_no_different_from_itself(data):
    _, again = newsprism.evaluate([data.pairs, data.articles], "default", "default")
    assert again.to_dict()["difference"] == {"from": "default", "r": 0, "interval": [0, 0], "p": 1}


def test_another_package_can_add_a_system(cli, write, data):
    write("site/lengths-1.dist-info/METADATA", "Name: lengths\nVersion: 1\n")
    write("site/lengths-1.dist-info/entry_points.txt", "[newsprism.systems]\nlengths = lengths:INFO\n")
    write(
        "site/lengths.py",
        """
import torch
from newsprism.catalogue import SystemInfo
from newsprism.research.similarity.base import PairSystem

class Lengths(PairSystem):
    def forward(self, pairs):
        return torch.tensor([float(len(a.text) == len(b.text)) for a, b in pairs])

INFO = SystemInfo("lengths", "similarity", "Equal lengths", None, "lengths:Lengths", needs_training=False)
""",
    )
    pairs = write("pairs.csv", "a,b\nferry-en,ferry-en\nferry-en,ferry-de\n")
    result = cli("score", pairs, data.articles, "--system", "lengths", PYTHONPATH="site")
    assert [json.loads(line)["Overall"] for line in result.stdout.splitlines()] == [1, 4]


@pytest.mark.parametrize(
    ("system", "settings", "message"),
    [
        ("sbert", {"backbone": "."}, "--set backbone="),
        ("sbert-tuned", {}, "newsprism train sbert-tuned"),
        ("gat", {}, "for credibility"),
        ("default", {"epochs": 1}, "no settings"),
    ],
)
def test_a_mistake_gives_the_line_that_fixes_it(data, system, settings, message):
    with pytest.raises(NewsprismError, match=message):
        newsprism.score(data.pairs, data.articles, system=system, settings=settings)


def test_a_saved_system_finds_its_backbone_from_another_folder(data, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny_bert.parent)
    newsprism.train("sbert", [data.pairs, data.articles], tmp_path, settings={"backbone": tiny_bert.name})
    monkeypatch.chdir(tmp_path)
    assert newsprism.score([("ferry-en", "ferry-en")], data.articles, system=".")[0].overall == 1
