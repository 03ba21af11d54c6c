"""Copy scikit-learn's boosted trees into plain arrays."""

from typing import Any

import numpy as np

from newsprism.errors import ModelError
from newsprism.weights.trees import Trees


def export_trees(model: Any, sample: np.ndarray) -> Trees:
    """The trees of a fitted histogram booster, checked to predict as it does on `sample`."""
    inner = 2**model.max_depth - 1
    count = len(model._predictors)
    features = np.zeros((count, inner), np.int16)
    thresholds = np.full((count, inner), np.inf)
    leaves = np.zeros((count, inner + 1), np.float32)
    for tree, (predictor,) in enumerate(model._predictors):
        pending = [(0, 0)]
        while pending:
            source, slot = pending.pop()
            node = predictor.nodes[source]
            if slot >= inner:
                leaves[tree, slot - inner] = node["value"]
            elif node["is_leaf"]:
                # An infinite threshold carries an early leaf down the left side.
                pending.append((source, 2 * slot + 1))
            else:
                features[tree, slot], thresholds[tree, slot] = node["feature_idx"], node["num_threshold"]
                pending += [(node["left"], 2 * slot + 1), (node["right"], 2 * slot + 2)]
    leaves[0] += model._baseline_prediction.item()

    trees = Trees(features, thresholds, leaves)
    sample = sample[:500].astype(np.float32)
    expected = getattr(model, "decision_function", model.predict)(sample)
    if not np.allclose(trees.predict(sample), expected, atol=1e-4):
        raise ModelError("This version of scikit-learn stores its trees in a way that newsprism cannot read.")
    return trees
