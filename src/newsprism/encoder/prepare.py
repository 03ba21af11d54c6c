"""Build the int8 transformer that every run loads: the shipped layers on the base model's embeddings."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from newsprism.encoder.source import WEIGHTS_FILE, model_files
from newsprism.runtime.cache import cached_folder, once
from newsprism.runtime.progress import log
from newsprism.weights import Weights

WIDTH = 384
HEADS = 12


@once
def prepared_folder() -> Path:
    return cached_folder(f"encoder-{Weights().digest('encoder')}", _prepare)


def _prepare(folder: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors.numpy import load_file

    base = load_file(model_files()[WEIGHTS_FILE])
    log.warning("Preparing the int8 encoder (once)")
    tensors, settings = Weights().load("encoder")

    def set_norm(spec: Any, name: str, weights: dict[str, np.ndarray] = tensors) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def set_linear(spec: Any, name: str) -> None:
        spec.weight, spec.bias = tensors[f"{name}.weight"] * tensors[f"{name}.step"], tensors[f"{name}.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        settings["layers"],
        HEADS,
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    table = encoder.embeddings[0].weight = base.pop("embeddings.word_embeddings.weight")
    # Every token has type 0, so that embedding folds into the positions.
    encoder.position_encodings.encodings = (
        base["embeddings.position_embeddings.weight"] + base["embeddings.token_type_embeddings.weight"][0]
    )
    set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm", base)
    for number, layer in enumerate(encoder.layer):
        name = f"layers.{number}"
        set_linear(layer.self_attention.linear[0], f"{name}.attend")
        set_linear(layer.self_attention.linear[1], f"{name}.mix")
        set_norm(layer.self_attention.layer_norm, f"{name}.mix_norm")
        set_linear(layer.ffn.linear_0, f"{name}.widen")
        set_linear(layer.ffn.linear_1, f"{name}.narrow")
        set_norm(layer.ffn.layer_norm, f"{name}.narrow_norm")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([str(row) for row in range(len(table))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
    # The model is only ever given ids, and loading 250,000 unused strings takes longer than the weights do.
    (folder / "vocabulary.json").write_text(json.dumps(["<s>", "<pad>", "</s>", "<unk>"]))
