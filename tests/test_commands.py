"""`train`, `score` and `encode` on the command line."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from hiernum import Encoder, __version__
from hiernum.tables import read_pairs


@pytest.fixture(scope="module")
def model(zoo, tiny_base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    Encoder.from_ontology(zoo, tiny_base()).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def encoder(model):
    return Encoder.from_pretrained(model)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_help_cuts_no_description_off_and_the_version_is_told(cli):
    assert "compare it with its base." in " ".join(cli("--help")[1].split())
    assert cli("--version") == (0, f"hiernum {__version__}\n", "")


def test_train_never_replaces_a_model_that_was_not_named(cli, zoo_file, tiny_base):
    for expected, seed in (("models/zoo", 3), ("models/zoo-2", 4)):
        code, out, _ = cli(
            "train", zoo_file, "--base", tiny_base(), "--max-steps", 2, "--seed", seed, "--json"
        )
        assert (code, json.loads(out)["model"]) == (0, expected)
    recipe = Encoder.from_pretrained("models/zoo").record.recipe
    assert (recipe["seed"], recipe["max_steps"]) == (3, 2)


def test_train_leaves_a_report_that_goes_with_its_model(cli, zoo_file, tiny_base, encoder, tmp_path):
    assert cli("train", zoo_file, "--base", tiny_base(), "--max-steps", 2, "--out", "model")[0] == 0
    Encoder.from_pretrained("model").save_pretrained("model")
    assert "The loss over 2 steps" in (tmp_path / "model/report.html").read_text("utf-8")
    encoder.save_pretrained("model")
    assert not (tmp_path / "model/report.html").exists()


def test_train_says_what_it_is_doing_and_points_out_many_languages(cli, tiny_base, tmp_path):
    rows = "".join(f"dog {n},Hund {n},chien {n}\n" for n in range(400))
    (tmp_path / "dogs.csv").write_text(f"label_en,label_de,label_fr\n{rows}")
    command = "train", "dogs.csv", "--base", tiny_base(), "--max-steps", 0
    said = cli(*command)[2]
    assert all(words in said for words in ("all 3 languages", "Measuring the base", "Drawing the report"))
    assert "languages" not in cli(*command, "--language", "en")[2]


def test_train_takes_text_from_a_named_column(cli, zoo_file, tiny_base, tmp_path):
    (tmp_path / "notes.csv").write_text(
        "title,body\nA cat,The dog ran off today.\nA war,Then the peace came back.\n"
    )
    command = "train", zoo_file, "--base", tiny_base(), "--max-steps", 1, "--text", "notes.csv"
    assert "--column" in cli(*command)[2]
    assert "running text" in cli(*command, "--column", "title")[2]
    assert cli(*command, "--column", "body")[0] == 0


def test_explanations_and_networks_are_drawn(cli, model, tmp_path):
    code, out, _ = cli("score", model, "<b>a hound", "wolves", "--explain", "--report", "why.html")
    assert (code, out.splitlines()[0]) == (0, "first:   <b>a [hound]")
    assert "&lt;b&gt;a" in (tmp_path / "why.html").read_text("utf-8")
    assert cli("inspect", model, "dog", "--plot", "dog.svg")[0] == 0
    assert "<svg" in (tmp_path / "dog.svg").read_text("utf-8")


def test_russian_is_printed_whatever_the_locale(zoo_file):
    command = [sys.executable, "-m", "hiernum", "inspect", zoo_file, "dog"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert "собака" in done.stdout.decode()


def test_score_two_texts(cli, model, encoder):
    score = encoder.score("a hound", "wolves")
    assert cli("score", model, "a hound", "wolves") == (0, f"{score:.3f}\n", "")
    assert "canine" in cli("score", model, "a hound", "wolves", "--explain")[1]
    result = json.loads(cli("score", model, "a hound", "wolves", "--explain", "--json")[1])
    assert (result["score"], result["explanation"]["matches"][0]["ancestor"]) == (score, "urn:zoo:canine")


def test_a_model_that_is_not_there_is_told_from_one_that_is_damaged(cli, zoo_file, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "`hiernum train` makes a model" in cli("score", zoo_file, "a", "b")[2]
    assert "no such folder" in cli("score", "models/typo", "a", "b")[2]
    (tmp_path / "models/typo").mkdir(parents=True)
    assert "'models/typo': found no config.json" in cli("score", "models/typo", "a", "b")[2]


def test_score_a_table(cli, model, encoder, tmp_path):
    (tmp_path / "pairs.csv").write_text("id,first,second\n07,dog,cat\n08,NA,war\n")
    expected = encoder.score(["dog", "NA"], ["cat", "war"]).tolist()
    assert [
        row["score"] for row in json.loads(cli("score", model, "--pairs", "pairs.csv", "--json")[1])
    ] == expected
    assert f"{expected[1]:.3f}" in cli("score", model, "--pairs", "pairs.csv")[1]
    assert cli("score", model, "--pairs", "pairs.csv", "--out", "scores.xlsx")[0] == 0
    assert read_pairs("scores.xlsx").scores == pytest.approx(expected)
    assert read_pairs("scores.xlsx").extra == {"id": ["07", "08"]}
    assert "is the input" in cli("score", model, "--pairs", "pairs.csv", "--out", "./pairs.csv")[2]


def test_score_keeps_a_texts_escape_codes_from_the_terminal(cli, model):
    assert "\x1b" not in cli("score", model, "dog\x1b[2J", "cat", "--explain")[1]


@pytest.mark.parametrize("texts", [[], ["a"], ["a", "b", "c"], ["a", "b", "--pairs", "pairs.csv"]])
def test_score_wants_two_texts_or_a_table(cli, model, texts):
    code, _, err = cli("score", model, *texts)
    assert code == 1
    assert "two texts" in err


def test_encode_gives_a_row_for_each_line(cli, model, encoder, tmp_path):
    texts = ["a dog, a cat", "", "собака", "a dog, a cat"]
    (tmp_path / "texts.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    assert cli("encode", model, "texts.txt", "--out", "vectors.npy")[0] == 0
    np.testing.assert_array_equal(np.load("vectors.npy"), encoder.encode(texts))


def test_a_failed_encode_leaves_the_old_vectors(cli, tmp_path):
    (tmp_path / "texts.txt").write_text("a\n")
    (tmp_path / "vectors.npy").write_text("old")
    assert cli("encode", "./absent", "texts.txt", "--out", "vectors.npy")[0] == 1
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "texts.txt": "a\n",
        "vectors.npy": "old",
    }
