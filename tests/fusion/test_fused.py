import numpy as np
import pytest

from hiernum import HiernumError, Ontology, evaluate, fuse, fusion
from hiernum.fusion import disagreement, search
from hiernum.sources import as_source, as_sources
from hiernum.sources.glosses import gloss_vectors
from hiernum.sources.panel import VOTING_METHODS


def best_alone(world):
    return max(evaluate(view, world.pairs).spearman for view in world.views)


@pytest.mark.parametrize("method", VOTING_METHODS)
def test_a_vote_beats_its_sources_and_scores_each_pair_by_itself(world, method):
    source = fuse(world.views, method)
    assert evaluate(source, world.pairs).spearman > best_alone(world) + 0.05
    first, second = (side[:20] for side in world.sides)
    together = source.score(*world.sides)[:20]
    assert together.tolist() == [source.score([a], [b])[0] for a, b in zip(first, second, strict=True)]
    np.testing.assert_allclose(source.score_matrix(first, second).diagonal(), together, atol=1e-3)


@pytest.mark.parametrize("method", VOTING_METHODS)
def test_on_its_own_pairs_a_fused_source_is_the_vote(world, method):
    pairs, weights = world.pairs[:30], [2, 2, 1]
    sides = [side[:30] for side in world.sides]
    expected = getattr(fusion, method)([one.score(*sides) for one in as_sources(world.views)], weights)
    assert (
        disagreement(fuse(world.views, method, weights=weights, pairs=pairs).score(*sides), expected) < 0.01
    )


@pytest.mark.parametrize("method", VOTING_METHODS)
@pytest.mark.parametrize("given", [False, True])
def test_the_order_of_sources_and_pairs_changes_nothing(world, method, given):
    one, other = (
        fuse(
            world.views[::way],
            method,
            weights=[1, 2, 2][::way],
            pairs=world.pairs[:80][::way] if given else None,
        )
        for way in (1, -1)
    )
    np.testing.assert_array_equal(one.score(*world.sides), other.score(*world.sides))


@pytest.mark.parametrize("method", VOTING_METHODS)
def test_a_members_rounding_does_not_move_a_pair(world, method):
    panel = fuse(world.views, method, pairs=world.pairs[:20]).panel
    np.testing.assert_allclose(panel.standing(panel.scores + 1e-7), panel.standing(panel.scores), atol=1e-5)


def test_pairs_beyond_the_panel_keep_their_order():
    source = fuse([lambda a, b: len(a + b), lambda a, b: len(a)], pairs=[("aaa", "b", 1), ("aaaa", "b", 2)])
    scores = source.score(["a" * n for n in range(1, 9)], ["b"] * 8)
    assert (np.diff(scores) > 0).all() and 0 < scores[0] < scores[-1] < 1


@pytest.mark.parametrize("method", VOTING_METHODS)
def test_a_pair_is_scored_by_those_that_cover_it(world, method):
    table = [("x", "y", 9), ("x", "z", 1), ("y", "z", 5)]
    high, low, words, unknown = fuse([world.views[0], table], method).score(
        ["x", "x", "w1", "x"], ["y", "z", "w2", "w2"]
    )
    assert high > low and not np.isnan(words) and np.isnan(unknown)


def test_models_and_an_ontology_score_sentences(tiny_base, zoo):
    source = fuse([tiny_base(), tiny_base("distilbert"), zoo])
    same, other = source.score(["the dog and the cat"] * 2, ["the dog and the cat", "no war"])
    assert same > other


def test_the_search_drops_junk_and_is_scored_on_other_pairs(world):
    found = search([as_source(world.junk).named("junk"), *world.views], world.pairs, "zscore")
    assert found.weights["junk"] <= 0.1 * sum(found.weights.values())
    assert found.mean > best_alone(world) + 0.05 and len(found.fold_weights) == 5
    assert (
        search([as_source(world.junk).named("junk"), *world.views], world.pairs[::-1], "zscore").mean
        == found.mean
    )


def test_the_search_finds_nothing_in_noise_though_its_choice_fits_it(world):
    rng = np.random.default_rng(1)
    pairs = world.pairs[:100]
    # Each pair comes again turned round, which must not carry it over to another fold.
    twice = pairs + [(b, a, score) for a, b, score in pairs]
    found = search([[(a, b, rng.random()) for a, b, _ in pairs] for _ in range(30)], twice, "zscore")
    assert found.mean < 0.15 < evaluate(found.source, pairs).spearman


