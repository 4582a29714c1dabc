import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from hiernum.tables import write_table

TERMS = Path(__file__).with_name("cases") / "terms.obo"


def test_the_table_gives_a_negated_mention_a_minus(cli):
    code, out, _ = cli("tag", TERMS, "No cargo ships, only a crisis.")
    assert code == 0
    assert [line.split() for line in out.splitlines()] == [
        ["span", "text", "label", "number", "concept"],
        ["3-14", "cargo", "ships", "[not]", "cargo", "ship", "-0.7", "X:4"],
        ["23-29", "crisis", "crisis", "0.12", "X:9"],
    ]


def test_a_mention_in_a_file_has_its_line(cli, tmp_path):
    (file := tmp_path / "text.txt").write_text("A crisis, and art.\n\nThe cargo\nship has a deck.\n")
    table = [line.split()[:2] for line in cli("tag", TERMS, "--file", file)[1].splitlines()]
    assert table == [["line", "span"], ["1", "2-8"], ["1", "14-17"], ["3", "24-34"], ["4", "41-45"]]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("titles.txt", "rope for cargo\n\nship model\n", ["--rows"]),
        (
            "titles.csv",
            "maker,title\nArt Co,rope for cargo\nCrisis Ltd,\nArt Co,ship model\n",
            ["--column", "title"],
        ),
    ],
)
def test_rows_are_tagged_apart(cli, tmp_path, name, content, options):
    (file := tmp_path / name).write_text(content)
    command = "tag", TERMS, "--file", file, *options
    rows = json.loads(cli(*command, "--json", "--out", tmp_path / "tags.json")[1])
    assert [(row["row"], row["start"], row["label"]) for row in rows] == [(3, 0, "ship")]
    assert json.loads((tmp_path / "tags.json").read_bytes()) == rows


@pytest.mark.parametrize("name", ["titles.csv", "titles.xlsx", "titles.jsonl.gz"])
def test_only_the_texts_of_a_table_are_tagged(cli, tmp_path, name):
    write_table(tmp_path / name, ["maker", "text"], [("Crisis Ltd", "rope"), ("Art Co", "a ship")])
    rows = json.loads(cli("tag", TERMS, "--file", tmp_path / name, "--json")[1])
    assert [(row["row"], row["label"]) for row in rows] == [(2, "ship")]


def test_a_files_name_in_place_of_the_text_is_pointed_out(cli):
    assert "put --file before it" in cli("tag", TERMS, TERMS)[2]
    assert cli("tag", TERMS, "ship " * 1000)[2] == ""


def test_the_output_never_replaces_an_input(cli, tmp_path):
    (file := tmp_path / "terms.csv").write_text("label,parent\nship,\n")
    assert "is the input" in cli("tag", TERMS, "--file", file, "--out", file)[2]
    assert "is the input" in cli("tag", file, "a ship", "--out", file)[2]
    assert file.read_text() == "label,parent\nship,\n"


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
        (["ship", "--rows"], "apply to a file"),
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
