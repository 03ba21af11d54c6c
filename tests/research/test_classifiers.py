import json

import pytest
import torch
from invented import labelled_rows
from safetensors.torch import load_file

import newsprism
from newsprism import Article, NewsprismError
from newsprism.formats.labels import read_labelled
from newsprism.formats.options import ReadOptions
from newsprism.research import loop
from newsprism.research.credibility.systems import Gat

CLASSIFIERS = [info.name for info in newsprism.systems() if info.task == "credibility"]
QUICK = {"epochs": 8, "batch_size": 8, "learning_rate": 0.01, "window": 4}


@pytest.fixture
def table(write):
    return write("train.jsonl", labelled_rows())


def test_the_papers_systems_are_listed(cli):
    names = {row["name"] for row in json.loads(cli("systems", "--json").stdout)}
    graphs = {"gcn", "gcn-ss", "gcn-attn", "gcn-attn-ss", "gat", "gat-2-heads"}
    assert names >= {"cnn", "lstm", "bert-lstm", "sentence-similarity", *graphs}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_system_learns_saves_loads_and_explains(name, table, write, tmp_path, tiny_bert):
    needs = {"backbone": tiny_bert} if "bert" in name else {"edges": "cosine"} if name.endswith("-ss") else {}
    newsprism.train(name, table, tmp_path / "out", settings=QUICK | needs)
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".json", ".safetensors"}
    assert len({path.stat().st_mode for path in (tmp_path / "out").iterdir()}) == 1

    rows = labelled_rows(20, seed=1)
    [result] = newsprism.evaluate(write("test.jsonl", rows), tmp_path / "out")
    assert result.to_dict()["macro_f1"] >= 0.8
    assert bool(result.attention_maps()) == ("attn" in name or "gat" in name)

    together = newsprism.check([*rows, {"text": "😀"}], system=tmp_path / "out")
    assert [len(verdict.sentences) for verdict in together[:5]] == [1, 2, 3, 4, 5]
    assert together[-1].verdict == "unsure"
    whole, last = together[2], together[2].sentences[-1]
    alone, shortened = (
        newsprism.check(Article(text=text, lang="en"), system=tmp_path / "out")[0]
        for text in (whole.article.text, whole.article.text[: last.start])
    )
    assert alone.probabilities == pytest.approx(whole.probabilities, abs=1e-5)
    assert last.weight == pytest.approx(
        whole.probabilities[whole.label] - shortened.probabilities[whole.label], abs=1e-3
    )


def test_edges_come_from_a_trained_sentence_similarity(table, write, tmp_path, tiny_bert):
    from newsprism.research.credibility.base import Classifier

    sts = write("sts.csv", "A goal.,A match.,4.0\nA goal.,A loan.,0.5\nThe bank.,A loan.,3.5\n" * 8)
    newsprism.train(
        "sentence-similarity", sts, tmp_path / "ss", settings={"backbone": tiny_bert, "learning_rate": 0.003}
    )
    newsprism.train("gcn-ss", table, tmp_path / "out", settings={"epochs": 1, "edges": tmp_path / "ss"})
    [document] = Classifier.load(tmp_path / "out").prepare([["a goal", "a loan"]])
    from newsprism.research.similarity.base import PairSystem

    [expected] = PairSystem.load(tmp_path / "ss").similarity(
        [(Article(text="a goal"), Article(text="a loan"))]
    )
    assert document.edges[0, 1] == document.edges[1, 0] == expected


