"""Train a system by name on files of examples, and save it."""

import time
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from newsprism.catalogue import system_class, system_info
from newsprism.credibility.checker import read
from newsprism.errors import InputError
from newsprism.formats.labels import Labelled, read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.research.credibility.base import Example
from newsprism.research.loop import CHECKPOINT_FILE, fit, split_by_group
from newsprism.research.system import Settings, System, torch_device
from newsprism.runtime.progress import log
from newsprism.runtime.workers import map_chunks, threads
from newsprism.text.outlets import without_own_name
from newsprism.training.data import read_rated

_STEPS_PER_EPOCH = 20
_FEWEST_HELD_OUT = 10


def train(
    name: str,
    data: Sequence[Path],
    out: Path,
    overrides: Mapping[str, Any],
    device: str,
    sample: int | None,
    two_way: bool,
    options: ReadOptions,
) -> None:
    started = time.monotonic()
    kind, place = system_class(name), torch_device(device)
    settings = kind.configure(overrides)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out} cannot be made a folder ({error.strerror})") from error

    examples: Sequence[Any]
    if system_info(name).task == "credibility":
        labelled = read_labelled(data, options, two_way)
        labelled = _sample(labelled, [item.label for item in labelled], sample, settings["seed"])
        examples = examples_of(labelled, settings["window"])
        suited = _for_few(len(examples), settings, overrides, from_nothing=True)
        publishers = [item.article.source_or_host for item in labelled]
        rows, held_out = _split_keeping_labels(publishers, [item.label for item in labelled], suited)
    elif (rated := read_rated(data, options)) is not None:
        examples = rated = _sample(rated, [""] * len(rated), sample, settings["seed"])
        suited = _for_few(len(examples), settings, overrides, from_nothing=False)
        rows, held_out = split_by_group(
            [pair.a.id for pair in rated], suited["validation_share"], suited["seed"]
        )
    else:
        raise InputError("None of the files is a table of rated pairs, with columns a, b and Overall.")
    if not rows:
        raise InputError("There is nothing to train on.")
    training, validation = [examples[i] for i in rows], [examples[i] for i in held_out]
    check = f"validating on {len(validation):,}" if validation else "holding none out: measure it on others"
    log.info("Training %s on %s examples, and %s", name, f"{len(training):,}", check)

    system = new_system(kind, suited, training).to(place)
    system.learn(training)
    metrics = fit(system, training, validation, out)
    record = {"examples": len(training), "held out": len(validation), "validation": metrics}
    record |= {"batch size": suited["batch_size"], "seconds": round(time.monotonic() - started)}
    system.settings["batch_size"] = settings["batch_size"]
    system.save(out, name, record)
    (out / CHECKPOINT_FILE).unlink(missing_ok=True)


def _for_few(examples: int, settings: Settings, chosen: Container[str], from_nothing: bool) -> Settings:
    """The settings, with what a small table needs in place of those that the user has not `chosen`."""
    suited = dict(settings)
    # A handful of examples would pick the best epoch by luck.
    if "validation_share" not in chosen and settings["validation_share"] * examples < _FEWEST_HELD_OUT:
        suited["validation_share"] = 0.0
    # In a few steps, a model that starts from nothing learns only which label is commonest.
    if "batch_size" not in chosen and from_nothing:
        suited["batch_size"] = min(settings["batch_size"], max(2, examples // _STEPS_PER_EPOCH))
    return suited


def new_system(kind: type[System], settings: dict[str, Any], training: Sequence[Any]) -> System:
    torch.manual_seed(settings["seed"])
    return kind(settings, kind.build_vocabulary(training, settings))


def examples_of(labelled: Sequence[Labelled], window: int) -> list[Example]:
    """The first window of each article, without its publisher's name, which would give the label away."""

    def example(item: Labelled) -> Example:
        text = without_own_name(item.article.text, item.article.source_or_host or "")
        article = replace(item.article, text=text) if text.strip() else item.article
        return Example(read(article).words[:window] or [""], item.label)

    return list(map_chunks(lambda chunk: list(map(example, chunk)), labelled, "Reading", pool=threads(1)))


def _sample(examples: Sequence[Any], labels: Sequence[str], size: int | None, seed: int) -> list[Any]:
    """At most `size` examples, as evenly over the labels as their numbers allow."""
    seen: Counter[str] = Counter()
    ranked = []
    for row in np.random.default_rng(seed).permutation(len(examples)).tolist():
        seen[labels[row]] += 1
        ranked.append((seen[labels[row]], row))
    return [examples[row] for row in sorted(row for _, row in sorted(ranked)[:size])]


def _split_keeping_labels(
    publishers: Sequence[str | None], labels: Sequence[str], settings: Mapping[str, Any]
) -> tuple[list[int], list[int]]:
    """Hold out whole publishers, unless that leaves nothing to validate on or a label without examples."""
    share, seed = settings["validation_share"], settings["seed"]
    rows, held_out = split_by_group(publishers, share, seed)
    if share and not (held_out and {labels[i] for i in rows} == set(labels)):
        log.warning("There are too few publishers to hold any out, so validation will flatter the model.")
        rows, held_out = split_by_group([None] * len(labels), share, seed)
    trained = {labels[i] for i in rows}
    unseen = [i for i in held_out if labels[i] not in trained]
    return sorted(rows + unseen), [i for i in held_out if labels[i] in trained]
