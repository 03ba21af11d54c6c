import random
from itertools import combinations

import numpy as np
import pytest
from invented import event_of, many_rows

import newsprism
from newsprism import NewsprismError
from newsprism.examples import EXAMPLES


def test_a_users_own_ratings_are_learned(cli, write, examples, tmp_path):
    """These raters care only whether the language is the same, which the default would never guess."""
    langs = {m.article.id: m.lang for story in newsprism.stories(examples.values()) for m in story.members}
    pairs = list(combinations(examples, 2))
    ratings = {pair: 1 if langs[pair[0]] == langs[pair[1]] else 4 for pair in pairs}
    write("data/articles.jsonl", EXAMPLES.read_bytes())
    write("data/train.csv", "a,b,overall\n" + "".join(f"{a},{b},{ratings[a, b]}\n" for a, b in pairs[::4]))
    result = cli("refit", "data", "-o", "mine")
    assert result.returncode == 0, result.stderr

    scores = newsprism.score(pairs[1::4], EXAMPLES, system=tmp_path / "mine")
    assert np.corrcoef([s.overall for s in scores], [ratings[pair] for pair in pairs[1::4]])[0, 1] > 0.9
    assert scores[0].tone is None


def test_refitting_into_one_folder_again_changes_the_scores(write, examples, tmp_path):
    pairs = list(combinations(examples, 2))[:60]
    write("data/articles.jsonl", EXAMPLES.read_bytes())
    for rating in (1, 4):
        write("data/train.csv", "a,b,Overall\n" + "".join(f"{a},{b},{rating}\n" for a, b in pairs))
        newsprism.refit(tmp_path / "data", tmp_path / "mine")
        assert newsprism.score(pairs[:1], EXAMPLES, system=tmp_path / "mine")[0].overall == rating


@pytest.mark.parametrize(
    ("rating", "message"), [("5", "ratings run from 1"), ("", "no rating"), ("2", "at least 50")]
)
def test_unusable_ratings(write, tmp_path, rating, message):
    write("data/articles.jsonl", EXAMPLES.read_bytes())
    write("data/train.csv", f"a,b,Overall\nferry-en,ferry-de,{rating}\n")
    with pytest.raises(NewsprismError, match=message):
        newsprism.refit(tmp_path / "data", tmp_path / "mine")


def test_weights_that_are_not_safetensors_are_refused(write, tmp_path):
    write("mine/similarity.json", '{"format": 1}')
    write("mine/similarity.safetensors", b"\x80\x04K\x01.")
    with pytest.raises(NewsprismError, match="Cannot read the weights"):
        newsprism.score([], [], system=tmp_path / "mine")


def test_the_default_checker_refits_to_a_table(write, tmp_path):
    draw, vocabulary = (
        random.Random(0),
        {
            "trusted": "council budget report",
            "satire": "reportedly awesome dude",
            "hoax": "shocking secret share",
            "propaganda": "regime traitors empire",
        },
    )

    def text(label):
        words = f"{vocabulary[label]} the was today".split()
        return " ".join(" ".join(draw.choices(words, k=14)).capitalize() + "." for _ in range(4))

    rows = [
        {"text": text(label), "lang": "en", "label": label, "publisher": f"{label}{number}"}
        for label in vocabulary
        for number in range(16)
    ]
    newsprism.refit(write("labelled.jsonl", rows).parent, tmp_path / "mine", only="credibility")
    verdicts = newsprism.check(
        [{"text": text(label), "lang": "en"} for label in vocabulary], system=tmp_path / "mine"
    )
    assert [verdict.label for verdict in verdicts] == list(vocabulary)
    assert [verdict.flagged for verdict in verdicts] == [False, True, True, True]


def test_a_users_own_stories_are_learned(cli, write, examples, tmp_path):
    """This user parts an announcement from the reports that follow it, which the default would not."""
    rows = [row | {"story": f"{number // 3}-{number % 3 == 0}"} for number, row in enumerate(many_rows(300))]
    pairs = list(combinations(examples, 2))[:60]
    write("data/stories/train.jsonl", rows)
    write("data/articles.jsonl", EXAMPLES.read_bytes())
    rated = (f"{a},{b},{1 if event_of(a) == event_of(b) else 4}\n" for a, b in pairs)
    write("data/train.csv", "a,b,Overall\n" + "".join(rated))
    result = cli("refit", "data", "-o", "mine", "--only", "stories")
    assert result.returncode == 0, result.stderr

    unseen = many_rows(60, seed=1)
    stories = newsprism.stories(unseen, system=tmp_path / "mine")
    assert sorted(len(story.members) for story in stories) == [1] * 20 + [2] * 20


def test_refitting_stories_without_any_says_what_is_missing(tmp_path):
    with pytest.raises(NewsprismError, match=r"stories/train"):
        newsprism.refit(tmp_path, tmp_path / "mine", only="stories")
