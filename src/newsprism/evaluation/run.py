"""Evaluate systems on files, for whichever task the files are."""

from collections.abc import Sequence
from pathlib import Path

from newsprism.catalogue.selection import Location, Running, checker_for, rate, rater_for, shared_out
from newsprism.errors import InputError
from newsprism.evaluation.labels import LabelEvaluation, evaluate_labels
from newsprism.evaluation.ratings import RatingEvaluation
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.formats.pairs import read_pairs
from newsprism.similarity.scorer import Scores
from newsprism.text.language import language_of
from newsprism.training.data import RatedPair, ratings_of, read_rated

Evaluation = LabelEvaluation | RatingEvaluation


def evaluate(
    data: Sequence[Path], systems: Sequence[Location], two_way: bool, running: Running, options: ReadOptions
) -> list[Evaluation]:
    runs = list(zip(systems, shared_out(running, systems), strict=True))
    if (pairs := read_rated(data, options)) is None:
        labelled = read_labelled(data, options, two_way)
        return [evaluate_labels(str(name), checker_for(name, how), labelled, two_way) for name, how in runs]

    if len(pairs) < 3:
        raise InputError(f"A correlation needs at least 3 rated pairs, and there are {len(pairs)}.")
    by_id = {article.id: article for pair in pairs for article in pair.input}
    langs = {id_: language_of(article.full_text, article.lang) for id_, article in by_id.items()}
    languages = ["-".join(sorted({langs[pair.a.id], langs[pair.b.id]})) for pair in pairs]
    results: list[RatingEvaluation] = []
    for name, how in runs:
        if Path(name).is_file():
            scores, concepts = _predictions(Path(name), pairs, options), None
        else:
            rater = rater_for(name, how)
            scores = rate(rater, [pair.input for pair in pairs])
            concepts = rater.concepts(list(by_id.values()))
        results.append(
            RatingEvaluation(str(name), pairs, languages, scores, concepts, results[0] if results else None)
        )
    return list(results)


def _predictions(path: Path, pairs: Sequence[RatedPair], options: ReadOptions) -> list[Scores]:
    """Scores from a file such as `score` writes, in the order of `pairs`."""
    rows = {frozenset((row.a, row.b)): row for row in read_pairs(path, options)}
    scores = []
    for pair in pairs:
        if not (row := rows.get(frozenset((pair.a.id, pair.b.id)))):
            raise InputError(f"{path} has no prediction for the pair {pair.a.id}, {pair.b.id}")
        ratings: dict = {name.lower(): value for name, value in ratings_of(row, bounded=False).items()}
        scores.append(Scores(pair.a.id, pair.b.id, **ratings))
    return scores
