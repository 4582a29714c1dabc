"""Mentions that are doubted, someone else's or past count less, in every route and through every library."""

from itertools import product

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from transformers import DataCollatorWithPadding

from hiernum import Encoder
from hiernum.routes import correction

TEXTS = [
    "possible seizures",
    "mother had seizures; a dog",
    "history of famine. war, a cat",
    "mother had seizures. He has seizures.",
    "wolf",
    "hello",
    "possible war. " * 40 + "a dog",
]


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base())


def test_a_weaker_mention_has_less_say(encoder):
    texts = ["sure it is seizures", "history of seizures", "possible seizures", "mother had seizures"]
    weights = [mention.weight for text in texts for mention in encoder.tagger.tag(text)]
    assert weights == [1, 0.75, 0.5, 0.25]
    # The tiny base reads both words letter by letter.
    assert encoder.parts(["possible seizures"]).coverage[0] == 0.5 * 8 / 16
    why = encoder.explain("possible seizures", "seizures")
    assert str(why.first[0]).startswith("[doubted] seizures")
    assert (
        0 < why.shares["correction"] < encoder.explain("terrible seizures", "seizures").shares["correction"]
    )


def test_the_channel_leans_to_the_surer_concept(encoder):
    war, dog, mixed, twice, once = encoder.parts(
        ["war", "dog", "possible war. A dog.", "possible war. War. A dog.", "War. A dog."]
    ).concepts
    assert mixed @ dog == pytest.approx(2 * mixed @ war)
    np.testing.assert_allclose(twice, once, atol=1e-6)


def test_the_correction_is_the_weighted_mean_in_all_its_forms(encoder, monkeypatch):
    # War has no match, and the dog a full one, both ways.
    expected = ((1 / (1 + 0.5) + 1) / 2) ** 0.5
    assert encoder.explain("possible war. A dog.", "dog").similarities["correction"] == pytest.approx(
        expected
    )
    pairs = list(zip(*product(TEXTS, TEXTS), strict=True))
    scores = encoder.score(*pairs)
    np.testing.assert_allclose(encoder.score_matrix(TEXTS, TEXTS).ravel(), scores, atol=1e-5)
    monkeypatch.setattr(correction, "_LISTED_CELLS", 0)
    np.testing.assert_allclose(encoder.score(*pairs), scores, atol=1e-6)


def test_other_libraries_give_the_same_vectors(encoder, tmp_path):
    encoder.save_pretrained(tmp_path)
    expected = encoder.encode(TEXTS)
    np.testing.assert_allclose(SentenceTransformer(str(tmp_path)).encode(TEXTS), expected, atol=1e-5)
    batch = DataCollatorWithPadding(encoder.tokenizer)([encoder.tokenizer(text) for text in TEXTS[:-1]])
    with torch.no_grad():
        np.testing.assert_allclose(encoder.model(**batch).sentence_embedding, expected[:-1], atol=1e-5)
