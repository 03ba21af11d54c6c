"""Train the sentence-graph paper's systems on a sample of the English articles, and measure them.

Systems already in the folder are not trained again.
"""

import argparse
import json
from pathlib import Path

from shipped import publisher_of

import newsprism
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.formats.output import write_rows
from newsprism.training.credibility_data import usable

# What two cores allow. Leave these out to train at the paper's settings.
SAMPLE = 4000
SHORTER = {"epochs": 6, "window": 24}
STAND_INS = {
    "bert-lstm": {"backbone": "sentence-transformers/all-MiniLM-L6-v2", "bfloat16": True},
    "gcn-ss": {"edges": "cosine"},
    "gcn-attn-ss": {"edges": "cosine"},
}
SENTENCE_SIMILARITY = {"epochs": 2, "bfloat16": True, "train_embeddings": False, "validation_share": 0.02}


def english_articles(data: Path, path: Path) -> Path:
    if not path.exists():
        rows = [
            {"text": item.article.text, "lang": "en", "source": publisher, "label": item.label}
            for item, publisher in usable(
                read_labelled([data / "credibility/train"], ReadOptions()), publisher_of
            )
            if item.article.lang == "en"
        ]
        write_rows(rows, [], path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    data = arguments.data
    arguments.folder.mkdir(parents=True, exist_ok=True)
    everything = [info.name for info in newsprism.systems() if info.task == "credibility"]
    for name in arguments.names or [*everything, "sentence-similarity"]:
        out = arguments.folder / name
        if name == "sentence-similarity":
            if not (out / "system.json").exists():
                newsprism.train(name, data / "stsb/stsb-en-train.csv.gz", out, settings=SENTENCE_SIMILARITY)
            figures = newsprism.evaluate(data / "stsb/stsb-en-dev.csv.gz", out)[0].to_dict()["dimensions"]
        else:
            if not (out / "system.json").exists():
                articles = english_articles(data, arguments.folder / "english.jsonl")
                newsprism.train(
                    name, articles, out, settings=SHORTER | STAND_INS.get(name, {}), sample=SAMPLE
                )
            lun = newsprism.evaluate(data / "credibility/test/lun-balancedtest.csv.gz", out)[0].to_dict()
            sln = newsprism.evaluate(data / "credibility/test/sln.xlsx", out, two_way=True)[0].to_dict()
            figures = {"LUN-test macro F1": lun["macro_f1"], "SLN precision": sln["macro_precision"]}
        print(name, figures, json.loads((out / "system.json").read_bytes())["training"], flush=True)


if __name__ == "__main__":
    main()
