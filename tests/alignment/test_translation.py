import shutil

import pytest

from hiernum import HiernumError, align
from hiernum.alignment.io.graph_reader import read_graph
from hiernum.alignment.io.translation import translate_names


def test_a_table_translates_either_side(obo, tmp_path):
    left, right = obo("A", "1 собака", "2 кошка", "3 як"), obo("B", "1 dog", "2 cat", "3 horse")
    (table := tmp_path / "words.csv").write_text("ru,en\nСобака,dog\nкошка,cat\n", "utf-8")
    expected = {("собака", "dog"), ("кошка", "cat")}
    assert not align(left, right)
    assert {(m.left_label, m.right_label) for m in align(left, right, translate_left=table)} == expected
    assert {
        (m.left_label, m.right_label) for m in align(left, right, translate_right={b: a for a, b in expected})
    } == expected
    with pytest.raises(HiernumError, match=r"translates no name of B\.obo"):
        align(left, right, translate_right=table)
    with pytest.raises(HiernumError, match="Cannot read"):
        align(left, right, translate_left=tmp_path / "absent.csv")


@pytest.fixture
def translator(tiny_base, tmp_path):
    """A real T5 of one layer, taught two words."""
    import torch
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    tokenizer = AutoTokenizer.from_pretrained(tiny_base())
    ids = {"decoder_start_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.sep_token_id}
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2, "dropout_rate": 0}
    torch.manual_seed(0)
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **ids, **sizes))
    asked = tokenizer(["пес", "кот"], return_tensors="pt")["input_ids"]
    answers = tokenizer(["dog", "cat"], return_tensors="pt")["input_ids"]
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        model(asked, labels=answers).loss.backward()
        optimizer.step()
    model.save_pretrained(tmp_path / "t5")
    tokenizer.save_pretrained(tmp_path / "t5")
    return tmp_path / "t5"


def test_a_model_translates_each_name_once(translator, obo, monkeypatch):
    left, right = obo("A", "1 пес", "2 кот"), obo("B", "1 dog", "2 cat", "3 horse")
    assert {(m.left, m.right) for m in align(left, right, translate_left=translator)} == {
        ("A:1", "B:1"),
        ("A:2", "B:2"),
    }
    monkeypatch.setattr("hiernum.alignment.io.translation._generate", None)
    again = translate_names(read_graph(left), translator)
    assert sorted(entity.names for entity in again.entities) == [["cat", "кот"], ["dog", "пес"]]


def test_a_changed_model_is_asked_again(translator, obo, tiny_base):
    graph = read_graph(obo("A", "1 пес"))
    translate_names(graph, translator)
    shutil.copy(tiny_base() / "config.json", translator)
    with pytest.raises(HiernumError, match="Cannot load the model"):
        translate_names(graph, translator)
