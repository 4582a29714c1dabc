"""A run neither loses its own model nor destroys another."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from hiernum import Encoder, HiernumError, train
from hiernum.training.checkpoint import FOLDER
from hiernum.training.run_folder import default_folder
from hiernum.training.trainer import Trainer


@pytest.fixture
def meanwhile(monkeypatch):
    """Have a function called during the next run, before its first step."""

    def arrange(action):
        finish = Trainer.train

        def interrupted(*given):
            monkeypatch.setattr(Trainer, "train", finish)
            action()
            return finish(*given)

        monkeypatch.setattr(Trainer, "train", interrupted)

    return arrange


def files(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_two_runs_without_out_keep_a_model_each(cli, zoo_file, tiny_base, tmp_path, monkeypatch, meanwhile):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hiernum.reports.write_training_report", lambda *_: None)
    command = "train", zoo_file, "--base", tiny_base(), "--max-steps", "1", "--seed"
    meanwhile(lambda: cli(*command, "2"))
    assert cli(*command, "1")[0] == 0
    seeds = {one.name: Encoder.from_pretrained(one).record.recipe["seed"] for one in Path("models").iterdir()}
    assert seeds == {"zoo": 1, "zoo-2": 2}


def test_folders_claimed_at_once_differ_and_go_if_they_stay_empty(tmp_path):
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        first = stack.enter_context(default_folder(tmp_path / "m", resume=False))
        others = pool.map(stack.enter_context, [default_folder(first, resume=False) for _ in range(16)])
        assert len({first, *others}) == 17
    assert not list(tmp_path.iterdir())


def test_the_latest_unfinished_run_is_found_past_a_gap(tmp_path):
    for name in ("m-3", "m-10", "m-old"):
        (tmp_path / name / FOLDER).mkdir(parents=True)
    with default_folder(tmp_path / "m", resume=True) as folder:
        assert folder.name == "m-10"


def test_a_second_run_into_one_folder_is_refused(zoo, tiny_base, tmp_path, meanwhile):
    def second():
        with pytest.raises(HiernumError, match="Another run is training"):
            train(zoo, tiny_base(), output_dir=tmp_path, max_steps=1, seed=2)

    meanwhile(second)
    train(zoo, tiny_base(), output_dir=tmp_path, max_steps=1, seed=1)
    assert Encoder.from_pretrained(tmp_path).record.recipe["seed"] == 1


@pytest.mark.parametrize("trained", [True, False])
def test_resume_replaces_no_finished_model(zoo, tiny_base, tmp_path, trained):
    encoder = train(zoo, tiny_base(), max_steps=1) if trained else Encoder.from_ontology(zoo, tiny_base())
    encoder.save_pretrained(tmp_path)
    before = files(tmp_path)
    with pytest.raises(HiernumError, match="holds a finished model"):
        train(zoo, tiny_base(), output_dir=tmp_path, max_steps=2, resume=True)
    assert files(tmp_path) == before


def test_a_file_that_appears_during_a_run_is_kept_beside_the_model(zoo, tiny_base, tmp_path, meanwhile):
    meanwhile(lambda: (tmp_path / "train.log").write_text("mine"))
    encoder = train(zoo, tiny_base(), output_dir=tmp_path, max_steps=1)
    assert Encoder.from_pretrained(tmp_path).record == encoder.record
    assert (tmp_path / "train.log").read_text() == "mine"


def test_a_model_whose_folder_was_taken_is_saved_elsewhere(zoo, tiny_base, tmp_path, meanwhile):
    config = tmp_path / "m" / "config.json"
    meanwhile(lambda: config.write_text('{"model_type": "bert"}'))
    with pytest.raises(HiernumError, match="result-"):
        train(zoo, tiny_base(), output_dir=tmp_path / "m", max_steps=1)
    (spare,) = tmp_path.rglob("result-*")
    assert len(Encoder.from_pretrained(spare).record.losses) == 1
    assert config.read_text() == '{"model_type": "bert"}'


def test_the_output_may_not_hold_an_input(cli, zoo, tiny_base, tmp_path):
    Encoder.from_ontology(zoo, tiny_base()).save_pretrained(tmp_path)
    before = files(tmp_path)
    with pytest.raises(HiernumError, match="the input"):
        train(zoo, tiny_base(), teacher=tmp_path, output_dir=tmp_path, max_steps=1)
    assert (
        "the input" in cli("train", tmp_path / "ontology.json", "--base", tiny_base(), "--out", tmp_path)[2]
    )
    assert files(tmp_path) == before
