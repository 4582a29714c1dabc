import json
import subprocess
import sys
from pathlib import Path

import pytest

from hiernum import evaluate
from hiernum.tables import write_table
from hiernum.vectors import read_vectors, write_vectors

SOURCES = "a.vec", "b.bin", "c.txt"


@pytest.fixture(autouse=True)
def _files(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, view in zip(SOURCES, world.views, strict=True):
        write_vectors(name, view)
    write_table("pairs.tsv", ["first", "second", "score"], world.pairs)


def test_a_saved_vote_is_a_source_for_evaluate(cli):
    status, out, _ = cli(
        "fuse", *SOURCES, "--weights", "1,2,1", "-b", "pairs.tsv", "--out", "fused", "--json"
    )
    *alone, fused = (one["spearman"] for one in json.loads(out)["evaluation"]["results"])
    assert status == 0 and fused > max(alone)
    (again,) = json.loads(cli("evaluate", "fused", "-b", "pairs.tsv", "--json")[1])["results"]
    assert (again["source"], again["spearman"]) == ("fused", fused)


def test_search_and_comparison(cli):
    status, out, _ = cli("fuse", *SOURCES, "--method", "zscore", "--search", "--compare", "-b", "pairs.tsv")
    assert status == 0 and "zscore, cross-validated" in out and "Condorcet cycles" in out


def test_a_vote_becomes_vectors(cli, world):
    Path("words.txt").write_text("\n".join(world.words[:30]))
    _, out, _ = cli("fuse", *SOURCES, "--out", "out.vec", "--width", 16, "--words", "words.txt", "--json")
    assert json.loads(out)["gnmds"]["kept"] > 0.95 and read_vectors("out.vec").matrix.shape == (30, 16)


def test_the_correction_prints_its_histogram(cli, world):
    _, out, _ = cli("fuse", *SOURCES, "--method", "quadruplet", "--quadruplets", 500, "--out", "out.bin")
    assert "corrected in runs" in out and "#" in out
    assert evaluate("out.bin", world.pairs).spearman > evaluate("a.vec", world.pairs).spearman


def test_vectors_are_fused_and_opened_without_torch():
    code = """
import sys
from hiernum.cli import app
correction = "--method quadruplet --quadruplets 9 --out h.vec"
for more in ("--out f", "--out g.vec --width 2", correction, "f --compare"):
    app(f"fuse a.vec b.bin {more}".split(), standalone_mode=False)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give --out"),
        ("--out a.vec", "is the input"),
        ("--out .", "not a fused source"),
        ("--out scores.csv", "save-scores"),
        ("--out f --weights 1;2;3", "commas between"),
        ("--out f --runs 3", "--runs does nothing with --method borda"),
        ("--out f --search", "from --benchmark"),
        ("--out f --method quadruplet --published --weights 1,1,1", "no weights"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(cli, arguments, message):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, _, err = cli("fuse", *SOURCES, *arguments.split())
    assert status == 1 and message in err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
