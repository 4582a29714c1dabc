import numpy as np
import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hiernum import Encoder, HiernumError
from hiernum.sources import as_source

FIRST, SECOND = ["war", "the attack", "a dog", "war"], ["peace", "a ceasefire", "a cat", "war"]


def test_a_sentence_transformer_scores_by_cosine(tiny_base):
    model = SentenceTransformer(str(tiny_base()))
    expected = model.similarity(model.encode(FIRST), model.encode(SECOND)).numpy()
    for source in (as_source(model), as_source(tiny_base())):
        assert source.score_matrix(FIRST, SECOND) == pytest.approx(expected, abs=1e-5)
        assert source.score(FIRST, SECOND) == pytest.approx(expected.diagonal(), abs=1e-5)


def test_a_hiernum_model_scores_with_its_correction(tiny_base, tmp_path):
    encoder = Encoder.from_ontology(base=tiny_base())
    encoder.save_pretrained(tmp_path / "model")
    cosines = (encoder.encode(FIRST) * encoder.encode(SECOND)).sum(axis=1)
    assert np.abs(encoder.score(FIRST, SECOND) - cosines).max() > 0.01
    for source in (as_source(encoder), as_source(tmp_path / "model")):
        assert source.score(FIRST, SECOND) == pytest.approx(encoder.score(FIRST, SECOND), abs=1e-5)
        assert source.score_matrix(FIRST, SECOND) == pytest.approx(
            encoder.score_matrix(FIRST, SECOND), abs=1e-5
        )
    assert as_source(encoder, distance="cosine").score(FIRST, SECOND) == pytest.approx(cosines, abs=1e-5)


def test_a_cross_encoder_reads_both_texts(tiny_base, tmp_path):
    AutoModelForSequenceClassification.from_pretrained(tiny_base(), num_labels=1).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_base()).save_pretrained(tmp_path)
    expected = CrossEncoder(str(tmp_path)).predict(list(zip(FIRST, SECOND, strict=True)))
    assert as_source(tmp_path).score(FIRST, SECOND) == pytest.approx(expected, abs=1e-5)


def test_a_damaged_model(tiny_base, tmp_path):
    (tmp_path / "config.json").write_bytes((tiny_base() / "config.json").read_bytes())
    with pytest.raises(HiernumError, match="Cannot load the model"):
        as_source(tmp_path)


def test_a_hub_id_that_is_refused_keeps_its_reason(monkeypatch):
    def refuse(*_, **__):
        raise OSError("the repository is gated")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr(
        SentenceTransformer, "__init__", lambda *_, **__: pytest.fail("The reason was dropped")
    )
    with pytest.raises(HiernumError, match="gated"):
        as_source("someone/some-model")
