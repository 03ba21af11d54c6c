"""Turn the base model into the int8 files that every run loads."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from newsprism.cache import cached_folder
from newsprism.encoder.source import PIECES_FILE, REVISION, WEIGHTS_FILE, model_files
from newsprism.progress import log

DIMENSIONS = 384
_LAYERS = 12
_HEADS = 12


def prepared_folder() -> Path:
    return cached_folder(f"encoder-{REVISION[:12]}-1", _prepare)


def _prepare(folder: Path) -> None:
    from safetensors.numpy import load_file

    files = model_files()
    log.warning("Preparing the int8 encoder (once)")
    weights = load_file(files[WEIGHTS_FILE])
    shutil.copyfile(files[PIECES_FILE], folder / PIECES_FILE)
    _write_piece_tables(folder, weights["embeddings.word_embeddings.weight"])
    _write_transformer(folder, weights)


def encoder_ids(piece_ids: np.ndarray) -> np.ndarray:
    """The model's rows for SentencePiece ids: it puts the unknown piece at 3 and shifts the rest by one."""
    return np.where(piece_ids == 0, 3, piece_ids + 1)


def _write_piece_tables(folder: Path, embeddings: np.ndarray) -> None:
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(folder / PIECES_FILE))
    ids = range(pieces.vocab_size())
    np.save(folder / "surprisal.npy", np.array([-pieces.get_score(i) for i in ids], np.float32))
    table = embeddings[encoder_ids(np.array(ids))]
    table -= table.mean(axis=0, dtype=np.float64).astype(np.float32)
    table *= 127 / np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
    np.save(folder / "pieces.npy", np.rint(table, out=table).astype(np.int8))


def _write_transformer(folder: Path, weights: dict[str, np.ndarray]) -> None:
    from ctranslate2.specs import common_spec, transformer_spec

    def set_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    def set_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder = transformer_spec.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=common_spec.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    table = encoder.embeddings[0].weight = weights.pop("embeddings.word_embeddings.weight")
    # Every token has type 0, so that embedding folds into the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    set_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        attention = layer.self_attention
        set_linear(
            attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        set_linear(attention.linear[1], f"{name}.attention.output.dense")
        set_norm(attention.layer_norm, f"{name}.attention.output")
        set_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{name}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{name}.output")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([str(row) for row in range(len(table))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
    # The model is only ever given ids, and loading 250,000 unused strings takes longer than the weights do.
    (folder / "vocabulary.json").write_text(json.dumps(["<s>", "<pad>", "</s>", "<unk>"]))
