"""What the tuned encoder keeps of the base model, and what each part of the default earns."""

from pathlib import Path

import numpy as np
import torch
from common import main, read
from safetensors.torch import load_file

import newsprism
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.source import WEIGHTS_FILE, model_files
from newsprism.evaluation.ratings import bootstrap, interval
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import read_pairs
from newsprism.model import Model
from newsprism.research.encoder.network import Network
from newsprism.text.tone import TONES
from newsprism.training.data import content_only, rate_pairs, rated_pairs
from newsprism.training.metrics import pearson
from newsprism.training.similarity import cross_validated, described, profiles_by_content, with_variants

PARTS = {
    "the encoder": ("lead",),
    "piece alignment": ("alignment", "gist", "headline in other"),
    "shared wording": ("pieces", "words", "grams"),
    "names and numbers": ("names", "numbers"),
    "places": ("localit", "country", "nearness", "placeless"),
    "times": ("weekdays", "months", "days", "years", "publication"),
}


@torch.no_grad()
def base_vectors(articles: list[newsprism.Article]) -> np.ndarray:
    """Untuned MiniLM, with all twelve layers, on its usual 128 tokens."""
    network = Network(load_file(model_files()[WEIGHTS_FILE]), 12).with_base_layers()
    return network([split_pieces(article.full_text)[:126] for article in articles]).vectors.numpy()


def headlines(data: Path, folder: Path) -> None:
    articles = list(map(content_only, read(data / "semeval/eval_headlines.jsonl.gz")))
    rows = read_pairs(data / "semeval/eval.csv", ReadOptions())
    for lang in ("zh", "ru", "it"):
        pairs = rate_pairs(
            [r for r in rows if r.columns["url1lang"] == r.columns["url2lang"] == lang],
            articles,
            ReadOptions(),
        )
        left, right = np.split(base_vectors([pair.input[side] for side in (0, 1) for pair in pairs]), 2)
        gold = np.array([pair.ratings["Overall"] for pair in pairs])
        print(
            f"Evaluation headlines, untuned MiniLM, {lang}: {pearson(-(left * right).sum(axis=1), gold):.3f}"
        )


def ablation(data: Path, folder: Path) -> None:
    pairs = with_variants(rated_pairs(data / "semeval", ReadOptions(on_skip=lambda _: None)))
    features = described(
        pairs, profiles_by_content([a for pair in pairs for a in pair.input], Model()), Model()
    )
    names, table = list(features[0]), np.array([list(row.values()) for row in features])
    gold = np.array([pair.ratings["Overall"] for pair in pairs])
    whole = np.array([pair.weight == 1 and bool(pair.a.text and pair.b.text) for pair in pairs])

    def without(unwanted: list[bool]) -> np.ndarray:
        return cross_validated(pairs, table * ~np.array(unwanted), names, gold[:, None])[whole, 0]

    dropped = {part: [any(mark in name for mark in marks) for name in names] for part, marks in PARTS.items()}
    dropped["the tones"] = [name.startswith(tuple(TONES)) for name in names]
    dropped["style and tone"] = [i > names.index("publication gap") for i in range(len(names))]
    variants = {"everything": without([False] * len(names)), "the encoder's cosine alone": -table[whole, 0]}
    variants |= {f"without {part}": without(unwanted) for part, unwanted in dropped.items()}
    print(f"Five-fold r on {whole.sum():,} training pairs, and the change from everything")
    for label, predicted in variants.items():
        change = bootstrap(predicted, gold[whole]) - bootstrap(variants["everything"], gold[whole])
        print(f"  {label:28} {pearson(predicted, gold[whole]):.3f} {interval(change)}")


if __name__ == "__main__":
    main(__doc__, headlines, ablation)
