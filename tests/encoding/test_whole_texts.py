"""Texts that are longer than the base's length, that it cannot read, or that follow a prompt."""

import logging
import string
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from datasets import Dataset
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer import losses
from transformers import AutoModel, AutoTokenizer, BertTokenizer, DataCollatorWithPadding

from hiernum import Encoder, HiernumError
from hiernum.common.default_bases import MULTILINGUAL_BASE
from hiernum.modeling import MODELS
from hiernum.text.scripts import Alphabet

FIXTURES = Path(__file__).parents[1] / "fixtures"
DISCLAIMER = "This message is meant only for the person named above. " * 12
LETTERS = [DISCLAIMER + "The wolf met a dog. " * 30, DISCLAIMER + "War and famine go on. " * 30]
STORED = [
    ("model-1", "torch"),
    ("model-1-onnx", "onnx"),
    ("model-1-onnx", "int8"),
    ("model-1-static", "static"),
]


@pytest.fixture(scope="module")
def encoder(zoo, tiny_base):
    return Encoder.from_ontology(zoo, tiny_base())


@pytest.fixture(scope="module")
def prompted(zoo, tiny_base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prompted")
    SentenceTransformer(str(tiny_base()), prompts={"query": "Find a dog like this one: "}).save(str(folder))
    return Encoder.from_ontology(zoo, folder)


@pytest.mark.parametrize(("folder", "backend"), STORED)
def test_every_back_end_reads_a_long_text_to_its_end(folder, backend):
    encoder = Encoder.from_pretrained(FIXTURES / folder, backend=backend)
    parts = encoder.parts(LETTERS)
    assert parts.text[0] @ parts.text[1] < 0.9999
    assert parts.coverage.min() > 0
    assert encoder.score(*LETTERS) < 0.9


@pytest.mark.parametrize(("kind", "side"), [*product(MODELS, ["right"]), ("bert", "left")])
def test_the_windows_fit_and_hold_each_token_once_with_its_h_id(zoo, tiny_base, kind, side):
    encoder = Encoder.from_ontology(zoo, tiny_base(kind))
    encoder.tokenizer.truncation_side = side
    for text in (LETTERS[0], "a guide dog " * 90, "x," * 400):
        windows, whole = encoder.read([text])[0].windows, encoder.tokenizer(text, verbose=False)
        assert len(windows) > 2
        assert max(len(window.tokens) for window in windows) <= encoder.backend.max_length
        assert [token for one in windows for token in one.tokens[1:-1]] == whole["input_ids"][1:-1]
        assert [h for one in windows for h in one.token_h_ids[1:-1]] == whole["hierarchic_index_ids"][1:-1]


def test_a_long_texts_vector_is_the_mean_of_its_windows_which_end_with_sentences(encoder):
    first, second = "the dog and the cat. " * 19 + "no war.", "the animal and no peace " * 10
    lengths = [len(encoder.tokenizer(text)["input_ids"]) - 1 for text in (first, second)]
    expected = lengths @ encoder.parts([first, second]).text
    (found,) = encoder.parts([f"{first} {second}"]).text
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("first", "second"),
    [("癫痫", "蛋糕"), ("癫痫", "痫癫"), ("👍", "👎"), ("acgt" * 30, "tgca" * 30), ("has 癫痫", "has 蛋糕")],
)
def test_different_unreadable_texts_are_not_alike_and_stop_no_batch(encoder, first, second):
    vectors = encoder.encode([first, second, "a dog", "a cat", "war"])
    assert vectors[0] @ vectors[1] < 0.5
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert encoder.score([first, "dog"], [first, "cat"])[0] == 1


def test_texts_that_differ_only_in_an_unreadable_word_are_not_the_same(encoder):
    assert encoder.score("The patient has 癫痫", "The patient has 蛋糕") < 0.8


