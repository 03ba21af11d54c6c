"""From profiles to groups: set copies and round-ups aside, and link the rest."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import candidate_pairs
from newsprism.clustering.copies import find_originals
from newsprism.clustering.linkage import RememberedScores, link
from newsprism.clustering.roundups import find_roundups
from newsprism.clustering.same_event import same_event
from newsprism.clustering.table import ProfileTable
from newsprism.profile import Profile
from newsprism.progress import progress_bar
from newsprism.shelf import picked
from newsprism.weights import Weights


class Assignment(NamedTuple):
    """For each article: its group, the row of its original (maybe itself), and whether it is a round-up."""

    groups: np.ndarray
    originals: np.ndarray
    roundups: np.ndarray


def assign(
    articles: Sequence[Article], profiles: Sequence[Profile], breadth: float, weights: Weights
) -> Assignment:
    """Group articles that the caller has sorted by content, so that input order cannot matter."""
    with progress_bar("Grouping", 4, "steps") as bar:
        # Left in, copies would fill each other's lists of neighbours and make their words look common.
        originals = find_originals(articles, profiles, weights)
        independent, slots = np.unique(originals, return_inverse=True)
        distinct = picked(profiles, independent)
        bar.update()
        table = ProfileTable(distinct)
        a, b = candidate_pairs(table)
        bar.update()
        model = same_event(weights)
        score = RememberedScores(partial(model, table), table.size)
        roundups = find_roundups(picked(articles, independent), distinct, table, (a, b), weights)
        bar.update()
        ordinary = ~(roundups[a] | roundups[b])
        groups = link(
            np.arange(table.size),
            a[ordinary],
            b[ordinary],
            score,
            model.threshold(table.size, breadth),
            table.langs,
        )
        bar.update()
    return Assignment(groups[slots], originals, roundups[slots])
