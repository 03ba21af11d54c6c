"""The encoder of the first release, from which the packaged one was trained on, in today's form."""

import subprocess
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from newsprism.encoder.changes import packed_changes
from newsprism.encoder.pieces import SHAPES
from newsprism.encoder.tags import TAGS
from newsprism.encoder.transformer import WIDTH
from newsprism.model import Model

_FILE = "79b7618:src/newsprism/weights/encoder.safetensors"
_NAMES = {
    "attend": "qkv",
    "mix": "out_proj",
    "mix_norm": "attention_norm",
    "widen": "ffn_in",
    "narrow": "ffn_out",
    "narrow_norm": "ffn_norm",
}


def first_encoder(folder: Path) -> Model:
    given = load(subprocess.check_output(["git", "show", _FILE], cwd=Path(__file__).parent))
    tensors = {
        ".".join(_NAMES.get(part, part) for part in name.split(".")): tensor
        for name, tensor in given.items()
        if name.startswith(("layers", "held_out"))
    }
    blank = {"shapes.weight": (SHAPES, WIDTH), "tags.weight": (TAGS, WIDTH), "tags.bias": TAGS}
    blank |= {"classes.weight": (1, 2 * WIDTH), "classes.bias": 1}
    tensors |= {name: np.zeros(shape, np.float32) for name, shape in blank.items()}
    tensors |= packed_changes(np.empty(0, np.int32), np.empty((0, WIDTH), np.float32))
    (model := Model(folder)).save("encoder", tensors, {"layers": 6, "topics": [], "kinds": []})
    return model
