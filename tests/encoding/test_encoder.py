from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hiernum import Encoder, HiernumError
from hiernum.algebra import signed, similarity
from hiernum.encoding import Routes
from hiernum.routes import correction, scoring
from hiernum.routes.fixed_tables import ancestor_shares

TEXTS = [
    "",
    " ",
    "hello there",
    "dog",
    "A hound and a cat.",
    "wolves, famine and war",
    "war and peace",
    "seizures but no seizures",
    "no dogs",
    "собака",
    "Mouser",
    "a guide dog " * 200,
    "la " * 300 + "wolf",
]


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base())


@pytest.fixture
def with_routes(encoder):
    before = encoder.routes

    def change(**settings):
        encoder.routes = replace(before, **settings)
        return encoder

    yield change
    encoder.routes = before


def test_vectors_are_unit_rows_that_do_not_depend_on_their_batch(encoder):
    vectors = encoder.encode(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(vectors, [encoder.encode(text) for text in TEXTS], atol=1e-5)
    np.testing.assert_array_equal(vectors, encoder.encode(reversed(TEXTS))[::-1])


def test_no_texts_give_no_rows(encoder):
    assert encoder.encode([]).shape == (0, len(encoder.encode("a")))
    assert encoder.score([], []).shape == (0,)
    assert encoder.score_matrix([], ["a"]).shape == (0, 1)


@pytest.mark.parametrize("measure", ["best-pair", "information"])
def test_scores_are_symmetric_bounded_and_one_for_the_same_text(with_routes, measure):
    encoder = with_routes(measure=measure)
    matrix = encoder.score_matrix(TEXTS, TEXTS)
    assert np.abs(matrix).max() <= 1
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-6)
    assert matrix.diagonal().tolist() == [encoder.score(text, text) for text in TEXTS] == [1] * len(TEXTS)
    assert encoder.score(TEXTS[4], TEXTS[5]) == encoder.score(TEXTS[5], TEXTS[4])


@pytest.mark.parametrize("measure", ["best-pair", "information", "paper"])
def test_the_matrix_is_score_for_every_pair_whatever_its_blocks(with_routes, measure, monkeypatch):
    encoder = with_routes(measure=measure)
    expected = encoder.score(*zip(*product(TEXTS, TEXTS[2:]), strict=True)).reshape(len(TEXTS), -1)
    np.testing.assert_allclose(encoder.score_matrix(TEXTS, TEXTS[2:]), expected, atol=1e-5)
    sizes = {"_BLOCK_ROWS": 5, "_BLOCK_PAIRS": 17, "_TILE_PAIRS": 7}
    for module, small in (
        (scoring, sizes),
        (correction, {"_TABLE_WIDTH": 3, "_TILE": 4, "_LISTED_CELLS": 2}),
    ):
        for name, value in small.items():
            monkeypatch.setattr(module, name, value)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    np.testing.assert_allclose(encoder.score_matrix(TEXTS, TEXTS[2:]), expected, atol=1e-5)
    np.testing.assert_allclose(encoder.score_matrix(encoder.parts(TEXTS[2:]), TEXTS), expected.T, atol=1e-5)
    pairs = zip(*product(TEXTS, TEXTS[2:]), strict=True)
    np.testing.assert_allclose(encoder.score(*pairs), expected.ravel(), atol=1e-5)


def test_one_string_goes_with_each_of_a_list(encoder):
    assert isinstance(encoder.score("dog", "cat"), float)
    np.testing.assert_array_equal(encoder.score("dog", TEXTS), encoder.score(TEXTS, ["dog"] * len(TEXTS)))


def test_text_with_no_concept_is_scored_by_the_text_vector_alone(encoder):
    text = encoder.parts(["hello there", "a dog"]).text
    assert encoder.score("hello there", "a dog") == pytest.approx(text[0] @ text[1], abs=1e-6)


def test_the_channel_ranks_by_the_ontology(encoder):
    dog, hound, wolf, war = encoder.parts(["dog", "hound", "wolf", "war"]).concepts
    assert dog @ hound == pytest.approx(1)
    assert 1 > dog @ wolf > dog @ war == 0


def test_the_concepts_say_grows_with_how_much_of_the_text_they_cover(encoder):
    weight = encoder.routes.channel_weight
    for text, coverage in {"dog": 1, "the dog; and no cat.": 1, "attack the dog": 0.5, "the": 0}.items():
        assert np.sum(encoder.encode(text)[32:] ** 2) == pytest.approx(weight * coverage**2, abs=1e-6)


def test_each_concept_takes_its_best_match_averaged_both_ways(encoder, zoo):
    def s(a, b):
        return zoo.similarity(f"urn:zoo:{a}", f"urn:zoo:{b}", encoder.routes.measure)

    expected = (((s("dog", "wolf") ** 2 + s("famine", "wolf") ** 2) / 2 + s("wolf", "dog") ** 2) / 2) ** 0.5
    assert encoder.explain("dog, famine, dog", "wolf").similarities["correction"] == pytest.approx(expected)


