import shutil

import pytest
from transformers import AutoConfig, AutoImageProcessor, AutoModel, AutoTokenizer

from newsprism import NewsprismError
from newsprism.research.backbones import pretrained


def test_a_tokenizer_is_fetched_though_other_parts_of_its_model_are_cached(tmp_path):
    pretrained(AutoConfig, "google/flan-t5-small", cache_dir=tmp_path)
    tokenizer = pretrained(AutoTokenizer, "google/flan-t5-small", cache_dir=tmp_path)
    assert tokenizer.tokenize("the house") == ["▁the", "▁house"]


@pytest.mark.parametrize("model", ["tiny_bert", "tiny_clip"])
@pytest.mark.parametrize(
    ("loader", "missing"),
    [
        (AutoTokenizer, ["tokenizer*", "vocab*"]),
        (AutoTokenizer, ["tokenizer.json", "vocab*"]),
        (AutoModel, ["*.safetensors"]),
        (AutoImageProcessor, ["*processor*"]),
    ],
)
def test_a_folder_that_lacks_a_part_is_refused(model, loader, missing, tmp_path, request):
    folder = tmp_path / "model"
    shutil.copytree(request.getfixturevalue(model), folder, ignore=shutil.ignore_patterns(*missing))
    with pytest.raises(NewsprismError, match="Cannot load the model"):
        pretrained(loader, str(folder))
