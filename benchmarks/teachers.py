"""Whether mpnet or a cross-encoder rates SemEval's training pairs well enough to teach the encoder."""

from pathlib import Path

import numpy as np
import torch
from common import main
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from newsprism.encoder.pieces import split_pieces
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.research.encoder.descent import descend
from newsprism.research.encoder.network import Network
from newsprism.research.encoder.news import article_pieces
from newsprism.research.encoder.vectors import read_vectors
from newsprism.text.doc import readable_text
from newsprism.training.data import RatedPair, rated_pairs
from newsprism.training.metrics import pearson
from newsprism.training.similarity import cross_validated, described, pair_folds, profiles_by_content

_PAIRS_PER_STEP, _EPOCHS = 12, 2
# SentencePiece's number for the piece whose row is the end mark's.
_SEPARATOR = 1


def pretrained(name: str) -> Network:
    weights = load_file(hf_hub_download(name, "model.safetensors"))
    base = {key.removeprefix("roberta."): tensor for key, tensor in weights.items()}
    base["embeddings.position_embeddings.weight"] = base["embeddings.position_embeddings.weight"][2:]
    return Network(base, 12).with_base_layers()


def mpnet(pairs: list[RatedPair]) -> np.ndarray:
    network = pretrained("sentence-transformers/paraphrase-multilingual-mpnet-base-v2")
    texts = [split_pieces(readable_text(pair.input[side]))[:126] for side in (0, 1) for pair in pairs]
    left, right = read_vectors(network, texts).float().chunk(2)
    return -(left * right).sum(dim=1).numpy()


def cross_encoder(seen: list[RatedPair], unseen: list[RatedPair], folder: Path) -> np.ndarray:
    def predicted(network: Network, pairs: list[RatedPair], flip: int = 1) -> torch.Tensor:
        both = (map(article_pieces, pair.input[::flip]) for pair in pairs)
        return (
            2.5 + network.class_logits(network([np.r_[a, _SEPARATOR, _SEPARATOR, b] for a, b in both]))[:, 0]
        )

    def task(network: Network, random: np.random.Generator) -> torch.Tensor:
        batch = [seen[row] for row in random.integers(len(seen), size=_PAIRS_PER_STEP)]
        wanted = torch.tensor([pair.ratings["Overall"] for pair in batch])
        return torch.nn.functional.mse_loss(predicted(network, batch, random.choice([1, -1])), wanted)

    network = pretrained("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
    descend(
        network, [task], _EPOCHS * len(seen) // _PAIRS_PER_STEP, 5e-5, folder / "cross-encoder.checkpoint"
    )
    with torch.no_grad():
        return np.concatenate([predicted(network, unseen[i : i + 16]) for i in range(0, len(unseen), 16)])


def teachers(data: Path, folder: Path) -> None:
    pairs = rated_pairs(data / "semeval", ReadOptions(on_skip=lambda _: None))
    pairs = [pair for pair in pairs if pair.weight == 1 and pair.a.text and pair.b.text]
    features = described(
        pairs, profiles_by_content([a for pair in pairs for a in pair.input], Model()), Model()
    )
    table, gold = (
        np.array([list(row.values()) for row in features]),
        np.array([p.ratings["Overall"] for p in pairs]),
    )
    held_out = pair_folds(pairs, 4) == 0
    seen, unseen = (
        [pair for pair, own in zip(pairs, held_out, strict=True) if own == side] for side in (0, 1)
    )
    ours = cross_validated(pairs, table, list(features[0]), gold[:, None])[held_out, 0]
    print(f"On {len(unseen)} held-out training pairs: r alone, and the best r of a blend with the default")
    found = {"the encoder's cosine": -table[held_out, 0], "the default": ours}
    found |= {"mpnet": mpnet(unseen), "cross-encoder": cross_encoder(seen, unseen, folder)}
    for name, own in found.items():
        blends = [
            pearson(ours / ours.std() + share * own / own.std(), gold[held_out])
            for share in (0, 0.1, 0.25, 0.5, 1)
        ]
        print(f"  {name:22} {pearson(own, gold[held_out]):.3f} {max(blends):.3f}")


if __name__ == "__main__":
    main(__doc__, teachers)
