"""The stages of training. Each gives an endless supply of losses, and `descend` takes the steps."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from newsprism.article import Article
from newsprism.encoder.pieces import base_vectors, split_pieces
from newsprism.encoder.truncation import pieces_read
from newsprism.research.encoder.network import Network, pooled
from newsprism.research.encoder.texts import Glosser, Phrasebook, Text, language_shares
from newsprism.runtime.progress import progress_bar
from newsprism.text.doc import readable_text
from newsprism.training.data import RatedPair

Losses = Iterator[torch.Tensor]

PAIRS_PER_STEP = 32

_TOKENS_PER_STEP = 1536
_TITLES_PER_STEP = 40
_SHARPNESS = 20


def descend(network: Network, losses: Losses, steps: int, rate: float, description: str) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), weight_decay=0, fused=True)
    with progress_bar(description, steps, "steps") as bar:
        for step, loss in enumerate(islice(losses, steps)):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            bar.update()


def imitation(student: Network, teacher: Network, texts: Sequence[Text], gloss: Glosser) -> Losses:
    """Match every second layer of the teacher, piece by piece, and its vector."""
    random, shares, phrases = np.random.default_rng(0), language_shares(texts), Phrasebook()
    while True:
        length = int(random.choice([12, 20, 32, 48, 94, 94]))
        batch = []
        for row in random.choice(len(texts), _TOKENS_PER_STEP // (length + 2), p=shares):
            whole = np.concatenate(texts[row][1:])
            start = random.integers(max(len(whole) - length, 1)) * (random.random() < 0.6)
            pieces = pieces_read(whole) if length == 94 else whole[start:]
            if length < 94 and random.random() < 0.15:
                pieces = phrases.draw(length // 3, random)[0]
            batch.append(gloss(pieces[:length], 0.3, random))
        with torch.no_grad():
            wanted, present = teacher.states(batch)
        found, _ = student.states(batch)
        by_piece = sum(
            functional.mse_loss(ours[present], theirs[present]) / theirs[present].var()
            for ours, theirs in zip(found, wanted[1::2], strict=True)
        )
        agreement = (pooled(found[-1], present) * pooled(wanted[-1], present)).sum(dim=1)
        yield by_piece / len(found) + 3 * (1 - agreement.mean())


def contrast(network: Network, texts: Sequence[Text], gloss: Glosser, seed: int) -> Losses:
    """Tell which title goes with which lead, among articles on like subjects."""
    random, phrases = np.random.default_rng(seed), Phrasebook()
    titled = [text for text in texts if 4 <= len(text.title) <= 48 and len(text.body) >= 24]
    shares, subjects = language_shares(titled), _subjects(titled)
    while True:
        rows = np.unique(random.choice(len(titled), 40 * _TITLES_PER_STEP, p=shares))
        for drawn in _look_alikes(rows, subjects, random):
            # A second version of one article would be taken for a wrong answer.
            by_title = {titled[row].title.tobytes(): row for row in drawn}
            batch = {titled[row].body.tobytes(): row for row in by_title.values()}.values()
            titles = [gloss(titled[row].title, 0.3, random) for row in batch]
            leads = [gloss(pieces_read(titled[row].body)[:64], 0.15, random) for row in batch]
            foreign, english = zip(*(phrases.draw(3, random) for _ in range(6)), strict=True)
            left, right = network([*titles, *foreign, *leads, *english]).chunk(2)
            logits, own = _SHARPNESS * left @ right.T, torch.arange(len(left))
            yield (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


def _subjects(texts: Sequence[Text]) -> np.ndarray:
    return np.stack([base_vectors(pieces_read(text.body)).mean(axis=0) for text in texts])


def _look_alikes(rows: np.ndarray, subjects: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Batches, made by halving the rows again and again along the line between two of them."""
    if len(rows) <= _TITLES_PER_STEP:
        return [rows]
    one, other = subjects[random.choice(rows, 2, replace=False)]
    halves = np.array_split(rows[np.argsort(subjects[rows] @ (one - other))], 2)
    batches = [batch for half in halves for batch in _look_alikes(half, subjects, random)]
    return [batches[i] for i in random.permutation(len(batches))]


def regression(network: Network, pairs: Sequence[RatedPair], gloss: Glosser, seed: int) -> Losses:
    """Make the cosine follow the ratings."""
    random = np.random.default_rng(seed)
    texts = [[article_pieces(article) for article in pair.input] for pair in pairs]
    targets = torch.tensor([_wanted_cosine(pair.ratings) for pair in pairs])
    importance = torch.tensor([pair.weight for pair in pairs])
    while True:
        for batch in np.array_split(random.permutation(len(pairs)), -(-len(pairs) // PAIRS_PER_STEP)):
            inputs = [gloss(texts[row][side], 0.15, random) for side in (0, 1) for row in batch]
            left, right = network(inputs).chunk(2)
            errors = ((left * right).sum(dim=1) - targets[batch]) ** 2
            yield (errors * importance[batch]).sum() / importance[batch].sum()


def article_pieces(article: Article) -> np.ndarray:
    return pieces_read(split_pieces(readable_text(article)))


def _wanted_cosine(ratings: Mapping[str, float]) -> float:
    """Other dimensions steady a rater's Overall. Unlike pairs still share a subject, so stay above 0."""
    others = [ratings.get(name, ratings["Overall"]) for name in ("Entities", "Narrative", "Geography")]
    return float(np.interp(0.7 * ratings["Overall"] + 0.3 * np.mean(others), (1, 4), (0.9, 0.15)))
