"""Train a graph embedding from triples, with PyKEEN's model, training loop and evaluator."""

import logging
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import CrossEntropyLoss
from pykeen.models import ERModel
from pykeen.training import LCWATrainingLoop
from pykeen.triples import TriplesFactory
from torch import Tensor

from newsprism.errors import InputError
from newsprism.formats.sources import load
from newsprism.research.knowledge.interactions import BY_DISTANCE, QueryInteraction
from newsprism.research.knowledge.store import save_embedding
from newsprism.research.system import torch_device, with_overrides
from newsprism.runtime.progress import log

for library in ("pykeen", "torch_max_mem"):
    logging.getLogger(library).setLevel(logging.ERROR)

_DEFAULTS = {"dimensions": 512, "epochs": 25, "batch_size": 256, "learning_rate": 0.1, "n3": 0.01, "seed": 0}
_DISTANCE_DEFAULTS = {"n3": 0.001}


class _PerTripleCrossEntropy(CrossEntropyLoss):
    """Each true tail counts once. PyKEEN's version counts each query once, however many answers it has."""

    def __init__(self, answers_per_query: float) -> None:
        super().__init__()
        self.answers_per_query = answers_per_query

    def process_lcwa_scores(self, predictions: Tensor, labels: Tensor, *_: Any, **__: Any) -> Tensor:
        return -(predictions.log_softmax(dim=-1) * labels).sum() / (len(labels) * self.answers_per_query)


class _Model(ERModel):
    """Adds the N3 penalty of Lacroix et al. (2018), with each vector weighted by its share of the triples."""

    def __init__(self, name: str, training: TriplesFactory, settings: Mapping[str, Any]) -> None:
        triples = training.mapped_triples
        queries = sum(len(triples[:, columns].unique(dim=0)) for columns in ([0, 1], [2, 1]))
        vectors = {"shape": settings["dimensions"], "initializer": partial(torch.nn.init.normal_, std=0.01)}
        super().__init__(
            triples_factory=training,
            interaction=QueryInteraction(name),
            entity_representations_kwargs=vectors,
            relation_representations_kwargs=vectors,
            loss=_PerTripleCrossEntropy(2 * len(triples) / queries),
            random_seed=settings["seed"],
        )
        entities = torch.bincount(triples[:, [0, 2]].flatten(), minlength=training.num_entities)
        # PyKEEN numbers each relation's inverse right after it.
        relations = (
            torch.bincount(triples[:, 1], minlength=training.real_num_relations).repeat_interleave(2) / 2
        )
        self.shares = [settings["n3"] * counts / len(triples) for counts in (entities, relations)]

    def tables(self) -> list[Tensor]:
        return [self.entity_representations[0](), self.relation_representations[0]()]

    def collect_regularization_term(self) -> Any:
        moduli = (table.square().unflatten(1, (-1, 2)).sum(dim=2) for table in self.tables())
        cubes = ((squared * (squared + 1e-12).sqrt()).sum(dim=1) for squared in moduli)
        return sum(shares.to(self.device) @ cubed for shares, cubed in zip(self.shares, cubes, strict=True))


def read_triples(path: Path) -> np.ndarray:
    source = load(path)
    if source.damage:
        raise InputError(f"{path}: {source.damage}")
    rows = [(number, line.split("\t")) for number, line in enumerate(source.lines(), 1) if line.strip()]
    if bad := [number for number, cells in rows if len(cells) != 3] or ([] if rows else [1]):
        raise InputError(
            f"{path}:{bad[0]}: a triple is a head, a relation and a tail, with tabs between them"
        )
    return np.array([[cell.strip() for cell in cells] for _, cells in rows])


def train_embedding(
    name: str, triples: Path, out: Path, held_out: list[Path], overrides: Mapping[str, Any], device: str
) -> dict[str, dict[str, float]]:
    """Save the embedding in `out`, and return its filtered link prediction on each held-out file."""
    settings = with_overrides(_DEFAULTS | (_DISTANCE_DEFAULTS if name in BY_DISTANCE else {}), overrides)
    if settings["dimensions"] % 4 or not settings["dimensions"] or not settings["epochs"]:
        raise InputError("dimensions must be a positive multiple of 4, and epochs at least 1")
    training = TriplesFactory.from_labeled_triples(read_triples(triples), create_inverse_triples=True)
    tests = {str(path): training.map_triples(read_triples(path)) for path in held_out}
    model = _Model(name, training, settings).to(torch_device(device))
    optimiser = torch.optim.Adagrad(model.parameters(), settings["learning_rate"])
    loop = LCWATrainingLoop(
        model=model, triples_factory=training, optimizer=optimiser, automatic_memory_optimization=False
    )
    shown = sys.stderr.isatty() and log.isEnabledFor(logging.WARNING)
    loop.train(
        training,
        settings["epochs"],
        settings["batch_size"],
        use_tqdm=shown,
        use_tqdm_batch=False,
        pin_memory=False,
    )

    model.eval()
    entities, relations = (table.detach().cpu().numpy() for table in model.tables())
    save_embedding(
        out, name, sorted(training.entity_to_id, key=training.entity_to_id.__getitem__), entities, relations
    )
    figures = {}
    for path, test in tests.items():
        known = [training.mapped_triples, *tests.values()]
        ranks = RankBasedEvaluator().evaluate(
            model, test, batch_size=256, additional_filter_triples=known, use_tqdm=False
        )
        figures[path] = {
            metric: round(ranks.get_metric(metric), 4) for metric in ("mrr", "hits@1", "hits@10")
        }
    return figures
