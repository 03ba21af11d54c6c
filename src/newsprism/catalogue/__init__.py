"""The systems by name. Listing them needs no torch."""

import json
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from newsprism.errors import InputError, ModelError

if TYPE_CHECKING:
    from newsprism.research.system import System

DEFAULT = "default"
DESCRIPTION_FILE = "system.json"
ENTRY_POINTS = "newsprism.systems"

Task = Literal["credibility", "similarity"]


@dataclass(frozen=True)
class SystemInfo:
    name: str
    task: Task
    summary: str
    paper: str | None
    """The figure that its paper reports."""
    location: str
    """Its class, as `module:Class`."""
    needs_training: bool = True

    def to_dict(self) -> dict[str, str | None]:
        return {"name": self.name, "task": self.task, "summary": self.summary, "paper": self.paper}


def _graph_paper(name: str, class_name: str, summary: str, lun: str | None, sln: str) -> SystemInfo:
    figures = f"SLN precision {sln}" + (f", LUN-test macro F1 {lun}" if lun else "")
    return SystemInfo(
        name, "credibility", summary, figures, f"newsprism.research.credibility.systems:{class_name}"
    )


def _similarity(
    name: str, place: str, summary: str, r: str | None, needs_training: bool = True
) -> SystemInfo:
    return SystemInfo(
        name, "similarity", summary, r, f"newsprism.research.similarity.{place}", needs_training
    )


_BUILT_IN = (
    _similarity("sbert", "sbert:Sbert", "Cosine of multilingual mpnet vectors", "1a: r 0.671", False),
    _similarity(
        "sbert-translated", "sbert:SbertTranslated", "Translate, then all-mpnet", "1b: r 0.714", False
    ),
    _similarity("sbert-tuned", "sbert:SbertTuned", "sbert, fine-tuned", "1c: r 0.740"),
    _similarity("sbert-translated-tuned", "sbert:SbertTranslatedTuned", "1b, fine-tuned", "1d: r 0.784"),
    _similarity("clip", "pictures:Clip", "Cosine of the images", "2a: r 0.299", False),
    _similarity("clip-cross", "pictures:ClipCross", "Mean of image and text cosines", "2b: r 0.261", False),
    _similarity("clip-regression", "pictures:ClipRegression", "Regression on CLIP images", "2c: r 0.104"),
    _similarity("vit-regression", "pictures:VitRegression", "Regression on ViT images", "2d: r 0.112"),
    _similarity("kg-similarity", "knowledge:KgSimilarity", "The best mix of feature spaces", "3a: r 0.713"),
    _similarity("kg-regression", "knowledge:KgRegression", "A network on an SVD of them", "3b: r 0.513"),
    _similarity("cross-encoder", "cross_encoders:CrossEncoder", "Both articles through XLM-R", "4a: r 0.777"),
    _similarity("cross-encoder-clip", "cross_encoders:CrossEncoderClip", "With CLIP images", "4b: r 0.702"),
    _similarity("cross-encoder-vit", "cross_encoders:CrossEncoderVit", "With ViT images", "4c: r 0.734"),
    _similarity("adaptive-images", "pictures:AdaptiveImages", "Learns when to trust images", None),
    _similarity("kg-native", "knowledge:KgNative", "Links concepts without translation", None),
    _graph_paper("cnn", "Cnn", "Filters of width 3 over words", "0.526", "0.675"),
    _graph_paper("lstm", "Lstm", "An LSTM over the whole article", "0.525", "0.822"),
    _graph_paper("bert-lstm", "BertLstm", "An LSTM over BERT sentence vectors", "0.540", "0.781"),
    _graph_paper("gcn", "Gcn", "Graph convolution over sentences", "0.638", "0.859"),
    _graph_paper("gcn-ss", "GcnSs", "gcn, with edges weighted by similarity", None, "0.864"),
    _graph_paper("gcn-attn", "GcnAttn", "gcn, then self-attention", "0.664", "0.871"),
    _graph_paper("gcn-attn-ss", "GcnAttnSs", "gcn-attn, with edges weighted by similarity", None, "0.878"),
    _graph_paper("gat", "Gat", "Graph attention over sentences", "0.638", "0.862"),
    _graph_paper("gat-2-heads", "GatTwoHeads", "gat with two heads", "0.664", "0.891"),
    _similarity(
        "sentence-similarity", "cross_encoders:SentenceSimilarity", "BERT on sentences", "STS-B r 0.898"
    ),
)


def all_systems() -> list[SystemInfo]:
    """The papers' systems, and those that other packages register as entry points."""
    return [*_BUILT_IN, *(entry.load() for entry in entry_points(group=ENTRY_POINTS))]


def system_info(name: str) -> SystemInfo:
    known = {info.name: info for info in all_systems()}
    if name not in known:
        raise InputError(f"{name!r} is neither a trained system's folder nor one of: {', '.join(known)}")
    return known[name]


def saved_system_info(folder: Path) -> SystemInfo | None:
    """What `train` saved in a folder, if anything."""
    if not (folder / DESCRIPTION_FILE).is_file():
        return None
    try:
        name = json.loads((folder / DESCRIPTION_FILE).read_bytes())["name"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"Cannot read {folder / DESCRIPTION_FILE}: {error}") from error
    return system_info(name)


def import_research(module: str, extra: str = "research") -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModelError(
            f"This needs {error.name}, which comes with the {extra} extra. "
            f"In newsprism's folder, run: pip install '.[{extra}]'"
        ) from error


def system_class(name: str) -> type[System]:
    module, _, class_name = system_info(name).location.partition(":")
    return getattr(import_research(module), class_name)
