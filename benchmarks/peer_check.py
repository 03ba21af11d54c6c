"""Encode sentences with sentence-transformers, as a plain PyTorch version of `check` would have to.

It is a lower bound on such a version: the sentences come ready split, and the graph is not run.
"""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

with Path(sys.argv[1]).open(encoding="utf-8") as lines:
    sentences = [sentence for line in lines for sentence in json.loads(line)]
SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2").encode(sentences)
