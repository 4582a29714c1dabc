"""Numbers and similarity on random graphs, against versions that enumerate every path."""

import math
import random
from functools import cache
from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiernum import HierNum, HiernumError, Ontology, algebra
from hiernum.ontology import hierarchy, similarity
from hiernum.ontology.draft import Draft

MEASURES = list(similarity.MEASURES)
IDS = st.sampled_from("abcdefgh")
LINKS = st.lists(st.tuples(IDS, IDS), min_size=1, max_size=14)


def make(relations="is-a", **links):
    """An ontology from pairs of ids, given under the names of an entry's fields."""
    draft = Draft()
    for field, pairs in links.items():
        for own, other in pairs:
            getattr(draft.entries[own], field).append(other)
            draft.entries[other]
    return Ontology.from_draft(draft, relations=relations)


def numbered(onto):
    return {concept.id: list(map(str, concept.numbers)) for concept in onto.values()}


def reachable(links):
    """For each id, itself and all that its links lead to."""
    found = {own: {own} for pair in links for own in pair}
    for _, (own, other) in product(range(len(found)), links):
        found[own] |= found[other]
    return found


def slow_numbers(links):
    above = reachable(links)
    node = {own: min(other for other in above[own] if own in above[other]) for own in above}
    edges = {(node[child], node[parent]) for child, parent in links if node[child] != node[parent]}
    roots = sorted(set(node.values()) - {child for child, _ in edges})
    found = {own: [] for own in [*node.values(), "top"]}
    edges |= {(root, "top") for root in roots}

    def walk(own, number):
        found[own].append(number)
        for part, child in enumerate(sorted(child for child, parent in edges if parent == own)):
            walk(child, number.child(part))

    walk(roots[0] if len(roots) == 1 else "top", HierNum((0,)))
    return {own: found[node[own]] for own in above}


def slow_similarity(links, measure):
    numbers = slow_numbers(links)
    # A node is known by its first number; the top may belong to no concept.
    node = {HierNum((0,)): HierNum((0,))} | {number: own[0] for own in numbers.values() for number in own}

    @cache
    def information(number):
        branch = {node[other] for other in node if other == number or number.is_ancestor_of(other)}
        return 1 - math.log(len(branch)) / math.log(len(set(node.values()))) if len(number) > 1 else 0

    def score(a, b):
        pairs = list(product(numbers[a], numbers[b]))
        if measure == "paper":
            return algebra.similarity(numbers[a], numbers[b])
        if measure == "best-pair":
            return max(algebra.similarity([v], [w]) for v, w in pairs)
        total = information(numbers[a][0]) + information(numbers[b][0])
        return 2 * max(information(v.common_ancestor(w)) for v, w in pairs) / total if total else 1

    return np.array([[score(a, b) for b in sorted(numbers)] for a in sorted(numbers)])


def ladder(rungs):
    sides = product(range(rungs), "lr")
    return [link for i, s in sides for link in ((f"{s}{i}", f"n{i}"), (f"n{i + 1}", f"{s}{i}"))]


def chain(length):
    return [(f"{i + 1}", f"{i}") for i in range(length - 1)]


def test_a_small_example():
    onto = make(parents=[("ferry", "ship"), ("ferry", "service"), ("ship", "vessel"), ("raft", "vessel")])
    assert numbered(onto) == {
        "service": ["0.0"],
        "vessel": ["0.1"],
        "raft": ["0.1.0"],
        "ship": ["0.1.1"],
        "ferry": ["0.0.0", "0.1.1.0"],
    }
    assert onto.similarity("ferry", "raft") == pytest.approx(4 / 7)
    assert onto.similarity("ferry", "raft", "paper") == pytest.approx(2 * (2 / 6 + 4 / 7) / 3)
    assert onto.common_ancestor("ferry", "raft").id == "vessel"
    assert onto.common_ancestor("service", "raft") is None
    assert onto.deepest == 4


