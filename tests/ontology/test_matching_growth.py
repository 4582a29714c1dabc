"""Texts with very many concepts get the matches that comparing all pairs gives, in bounded memory."""

import tracemalloc

import numpy as np
import pytest

from hiernum import HiernumError, Ontology, Tagger
from hiernum.encoding.explanation import match_concepts
from hiernum.ontology.draft import Draft, Entry
from hiernum.routes import correction
from hiernum.routes.hids import Senses

MEASURES = ["information", "best-pair"]


def random_ontology(rng, count, roots=1):
    """With several parents, equivalents and opposites."""
    draft = Draft()
    for row in range(count):
        parents = rng.integers(row, size=rng.integers(1, 3)) if row >= roots else []
        draft.entries[f"c{row}"] = Entry(labels=[(f"w{row}x", "")], parents=[f"c{p}" for p in parents])
    for a, b in rng.integers(roots, count, size=(count // 10, 2)):
        draft.entries[f"c{a}"].opposites.append(f"c{b}")
    for row in range(roots, count, 15):
        draft.entries[f"e{row}"] = Entry(equivalents=[f"c{row}"])
    return Ontology.from_draft(draft)


def random_text(rng, ontology, size, signs=(1, 1, -1)):
    h_ids = rng.choice(len(ontology), size, replace=False) + 1
    return (h_ids * rng.choice(signs, size)).tolist()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_what_comparing_all_pairs_does(monkeypatch, measure, seed):
    rng = np.random.default_rng(seed)
    ontology = random_ontology(rng, 120, roots=1 + seed % 3)
    first = random_text(rng, ontology, 70)
    second = random_text(rng, ontology, 3 + 8 * seed, signs=[(1, -1), (1,), (-1,), (1, 1, -1)][seed % 4])
    table = correction.keys(ontology, measure, first, second)
    monkeypatch.setattr(correction, "_CELLS_AT_ONCE", 0)
    monkeypatch.setattr("hiernum.ontology.nearest._ENTRIES_AT_ONCE", 50)
    for best, keys in zip(
        correction.best_matches(ontology, measure, first, second), (table, table.T), strict=True
    ):
        np.testing.assert_array_equal(best.keys, keys.max(axis=1))
        np.testing.assert_array_equal(keys[np.arange(len(keys)), best.places], best.keys)
        related = best.keys > 1
        np.testing.assert_array_equal(best.places[related], keys.argmax(axis=1)[related])


@pytest.mark.parametrize("measure", [*MEASURES, "paper"])
def test_large_and_small_texts_share_a_matrix(monkeypatch, measure):
    rng = np.random.default_rng(0)
    ontology = random_ontology(rng, 120)
    first, second = (
        [random_text(rng, ontology, n) for n in sizes] for sizes in ([50, 0, 3, 60], [2, 70, 0, 5, 40])
    )
    expected = correction.crossed(ontology, measure, first, second)
    monkeypatch.setattr(correction, "_TABLE_KEYS", 100)
    monkeypatch.setattr(correction, "_TABLE_WIDTH", 8)
    np.testing.assert_allclose(correction.crossed(ontology, measure, first, second), expected, rtol=1e-5)
    np.testing.assert_allclose(correction.crossed(ontology, measure, second, first), expected.T, rtol=1e-5)


@pytest.mark.parametrize("measure", [*MEASURES, "paper"])
def test_the_fast_forms_equal_the_definition(measure):
    rng = np.random.default_rng(0)
    ontology = random_ontology(rng, 120)
    texts = [*(random_text(rng, ontology, size) for size in (1, 3, 12, 40, 60)), Senses([5, 17, 90])]
    expected = np.float32(
        [[correction.pair_similarity(ontology, measure, a, b) for b in texts] for a in texts]
    )
    np.testing.assert_allclose(correction.crossed(ontology, measure, texts, texts), expected, rtol=1e-5)
    for text, row in zip(texts, expected, strict=True):
        np.testing.assert_array_equal(correction.paired(ontology, measure, [text] * len(texts), texts), row)


@pytest.fixture(scope="module")
def large():
    return random_ontology(np.random.default_rng(0), 6000)


@pytest.mark.parametrize("call", ["paired", "crossed", "explained"])
def test_two_texts_of_all_concepts_need_no_table_of_all_pairs(large, call):
    h_ids, tagger = list(range(1, len(large) + 1)), Tagger(large)
    text = ". ".join(concept.label for concept in large.values() if concept.id[0] == "c")
    tracemalloc.start()
    try:
        if call == "explained":
            matches = match_concepts(tagger, "information", text, text)[2]
            assert len(matches) >= 6000 and {match.similarity for match in matches} == {1}
        else:
            assert getattr(correction, call)(large, "information", [h_ids], [h_ids]).item() == 1
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()


def test_the_papers_measure_has_a_limit(large):
    h_ids = list(range(1, len(large) + 1))
    for call in correction.paired, correction.crossed:
        with pytest.raises(HiernumError, match="at most 25,000,000 pairs"):
            call(large, "paper", [h_ids], [h_ids])
