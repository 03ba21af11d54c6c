"""The paper's nine classifiers, at its settings."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from newsprism.research.credibility.base import Classifier, Document, Example
from newsprism.research.credibility.edges import check_edge_source, edge_weights
from newsprism.research.credibility.layers import GraphAttention, GraphConvolution, SelfAttention, max_pool
from newsprism.research.system import Settings, padded
from newsprism.text.words import tokens

_PADDING, _UNKNOWN = 0, 1
_SENTENCES_AT_ONCE = 128


def last_states(lstm: nn.LSTM, batch: Tensor, mask: Tensor) -> Tensor:
    """The state after each row's last real step. Padding comes later, so it cannot affect that."""
    return lstm(batch)[0][torch.arange(len(batch)), mask.sum(dim=1) - 1]


class WordClassifier(Classifier):
    """Learns its word embeddings from scratch."""

    defaults: ClassVar[Settings] = {
        "embedding": 100,
        "hidden": 100,
        "sentence_words": 50,
        "vocabulary": 50_000,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.word_ids = {word: number for number, word in enumerate(learned["vocabulary"], _UNKNOWN + 1)}
        self.embed = nn.Embedding(len(self.word_ids) + 2, settings["embedding"], padding_idx=_PADDING)
        with torch.no_grad():
            self.embed.weight *= 0.1
        self.dropout = nn.Dropout(settings["dropout"])

    @classmethod
    def build_vocabulary(cls, examples: Sequence[Example], settings: Settings) -> dict[str, Any]:
        counts = Counter(word for example in examples for _, word in tokens(" ".join(example.input)))
        vocabulary = [word for word, count in counts.most_common(settings["vocabulary"]) if count > 1]
        return super().build_vocabulary(examples, settings) | {"vocabulary": vocabulary}

    def prepare(self, inputs: Sequence[list[str]]) -> list[Document]:
        def word_ids(sentence: str) -> Tensor:
            words = tokens(sentence)[: self.settings["sentence_words"]]
            return torch.tensor([self.word_ids.get(word, _UNKNOWN) for _, word in words] or [_UNKNOWN])

        return [Document([word_ids(sentence) for sentence in sentences]) for sentences in inputs]

    def embedded(self, rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        ids, mask = padded(rows)
        return self.embed(ids.to(self.device)), mask.to(self.device)


class Cnn(WordClassifier):
    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.filters = nn.Conv1d(settings["embedding"], settings["hidden"], 3, padding=1)
        self.output = nn.Linear(settings["hidden"], len(self.labels))

    def forward(self, items: Sequence[Document]) -> Tensor:
        words, mask = self.embedded([torch.cat(list(item.sentences)) for item in items])
        return self.output(self.dropout(max_pool(self.filters(words.mT).mT.relu(), mask)))


class Lstm(WordClassifier):
    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.lstm = nn.LSTM(settings["embedding"], settings["hidden"], batch_first=True)
        self.output = nn.Linear(settings["hidden"], len(self.labels))

    def forward(self, items: Sequence[Document]) -> Tensor:
        words, mask = self.embedded([torch.cat(list(item.sentences)) for item in items])
        return self.output(self.dropout(last_states(self.lstm, words, mask).relu()))


class BertLstm(Classifier):
    defaults: ClassVar[Settings] = {
        "backbone": "google-bert/bert-base-uncased",
        "hidden": 100,
        "max_tokens": 64,
    }

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        from newsprism.research.backbones import TextBackbone

        super().__init__(settings, learned)
        self.text = TextBackbone(settings["backbone"], settings["max_tokens"], trainable=False)
        self.lstm = nn.LSTM(self.text.width, settings["hidden"], batch_first=True)
        self.output = nn.Sequential(
            nn.ReLU(), nn.Dropout(settings["dropout"]), nn.Linear(settings["hidden"], len(self.labels))
        )

    def prepare(self, inputs: Sequence[list[str]]) -> list[Document]:
        vectors = self.text.encode(
            [sentence for sentences in inputs for sentence in sentences], self.settings["bfloat16"]
        )
        return [Document(part.unbind()) for part in vectors.split([len(sentences) for sentences in inputs])]

    def forward(self, items: Sequence[Document]) -> Tensor:
        batch, mask = padded([torch.stack(list(item.sentences)).to(self.device) for item in items])
        return self.output(last_states(self.lstm, batch, mask))


class SentenceGraph(WordClassifier):
    """An LSTM reads each sentence, a graph layer lets them hear each other, and max-pooling sums up."""

    defaults: ClassVar[Settings] = {"graph_width": 32}
    heads = 1

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.lstm = nn.LSTM(settings["embedding"], settings["hidden"], batch_first=True)
        self.output = nn.Linear(self.heads * settings["graph_width"], len(self.labels))

    def interact(
        self, nodes: Tensor, mask: Tensor, items: Sequence[Document]
    ) -> tuple[Tensor, Tensor | None]:
        """The nodes after the graph layer, and its attention if it has any."""
        raise NotImplementedError

    def _nodes(self, items: Sequence[Document]) -> tuple[Tensor, Tensor]:
        # Measuring weights sends the same sentences many times over, so each is read once.
        distinct = sorted({id(s): s for item in items for s in item.sentences}.values(), key=len)
        rows = {id(sentence): row for row, sentence in enumerate(distinct)}
        # One look-up for the whole batch, since each costs a gradient the size of the vocabulary.
        words, mask = self.embedded(distinct)
        states = []
        for part, real in zip(words.split(_SENTENCES_AT_ONCE), mask.split(_SENTENCES_AT_ONCE), strict=True):
            states.append(last_states(self.lstm, part[:, : int(real[-1].sum())], real))
        slots, mask = padded(
            [torch.tensor([rows[id(s)] for s in item.sentences], device=self.device) for item in items]
        )
        return self.dropout(torch.cat(states).relu())[slots], mask

    def forward(self, items: Sequence[Document]) -> Tensor:
        nodes, mask = self._nodes(items)
        return self.output(max_pool(self.interact(nodes, mask, items)[0], mask))

    def attention_of(self, items: Sequence[Document]) -> Tensor | None:
        return self.interact(*self._nodes(items), items)[1]


class Gcn(SentenceGraph):
    attends = False

    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.convolution = GraphConvolution(settings["hidden"], settings["graph_width"])
        self.self_attention = SelfAttention(settings["graph_width"]) if self.attends else None

    def interact(
        self, nodes: Tensor, mask: Tensor, items: Sequence[Document]
    ) -> tuple[Tensor, Tensor | None]:
        edges = nodes.new_ones(*mask.shape, mask.shape[1], dtype=torch.float32)
        for matrix, item in zip(edges, items, strict=True):
            if item.edges is not None:
                matrix[: len(item.edges), : len(item.edges)] = item.edges
        nodes = self.convolution(nodes, mask, edges)
        return self.self_attention(nodes, mask) if self.self_attention else (nodes, None)


class GcnAttn(Gcn):
    attends = True


class GcnSs(Gcn):
    defaults: ClassVar[Settings] = {"edges": ""}

    @classmethod
    def configure(cls, overrides: Any) -> Settings:
        settings = super().configure(overrides)
        check_edge_source(settings["edges"])
        return settings

    def prepare(self, inputs: Sequence[list[str]]) -> list[Document]:
        weights = edge_weights(inputs, self.settings["edges"], self.device)
        return [
            item._replace(edges=edges) for item, edges in zip(super().prepare(inputs), weights, strict=True)
        ]


class GcnAttnSs(GcnSs):
    attends = True


class Gat(SentenceGraph):
    def __init__(self, settings: Settings, learned: dict[str, Any]) -> None:
        super().__init__(settings, learned)
        self.graph_attention = GraphAttention(settings["hidden"], settings["graph_width"], self.heads)

    def interact(
        self, nodes: Tensor, mask: Tensor, items: Sequence[Document]
    ) -> tuple[Tensor, Tensor | None]:
        return self.graph_attention(nodes, mask)


class GatTwoHeads(Gat):
    heads = 2
