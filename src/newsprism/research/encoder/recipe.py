"""The whole training, which takes about 45 minutes on two cores with bfloat16."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from newsprism.article import Article
from newsprism.encoder.source import WEIGHTS_FILE, model_files
from newsprism.formats.articles import read_articles
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.research.encoder import stages
from newsprism.research.encoder.network import Network
from newsprism.research.encoder.texts import Glosser, Text, across_translations, with_openings_as_titles
from newsprism.training.data import RatedPair, rated_pairs
from newsprism.training.held_out import held_out_tensors
from newsprism.training.similarity import pair_folds, with_variants
from newsprism.training.sources import Sources

LAYERS = (0, 2, 4, 7, 9, 11)
STEPS = {"imitation": 2000, "contrast": 900, "bridging": 1300}
EPOCHS = 1.0


def train_encoder(data: Sources, out: Model, options: ReadOptions) -> None:
    """Each finished stage is kept in the output folder until the last is done, so a run can be resumed."""
    rated = rated_pairs(data.pairs, options)
    texts = [Text.of(article) for article in _corpus(data, rated, options)]
    base, gloss, pairs = load_file(model_files()[WEIGHTS_FILE]), Glosser(texts), with_variants(rated)
    out.folder.mkdir(parents=True, exist_ok=True)

    def stage(
        name: str, start: Network | None, losses: Callable[[Network], stages.Losses], steps: int, rate: float
    ) -> Network:
        network, kept = Network(base, LAYERS), out.folder / f"{name}.checkpoint"
        if kept.exists():
            network.load_state_dict(load_file(kept))
        else:
            network.load_state_dict((start or network).state_dict())
            stages.descend(network, losses(network), steps, rate, name.capitalize())
            save_file(network.state_dict(), kept)
        return network

    teacher = Network(base, range(12))
    student = stage(
        "imitation", None, lambda net: stages.imitation(net, teacher, texts, gloss), STEPS["imitation"], 3e-4
    )
    student = stage(
        "contrast", student, lambda net: stages.contrast(net, texts, gloss, 0), STEPS["contrast"], 8e-5
    )

    wider = [*with_openings_as_titles(texts), *across_translations(rated)]
    student = stage(
        "bridging", student, lambda net: stages.contrast(net, wider, gloss, 1), STEPS["bridging"], 1e-4
    )

    folds, cosines, tuned = pair_folds(pairs), np.empty(len(pairs)), []
    for fold in np.unique(folds).tolist():
        seen = [pair for pair, own in zip(pairs, folds, strict=True) if own != fold]
        losses = partial(stages.regression, pairs=seen, gloss=gloss, seed=fold)
        network = stage(
            f"fold-{fold}", student, losses, int(EPOCHS * len(seen) / stages.PAIRS_PER_STEP), 7e-5
        )
        cosines[folds == fold] = _cosines(network, [pairs[row] for row in np.flatnonzero(folds == fold)])
        tuned.append(network.state_dict())
    # The mean of the folds' weights has learned from every pair, and needs no run of its own.
    student.load_state_dict(
        {name: torch.stack([state[name] for state in tuned]).mean(dim=0) for name in tuned[0]}
    )
    out.save("encoder", student.quantised() | held_out_tensors(pairs, cosines), {"layers": len(LAYERS)})
    for kept in out.folder.glob("*.checkpoint"):
        kept.unlink()


def _corpus(data: Sources, rated: Sequence[RatedPair], options: ReadOptions) -> list[Article]:
    articles = [item.article for item in read_labelled([data.labelled] if data.labelled else [], options)]
    articles += read_articles(data.stories, options)
    articles = [article for article in articles if not data.unseen(article)]
    return articles + list(
        {article.fingerprint: article for pair in rated for article in pair.input}.values()
    )


@torch.no_grad()
def _cosines(network: Network, pairs: Sequence[RatedPair]) -> np.ndarray:
    left, right = network(
        [stages.article_pieces(pair.input[side]) for side in (0, 1) for pair in pairs]
    ).chunk(2)
    return (left * right).sum(dim=1).numpy()
