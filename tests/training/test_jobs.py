"""Runs that are stopped, resumed, or spread over processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from accelerate.commands.config.config_args import load_config_from_file
from safetensors.torch import load_file

from hiernum import Encoder, HiernumError, train
from hiernum.training import loop
from hiernum.training.losses import Objective

PAIRS = [(f"dog {n}", f"cat {'xy'[n % 2]}", n % 2) for n in range(200)]


def weights(folder):
    return load_file(folder / "model.safetensors")


def assert_same(first, second):
    torch.testing.assert_close(first, second, rtol=0, atol=0)


@pytest.fixture
def stopped(monkeypatch):
    """Call `train`, with a checkpoint every ten steps, and stop it in the given step."""

    def call(step, *arguments, **options):
        forward, steps = Objective.forward, iter(range(1, step + 1))

        def failing(*given):
            if next(steps) == step:
                raise KeyboardInterrupt
            return forward(*given)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
            patch.setattr(Objective, "forward", failing)
            train(*arguments, **options)

    return call


@pytest.mark.parametrize("extra", [{}, {"lora_rank": 2}, {"routes": "paper", "anchor": 0.5}], ids=str)
def test_a_run_that_was_stopped_again_and_again_ends_with_the_same_weights(
    zoo, tiny_base, tmp_path, stopped, extra
):
    options = {
        "pairs": PAIRS,
        "text": ["The dog saw a cat."],
        "max_steps": 30,
        "batch_size": 8,
        "learning_rate": 1e-3,
    }
    options |= {"base": tiny_base(), "verbose": False} | extra
    whole = train(zoo, output_dir=tmp_path / "whole", **options)
    assert whole.record.best_step > 0
    for step in (3, 12, 12):
        stopped(step, zoo, output_dir=tmp_path / "broken", resume=True, **options)
    # Fewer than this many steps are left, so it can stop only if it starts over.
    with pytest.raises(pytest.fail.Exception, match="DID NOT RAISE"):
        stopped(12, zoo, output_dir=tmp_path / "broken", resume=True, **options)
    assert_same(weights(tmp_path / "broken"), weights(tmp_path / "whole"))
    assert Encoder.from_pretrained(tmp_path / "broken").record == whole.record
    assert sorted(os.listdir(tmp_path / "broken")) == sorted(os.listdir(tmp_path / "whole"))  # noqa: PTH208


KILLED = """
import os, sys
from hiernum.cli import main
from hiernum.training import checkpoint, loop

def save_half(tensors, path, metadata, save=checkpoint.save_file):
    save(tensors, path, metadata)
    if len(list(path.parents[1].iterdir())) > 1:
        os.truncate(path, 1000)
        os.kill(os.getpid(), 9)

loop.SECONDS_BETWEEN_CHECKPOINTS, checkpoint.save_file = 0, save_half
main()
"""


def test_a_real_kill_inside_a_checkpoint_resumes_to_the_same_weights(cli, zoo_file, tiny_base, tmp_path):
    command = ["train", zoo_file, "--base", tiny_base(), "--max-steps", "20", "--resume", "--out"]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, *command, tmp_path / "a"], capture_output=True, check=False
    )
    assert killed.returncode == -9, killed.stderr
    assert "Resuming at step 5 of 20" in cli(*command, tmp_path / "a")[2]
    cli(*command, tmp_path / "b")
    assert_same(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not list((tmp_path / "a").glob(".*"))


def test_resuming_a_finished_run_trains_no_more(zoo, tiny_base, tmp_path, monkeypatch):
    first = train(zoo, tiny_base(), output_dir=tmp_path, max_steps=2)
    monkeypatch.delattr(Objective, "forward")
    assert train(zoo, tiny_base(), output_dir=tmp_path, max_steps=2, resume=True).record == first.record


def test_a_stopped_run_leaves_the_old_model_and_resumes_only_as_itself(zoo, tiny_base, tmp_path, stopped):
    train(zoo, tiny_base(), output_dir=tmp_path, max_steps=1)
    before = weights(tmp_path)
    stopped(15, zoo, tiny_base(), output_dir=tmp_path, max_steps=20, batch_size=4)
    assert_same(weights(tmp_path), before)
    with pytest.raises(HiernumError, match="had other data, settings"):
        train(zoo, tiny_base(), output_dir=tmp_path, max_steps=20, batch_size=4, seed=1, resume=True)
    (checkpoint,) = tmp_path.glob(".hiernum-checkpoints/*")
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    with pytest.raises(HiernumError, match="is damaged"):
        train(zoo, tiny_base(), output_dir=tmp_path, max_steps=20, batch_size=4, resume=True)


def test_a_log_beside_a_checkpoint_does_not_stop_the_resumed_run(zoo, tiny_base, tmp_path, stopped):
    options = {"output_dir": tmp_path, "max_steps": 12, "batch_size": 4, "resume": True}
    stopped(11, zoo, tiny_base(), **options)
    (tmp_path / "train.log").write_text("mine")
    assert train(zoo, tiny_base(), **options).record == Encoder.from_pretrained(tmp_path).record
    assert (tmp_path / "train.log").read_text() == "mine"


def test_a_loss_that_turns_nan_stops_the_run(zoo, tiny_base, tmp_path, monkeypatch):
    forward = Objective.forward
    monkeypatch.setattr(Objective, "forward", lambda *given: forward(*given) * torch.nan)
    with pytest.raises(HiernumError, match="NaN by step 10"):
        train(zoo, tiny_base(), output_dir=tmp_path / "model", max_steps=100)
    assert not (tmp_path / "model").exists()


RANK = """
import sys
from pathlib import Path
from accelerate import PartialState
from safetensors.torch import save_file
from hiernum import train
from hiernum.training.run_folder import default_folder

base, out = sys.argv[1], Path(sys.argv[2])
pairs = [(f"war {n}", f"attack {'xy'[n % 2]}", n % 2) for n in range(200)]
encoder = train(base=base, pairs=pairs, output_dir=out / "model", max_steps=8, learning_rate=1e-3)
state = PartialState()
with default_folder(out / "own", resume=False) as folder:
    state.wait_for_everyone()
    (folder / str(state.process_index)).touch()
    state.wait_for_everyone()
save_file(encoder.model.state_dict(), out / f"rank-{state.process_index}-of-{state.num_processes}")
"""


def test_two_cpu_ranks_end_with_equal_weights(tiny_base, two_ranks, tmp_path):
    (tmp_path / "rank.py").write_text(RANK)
    done = two_ranks(tmp_path / "rank.py", tiny_base(), tmp_path)
    assert done.stdout.count("held-out task") == 1
    for rank in (0, 1):
        assert_same(load_file(tmp_path / f"rank-{rank}-of-2"), weights(tmp_path / "model"))
    assert sorted(tmp_path.glob("own*/*")) == [tmp_path / "own" / "0", tmp_path / "own" / "1"]
    record = Encoder.from_pretrained(tmp_path / "model").record
    assert record.best_step > 0


@pytest.mark.parametrize(("name", "machines"), [("one-machine", 1), ("several-machines", 2)])
def test_accelerate_reads_the_configurations(name, machines):
    config = load_config_from_file(str(Path(__file__).parents[2] / "training" / f"{name}.yaml"))
    assert (config.distributed_type.value, config.num_machines) == ("MULTI_GPU", machines)
    assert config.mixed_precision == "no"
