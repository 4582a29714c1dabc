import numpy as np
import pytest

from hiernum import evaluate, fuse
from hiernum.common.arrays import unit_rows
from hiernum.fusion import correct, disagreement, gnmds
from hiernum.fusion.descent import cosines, hinge_gradient
from hiernum.fusion.quadruplets import THRESHOLDS
from hiernum.sources import as_source
from hiernum.vectors import Vectors, read_vectors, write_vectors

SMALL = {"quadruplets": 3000, "runs": 3}


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    vectors, pairs = rng.normal(size=(6, 3)), rng.integers(6, size=(10, 2))
    lower, higher = rng.integers(10, size=(2, 30))

    def loss(matrix):
        found = cosines(unit_rows(matrix), pairs).astype(float)
        return np.maximum(0, found[lower] - found[higher] + 0.1).mean()

    nudges = 1e-3 * np.eye(18).reshape(18, 6, 3)
    slopes = [(loss(vectors + nudge) - loss(vectors - nudge)) / 2e-3 for nudge in nudges]
    np.testing.assert_allclose(hinge_gradient(vectors, pairs, lower, higher, 0.1).ravel(), slopes, atol=1e-3)


def test_gnmds_keeps_the_consensus_and_says_how_much(world):
    consensus = fuse(world.views)
    wide, narrow = (gnmds(consensus, width=width) for width in (24, 2))
    assert wide.source.vectors.matrix.shape == (120, 24) and wide.kept > 0.95 > narrow.kept
    for scaling in (wide, narrow):
        lost = disagreement(consensus.score(*world.sides), scaling.source.score(*world.sides))
        assert 1 - lost == pytest.approx(scaling.kept, abs=0.03)


def test_gnmds_makes_vectors_from_a_table_alone(world):
    assert evaluate(gnmds(world.pairs, width=8).source, world.pairs).spearman > 0.99


def test_the_published_correction(world):
    found = correct(world.views[:2], published=True, quadruplets=2000, runs=10)
    assert (found.monotone, sum(found.histogram), len(found.histogram)) == (2000, 2000, 11)
    assert 0 < found.adopted == sum(found.histogram[6:]) < 2000
    assert found.source.encode(["w1"]).shape == (1, 8)
    assert evaluate(found.source, world.pairs).spearman > evaluate(world.views[0], world.pairs).spearman


def test_the_correction_beats_its_sources_on_words_that_it_has_not_seen(world):
    source = correct(world.views, words=world.words[:70], width=6, **SMALL).source
    unseen = [pair for pair in world.pairs if set(pair[:2]) <= set(world.words[70:])]
    assert evaluate(source, unseen).spearman > max(evaluate(view, unseen).spearman for view in world.views)


def test_a_source_without_vectors_corrects_by_its_votes(world):
    words, view = world.words, world.views[0]
    # The voter looks only at the first two of the view's numbers, so a layer can learn to agree with it.
    part = as_source(Vectors(words, view.matrix[:, :2]))
    source = correct([view, lambda a, b: part.score([a], [b])[0]], weights=[1, 5], **SMALL).source
    wanted = part.score(*world.sides)
    before, after = (disagreement(one.score(*world.sides), wanted) for one in (as_source(view), source))
    assert after < before - 0.03


def test_a_word_that_one_source_lacks_still_gets_a_vector(world):
    short = Vectors(world.words[:100], world.views[1].matrix[:100])
    known, unknown = correct([world.views[0], short], **SMALL).source.encode(["w119", "x"])
    assert np.isfinite(known).all() and np.isnan(unknown).all()


def test_the_tuned_threshold_is_the_best_on_its_benchmark(world):
    options = {"sources": world.views, "quadruplets": 200, "runs": 4}
    figures = [evaluate(correct(threshold=one, **options).source, world.pairs).spearman for one in THRESHOLDS]
    assert correct(tune_on=world.pairs, **options).threshold == THRESHOLDS[np.argmax(figures)]


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.txt.gz", "v.bin.gz"])
def test_written_vectors_come_back_exactly(tmp_path, name):
    matrix = np.random.default_rng(0).normal(size=(4, 5)).astype(np.float32)
    write_vectors(tmp_path / name, Vectors(["ёж", "sea  lion", "a\nb", "sea_lion"], matrix))
    found = read_vectors(tmp_path / name)
    assert found.words == ["ёж", "sea_lion", "a_b"]
    np.testing.assert_array_equal(found.matrix, matrix[:3])
