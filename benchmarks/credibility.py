"""Measure the default checker on the sets kept for reporting."""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import main
from shipped import publisher_of
from sklearn.metrics import confusion_matrix

import newsprism
from newsprism import Article, Verdict
from newsprism.credibility.verdict import LABELS
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.model import Model
from newsprism.training.credibility import fit_credibility
from newsprism.training.credibility_data import training_corpus
from newsprism.training.metrics import macro_f1

SLN_PUBLISHERS = """theonion.com thebeaverton.com thespoof.com nationalreport.net worldnewsdailyreport.com
thepeoplescube.com thelapine.ca dailycurrant.com nytimes.com thestar.com usatoday.com wsj.com latimes.com
nypost.com denverpost.com theglobeandmail.com vancouversun.com calgaryherald.com nationalpost.com
edmontonjournal.com thespec.com newsday.com cbc.ca""".split()
EDITS: dict[str, Callable[[str], str]] = {
    "no apostrophes": lambda text: re.sub("['’]", "", text),
    "no commas": lambda text: text.replace(",", ""),
    "other quotes": lambda text: re.sub('["“”]', "«", text).replace("'", "’"),
    "a byline": lambda text: f"By Ada Quill, The Morning Lantern\n{text}",
    "a satire site's name": lambda text: f"WASHINGTON (The Onion) - {text}",
    "an agency's name": lambda text: f"(Reuters) - {text}",
}


def checked(path: Path, system: Path | None = None) -> tuple[np.ndarray, list[Verdict]]:
    labelled = read_labelled([path], ReadOptions())
    articles = [
        Article(id=str(i), title=item.article.title, text=item.article.text)
        for i, item in enumerate(labelled)
    ]
    return np.array([LABELS.index(item.label) for item in labelled]), newsprism.check(articles, system=system)


def satire_f1(gold: np.ndarray, verdicts: Sequence[Verdict]) -> float:
    satire = np.array([v.probabilities["satire"] > v.probabilities["trusted"] for v in verdicts], int)
    return macro_f1(gold, satire)


def shares(verdicts: Sequence[Verdict], rows: np.ndarray) -> str:
    flagged, trusted = np.array([(v.flagged, v.verdict == "trusted") for v in verdicts])[rows].mean(axis=0)
    return f"{rows.sum()} articles, flagged {flagged:.1%}, trusted {trusted:.1%}"


def deletion_test(flagged: Sequence[Verdict]) -> None:
    def changes(choose: Callable[[Verdict], Sequence[int]]) -> np.ndarray:
        shortened = []
        for verdict in flagged:
            text = verdict.article.text
            for sentence in (verdict.sentences[i] for i in sorted(choose(verdict), reverse=True)):
                text = text[: sentence.start] + text[sentence.end :]
            shortened.append(replace(verdict.article, text=text))
        after = newsprism.check(shortened)
        return np.array(
            [v.probabilities[v.label] - w.probabilities[v.label] for v, w in zip(flagged, after, strict=True)]
        )

    random = np.random.default_rng(0)
    heaviest = changes(lambda v: np.argsort([-s.weight for s in v.sentences])[:3]).mean()
    chance = np.abs(changes(lambda v: random.choice(len(v.sentences), 3, replace=False))).mean()
    print(f"Deleting 3 sentences of {len(flagged)} flagged: top {heaviest:.3f},", end=" ")
    print(f"at random {chance:.3f}, ratio {heaviest / chance:.1f}")


def sln_held_out(data: Path, folder: Path) -> None:
    from newsprism.research.credibility.default import train_graph

    with tempfile.TemporaryDirectory() as weights:
        labelled = read_labelled([data / "credibility/train"], ReadOptions())
        corpus = training_corpus(
            labelled, lambda item: None if (own := publisher_of(item)) in SLN_PUBLISHERS else own
        )
        fit_credibility(corpus, train_graph, Model(Path(weights)))
        figure = satire_f1(*checked(data / "credibility/test/sln.xlsx", Path(weights)))
    print(f"SLN, publishers held out: {figure:.3f}")


def lun(data: Path, folder: Path) -> None:
    gold, verdicts = checked(data / "credibility/test/lun-balancedtest.csv.gz")
    predicted = np.array([LABELS.index(v.label) for v in verdicts])
    print(f"LUN-test macro F1 {macro_f1(gold, predicted):.3f}", confusion_matrix(gold, predicted).tolist())
    for label, name in enumerate(LABELS):
        print(f"  {name}: {shares(verdicts, gold == label)}")
    print(f"  all but trusted: {shares(verdicts, gold > 0)}")
    deletion_test([v for v in verdicts if v.flagged and len(v.sentences) > 3])


def sln(data: Path, folder: Path) -> None:
    gold, verdicts = checked(data / "credibility/test/sln.xlsx")
    print(f"SLN macro F1 {satire_f1(gold, verdicts):.3f}; trusted: {shares(verdicts, gold == 0)}")
    for name, edit in EDITS.items():
        after = newsprism.check([replace(v.article, text=edit(v.article.text)) for v in verdicts])
        changed = sum(v.verdict != w.verdict for v, w in zip(verdicts, after, strict=True))
        print(f"  verdicts changed by {name}: {changed}")


def other_sets(data: Path, folder: Path) -> None:
    gold, verdicts = checked(data / "credibility/noncommercial/bbc.jsonl.gz")
    print(f"BBC: {shares(verdicts, gold == 0)}")
    print(f"fresada macro F1 {satire_f1(*checked(data / 'credibility/noncommercial/fresada.jsonl.gz')):.3f}")


if __name__ == "__main__":
    main(__doc__, lun, sln, other_sets, on_request=[sln_held_out])
