import subprocess
import sys
from zlib import crc32

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import random_array

from hiernum import HiernumError, Ontology, align
from hiernum.alignment import sparse
from hiernum.alignment.graphs import Entity, make_graph
from hiernum.sources import VectorSource


def ids(matches):
    return {(match.left, match.right) for match in matches}


def labels(matches):
    return {(match.left_label, match.right_label) for match in matches}


def test_relations_find_what_names_miss_and_the_lonely_stay_so(world, tmp_path):
    found = align(*world.as_turtle(tmp_path))
    assert len(ids(found) & world.answer) >= 297
    assert len(ids(found) - world.answer) <= 5
    assert all(35 <= len(alone) <= 43 for alone in found.unmatched())
    assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)
    by_names = found.evaluate(world.answer).ranking[1]
    assert by_names["method"] == "names only" and by_names["hits@1"] < 0.9


def test_unrelated_graphs_have_hardly_a_match(world, world_of, tmp_path):
    left, _ = world.as_turtle(tmp_path / "one")
    _, right = world_of(seed=1).as_turtle(tmp_path / "other")
    assert len(align(left, right)) <= 3


@pytest.mark.parametrize("method", ["seu", "rdgcn", "multike"])
def test_ids_and_row_order_change_nothing(method, world_of, tmp_path):
    results = []
    for numbering in 0, 1:
        world = world_of(60, lonely=15, garbled=0.5, numbering=numbering)
        seeds = [(world.iri(0, a), world.iri(1, b)) for a, b in world.links[:20]]
        found = align(*world.as_turtle(tmp_path), method=method, seeds=seeds, threshold=0)
        results.append({(match.left_label, match.right_label, match.score) for match in found})
    assert results[0] == results[1]
    assert len({score for *_, score in results[0]}) > 5


def test_twins_that_nothing_tells_apart_stay_unmatched_and_a_relation_parts_them():
    def graph(side, triples):
        names = {"1": "Springfield", "2": "Springfield", "3": "Illinois", "4": "Oregon"}
        entities = {side + i: Entity(name, [name]) for i, name in names.items()}
        return make_graph(side, entities, [(side + a, "in", side + b) for a, b in triples])

    assert ids(align(graph("a", []), graph("b", []))) == {("a3", "b3"), ("a4", "b4")}
    found = align(graph("a", ["13", "24"]), graph("b", ["14", "23"]))
    assert ids(found) == {("a1", "b2"), ("a2", "b1"), ("a3", "b3"), ("a4", "b4")}


def test_graphs_without_relations(world_of, tmp_path):
    world = world_of(garbled=0)
    world.triples = [[], []]
    found = ids(align(*world.as_turtle(tmp_path)))
    assert len(found & world.answer) >= 290 and len(found - world.answer) <= 3


def test_seeds_carry_graphs_without_names(world_of, tmp_path):
    world = world_of()
    world.names = [dict.fromkeys(side, "") for side in world.names]
    files, seeds = world.as_turtle(tmp_path), sorted(world.answer)[:90]
    assert not align(*files)
    found = align(*files, seeds=seeds)
    assert {(match.left, match.right) for match in found if match.is_seed} == set(seeds)
    assert len(ids(found) & world.answer) >= 285 and len(ids(found) - world.answer) <= 5
    assert found.evaluate(world.answer).links == 210


def test_a_seed_overrules_names(obo):
    left, right = obo("A", "1 heart", "2 liver", "3 lung"), obo("B", "1 heart", "2 liver", "3 lung")
    assert ids(align(left, right, seeds=[("A:1", "B:2")])) == {("A:1", "B:2"), ("A:3", "B:3")}


