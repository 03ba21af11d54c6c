"""Refit whichever parts a data folder has the data for."""

from pathlib import Path

from newsprism.files.articles import read_articles
from newsprism.files.labels import read_labelled
from newsprism.files.options import ReadOptions
from newsprism.profile import profile_articles
from newsprism.progress import log
from newsprism.text.incidents import INCIDENTS, incident_directions
from newsprism.text.tone import TONES, tone_directions
from newsprism.training.credibility import GraphTrainer, fit_credibility
from newsprism.training.credibility_data import training_corpus
from newsprism.training.data import content_only, rated_pairs
from newsprism.training.rarity import fit_rarity
from newsprism.training.similarity import fit_similarity, profiles_by_content, with_variants
from newsprism.training.stories import fit_stories
from newsprism.weights import Weights


def refit_credibility(data: Path, train_graph: GraphTrainer, out: Weights, options: ReadOptions) -> None:
    fit_credibility(training_corpus(read_labelled([data], options)), train_graph, out)


def refit_similarity(data: Path, out: Weights, options: ReadOptions) -> None:
    """`data` holds `train*` and `articles*`, directly or in `semeval/`. See docs/training.md for the rest."""
    semeval = (data / "semeval").is_dir()
    pairs = rated_pairs(data / "semeval" if semeval else data, options)
    if (corpus := data / "credibility" / "train").is_dir():
        log.info("Counting terms")
        rated = {article.id: article for pair in pairs if pair.weight == 1 for article in (pair.a, pair.b)}
        trusted = [item.article for item in read_labelled([corpus], options) if item.label == "trusted"]
        fit_rarity([*trusted, *(article for article in rated.values() if article.text)], out)
        directions = {"tones": tone_directions(), "incidents": incident_directions()}
        out.save("directions", directions, {"tones": list(TONES), "incidents": list(INCIDENTS)})

    pairs = with_variants(pairs)
    profiles = profiles_by_content([article for pair in pairs for article in (pair.a, pair.b)], out)
    log.info("Fitting the pair scorer")
    fit_similarity(pairs, profiles, out, floors=semeval)

    if story_files := sorted([*data.glob("stories/gun-violence.*"), *data.glob("stories/train*")]):
        articles = read_articles(story_files, options)
        story_profiles = profile_articles([content_only(article) for article in articles], out)
        log.info("Fitting the same-event score")
        fit_stories(
            story_profiles, [str(article.extra["story"]) for article in articles], pairs, profiles, out
        )
