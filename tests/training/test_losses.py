import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from hiernum import Encoder
from hiernum.modeling import MODELS, packing
from hiernum.routes.hids import Tokens
from hiernum.training.data.examples import PositivePair
from hiernum.training.losses import _in_batch_negatives, cosent_loss, info_nce_loss

TEXTS = ["a guide dog and no cat", "", "war", "hello there", "peace", "wolf " * 9, "the dog"]


def test_the_losses_equal_their_definitions():
    cosines = torch.rand(3, 4, generator=torch.manual_seed(0), dtype=torch.float64) / 4
    e = (20 * cosines).exp()
    negatives = torch.ones(3, 4, dtype=torch.bool)
    negatives[0, 1] = False
    kept = e * negatives
    expected = -((e.diag() / kept.sum(1)).log().mean() + (e.diag() / kept.sum(0)[:3]).log().mean()) / 2
    torch.testing.assert_close(
        info_nce_loss(cosines, negatives & ~torch.eye(3, 4, dtype=torch.bool)), expected
    )
    expected = (1 + e[1, 1] / e[0, 0] + e[2, 2] / e[0, 0]).log()
    torch.testing.assert_close(cosent_loss(cosines.diag(), torch.tensor([5, 1, 1])), expected)


def test_another_right_answer_is_no_negative():
    examples = [
        PositivePair("hound", "dog", "1"),
        PositivePair("a pet", "canis", "1"),
        PositivePair("war", "fight", "2", "dog"),
    ]
    assert _in_batch_negatives(examples, ["dog", "canis", "fight", "dog"]).int().tolist() == [
        [0, 0, 1, 0],
        [0, 0, 1, 0],
        [1, 1, 0, 1],
    ]


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("most_tokens", [4096, 1])
def test_packed_texts_get_the_vectors_and_gradients_that_they_get_alone(
    zoo, tiny_base, monkeypatch, kind, most_tokens
):
    monkeypatch.setitem(packing._MOST_TOKENS, "cpu", most_tokens)
    encoder = Encoder.from_ontology(zoo, tiny_base(kind), device="cpu")
    model = encoder.model
    alone = model(**encoder.tokenizer(TEXTS, padding=True, return_tensors="pt")).text_embedding
    packed = packing.text_vectors(model, encoder.backend.tables, Tokens.of(encoder.read(TEXTS)))
    torch.testing.assert_close(packed, alone, atol=1e-5, rtol=0)
    gradients = (
        torch.autograd.grad(v[:, 0].sum(), model.hierarchic_projection.weight) for v in (packed, alone)
    )
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


class Reads(TorchDispatchMode):
    """Notes the operations for which the host would wait on a GPU."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if any(
            word in str(func) for word in ("_local_scalar", "nonzero", "unique", "masked_select", "equal")
        ):
            self.found.append(func)
        return func(*args, **kwargs or {})


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("texts", [TEXTS, ["wolves " * 50] * 4])
def test_a_batch_reads_nothing_back_from_its_device(zoo, tiny_base, kind, texts):
    encoder = Encoder.from_ontology(zoo, tiny_base(kind), device="cpu")
    with Reads() as packed:
        encoder.encode(texts)
        vectors = packing.text_vectors(encoder.model, encoder.backend.tables, Tokens.of(encoder.read(texts)))
        vectors.sum().backward()
    with Reads() as padded:
        encoder.model(**encoder.tokenizer(texts, padding=True, truncation=True, return_tensors="pt"))
    assert padded.found and not packed.found
