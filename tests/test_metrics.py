import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hiernum.common.metrics import kendall, pearson, spearman


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-3, 3)), min_size=1, max_size=30))
def test_correlations_agree_with_scipy_under_ties(rows):
    first, second = zip(*rows, strict=True)
    for ours, theirs in ((spearman, stats.spearmanr), (pearson, stats.pearsonr), (kendall, stats.kendalltau)):
        if len(set(first)) == 1 or len(set(second)) == 1:
            assert ours(first, second) is None
        else:
            assert ours(first, second) == pytest.approx(theirs(first, second).statistic, abs=1e-12)