@given(LINKS)
def test_numbers_are_the_paths_from_the_top(links):
    onto, expected = make(parents=links), slow_numbers(links)
    everyone = [number for own in expected.values() for number in own]
    assert list(onto) == sorted(expected)
    assert onto.deepest == max(map(len, everyone))
    for own, wanted in expected.items():
        numbers = onto[own].numbers
        assert list(numbers) == [numbers[i] for i in range(len(numbers))] == sorted(wanted)
        assert numbers == wanted and numbers[-1] == wanted[-1] and numbers[::2] == tuple(wanted[::2])
        assert all((number in numbers) == (number in wanted) for number in everyone)
        assert -wanted[0] not in numbers and wanted[0].child(0) not in numbers


@given(LINKS, LINKS, LINKS, st.randoms(use_true_random=False))
def test_the_order_of_statements_changes_nothing(parents, wholes, causes, rng):
    links = {"parents": parents[:5], "wholes": wholes, "causes": causes}
    shuffled = {field: rng.sample(pairs * 2, 2 * len(pairs)) for field, pairs in reversed(links.items())}
    relations = ["cause-effect", "part-of", "is-a"]
    assert make(relations, **links) == make(relations[::-1], **shuffled)


@given(LINKS, LINKS)
def test_equivalence_is_a_cycle_of_is_a(parents, same):
    both_ways = [*parents, *same[:2], *((b, a) for a, b in same[:2])]
    assert make(parents=parents, equivalents=same[:2]) == make(parents=both_ways)


@given(LINKS, LINKS)
def test_only_links_on_a_cycle_are_cut_and_never_is_a(parents, wholes):
    parents = [(max(pair), min(pair)) for pair in parents]
    onto, above = make(["is-a", "part-of"], parents=parents, wholes=wholes), reachable(parents + wholes)
    kept = {(concept.id, parent) for concept in onto.values() for parent in concept.parents}
    assert kept <= {*parents, *wholes}
    assert all((a, b) in kept for a, b in parents if a != b)
    assert all((a, b) in kept for a, b in wholes if a not in above[b])
    assert all(onto.similarity(a, b) < 1 for a, b in product(onto, onto) if a != b)


def test_each_relation_has_its_own_numbers(caplog):
    links = {"parents": [("b", "a"), ("c", "a")], "wholes": [("c", "b")], "causes": [("a", "c")]}
    assert numbered(make(**links)) == {"a": ["0"], "b": ["0.0"], "c": ["0.1"]}
    assert numbered(make("part-of", **links)) == {"a": ["0.0"], "b": ["0.1"], "c": ["0.1.0"]}
    assert numbered(make("cause-effect", **links)) == {"a": ["0.1.0"], "b": ["0.0"], "c": ["0.1"]}
    assert numbered(make(["is-a", "part-of"], **links))["c"] == ["0.0.0", "0.1"]
    assert not caplog.text
    assert numbered(make(["is-a", "cause-effect"], **links)) == numbered(make(**links))
    assert "to cut them: 1, such as the one that puts 'a' under 'c'" in caplog.text


def test_a_relation_without_links_is_reported(caplog):
    make("part-of", parents=[("b", "a")])
    assert "no part-of links" in caplog.text
    with pytest.raises(HiernumError, match="is-a, part-of, cause-effect"):
        make("has-part", parents=[("b", "a")])


@pytest.mark.parametrize("measure", MEASURES)
@settings(max_examples=60)
@given(LINKS, st.booleans())
def test_similarity_equals_the_slow_version(measure, links, acyclic):
    links = [(max(pair), min(pair)) for pair in links] if acyclic else links
    onto, expected = make(parents=links), slow_similarity(links, measure)
    left, right = np.indices(expected.shape).reshape(2, -1)
    matrix = onto.similarity_matrix(onto, onto, measure)
    assert matrix == pytest.approx(expected)
    assert onto.paired_similarity(left, right, measure) == pytest.approx(expected.ravel())
    assert [onto.similarity(a, b, measure) for a in onto for b in onto] == pytest.approx(expected.ravel())
    if measure != "paper":
        assert (matrix == matrix.T).all() and (matrix.diagonal() == 1).all()
        assert 0 <= matrix.min() <= matrix.max() <= 1


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_large_matrices_equal_the_slow_version(monkeypatch, measure, in_pieces):
    if in_pieces:
        small = {"_BLOCK_NODES": 64, "_BLOCK_ENTRIES": 1024, "_MATCHES": 200, "_MAX_COMMON": 3, "_CACHED": 99}
        for name, size in small.items():
            monkeypatch.setattr(similarity, name, size)
        monkeypatch.setattr(hierarchy, "_BATCH", 10)
    rng = random.Random(0)
    links = [(f"{i}", f"{rng.randrange(i)}") for i in range(2, 50) for _ in range(rng.choice([1, 1, 2]))]
    onto, expected = make(parents=links), slow_similarity(links, measure)
    for height, width in (300, 400), (400, 3), (1, 400), (0, 5), (5, 0):
        a, b = (rng.choices(range(len(onto)), k=count) for count in (height, width))
        np.testing.assert_allclose(onto.similarity_of_rows(a, b, measure), expected[a][:, b])
    a, b = (rng.choices(range(len(onto)), k=500) for _ in range(2))
    np.testing.assert_allclose(onto.paired_similarity(a, b, measure), expected[a, b])


