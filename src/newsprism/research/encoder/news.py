"""Tasks on articles: their names and classes, which report one event, and how alike people rate them."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from newsprism.article import Article
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.truncation import MAX_PIECES, positions_read
from newsprism.research.encoder.classes import Classes
from newsprism.research.encoder.descent import TOKENS_PER_BATCH
from newsprism.research.encoder.glosses import Glosser
from newsprism.research.encoder.names import tag_loss
from newsprism.research.encoder.network import Network, Reading
from newsprism.research.encoder.vectors import distance, ranking_loss, short_query
from newsprism.text.doc import readable_text
from newsprism.text.language import language_of
from newsprism.training.data import RatedPair
from newsprism.training.stream import Seed, Stream

PAIRS_PER_STEP = 20
# The cosine at which one event is as likely as not, which is that of a rating of 2.
_ONE_EVENT, _SLOPE = 0.66, 12
_SEEDS_OF_A_STORY = 4


class Openings:
    """Articles as far as the encoder reads them, with what teachers have said of each."""

    vectors: torch.Tensor
    """From before this training, so that what it does not teach is not forgotten."""
    tags: list[np.ndarray]
    gloss: Glosser

    def __init__(self, articles: Sequence[Article]) -> None:
        texts = list(map(readable_text, articles))
        self.langs, self.whole = list(map(language_of, texts)), list(map(split_pieces, texts))
        self._read = list(map(positions_read, self.whole))
        self.pieces = [own[read] for own, read in zip(self.whole, self._read, strict=True)]
        self.uncut = [own[: read[-1] + 1] for own, read in zip(self.whole, self._read, strict=True)]
        self.titles = [split_pieces(text.partition("\n")[0])[:MAX_PIECES] for text in texts]
        self.classes: list[Classes] = []
        _, language, sizes = np.unique(self.langs, return_inverse=True, return_counts=True)
        self._shares = np.maximum(sizes[language], 100) ** -0.3

    def teach(self, classes: list[Classes]) -> None:
        self.classes = classes
        self._shares[classes[0].labelled] *= 2

    def task(self, network: Network, random: np.random.Generator) -> torch.Tensor:
        rows = random.choice(len(self.pieces), 24, p=self._shares / self._shares.sum())
        # Most as a profile reads them, some with their little words, and some by the headline alone.
        views = [
            *(self._read[row] for row in rows[:16]),
            *(np.arange(len(self.uncut[row]))[:MAX_PIECES] for row in rows[16:20]),
        ]
        views += [np.arange(min(len(self.titles[row]), len(self.uncut[row]))) for row in rows[20:]]
        reading, loss = self._reading(network, rows, views, random)
        return loss + 0.5 * distance(reading.vectors[:16], self.vectors[rows[:16]].float())

    def read(
        self, network: Network, rows: np.ndarray, extra: list[np.ndarray], random: np.random.Generator
    ) -> tuple[Reading, torch.Tensor]:
        short = random.random(len(rows)) < 0.12
        views = [
            self._read[row][self._read[row] < (len(self.titles[row]) if cut else 1e9)]
            for row, cut in zip(rows, short, strict=True)
        ]
        return self._reading(network, rows, views, random, extra)

    def _reading(
        self,
        network: Network,
        rows: np.ndarray,
        views: list[np.ndarray],
        random: np.random.Generator,
        extra: Sequence[np.ndarray] = (),
    ) -> tuple[Reading, torch.Tensor]:
        texts = [self.uncut[row][view] for row, view in zip(rows, views, strict=True)]
        glossed = [self.gloss(pieces, 0.08, random) for pieces in texts]
        tags = [
            self.tags[row][view] * (one is other)
            for row, view, one, other in zip(rows, views, texts, glossed, strict=True)
        ]
        reading = network([*glossed, *extra])
        loss = 2 * tag_loss(network, reading, tags)
        if self.classes:
            logits = network.class_logits(reading)[: len(rows)].split(
                [len(one.names) for one in self.classes], 1
            )
            for found, wanted in zip(logits, self.classes, strict=True):
                loss = loss + 0.1 * functional.cross_entropy(
                    found, torch.from_numpy(wanted.chances[rows]).float()
                )
        return reading, loss


class Events:
    """A seed with some of its partners and of its look-alikes."""

    def __init__(self, stream: Stream, seeds: Sequence[Seed], openings: Openings) -> None:
        self._seeds, self._stories, self._openings = seeds, stream.stories, openings
        # The day's big stories would otherwise teach their names.
        crowding = np.bincount(own := stream.stories[[seed.row for seed in seeds]])[own]
        shares = np.minimum(_SEEDS_OF_A_STORY / crowding, 1) * [1 + 2 * bool(seed.same) for seed in seeds]
        self._shares = shares / shares.sum()

    def task(self, network: Network, random: np.random.Generator) -> torch.Tensor:
        members: list[tuple[int, int, bool]] = []
        queries: list[np.ndarray] = []
        while len(members) < TOKENS_PER_BATCH / MAX_PIECES - 3:
            seed = self._seeds[random.choice(len(self._seeds), p=self._shares)]
            same = sorted(seed.same, key=lambda row: random.random() - 0.4 * (row in seed.across))[:2]
            members += [(row, len(queries), True) for row in [seed.row, *same]]
            members += [(row, len(queries), False) for row in random.permutation(seed.other)[:2].tolist()]
            queries.append(short_query(self._openings.titles[seed.row], random))
        rows, groups, inside = map(np.array, zip(*members, strict=True))
        reading, loss = self._openings.read(network, rows, queries, random)
        articles, asked = reading.vectors[: len(rows)], reading.vectors[len(rows) :]
        together, strangers = groups[:, None] == groups, self._stories[rows][:, None] != self._stories[rows]
        labelled = torch.from_numpy(np.triu(together & (inside[:, None] | inside), 1))
        wanted = torch.from_numpy(inside[:, None] & inside)[labelled].float()
        cosines, own = articles @ articles.T, np.arange(len(queries))[:, None] == groups
        firsts = np.unique(groups, return_index=True)[1]
        return (
            loss
            + functional.binary_cross_entropy_with_logits(
                _SLOPE * (cosines[labelled] - _ONE_EVENT), wanted, pos_weight=torch.tensor(1.5)
            )
            * 0.5
            + 0.1
            * ranking_loss(
                asked @ articles.T, torch.from_numpy(own & inside), torch.from_numpy(~own & strangers[firsts])
            )
        )


class Ratings:
    """Make the cosine follow the ratings."""

    def __init__(self, pairs: Sequence[RatedPair], gloss: Glosser) -> None:
        self._texts, self._gloss = [list(map(article_pieces, pair.input)) for pair in pairs], gloss
        self._targets = torch.tensor([_wanted_cosine(pair.ratings) for pair in pairs])
        self._importance = torch.tensor([pair.weight for pair in pairs])

    def task(self, network: Network, random: np.random.Generator) -> torch.Tensor:
        batch = random.integers(len(self._texts), size=PAIRS_PER_STEP)
        inputs = [self._gloss(self._texts[row][side], 0.1, random) for side in (0, 1) for row in batch]
        left, right = network(inputs).vectors.chunk(2)
        errors = ((left * right).sum(dim=1) - self._targets[batch]) ** 2
        return 30 * (errors * self._importance[batch]).sum() / self._importance[batch].sum()


def article_pieces(article: Article) -> np.ndarray:
    return (pieces := split_pieces(readable_text(article)))[positions_read(pieces)]


def _wanted_cosine(ratings: Mapping[str, float]) -> float:
    """Other dimensions steady a rater's Overall. Unlike pairs still share a subject, so stay above 0."""
    others = [ratings.get(name, ratings["Overall"]) for name in ("Entities", "Narrative", "Geography")]
    return float(np.interp(0.7 * ratings["Overall"] + 0.3 * np.mean(others), (1, 4), (0.9, 0.15)))
