import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum import HiernumError
from hiernum.fusion import (
    borda,
    compare_methods,
    condorcet_cycles,
    copeland,
    disagreement,
    kemeny,
    kemeny_order,
    kemeny_solver,
    rrf,
    zscore,
)
from hiernum.sources.votes import margins

METHODS = [borda, copeland, kemeny, rrf, zscore]
nan = np.nan


def scores_of(*rankings):
    return np.array([[-ranking.index(item) for item in sorted(ranking)] for ranking in rankings], float)


@st.composite
def elections(draw, values=(0, 1, 2, 3, 4, 5, nan), most=6):
    """With no values, every voter has a strict order."""
    voters, items = draw(st.integers(1, 5)), draw(st.integers(2, most))
    row = (
        st.lists(st.sampled_from(values), min_size=items, max_size=items)
        if values
        else st.permutations(range(items))
    )
    scores = draw(st.lists(row, min_size=voters, max_size=voters))
    return np.array(scores, float), np.array(
        draw(st.lists(st.integers(1, 3), min_size=voters, max_size=voters))
    )


def support(scores, weights):
    return np.einsum("v,vij->ij", weights, (scores[:, :, None] > scores[:, None]).astype(int))


def cost(order, wins):
    return sum(wins[b, a] for a, b in itertools.combinations(order, 2))


def test_the_papers_example():
    scores = scores_of("ABCD", "DCAB", "DABC")
    assert borda(scores).tolist() == [6, 3, 3, 6]
    assert copeland(scores).tolist() == kemeny(scores).tolist() == [2, 1, 0, 3]
    assert condorcet_cycles(scores) == 0
    assert ("borda", "copeland", 0) in compare_methods(scores).disagreements


@pytest.mark.parametrize("method", METHODS)
def test_the_papers_cycle_is_a_tie(method):
    scores = scores_of("ABC", "BCA", "CAB")
    assert len(set(method(scores))) == 1
    assert condorcet_cycles(scores) == 1


@settings(max_examples=60)
@given(elections(values=None))
def test_agreement_with_pref_voting(election):
    from pref_voting import other_methods
    from pref_voting.profiles import Profile

    scores, weights = election
    profile = Profile(np.argsort(-scores).tolist(), weights.tolist())
    assert borda(scores, weights).tolist() == pytest.approx(list(profile.borda_scores().values()))
    assert copeland(scores, weights).tolist() == list(profile.copeland_scores(scores=(1, 0.5, 0)).values())
    # Its older releases spell the name with two m's.
    rankings = getattr(other_methods, "kemeny_young_rankings", None) or other_methods.kemmeny_young_rankings
    assert tuple(kemeny_order(scores, weights).order) in set(map(tuple, rankings(profile)[0]))


@given(elections(values=(0, 1, 2)))
def test_ties_agree_with_pref_voting(election):
    from pref_voting.profiles_with_ties import ProfileWithTies
    from pref_voting.scoring_methods import symmetric_borda_scores

    scores, weights = election
    profile = ProfileWithTies(
        [dict(enumerate((3 - row).astype(int).tolist())) for row in scores], weights.tolist()
    )
    centred = 2 * borda(scores, weights) - weights.sum() * (scores.shape[1] - 1)
    assert centred.tolist() == pytest.approx(list(symmetric_borda_scores(profile).values()))


@settings(max_examples=200)
@given(elections() | elections(values=None))
def test_kemeny_agrees_with_brute_force(election):
    found, wins = kemeny_order(*election), support(*election)
    covered = np.flatnonzero(~np.isnan(election[0]).all(axis=0))
    assert found.exact and sorted(found.order) == covered.tolist()
    assert cost(found.order, wins) == min(cost(order, wins) for order in itertools.permutations(covered))


@pytest.mark.parametrize("seed", range(12))
def test_kemeny_agrees_with_dynamic_programming_where_local_search_may_not(seed):
    scores = np.random.default_rng(seed).random((7, 12))
    wins, best = support(scores, np.ones(7, int)), [0]
    for subset in range(1, 1 << 12):
        items = [item for item in range(12) if subset >> item & 1]
        best.append(min(best[subset ^ 1 << last] + wins[last, items].sum() for last in items))
    assert cost(kemeny_order(scores).order, wins) == best[-1]


