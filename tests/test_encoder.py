import socket

import numpy as np
import pytest

from newsprism.cli.matching import EXAMPLES
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.source import PIECES_FILE, REPOSITORY, REVISION, WEIGHTS_FILE, model_files
from newsprism.encoder.vectors import encode


@pytest.fixture(scope="module")
def texts(examples):
    articles = list(examples.values())
    return (
        [a.full_text for a in articles]
        + [a.title for a in articles]
        + [articles[0].text * 9, "Ｆｕｌｌ ﬁ 😀"]
    )


def test_vectors_agree_with_the_reference_implementation(texts):
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    batch = tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(REPOSITORY, revision=REVISION)(**batch).last_hidden_state
    reference = torch.nn.functional.normalize((states * batch["attention_mask"][..., None]).sum(1)).numpy()

    cosines = (encode([split_pieces(text) for text in texts]) * reference).sum(axis=1)
    assert cosines.min() > 0.997
    assert cosines.mean() > 0.999


def test_a_vector_does_not_depend_on_its_batch(texts):
    pieces = [split_pieces(text) for text in texts]
    assert np.array_equal(encode(pieces), np.concatenate([encode([one]) for one in pieces]))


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
