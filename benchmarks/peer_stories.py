"""Group articles as a user of sentence-transformers would. It runs in the peer's own environment."""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer
from sklearn.cluster import AgglomerativeClustering

model, articles_file, output_file = map(Path, sys.argv[1:])
[quantised] = (str(path.relative_to(model)) for path in model.glob("onnx/model_q*.onnx"))
with articles_file.open(encoding="utf-8") as lines:
    texts = {row["id"]: f"{row['title']}\n{row['text']}" for row in map(json.loads, lines)}
encoder = SentenceTransformer(str(model), backend="onnx", model_kwargs={"file_name": quantised})
linkage = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=0.3)
stories = linkage.fit_predict(encoder.encode(list(texts.values()), normalize_embeddings=True))
output_file.write_text(json.dumps(dict(zip(texts, stories.tolist(), strict=True))))
