"""The int8 transformer: a model's own layers, and its changes to the base model's embeddings."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from newsprism.encoder.changes import unpacked_changes
from newsprism.encoder.pieces import PIECE_COUNT, encoder_ids, piece_shapes, pieces_folder
from newsprism.encoder.protocol import Load
from newsprism.encoder.source import WEIGHTS_FILE, model_files
from newsprism.errors import ModelError
from newsprism.runtime.cache import cached_folder, once
from newsprism.runtime.progress import log
from newsprism.runtime.workers import core_count

WIDTH = 384
HEADS = 12
START, END = 0, 2
# On a processor, larger batches fall out of its cache and run slower.
_BATCH_TOKENS = {"cpu": 384, "cuda": 32_768}


class Transformer:
    width = WIDTH

    def __init__(self, version: str, load: Load) -> None:
        self.version, self._on, self._pieces = version, once(self._load), once(self._load_pieces)
        self._folder = once(partial(cached_folder, f"encoder-{version}", partial(_build, load)))

    def prepare(self, device: str | None = None) -> None:
        pieces_folder()
        self._on(device) if device else self._folder()

    def piece_vectors(self, pieces: np.ndarray) -> np.ndarray:
        table, scales = self._pieces()
        rows = table.take(pieces, axis=0).astype(np.float32)
        rows *= scales.take(pieces)[:, None]
        return rows

    def _load_pieces(self) -> tuple[np.ndarray, np.ndarray]:
        table = np.asarray(np.load(self._folder() / "pieces.npy", mmap_mode="r"))
        return table, 1 / np.load(self._folder() / "lengths.npy")

    def states(self, inputs: Sequence[np.ndarray], device: str) -> Iterator[tuple[list[int], np.ndarray]]:
        model = self._on(device)
        ids = [[START, *encoder_ids(pieces).tolist(), END] for pieces in inputs]
        # Padding changes int8 results, so only inputs of equal length share a batch.
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        for length, rows in by_length.items():
            size = _BATCH_TOKENS[device] // length
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                states = model.forward_batch([ids[row] for row in batch]).last_hidden_state
                yield (
                    batch,
                    np.asarray(states if device == "cpu" else states.to_device(ctranslate2.Device.cpu)),
                )

    def _load(self, device: str) -> ctranslate2.Encoder:
        folder = str(self._folder())
        if device == "cpu":
            return ctranslate2.Encoder(
                folder, compute_type="int8", inter_threads=core_count(), intra_threads=1
            )
        if device != "cuda":
            raise ModelError(f"The default system runs on cpu or cuda, not {device!r}.")
        if not ctranslate2.get_cuda_device_count():
            raise ModelError("No CUDA GPU was found. Leave out --device to use the processor.")
        try:
            model = ctranslate2.Encoder(folder, "cuda", compute_type="float16")
            # CUDA's libraries load only on first use.
            model.forward_batch([[START, END]])
        except RuntimeError as error:
            raise ModelError(
                f"The GPU cannot be used: {error}. It needs the cuBLAS of CUDA 12. "
                "Leave out --device to use the processor."
            ) from error
        return model


def _build(load: Load, folder: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors.numpy import load_file

    base = load_file(model_files()[WEIGHTS_FILE])
    log.warning("Preparing the int8 encoder (once)")
    tensors, settings = load()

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
    centre, (rows, changes) = (
        table.mean(axis=0, dtype=np.float64).astype(np.float32),
        unpacked_changes(tensors),
    )
    table[rows] += changes
    _save_piece_vectors(table[encoder_ids(np.arange(PIECE_COUNT))], centre, folder)
    table += tensors["shapes.weight"][piece_shapes()]
    # Every token has type 0, so that embedding folds into the positions.
    encoder.position_encodings.encodings = (
        base["embeddings.position_embeddings.weight"] + base["embeddings.token_type_embeddings.weight"][0]
    )
    set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm", base)
    for number, layer in enumerate(encoder.layer):
        name = f"layers.{number}"
        set_linear(layer.self_attention.linear[0], f"{name}.qkv")
        set_linear(layer.self_attention.linear[1], f"{name}.out_proj")
        set_norm(layer.self_attention.layer_norm, f"{name}.attention_norm")
        set_linear(layer.ffn.linear_0, f"{name}.ffn_in")
        set_linear(layer.ffn.linear_1, f"{name}.ffn_out")
        set_norm(layer.ffn.layer_norm, f"{name}.ffn_norm")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([str(row) for row in range(len(table))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
    # The model is only ever given ids, and loading 250,000 unused strings takes longer than the weights do.
    (folder / "vocabulary.json").write_text(json.dumps(["<s>", "<pad>", "</s>", "<unk>"]))


def _save_piece_vectors(table: np.ndarray, centre: np.ndarray, folder: Path) -> None:
    """In the table, translations lie close together."""
    table -= centre
    table *= 127 / np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
    np.save(folder / "pieces.npy", np.rint(table, out=table).astype(np.int8))
    np.save(folder / "lengths.npy", np.linalg.norm(table, axis=1))
