"""Models whose files do not fit their class, as bases and as sources."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from transformers import (
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    ByT5Tokenizer,
    T5Config,
    T5EncoderModel,
)

from hiernum import Encoder, HiernumError
from hiernum.modeling import onednn
from hiernum.sources import as_source
from hiernum.sources.models import load_model, model_source


@pytest.fixture
def folder(tiny_base, tmp_path):
    return shutil.copytree(tiny_base(), tmp_path / "base")


def rename_weights(folder, rename):
    """A weight that is renamed to None is dropped."""
    path = folder / "model.safetensors"
    save_file({new: value.clone() for name, value in load_file(path).items() if (new := rename(name))}, path)


def configure(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda folder: rename_weights(folder, "module.{}".format), "word_embeddings"),
        (lambda folder: rename_weights(folder, lambda n: n.replace("intermediate", "mlp")), "intermediate"),
        (lambda folder: configure(folder, intermediate_size=48), "intermediate"),
        (lambda folder: configure(folder, num_hidden_layers=3), "layer.2"),
        (lambda folder: configure(folder, position_embedding_type="alibi"), "alibi"),
    ],
    ids=["prefix", "other layers", "shapes", "depth", "positions"],
)
def test_weights_that_do_not_fit_are_refused(zoo, folder, damage, named):
    damage(folder)
    for load in (as_source, lambda base: Encoder.from_ontology(zoo, base)):
        with pytest.raises(HiernumError, match=f"do not fit the BertModel.*{named}"):
            load(folder)


@pytest.mark.parametrize("part", ["classifier", "pooler"])
def test_a_cross_encoder_needs_its_head_and_its_pooler(folder, tiny_base, part):
    AutoModelForSequenceClassification.from_pretrained(tiny_base(), num_labels=1).save_pretrained(folder)
    rename_weights(folder, lambda name: None if part in name else name)
    with pytest.raises(HiernumError, match=f"do not fit.*{part}"):
        as_source(folder)


def test_a_missing_pooler_and_an_unused_head_change_nothing(zoo, folder, tiny_base):
    AutoModelForMaskedLM.from_pretrained(tiny_base()).save_pretrained(folder)
    assert not any("pooler" in name for name in load_file(folder / "model.safetensors"))
    for load in (as_source, lambda base: as_source(Encoder.from_ontology(zoo, base))):
        assert load(folder).score(["a dog"], ["war"]) == load(tiny_base()).score(["a dog"], ["war"])


@pytest.mark.parametrize("kind", ["static", "tied", "adapter"])
def test_other_kinds_of_model_are_still_sources(tiny_base, tmp_path, kind):
    tokenizer = AutoTokenizer.from_pretrained(tiny_base())
    if kind == "static":
        SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)]).save(str(tmp_path))
    elif kind == "tied":
        config = T5Config(vocab_size=len(tokenizer), d_model=8, d_ff=8, d_kv=4, num_layers=1, num_heads=2)
        T5EncoderModel(config).save_pretrained(tmp_path)
    else:
        from peft import LoraConfig, get_peft_model

        get_peft_model(AutoModel.from_pretrained(tiny_base()), LoraConfig(r=2)).save_pretrained(tmp_path)
    if kind != "static":
        tokenizer.save_pretrained(tmp_path)
    model = SentenceTransformer(str(tmp_path))
    expected = model.similarity(model.encode("a dog"), model.encode("war")).item()
    assert model_source(load_model(str(tmp_path))).score(["a dog"], ["war"]) == pytest.approx(
        [expected], abs=1e-5
    )


def test_a_base_with_no_fast_tokenizer(zoo, folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()
    ByT5Tokenizer().save_pretrained(folder)
    with pytest.raises(HiernumError, match="no fast tokenizer"):
        Encoder.from_ontology(zoo, folder)


@pytest.mark.parametrize("operator", [None, lambda inputs, *_: inputs], ids=["gone", "changed"])
def test_products_do_without_the_private_operator(zoo, tiny_base, monkeypatch, request, operator):
    encoder = Encoder.from_ontology(zoo, tiny_base())
    expected = encoder.encode("a dog")
    monkeypatch.setattr(onednn, "_IS_FASTER", True)
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", operator, raising=False)
    onednn._one_dnn_works.cache_clear()
    request.addfinalizer(onednn._one_dnn_works.cache_clear)
    assert encoder.encode("a dog") == pytest.approx(expected, abs=1e-5)
