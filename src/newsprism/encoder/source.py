"""Find the base model's files, on the model hub or in the user's folder, and check their version."""

import hashlib
from pathlib import Path

from newsprism.errors import ModelError
from newsprism.runtime.progress import log
from newsprism.runtime.settings import settings

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WEIGHTS_FILE = "model.safetensors"
PIECES_FILE = "sentencepiece.bpe.model"

_SHA256 = {
    PIECES_FILE: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS_FILE: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}
_HOW_TO_SUPPLY = (
    f"Copy {WEIGHTS_FILE} and {PIECES_FILE} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "into a folder, and name that folder with --model or NEWSPRISM_MODEL."
)


def model_files() -> dict[str, Path]:
    """The base model's files by name, checked to be those that the shipped weights were fitted on."""
    folder = settings().base_model
    files = {name: folder / name if folder else _download(name) for name in _SHA256}
    for name, path in files.items():
        if not path.is_file():
            raise ModelError(f"{path} does not exist. {_HOW_TO_SUPPLY}")
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != _SHA256[name]:
                raise ModelError(f"{path} is not the version that newsprism was fitted on. {_HOW_TO_SUPPLY}")
    return files


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if name == WEIGHTS_FILE and not try_to_load_from_cache(REPOSITORY, name, revision=REVISION):
        log.warning("Downloading the encoder (471 MB, once) from huggingface.co/%s", REPOSITORY)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it uses.
        raise ModelError(
            f"The encoder is not on this machine and could not be downloaded ({type(error).__name__}). "
            + _HOW_TO_SUPPLY
        ) from error
