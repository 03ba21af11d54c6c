"""Which language a text is in, and whether the encoder knows it."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import py3langid
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from newsprism.runtime.cache import cached_folder, once

UNDETERMINED = "und"

# Those that pass the measure in benchmarks/languages.py; and Bosnian and Nynorsk, as their close neighbours.
SUPPORTED = frozenset(
    """af am ar az be bg bn ca cs cy da de el en es et eu fa fi fr ga gl gu ha he hi hr hu hy id is it ja
    ka kk km kn ko ku ky lo lt lv mg mk ml mn mr ms mt ne nl no om pa pl ps pt ro ru rw si sk sl sn so
    sq sr sv sw ta te tg th tk tl tr tt ug uk ur uz vi wo xh yo zh zu bs nn""".split()
)
_FREQUENT = frozenset(
    """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my no
    nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh bs nn""".split()
)
_WIDESPREAD = frozenset("ar de en es fr hi id it ja nl pl pt ru tr zh".split())
_SAME_AS = {"nb": "no", "iw": "he", "in": "id", "arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh"}
_SAMPLE_CHARACTERS = 600
_IDENTIFIER_PARTS = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def _unpack_identifier(folder: Path) -> None:
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    for name in _IDENTIFIER_PARTS:
        np.save(folder / f"{name}.npy", np.asarray(getattr(model, name)))


@once
def identifier() -> LanguageIdentifier:
    """py3langid's model, mapped from an unpacked copy: decompressing it takes half a second."""
    folder = cached_folder(f"languages-{py3langid.__version__}", _unpack_identifier)
    parts = (np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _IDENTIFIER_PARTS)
    weights, priors, classes, moves, outputs, rows = parts
    return LanguageIdentifier(
        weights, priors, classes.tolist(), moves.data, outputs.data, tk_row=rows.tolist()
    )


@cache
def _log_prior(code: str) -> float:
    """A headline gives little evidence, so rarer languages have to win by a margin."""
    if code in _WIDESPREAD:
        return 0 if code == "en" else -2
    return -6 if code in _FREQUENT else -12 if len(code) == 2 else -30


@cache
def _codes_by_name() -> dict[str, str]:
    return {language_name(code).lower(): code for code in identifier().labels}


def language_code(name: str) -> str | None:
    """The ISO 639 code for a tag such as `pt-BR`, or a name such as `German`."""
    code = re.split("[-_]", name.strip().lower())[0]
    code = _codes_by_name().get(code, "") if len(code) > 3 else _SAME_AS.get(code, code)
    return code if code in SUPPORTED or (code and code in identifier().labels) else None


def language_of(text: str, declared: str | None = None) -> str:
    """An ISO 639 code: the declared language where it is known, and else the detected."""
    if declared and (code := language_code(declared)):
        return code
    sample = text[:_SAMPLE_CHARACTERS]
    if not any(map(str.isalpha, sample)):
        return UNDETERMINED
    likeliest = identifier().rank(sample.lower() if sample.istitle() else sample)[:12]
    code = max(likeliest, key=lambda guess: guess[1] + _log_prior(guess[0]))[0]
    return UNDETERMINED if code == "zxx" else _SAME_AS.get(code, code)


@cache
def language_name(code: str) -> str:
    from babel import Locale

    return "undetermined" if code == UNDETERMINED else Locale("en").languages.get(code, code)


def language_counts(languages: Counter[str]) -> str:
    return ", ".join(f"{language_name(lang)} ({count:,})" for lang, count in languages.most_common())
