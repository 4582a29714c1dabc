import json
from itertools import islice

import numpy as np
import pytest

from hiernum import Encoder, HiernumError, fuse, train
from hiernum.sources import as_source
from hiernum.training import trainer
from hiernum.training.data import distillation
from hiernum.vectors import Vectors

WORDS = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (700, 3))]


def by_letter(place):
    """Words are alike if they have the same letter at this place."""
    noise = np.random.default_rng(place).normal(0, 0.05, (len(WORDS), 8))
    return Vectors(WORDS, noise + [[word[place] == letter for letter in "abcdefgh"] for word in WORDS])


def test_the_student_follows_its_teacher_on_words_that_it_was_not_taught(zoo, tiny_base):
    encoder = train(zoo, tiny_base(), teacher=by_letter(0), max_steps=60, batch_size=12, learning_rate=3e-3)
    (result,) = encoder.record.results
    assert result.task == "agrees with the teacher" and result.trained > result.base + 0.3


@pytest.mark.parametrize("quick", [True, False])
def test_held_out_texts_are_in_no_batch(zoo, tiny_base, monkeypatch, quick):
    monkeypatch.setitem(distillation.GROUP, True, 200)
    source = as_source(by_letter(0) if quick else lambda a, b: len(set(a) & set(b)))
    texts = WORDS if quick else [f"{word} {n}" for n, word in enumerate(WORDS)]
    dataset = distillation.DistillationSet.of(source, texts, zoo, 0)
    splits = distillation.split_distillation(dataset, Encoder.from_ontology(zoo, tiny_base()), 40, 0, False)
    examples = list(islice(splits.examples, 4000))
    held = {text for task in (*splits.validation, *splits.test) for text in task.first}
    assert len(held) > 10 and held.isdisjoint(one.text for one in examples)
    batch = [one.text for one in examples[:40]]
    targets, scores = np.array([one.targets for one in examples[:40]]), source.score_matrix(batch, batch)
    known = ~np.isnan(targets)
    assert (np.diff(targets[known][scores[known].argsort()]) > -1e-5).all()


def test_a_saved_fusion_teaches_from_the_command_line(cli, zoo_file, tiny_base, tmp_path):
    fuse([by_letter(0), by_letter(1)]).save(tmp_path / "fused")
    (tmp_path / "words.txt").write_text("\n".join(WORDS[:200]))
    arguments = "--teacher", tmp_path / "fused", "--text", tmp_path / "words.txt", "--out", tmp_path / "model"
    status, out, _ = cli("train", zoo_file, "--base", tiny_base(), *arguments, "--max-steps", 2, "--json")
    assert status == 0 and [one["task"] for one in json.loads(out)["results"]] == ["agrees with the teacher"]


def test_another_teacher_is_another_run(zoo, tiny_base, tmp_path):
    options = {"output_dir": tmp_path, "resume": True, "max_steps": 1, "text": WORDS[:30]}
    first, same = (train(zoo, tiny_base(), teacher=by_letter(0), **options).record for _ in range(2))
    assert first == same
    with pytest.raises(HiernumError, match="other data or settings"):
        train(zoo, tiny_base(), teacher=by_letter(1), **options)


def test_a_teacher_and_pairs_teach_together(zoo, tiny_base):
    pairs = [(a, b, float(a[0] == b[0])) for a, b in zip(WORDS[:60], WORDS[60:120], strict=True)]
    record = train(zoo, tiny_base(), teacher=by_letter(0), pairs=pairs, max_steps=2).record
    assert [one.task for one in record.results] == ["scored pairs", "agrees with the teacher"]


def test_a_teacher_that_covers_nothing_is_refused(zoo, tiny_base):
    with pytest.raises(HiernumError, match="puts no two pairs"):
        train(zoo, tiny_base(), teacher=by_letter(0), text=["ship", "sea", "boat"])


def test_the_routes_are_fitted_once_for_each_validation(tiny_base, monkeypatch):
    calls, fit = [], trainer.fit_routes
    monkeypatch.setattr(trainer, "fit_routes", lambda *given: calls.append(1) or fit(*given))
    assert len(train(base=tiny_base(), max_steps=1).record.validation) == len(calls) == 2
