import json

import numpy as np
import pytest
import torch

from hiernum import Encoder, Ontology, Tagger, train
from hiernum.encoding import Routes

# Adds a concept whose row comes first, gives the cat another id, and drops the famine.
NEWS = """
:aardwolf a owl:Class ; rdfs:subClassOf :canine ; rdfs:label "jackal"@en .
:kitty a owl:Class ; rdfs:subClassOf :pet ; rdfs:label "cat"@en .
:cat a owl:Class ; owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> :kitty .
"""


@pytest.fixture
def release(zoo_file, tmp_path):
    lines = [
        line for line in zoo_file.read_text("utf-8").splitlines() if not line.startswith((":cat", ":famine"))
    ]
    (tmp_path / "zoo-2.ttl").write_text("\n".join(lines) + NEWS, "utf-8")
    return tmp_path / "zoo-2.ttl"


def embedding(encoder, name):
    h_id = encoder.ontology.row(encoder.ontology.find(name)[0].id) + 1
    return encoder.model.hierarchic_embeddings(torch.tensor([h_id]), encoder.model.tables)[0].detach()


@pytest.mark.parametrize("routes", [Routes(), Routes.of("paper"), Routes(embedding_size=8, channel_size=8)])
def test_training_is_kept_and_a_new_concept_joins_its_relatives(zoo, tiny_base, release, routes):
    old = train(zoo, tiny_base(), routes=routes, max_steps=3, learning_rate=1e-3, verbose=False)
    texts = ["hello", "a dog and no cat", "famine"]
    before = old.encode(texts)
    np.testing.assert_allclose(old.with_ontology(zoo).encode(texts), before, atol=1e-6)

    new = old.with_ontology(release)
    np.testing.assert_array_equal(old.encode(texts), before)
    np.testing.assert_allclose(new.parts(["hello"]).text, old.parts(["hello"]).text, atol=1e-6)
    assert [phrase.label for phrase in new.explain("jackals in a famine", "wolf").first] == ["jackal"]
    cosine = torch.nn.CosineSimilarity(dim=0)
    assert cosine(embedding(new, "cat"), embedding(old, "cat")) > 0.99
    jackal = embedding(new, "jackal")
    assert cosine(jackal, embedding(new, "canine")) > cosine(jackal, embedding(new, "war"))


def test_the_taggers_settings_and_the_language_carry_over(zoo_file, tiny_base, release):
    near = {"moggy": "urn:zoo:cat", "dearth": "urn:zoo:famine"}
    tagger = Tagger(Ontology.load(zoo_file, language="en"), ignore=["hound"], neighbours=near)
    new = Encoder.from_ontology(tagger, tiny_base()).with_ontology(release)
    assert [m.concept for m in new.tokenizer.tagger.tag("собака hound moggy dearth")] == ["urn:zoo:kitty"]


def test_the_command_can_write_over_its_model(cli, zoo, tiny_base, release, tmp_path):
    Encoder.from_ontology(zoo, tiny_base()).save_pretrained(tmp_path / "model")
    assert "no release" in cli("update", tmp_path / "model", "political-news", "--out", tmp_path / "model")[2]
    code, out, _ = cli("update", tmp_path / "model", release, "--out", tmp_path / "model", "--json")
    assert (code, json.loads(out)) == (0, {"model": str(tmp_path / "model"), "kept": 11, "new": 1, "gone": 1})
    assert (
        Encoder.from_pretrained(tmp_path / "model").explain("jackal", "wolf").matches[0].ancestor_label
        == "canine"
    )