def test_a_lone_name_of_several_concepts_takes_its_closest_sense(encoder):
    for other, sense in (("cat", "cat"), ("wolves and war", "wolf")):
        why = encoder.explain("mouser", other)
        assert [phrase.label for phrase in why.first] == [sense]
        assert why.similarities["correction"] == encoder.explain(sense, other).similarities["correction"]


@pytest.mark.parametrize("size", [12, 8])
def test_the_channel_equals_its_definition(zoo, tiny_base, size):
    encoder = Encoder.from_ontology(zoo, tiny_base(), routes=Routes(channel_size=size))
    channel = encoder.model.concept_channel
    directions = np.zeros((len(zoo) + 1, size))
    np.add.at(directions, (np.arange(len(zoo) + 1)[:, None], channel.slots.numpy()), channel.values.numpy())
    if size == len(zoo):
        np.testing.assert_allclose(directions[1:], np.eye(size))
    shares = ancestor_shares(zoo).toarray()
    dog, cat, wolf = (shares[zoo.row(f"urn:zoo:{name}")] for name in ("dog", "cat", "wolf"))
    expected = (np.hypot(dog, cat) - wolf) @ directions[1:]
    (found,) = encoder.parts(["a dog, a hound and a cat, but no wolf"]).concepts
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-6)


def test_the_correction_is_negative_exactly_up_to_mu_and_grows_away_from_it(zoo):
    found = correction.signed(zoo, Routes(mu=0.25), np.array([0, 0.125, 0.25, 0.625, 1]))
    assert found.tolist() == [-1, -0.5, 0, 0.5, 1]


def test_a_negated_mention_is_further_than_a_synonym(encoder):
    assert encoder.score("seizures", "no seizures") < encoder.score("seizures", "convulsions")
    told = "the boy came in on a monday after a long journey with {}".format
    assert encoder.explain(told("seizures"), told("no seizures")).shares["correction"] < -0.03
    against = encoder.explain("seizures", "no seizures")
    assert against.similarities["channel"] == pytest.approx(-1)
    assert [(match.relation, match.similarity) for match in against.matches] == [("negated", 0)]
    assert encoder.explain("no seizures", "without convulsions").matches[0].relation == "same"


def test_opposites_get_the_full_negative_correction_and_mere_siblings_do_not(encoder):
    opposed, related = encoder.explain("war", "peace"), encoder.explain("war", "famine")
    weight = encoder.routes.correction_weight
    assert opposed.shares["correction"] == pytest.approx(-weight / (1 + weight))
    assert (opposed.matches[0].relation, related.matches[0].relation) == ("opposite", "related")
    assert related.shares["correction"] > opposed.shares["correction"] / 2


def test_the_paper_setting_adds_a_quarter_of_the_papers_signed_s(zoo, tiny_base):
    encoder = Encoder.from_ontology(zoo, tiny_base(), routes="paper")
    first, second = "I saw a dog", "the wolf ran"
    s = similarity(zoo["urn:zoo:dog"].numbers, zoo["urn:zoo:wolf"].numbers)
    cosine = encoder.encode(first) @ encoder.encode(second)
    assert encoder.score(first, second) == pytest.approx(cosine + 0.25 * signed(s, 5 / 2), abs=1e-5)
    assert not encoder.model.hierarchic_embeddings.summed


def test_an_explanation_adds_up_and_names_the_common_ancestors(encoder):
    first, second = "A hound in wartime famine.", "Wolves!"
    why = encoder.explain(first, second)
    assert why.score == encoder.score(first, second) == pytest.approx(sum(why.shares.values()))
    assert [first[phrase.start : phrase.end] for phrase in why.first] == ["hound", "famine"]
    assert [(m.first.label, m.second.text, m.ancestor_label) for m in why.matches] == [
        ("dog", "Wolves", "canine"),
        ("famine", "Wolves", None),
    ]
    assert "hound (dog)" in str(why)
    assert "text vectors alone" in str(encoder.explain("hello", "dog"))


@pytest.mark.parametrize("route", ["channel", "correction"])
def test_a_route_that_is_off_has_no_share(with_routes, route):
    why = with_routes(**{f"{route}_weight": 0}).explain("dog", "hound")
    assert [name for name, share in why.shares.items() if not share] == [route]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.encode(["a", None]), "Text 1 is None"),
        (lambda e: e.encode([float("nan")]), "Text 0 is nan"),
        (lambda e: e.encode({"text": ["a"]}), "not a dict"),
        (lambda e: e.encode("a\udc80"), "offset 1"),
        (lambda e: e.encode("a", prompt_name="query"), "Unknown prompt"),
        (lambda e: e.score(["a"], ["a", "b"]), "1 and 2"),
        (lambda e: e.explain(["a"], ["b"]), "two strings"),
        (lambda e: setattr(e, "routes", "paper"), "cannot change"),
        (lambda e: Routes(channel_weight=1), "channel_weight must be"),
        (lambda e: Routes(mu=2), "mu must be"),
    ],
)
def test_wrong_arguments_get_a_message(encoder, call, message):
    with pytest.raises(HiernumError, match=message):
        call(encoder)
