"""Pretrained transformers, by name or folder."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from newsprism.errors import ModelError
from newsprism.research.system import masked_mean, padded
from newsprism.runtime.progress import progress_bar

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_BATCH_TOKENS = 2048
_FEWEST_TOKENS = 10


def pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Load from safetensors only, and run none of the model's own code. A cached model needs no network."""
    if hasattr(loader, "from_config") and "Model" in loader.__name__:
        options |= {"use_safetensors": True, "dtype": torch.float32}

    def load(local_files_only: bool) -> Any:
        part = loader.from_pretrained(
            name, trust_remote_code=False, local_files_only=local_files_only, **options
        )
        # Without its files, transformers makes up a tokenizer to which every word is unknown.
        if isinstance(part, transformers.PreTrainedTokenizerBase) and (
            len(part) - len(part.all_special_ids) < _FEWEST_TOKENS
        ):
            raise OSError("It has no tokenizer.")
        return part

    with suppress(OSError, ValueError):
        return load(local_files_only=True)
    try:
        return load(local_files_only=False)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the model {name!r} ({str(error).strip().splitlines()[0]}) Download it with "
            f"`hf download {name} --local-dir DIR`, or take another, and name it with --set, "
            "as in --set backbone=DIR."
        ) from error


class TextBackbone(nn.Module):
    """A text transformer with its tokenizer. An input is two rows: token ids, and their segments."""

    def __init__(self, name: str, max_tokens: int, trainable: bool, train_embeddings: bool = True) -> None:
        super().__init__()
        self.model = pretrained(transformers.AutoModel, name).requires_grad_(trainable)
        self.tokenizer = pretrained(transformers.AutoTokenizer, name)
        self.model.get_input_embeddings().requires_grad_(trainable and train_embeddings)
        self.width: int = self.model.config.hidden_size
        self.max_tokens = max_tokens

    def tokenize(self, texts: Sequence[str], second_texts: Sequence[str] | None = None) -> list[Tensor]:
        if not texts:
            return []
        # No token is longer than this, so the rest would be tokenised only to be cut.
        parts = [[text[: 20 * self.max_tokens] for text in part] for part in (texts, second_texts) if part]
        found = self.tokenizer(
            *parts, truncation=True, max_length=self.max_tokens, return_token_type_ids=True
        )
        rows = zip(found["input_ids"], found["token_type_ids"], strict=True)
        return [torch.from_numpy(np.array(row).T) for row in rows]

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The last states of the tokens, and the mask of those that are not padding."""
        batch, mask = (tensor.to(self.model.device) for tensor in padded(inputs))
        ids = batch[..., 0].masked_fill(~mask, self.tokenizer.pad_token_id or 0)
        segments = (
            {"token_type_ids": batch[..., 1]} if getattr(self.model.config, "type_vocab_size", 0) > 1 else {}
        )
        return self.model(input_ids=ids, attention_mask=mask.long(), **segments).last_hidden_state, mask

    def mean_vectors(self, inputs: Sequence[Tensor]) -> Tensor:
        return masked_mean(*self(inputs))

    @torch.no_grad()
    def encode(self, texts: Sequence[str], bfloat16: bool = False) -> Tensor:
        """Mean vectors of many texts, on the CPU. Each distinct text is encoded once."""
        self.eval()
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        inputs = self.tokenize(list(rows))
        order = sorted(range(len(inputs)), key=lambda row: -len(inputs[row]))
        vectors, start = torch.empty(len(inputs), self.width), 0
        precision = torch.autocast(self.model.device.type, torch.bfloat16, enabled=bfloat16)
        with precision, progress_bar("Encoding", len(inputs), "texts") as bar:
            while start < len(order):
                batch = order[start : start + max(1, _BATCH_TOKENS // len(inputs[order[start]]))]
                vectors[batch] = self.mean_vectors([inputs[row] for row in batch]).float().cpu()
                start += len(batch)
                bar.update(len(batch))
        return vectors[[rows[text] for text in texts]]
