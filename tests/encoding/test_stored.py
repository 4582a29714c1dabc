"""Folders as format version 1 wrote them, with their results. They are never made again."""

import json
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from hiernum import Encoder

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = json.loads((FIXTURES / "model-1.json").read_bytes())
TEXTS = STORED["texts"]


@pytest.mark.parametrize(
    ("folder", "backend"),
    [("model-1", "torch"), ("model-1-onnx", "onnx"), ("model-1-onnx", "int8"), ("model-1-static", "static")],
)
def test_a_stored_model_opens_whole(folder, backend):
    encoder, tolerance = (
        Encoder.from_pretrained(FIXTURES / folder, backend=backend),
        1e-2 if backend == "int8" else 1e-5,
    )
    np.testing.assert_allclose(encoder.encode(TEXTS), STORED[backend]["vectors"], atol=tolerance)
    np.testing.assert_allclose(encoder.score_matrix(TEXTS, TEXTS), STORED[backend]["scores"], atol=tolerance)
    assert (len(encoder.ontology), len(encoder.record.losses)) == (12, 3)


@pytest.mark.parametrize("folder", ["model-1-checksums", "model-1-checksums-static"])
def test_a_stored_model_with_checksums_opens_whole(folder):
    stored = json.loads((FIXTURES / "model-1-checksums.json").read_bytes())
    vectors = Encoder.from_pretrained(FIXTURES / folder).encode(stored["texts"])
    np.testing.assert_allclose(vectors, stored[folder], atol=1e-5)


def test_it_opens_in_sentence_transformers():
    vectors = SentenceTransformer(str(FIXTURES / "model-1")).encode(TEXTS)
    np.testing.assert_allclose(vectors, STORED["torch"]["vectors"], atol=1e-5)