def test_a_text_that_is_mostly_readable_keeps_the_bases_vector(zoo, tiny_base):
    texts = ["the animal has 癫 and no peace at all", "naïve café 😀", "Great bike 😀😀😀😀"]
    ours = Encoder.from_ontology(zoo, tiny_base(), routes="off").encode(texts)
    theirs = SentenceTransformer(str(tiny_base())).encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize(
    "call",
    [
        lambda e: e.score("癫痫", "蛋糕"),
        lambda e: e.explain("癫痫", "蛋糕"),
        lambda e: e.encode(["癫痫", "蛋糕", "dog", "", ""]),
        lambda e: e.parts("癫痫"),
        lambda e: e.score_matrix(["癫痫"], e.parts(["dog"])),
        lambda e: e.link(iter(["癫痫"])),
    ],
)
def test_a_call_in_another_script_is_refused_with_the_base_to_use(encoder, call):
    with pytest.raises(HiernumError, match=f"Chinese characters.*{MULTILINGUAL_BASE}"):
        call(encoder)


def test_a_script_that_is_only_spelt_out_is_unreadable(caplog):
    words = map("".join, product(string.ascii_lowercase, repeat=3))
    letters = [mark + letter for mark in ("", "##") for letter in "войнамирβ"]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters])
    alphabet = Alphabet(BertTokenizer(vocab={t: i for i, t in enumerate(tokens)}).backend_tokenizer)
    with pytest.raises(HiernumError, match=r"2 of the 3 texts are .* tiny cannot read \(Cyrillic"):
        alphabet.check(["война", "мир 24", "war"], "tiny")
    with caplog.at_level(logging.WARNING):
        alphabet.check(["β", "5 μm", "Tiếng Việt", "the word мир is Russian"], "tiny")
        assert not caplog.text
        alphabet.check(["мир", "war"], "tiny")
    assert "1 of the 2 texts is" in caplog.text


def test_a_prompt_takes_nothing_from_coverage_and_opens_every_window(prompted):
    texts = ["dog", "attack the dog", "the", "a guide dog " * 90]
    assert prompted.parts(texts, prompt_name="query").coverage.tolist() == [1, 0.5, 0, 1]
    (tokenized,) = prompted.read(texts[-1:], "query")
    openings = {prompted.tokenizer.decode(one.tokens[1 : one.prompt_end]) for one in tokenized.windows}
    assert openings == {"find a dog like this one :"}


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_transformers_model_leaves_the_prompt_out_too(prompted, tmp_path, side):
    prompted.save_pretrained(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, padding_side=side)
    texts = [prompted.prompt("query") + "attack the dog", "dog"]
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    collated = DataCollatorWithPadding(tokenizer)([tokenizer(text) for text in texts])
    assert collated["prompt_mask"].tolist() == batch["prompt_mask"].tolist()
    assert AutoModel.from_pretrained(tmp_path)(**batch).coverage.tolist() == [0.5, 1]


@pytest.mark.parametrize("prompt", [None, "query"])
def test_sentence_transformers_gives_the_same_vectors(prompted, tmp_path, prompt):
    prompted.save_pretrained(tmp_path)
    texts = [*LETTERS, "dog", "", "癫痫", "蛋糕 dog", "no cat"]
    theirs = SentenceTransformer(str(tmp_path)).encode(texts, prompt_name=prompt)
    np.testing.assert_allclose(theirs, prompted.encode(texts, prompt_name=prompt), atol=1e-5)


@pytest.mark.parametrize(
    "loss",
    [
        losses.MultipleNegativesRankingLoss,
        partial(losses.CachedMultipleNegativesRankingLoss, mini_batch_size=2),
    ],
)
def test_the_stock_trainer_learns_from_such_texts(encoder, tmp_path, loss):
    encoder.save_pretrained(tmp_path / "model")
    model = SentenceTransformer(str(tmp_path / "model"))
    before = model.encode(LETTERS)
    pairs = Dataset.from_dict({"first": [*LETTERS, "👍", "cat"], "second": ["dog", "war", "good", "癫痫"]})
    settings = SentenceTransformerTrainingArguments(tmp_path / "run", max_steps=2, save_strategy="no")
    SentenceTransformerTrainer(model, settings, train_dataset=pairs, loss=loss(model)).train()
    assert 0 < np.abs(model.encode(LETTERS) - before).max() < 0.1