def test_a_source_gains_nothing_by_covering_only_a_few_pairs(world):
    found = search([as_source(world.pairs[:25]).named("few"), world.views[0]], world.pairs)
    assert found.alone["few"]["pairs"] < 0.4 and found.weights["vectors"]


@pytest.mark.parametrize("method", ["copeland", "kemeny"])
def test_the_search_serves_the_majority_methods(world, method):
    found = search(world.views, world.pairs, method, folds=2, time_limit=0.5)
    assert found.source.panel.method == method and found.mean > best_alone(world)


def test_gloss_vectors_put_relatives_together():
    news = Ontology.load()
    source = as_source(gloss_vectors(news))
    concepts = [concept for concept in news.values() if concept.parents]
    labels = [concept.label for concept in concepts]
    parents = source.score(labels, [news[concept.parents[0]].label for concept in concepts])
    assert (parents > source.score(labels, np.roll(labels, 57).tolist())).mean() > 0.9


def test_gloss_vectors_by_their_address(tmp_path, zoo_file):
    start = tmp_path / "a+b.vec"
    start.write_text("dog 1 0 0\ncat 1 1 0\nanimal 0 1 0\nwar 0 0 1\n")
    plain, started = as_sources([f"glosses:{zoo_file}", f"glosses:{zoo_file}+{start}"])
    assert plain.name == "glosses:zoo.ttl" and started.encode(["dog"]).shape == (1, 3)
    near, far = plain.score(["dog", "dog"], ["cat", "war"])
    assert near > far
    with pytest.raises(HiernumError, match="no vectors to read the glosses with"):
        as_source(f"glosses:{zoo_file}+{zoo_file}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "plurality"}, "Choose one of borda"),
        ({"weights": [1]}, "Expected 3 weights"),
        ({"width": 5}, "has no option 'width'"),
        ({"pairs": [("x", "y", 1), ("x", "z", 2)]}, "has no vote"),
        ({"method": "gnmds", "width": 0}, "width must be"),
        ({"method": "gnmds", "words": ["x", "y", "z"]}, "puts no two pairs"),
        ({"method": "gnmds", "words": [f"w{n}" for n in range(20_001)]}, "up to 20,000 words"),
        ({"method": "quadruplet", "threshold": 55}, "from 0 to 1"),
        ({"method": "quadruplet", "weights": [1, 0, 0]}, "needs two sources"),
        ({"method": "quadruplet", "words": ["x", "y"]}, "covers none"),
        ({"method": "quadruplet", "words": ["w1"]}, "agree on no quadruplet"),
    ],
)
def test_bad_input(world, options, message):
    with pytest.raises(HiernumError, match=message):
        fuse(world.views, **options)


def test_a_source_has_a_vote_though_the_others_share_more_words(world):
    rng = np.random.default_rng(0)
    large = [{f"x{n}": rng.normal(size=4) for n in range(1300)} for _ in range(2)]
    scores = fuse([*large, world.views[0]]).score(*world.sides)
    assert disagreement(scores, as_source(world.views[0]).score(*world.sides)) == 0
    assert abs(scores.mean() - 0.5) < 0.3


def test_the_search_gives_no_vote_to_a_source_that_orders_nothing(world):
    unrelated, flat = as_source({"x": [1, 0], "y": [0, 1]}).named("a"), as_source(lambda a, b: 1).named("b")
    found = search([unrelated, flat, *world.views], world.pairs[:100], "zscore")
    assert not any(weights["a"] or weights["b"] for weights in [found.weights, *found.fold_weights])


def test_gloss_vectors_keep_words_with_vowel_signs_whole(tmp_path):
    (file := tmp_path / "animals.txt").write_text("पशु > कुत्ता\nपशु > काली बिल्ली\n", "utf-8")
    assert set(gloss_vectors(Ontology.load(file)).words) == {"पशु", "कुत्ता", "काली", "बिल्ली", "काली बिल्ली"}
    file.write_text("+++ > ---\n")
    with pytest.raises(HiernumError, match="has no words"):
        gloss_vectors(Ontology.load(file))
