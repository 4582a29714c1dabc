import logging
import os
import socket
import string
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from hiernum.cli import main

# Results are compared to the last bits, as on a CPU. test_gpu.py runs where this names a GPU.
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("HIERNUM_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `hiernum ARGS` in this process; returns the exit status, standard output and standard error."""

    logger = logging.getLogger("hiernum")
    monkeypatch.setattr(logger, "handlers", [])

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["hiernum", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code or 0, out, err)

    yield run
    logger.setLevel(logging.NOTSET)


@pytest.fixture
def two_ranks():
    """Run a program under `accelerate launch`, in two processes on the CPU."""

    def run(*program):
        with socket.create_server(("127.0.0.1", 0)) as free:
            place = ["--main_process_ip", "127.0.0.1", "--main_process_port", str(free.getsockname()[1])]
        launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2", *place]
        done = subprocess.run(
            [sys.executable, *launch, *program],
            env=os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def zoo_file():
    """A dozen concepts, with synonyms, Russian labels, two parents for one, and a pair of opposites."""
    return Path(__file__).with_name("zoo.ttl")


@pytest.fixture(scope="session")
def zoo(zoo_file):
    from hiernum import Ontology

    return Ontology.load(zoo_file)


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """`tiny_base(kind)` is the folder of a real two-layer encoder of that type, with random weights."""

    @cache
    def make(kind="bert"):
        import torch
        from transformers import AutoConfig, AutoModel

        tokenizer = _tiny_tokenizer(kind)
        sizes = {"hidden_dim": 64} if kind == "distilbert" else {"intermediate_size": 64}
        config = AutoConfig.for_model(
            kind,
            vocab_size=len(tokenizer),
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=130,
            pad_token_id=tokenizer.pad_token_id,
            initializer_range=0.2,
            **sizes,
        )
        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp("bases") / f"tiny-{kind}"
        AutoModel.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


def _tiny_tokenizer(kind):
    """The type's own tokenizer class, over single letters and a few words."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    letters = string.ascii_lowercase + string.digits + string.punctuation + "абвгдежзиклмнопрстуфхцчшщыьэюя"
    words = ["the", "and", "no", "war", "peace", "attack", "dog", "cat", "animal"]
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if kind == "roberta":
        tokens = [*specials, *sorted(ByteLevel.alphabet())]
        return transformers.RobertaTokenizer(vocab={t: i for i, t in enumerate(tokens)}, merges=[])
    if kind == "xlm-roberta":
        tokens = [*specials, "▁", *letters, *(f"▁{word}" for word in words)]
        return transformers.XLMRobertaTokenizer(vocab=[(token, -1.0) for token in tokens])
    specials = [*specials, "[UNK]"] if kind == "mpnet" else ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = [*specials, *letters, *(f"##{letter}" for letter in letters), *words]
    name = {"bert": "Bert", "distilbert": "DistilBert", "mpnet": "MPNet"}[kind]
    return getattr(transformers, f"{name}Tokenizer")(vocab={t: i for i, t in enumerate(tokens)})