@given(elections(most=9))
def test_copeland_and_cycles_agree_with_the_obvious_count(election):
    scores, weights = election
    scores = scores[:, ~np.isnan(scores).all(axis=0)]
    signs = np.sign(support(scores, weights) - support(scores, weights).T)
    assert copeland(scores, weights).tolist() == ((signs.sum(axis=1) + len(signs) - 1) / 2).tolist()
    triples = itertools.combinations(range(len(signs)), 3)
    assert condorcet_cycles(scores, weights) == sum(
        abs(signs[a, b] + signs[b, c] + signs[c, a]) == 3 for a, b, c in triples
    )


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=120)
@given(elections(most=8) | elections(values=None, most=8), st.randoms())
def test_shuffling_items_or_voters_changes_nothing(method, election, rng):
    scores, weights = election[0] / 7, election[1] / 10
    voters, items = (rng.sample(range(size), size) for size in scores.shape)
    np.testing.assert_array_equal(
        method(scores[voters][:, items], weights[voters]), method(scores, weights)[items]
    )


@pytest.mark.parametrize("method", METHODS)
def test_ties_share_places_and_abstentions_take_none(method):
    top, second, twin, last, absent = method([[9, 5, 5, 1, nan], [nan, 2, 2, 0, nan], [7, 3, 3, nan, nan]])
    assert top > second == twin > last and np.isnan(absent)
    assert np.isnan(method([[nan], [nan]])).all() and method(np.empty((2, 0))).shape == (0,)


@pytest.mark.parametrize("method", METHODS)
def test_weights_count_as_repeated_voters(method):
    scores = np.random.default_rng(0).random((3, 9))
    np.testing.assert_allclose(method(scores, [2, 0, 1]), method(scores[[0, 0, 2]]))


def test_fractions_of_votes_tie_exactly():
    assert copeland([[1, 0], [1, 0], [0, 1]], [0.1, 0.2, 0.3]).tolist() == [0.5, 0.5]


def test_the_points_of_rrf_and_zscore():
    assert rrf([[3, 1], [5, 4]]).tolist() == pytest.approx([2 / 61, 2 / 62])
    assert zscore([[3, 1], [500, 400], [7, 7]]).tolist() == pytest.approx([2, -2])


def test_past_its_time_limit_kemeny_says_that_it_is_not_exact(caplog):
    scores = np.random.default_rng(0).random((5, 30))
    assert not kemeny_order(scores, time_limit=0).exact
    assert sorted(kemeny(scores, time_limit=0)) == list(range(30)) and "local search" in caplog.text


def test_a_large_part_gets_a_local_search_that_beats_copeland():
    scores = np.random.default_rng(0).random((5, 300))
    found, wins = kemeny_order(scores), support(scores, np.ones(5, int))
    assert not found.exact and cost(found.order, wins) < cost(np.argsort(-copeland(scores)), wins)


def test_many_small_parts_are_solved_exactly():
    scores = np.repeat(np.arange(60) * 10.0, 6) + np.random.default_rng(0).random((5, 360))
    assert condorcet_cycles(scores) > 20 and kemeny_order(scores).exact


def test_copeland_takes_linear_memory_and_is_right_across_its_blocks():
    scores = np.random.default_rng(0).random((3, 6000))
    tracemalloc.start()
    found = copeland(scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 / 8
    assert found[::500].tolist() == [
        ((scores[:, [n]] > scores).sum(axis=0) > 1).sum() for n in range(0, 6000, 500)
    ]


@given(elections(most=12))
def test_disagreement_counts_reversals(election):
    first, second = election[0][0], election[0][-1]
    both = [(a, b) for a, b in zip(first, second, strict=True) if not np.isnan(a + b)]
    turned = [(a - c) * (b - d) < 0 for (a, b), (c, d) in itertools.combinations(both, 2)]
    assert disagreement(first, second) == pytest.approx(np.mean(turned) if turned else 0)


@pytest.mark.parametrize(
    ("scores", "weights", "message"),
    [
        ([1, 2], None, "a row for each voter"),
        ([[1, 2], [1]], None, "a row for each voter"),
        ([["a", "b"]], None, "table of numbers"),
        ([[1, np.inf]], None, "infinite"),
        ([[1, 2]], [1, 1], "Expected 1 weights"),
        ([[1, 2], [2, 1]], [1, -1], "none below 0"),
        ([[1, 2]], [0], "not all 0"),
    ],
)
def test_bad_input(scores, weights, message):
    with pytest.raises(HiernumError, match=message):
        borda(scores, weights)


def test_kemeny_compares_the_items_of_opposite_voters_only_a_few_times(monkeypatch):
    size, compared = 400, []

    def counting(left, right, whole):
        compared.append(left.shape[1] * right.shape[1])
        return margins(left, right, whole)

    monkeypatch.setattr(kemeny_solver, "margins", counting)
    scores = kemeny_order([np.arange(size), -np.arange(size)]).scores
    assert (scores == scores[::-1]).all() and sum(compared) < 10 * size**2
