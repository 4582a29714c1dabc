import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import distance as scipy_distance

from hiernum import HiernumError, Ontology
from hiernum.sources import Source, as_source, as_sources
from hiernum.sources.saving import check_savable
from hiernum.sources.words import WordSource
from hiernum.vectors import Vectors

VECTORS = {"Apple": [1, 0, 0], "apple": [0, 1, 0], "pear": [1, 1, 0], "new_york": [0, 2, 5], "nil": [0, 0, 0]}
TREE = """id,label,parent
1,thing,
2,animal,1
3,dog,2
4,bat,2
5,tool,1
6,bat,5
7,hammer,5
"""
TRIPLES = [("cat", "dog", 0.5), ("dog", "bat", 0.25)]


@pytest.fixture
def ontology(tmp_path):
    (tmp_path / "tree.csv").write_text(TREE)
    return Ontology.load(tmp_path / "tree.csv")


def one(source, first, second):
    return source.score([first], [second]).item()


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("cosine", lambda a, b: 1 - scipy_distance.cosine(a, b)),
        ("euclidean", lambda a, b: -scipy_distance.euclidean(a, b)),
        ("Manhattan", lambda a, b: -scipy_distance.cityblock(a, b)),
        ("chebyshev", lambda a, b: -scipy_distance.chebyshev(a, b)),
        (scipy_distance.canberra, lambda a, b: -scipy_distance.canberra(a, b)),
        ("scipy.spatial.distance:canberra", lambda a, b: -scipy_distance.canberra(a, b)),
    ],
)
def test_distances(name, reference):
    words, matrix = list("abcd"), np.random.default_rng(0).normal(size=(4, 6))
    source = as_source(Vectors(words, matrix), distance=name)
    expected = np.array([[reference(a, b) for b in matrix] for a in matrix])
    assert source.score_matrix(words, words) == pytest.approx(expected, abs=1e-5)
    assert source.score(words, words[::-1]) == pytest.approx(np.fliplr(expected).diagonal(), abs=1e-5)


def test_the_first_spelling_stands_for_all_unless_case_counts():
    assert as_source(VECTORS).encode(["apple", "APPLE"]).tolist() == [[1, 0, 0]] * 2
    assert as_source(dict(reversed(VECTORS.items()))).encode(["Apple"]).tolist() == [[0, 1, 0]]
    exact = as_source(VECTORS, case_sensitive=True)
    assert one(exact, "Apple", "apple") == 0
    assert np.isnan(one(exact, "APPLE", "apple"))


def test_phrases_and_unknown_words():
    source = as_source(VECTORS)
    assert source.encode(["New York", "An apple, a pear!"]).tolist() == [[0, 2, 5], [1, 0.5, 0]]
    assert np.isnan(source.encode(["yak", "apple-pear", "", "no such words"])).all()
    assert one(source, "nil", "pear") == 0


def test_an_ontology_takes_the_closest_senses(ontology):
    source = as_source(ontology)
    assert one(source, "3", "7") == pytest.approx(ontology.similarity("3", "7"))
    assert one(source, "Bat", "dog") == pytest.approx(ontology.similarity("4", "3"))
    assert one(source, "bat", "hammer") == pytest.approx(ontology.similarity("6", "7"))
    assert np.isnan(one(source, "dog", "zebra"))


def test_an_ontology_matches_the_concepts_of_sentences(ontology):
    source, far = as_source(ontology), ontology.similarity("3", "7")
    assert one(source, "The dogs found a hammer.", "A dog barks.") == pytest.approx(
        (((1 + far**2) / 2 + 1) / 2) ** 0.5
    )
    assert one(source, "There is no dog.", "A dog barks.") == 0


def test_a_table_is_looked_up_exactly_then_reversed_then_folded():
    rows = [("a", "b", 1), ("a", "b", 2), ("b", "a", 7), ("x", "y", 3), ("X", "Y", 5), ("p", "q", 0)]
    asked = ["a", "b", "y", "X", "Q", "a"], ["b", "a", "x", "Y", "p", "x"]
    assert as_source(rows).score(*asked) == pytest.approx([1.5, 7, 3, 5, 0, np.nan], nan_ok=True)
    assert np.isnan(one(as_source(rows, case_sensitive=True), "Q", "p"))


def test_matrix_and_pairs_agree_for_every_kind(ontology):
    texts = ["dog", "bat", "cat", "pear", "Apple", "a dog with a hammer", "", "dog"]
    first, second = np.repeat(texts, len(texts)).tolist(), texts * len(texts)
    for source in as_sources([VECTORS, ontology, TRIPLES, lambda a, b: len(a) - len(b) or None]):
        matrix = source.score_matrix(texts, texts)
        assert 0 < np.isnan(matrix).sum() < matrix.size
        assert source.score(first, second) == pytest.approx(matrix.ravel(), nan_ok=True)
        assert source.score([], []).shape == (0,)
        assert source.score_matrix([], texts).shape == (0, len(texts))


