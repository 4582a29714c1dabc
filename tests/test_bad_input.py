"""Every command gives one clear message for a bad input or output, and loses nothing."""

import gzip
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures")
WORDS = ["dog", "cat", "wolf", "war", "peace", "animal"]


COMMANDS = [
    "inspect zoo.ttl --out out.ttl",
    "tag zoo.ttl --file texts.txt",
    "train zoo.ttl --base base --pairs pairs.csv --text texts.txt --config recipe.toml --out out",
    "train zoo.ttl --base base --teacher words.vec --config recipe.toml --out out",
    "score model --pairs pairs.csv --out out.csv",
    "score model dog cat --report out.html",
    "encode model texts.txt --out out.npy",
    "link model --file texts.txt --out out.csv",
    "export model --format static --out out",
    "update model zoo.ttl --out out",
    "evaluate words.vec model --benchmark pairs.csv --report out.html",
    "geometry words.vec --texts texts.txt",
    "save-scores words.vec --pairs pairs.csv --out out.csv",
    "fuse words.vec zoo.ttl --benchmark pairs.csv --out out",
    "align zoo.ttl zoo.ttl --reference links.tsv --out out.tsv",
    "align zoo.ttl zoo.ttl --seeds links.tsv --names words.vec --plot out.svg",
]
INPUTS = {"zoo.ttl", "texts.txt", "pairs.csv", "recipe.toml", "words.vec", "links.tsv", "model", "base"}
PLACES = [
    pytest.param(words, place, id=f"{words[0]} {words[place]}")
    for words in map(str.split, COMMANDS)
    for place in range(len(words))
    if words[place] in INPUTS
]
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, zoo, zoo_file, tiny_base):
    monkeypatch.chdir(tmp_path)
    shutil.copy(zoo_file, "zoo.ttl")
    shutil.copytree(FIXTURES / "model-1", "model")
    shutil.copytree(tiny_base(), "base")
    pairs = [(a, b) for a in WORDS for b in WORDS if a < b]
    Path("texts.txt").write_text("\n".join([*WORDS, "The dog attacked a cat."]))
    Path("pairs.csv").write_text("a,b,score\n" + "".join(f"{a},{b},{n}\n" for n, (a, b) in enumerate(pairs)))
    Path("recipe.toml").write_text("max_steps = 1\n")
    Path("words.vec").write_text("6 3\n" + "".join(f"{w} {n} {n % 3} 1\n" for n, w in enumerate(WORDS)))
    Path("links.tsv").write_text("".join(f"{id}\t{id}\n" for id in zoo.ids[:3]))


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(cli, words, name):
    before = contents()
    status, _, err = cli(*words)
    assert status == 1 and len(re.findall(r"\bError: ", err)) == 1, err
    assert name in err.partition("Error: ")[2]
    assert contents() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_works_with_good_files(cli, command):
    status, _, err = cli(*command.split())
    assert status == 0, err


@pytest.mark.parametrize(("words", "place"), PLACES)
def test_missing_empty_cut_off_and_wrong_kind_inputs(cli, words, place):
    good = Path(words[place])
    whole = gzip.compress(b"model" if good.is_dir() else good.read_bytes())
    bad = f"./bad{good.suffix}"
    for content in (None, b"", whole[:-12], PICTURE):
        if content is not None:
            Path(bad).write_bytes(content)
        # An empty recipe is the defaults, and `tag` says that an empty text mentions nothing.
        if content != b"" or not (good.suffix == ".toml" or words[0] + good.suffix == "tag.txt"):
            assert_refused(cli, [*words[:place], bad, *words[place + 1 :]], bad[2:])
    Path(bad).unlink()
    Path(bad).mkdir()
    assert_refused(cli, [*words[:place], bad, *words[place + 1 :]], bad[2:])


@pytest.mark.parametrize("command", [command for command in COMMANDS if " out" in command])
def test_an_output_that_cannot_be_written(cli, command):
    assert_refused(cli, command.replace(" out", " texts.txt/out").split(), "texts.txt")


@pytest.mark.parametrize("command", sorted({command for command in COMMANDS if " model" in command}))
def test_a_damaged_or_newer_model(cli, command):
    for name in (
        "config.json",
        "model.safetensors",
        "ontology.json",
        "tokenizer.json",
        "tokenizer_config.json",
    ):
        file = Path("model", name)
        whole = file.read_bytes()
        file.write_bytes(whole[: len(whole) // 2])
        assert_refused(cli, command.split(), "model")
        file.unlink()
        assert_refused(cli, command.split(), "model")
        file.write_bytes(whole)
    config = Path("model/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"hiernum_format": 2}))
    assert_refused(cli, command.split(), "Upgrade hiernum")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_says_so_and_keeps_the_old_output():
    Path("out.npy").write_bytes(b"old")
    Path("texts.txt").write_text("".join(f"a dog and {n} cats\n" for n in range(1_000_000)))
    before = contents()
    command = [
        sys.executable,
        "-m",
        "hiernum",
        "encode",
        FIXTURES / "model-1-static",
        "texts.txt",
        "--out",
        "out.npy",
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not any(Path().glob(".hiernum-*/out.npy")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        err = process.communicate()[1]
    assert process.returncode == 130
    assert err.rstrip().endswith("Interrupted.") and "Traceback" not in err
    assert contents() == before
