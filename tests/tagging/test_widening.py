import json

import numpy as np
import pytest

from hiernum import HiernumError, Tagger


def at(degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


VECTORS = {"ship": at(0), "vessel": at(20), "harbour": at(50), "cloud": at(170), "the": at(1)}


def test_a_near_word_takes_the_concept(found):
    text = "No vessels came to the harbour in a cloud."
    assert found(text, "ship", vectors=VECTORS) == ["-ship"]
    assert found(text, "ship", vectors=VECTORS, threshold=0.6) == ["-ship", "ship"]
    assert found(text, "ship", vectors=VECTORS, threshold=0.99) == found(text, "ship") == []


def test_a_known_word_keeps_its_own_concept(found):
    assert found("vessel", "ship", "vessels", vectors=VECTORS) == ["vessels"]


@pytest.mark.parametrize(
    ("name", "word"), [("victory", "defeat"), ("stability", "instability"), ("hypertension", "hypotension")]
)
def test_an_opposite_is_not_taken_however_near(found, name, word):
    assert found(word, name, vectors={name: at(0), word: at(5)}) == []


def test_a_word_between_declared_opposites_is_not_taken(ontology_of):
    onto = ontology_of("ebb", "flood", opposites=[("ebb", "flood")])
    vectors = {"ebb": at(0), "flood": at(40), "tide": at(19), "deluge": at(55)}
    assert Tagger(onto, vectors=vectors).settings["neighbours"] == {"deluge": "flood"}


def test_crowded_vectors_raise_the_default_threshold(found):
    crowd = {f"w{i}": at(90 + i / 10) for i in range(1000)}
    assert found("vessel", "ship", vectors=VECTORS | crowd) == []
    assert found("vessel", "ship", vectors=VECTORS | crowd, threshold=0.75) == ["ship"]


def test_settings_keep_the_neighbours_without_the_vectors(ontology_of):
    onto = ontology_of("ship")
    settings = json.loads(json.dumps(Tagger(onto, vectors=VECTORS).settings))
    assert [mention.concept for mention in Tagger(onto, **settings).tag("a vessel")] == ["ship"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vectors": VECTORS, "threshold": 75}, "cosine above 0"),
        ({"vectors": "vectors.txt"}, "read_vectors"),
        ({"vectors": {"ship": [1, 0], "boat": [1]}}, "one length"),
        ({"vectors": {"корабль": at(0)}}, "names' language"),
    ],
)
def test_bad_vectors_and_thresholds(ontology_of, settings, message):
    with pytest.raises(HiernumError, match=message):
        Tagger(ontology_of("ship"), **settings)
