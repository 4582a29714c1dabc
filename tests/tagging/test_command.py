import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

TERMS = Path(__file__).with_name("cases") / "terms.obo"


def test_the_table_gives_a_negated_mention_a_minus(cli):
    code, out, _ = cli("tag", TERMS, "No cargo ships, only a crisis.")
    assert code == 0
    assert [line.split() for line in out.splitlines()] == [
        ["span", "text", "concept", "label", "number"],
        ["3-14", "cargo", "ships", "X:4", "cargo", "ship", "-0.7"],
        ["23-29", "crisis", "X:9", "crisis", "0.12"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_offsets_in_a_file_count_its_characters(cli, tmp_path, encoding):
    (file := tmp_path / "text.txt").write_bytes("Много людей.\r\nA cargo ship".encode(encoding))
    rows = json.loads(cli("tag", TERMS, "--file", file, "--json", "--nested")[1])
    assert [(row["start"], row["text"]) for row in rows] == [(6, "людей"), (16, "cargo ship"), (22, "ship")]


def test_standard_input_and_ignored_names(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"art on deck")))
    rows = json.loads(cli("tag", TERMS, "--file", "-", "--ignore", "art", "--json")[1])
    assert [row["label"] for row in rows] == ["deck"]


def test_word_vectors(cli, tmp_path):
    (file := tmp_path / "vectors.txt").write_text("ship 1.0 0.0\nvessel 0.9 0.2\n")
    assert "X:3" in cli("tag", TERMS, "a vessel", "--vectors", file)[1]
    code, out, err = cli("tag", TERMS, "a vessel", "--vectors", file, "--threshold", 0.99)
    assert (code, out) == (0, "") and "No concept" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a text or --file"),
        (["ship", "--file", "text.txt"], "either a text or --file"),
        (["--file", "absent.txt"], "Cannot read absent.txt"),
        (["ship", "--threshold", 0.5], "--vectors"),
    ],
)
def test_wrong_arguments(cli, arguments, message):
    code, out, err = cli("tag", TERMS, *arguments)
    assert (code, out) == (1, "") and message in err


def test_the_bundled_ontology_is_tagged_without_torch():
    script = (
        "import atexit, sys, hiernum.cli\n"
        "atexit.register(lambda: print('torch' in sys.modules))\n"
        "hiernum.cli.main()"
    )
    out = subprocess.check_output(
        [sys.executable, "-c", script, "tag", "political-news", "an attack"], text=True
    )
    assert "#Attack" in out and out.endswith("False\n")
