import pickle
from copy import deepcopy

import pytest
from transformers import AutoTokenizer, DataCollatorWithPadding

from hiernum import Tagger
from hiernum.modeling import MODELS, HiernumTokenizer

H = "hierarchic_index_ids"
TEXTS = ["İ saw a guide dog, and no cats", "hello", "war"]


@pytest.fixture(scope="module", params=MODELS)
def stock(request, tiny_base):
    return AutoTokenizer.from_pretrained(tiny_base(request.param))


@pytest.fixture
def tokenizer(stock, zoo):
    return HiernumTokenizer.from_base(stock, Tagger(zoo))


def marked(tokenizer, input_ids, h_ids):
    """Each H-id's label, with a minus if it is negated, and the letters of its tokens."""
    ontology = tokenizer.ontology
    return {
        "-" * (h_id < 0) + ontology[ontology.ids[abs(h_id) - 1]].label: tokenizer.decode(
            [token for token, own in zip(input_ids, h_ids, strict=True) if own == h_id]
        )
        .replace("#", "")
        .replace(" ", "")
        for h_id in set(h_ids) - {0}
    }


def test_the_tokens_of_a_mention_and_no_others_get_its_h_id(tokenizer):
    encoded = tokenizer(TEXTS[0])
    assert marked(tokenizer, encoded["input_ids"], encoded[H]) == {"guide dog": "guidedog", "-cat": "cats"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"padding": True},
        {"padding": True, "padding_side": "left", "pad_to_multiple_of": 8},
        {"padding": "max_length", "truncation": True, "max_length": 12},
        {"add_special_tokens": False, "return_offsets_mapping": True, "return_special_tokens_mask": True},
        {"text_pair": TEXTS[::-1], "truncation": True, "max_length": 24, "padding": True},
        {"truncation": True, "max_length": 10, "stride": 2, "return_overflowing_tokens": True},
    ],
    ids=lambda options: "-".join(options),
)
def test_everything_else_is_as_the_stock_tokenizer_gives_it(tokenizer, stock, options):
    ours = dict(tokenizer(TEXTS, **options))
    h_ids = ours.pop(H)
    assert ours.pop("mention_weights") == [[float(h_id != 0) for h_id in row] for row in h_ids]
    assert ours == dict(stock(TEXTS, **options))
    assert list(map(len, h_ids)) == list(map(len, ours["input_ids"]))
    for tokens, row in zip(ours["input_ids"], h_ids, strict=True):
        for label, letters in marked(tokenizer, tokens, row).items():
            assert letters in {"guide dog": "guidedog", "-cat": "cats", "war": "war"}[label]


def test_each_text_of_a_pair_is_tagged_on_its_own(tokenizer):
    expected = {"wolf": "wolf", "dog": "dog"}
    single = tokenizer("a wolf, no guide", "dog")
    assert marked(tokenizer, single["input_ids"], single[H]) == expected
    assert tokenizer([("a wolf, no guide", "dog")])[H] == [single[H]]


def test_words_that_came_split(tokenizer):
    encoded = tokenizer(["a", "guide", "dog", "ran"], is_split_into_words=True)
    assert marked(tokenizer, encoded["input_ids"], encoded[H]) == {"guide dog": "guidedog"}
    assert tokenizer([["a", "guide", "dog", "ran"]], is_split_into_words=True)[H] == [encoded[H]]


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_stock_collator_pads_the_h_ids(tokenizer, side):
    tokenizer.padding_side = side
    batch = DataCollatorWithPadding(tokenizer)([tokenizer(text) for text in TEXTS])
    assert batch[H].tolist() == tokenizer(TEXTS, padding=True)[H]


@pytest.mark.parametrize("tensors", ["pt", "np"])
def test_one_text_as_tensors_is_a_batch_of_one(tokenizer, tensors):
    encoded = tokenizer("a dog", return_tensors=tensors)
    assert encoded[H].shape == encoded["input_ids"].shape
    assert encoded[H].tolist() == [tokenizer("a dog")[H]]


def test_it_can_be_copied_and_sent_to_a_worker(tokenizer):
    assert pickle.loads(pickle.dumps(tokenizer))(TEXTS) == deepcopy(tokenizer)(TEXTS) == tokenizer(TEXTS)


def test_the_shorter_of_nested_mentions_has_its_tokens(stock, zoo):
    tokenizer = HiernumTokenizer.from_base(stock, Tagger(zoo, nested=True))
    encoded = tokenizer("a guide dog")
    assert marked(tokenizer, encoded["input_ids"], encoded[H]) == {"guide dog": "guide", "dog": "dog"}
