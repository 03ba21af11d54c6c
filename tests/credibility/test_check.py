import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from invented import REPORT, SATIRE
from paths import ROOT

import newsprism
from newsprism import Article
from newsprism.credibility.checker import read
from newsprism.credibility.default import default_checker
from newsprism.credibility.graph import context_features
from newsprism.credibility.vectors import sentence_vectors
from newsprism.formats.labels import Labelled
from newsprism.model import Model
from newsprism.research.credibility.default import DefaultGraph
from newsprism.training.credibility_data import training_corpus


def check(text, **fields):
    return newsprism.check(Article(text=text, **fields))[0]


def test_satire_is_flagged_and_a_report_is_not():
    satire, report = check(SATIRE), check(REPORT)
    assert (satire.verdict, report.verdict) == ("satire", "trusted")
    assert list(satire.probabilities) == ["trusted", "satire", "hoax", "propaganda"]
    assert sum(satire.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_when_it_is_unsure(examples):
    assert "too short" in check(SATIRE[:150]).reason
    assert "too short" in check("", title="Area man baffled by dishwasher").reason
    swahili = check(examples["library-sw-1"].text + " " + examples["maize-sw"].text)
    assert (swahili.verdict, swahili.lang) == ("unsure", "sw")
    assert "language" in swahili.reason


@pytest.mark.parametrize("text", [SATIRE, REPORT])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("'", ""),
        lambda text: text.replace("'", "’"),
        lambda text: text.replace(",", ""),
        lambda text: re.sub("[“”]", '"', text),
        lambda text: text.replace("“", "« ").replace("”", " »"),
        lambda text: re.sub("[“”]", "", text),
        lambda text: f"By Ada Quill, The Morning Lantern\n\n{text}",
        lambda text: f"By Ada Quill. {text}",
        lambda text: f"LONDON (Reuters) - {text}",
        lambda text: f"NEW YORK (The Onion)—{text}",
        lambda text: f"{text} (Reporting by Ada Quill; Editing by Bo Lantern)",
    ],
)
def test_punctuation_and_bylines_change_nothing(text, edit):
    assert check(edit(text)).probabilities == check(text).probabilities


def test_the_outlets_name_changes_nothing():
    outlets = ("Reuters", "The Onion", "the Springfield Gazette", "Natural News", "quillpatriot.com")
    results = [
        check(f"{REPORT} She told {outlet} that more would follow.", source=outlet) for outlet in outlets
    ]
    assert all(result.probabilities == results[0].probabilities for result in results)


@pytest.mark.parametrize("text", [SATIRE, f"{SATIRE} {REPORT}"])
def test_a_weight_is_the_effect_of_deleting_its_sentence(text):
    whole = check(text)
    for sentence in whole.sentences:
        rest = check(text[: sentence.start] + text[sentence.end :])
        effect = whole.probabilities[whole.label] - rest.probabilities[whole.label]
        assert sentence.weight == pytest.approx(effect, abs=2e-4)


def test_the_whole_of_a_long_article_is_read():
    opening = " ".join([REPORT] * 20)
    plain, spiced = check(opening), check(f"{opening} {SATIRE}")
    assert spiced.probabilities["satire"] > 2 * plain.probabilities["satire"]
    assert spiced.sentences[-1].end == len(spiced.article.text)


def test_a_verdict_does_not_depend_on_its_batch(examples):
    articles = [*examples.values(), Article(text=SATIRE)]
    assert newsprism.check(articles)[::6] == [newsprism.check(article)[0] for article in articles[::6]]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_numpy_and_torch_agree(count):
    checker, words = default_checker(Model()), read(Article(text=SATIRE)).words[:count]
    [vectors] = sentence_vectors(Model().encoder, [words])
    system = DefaultGraph(DefaultGraph.configure({}), {"width": vectors.shape[1]})
    system.load_state_dict({name: torch.from_numpy(checker.tensors[name]) for name in system.state_dict()})
    [context] = context_features(vectors.astype(np.float32), words, np.arange(count)[None])
    assert np.allclose(
        system.outputs([(vectors, context)])[0], checker.graph.judge(vectors, words).logits, atol=1e-4
    )


@given(
    st.lists(
        st.text(max_size=30) | st.sampled_from(["“Yes.” ", "他说：“好。”", "😀 ﬁne. ", "\n", "قال، "]),
        min_size=1,
    )
)
def test_offsets_are_in_order_and_in_range(parts):
    text = "".join(parts) + "x"
    result = check(text)
    cuts = [cut for sentence in result.sentences for cut in (sentence.start, sentence.end)]
    assert cuts == sorted(cuts)
    assert all(0 <= cut <= len(text) for cut in cuts)
    json.dumps(result.to_dict(), allow_nan=False)


def test_offsets_slice_the_original_text():
    sentences = ["😀 “It's ﬁne,” she said.", "他说：“你好。”", "قال الوزير، ثم غادر."]
    text = "\n".join(sentences)
    assert [text[s.start : s.end] for s in check(text).sentences] == sentences


def test_the_recipe_leaves_out_the_test_publishers_and_one_class_languages(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from shipped import publisher_of

    def labelled(label, source, lang="en", text=REPORT):
        return Labelled(Article(text=text, source=source, lang=lang), label, "set")

    corpus = training_corpus(
        [
            *(
                labelled("trusted", "a.example"),
                labelled("satire", "b.example"),
                labelled("trusted", "c.example", "it"),
            ),
            *(
                labelled("satire", "clickhole.com"),
                labelled("propaganda", "d.example", text=f"{REPORT} Via NaturalNews"),
            ),
        ],
        publisher_of,
    )
    assert training_corpus([labelled("satire", "clickhole.com")]).publishers.tolist() == ["clickhole.com"]
    weights = dict(zip(corpus.publishers, corpus.balanced_weights(), strict=True))
    assert weights == {"a.example": 1, "b.example": 1, "c.example": 0}


def test_the_command_and_its_page(cli, write, open_page, tmp_path):
    rows = [{"id": "r", "text": REPORT, "date": "01/02/2031"}, {"id": "s", "text": f"{SATIRE} <b>"}]
    result = cli("check", write("a.jsonl", rows), "--html", "a.html")
    report, satire = map(json.loads, result.stdout.splitlines())
    assert (report["verdict"], satire["verdict"], satire["label"]) == ("trusted", "satire", "satire")
    assert set(satire["sentences"][0]) == {"start", "end", "weight"}

    page = open_page(tmp_path / "a.html")
    assert page.locator(".verdict").all_text_contents() == ["reads like satire", "no warning signs"]
    assert page.locator(".text").first.text_content() == rows[1]["text"]
    heaviest = max(satire["sentences"], key=lambda sentence: sentence["weight"])
    hottest = page.locator(".flagged mark[style='--heat: 1.00']").first.text_content()
    assert hottest == rows[1]["text"][heaviest["start"] : heaviest["end"]]


def test_accuracy_holds_on_sln(shared):
    [result] = newsprism.evaluate(shared / "credibility/test/sln.xlsx", two_way=True)
    assert result.to_dict()["articles"] == 360
    assert result.to_dict()["macro_f1"] >= 0.92


def test_the_title_does_not_move_the_offsets():
    article = Article(title="A title", text=SATIRE)
    assert newsprism.check(article)[0].sentences == newsprism.check(replace(article, title=""))[0].sentences
