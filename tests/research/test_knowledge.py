import json
import os
import pickle
import sys
import types

import numpy as np
import pytest
import torch
from pykeen.nn import modules
from safetensors.numpy import load_file

from newsprism import Article, NewsprismError
from newsprism.research.knowledge import EMBEDDINGS
from newsprism.research.knowledge.concepts import ConceptMatcher, import_aliases
from newsprism.research.knowledge.embedding import train_embedding
from newsprism.research.knowledge.graphvite import import_graphvite
from newsprism.research.knowledge.interactions import QueryInteraction
from newsprism.research.knowledge.spaces import Spaces, text_statistics
from newsprism.research.knowledge.store import Embedding, id_keys


def as_complex(x):
    return torch.view_as_complex(x.unflatten(-1, (-1, 2)))


def as_quaternions(x):
    return x.unflatten(-1, (-1, 4))


PYKEENS_OWN = {
    "transe": lambda h, r, t: modules.TransEInteraction(p=2)(h, r, t),
    "rotate": lambda h, r, t: modules.RotatEInteraction()(as_complex(h), as_complex(r).sgn(), as_complex(t)),
    "complex": lambda h, r, t: modules.ComplExInteraction()(*map(as_complex, (h, r, t))),
    "distmult": lambda h, r, t: modules.DistMultInteraction()(h, r, t),
    "simple": lambda h, r, t: (
        2
        * modules.SimplEInteraction()(
            (h[..., 0::2], h[..., 1::2]), (r[..., 0::2], r[..., 1::2]), (t[..., 1::2], t[..., 0::2])
        )
    ),
    "quate": lambda h, r, t: (
        -modules.QuatEInteraction()(
            as_quaternions(h), torch.nn.functional.normalize(as_quaternions(r), dim=-1), as_quaternions(t)
        )
    ),
}


@pytest.mark.parametrize("name", EMBEDDINGS)
def test_scores_equal_pykeens_own(name):
    torch.manual_seed(0)
    h, r, t = torch.randn(3, 1, 8), torch.randn(3, 1, 8), torch.randn(1, 5, 8)
    assert torch.allclose(QueryInteraction(name)(h, r, t), PYKEENS_OWN[name](h, r, t), atol=1e-4)


@pytest.mark.parametrize("name", EMBEDDINGS)
def test_each_embedding_learns_to_predict_links(name, write, tmp_path):
    facts = [f"p{n}\t{verb}\t{verb}{n % 6}\n" for n in range(60) for verb in ("born", "lives", "works")]
    test, training = (
        write("test.tsv", "".join(facts[::16])),
        write("train.tsv", "".join(set(facts) - set(facts[::16]))),
    )
    figures = train_embedding(
        name, training, tmp_path / "out", [test], {"dimensions": 32, "batch_size": 64}, "cpu"
    )
    assert figures[str(test)]["mrr"] > 0.5
    assert [path.name for path in (tmp_path / "out").iterdir()] == [f"{name}.safetensors"]
    assert load_file(tmp_path / f"out/{name}.safetensors")["entities"].shape == (78, 32)


@pytest.fixture
def easydict(monkeypatch):
    """A dict that pickles as the `easydict` package's does."""

    class EasyDict(dict):
        def __init__(self, **items):
            super().__init__(items)
            vars(self).update(items)

    EasyDict.__module__, EasyDict.__qualname__ = "easydict", "EasyDict"
    monkeypatch.setitem(sys.modules, "easydict", types.SimpleNamespace(EasyDict=EasyDict))
    return EasyDict


@pytest.mark.parametrize("protocol", [3, 4, 5])
@pytest.mark.parametrize("nested", [True, False])
def test_a_graphvite_file_imports(easydict, write, tmp_path, protocol, nested):
    ids, vectors = (
        [f"Q{n}" for n in range(300)],
        np.random.default_rng(0).normal(size=(300, 512)).astype(np.float32),
    )
    graph = {
        "id2entity": ids,
        "entity2id": easydict(**{id_: n for n, id_ in enumerate(ids)}),
        "id2relation": ["P1"],
    }
    solver = {"entity_embeddings": vectors, "relation_embeddings": vectors[:1].copy()}
    model = (
        easydict(graph=easydict(**graph), solver=easydict(**solver))
        if nested
        else easydict(**graph, **solver)
    )
    assert import_graphvite(write("a.pkl", pickle.dumps(model, protocol)), "transe", tmp_path) == 300
    assert np.array_equal(
        Embedding(tmp_path, "transe").vectors(id_keys(["Q299", "absent", "Q7"])), vectors[[299, 7]]
    )


def test_a_pickle_cannot_run_code(write, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for content in (pickle.dumps({"graph": MakesAFolder()}), pickle.dumps([1])[:-2], b"not a pickle"):
        with pytest.raises(NewsprismError, match="cannot be imported"):
            import_graphvite(write("a.pkl", content), "transe", tmp_path)
    assert not (tmp_path / "made").exists()


def test_concepts_are_one_to_three_words(write, tmp_path):
    table = "Q1\tNew York\tNYC\nQ2\tYork\nQ3\tWorld Health Organization\n"
    table += "Q4\tcafé\nQ5\tBank of Japan\nQ6\tmercury\nQ7\tMercury\n"
    assert import_aliases(write("aliases.txt", table), tmp_path) == 6
    found = ConceptMatcher(tmp_path).match(
        "The World Health Organization found mercury in new-york cafes, said the Bank of Japan."
    )
    assert set(found.entities) == set(id_keys(["Q1", "Q2", "Q3", "Q4", "Q5"]))
    assert set(found.names()) == {"new york", "york", "world health organization", "cafes", "bank japan"}
    assert ConceptMatcher(tmp_path).match("").names() == []


def test_concepts_are_linked_in_the_articles_own_language(tiny_graph):
    texts = {"ru": "Вспышка холеры", "zh": "日本发生地震", "pt": "Um surto de cólera"}
    found = Spaces({"graph": tiny_graph}, {}, {}, native=True).concepts(
        [Article(text=t, lang=k) for k, t in texts.items()]
    )
    assert [int(key) for each in found for key in each.entities] == id_keys(
        ["cholera", "Japan", "cholera"]
    ).tolist()


def test_text_statistics():
    assert text_statistics("Hi, a #1") == pytest.approx([1, 2, 1, 4, 1.2, 0.4, 1, 3, 2, 2, 1, 0, 1, 0, 0, 1])


def test_the_graph_commands(cli, write, tmp_path):
    write("triples.tsv", "".join(f"a{n}\tnear\tb{n % 3}\n" for n in range(12)))
    trained = cli(
        "graph", "train", "triples.tsv", "-o", "g", "--embedding", "complex", "--test", "triples.tsv"
    )
    assert json.loads(trained.stdout)["triples.tsv"]["mrr"] > 0.9
    assert cli("graph", "aliases", write("names.txt", "a1\tAlpha\n"), "-o", "g").returncode == 0
    assert (
        Embedding(tmp_path / "g", "complex")
        .mean_vector(ConceptMatcher(tmp_path / "g").match("alpha").entities)
        .any()
    )
    assert "bad.tsv:2" in cli("graph", "train", write("bad.tsv", "a\tb\tc\na b\n"), "-o", "g").stderr