def test_a_source_of_the_users_own():
    class Length(Source):
        name = "length"

        def _score(self, first, second):
            return np.array([-abs(len(a) - len(b)) for a, b in zip(first, second, strict=True)], float)

    assert as_source(Length()).score_matrix(["a", "bbb"], ["cc", "d"]).tolist() == [[-1, 0], [-1, -2]]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", "dog 1 0\nbat 1 1\n", "WordSource"),
        ("a.txt", "dog bat 0.5\ncat dog 0.1\n", "TableSource"),
        ("a.csv", "a,b,label\ndog,bat,1\nbat,cat,0\ncat,dog,1\n", "TableSource"),
        ("a.json", '[{"first": "dog", "second": "bat", "score": 0.5}]', "TableSource"),
        ("a.csv", TREE, "ConceptSource"),
        (
            "a.csv",
            "id,label,definition,parent\n1,dog,barks,0\n2,bat,flies,1\n3,cat,purrs,1\n",
            "ConceptSource",
        ),
        ("a.txt", "animal\nanimal > dog\nanimal > bat\n", "ConceptSource"),
        ("a.obo", "[Term]\nid: A:1\nname: dog\n\n[Term]\nid: A:2\nname: bat\n", "ConceptSource"),
    ],
)
def test_a_files_kind_is_told_from_its_content(tmp_path, name, content, kind):
    (tmp_path / name).write_text(content)
    source = as_source(tmp_path / name)
    assert (type(source).__name__, source.name) == (kind, name)
    assert np.isfinite(one(source, "dog", "bat"))


def test_a_prefix_sets_the_kind(tmp_path):
    (tmp_path / "flat.csv").write_text("id,label\n1,dog\n2,bat\n")
    with pytest.raises(HiernumError, match="ontology: before its path"):
        as_source(tmp_path / "flat.csv")
    assert one(as_source(f"ontology:{tmp_path / 'flat.csv'}"), "dog", "dog") == 1


def test_a_bad_score_is_reported_and_not_read_as_an_ontology(tmp_path):
    (tmp_path / "a.csv").write_text("word1,word2,score\ndog,bat,0.5\ncat,dog,high\n")
    with pytest.raises(HiernumError, match=r"line 3.*'high'"):
        as_source(tmp_path / "a.csv")


def test_functions_by_address(tmp_path, monkeypatch):
    (tmp_path / "my_measures.py").write_text("def longer(a, b):\n    return len(a) / len(b)\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    for address in ("my_measures:longer", f"{tmp_path / 'my_measures.py'}:longer"):
        assert one(as_source(address), "four", "to") == 2
    with pytest.raises(HiernumError, match="longer failed on 'a' and '': ZeroDivisionError"):
        one(as_source("my_measures:longer"), "a", "")
    with pytest.raises(HiernumError, match="has no function 'shorter'"):
        as_source("my_measures:shorter")


def test_names_are_short_and_distinct(tmp_path):
    paths = [tmp_path / "old" / "v.txt", tmp_path / "new" / "v.txt"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("dog 1 0\nbat 1 1\n")
    assert [s.name for s in as_sources([*paths, paths[0]])] == ["old/v.txt", "new/v.txt", "old/v.txt #2"]
    assert [s.name for s in as_sources([paths[0], f"vectors:{paths[0]}"])] == ["v.txt", "vectors:v.txt"]
    both = as_sources([paths[0], TRIPLES], distance=["cosine", "euclidean"])
    assert [s.name for s in both] == ["v.txt (cosine)", "v.txt (euclidean)", "scores"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_source("vectors.txt"), "no file or folder 'vectors.txt'"),
        (lambda: as_source(""), "no file or folder ''"),
        (lambda: as_source("no_such_module:f"), "Cannot import no_such_module"),
        (lambda: as_source(3), "type int"),
        (lambda: as_source({"a": [1, 2], "b": [1]}), "vectors of one length"),
        (lambda: as_sources([]), "at least one source"),
        (lambda: as_source(VECTORS, distance="taxi"), "Unknown distance 'taxi'"),
        (lambda: as_source(TRIPLES, distance="euclidean"), "scores has none"),
        (lambda: as_source(VECTORS).score("apple", "pear"), "lists of strings"),
        (lambda: as_source(VECTORS).score(["apple"], []), "not 1 and 0"),
        (lambda: one(as_source(lambda a, b: "high"), "a", "b"), "return a number"),
        (lambda: one(as_source(lambda a, b: np.inf), "a", "b"), "infinite"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(HiernumError, match=message):
        call()


def test_sources_without_a_model_need_no_torch():
    code = """
import sys, hiernum
pairs = [("war", "peace", 1), ("a war", "the attack", 2), ("war", "war", 3)]
hiernum.evaluate([{"war": [1, 0]}, hiernum.Ontology.load(), pairs], pairs)
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_words_keep_their_vowel_signs():
    source = as_source({"काली": [1, 0], "बिल्ली": [1, 0], "ब": [0, 1]})
    assert source.score(["काली बिल्ली!"], ["काली"]).tolist() == [1]


def test_a_subclass_of_a_savable_source_is_refused_as_the_users_code():
    class Louder(WordSource):
        def _encode(self, texts):
            return 2 * super()._encode(texts)

    vectors = as_source({"cat": [1, 0], "dog": [3, 4]}).vectors
    check_savable(WordSource(vectors, "plain"))
    with pytest.raises(HiernumError, match="louder, which runs your own code"):
        check_savable(Louder(vectors, "louder"))