@given(LINKS)
def test_ancestry_and_common_ancestors(links):
    onto, above = make(parents=links), reachable(links)
    offsets, rows, distances = onto.ancestry
    for row, own in enumerate(onto):
        span = slice(offsets[row], offsets[row + 1])
        steps = {onto.ids[r]: d for r, d in zip(rows[span], distances[span], strict=True)}
        assert set(steps) == above[own]
        assert {other for other in steps if steps[other] == 0} == {own, *onto[own].equivalents}
        assert {other for other in steps if steps[other] == 1} == set(onto[own].parents)
    for a, b in product(onto, onto):
        pairs = list(product(onto[a].numbers, onto[b].numbers))
        best = [
            v.common_ancestor(w) for v, w in pairs if algebra.similarity([v], [w]) == onto.similarity(a, b)
        ]
        ancestor = onto.common_ancestor(a, b)
        assert set(best) & set(ancestor.numbers if ancestor else [HierNum((0,))])


@given(LINKS, st.data())
def test_a_subset_is_numbered_as_if_it_were_the_whole(links, data):
    above = reachable(links)
    tops = data.draw(st.sets(st.sampled_from(sorted(above)), min_size=1))
    inside = {own for own in above if above[own] & tops}
    expected = [(a, b) for a, b in links if {a, b} <= inside] + [(own, own) for own in inside]
    assert make(parents=links).subset(tops) == make(parents=expected)


def test_paths_are_counted_and_never_enumerated():
    onto = make(parents=ladder(70))
    numbers = onto["n70"].numbers
    assert len(onto["n40"].numbers) == 2**40 and numbers.total == 2**70
    assert numbers[-1] == HierNum((0, *(1, 0) * 70)) and numbers[-1] in numbers
    assert list(islice(numbers, 3)) == list(numbers[:3]) and f"{2**70:,} in all" in repr(numbers)
    assert numbers == make(parents=ladder(70))["n70"].numbers != onto["l69"].numbers
    with pytest.raises(HiernumError, match=r"numbers\.total"):
        len(numbers)
    assert onto.similarity("n70", "n69") == pytest.approx(2 * 139 / (141 + 139))
    assert onto.similarity("n70", "n0", "paper") == pytest.approx(2 * 2 / 142)


def test_depth_needs_no_recursion():
    onto = make(parents=chain(2000))
    assert onto["1999"].numbers == [HierNum((0,) * 2000)]
    assert make(parents=[*chain(2000), ("0", "1999")]).similarity("0", "1000") == 1


def test_limits(monkeypatch):
    with pytest.raises(HiernumError, match="limit on depth is 10,000"):
        make(parents=chain(10_001))
    with pytest.raises(HiernumError, match="limit for the paper's measure"):
        make(parents=ladder(500)).similarity("n0", "n1", "paper")
    for limit in "hierarchy.MAX_TABLE", "hierarchy.MAX_INHERITED", "build.MAX_CONCEPTS":
        with monkeypatch.context() as patch:
            patch.setattr(f"hiernum.ontology.{limit}", 100)
            assert len(make(parents=ladder(2))) == 7
            with pytest.raises(HiernumError, match=r"limit (of|is) 100\."):
                make(parents=ladder(40))
