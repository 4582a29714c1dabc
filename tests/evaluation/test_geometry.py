import json
from itertools import permutations

import numpy as np
import pytest

from hiernum import HiernumError
from hiernum.evaluation import geometry
from hiernum.evaluation.space_geometry import intrinsic_dimension, pca_dimensions
from hiernum.vectors import Vectors

RANDOM = np.random.default_rng(0)


def embedded(points, width=40):
    turn = np.linalg.qr(RANDOM.normal(size=(width, points.shape[1])))[0]
    return (points @ turn.T + 3).astype(np.float32)


def words(matrix):
    return Vectors([f"w{n}" for n in range(len(matrix))], matrix)


def broken(result):
    return {axiom.name: axiom for axiom in result.axioms if axiom.violations}


@pytest.mark.parametrize("dimension", [1, 2, 5, 9])
def test_flat_data_of_known_dimension(dimension):
    points = embedded(RANDOM.normal(size=(1500, dimension)))
    assert pca_dimensions(points)[0.99] == dimension
    assert intrinsic_dimension(points) == pytest.approx(dimension, rel=0.12)


def test_a_rolled_sheet_has_two_dimensions_where_pca_sees_three():
    turn, height = RANDOM.uniform(5, 14, 1500), RANDOM.uniform(0, 20, 1500)
    roll = embedded(np.stack([turn * np.cos(turn), height, turn * np.sin(turn)], axis=1))
    found = geometry(words(np.concatenate([roll, roll[:200]])), distance="euclidean")
    assert (found.nominal, found.pca[0.95]) == (40, 3)
    assert found.intrinsic == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev"])
def test_true_metrics_pass_even_on_a_line(distance):
    assert geometry(words(embedded(RANDOM.normal(size=(50, 1)))), distance=distance).is_metric is True


def test_the_cosine_breaks_the_triangle_inequality_as_brute_force_says():
    points = RANDOM.normal(size=(12, 2))
    unit = points / np.linalg.norm(points, axis=1, keepdims=True)
    d = 1 - unit @ unit.T
    excess = {(a, b, c): d[a, c] - d[a, b] - d[b, c] for a, b, c in permutations(range(12), 3)}
    found = geometry(words(points))
    (triangle,) = broken(found).values()
    assert found.is_metric is False
    assert (triangle.cases, triangle.violations) == (len(excess), sum(e > 2e-5 for e in excess.values()))
    assert excess[tuple(int(name[1:]) for name in triangle.objects)] == pytest.approx(max(excess.values()))


@pytest.mark.parametrize(
    ("pair", "score", "axiom", "rate"),
    [
        (("a", "a"), 0.9, "zero to itself", 1 / 4),
        (("a", "b"), 0.4, "symmetry", 2 / 12),
        (("a", "b"), 1.2, "non-negativity", 1 / 16),
        (("a", "b"), 1.0, "not zero to others", 1 / 12),
    ],
)
def test_each_axiom_is_caught(pair, score, axiom, rate):
    found = geometry(lambda a, b: score if (a, b) == pair else 0.5 + (a == b) / 2, list("abcd"))
    assert (broken(found)[axiom].rate, broken(found)[axiom].objects) == (rate, pair)
    assert found.nominal is None


def test_a_table_is_tested_only_where_it_has_scores():
    found = geometry([("a", "b", 0.9), ("b", "c", 0.8), ("a", "c", 0.1), ("x", "y", 1.0)])
    assert [axiom.cases for axiom in found.axioms] == [0, 0, 0, 8, 6]
    assert broken(found)["triangle inequality"].objects == ("a", "b", "c")


def test_case_variants_are_not_two_objects_at_one_place():
    assert geometry({"a": [0, 1], "A": [5, 5], "b": [1, 0], "c": [2, 2]}, distance="euclidean").is_metric


def test_equal_vectors_have_no_dimension():
    found = geometry(words(np.ones((30, 4))))
    assert (found.pca[0.9], found.intrinsic) == (0, None)
    assert "nan" not in str(found)


def test_objects_are_needed():
    with pytest.raises(HiernumError, match="--texts"):
        geometry(lambda a, b: 1)
    with pytest.raises(HiernumError, match="covers 1 distinct"):
        geometry({"a": [1, 2]}, ["a", "b", "c"])


def test_the_command(cli, tmp_path):
    (tmp_path / "v.txt").write_text("east 1 0\nbetween 1 1\nnorth 0 1\nother -5 2\n")
    (tmp_path / "texts.txt").write_text("east\nnorth\nbetween\n")
    out = cli("geometry", tmp_path / "v.txt", "--texts", tmp_path / "texts.txt")[1]
    assert "d('east', 'north') = 1, but d('east', 'between') = 0.2929" in out
    assert json.loads(cli("geometry", tmp_path / "v.txt", "--distance", "euclidean", "--json")[1])[
        "is_metric"
    ]
