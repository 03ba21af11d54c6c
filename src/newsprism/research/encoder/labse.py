"""LaBSE's vectors, which stand in for a translation where a text has none."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from newsprism.research.encoder.descent import batches
from newsprism.runtime.progress import progress_bar
from newsprism.runtime.workers import in_threads

TEACHER = "sentence-transformers/LaBSE"
UNKNOWN_TO_LABSE = frozenset(["ps", "sd", "om", "ti", "ln"])

_MAX_TOKENS = 64


def labse_vectors(texts: Sequence[str]) -> torch.Tensor:
    tokenizer, model = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER)
    model = model.to(torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32)
    ids = tokenizer(list(texts), truncation=True, max_length=_MAX_TOKENS)["input_ids"]
    order = np.argsort(list(map(len, ids)), kind="stable")
    with progress_bar("LaBSE", len(texts), "texts") as bar:

        @torch.no_grad()
        def vectors(batch: slice) -> torch.Tensor:
            bar.update(len(order[batch]))
            padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids[row]) for row in order[batch]], True)
            return model(input_ids=padded, attention_mask=padded > 0).pooler_output

        found = torch.cat(list(in_threads(vectors, batches([len(ids[row]) for row in order]))))
    return torch.nn.functional.normalize(found.float(), dim=1)[np.argsort(order)].half()
