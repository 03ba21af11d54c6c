"""Which stories live on in which groups, once their articles have been grouped anew."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


class Part(NamedTuple):
    """Some articles of a story, which are now in one group."""

    story: int
    group: int
    articles: int
    held: bool


def successors(parts: Iterable[Part], groups: int) -> tuple[list[int], dict[int, list[int]]]:
    """The union that each group is in; and the stories that live on in each union, the oldest first.

    A story lives on in the group with its largest part. It also keeps each group in which its part is the
    largest and has an article that a user put there, which is how such groups come to be united.
    """
    free: dict[int, Counter[int]] = defaultdict(Counter)
    within: dict[int, Counter[int]] = defaultdict(Counter)
    held = set()
    for story, group, articles, is_held in parts:
        within[group][story] += articles
        if is_held:
            held.add((story, group))
        else:
            free[story][group] += articles
    claims = [(story, sizes.most_common(1)[0][0]) for story, sizes in free.items()]
    claims += [(story, group) for story, group in held if within[group][story] == max(within[group].values())]

    one_of_its_own = dict(claims)
    ends = np.array([(group, one_of_its_own[story]) for story, group in claims], int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(claims)), ends), shape=(groups, groups))
    unions = connected_components(graph, directed=False)[1].tolist()
    stories = defaultdict(list)
    for story, group in sorted(one_of_its_own.items()):
        stories[unions[group]].append(story)
    return unions, stories
