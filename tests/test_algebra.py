import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiernum import HierNum, HiernumError
from hiernum.algebra import format_set, parse_set, signed, similarity

n = HierNum.parse
# Few different parts, so that numbers often share a prefix.
paths = st.lists(st.sampled_from([0, 1, 2, 14]), max_size=5).map(lambda parts: HierNum((0, *parts)))
numbers = st.builds(HierNum, st.lists(st.integers(0, 300), min_size=1, max_size=8), st.booleans())


def test_the_papers_worked_example():
    v, w = n("0.1.1.1"), n("0.1.0")
    assert v.common_ancestor(w) == w.common_ancestor(v) == n("0.1")
    assert len(v.common_ancestor(w)) == 2
    assert similarity([v], [w]) == pytest.approx(4 / 7)


def test_s_sums_over_every_pair_of_numbers():
    two = parse_set("0.1.1.-1.0.0.1")
    assert similarity(two, [n("0.1")]) == pytest.approx(2 * (4 / 5 + 2 / 5) / 3)
    assert similarity(two, two) == pytest.approx(2 * (1 + 1 / 3 + 1 / 3 + 1) / 4)


@pytest.mark.parametrize(("s", "expected"), [(0.51, 0.51), (0.5, -0.5), (0.2, -0.2)])
def test_the_sign_changes_at_mu_itself(s, expected):
    assert signed(s, 0.5) == expected


def test_forms():
    assert n("-12.3.0.200.4") == HierNum((12, 3, 0, 200, 4), negative=True)
    assert n(" +0.1 ") == n("0.1")
    assert n("12").parts == (12,)
    assert n("-012", dotless=True) == n("-0.1.2")
    assert n("0.2.1").dotless() == "021"
    assert n("0.2.1").binary() == "011010"
    assert parse_set("011-1001", dotless=True) == (n("0.1.1"), n("0.0.1"))
    assert parse_set("-1.2.-1.-1.3") == (n("-1.2"), n("-1.3"))


@pytest.mark.parametrize(
    "text", ["", "0.", ".0", "0..1", "0.-2", "a", "0,1", "--1", "٣", "9" * 5000, None, 1]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(HiernumError, match="not a hierarchical number"):
        n(text)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: n("0.1.-1.0.2"), "parse_set"),
        (lambda: n("0.10").dotless(), "above 9"),
        (lambda: n("0").child(-1), "non-negative"),
        (lambda: HierNum(()), "one or more"),
        (lambda: HierNum("0.1"), "HierNum.parse"),
        (lambda: HierNum.from_binary("011"), "end in a zero"),
        (lambda: similarity([], [n("0")]), "one side has none"),
    ],
)
def test_errors_name_the_fix(call, message):
    with pytest.raises(HiernumError, match=message):
        call()


def test_tops():
    assert n("0").parent is None
    assert n("0.1").common_ancestor(n("1.1")) is None
    assert similarity([n("0.1")], [n("1.1")]) == 0


def test_order_is_by_parts_and_not_by_text():
    assert [str(x) for x in sorted(map(n, ["0.10", "0.2.5", "0", "0.2"]))] == ["0", "0.2", "0.2.5", "0.10"]


@given(st.lists(numbers, min_size=1, max_size=4))
def test_every_form_reads_back(several):
    a = several[0]
    assert n(str(a)) == HierNum.from_binary(a.binary()) == pickle.loads(pickle.dumps(a)) == -(-a)  # noqa: B002
    assert hash(n(str(a))) == hash(a)
    assert parse_set(format_set(several)) == tuple(several)


@given(numbers, st.integers(0, 50))
def test_a_child_has_its_parent(a, part):
    child = a.child(part)
    assert child.parent == a
    assert a.is_ancestor_of(child)
    assert not child.is_ancestor_of(a)
    assert not a.is_ancestor_of(a)
    assert a < child


@given(paths, paths, paths)
def test_common_ancestor_is_the_meet_of_ancestry(a, b, c):
    meet = a.common_ancestor(b)
    assert meet == b.common_ancestor(a)
    assert a.common_ancestor(a) == a
    assert meet.common_ancestor(c) == a.common_ancestor(b.common_ancestor(c)) == a.common_ancestor(b, c)
    assert a.is_ancestor_of(b) == (meet == a != b)
    assert (c.common_ancestor(a) == c.common_ancestor(b) == c) == (c.common_ancestor(meet) == c)


@given(paths, paths)
def test_the_binary_form_keeps_ancestry(a, b):
    assert a.is_ancestor_of(b) == (a != b and b.binary().startswith(a.binary()))


@given(st.lists(paths, min_size=1, max_size=3), st.lists(paths, min_size=1, max_size=3))
def test_s_is_symmetric_and_for_single_numbers_is_one_only_at_equality(first, second):
    assert similarity(first, second) == similarity(second, first)
    single = similarity(first[:1], second[:1])
    assert 0 < single <= 1
    assert (single == 1) == (first[0] == second[0])
