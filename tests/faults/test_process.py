"""A command ends with a message, leaves nothing behind, and sends the terminal no control code."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hiernum import Encoder, HiernumError, Ontology
from hiernum.sources import as_source
from hiernum.sources.fused import CorrectedSource, Layer

CASES = Path(__file__).with_name("cases")
MODEL = Path(__file__).parents[1] / "fixtures" / "model-1-static"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and POSIX signals")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@on_linux
@pytest.mark.parametrize(("redirect", "cause"), [(">/dev/full", "No space left"), (">&-", "it is closed")])
@pytest.mark.parametrize("arguments", ["--version", "inspect --out numbered.csv"])
def test_standard_output_that_cannot_be_written(arguments, redirect, cause):
    command = f'"{sys.executable}" -m hiernum {arguments} {redirect}'
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"Error: Cannot write to standard output: {cause}")
    assert Path("numbered.csv").exists() == ("--out" in arguments)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "not enough memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "not enough memory"),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "TMPDIR"),
        (FileNotFoundError(errno.ENOENT, "No usable temporary directory found"), "TMPDIR"),
        (Exception("Error while serializing: No space left on device (os error 28)"), "TMPDIR"),
    ],
)
def test_a_lack_of_memory_or_room(cli, monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Ontology, "load", fail)
    status, _, err = cli("inspect")
    assert status == 1 and err.startswith("Error: ") and message in err


@on_linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_unwinds_and_keeps_the_old_output(cli, monkeypatch, name):
    number = getattr(signal, name)

    def stop(*_, **__):
        assert callable(signal.getsignal(number)) and any(Path().glob(".hiernum-*"))
        signal.raise_signal(number)

    Path("out.npy").write_bytes(b"old")
    Path("texts.txt").write_text("dog\ncat\n")
    monkeypatch.setattr(Encoder, "encode", stop)
    before = signal.signal(number, signal.SIG_DFL)
    try:
        status, _, err = cli("encode", MODEL, "texts.txt", "--out", "out.npy")
    finally:
        signal.signal(number, before)
    assert (status, err.strip()) == (128 + number, "Interrupted.")
    assert sorted(path.name for path in Path().iterdir()) == ["out.npy", "texts.txt"]
    assert Path("out.npy").read_bytes() == b"old"


def test_no_control_code_reaches_the_terminal(cli):
    status, _, err = cli("inspect", CASES / "escape-id.csv")
    assert status == 1 and "\x1b" not in err and r"\u001b[2Ja" in err
    with pytest.raises(HiernumError, match=r"\\u001b"):
        Ontology.load(CASES / "escape-id.csv")
    _, out, err = cli("tag", "political-news", "war", "--out", "\x1b[2J.csv")
    assert "Wrote" in err and "\x1b" not in out + err
    text = "dog \x9b2J\x7f\u202e\r"
    out = cli("score", MODEL, text, "cat", "--json")[1]
    assert out.rstrip().isprintable() and json.loads(out)["first"] == text


def test_half_an_emoji_in_a_table(cli):
    status, _, err = cli("score", MODEL, "--pairs", CASES / "broken-emoji.jsonl", "--out", "out.csv")
    assert status == 1 and "broken-emoji.jsonl" in err and "half of an emoji" in err
    assert not any(Path().iterdir())


def test_half_an_emoji_in_an_argument(cli):
    status, out, _ = cli("tag", "political-news", "\udcf0 war", "--json", "--out", "out.csv")
    assert (status, json.loads(out)[0]["start"]) == (0, 2)
    for command in ("score", MODEL, "\udcf0", "dog"), ("link", MODEL, "\udcf0"):
        assert "broken character" in cli(*command)[2]


def test_a_stray_row_never_stops_a_batch(cli, monkeypatch):
    monkeypatch.setattr("hiernum.cli.encode_stream.ROWS_AT_ONCE", 1)
    texts = ["dog", "癫痫", "cat", "long " * 1000, "wolf"]
    Path("in.jsonl").write_text("".join(json.dumps({"text": text, "b": "dog"}) + "\n" for text in texts))
    assert cli("encode", MODEL, "in.jsonl", "--out", "out.npy")[0] == 0
    assert len(np.load("out.npy")) == len(texts)
    status, out, err = cli("link", MODEL, "--file", "in.jsonl", "--json")
    assert status == 0 and "mention 4" in err
    assert [bool(row["candidates"]) for row in json.loads(out)][2:] == [True, False, True]
    status, out, err = cli("score", MODEL, "--pairs", "in.jsonl", "--columns", "text,b", "--explain")
    assert status == 0 and err.count("cannot read") == 1


@pytest.mark.parametrize(("readable", "status"), [(30, 1), (3000, 0)])
def test_a_long_file_is_judged_whole(cli, monkeypatch, readable, status):
    monkeypatch.setattr("hiernum.tables.streaming.BLOCK", 1000)
    Path("in.txt").write_text("癫痫\n" * 400 + "a dog\n" * readable, encoding="utf-8")
    assert cli("encode", MODEL, "in.txt", "--out", "out.npy")[0] == status
    assert Path("out.npy").exists() == (status == 0)


def test_stray_words_do_not_stop_a_fused_source(monkeypatch):
    monkeypatch.setattr("hiernum.sources.fused._TEXTS_AT_ONCE", 4)
    member = as_source(MODEL)
    width = member.encoder.width
    layer = Layer(np.eye(width, dtype="f4"), np.zeros(width, "f4"))
    words = [f"dog {n}" for n in range(16)] + ["癫痫", "蛋糕", "医生", "病人"]
    vectors = CorrectedSource([member], np.zeros(width, "f4"), layer, "fused").encode(words)
    assert vectors == pytest.approx(np.tanh(member.encode(words)), abs=1e-5)