def test_shared_values_match_entities_without_names(tmp_path):
    for side in "ab":
        rows = [
            f'<urn:{side}:Q{i}> <urn:{side}:isbn> "{i * 7919}"; <urn:{side}:year> {1900 + i} .'
            for i in range(30)
        ]
        (tmp_path / f"{side}.ttl").write_text("\n".join(rows))
    assert ids(align(tmp_path / "a.ttl", tmp_path / "b.ttl")) == {
        (f"urn:a:Q{i}", f"urn:b:Q{i}") for i in range(30)
    }


def test_ontologies_match_by_synonyms_word_forms_and_parents(obo):
    left = obo(
        "A",
        *("1 organ", "2 kidney < 1", "3 oesophagus < 1", "4 blood vessels", "5 third rib", "6 left lung < 1"),
        *("7 cortex < 2", "8 brain < 1", "9 cortex < 8", "10 tail", "11 cervical vertebra 4"),
    )
    right = obo(
        "B",
        *("1 Organ", "2 Ren|Kidney < 1", "3 Esophagus < 1", "4 Blood_Vessel", "5 Rib 3", "6 Right lung < 1"),
        *("7 Cortex < 8", "8 Brain < 1", "9 Cortex < 2", "10 Thumb", "11 Cervical vertebra 5"),
    )
    same = {(f"A:{i}", f"B:{i}") for i in (1, 2, 3, 4, 5, 8)}
    assert ids(align(left, Ontology.load(right))) == same | {("A:7", "B:9"), ("A:9", "B:7")}


def test_few_concepts_do_not_make_near_names_the_same(obo):
    left = obo("A", "1 vehicle", "2 car < 1", "3 cargo ship < 1", "4 colour TV", "5 type 1 diabetes")
    right = obo("B", "1 vehicle", "2 cart < 1", "3 cruise ship < 1", "4 color TV", "5 type 2 diabetes")
    assert ids(align(left, right)) == {("A:1", "B:1"), ("A:4", "B:4")}


def test_word_order_parts_names_that_have_the_same_words(obo):
    terms = "1 left to right shunt", "2 right to left shunt", "3 heart"
    assert ids(align(obo("A", *terms), obo("B", *terms))) == {(f"A:{i}", f"B:{i}") for i in "123"}


def test_a_match_that_inverts_ancestry_is_dropped(obo):
    left = obo("A", "1 vessel", "2 ship < 1", "3 ferry < 2", "4 tanker < 2")
    right = obo("B", "2 ship", "3 ferry < 2", "4 tanker < 2", "1 vessel < 3")
    assert labels(align(left, right)) == {(name, name) for name in ("ship", "ferry", "tanker")}


def test_an_ontology_matches_itself():
    ontology = Ontology.load()
    found = align(ontology, "political-news")
    assert all(match.left == match.right for match in found) and len(found) == len(ontology)


def test_confidences_do_not_overstate(world_of, tmp_path):
    world = world_of(600, lonely=300, garbled=0.5)
    world.triples = [side[::4] for side in world.triples]
    found = align(*world.as_turtle(tmp_path), threshold=0.02)
    scores = np.array([match.score for match in found])
    right = np.array([(match.left, match.right) in world.answer for match in found])
    assert right[scores > 0.9].mean() > 0.95
    assert (scores < 0.9).sum() > 20
    assert right[scores < 0.9].mean() > scores[scores < 0.9].mean() - 0.1


class Meanings(VectorSource):
    """Knows that a word in capitals, backwards, means the word."""

    name = "meanings"

    def _encode(self, texts):
        seeds = [crc32((text[::-1].lower() if text.isupper() else text).encode()) for text in texts]
        return np.array([np.random.default_rng(seed).normal(size=40) for seed in seeds], np.float32)


@pytest.mark.parametrize("names", [Meanings(), ["characters", Meanings()]], ids=["alone", "with characters"])
def test_names_come_from_any_source_with_vectors(names, world_of, tmp_path):
    world = world_of(100, lonely=10)
    for a, b in world.links:
        world.names[1][b] = world.names[0][a][::-1].upper()
    files = world.as_turtle(tmp_path)
    assert len(ids(align(*files, names=names)) & world.answer) >= 98
    assert len(ids(align(*files)) & world.answer) < 30


