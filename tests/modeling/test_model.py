from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer
from transformers import AutoModel, AutoTokenizer, DistilBertModel

from hiernum import Encoder, HiernumError
from hiernum.encoding import Routes
from hiernum.modeling import MODELS, HiernumDistilBertModel

TEXTS = ["a guide dog and a cat", "no war", "hello", "собака", ""]
every_kind = pytest.mark.parametrize("kind", MODELS)


def states(model, tokenizer, texts, **options):
    """The last states of the tokens that are not padding."""
    inputs = tokenizer(texts, padding=True, return_tensors="pt", **options)
    with torch.no_grad():
        return model(**inputs).last_hidden_state[inputs["attention_mask"].bool()]


@every_kind
@pytest.mark.parametrize("side", ["right", "left"])
def test_with_its_routes_off_the_model_is_its_base(zoo, tiny_base, kind, side):
    base = tiny_base(kind)
    ours = Encoder.from_ontology(zoo, base, routes="off")
    stock = AutoModel.from_pretrained(base)
    assert isinstance(ours.model, type(stock))
    for pair in (None, TEXTS[::-1]):
        torch.testing.assert_close(
            states(ours.model, ours.tokenizer, TEXTS, text_pair=pair, padding_side=side),
            states(stock, AutoTokenizer.from_pretrained(base), TEXTS, text_pair=pair, padding_side=side),
        )


@every_kind
def test_enrichment_changes_only_the_texts_with_concepts(zoo, tiny_base, kind):
    on, off = (Encoder.from_ontology(zoo, tiny_base(kind), routes=name) for name in ("default", "off"))
    changed = [
        not torch.allclose(*(states(e.model, e.tokenizer, [text]) for e in (on, off)), atol=1e-4)
        for text in TEXTS
    ]
    assert changed == [True, True, False, True, False]


@every_kind
def test_the_longest_text_fits_the_positions(zoo, tiny_base, kind):
    assert np.isfinite(Encoder.from_ontology(zoo, tiny_base(kind)).encode("dog " * 1000)).all()


def test_distilbert_is_a_real_subclass():
    assert issubclass(HiernumDistilBertModel, DistilBertModel)


def test_an_h_ids_embedding_is_its_ancestors_weighted_sum(zoo, tiny_base):
    model = Encoder.from_ontology(zoo, tiny_base()).model
    table = model.hierarchic_embeddings
    h_id = zoo.row("urn:zoo:dog") + 1
    vector = table(torch.tensor([[h_id, -h_id, 0]]), model.tables)[0]
    vector[0].sum().backward()
    used = {zoo[zoo.ids[row - 1]].label for row in table.weight.grad.any(dim=1).nonzero().flatten()}
    assert used == {"dog", "pet", "canine", "animal"}
    torch.testing.assert_close(vector[0], table.weight.grad[:, 0] @ table.weight)
    torch.testing.assert_close(vector[1], -vector[0])
    assert not vector[2].any()


@pytest.mark.parametrize("routes", [Routes(), Routes(table="flat"), Routes(embedding_size=8)])
def test_both_added_layers_get_a_gradient_from_the_start(zoo, tiny_base, routes):
    encoder = Encoder.from_ontology(zoo, tiny_base(), routes=routes)
    model = encoder.model
    model(**encoder.tokenizer(["a dog"], return_tensors="pt")).sentence_embedding[0, 0].backward()
    assert model.hierarchic_embeddings.weight.grad.any()
    assert model.hierarchic_projection.weight.grad[:, 32:].any()


def test_a_model_made_from_a_configuration_starts_by_passing_tokens_on(zoo, tiny_base):
    model = AutoModel.from_config(Encoder.from_ontology(zoo, tiny_base()).model.config)
    assert torch.equal(model.hierarchic_projection.weight[:, :32], torch.eye(32))


def test_building_is_repeatable_and_leaves_the_random_state_alone(zoo, tiny_base):
    base, weights = tiny_base(), []
    for seed in (1, 2):
        state = torch.manual_seed(seed).get_state()
        weights.append(Encoder.from_ontology(zoo, base, routes="paper").model.state_dict())
        assert torch.equal(torch.get_rng_state(), state)
    torch.testing.assert_close(*weights)


def test_threads_share_a_model(zoo, tiny_base):
    encoder = Encoder.from_ontology(zoo, tiny_base())
    texts = TEXTS * 10
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(encoder.encode, texts)), encoder.encode(texts), atol=1e-5)


@pytest.mark.parametrize("pooling", ["mean", "cls", "max"])
def test_the_bases_pooling_dense_layers_prompts_and_length_carry_over(zoo, tiny_base, tmp_path, pooling):
    modules = [Transformer(str(tiny_base())), Pooling(32, pooling), Dense(32, 16), Normalize()]
    base = SentenceTransformer(modules=modules, prompts={"query": "dog: ", "document": "d: "})
    base.default_prompt_name, base.max_seq_length = "document", 20
    base.save(str(tmp_path / "base"))
    texts = [text[:12] for text in TEXTS]
    off = Encoder.from_ontology(zoo, tmp_path / "base", routes="off")
    on = Encoder.from_ontology(zoo, tmp_path / "base")
    on.save_pretrained(tmp_path / "on")
    assert on.backend.max_length == 20
    for prompt in (None, "query"):
        for ours, theirs in ((off, base), (on, SentenceTransformer(str(tmp_path / "on")))):
            np.testing.assert_allclose(
                ours.encode(texts, prompt_name=prompt), theirs.encode(texts, prompt_name=prompt), atol=1e-5
            )


def test_a_base_that_pools_in_another_way_is_refused(zoo, tiny_base, tmp_path):
    SentenceTransformer(modules=[Transformer(str(tiny_base())), Pooling(32, "lasttoken")]).save(str(tmp_path))
    with pytest.raises(HiernumError, match="mean, CLS or max"):
        Encoder.from_ontology(zoo, tmp_path)


def test_a_base_without_its_tokenizer_is_refused(zoo, tiny_base, tmp_path):
    AutoModel.from_pretrained(tiny_base()).save_pretrained(tmp_path)
    with pytest.raises(HiernumError, match="tokenizer"):
        Encoder.from_ontology(zoo, tmp_path)
