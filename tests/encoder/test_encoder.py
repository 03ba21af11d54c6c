import socket
from itertools import product

import numpy as np
import pytest
from invented import many_rows

import newsprism
from newsprism.encoder.changes import unpacked_changes
from newsprism.encoder.pieces import encoder_ids, piece_shapes, split_pieces, tokenizer
from newsprism.encoder.source import PIECES_FILE, REPOSITORY, REVISION, WEIGHTS_FILE, model_files
from newsprism.encoder.truncation import MAX_PIECES, pieces_read
from newsprism.encoder.vectors import encode
from newsprism.examples import EXAMPLES
from newsprism.model import Model


@pytest.fixture(scope="module")
def texts(examples):
    articles = list(examples.values())
    return (
        [a.full_text for a in articles]
        + [a.title for a in articles]
        + [articles[0].text * 9, "Ｆｕｌｌ ﬁ 😀"]
    )


def test_vectors_agree_with_the_reference_implementation(texts):
    """The reference is transformers' BERT in full precision, given the shipped layers."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    from newsprism.research.encoder.network import BERT_NAMES

    tensors, settings = Model().load("encoder")
    bert = AutoModel.from_pretrained(REPOSITORY, revision=REVISION, num_hidden_layers=settings["layers"])
    shipped = {}
    for layer, (name, parts), kind in product(
        range(settings["layers"]), BERT_NAMES.items(), ("weight", "bias")
    ):
        tensor = tensors[f"layers.{layer}.{name}.{kind}"]
        tensor = tensor * tensors[f"layers.{layer}.{name}.step"] if tensor.ndim == 2 else tensor
        for part, block in zip(parts, np.split(tensor, len(parts)), strict=True):
            shipped[f"encoder.layer.{layer}.{part}.{kind}"] = torch.tensor(block)
    bert.load_state_dict(bert.state_dict() | shipped)
    table, (rows, changes) = (
        bert.embeddings.word_embeddings.weight.detach().numpy(),
        unpacked_changes(tensors),
    )
    table[rows] += changes
    table += tensors["shapes.weight"][piece_shapes()]

    tokenizer, cosines = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION), []
    for text in texts:
        pieces = split_pieces(text)
        assert encoder_ids(pieces).tolist() == tokenizer(text, add_special_tokens=False)["input_ids"]
        with torch.no_grad():
            states = bert(torch.tensor([[0, *encoder_ids(pieces_read(pieces)), 2]])).last_hidden_state
        cosines.append(
            encode(Model().encoder, [pieces])[0] @ torch.nn.functional.normalize(states.mean(1))[0].numpy()
        )
    assert min(cosines) > 0.997
    assert np.mean(cosines) > 0.999


def test_a_long_text_loses_its_little_words_and_keeps_its_numbers():
    sentence = "The ferry, and all of the 3 boats, sank. "
    assert tokenizer().decode(pieces_read(split_pieces(sentence)).tolist()) == sentence.strip()
    read = pieces_read(split_pieces(sentence * 30))
    assert (len(read), tokenizer().decode(read.tolist()).startswith("ferry 3 boats sank ferry")) == (
        MAX_PIECES,
        True,
    )


def test_the_training_recipe_runs(write, tmp_path, monkeypatch):
    from newsprism.research.encoder import recipe

    monkeypatch.setattr(recipe.languages, "phrases", list)
    monkeypatch.setattr(recipe, "STEPS", dict.fromkeys(recipe.STEPS, 2))
    rows = many_rows(90)
    pairs = (("Kivuko kimezama", "A ferry has sunk"), ("Mvua inanyesha", "It is raining"))
    write("data/languages/train/sw.jsonl", [{"lang": "sw", "text": a, "english": b} for a, b in pairs * 9])
    write("data/articles.jsonl", rows)
    ratings = [1 if number % 3 < 2 else 4 for number in range(0, 88, 2)]
    write(
        "data/train.csv",
        "a,b,Overall\n" + "".join(f"0-{2 * n},0-{2 * n + 1},{r}\n" for n, r in enumerate(ratings)),
    )
    newsprism.refit(tmp_path / "data", tmp_path / "mine", only="encoder")

    (trained, _), (shipped, _) = Model(tmp_path / "mine").load("encoder"), Model().load("encoder")
    assert {n: t.shape for n, t in trained.items() if "layers" in n} == {
        n: t.shape for n, t in shipped.items() if "layers" in n
    }
    assert trained["held_out.cosines"].std() > 0.01
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == [
        "encoder.json",
        "encoder.safetensors",
    ]


def test_a_vector_does_not_depend_on_its_batch(texts):
    pieces = [split_pieces(text) for text in texts]
    assert np.array_equal(
        encode(Model().encoder, pieces), np.concatenate([encode(Model().encoder, [one]) for one in pieces])
    )


@pytest.fixture
def no_model(tmp_path):
    """An empty cache, and a model hub at a local port where nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{unused.getsockname()[1]}"
        yield {
            "NEWSPRISM_CACHE": str(tmp_path / "cache"),
            "HF_HOME": str(tmp_path / "hub"),
            "HF_ENDPOINT": endpoint,
        }


def test_without_network_or_model_the_error_says_how_to_supply_one(cli, no_model):
    result = cli("stories", EXAMPLES, **no_model)
    assert result.returncode == 1
    assert "--model" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_supplied_folder_needs_no_network_and_gives_the_same_result(cli, no_model, tmp_path):
    for name, path in model_files().items():
        (tmp_path / name).symlink_to(path)
    result = cli("stories", EXAMPLES, "--model", tmp_path, **no_model)
    assert result.returncode == 0, result.stderr
    assert result.stdout == cli("stories", EXAMPLES).stdout


def test_another_model_is_refused(cli, no_model, write, tmp_path):
    write(PIECES_FILE, "something else")
    write(WEIGHTS_FILE, "something else")
    result = cli("stories", EXAMPLES, "--model", tmp_path, **no_model)
    assert result.returncode == 1
    assert "not the version" in result.stderr