def test_word_vectors_may_lack_names(obo):
    vectors = dict(zip(["dog", "cat", "cow"], np.eye(3), strict=True))
    vectors |= {"hund": vectors["dog"], "katze": vectors["cat"]}
    left, right = obo("A", "1 dog", "2 cat", "3 cow", "4 yak"), obo("B", "1 Hund", "2 Katze", "3 Ente")
    assert labels(align(left, right, names=vectors)) == {("dog", "Hund"), ("cat", "Katze")}


@pytest.mark.parametrize("method", ["rdgcn", "multike"])
def test_trained_aligners_beat_their_names(method, world_of, tmp_path):
    world = world_of(200, lonely=10, garbled=0.4)
    files = world.as_turtle(tmp_path)
    for side, file in enumerate(files):
        facts = (
            f'\n<{world.iri(side, link[side])}> <urn:born> "{1700 + i}" .'
            for i, link in enumerate(world.links)
        )
        file.write_text(file.read_text("utf-8") + "".join(facts), "utf-8")
    found = align(*files, method=method, seeds=sorted(world.answer)[:100])
    own, by_names = found.evaluate(world.answer).ranking[:2]
    assert own["mrr"] > by_names["mrr"] + 0.05
    assert len(ids(found) - world.answer) <= 0.05 * len(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "bert"}, "no method 'bert'"),
        ({"method": "rdgcn"}, "Give seeds"),
        ({"method": "multike", "seeds": [("urn:zoo:dog", "urn:zoo:dog")]}, "at least 10 seeds"),
        ({"threshold": 50}, "from 0 to below 1"),
        ({"kind": "table"}, "no kind 'table'"),
        ({"names": []}, "something to compare"),
        ({"names": lambda a, b: 1}, "has no vectors"),
        ({"names": {"yak": [1, 0]}}, "a vector for no name"),
        ({"seeds": [("urn:zoo:dog", "urn:zoo:dog"), ("urn:zoo:dog", "urn:zoo:cat")]}, "2 partners"),
        ({"seeds": [("dog", "cat")]}, "no link between"),
        ({"seeds": 5}, "Expected a path"),
    ],
)
def test_bad_options(options, message, zoo):
    with pytest.raises(HiernumError, match=message):
        align(zoo, zoo, **options)


def test_the_default_needs_no_torch(folder, tmp_path):
    code = "import sys; from hiernum.cli import app; app(standalone_mode=False)"
    code += "; assert 'torch' not in sys.modules"
    arguments = "align", folder, "--out", tmp_path / "out.tsv", "--reference", folder / "ref_ent_ids"
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)


def test_sinkhorn_agrees_with_the_hungarian_method():
    logits = np.random.default_rng(0).uniform(0, 60, (12, 12))
    pairs = np.argwhere(logits >= 0)
    chances = sparse.sinkhorn(pairs, logits.ravel(), (12, 12)).reshape(12, 12)
    assert chances.argmax(axis=1).tolist() == linear_sum_assignment(-logits)[1].tolist()
    assert max(chances.sum(axis=0).max(), chances.sum(axis=1).max()) < 1 + 1e-9


def test_searches_agree_with_all_pairs():
    queries, keys = (
        random_array((n, 30), density=0.5, rng=n, format="csr", dtype=np.float32) for n in (20, 50)
    )
    dots = (queries @ keys.T).toarray()
    best = {(row, column) for row in range(20) for column in np.argsort(-dots[row])[:3]}
    assert set(map(tuple, sparse.nearest(queries, keys, 3, 10_000).tolist())) == best
    assert set(map(tuple, sparse.nearest_dense(queries.toarray(), keys.toarray(), 3).tolist())) == best
    assert np.allclose(sparse.paired_dots(queries, keys, np.argwhere(dots >= 0)), dots.ravel())
