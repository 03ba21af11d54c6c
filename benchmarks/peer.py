"""Score pairs as a user of sentence-transformers would. It runs in the peer's own environment."""

import csv
import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

model = sys.argv[1]
pairs_file, articles_file, output_file = map(Path, sys.argv[2:])
quantised = [str(path.relative_to(model)) for path in Path(model).glob("onnx/model_q*.onnx")]
backend = {"backend": "onnx", "model_kwargs": {"file_name": quantised[0]}} if quantised else {}
with articles_file.open(encoding="utf-8") as lines:
    texts = {row["id"]: f"{row['title']}\n{row['text']}" for row in map(json.loads, lines)}
encoded = SentenceTransformer(model, **backend).encode(list(texts.values()), normalize_embeddings=True)
vectors = dict(zip(texts, encoded, strict=True))
with pairs_file.open() as pairs, output_file.open("w") as output:
    for row in csv.DictReader(pairs):
        a, b = row["pair_id"].split("_")
        print(json.dumps({"a": a, "b": b, "cosine": float(vectors[a] @ vectors[b])}), file=output)
