"""Turn the name or folder that a user gives into a system. Only the papers' systems bring in torch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsprism.article import Article
from newsprism.errors import InputError, ModelError
from newsprism.profile import profiles_with_notice
from newsprism.research.catalogue import (
    SystemInfo,
    Task,
    import_research,
    saved_system_info,
    system_class,
    system_info,
)
from newsprism.similarity.scorer import Scores, scorer
from newsprism.weights import Weights

if TYPE_CHECKING:
    from newsprism.credibility.checker import Checker

Location = str | os.PathLike[str]

DEFAULT = "default"
_PARTS = ("similarity", "stories", "credibility")


def resolve(system: Location | None) -> Weights | SystemInfo:
    """Weights of the default's kind, shipped or refitted; or which of the papers' systems is meant."""
    if system is None or system == DEFAULT:
        return Weights()
    folder = Path(system).resolve()
    if any(map(Weights(folder).has, _PARTS)):
        return Weights(folder)
    return saved_system_info(folder) or system_info(str(system))


def default_weights(system: Location | None, part: str) -> Weights:
    weights = resolve(system)
    if not (isinstance(weights, Weights) and weights.has(part)):
        raise ModelError(f"{system} has no fitted {part}.json. `newsprism refit` makes one.")
    return weights


def research_system(system: Location, info: SystemInfo, task: Task, device: str) -> Any:
    """The trained system in a folder or, for one that needs no training, a new one."""
    if info.task != task:
        raise InputError(f"{info.name} is a system for {info.task}, and this needs one for {task}.")
    kind = system_class(info.name)
    if saved_system_info(Path(system)):
        loaded = kind.load(Path(system))
    elif info.needs_training:
        raise ModelError(
            f"{info.name} must be trained first: newsprism train {info.name} DATA -o DIR, then --system DIR"
        )
    else:
        loaded = kind(kind.configure({}), {})
    return loaded.to(import_research("newsprism.research.system").torch_device(device))


def checker_for(system: Location | None, device: str) -> "Checker":
    from newsprism.credibility.default import default_checker

    if system is not None and isinstance(info := resolve(system), SystemInfo):
        return research_system(system, info, "credibility", device)
    return default_checker(default_weights(system, "credibility"))


def score_pairs(
    pairs: list[tuple[str, str]], by_id: Mapping[str, Article], system: Location | None, device: str
) -> list[Scores]:
    if system is not None and isinstance(info := resolve(system), SystemInfo):
        overall = research_system(system, info, "similarity", device).overall(
            [(by_id[a], by_id[b]) for a, b in pairs]
        )
        return [Scores(a, b, rating) for (a, b), rating in zip(pairs, overall, strict=True)]
    weights = default_weights(system, "similarity")
    needed = list(dict.fromkeys(id_ for pair in pairs for id_ in pair))
    profiles = profiles_with_notice([by_id[id_] for id_ in needed], weights)
    return scorer(weights).score(pairs, dict(zip(needed, profiles, strict=True)))
