"""Run with `CUDA_VISIBLE_DEVICES=0 pytest tests/test_gpu.py`."""

import warnings
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from sentence_transformers import SentenceTransformer

from hiernum import Encoder, train
from hiernum.encoding.backends import pytorch
from hiernum.modeling import MODELS
from hiernum.training.data.examples import PositivePair, ScoredPair
from hiernum.training.loop import Plan, optimise
from hiernum.training.recipe import Recipe

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TEXTS = [f"{'a dog and no cat ' * (n % 9)}{n} wolves" for n in range(200)]
EXAMPLES = [PositivePair(f"dog {n}", f"a hound, {n}", str(n)) for n in range(20)]
EXAMPLES += [ScoredPair("war", f"peace {n}", score=n) for n in range(5)]


@contextmanager
def waits():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        found = []
        try:
            yield found
        finally:
            torch.cuda.set_sync_debug_mode("default")
    found += [
        f"{one.filename}:{one.lineno}" for one in caught if "called a synchronizing" in str(one.message)
    ]


@pytest.mark.parametrize("kind", MODELS)
def test_the_gpu_is_chosen_and_agrees_with_the_cpu(zoo, tiny_base, tmp_path, kind):
    cpu = Encoder.from_ontology(zoo, tiny_base(kind), device="cpu")
    cpu.save_pretrained(tmp_path)
    expected, mixed = cpu.encode(TEXTS), Encoder.from_pretrained(tmp_path)
    assert mixed.model.device.type == "cuda"
    assert 1e-4 < np.abs(mixed.encode(TEXTS) - expected).max() < 0.05
    for exact in (
        Encoder.from_pretrained(tmp_path, mixed_precision=False),
        SentenceTransformer(str(tmp_path)),
    ):
        np.testing.assert_allclose(exact.encode(TEXTS), expected, atol=2e-5)
    assert mixed.score("a dog", "no wolf") == pytest.approx(cpu.score("a dog", "no wolf"), abs=1e-5)
    assert mixed.link("hounds")[0].concept == cpu.link("hounds")[0].concept


@pytest.mark.parametrize("kind", MODELS)
def test_encoding_waits_just_for_its_result(zoo, tiny_base, monkeypatch, kind):
    monkeypatch.setattr(pytorch, "_ACCELERATOR_BATCH_LIMITS", (512, 64))
    encoder = Encoder.from_ontology(zoo, tiny_base(kind))
    encoder.encode("a dog")
    with waits() as found:
        encoder.encode(TEXTS)
    assert len(found) == 1, found


def losses(encoder, steps, **settings):
    plan = Plan(steps, iter([EXAMPLES] * steps), None, None, False)
    return optimise(Accelerator(), encoder, Recipe(learning_rate=1e-3, **settings), plan, False).losses


@pytest.mark.parametrize("kind", MODELS)
def test_a_training_step_does_not_wait(zoo, tiny_base, kind):
    encoder, found = Encoder.from_ontology(zoo, tiny_base(kind)), []
    for steps in (1, 4, 9):
        with waits() as own:
            losses(encoder, steps)
        found.append(own)
    assert len(found[1]) == len(found[2]) > 0, found[2]


def test_bfloat16_training_follows_float32(zoo, tiny_base):
    mixed, exact = (
        losses(Encoder.from_ontology(zoo, tiny_base()), 12, mixed_precision=mixed) for mixed in (True, False)
    )
    assert mixed != exact and exact[-1] < exact[0]
    np.testing.assert_allclose(mixed, exact, rtol=0.1, atol=0.05)


def test_a_model_trained_on_the_gpu_opens_on_the_cpu_and_exports(tiny_base, tmp_path):
    encoder = train(base=tiny_base(), max_steps=12, output_dir=tmp_path / "model", verbose=False)
    encoder.export(tmp_path / "onnx")
    for other in (Encoder.from_pretrained(tmp_path / name, device="cpu") for name in ("model", "onnx")):
        np.testing.assert_allclose(other.encode(TEXTS[:5]), encoder.encode(TEXTS[:5]), atol=2e-5)
