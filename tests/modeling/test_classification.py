import pytest
import torch
from datasets import Dataset
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    pipeline,
)

from hiernum import Encoder
from hiernum.modeling import MODELS


@pytest.mark.parametrize("kind", MODELS)
def test_a_head_sits_on_all_the_saved_weights(zoo, tiny_base, tmp_path, kind):
    encoder = Encoder.from_ontology(zoo, tiny_base(kind))
    encoder.save_pretrained(tmp_path)
    model, report = AutoModelForSequenceClassification.from_pretrained(
        tmp_path, num_labels=3, output_loading_info=True
    )
    assert (set(report["missing_keys"]), set(report["unexpected_keys"])) == (
        {"classifier.weight", "classifier.bias"},
        set(),
    )
    saved = encoder.model.state_dict()
    torch.testing.assert_close({name: model.state_dict()[name] for name in saved}, saved)
    inputs = encoder.tokenizer(["a dog", "war"], ["no cat", "x"], padding=True, return_tensors="pt")
    loss, logits = model(**inputs, labels=torch.tensor([0, 2]), return_dict=False)
    torch.testing.assert_close(loss, torch.nn.functional.cross_entropy(logits, torch.tensor([0, 2])))


def test_the_stock_trainer_teaches_it_classes_that_carry_over_to_unseen_relatives(zoo, tiny_base, tmp_path):
    Encoder.from_ontology(zoo, tiny_base()).save_pretrained(tmp_path / "encoder")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "encoder")
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(
        tmp_path / "encoder", id2label={0: "animal", 1: "state"}
    )
    data = Dataset.from_dict(
        {"text": ["dog", "a cat", "the pet", "war", "a famine", "the peace"], "label": [0, 0, 0, 1, 1, 1]}
    )
    trainer = Trainer(
        model,
        TrainingArguments(
            tmp_path / "runs", max_steps=30, learning_rate=5e-3, save_strategy="no", use_cpu=True
        ),
        train_dataset=data.map(lambda rows: tokenizer(rows["text"]), batched=True),
        processing_class=tokenizer,
    )
    assert "hierarchic_index_ids" in next(iter(trainer.get_train_dataloader()))
    trainer.train()
    trainer.save_model(tmp_path / "classifier")
    found = pipeline("text-classification", model=str(tmp_path / "classifier"))(
        ["собака", "convulsions", "hound"]
    )
    assert [one["label"] for one in found] == ["animal", "state", "animal"]


def replica_of(module):
    """Copy a module as DataParallel does for each GPU: its weights are plain attributes, not parameters."""
    replica = module._replicate_for_data_parallel()
    for name, child in module._modules.items():
        replica._modules[name] = None if child is None else replica_of(child)
    for name, weight in module._parameters.items():
        setattr(replica, name, None if weight is None else weight * 1)
    return replica


@pytest.mark.parametrize("kind", MODELS)
def test_a_replica_under_data_parallel_gives_the_same_logits(zoo, tiny_base, tmp_path, kind):
    encoder = Encoder.from_ontology(zoo, tiny_base(kind))
    encoder.save_pretrained(tmp_path)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    replica = replica_of(model)
    assert not list(replica.parameters())
    inputs = encoder.tokenizer(["a dog", "no war at all"], padding=True, return_tensors="pt")
    torch.testing.assert_close(replica(**inputs).logits, model(**inputs).logits)
