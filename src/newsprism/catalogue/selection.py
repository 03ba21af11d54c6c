"""Turn the name or folder that a user gives into a system. Only the papers' systems bring in torch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from newsprism.article import Article
from newsprism.catalogue import (
    DEFAULT,
    SystemInfo,
    Task,
    import_research,
    saved_system_info,
    system_class,
    system_info,
)
from newsprism.errors import InputError, ModelError
from newsprism.model import Model
from newsprism.runtime.records import picked
from newsprism.runtime.workers import Compute
from newsprism.similarity.scorer import Scores, score_pairs, scorer
from newsprism.text.profile import spooled_profiles

if TYPE_CHECKING:
    from newsprism.credibility.checker import Checker

Location = str | os.PathLike[str]

_PARTS = ("similarity", "stories", "credibility", "encoder")


@dataclass(frozen=True)
class Running:
    """How to run a system."""

    device: str = "cpu"
    settings: Mapping[str, Any] = field(default_factory=dict)
    cluster: str | None = None


class Rater(Protocol):
    def rate_rows(self, pairs: Sequence[tuple[int, int]], articles: Sequence[Article]) -> list[Scores]: ...

    def concepts(self, articles: Sequence[Article]) -> list[list[str]] | None:
        """The graph concepts of each article, for systems that use any."""


@dataclass(frozen=True)
class DefaultRater:
    model: Model
    compute: Compute

    def rate_rows(self, pairs: Sequence[tuple[int, int]], articles: Sequence[Article]) -> list[Scores]:
        """Only the articles that a pair names are read."""
        scorer(self.model)  # Unreadable weights should show before the long part.
        slots = {row: slot for slot, row in enumerate(sorted(set(chain.from_iterable(pairs))))}
        named, renumbered = picked(articles, list(slots)), [(slots[a], slots[b]) for a, b in pairs]
        with spooled_profiles(named, self.model, self.compute) as packed:
            return score_pairs(renumbered, [article.id for article in named], packed, self.model)

    def concepts(self, articles: Sequence[Article]) -> None:
        return None


def rate(rater: Rater, pairs: Sequence[tuple[Article, Article]]) -> list[Scores]:
    rows = {article: row for row, article in enumerate(dict.fromkeys(chain.from_iterable(pairs)))}
    return rater.rate_rows([(rows[a], rows[b]) for a, b in pairs], list(rows))


def resolve(system: Location | None) -> Model | SystemInfo:
    """Weights of the default's kind, shipped or refitted; or which of the papers' systems is meant."""
    if system is None or system == DEFAULT:
        return Model()
    folder = Path(system).resolve()
    if any(map(Model(folder).has, _PARTS)):
        return Model(folder)
    return saved_system_info(folder) or system_info(str(system))


def model_for(system: Location | None, part: str | None = None) -> Model:
    model = resolve(system)
    if not (isinstance(model, Model) and (not part or model.has(part))):
        raise ModelError(f"{system} has no fitted {part or 'countries'}.json. `newsprism refit` makes one.")
    return model


def shared_out(running: Running, systems: Sequence[Location]) -> list[Running]:
    """For each of several systems, those of the settings that it has."""
    infos = [None if Path(system).is_file() else resolve(system) for system in systems]
    known = [system_class(info.name).all_defaults() if isinstance(info, SystemInfo) else {} for info in infos]
    if unknown := set(running.settings).difference(*known):
        raise InputError(f"None of these systems has a setting {min(unknown)!r}.")
    return [
        replace(running, settings={key: value for key, value in running.settings.items() if key in keys})
        for keys in known
    ]


def _research_system(system: Location | None, task: Task, running: Running) -> Any:
    """The system in a folder, or a new one if it needs no training. None stands for the default."""
    if system is None or not isinstance(info := resolve(system), SystemInfo):
        if running.settings:
            raise InputError("The default system has no settings to change.")
        return None
    if running.cluster:
        raise InputError("Only the default system runs on a cluster.")
    if info.task != task:
        raise InputError(f"{info.name} is a system for {info.task}, and this needs one for {task}.")
    kind = system_class(info.name)
    if saved_system_info(Path(system)):
        loaded = kind.load(Path(system), running.settings)
    elif info.needs_training:
        raise ModelError(
            f"Train it first with `newsprism train {info.name} DATA -o DIR`, then use --system DIR."
        )
    else:
        loaded = kind(kind.configure(running.settings), {})
    return loaded.to(import_research("newsprism.research.system").torch_device(running.device))


def checker_for(system: Location | None, running: Running) -> Checker:
    from newsprism.credibility.default import default_checker

    return _research_system(system, "credibility", running) or default_checker(
        model_for(system, "credibility"), Compute(running.device, running.cluster)
    )


def rater_for(system: Location | None, running: Running) -> Rater:
    return _research_system(system, "similarity", running) or DefaultRater(
        model_for(system, "similarity"), Compute(running.device, running.cluster)
    )
