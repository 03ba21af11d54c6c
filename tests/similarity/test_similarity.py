from dataclasses import replace
from datetime import timedelta
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import ANY_TEXT

import newsprism
from newsprism import Article
from newsprism.similarity.scorer import DIMENSIONS


def ratings(scores):
    return [scores.to_dict()[name] for name in DIMENSIONS]


def rate(a, b):
    return newsprism.score([("a", "b")], [replace(a, id="a"), replace(b, id="b")])[0]


def test_one_event_beats_a_look_alike_which_beats_a_stranger(examples):
    same, alike, other = (
        rate(examples["quake-en"], examples[id_]) for id_ in ("quake-zh", "quake-chile-es", "chess-pl")
    )
    assert same.overall < 2.5 < alike.overall < other.overall
    assert same.geography + 1 < alike.geography
    assert same.similarity == pytest.approx((4 - same.overall) / 3, abs=1e-6)


def test_a_pair_scores_the_same_in_either_order_alone_or_in_a_batch(examples):
    pairs = list(combinations(list(examples)[::3], 2))
    together = newsprism.score(pairs, examples.values())
    for (a, b), scores in list(zip(pairs, together, strict=True))[::5]:
        assert ratings(rate(examples[b], examples[a])) == ratings(scores)


def test_titles_alone(examples):
    titles = {id_: Article(title=article.title) for id_, article in examples.items()}
    assert rate(titles["ferry-en"], titles["ferry-es"]).overall < 2.5
    assert rate(titles["ferry-en"], titles["chess-pl"]).overall > 3
    assert rate(titles["ferry-en"], examples["ferry-es"]).overall < 2.2


@pytest.mark.xfail(
    reason="rated 2.55: Naxos is tagged as an organisation", raises=AssertionError, strict=True
)
def test_titles_on_one_theme_in_two_countries(examples):
    assert rate(*(Article(title=examples[id_].title) for id_ in ("ferry-en", "strike-fr"))).overall > 3


def test_the_end_of_a_long_article_counts(examples):
    opening = "The council discussed the budget and the parking rules at some length. " * 850
    related, unrelated = (Article(text=opening + examples[id_].text) for id_ in ("cholera-en", "strike-en"))
    assert (
        rate(related, examples["cholera-fr"]).entities
        < rate(unrelated, examples["cholera-fr"]).entities - 0.2
    )


def test_dates_move_time_and_may_be_missing(examples):
    a, b = examples["bakery-fire-1"], examples["bakery-fire-2"]
    later, undated = replace(b, published=b.published + timedelta(days=300)), replace(b, published=None)
    assert rate(a, b).time <= rate(a, undated).time < rate(a, later).time


def test_an_unsupported_language_is_named_and_still_scored(examples):
    declared = replace(examples["library-sw-1"], lang="qu")
    same, other = (rate(declared, examples[id_]) for id_ in ("library-sw-2", "maize-sw"))
    assert same.unsupported_languages == ("qu",)
    assert same.overall < 2.2 < 3 < other.overall
    assert newsprism.compare(examples["library-sw-1"], examples["library-sw-2"]).matches


def test_pairs_keep_their_order_repeats_and_gaps(examples):
    pairs, skipped = [("ferry-en", "ferry-de"), ("ferry-en", "absent"), ("ferry-en", "ferry-de")], []
    first, gap, repeat = newsprism.score(pairs, examples.values(), on_skip=skipped.append)
    assert first == repeat
    assert (gap.b, gap.overall, gap.similarity) == ("absent", None, None)
    assert skipped == ["pair 2: there is no article with the id 'absent'"]


def test_evidence_across_languages(examples):
    comparison = newsprism.compare(examples["cholera-en"], examples["cholera-ru"])
    assert ratings(comparison.scores) == ratings(rate(examples["cholera-en"], examples["cholera-ru"]))
    assert {"Mozambique", "Beira"} <= set(comparison.places.shared)
    assert set(comparison.numbers.shared) == {"430", "9", "200000"}
    assert "Graça Tembane" in comparison.names.shared
    assert "Munhava" in comparison.places.only_a
    assert any("vaccine" in match.a.text and "вакцины" in match.b.text for match in comparison.matches)


def test_evidence_of_a_changed_number(examples):
    numbers = newsprism.compare(examples["ferry-en"], examples["ferry-update"]).numbers
    assert (numbers.shared, numbers.only_a, numbers.only_b) == (("214",), ("3",), ("11",))


any_text = ANY_TEXT.filter(str.strip) | st.sampled_from(["😀😀", "https://a.example", "ก" * 900, "aب中" * 99])


@given(any_text, any_text)
def test_any_two_texts(first, second):
    a, b = Article(text=first), Article(title=second)
    comparison = newsprism.compare(a, b)
    scored = ratings(rate(b, a))
    assert all(1 <= rating <= 4 for rating in scored)
    for name, shown, rating in zip(DIMENSIONS, ratings(comparison.scores), scored, strict=True):
        assert shown == rating or (shown is None and name in ("Geography", "Entities", "Time"))
    for match in newsprism.compare(a, a).matches:
        assert first[match.a.start : match.a.end] == match.a.text


def test_accuracy_holds_on_held_out_pairs(shared):
    import numpy as np

    from newsprism.formats.options import ReadOptions
    from newsprism.formats.pairs import read_pairs
    from newsprism.training.data import content_only, ratings_of

    pairs = read_pairs(shared / "semeval/test.csv", ReadOptions())
    articles = map(content_only, newsprism.read(shared / "semeval/articles.jsonl.gz", on_skip=lambda _: None))
    predicted = [scores.overall for scores in newsprism.score(pairs, articles)]
    assert np.corrcoef(predicted, [ratings_of(pair)["Overall"] for pair in pairs])[0, 1] >= 0.79


def test_two_incidents_in_one_town_are_alike_in_geography(examples):
    assert rate(examples["market-fire"], examples["road-crash"]).geography < 1.5


def test_two_kinds_of_incident_in_the_same_phrases_are_dissimilar(examples):
    assert rate(examples["market-fire"], examples["road-crash"]).overall > 3


def test_enough_pairs_for_worker_processes_score_as_a_few_do(examples):
    articles = [replace(a, id=f"{a.id}/{n}") for a in examples.values() for n in range(3)]
    pairs = list(product([article.id for article in articles], repeat=2))[:4500]
    assert len(pairs) == 4500
    assert newsprism.score(pairs, articles)[::50] == newsprism.score(pairs[::50], articles)
