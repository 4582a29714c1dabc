from dataclasses import replace

import pytest
import torch

from hiernum import Encoder, HiernumError, Ontology, Tagger
from hiernum.encoding import fingerprint

TABLE = "id,label,parent\n1,animal,\n2,dog,1\n3,cat,1\n"
OTHERS = {
    "names": TABLE.replace("dog", "war"),
    "links": TABLE.replace("cat,1", "cat,2"),
    "ids": TABLE + "4,x,1\n",
}


@pytest.fixture
def make(tiny_base, tmp_path):
    def encoder(table=TABLE, kind="bert", name="table.csv", **settings):
        (tmp_path / name).write_text(table)
        return Encoder.from_ontology(Tagger(Ontology.load(tmp_path / name), **settings), tiny_base(kind))

    return encoder


def test_it_is_equal_where_vectors_may_be_compared(make, tmp_path):
    encoder = make()
    before = encoder.fingerprint
    encoder.tokenizer(["a dog", "cat"], padding=True, truncation=True, max_length=3)
    encoder.routes = replace(encoder.routes, correction_weight=1)
    encoder.save_pretrained(tmp_path / "model")
    loaded = Encoder.from_pretrained(tmp_path / "model")
    assert before == encoder.fingerprint == loaded.fingerprint == make(name="renamed.csv").fingerprint
    assert loaded.score_matrix(encoder.parts(["dog"]), ["dog"]).tolist() == [[1]]


def test_it_follows_all_that_vectors_depend_on(make, monkeypatch):
    encoder = make()
    found = [one.fingerprint for one in (encoder, *map(make, OTHERS.values()), make(ignore=["dog"]))]
    for change in ({"channel_weight": 0.5}, {"channel_weight": 0}, {"enrichment": False}):
        encoder.routes = replace(encoder.routes, **change)
        found.append(encoder.fingerprint)
    encoder.model.get_input_embeddings().weight.data[5, 5] += 1
    found.append(encoder.fingerprint)
    monkeypatch.setattr(fingerprint, "RULES_VERSION", -1)
    found.append(make().fingerprint)
    assert len(set(found)) == len(found)


def test_parts_of_another_model_are_refused(make):
    encoder = make()
    parts = encoder.parts(["dog", "cat"])
    assert encoder.score_matrix(parts[:1], parts[1:]).shape == (1, 1)
    with pytest.raises(HiernumError, match="another model"):
        make(OTHERS["names"]).score_matrix(["dog"], parts)
    with torch.no_grad():
        encoder.model.hierarchic_projection.weight *= 2
    with pytest.raises(HiernumError, match="before this one was changed"):
        encoder.score_matrix(parts, ["dog"])


@pytest.mark.parametrize("difference", OTHERS)
def test_a_tokenizer_of_another_ontology_is_refused(make, difference):
    encoder = make()
    assert Encoder(encoder.model, make().tokenizer).fingerprint == encoder.fingerprint
    with pytest.raises(HiernumError, match="not the one that the model was made for"):
        Encoder(encoder.model, make(OTHERS[difference]).tokenizer)


def test_a_tokenizer_of_another_base_is_refused(make):
    with pytest.raises(HiernumError, match="vocabulary"):
        Encoder(make(kind="roberta").model, make().tokenizer)
    with pytest.raises(HiernumError, match="Expected a hiernum model"):
        Encoder("models/hpo", make().tokenizer)


def test_sets_and_mistyped_keywords_are_refused(make, tmp_path):
    encoder = make()
    for call in (encoder.encode, encoder.link, lambda texts: encoder.score("dog", texts)):
        with pytest.raises(HiernumError, match="a set has none"):
            call({"dog", "cat"})
    encoder.save_pretrained(tmp_path / "model")
    with pytest.raises(HiernumError, match="Did you mean 'backend'"):
        Encoder.from_pretrained(tmp_path / "model", backed="int8")


def test_a_new_release_keeps_the_precision(zoo, tiny_base):
    encoder = Encoder.from_ontology(zoo, tiny_base(), mixed_precision=False)
    assert encoder.with_ontology(zoo).backend.mixed_precision is False