def test_an_interrupted_run_resumes_to_the_same_weights(table, tmp_path, monkeypatch):
    settings = QUICK | {"epochs": 3, "validation_share": 0.1}
    newsprism.train("gat", table, tmp_path / "whole", settings=settings)
    steps, loss = [], Gat.loss

    def counted(*arguments):
        steps.append(1)
        if len(steps) == 14:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(Gat, "loss", counted)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        newsprism.train("gat", table, tmp_path / "broken", settings=settings)
    with pytest.raises(NewsprismError, match="other data or settings"):
        newsprism.train("gat", table, tmp_path / "broken", settings=settings | {"seed": 1})
    newsprism.train("gat", table, tmp_path / "broken", settings=settings)

    assert len(steps) == 3 * 9 + 1
    whole, resumed = (load_file(tmp_path / name / "system.safetensors") for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_a_small_table_is_learned_at_the_default_settings(write, tmp_path):
    newsprism.train("gat-2-heads", write("few.jsonl", labelled_rows(36)), tmp_path / "out")
    [result] = newsprism.evaluate(write("test.jsonl", labelled_rows(20, seed=1)), tmp_path / "out")
    assert result.to_dict()["macro_f1"] >= 0.9
    saved = json.loads((tmp_path / "out/system.json").read_bytes())
    assert (saved["training"]["held out"], saved["settings"]["batch_size"]) == (0, 32)


def test_validation_holds_out_whole_publishers():
    publishers = [row["publisher"] for row in labelled_rows()]
    training, validation = loop.split_by_group(publishers, 0.2, seed=0)
    assert (len(training), len(validation)) == (64, 16)
    assert not {publishers[i] for i in training} & {publishers[i] for i in validation}


def test_from_a_users_table_to_a_report(cli, write, open_page, tmp_path):
    write("mine.csv", "Story;Kind\n" + "".join(f"{row['text']};{row['Class']}\n" for row in labelled_rows()))
    columns = ("--column", "text=Story", "--column", "label=Kind")
    trained = cli("train", "gat-2-heads", "mine.csv", "-o", "out", "--set", "learning_rate=0.02", *columns)
    assert trained.returncode == 0, trained.stderr
    [figures] = json.loads(
        cli("evaluate", "mine.csv", "--system", "out", "--json", "--html", "a.html", *columns).stdout
    )
    assert set(figures["classes"]) == {"Sport", "Money"}
    assert figures["accuracy"] > 0.9
    page = open_page(tmp_path / "a.html")
    assert page.locator(".confusion td[style]").all_text_contents() == [
        str(n) for row in figures["confusion"] for n in row
    ]
    assert page.locator("svg").count() == 4


def test_luns_format_four_way_and_two_way(write):
    path = write("lun.csv", '1,"Ha, ha."\n2,Shocking.\n3,Wake up.\n4,"Rates rose."\n')
    assert [item.label for item in read_labelled([path], ReadOptions())] == [
        "satire",
        "hoax",
        "propaganda",
        "trusted",
    ]
    assert [item.article.text for item in read_labelled([path], ReadOptions(), two_way=True)] == [
        "Ha, ha.",
        "Rates rose.",
    ]


def test_lun_as_published(shared):
    labels = [
        item.label
        for item in read_labelled([shared / "credibility/test/lun-balancedtest.csv.gz"], ReadOptions())
    ]
    assert {labels.count(label) for label in labels} == {750}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("gta", {}, "gat-2-heads"),
        ("gat", {"settings": {"epoch": 1}}, "no setting 'epoch'"),
        ("gat", {"settings": {"epochs": "many"}}, "no value for epochs"),
        ("gat", {"device": "abacus"}, "cannot be used"),
        ("gat", {"two_way": True}, "nothing to train on"),
        ("gcn-ss", {}, "edges=cosine"),
    ],
)
def test_mistakes_in_training(table, tmp_path, name, options, message):
    with pytest.raises(NewsprismError, match=message):
        newsprism.train(name, table, tmp_path / "out", **options)


def test_an_untrained_system_says_how_to_train_it():
    with pytest.raises(NewsprismError, match="newsprism train gat"):
        newsprism.check([], system="gat")


def test_a_missing_extra_says_how_to_install_it(cli, write, table):
    write("blocked/torch.py", "raise ModuleNotFoundError(name='torch')")
    result = cli("train", "gat", table, "-o", "out", PYTHONPATH="blocked")
    assert (result.returncode, "[research]" in result.stderr) == (1, True)
    assert cli("check", table, PYTHONPATH="blocked").returncode == 0
