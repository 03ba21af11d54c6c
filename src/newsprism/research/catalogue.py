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


def _graph_paper(name: str, class_name: str, summary: str, lun: str | None, sln: str) -> SystemInfo:
    figures = f"SLN precision {sln}" + (f", LUN-test macro F1 {lun}" if lun else "")
    return SystemInfo(
        name, "credibility", summary, figures, f"newsprism.research.credibility.systems:{class_name}"
    )


_BUILT_IN = (
    _graph_paper("cnn", "Cnn", "Filters of width 3 over words", "0.526", "0.675"),
    _graph_paper("lstm", "Lstm", "An LSTM over the whole article", "0.525", "0.822"),
    _graph_paper("bert-lstm", "BertLstm", "An LSTM over BERT sentence vectors", "0.540", "0.781"),
    _graph_paper("gcn", "Gcn", "Graph convolution over sentences", "0.638", "0.859"),
    _graph_paper("gcn-ss", "GcnSs", "gcn, with edges weighted by similarity", None, "0.864"),
    _graph_paper("gcn-attn", "GcnAttn", "gcn, then self-attention", "0.664", "0.871"),
    _graph_paper("gcn-attn-ss", "GcnAttnSs", "gcn-attn, with edges weighted by similarity", None, "0.878"),
    _graph_paper("gat", "Gat", "Graph attention over sentences", "0.638", "0.862"),
    _graph_paper("gat-2-heads", "GatTwoHeads", "gat with two heads", "0.664", "0.891"),
    SystemInfo(
        "sentence-similarity",
        "similarity",
        "BERT fine-tuned on pairs of sentences",
        "STS-B r 0.898",
        "newsprism.research.similarity.cross_encoders:SentenceSimilarity",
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


def import_research(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModelError(
            f"This needs {error.name}, which comes with the research extra. "
            "In newsprism's folder, run: pip install '.[research]'"
        ) from error


def system_class(name: str) -> "type[System]":
    module, _, class_name = system_info(name).location.partition(":")
    return getattr(import_research(module), class_name)
