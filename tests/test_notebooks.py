import json
from dataclasses import replace
from datetime import UTC

import numpy as np
import pyarrow.parquet as parquet
import pytest
from invented import event_of

import newsprism
from newsprism.examples import EXAMPLES


def test_neighbours_are_those_of_the_vectors():
    embedded, edges = newsprism.embed(EXAMPLES), newsprism.neighbours(EXAMPLES, k=100, threshold=0.6)
    ids, cosines = [one.id for one in embedded], embedded.vectors @ embedded.vectors.T
    assert np.allclose(cosines.diagonal(), 1, atol=1e-4)
    found = {frozenset((edge.a, edge.b)): edge.similarity for edge in edges}
    assert len(found) == len(edges)
    for a, b in zip(*np.triu(cosines >= 0.61, 1).nonzero(), strict=True):
        assert found[frozenset((ids[a], ids[b]))] == pytest.approx(cosines[a, b], abs=1e-3)
    assert min(found.values()) >= 0.6
    assert event_of(edges[0].a) == event_of(edges[0].b)
    assert len(newsprism.neighbours(EXAMPLES, k=1, threshold=0)) <= len(ids)


def test_dedupe_within_a_set_and_against_another(examples):
    report, other = examples["ferry-en"], examples["ferry-de"]
    twin, cut = replace(report, id="twin"), replace(report, id="cut", text=report.text.rpartition(". ")[0])
    found = newsprism.dedupe([cut, report, twin, other])
    assert [(one.reason, one.duplicate_of) for one in found] == [
        ("reprint", "ferry-en"),
        (None, None),
        ("exact", "ferry-en"),
        (None, None),
    ]
    assert (found.selected, found.duplicate_ratio, found.exact_duplicate_ratio) == (
        [report, other],
        0.5,
        0.25,
    )
    overlaps = newsprism.dedupe([report, other, replace(other, id="again")], against=cut)
    assert [one.duplicate_of for one in overlaps] == ["cut", None, None]


@pytest.mark.parametrize("verb", [newsprism.embed, newsprism.neighbours, newsprism.dedupe])
def test_no_articles(verb):
    assert verb([]) == []


def test_every_result_is_a_frame_and_has_a_short_repr(collection, examples):
    some = [examples[id_] for id_ in ("ferry-en", "ferry-de", "ferry-es", "cholera-en", "strike-fr")]
    verbs = "read stories annotate check embed neighbours dedupe".split()
    results = [getattr(newsprism, verb)(some) for verb in verbs]
    results += [newsprism.score([("ferry-en", "ferry-de")], some), newsprism.systems(), collection.add(some)]
    results += [collection.search("ferry"), collection.stories(), collection.entries(), collection.imports()]
    results += [collection.changes()]
    for result in results:
        assert len(result.to_pandas()) == len(result.to_polars()) == len(result) > 0
        assert len(repr(result)) < 600
    assert newsprism.read(some).to_polars()["published"].to_list() == [one.published for one in some]
    comparison = newsprism.compare(*some[:2])
    assert comparison.to_pandas()["similarity"][0] == comparison.scores.similarity
    assert max(len(repr(one)) for one in (comparison, *(result[0] for result in results[:7]))) < 500


def test_parquet_has_dates_and_says_what_made_it(cli, examples, tmp_path):
    cli("stories", EXAMPLES, "--breadth", 1, "-o", "out.parquet")
    table = parquet.read_table(tmp_path / "out.parquet")
    assert table["published"].to_pylist() == [
        a.published and a.published.astimezone(UTC) for a in examples.values()
    ]
    made = json.loads(table.schema.metadata[b"newsprism"])
    assert (made["version"], made["command"], made["breadth"]) == (newsprism.__version__, "stories", 1)


def test_the_commands(cli, examples):
    for command, columns in (("embed", {"id", "vector"}), ("neighbours", {"a", "b"}), ("dedupe", {"kept"})):
        assert json.loads(cli(command, EXAMPLES).stdout.splitlines()[0]).keys() >= columns
    rows = map(json.loads, cli("dedupe", EXAMPLES, "--against", EXAMPLES).stdout.splitlines())
    assert [row["duplicate_of"] for row in rows] == list(examples)
