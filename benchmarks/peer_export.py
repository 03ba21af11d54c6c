"""Export a model to int8 ONNX, as sentence-transformers documents it. This time is not counted."""

import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

name, folder = sys.argv[1:]
instructions = "avx512_vnni" if "avx512_vnni" in Path("/proc/cpuinfo").read_text() else "avx2"
SentenceTransformer(name).save(folder)
export_dynamic_quantized_onnx_model(SentenceTransformer(folder, backend="onnx"), instructions, folder)
